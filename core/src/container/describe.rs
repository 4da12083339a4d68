//! What a file seems to be, for when it is no history. None of its content is quoted.

use super::Probe;

/// A mark, its offset, and what has it.
const MARKS: &[(&[u8], usize, &str)] = &[
    (b"SQLite format 3\0", 0, "an SQLite database"),
    (b"\x37\x7f\x06", 0, "the log of an SQLite database; give the database beside it"),
    (b"version https://git-lfs", 0, "a Git LFS pointer; run `git lfs pull` to fetch the file"),
    (b"%PDF-", 0, "a PDF document"),
    (b"{\\rtf", 0, "a word processor's document; save it as plain text"),
    (b"\x89PNG", 0, IMAGE),
    (b"\xff\xd8\xff", 0, IMAGE),
    (b"GIF8", 0, IMAGE),
    (b"WEBP", 8, IMAGE),
    (b"PAR1", 0, "a Parquet table"),
    (b"[Content_Types].xml", 30, "an office document"),
    (b"PK\x03\x04", 0, ARCHIVE),
    (b"\x1f\x8b", 0, ARCHIVE),
    (b"BZh9", 0, ARCHIVE),
    (b"\xfd7zXZ", 0, ARCHIVE),
    (b"7z\xbc\xaf", 0, ARCHIVE),
    (b"Rar!\x1a", 0, ARCHIVE),
    (b"ustar", 257, ARCHIVE),
];

const IMAGE: &str = "an image";
const ARCHIVE: &str = "an archive; unpack it first";

impl Probe {
    pub(crate) fn describe(&self) -> &'static str {
        let text = self.start();
        let has = |(mark, at, _): &&(&[u8], usize, _)| {
            text.get(*at..).is_some_and(|it| it.starts_with(mark))
        };
        let is_export = |json: super::json::Json<'_>| {
            ["schema_version", "key", "chats"].iter().all(|key| json.has(key))
        };
        match (MARKS.iter().find(has), text) {
            (Some((.., description)), _) => description,
            (_, []) => "empty",
            _ if text.iter().all(|byte| *byte == 0) => "only NUL bytes, as a crash leaves them",
            _ if self.records().take(1).any(is_export) => {
                "an export of this program: parse it as JSON, one session on each line"
            }
            (_, [b'{', ..]) => "JSON of another kind",
            (_, [b'[', rest @ ..]) if starts_value(rest.trim_ascii_start()) => {
                "JSON of another kind"
            }
            (_, [b'<', ..]) => "XML or HTML",
            _ if text.contains(&0) => "binary data",
            _ if is_table(text) => "a table, such as CSV",
            _ => "plain text",
        }
    }
}

/// Tells an array from a section of settings, or the time in front of a log's line.
fn starts_value(text: &[u8]) -> bool {
    let after_number = text.iter().find(|byte| !byte.is_ascii_digit() && **byte != b'.');
    text.first().is_none_or(|first| b"{[\"".contains(first))
        || matches!(after_number, Some(b',' | b']'))
}

/// Whether the first lines have as many cells. In prose, a space follows a comma.
fn is_table(text: &[u8]) -> bool {
    b",;\t".iter().any(|separator| {
        let count = |line: &[u8]| {
            let bare = line.split(|byte| *byte == b'"').step_by(2);
            let parts = |pair: &&[u8]| pair[0] == *separator && pair.get(1) != Some(&b' ');
            bare.flat_map(|it| (0..it.len()).map(move |at| &it[at..])).filter(parts).count()
        };
        let counts: Vec<_> =
            text.trim_ascii_end().split(|byte| *byte == b'\n').take(4).map(count).collect();
        counts.len() > 1 && counts[0] > 0 && counts.iter().all(|count| *count == counts[0])
    })
}
