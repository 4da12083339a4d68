//! A file that is no history gets a message that says what it seems to be, and quotes none of it.

use crate::common::{Home, fixture};
use agentscroll::ErrorCode;

#[test]
fn what_is_no_history_says_what_it_seems_to_be() {
    let export =
        serde_json::to_vec(&agentscroll::read(fixture("loose/chat.json")).unwrap()).unwrap();
    let tar = [&[b'a'; 257][..], b"ustar\0"].concat();
    let packed = zstd::encode_all(&b"Dear diary"[..], 1).unwrap();
    let home = Home::new();
    for (content, description) in [
        (&b""[..], "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\0\0\0\0", "only NUL bytes, as a crash leaves them"),
        (b"{\"name\": \"left-pad\"}", "JSON of another kind"),
        (b"[1, 2]", "JSON of another kind"),
        (b"{\"type\":\"thread.started\",\"thread_id\":\"t\"}\n", "JSON of another kind"),
        (&export, "an export of this program: parse it as JSON, one session on each line"),
        (b"<html>", "XML or HTML"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (b"\xff\xd8\xff\xe0", "an image"),
        (b"RIFF\0\0\0\0WEBP", "an image"),
        (b"%PDF-1.7\n", "a PDF document"),
        (b"PK\x03\x04", "an archive; unpack it first"),
        (b"\x1f\x8b\x08\0", "an archive; unpack it first"),
        (&tar, "an archive; unpack it first"),
        (b"PAR1\x15", "a Parquet table"),
        (b"\x37\x7f\x06\x82", "the log of an SQLite database; give the database beside it"),
        (b"\x7fELF\0", "binary data"),
        (b"glaze,cone\r\n\"ash,blue\",10\r\n", "a table, such as CSV"),
        (b"glaze\tcone\nash\t10\n", "a table, such as CSV"),
        (b"Dear diary, hello.\nIt rained, again.\n", "plain text"),
        (b"[kiln]\ncone = 6\n", "plain text"),
        (b"[2026-03-01 09:00] fired", "plain text"),
        (&packed, "plain text"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
            "a Git LFS pointer; run `git lfs pull` to fetch the file",
        ),
    ] {
        let named =
            ["chat.jsonl", "state.vscdb"].map(|name| agentscroll::read(home.write(name, content)));
        for outcome in named.into_iter().chain([agentscroll::read_bytes(content)]) {
            let error = outcome.unwrap_err();
            let expected = format!("this is no history of a known agent: it is {description}");
            assert_eq!((error.code(), error.message()), (ErrorCode::UnknownFormat, &*expected));
        }
    }
}

#[test]
fn so_do_a_folder_and_another_programs_database() {
    let home = Home::new();
    std::fs::create_dir(home.path("folder.db")).unwrap();
    for (path, ending) in [
        (home.path(""), "a folder"),
        (home.path("folder.db"), "a folder"),
        (
            home.database("notes.db", "CREATE TABLE notes (text)"),
            "an SQLite database without chats",
        ),
        (home.database("notes", "CREATE TABLE notes (text)"), "an SQLite database without chats"),
    ] {
        let error = agentscroll::read(&path).unwrap_err();
        assert_eq!((error.code(), error.path()), (ErrorCode::UnknownFormat, Some(&*path)));
        assert!(error.message().ends_with(ending), "{error}");
    }
}
