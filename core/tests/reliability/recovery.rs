//! Where reading goes on in a damaged document, a compressed log and a cut database.

use crate::common::{Home, diagnostics, script};
use agentscroll::DiagnosticCode::{BadRecord, TornTail};
use agentscroll::Reader;

fn item(text: &str) -> String {
    format!(
        r#"{{"message":{{"role":"user","content":[{{"type":"text","text":"{text}"}},{{"type":"text","text":""}}]}}}}"#
    )
}

#[test]
fn a_document_on_one_line_is_read_on_behind_damage() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(item);
    let document = |items: &[&str]| {
        format!(r#"{{"sessionId":"s","history":[{}],"title":"T"}}"#, items.join(","))
    };
    let sound = document(&[&a, &b, &c]);
    let unquoted = |item: &str| item.replacen("user\"", "user", 1);
    for (name, text, prompts, title, codes) in [
        ("quote lost", document(&[&a, &unquoted(&b), &c]), "ac", "T", &[BadRecord][..]),
        ("in the first", document(&[&unquoted(&a), &b, &c]), "bc", "T", &[BadRecord]),
        ("in the last", document(&[&a, &b, &unquoted(&c)]), "ab", "T", &[BadRecord]),
        (
            "twice",
            document(&[&unquoted(&a), &b, &c[..c.len() - 1], &d]),
            "bd",
            "T",
            &[BadRecord; 2],
        ),
        ("brace lost", document(&[&a, &b[..b.len() - 1], &c]), "ac", "T", &[BadRecord]),
        ("comma lost", document(&[&format!("{a}{b}"), &c]), "abc", "T", &[BadRecord]),
        ("in the head", sound.replace("\"s\"", "\"s"), "abc", "T", &[BadRecord]),
        ("a note above", format!("```json\n{sound}"), "abc", "T", &[BadRecord]),
        (
            "cut behind an inner array",
            sound[..sound.rfind("}]}").unwrap() + 3].into(),
            "ab",
            "a",
            &[TornTail],
        ),
    ] {
        let session = Reader::new().agent("continue").read_bytes(text).unwrap();
        let said: String =
            session.messages().iter().map(|it| it.text().trim().to_owned()).collect();
        let found: Vec<_> = session.diagnostics.iter().map(|it| it.code).collect();
        assert_eq!(
            (&*said, session.title.as_deref(), &*found),
            (prompts, Some(title), codes),
            "{name}"
        );
    }
}

#[test]
fn a_corrupt_frame_does_not_end_a_log_in_its_store() {
    let name = ".dsh/sessions/--home-dev-projects-kiln--/session-6d5e0a7c-91b3-4c2e-8f47-2a9c1d0e5b11/session.v4.jsonl";
    let log = std::fs::read_to_string(crate::common::fixture("home").join(name)).unwrap();
    let (plain, packed) = (Home::new(), Home::new());
    plain.write(name, &log);
    let pack = |line: &str| zstd::encode_all(line.as_bytes(), 1).unwrap();
    let mut frames: Vec<_> = log.split_inclusive('\n').map(pack).collect();
    frames.insert(2, [&frames[1][..6], &[0xff; 20]].concat());
    packed.write(&format!("{name}.zstd"), frames.concat());
    let (clean, damaged) = (plain.sessions().remove(0), packed.sessions().remove(0));
    assert_eq!(script(&damaged.chats[0]), script(&clean.chats[0]));
    assert_eq!(diagnostics(&damaged), [(BadRecord, Some(3))]);
}

#[test]
fn a_database_that_lacks_its_last_pages_gives_the_others() {
    let home = Home::new();
    let whole = std::fs::read(crate::common::fixture("home/.hermes/state.db")).unwrap();
    let path = home.write("state.db", &whole);
    let clean = agentscroll::read_all(&path).unwrap();
    home.database("state.db", "CREATE TABLE later AS SELECT zeroblob(5000)");
    home.write("state.db", &std::fs::read(&path).unwrap()[..whole.len()]);
    assert_eq!(agentscroll::read_all(&path).unwrap(), clean);
}
