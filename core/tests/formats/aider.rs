use crate::common::{Home, diagnostics, fixture, script};
use agentscroll::formats::aider::{Entries, Kind};
use agentscroll::{DiagnosticCode, MessageStatus, Part, Role, Session};
use serde_json::json;

const START: &str = "\n# aider chat started at 2026-03-02 09:00:00\n\n";

/// `·` stands for the two spaces that end aider's own lines.
fn log(body: &str) -> String {
    format!("{START}> Model: big with diff edit format·\n\n{body}").replace('·', "  ")
}

fn read(body: &str) -> Session {
    agentscroll::read_bytes(log(body)).unwrap()
}

fn said(session: &Session) -> Vec<String> {
    script(&session.chats[0]).into_iter().filter(|line| !line.starts_with("system")).collect()
}

#[test]
fn each_run_is_a_session() {
    let folder = fixture("home").join("projects").join("kiln");
    let runs = agentscroll::read_all(folder.join(".aider.chat.history.md")).unwrap();
    let reply = "soak.py\n```python\n<<<<<<< SEARCH\nminutes = 10\n=======\nminutes = 20\n>>>>>>> REPLACE\n```";
    let file = folder.join("soak.py");
    assert_eq!(
        script(&runs[0].chats[0]),
        [
            &format!("system: context notice | attachment {}", file.display()),
            "user: Soak for longer.",
            &format!(
                "assistant: reasoning Twenty minutes will do. | {reply} | edit update {}",
                file.display()
            ),
            "system: context notice",
            "user: context command",
        ]
    );
    assert_eq!(
        said(&runs[1]),
        ["user: /ask Why soak at all?", "assistant: It evens out the heat."]
    );
    let times: Vec<_> =
        runs.iter().map(|run| run.messages()[1].timestamp.unwrap().to_string()).collect();
    assert_eq!(times, ["2026-03-02T09:00:20.500Z", "2026-03-03T14:00:09.000Z"]);
    assert_eq!((runs[0].agent_version.as_deref(), &runs[0].usage), (Some("0.86.2"), &None));
}

#[test]
fn aiders_lines_are_told_from_the_models() {
    let markdown = "#### Title\n\n> quote\n\n# comment\n\n#### Step  \ntext\n```\n# aider chat started at 2026-03-02 09:00:00\n\n> code  \n```";
    for (body, expected) in [
        (
            &*format!("#### Hi·\n\n{markdown}\n\n"),
            &["user: Hi", &*format!("assistant: {markdown}")][..],
        ),
        ("#### Hi·\n\n> quote\nmore\n\n", &["user: Hi", "assistant: > quote\nmore"]),
        ("#### a·\n#### ·\n#### b·\n\n#### <blank>·\n", &["user: a\n\nb"]),
        ("#### a·\n\n```\ncut\n\n\n#### b·\n", &["user: a", "assistant: ```\ncut", "user: b"]),
        (
            "#### a·\n\nb\n\n> Tokens: 1 sent, 2 received.\nCost: $1 message.·\n\nc\n",
            &["user: a", "assistant: b", "assistant: c"],
        ),
        ("#### a·\n> Commit 1 x\n\nbody·\n\n#### Go on? (Y)es/(N)o [Yes]: y·\n", &["user: a"]),
    ] {
        for text in [log(body), log(body).replace('\n', "\r\n")] {
            assert_eq!(said(&agentscroll::read_bytes(text).unwrap()), expected);
        }
    }
}

#[test]
fn a_stripped_run_may_precede_a_fresh_one() {
    let body = "#### a·\n\n```\n> b\n```\n\n> Tokens: 1 sent.\nCost: $1 message.·\n\n#### c·\n";
    let text = log(&body.replace('·', "")).replace("  \n", "\n") + &log(body);
    let runs = agentscroll::read_all_bytes(text).unwrap();
    assert_eq!(
        runs.iter().map(said).collect::<Vec<_>>(),
        [["user: a", "assistant: ```\n> b\n```", "user: c"]; 2]
    );
    assert_ne!(runs[0].id, runs[1].id);
}

