use super::*;

fn original() -> Vec<Value> {
    vec![user(">1", "A"), reply("1>2", "a")]
}

fn turn(first: u32, session: &str) -> Vec<Value> {
    let lines = [
        user(&format!("{}>{first}", first - 1), "B"),
        reply(&format!("{first}>{}", first + 1), "b"),
    ];
    all_with(&lines, json!({"sessionId": session}))
}

#[test]
fn copied_lines_are_inherited() {
    let pointer = json!({"sessionId": TWO, "forkedFrom": {"sessionId": ONE, "messageUuid": "2"}});
    for (case, marks, input_alone) in [
        ("resume of 1.0", json!({}), 20),
        ("fork without a pointer", json!({"sessionId": TWO}), 20),
        ("explicit fork", pointer, 10),
    ] {
        let home = Home::new();
        write(&home, ONE, &original());
        let path = write(&home, TWO, &[all_with(&original(), marks), turn(3, TWO)].concat());
        let fork = stored(&home, TWO);
        assert_eq!(
            script(&fork.chats[0]),
            ["user (inherited): A", "assistant (inherited): a", "user: B", "assistant: b"],
            "{case}"
        );
        assert_eq!((fork_key(&fork), fork.counts.prompts), (Some(ONE), 1), "{case}");
        assert_eq!([total(&stored(&home, ONE)), total(&fork)], [[10, 0, 0, 1]; 2], "{case}");
        assert_eq!(total(&agentscroll::read(path).unwrap())[0], input_alone, "{case}");
    }
}

#[test]
fn a_second_resume_names_the_first() {
    let home = Home::new();
    let path = write(&home, THREE, &[original(), turn(3, TWO), turn(5, THREE)].concat());
    let session = agentscroll::read(path).unwrap();
    assert_eq!((&*session.id, fork_key(&session)), (THREE, Some(TWO)));
}

#[test]
fn a_side_question_replays_responses_for_free() {
    let home = Home::new();
    write(&home, ONE, &original());
    let aside =
        [with(reply("1>2", "a"), json!({"uuid": "7", "requestId": "new"})), reply("7>8", "b")];
    write(&home, &format!("{ONE}/subagents/agent-aside_question-1"), &aside);
    let session = stored(&home, ONE);
    assert_eq!(session.chats[1].kind, ChatKind::Side);
    assert_eq!(total(&session), [20, 0, 0, 2]);
}

#[test]
fn short_response_ids_of_a_gateway_are_not_copies() {
    let home = Home::new();
    for (id, link) in [(ONE, ">1"), (TWO, ">2")] {
        let mut line = with(reply(link, "a"), json!({"sessionId": id}));
        line["message"]["id"] = json!("msg_1");
        write(&home, id, &[line]);
    }
    assert_eq!(home.sessions().iter().map(total).collect::<Vec<_>>(), [[10, 0, 0, 1]; 2]);
}

#[test]
fn set_aside_and_empty_files_are_no_sessions() {
    let home = Home::new();
    write(&home, ONE, &original());
    write(&home, &format!("{ONE}.superseded-1"), &[original(), turn(3, ONE)].concat());
    write(&home, &format!("{ONE}.superseded-1/subagents/agent-a"), &subagent(10, "Old"));
    write(&home, TWO, &[json!({"type": "permission-mode", "sessionId": TWO})]);
    write(&home, THREE, &[]);
    let [session] = &home.sessions()[..] else { panic!("not one session") };
    assert_eq!((session.counts.messages, session.sources.len()), (2, 1));
}
