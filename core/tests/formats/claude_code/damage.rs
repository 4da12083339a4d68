use super::*;
use DiagnosticCode::{BadField, BadRecord, NulBytes, RepairedText, TornTail, UnknownRecord};

#[test]
fn all_around_it_is_kept() {
    let [first, last] = [user(">1", "A"), user("2>3", "C")];
    let cut = &reply("1>2", "b").to_string()[..30];
    let bare = |kind| line(kind, "1>2", json!({}));
    let odd = with(line("progress", "1>2", json!({})), json!({"isSidechain": "no"}));
    for (content, code, number) in [
        (format!("{first}\n{last}\n{cut}"), TornTail, 3),
        (format!("{first}\n{cut}\n{last}\n"), BadRecord, 2),
        (format!("{first}\n{cut}{last}\n"), BadRecord, 2),
        (format!("{first}\n\0\0\0{last}\n"), NulBytes, 2),
        (format!("{first}\n{}\n{last}\n", bare("hologram")), UnknownRecord, 2),
        (format!("{first}\n{}\n{last}\n", bare("user")), BadRecord, 2),
        (format!("{first}\n{}\n{last}\n", bare("assistant")), BadRecord, 2),
        (format!("{first}\n{}\n{last}\n", bare("attachment")), BadRecord, 2),
        (format!("{first}\n{odd}\n{last}\n"), BadField, 2),
    ] {
        let session = read_damaged(&content);
        assert_eq!(script(&session.chats[0]), ["user: A", "user: C"], "{content}");
        assert_eq!(diagnostics(&session), [(code, Some(number))], "{content}");
    }
}

#[test]
fn half_an_emoji_is_repaired_and_stays_raw() {
    let content = jsonl(&[user(">1", "Hot HALF\u{2028}kiln")]).replace("HALF", r"\ud83d");
    let home = Home::new();
    let session = agentscroll::read(home.write("cut.jsonl", &content)).unwrap();
    assert_eq!(session.messages()[0].text(), "Hot \u{fffd}\u{2028}kiln");
    assert_eq!(diagnostics(&session), [(RepairedText, Some(1))]);
    assert_eq!(
        agentscroll::raw(&session.messages()[0].refs[0]).unwrap(),
        content.trim_end().as_bytes()
    );
}

#[test]
fn unknown_kinds_are_kept_raw_and_counted() {
    let lines =
        [piece(">1", "r", json!({"type": "sketch"}), 1), system("1>2", "weather", json!({}))];
    let session = read_damaged(&jsonl(&lines));
    assert_eq!(script(&session.chats[0]), ["assistant: other sketch", "system: other weather"]);
    assert_eq!(diagnostics(&session), [(UnknownRecord, Some(1)), (UnknownRecord, Some(2))]);
}

#[test]
fn a_uuid_repeats_as_a_copy_or_as_a_new_line() {
    let later = with(user("1>2", "B"), json!({"uuid": "1"}));
    let session = read(&[user(">1", "A"), user(">1", "A"), later]);
    let messages = session.messages().iter().map(|it| format!("{} {}", it.id, it.text()));
    assert_eq!(messages.collect::<Vec<_>>(), ["1 A", "1~2 B"]);
}
