//! What can be damaged by itself: a file, or a cell of a database.

use super::json::{self, Node};
use crate::common::sql;
use base64::prelude::{BASE64_STANDARD, Engine};
use rusqlite::types::Value;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// JSON Lines.
    Lines,
    /// One JSON value.
    Document,
    /// Lines of JSON in base64.
    Encoded,
    Xml,
    /// Markdown and the like, in which any text is valid.
    Text,
    Binary,
}

pub struct Piece {
    pub name: String,
    pub path: PathBuf,
    /// Decompressed.
    pub bytes: Vec<u8>,
    pub form: Form,
    /// Whether it is the main file of a session.
    pub is_source: bool,
    cell: Option<Cell>,
}

struct Cell {
    update: String,
    is_text: bool,
    is_packed: bool,
    /// It holds whole conversations. Any other row is one record.
    is_store: bool,
}

fn form(name: &str, bytes: &[u8]) -> Form {
    let is_json =
        |bytes: &[u8]| matches!(bytes.first(), Some(b'{' | b'[')) && json::is_valid(bytes);
    match str::from_utf8(bytes) {
        Err(_) => Form::Binary,
        Ok(_) if is_json(bytes) && !name.ends_with(".jsonl") => Form::Document,
        Ok(text) if text.lines().all(|line| is_json(line.as_bytes())) => Form::Lines,
        Ok(text) if text.starts_with("AUI_EVENTS") => Form::Encoded,
        Ok(_) if name.ends_with(".xml") => Form::Xml,
        Ok(_) => Form::Text,
    }
}

