use super::*;

#[test]
fn only_typed_words_are_text() {
    let image = json!({"type": "image", "source": {"media_type": "image/png", "data": "AAAA"}});
    for (content, expected) in [
        (json!("Trim it"), "Trim it"),
        (json!("<b>bold</b> rim"), "<b>bold</b> rim"),
        (json!("<goals> for May"), "<goals> for May"),
        (json!("What is <system-reminder>?"), "What is <system-reminder>?"),
        (json!("<ide_selection>x</ide_selection>\nTrim it"), "context ide_selection | Trim it"),
        (
            json!("Trim it\n<system-reminder>x</system-reminder>"),
            "Trim it | context system-reminder",
        ),
        (
            json!([text("<ide_opened_file>x</ide_opened_file>"), text("Trim it")]),
            "context ide_opened_file | Trim it",
        ),
        (json!([text("Trim"), image, text("this")]), "Trim\nthis | attachment image/png"),
        (json!("<session-start-hook>never closed"), "context session-start-hook"),
        (json!("<tick>9:00</tick>"), "context tick"),
        (json!("<bash-input>ls</bash-input>"), "context bash-input"),
        (
            json!("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"),
            "context bash-stdout | context bash-stderr",
        ),
        (
            json!("<task-notification>x</task-notification>\nRead it"),
            "context task-notification | context task-notification",
        ),
        (json!("[Request interrupted by user for tool use]"), "context interrupted"),
    ] {
        assert_eq!(said(&[user(">1", content)]), [format!("user: {expected}")]);
    }
}

#[test]
fn a_mark_on_the_line_makes_it_context() {
    for (mark, expected) in [
        (json!({"isMeta": true}), "user: context meta"),
        (json!({"promptSource": "system"}), "user: context meta"),
        (json!({"origin": {"kind": "peer"}}), "user: context peer"),
        (json!({"isCompactSummary": true}), "system: compaction Hi"),
        (json!({"origin": {"kind": "human"}, "promptSource": "queued"}), "user: Hi"),
        (json!({"isMeta": false, "promptSource": "sdk"}), "user: Hi"),
    ] {
        assert_eq!(said(&[with(user(">1", "Hi"), mark)]), [expected]);
    }
}

#[test]
fn a_slash_command_counts_if_it_starts_a_turn() {
    let command =
        user("1>2", "<command-args>cone 6</command-args><command-name>fire</command-name>");
    let output = user("2>3", "<local-command-stdout>Set</local-command-stdout>");
    let notice = with(user("2>3", "Task done"), json!({"origin": {"kind": "task-notification"}}));
    let (plain, caveat) = ("Note", "<local-command-caveat>x</local-command-caveat>");
    for (case, before, after, typed) in [
        ("answered", plain, vec![reply("2>3", "Yes")], "/fire cone 6"),
        ("expanded", plain, vec![meta("2>3", "Plan a firing")], "/fire cone 6"),
        (
            "printed, then answered",
            plain,
            vec![output.clone(), reply("3>4", "Yes")],
            "/fire cone 6",
        ),
        ("behind a caveat", caveat, vec![output.clone(), reply("3>4", "Yes")], ""),
        ("printed", plain, vec![output.clone(), meta("3>4", "Note")], ""),
        ("filler", plain, vec![output, synthetic("3>4", "No response requested.")], ""),
        ("another's turn", plain, vec![notice, reply("3>4", "Yes")], ""),
        ("next prompt", plain, vec![user("2>3", "Hi"), reply("3>4", "Yes")], ""),
        ("next command", plain, vec![meta("2>3", caveat)], ""),
        ("last line", plain, vec![], ""),
    ] {
        let session = read(&[vec![meta(">1", before), command.clone()], after].concat());
        assert_eq!(session.messages()[1].text(), typed, "{case}");
    }
}

#[test]
fn words_typed_during_a_turn_count_once() {
    let enqueue =
        json!({"type": "queue-operation", "operation": "enqueue", "content": "Also lids"});
    for (lines, prompts) in [
        (vec![enqueue.clone(), user("1>2", "Also lids")], 2),
        (vec![enqueue, queued("1>2", json!({"commandMode": "prompt"}))], 2),
        (vec![queued("1>2", json!({"prompt": [text("Also lids")]}))], 2),
        (vec![queued("1>2", json!({"source_uuid": "3"})), user("2>3", "Also lids")], 2),
        (vec![user("1>2", "Also lids"), queued("2>3", json!({"source_uuid": "2"}))], 2),
        (vec![queued("1>2", json!({"commandMode": "task-notification"}))], 1),
        (vec![queued("1>2", json!({"origin": {"kind": "coordinator"}}))], 1),
    ] {
        let session = read(&[vec![user(">1", "Mugs")], lines.clone()].concat());
        assert_eq!(session.counts.prompts, prompts, "{lines:?}");
    }
}

#[test]
fn words_beside_a_result_do_not_split_the_response() {
    for (words, expected) in
        [("Use red clay", "user: Use red clay"), ("Tool loaded.", "user: context meta")]
    {
        let answer = json!({"type": "tool_result", "tool_use_id": "a", "content": "A"});
        let lines = [
            piece(">1", "r", ls("a"), 1),
            user("1>2", json!([answer, text(words)])),
            piece("2>3", "r", ls("b"), 2),
        ];
        assert_eq!(
            said(&lines),
            ["assistant: call LS {} | call LS {}", "tool: result ok A", expected]
        );
    }
}