#[test]
fn only_applied_edits_count() {
    let block = |start, end| format!("<<<<<<< {start}\nx\n=======\ny\n>>>>>>> {end}\n");
    let (new, old) = (block("SEARCH", "REPLACE"), block("ORIGINAL", "UPDATED"));
    let replaced = || json!({"op": "update", "old": "x\n", "new": "y\n"});
    for (reply, notices, expected) in [
        (format!("a.py\n```\n{new}```\nAnd:\nb.py\n```\n{new}```"), "", vec![replaced()]),
        (format!("```\na.py\n{old}\n{old}```"), "", vec![replaced(), replaced()]),
        (
            "**a.py**\n```\ny\n```".into(),
            "> a.py·\n> Create new file? y·\n",
            vec![json!({"op": "create", "new": "y\n"})],
        ),
        (
            "```diff\n--- a.py\n+++ a.py\n@@ @@\n-x\n```".into(),
            "",
            vec![json!({"op": "update", "diff": "@@ @@\n-x\n"})],
        ),
        (format!("a.py\n<source>python\n{new}</source>"), "", vec![replaced()]),
        ("a.py\n<code>\n```\n</code>".into(), "", vec![json!({"op": "update", "new": "```\n"})]),
        ("Done.".into(), "", vec![json!({"op": "update"})]),
    ] {
        let session = read(&format!("#### Go·\n\n{reply}\n\n{notices}> Applied edit to a.py·\n"));
        let edits = session.messages()[2].parts.iter().filter_map(|part| {
            let Part::FileEdit(edit) = part else { return None };
            let mut edit = json!(edit);
            assert_eq!(edit.as_object_mut()?.remove("path")?, "a.py");
            edit.as_object_mut()?.remove("edits");
            Some(edit)
        });
        assert_eq!(edits.collect::<Vec<_>>(), expected, "{reply}");
    }
}

#[test]
fn replies_have_their_model_and_outcome() {
    let session = read(concat!(
        "#### a·\n> ^C again to exit·\n\nhalf\n\n\n",
        "#### b·\n> litellm.APIError: down·\n\n",
        "#### /model new·\n> Main model: new with architect edit format·\n> Editor model: small with diff edit format·\n\n",
        "#### c·\n> litellm.APIError: once·\n\nplan\n\n> Tokens: 1 sent, 1 received.·\n\n#### plan·\n\nedits\n",
    ));
    let replies = session.messages().iter().filter(|it| it.role == Role::Assistant);
    assert_eq!(
        replies.map(|it| (it.model.as_deref().unwrap(), it.status)).collect::<Vec<_>>(),
        [
            ("big", Some(MessageStatus::Cancelled)),
            ("big", Some(MessageStatus::Error)),
            ("new", Some(MessageStatus::Complete)),
            ("small", None),
        ]
    );
    assert_eq!(session.counts.prompts, 3);
}

#[test]
fn token_notices_of_every_period() {
    for (notice, expected) in [
        ("12 prompt tokens, 3 completion tokens, $0.5 cost", (12, None, 3, Some(0.5))),
        (
            "Tokens: 1,234 sent, 56 received. Cost: $0.02 request, $0.09 session.",
            (1234, None, 56, Some(0.02)),
        ),
        (
            "Tokens: 12k sent, 3.1k cache write, 8.0k cache hit, 5 received.",
            (12_000, Some(8000), 5, None),
        ),
    ] {
        let entry =
            Entries::from_bytes(format!("> {notice}  \n")).unwrap().next().unwrap().unwrap();
        let Kind::Tokens { sent, cache_hit, received, cost, .. } = entry.kind else { panic!() };
        assert_eq!((sent.unwrap(), cache_hit, received.unwrap(), cost), expected);
    }
}

#[test]
fn damage_is_reported_and_text_before_the_first_run_is_kept() {
    let bytes = [b"#### caf\xe9  \n", log("#### a·\n\ncu").as_bytes()].concat();
    let runs = agentscroll::read_all_bytes(bytes).unwrap();
    assert_eq!((said(&runs[0]), runs[0].created_at), (vec!["user: caf\u{fffd}".to_owned()], None));
    assert_eq!(diagnostics(&runs[0]), [(DiagnosticCode::RepairedText, Some(1))]);
    assert_eq!(diagnostics(&runs[1]), [(DiagnosticCode::TornTail, Some(9))]);
}

#[test]
fn logs_are_found_near_the_home_and_where_other_sessions_ran() {
    let home = Home::new();
    for folder in ["", "code/near/", "a/b/c/d/named/", "a/b/c/d/unknown/"] {
        let runs = log(&format!("#### in {folder}·\n")) + &log("#### /exit·\n");
        home.write(&format!("{folder}.aider.chat.history.md"), runs);
    }
    let other = json!({"workspaceDirectory": home.path("a/b/c/d/named"), "history": [{"message": {"role": "user", "content": "Hi"}}]});
    home.write(".continue/sessions/s.json", other.to_string());
    let mut titles: Vec<_> = home.sessions().into_iter().filter_map(|it| it.title).collect();
    titles.sort();
    assert_eq!(titles, ["Hi", "in", "in a/b/c/d/named/", "in code/near/"]);
}

#[test]
fn a_project_is_asked_for_its_log_and_never_listed() {
    let home = Home::new();
    let file = home.write("kiln/.aider.chat.history.md", log("#### a·\n"));
    let places = home.history().locations().unwrap().into_iter();
    let found: Vec<_> = places.filter(|it| it.files > 0).map(|it| it.path).collect();
    assert_eq!(found, [file]);
}
