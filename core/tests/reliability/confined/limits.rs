//! Input past each limit costs its record or its file, and the diagnostic names the limit. All but
//! the first test keep the defaults, and run with 1 GB of memory.

use super::child::capped;
use crate::common::{Home, fixture};
use agentscroll::{Diagnostic, DiagnosticCode, History, Limit, Limits, Reader, Session};
use flate2::{Compression, write::GzEncoder};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

const MIB: usize = 1 << 20;

fn prompt(text: &str) -> String {
    format!("{}\n", serde_json::json!({"session_id": "s", "ts": 1772355600, "text": text}))
}

/// The limit that each diagnostic `limit_exceeded` names, or else all it says.
fn named<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<&'a str> {
    let exceeded = diagnostics.into_iter().filter(|it| it.code == DiagnosticCode::LimitExceeded);
    exceeded.map(|it| it.message.rsplit('`').nth(1).unwrap_or(&it.message)).collect()
}

fn summary(session: &Session) -> (u64, Vec<&str>) {
    (session.counts.prompts, named(&session.diagnostics))
}

fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

/// Frames that unpack to so many MiB of one byte.
fn bomb(byte: u8, mib: usize) -> Vec<u8> {
    zstd(vec![byte; 8 * MIB]).repeat(mib / 8)
}

/// The encoder, unlike the decoder, needs a large stack.
fn gzip(bytes: Vec<u8>) -> Vec<u8> {
    let encode = move || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&bytes).unwrap();
        encoder.finish().unwrap()
    };
    std::thread::Builder::new().stack_size(2 * MIB).spawn(encode).unwrap().join().unwrap()
}

