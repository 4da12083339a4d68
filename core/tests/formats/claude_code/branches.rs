use super::*;

#[test]
fn what_is_superseded() {
    let boundary =
        |link, before: &str| system(link, "compact_boundary", json!({"logicalParentUuid": before}));
    let progress = |link| line("progress", link, json!({}));
    let withdraw = |link, uuid: &str| {
        system(
            link,
            "model_refusal_fallback",
            json!({"content": "x", "retractedMessageUuids": [uuid]}),
        )
    };
    for (case, rest, expected) in [
        ("rewind", vec![user("2>3", "B"), reply("3>4", "b"), user("2>5", "C")], "3 4"),
        ("rewind twice", vec![user("2>3", "B"), user("2>4", "C"), user("2>5", "D")], "3 4"),
        (
            "back to the first branch",
            vec![user("2>3", "B"), user("2>4", "C"), reply("3>5", "b")],
            "4",
        ),
        ("first prompt edited", vec![user(">3", "B")], "1 2"),
        ("through progress", vec![progress("2>3"), user("3>4", "B"), user("2>5", "C")], "4"),
        ("progress as a sibling", vec![user("2>3", "B"), progress("2>4")], ""),
        ("parent absent", vec![user("9>3", "B")], ""),
        ("parents in a circle", vec![user("4>3", "B"), reply("3>4", "b")], ""),
        ("compaction", vec![boundary(">3", "2"), user("3>4", "B")], ""),
        ("compaction of an absent line", vec![boundary(">3", "9"), user("3>4", "B")], ""),
        (
            "rewind past a compaction",
            vec![user("2>3", "B"), boundary(">4", "3"), user("2>5", "C")],
            "3 4",
        ),
        ("retried", vec![with(reply("1>3", "b"), json!({"supersedesUuids": ["2"]}))], "2"),
        ("refused", vec![withdraw("2>3", "2")], "2"),
        ("progress withdrawn", vec![progress("2>3"), withdraw("3>4", "3")], ""),
    ] {
        let session = read(&[vec![user(">1", "A"), reply("1>2", "a")], rest].concat());
        let gone = session.messages().iter().filter(|it| it.superseded).map(|it| &*it.id);
        assert_eq!(gone.collect::<Vec<_>>().join(" "), expected, "{case}");
    }
}

#[test]
fn parallel_calls_are_no_branch() {
    let session = read(&[
        user(">1", "A"),
        piece("1>2", "r", ls("a"), 1),
        piece("2>3", "r", ls("b"), 1),
        result("3>4", "b", "B"),
        result("2>5", "a", "A"),
        user("5>6", "Next"),
    ]);
    assert!(session.messages().iter().all(|message| message.is_live()));
    let parents: Vec<_> = session.messages().iter().map(|it| it.parent_id.as_deref()).collect();
    assert_eq!(parents, [None, Some("1"), Some("2"), Some("2"), Some("5")]);
}
