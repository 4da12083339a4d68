use super::*;

fn two_calls() -> Vec<Value> {
    vec![
        user(">1", "Go"),
        piece("1>2", "r", task("a", "Count"), 1),
        piece("2>3", "r", task("b", "Count"), 1),
    ]
}

#[test]
fn in_1_0_they_interleave_in_the_main_file() {
    let (x, y) = (subagent(10, "Count"), subagent(20, "Count"));
    let sides = vec![x[0].clone(), y[0].clone(), x[1].clone(), y[1].clone()];
    let session = read(&[two_calls(), sides, vec![result("3>30", "a", "Done")]].concat());
    assert_eq!(links(&session), ["10 subagent < main/a", "20 subagent < main/b"]);
    assert_eq!(script(&session.chats[1]), ["user: Count", "assistant: Done"]);
    assert_eq!((session.counts.prompts, total(&session)), (1, [30, 0, 0, 3]));
}

#[test]
fn in_2_0_they_lie_beside_it() {
    let home = Home::new();
    let twin = json!({"toolUseResult": {"agentId": "y", "usage": {"input_tokens": 999}}});
    let path =
        write(&home, ONE, &[two_calls(), vec![with(result("3>4", "a", "Done"), twin)]].concat());
    write(&home, "agent-w", &subagent(10, "Warmup"));
    write(&home, "agent-x", &subagent(20, "Count"));
    write(&home, "agent-y", &subagent(30, "Count"));
    write(&home, "agent-z", &all_with(&subagent(40, "Count"), json!({"sessionId": TWO})));
    for session in [stored(&home, ONE), agentscroll::read(&path).unwrap()] {
        assert_eq!(links(&session), ["w side < /", "x subagent < main/b", "y subagent < main/a"]);
        assert_eq!(total(&session), [40, 0, 0, 4]);
    }
    assert_eq!(Reader::new().companions(false).read(&path).unwrap().chats.len(), 1);

    let orphan = stored(&home, TWO);
    assert_eq!((orphan.messages().len(), orphan.cwd.as_deref()), (0, Some("/studio")));
    assert_eq!(links(&orphan), ["z subagent < main/"]);
}

#[test]
fn in_2_1_they_nest_and_run_in_workflows() {
    let home = Home::new();
    let folder = format!("{ONE}/subagents");
    write(
        &home,
        ONE,
        &[
            piece(">1", "r", task("a", "Outer"), 1),
            piece("1>2", "r", call("w", "Workflow", json!({})), 1),
            with(result("2>3", "w", "Started"), json!({"toolUseResult": {"runId": "run"}})),
        ],
    );
    // The inner agent's file is read before the one that holds its call.
    write(&home, &format!("{folder}/agent-inner"), &subagent(10, "Reworded"));
    home.write(
        &format!(".claude/projects/-studio/{folder}/agent-inner.meta.json"),
        r#"{"agentType":"Plan","toolUseId":"b"}"#,
    );
    write(
        &home,
        &format!("{folder}/agent-outer"),
        &[user(">20", "Outer"), piece("20>21", "s", task("b", "Inner"), 1)],
    );
    write(&home, &format!("{folder}/workflows/run/agent-step"), &subagent(30, "Step"));
    write(&home, &format!("{folder}/workflows/run/journal"), &[json!({"type": "started"})]);
    let session = stored(&home, ONE);
    assert_eq!(
        links(&session),
        ["inner subagent < outer/b", "outer subagent < main/a", "step subagent < main/w"]
    );
    assert_eq!(session.diagnostics, []);
}

#[test]
fn one_under_another_project_joins_its_session() {
    let home = Home::new();
    write(&home, ONE, &two_calls());
    home.write(
        &format!(".claude/projects/-shed/{ONE}/subagents/agent-x.jsonl"),
        jsonl(&subagent(10, "Count")),
    );
    let session = stored(&home, ONE);
    assert_eq!(links(&session), ["x subagent < main/a"]);
    assert_eq!(total(&session), [20, 0, 0, 2]);
}

#[test]
fn a_subagent_neither_rewinds_nor_renames() {
    let home = Home::new();
    write(&home, ONE, &two_calls());
    let own = vec![
        json!({"type": "agent-name", "agentName": "Counter"}),
        json!({"type": "relocated", "relocatedCwd": "/shed"}),
    ];
    write(
        &home,
        &format!("{ONE}/subagents/agent-x"),
        &[subagent(10, "Count"), own, subagent(20, "Again")].concat(),
    );
    let session = stored(&home, ONE);
    assert_eq!((session.title.as_deref(), session.cwd.as_deref()), (Some("Go"), Some("/studio")));
    assert!(session.chats[1].messages.iter().all(|message| message.is_live()));
}
