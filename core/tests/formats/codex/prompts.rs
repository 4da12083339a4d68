use super::*;

#[test]
fn a_prompt_and_its_events_are_one_message() {
    let finished = || completed("UserMessage", json!({"content": [{"type": "text", "text": "q"}]}));
    let note = || message("developer", &["note"]);
    check_stories(&[
        (vec![user("q"), typed("q")], "user: q"),
        (vec![typed("q"), user("q")], "user: q"),
        (vec![user("q"), finished()], "user: q"),
        (vec![user("q"), finished(), typed("q")], "user: q"),
        (vec![typed("q"), started("t"), user("q")], "user: q"),
        (vec![user("q"), note(), typed("q")], "user: q; system: context developer"),
        (vec![typed("q")], "user: q"),
        (vec![user("caf\u{fffd}"), typed("café")], "user: caf\u{fffd}"),
        (vec![user("q"), user("r")], "user: q; user: r"),
        (vec![user("q"), typed("q"), user("q"), typed("q")], "user: q; user: q"),
    ]);
}

#[test]
fn injected_text_is_context() {
    let cases = [
        ("<environment_context><cwd>/k</cwd></environment_context>", "environment_context"),
        ("<user_instructions>Be brief</user_instructions>", "user_instructions"),
        ("# AGENTS.md instructions for /kiln", "AGENTS.md"),
        ("<skill>\n<name>glaze</name>\n</skill>", "skill"),
        ("<hook_prompt id=\"1\">Go on</hook_prompt>", "hook_prompt"),
        ("<user_shell_command>ls</user_shell_command>", "user_shell_command"),
        ("<some_new_thing>x</some_new_thing>", "some_new_thing"),
        ("Warning: apply_patch was requested via shell.", "warning"),
    ];
    for (text, label) in cases {
        assert_eq!(story(&read(&[user(text)])), format!("user: context {label}"));
        let mixed = read(&[message("user", &[text, "q"]), typed("q")]);
        assert_eq!(story(&mixed), format!("user: context {label} | q"));
    }
}

#[test]
fn events_and_kinds_decide_what_was_typed() {
    let both = |text| vec![user(text), typed(text)];
    let mut marked = message("user", &["x", "q"]);
    marked["payload"]["internal_chat_message_metadata_passthrough"] =
        json!({"content_item_kinds": ["goal.reminder", "user.text"]});
    let review = |kind| event(kind, json!({}));
    check_stories(&[
        (both("<skill> is which tag?"), "user: <skill> is which tag?"),
        (both("<user_instructions> is old?"), "user: <user_instructions> is old?"),
        (both("<user_instructions>x</user_instructions>"), "user: context user_instructions"),
        (vec![user("<b>bold</b>")], "user: <b>bold</b>"),
        (both("# Open tabs:\na\n\n## My request for Codex:\nq\n"), "user: context ide | q"),
        (both("\n# Files:\na\n\n## My request:\nq\n"), "user: context ide | q"),
        (both("# Plan\n## My request:\nq"), "user: # Plan\n## My request:\nq"),
        (vec![user("x"), user("q"), typed("q")], "user: context -; user: q"),
        (vec![marked], "user: context goal.reminder | q"),
        (
            [both("q"), vec![call("c", "f"), output("c", ""), user("x")]].concat(),
            "user: q; assistant: call f {}; tool: result unknown; user: context -",
        ),
        (
            [
                vec![review("entered_review_mode"), typed("x"), review("exited_review_mode")],
                both("q"),
            ]
            .concat(),
            "user: context review; user: q",
        ),
    ]);
}

#[test]
fn an_image_alone_is_a_turn() {
    let image = json!([{"type": "input_image", "image_url": "data:image/png;base64,AAAA"}]);
    let image = item("message", json!({"role": "user", "content": image}));
    let undo = event("thread_rolled_back", json!({"num_turns": 1}));
    check_stories(&[(
        [turn(1, 1, 1), vec![image, typed(""), undo]].concat(),
        "user: q1; assistant: a1; user (superseded): attachment image/png",
    )]);
}

#[test]
fn events_stand_in_only_for_missing_items() {
    let said = || event("agent_message", json!({"message": "a"}));
    let thought = || event("agent_reasoning", json!({"text": "r"}));
    let reasoning = |summary| item("reasoning", json!({"summary": summary, "content": null}));
    let ran = json!({"id": "c", "command": ["ls"], "aggregated_output": "no", "exit_code": 2});
    check_stories(&[
        (vec![said(), reply("a")], "assistant: a"),
        (vec![reply("a"), said()], "assistant: a"),
        (vec![thought(), said()], "assistant: reasoning r | a"),
        (
            vec![thought(), said(), count(1, 1), reasoning(json!([{"text": "r"}])), reply("a")],
            "assistant: reasoning r | a",
        ),
        (vec![reasoning(json!([])), reply("a")], "assistant: a"),
        (
            vec![completed("CommandExecution", ran)],
            r#"assistant: call shell {"command":["ls"]}; tool: result error no"#,
        ),
    ]);
}