impl Piece {
    /// The file, or the cells of a database that hold JSON or binary records.
    pub(super) fn all_in(name: &str, path: &Path, is_source: bool) -> Vec<Self> {
        let (bytes, path) = (std::fs::read(path).unwrap(), path.to_owned());
        if !bytes.starts_with(b"SQLite format 3") {
            let (form, name) = (form(name, &bytes), name.to_owned());
            let piece = Self { name, path, bytes, form, is_source, cell: None };
            return if piece.bytes.is_empty() || form == Form::Binary {
                vec![]
            } else {
                vec![piece]
            };
        }
        let database = sql::open(&path);
        let pairs = |sql: &str| -> Vec<(Value, Value)> {
            let mut statement = database.prepare(sql).unwrap();
            let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)));
            rows.unwrap().map(Result::unwrap).collect()
        };
        let columns = "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
            WHERE t.schema = 'main' AND t.type = 'table' AND NOT t.wr AND NOT c.pk ORDER BY 1, 2";
        let mut pieces = Vec::new();
        for pair in pairs(columns) {
            let (Value::Text(table), Value::Text(column)) = pair else { unreachable!() };
            for (row, value) in pairs(&format!("SELECT rowid, [{column}] FROM [{table}]")) {
                let (row, is_text, stored) = match (row, value) {
                    (Value::Integer(row), Value::Text(text)) => (row, true, text.into_bytes()),
                    (Value::Integer(row), Value::Blob(bytes)) => (row, false, bytes),
                    _ => continue,
                };
                let unpacked = zstd::decode_all(&stored[..]).ok();
                let (is_packed, bytes) = (unpacked.is_some(), unpacked.unwrap_or(stored));
                let form = match form("", &bytes) {
                    _ if bytes.len() < 8 => continue,
                    // Text that may happen to be JSON.
                    _ if column.ends_with("content") || column == "output" => continue,
                    Form::Document => Form::Document,
                    _ if is_text => continue,
                    _ => Form::Binary,
                };
                let is_store = ["threads", "conversations", "ItemTable"]
                    .iter()
                    .any(|it| table.starts_with(it));
                let update = format!("UPDATE [{table}] SET [{column}] = {{}} WHERE rowid = {row}");
                let cell = Some(Cell { update, is_text, is_packed, is_store });
                let name = format!("{name} {table}.{column} {row}");
                pieces.push(Self { name, path: path.clone(), bytes, form, is_source: false, cell });
            }
        }
        pieces
    }

    pub fn is_cell(&self) -> bool {
        self.cell.is_some()
    }

    pub fn is_json(&self) -> bool {
        matches!(self.form, Form::Lines | Form::Document)
    }

    /// Replaces the content. A file is dated back, so that no reader waits for its writer.
    pub fn put(&self, bytes: &[u8]) {
        let Some(Cell { update, is_text, is_packed, .. }) = &self.cell else {
            let mut file = std::fs::File::create(&self.path).unwrap();
            file.write_all(bytes).unwrap();
            return file
                .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30))
                .unwrap();
        };
        let value = match (is_text, is_packed) {
            (true, _) => "CAST(? AS TEXT)",
            (_, true) => "zstd(?)",
            _ => "?",
        };
        let database = sql::open(&self.path);
        database.pragma_update(None, "ignore_check_constraints", true).unwrap();
        database.execute(&update.replace("{}", value), [bytes]).unwrap();
    }

    /// Where its records lie. Those of a document are the objects in its outermost arrays and its
    /// other members; a document without such arrays is one record.
    pub fn records(&self) -> Vec<Range<usize>> {
        let whole = || std::iter::once(0..self.bytes.trim_ascii_end().len()).collect();
        match self.form {
            _ if self.cell.as_ref().is_some_and(|cell| !cell.is_store) => whole(),
            Form::Document => {
                records_of(&json::nodes(&self.bytes)[0], &self.bytes).unwrap_or_else(whole)
            }
            _ => {
                let start = |line: &[u8]| line.as_ptr().addr() - self.bytes.as_ptr().addr();
                let lines = self.bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
                lines
                    .filter(|it| !it.is_empty())
                    .map(|it| start(it)..start(it) + it.len())
                    .collect()
            }
        }
    }

    /// What a line belongs to: a paragraph, or the element of a message.
    pub fn around(&self, line: Range<usize>) -> Range<usize> {
        let (opener, closer): (&[u8], &[u8]) = match self.form {
            Form::Text => (b"\n\n", b"\n\n"),
            Form::Xml => (b"<SerializedChatMessage>", b"</SerializedChatMessage>"),
            _ => return line,
        };
        let start = memchr::memmem::rfind(&self.bytes[..line.end], opener).unwrap_or(0);
        let end = memchr::memmem::find(&self.bytes[start + 1..], closer);
        let end = end.map_or(self.bytes.len(), |at| start + 1 + at);
        if end < line.start { line } else { start..end }
    }

    /// A stretch of it as text, with JSON escapes and base64 undone.
    pub fn text(&self, range: Range<usize>) -> String {
        let text = String::from_utf8_lossy(&self.bytes[range]);
        let decoded = |line| BASE64_STANDARD.decode(line).unwrap_or_default();
        match self.form {
            Form::Encoded => json::unescaped(&String::from_utf8_lossy(
                &text.lines().flat_map(decoded).collect::<Vec<_>>(),
            )),
            _ => json::unescaped(&text),
        }
    }

    pub fn line_at(&self, offset: usize) -> u64 {
        1 + self.bytes[..offset].iter().filter(|byte| **byte == b'\n').count() as u64
    }
}

fn records_of(node: &Node, bytes: &[u8]) -> Option<Vec<Range<usize>>> {
    let is_object = |node: &Node| bytes[node.span.start] == b'{';
    if !is_object(node) {
        let is_list = node.children.iter().any(is_object);
        return is_list.then(|| node.children.iter().map(|it| it.span.clone()).collect());
    }
    let inner: Vec<_> = node.children.iter().map(|it| (it, records_of(it, bytes))).collect();
    inner.iter().any(|(_, records)| records.is_some()).then(|| {
        let member = |it: &Node| std::iter::once(it.key.start..it.span.end).collect();
        inner.into_iter().flat_map(|(it, records)| records.unwrap_or_else(|| member(it))).collect()
    })
}