fn header(kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path("note_0a.copilotmd").unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn member(size: usize) -> Vec<u8> {
    let content = format!("{:size$}", "# Note");
    let mut bytes = [header(tar::EntryType::Regular, size as u64), content.into()].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

/// `start`, so many MiB of NUL bytes that take no room on the disk, and `end`.
fn sparse(
    home: &Home,
    name: &str,
    start: impl AsRef<[u8]>,
    mib: usize,
    end: &str,
) -> std::path::PathBuf {
    let path = home.write(name, start);
    let mut file = std::fs::File::options().write(true).open(&path).unwrap();
    file.seek(SeekFrom::End((mib * MIB) as i64)).unwrap();
    file.write_all(end.as_bytes()).unwrap();
    path
}

fn diagnostics(path: &Path, limits: Limits) -> Vec<Diagnostic> {
    let history = History::of([path]).include_empty(true).limits(limits);
    let events = crate::trial::Outcome::of(history.stream());
    assert!(events.error.is_none());
    events.diagnostics
}

const LOG: &str = r#"{"kind":0,"v":{"version":3,"sessionId":"s","requests":[{"message":"One"}]}}
{"kind":1,"k":["requests",0,"response",INDEX],"v":{"value":"Hm"}}
{"kind":2,"k":["requests"],"v":[{"message":"Two"}]}
"#;

#[test]
fn each_limit_admits_its_value_and_no_more() {
    let three = [prompt("One"), prompt(&"a".repeat(56)), prompt("Two")].concat();
    let deep = three.replacen("{", r#"{"a":[[[]]],"#, 1);
    let archive = gzip([member(100), member(5000), member(100)].concat());
    let home = Home::new();
    for (limit, value, content) in [
        (Limit::Nesting, 4, deep.into_bytes()),
        // 44 bytes stand around the text.
        (Limit::RecordSize, 100, three.clone().into_bytes()),
        (Limit::RecordSize, 5000, archive.clone()),
        (Limit::DecompressedSize, 48 + 101 + 48, zstd(&three)),
        (Limit::DecompressedSize, 3 * 512 + 5200, archive.clone()),
        (Limit::ArrayIndex, 8, LOG.replace("INDEX", "7").into_bytes()),
        (Limit::ArchiveMembers, 3, archive),
    ] {
        let path = home.write("history", content);
        let found = [value, value - 1].map(|it| diagnostics(&path, Limits::new().with(limit, it)));
        assert_eq!(
            [named(&found[0]), named(&found[1])],
            [vec![], vec![limit.as_str()]],
            "{limit} {value}"
        );
    }
}

#[test]
fn an_endless_line_costs_only_itself() {
    capped(|| {
        let home = Home::new();
        let (start, end) = (prompt("One") + "{\"text\":\"", format!("\"}}\n{}", prompt("Two")));
        let plain = sparse(&home, "a.jsonl", &start, 1100, &end);
        let packed =
            home.write("a.jsonl.zst", [zstd(&start), bomb(b'a', 1104), zstd(&end)].concat());
        for path in [plain, packed] {
            assert_eq!(summary(&agentscroll::read(path).unwrap()), (2, vec!["record_size"]));
        }
    });
}

#[test]
fn so_does_one_in_text_and_one_that_memory_cannot_hold() {
    capped(|| {
        let home = Home::new();
        let start = "# aider chat started at 2026-03-02 09:00:00\n\n#### One  \n\n";
        let aider = sparse(&home, ".aider.chat.history.md", start, 600, "\n\n#### Two  \n");
        assert_eq!(summary(&agentscroll::read(aider).unwrap()), (2, vec!["record_size"]));

        let tight =
            sparse(&home, "a.jsonl", prompt("One") + "{", 450, &format!("\n{}", prompt("Two")));
        let message = "a record is over the limit of this process's memory";
        assert_eq!(summary(&agentscroll::read(tight).unwrap()), (2, vec![message]));

        let xml = std::fs::read_to_string(fixture(
            "home/.config/JetBrains/PyCharm2026.1/workspace/2kiln5c1e.xml",
        ))
        .unwrap();
        let path = sparse(&home, "a.xml", xml + "<a b=\"", 8, "\"/>");
        assert_eq!(
            named(&diagnostics(&path, Limits::new().with(Limit::RecordSize, 1 << 20))),
            ["record_size"]
        );
    });
}

#[test]
fn a_bomb_of_lines_ends_its_file() {
    capped(|| {
        let line = zstd(format!("{}\n", " ".repeat(8 * MIB - 1)));
        let bytes = [zstd(prompt("One")), line.repeat(16)].concat();
        let limits = Limits::new().with(Limit::DecompressedSize, 100 << 20);
        let session = Reader::new().limits(limits).read_bytes(bytes).unwrap();
        assert_eq!(summary(&session), (1, vec!["decompressed_size"]));

        let bytes = [zstd(prompt("One")), bomb(b'a', 5000)].concat();
        assert_eq!(
            summary(&agentscroll::read_bytes(bytes).unwrap()),
            (1, vec!["record_size", "decompressed_size"])
        );
    });
}

#[test]
fn a_file_that_must_be_held_whole_costs_only_itself() {
    capped(|| {
        let home = Home::new();
        let start = r#"{"responderUsername":"","requests":[{"message":"One"},"#;
        let packed = home.write("a.json", [zstd(start), bomb(b' ', 2048)].concat());
        let utf16 = sparse(&home, "b.json", [0xff, 0xfe], 2048, "\0\0");
        let sound = home.write("c.jsonl", prompt("One"));
        let scan = History::of([packed, utf16, sound]).scan().unwrap();
        assert_eq!((scan.totals.prompts, named(&scan.diagnostics)), (1, vec!["record_size"; 2]));
    });
}

#[test]
fn so_does_a_list_of_more_values_than_memory_can_index() {
    capped(|| {
        let text =
            format!(r#"{{"responderUsername":"","requests":[{}0]}}"#, "0,".repeat(20_000_000));
        let error = agentscroll::read_bytes(text).unwrap_err();
        assert_eq!(error.message(), "a list is over the limit of this process's memory");
    });
}

#[test]
fn a_bomb_in_a_database_costs_its_row() {
    capped(|| {
        let home = Home::new();
        let hex: String = bomb(b' ', 2048).iter().map(|byte| format!("{byte:02x}")).collect();
        let sql = format!(
            r#"CREATE TABLE threads (id, summary, data_type, data); INSERT INTO threads VALUES
            ('a', '', 'zstd', x'{hex}'),
            ('b', '', 'json', '{{"version":"0.3.0","messages":[{{"User":{{"content":[{{"Text":"One"}}]}}}}]}}')"#
        );
        home.database(".local/share/zed/threads/threads.db", &sql);
        let scan = home.history().scan().unwrap();
        assert_eq!((scan.totals.prompts, named(&scan.diagnostics)), (1, vec!["record_size"]));
    });
}

#[test]
fn an_archive_keeps_the_members_before_a_bomb_or_a_lie() {
    use agentscroll::formats::ccreq::Entries;
    use tar::EntryType::{GNULongName, Regular};
    capped(|| {
        let zeros = gzip(vec![0; MIB]).repeat(5000);
        for (kind, size, body, code) in [
            (Regular, 5000 << 20, &zeros[..], DiagnosticCode::LimitExceeded),
            (GNULongName, 5000 << 20, &zeros, DiagnosticCode::BadRecord),
            (Regular, 1 << 62, &[], DiagnosticCode::LimitExceeded),
            (Regular, 500 << 20, &[], DiagnosticCode::TornTail),
        ] {
            let start = gzip([member(100), header(kind, size)].concat());
            let mut entries = Entries::from_bytes([&start, body].concat()).unwrap();
            assert_eq!(entries.by_ref().map(Result::unwrap).count(), 1);
            let codes: Vec<_> = entries.take_diagnostics().iter().map(|it| it.code).collect();
            assert_eq!(codes, [code], "{kind:?} {size}");
        }
    });
}

#[test]
fn an_index_of_2_to_the_40_costs_its_entry() {
    capped(|| {
        for index in [1_u64 << 40, 1 << 31, 100_000] {
            let session =
                agentscroll::read_bytes(LOG.replace("INDEX", &index.to_string())).unwrap();
            assert_eq!(summary(&session), (2, vec!["array_index"]));
        }
    });
}

#[test]
fn a_frame_that_lies_about_its_length_is_damage() {
    capped(|| {
        let line =
            r#"{"type":"message","id":"a","head":"main","msgs":[{"role":"user","content":"One"}]}"#;
        let frame = |lengths: [usize; 2]| {
            let [stored, decoded] = lengths.map(|length| (length as u32).to_be_bytes());
            [&b"RX4F"[..], &stored, &decoded, &zstd(line)].concat()
        };
        let (stored, huge) = (zstd(line).len(), u32::MAX as usize);
        for lie in [[huge, line.len()], [stored, huge], [stored, 8 * MIB], [stored, 1]] {
            let bytes = [frame([stored, line.len()]), frame(lie)].concat();
            let session = Reader::new().agent("reasonix").read_bytes(bytes).unwrap();
            assert_eq!(session.counts.prompts, 1, "{lie:?}");
            assert!(session.diagnostics.iter().any(Diagnostic::is_problem), "{lie:?}");
        }
    });
}
