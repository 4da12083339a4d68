//! Rows that have been copied out, and the way back to them from a reference.

use super::{Database, Table};
use crate::container::json::Document;
use crate::container::{Control, Input};
use crate::model::{Diagnostic, DiagnosticCode, Error, ErrorCode, Origin, Result, Timestamp};
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A column's declared type says nothing about the values in it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "sqlite"), allow(dead_code))]
pub(crate) enum Cell {
    #[default]
    Null,
    Integer(i64),
    Real(f64),
    /// Not validated, and it may hold NUL.
    Text(Vec<u8>),
    Blob(Vec<u8>),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl Cell {
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        if let Self::Text(bytes) | Self::Blob(bytes) = self { Some(bytes) } else { None }
    }

    pub(crate) fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Integer(number) => Some(number.to_string().into()),
            Self::Real(number) => Some(number.to_string().into()),
            _ => self.bytes().map(String::from_utf8_lossy),
        }
    }

    /// Null for a blob that is no text.
    fn write_json(&self, out: &mut Vec<u8>) {
        // Writing to a `Vec` cannot fail.
        match self {
            Self::Integer(number) => serde_json::to_writer(out, number).ok(),
            Self::Real(number) => serde_json::to_writer(out, number).ok(),
            Self::Blob(bytes) => serde_json::to_writer(out, &str::from_utf8(bytes).ok()).ok(),
            Self::Text(_) | Self::Null => serde_json::to_writer(out, &self.text()).ok(),
        };
    }
}

pub(crate) struct Row {
    table: &'static Table,
    path: Arc<PathBuf>,
    control: Arc<Control>,
    wanted: u64,
    cells: Vec<Cell>,
}

impl Row {
    pub(super) fn new(
        database: &Database,
        table: &'static Table,
        wanted: u64,
        mut cells: Vec<Cell>,
    ) -> Self {
        for cell in &mut cells {
            // A change to compressed bytes would damage them.
            if let Cell::Text(bytes) | Cell::Blob(bytes) = cell
                && !bytes.starts_with(&crate::container::input::ZSTD_MAGIC)
            {
                table.secrets.iter().for_each(|member| blank(bytes, member));
            }
        }
        let (path, control) = (Arc::clone(&database.path), Arc::clone(&database.control));
        Self { table, path, control, wanted, cells }
    }

    fn position(&self, column: &str) -> Option<usize> {
        let position = self.table.columns.iter().position(|name| *name == column);
        debug_assert!(position.is_some(), "{column} is not declared");
        position
    }

    pub(crate) fn cell(&self, column: &str) -> &Cell {
        self.position(column).map_or(&Cell::Null, |at| &self.cells[at])
    }

    /// Absent if it is empty.
    pub(crate) fn text(&self, column: &str) -> Option<Cow<'_, str>> {
        self.cell(column).text().filter(|text| !text.is_empty())
    }

    pub(crate) fn integer(&self, column: &str) -> Option<i64> {
        match self.cell(column) {
            Cell::Integer(number) => Some(*number),
            other => other.text()?.parse().ok(),
        }
    }

    /// In any unit or spelling that JSON fields may have.
    pub(crate) fn time(&self, column: &str) -> Option<Timestamp> {
        Timestamp::from_text(self.text(column)?.as_bytes())
    }

    /// Moves a value out, as a source that references can point into. It is decompressed as it is
    /// read. Absent if it is null or empty.
    pub(crate) fn take(&mut self, column: &str) -> Result<Option<Input>> {
        let cell = self.position(column).map(|at| std::mem::take(&mut self.cells[at]));
        match cell {
            Some(Cell::Text(bytes) | Cell::Blob(bytes)) if !bytes.is_empty() => {
                Input::bytes(bytes, self.origin(column.into()), &self.control).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// `take` for a value of JSON, which is indexed. One that is damaged gives its diagnostic.
    pub(crate) fn json(&mut self, column: &str) -> Result<Result<Option<Document>, Diagnostic>> {
        let Some(input) = self.take(column)? else { return Ok(Ok(None)) };
        let origin = Arc::clone(&input.origin);
        let parse = |bytes| Document::parse_from(bytes, &origin, 0, self.control.limits);
        let problem = match input.into_bytes().map(parse) {
            Ok(Ok(document)) => return Ok(Ok(Some(document))),
            Ok(Err(fault)) => fault.diagnostic(false),
            Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
            Err(error) => Diagnostic::from(&error),
        };
        Ok(Err(self.damage_in(column, &problem)))
    }

    /// `damage`, for a problem with the value of one column.
    pub(crate) fn damage_in(&self, column: &str, problem: &Diagnostic) -> Diagnostic {
        let mut damage = self.damage(&format!("`{column}`: {}", problem.message));
        if problem.code == DiagnosticCode::LimitExceeded {
            damage.code = problem.code;
        }
        damage
    }

    /// The row as a JSON object of its columns that are not null, for a `record!` to look at.
    /// Call it before `take`.
    pub(crate) fn record(&self) -> Result<Document, Diagnostic> {
        let origin = Arc::new(self.origin(Cell::Integer(self.wanted.cast_signed())));
        let document = Document::parse_from(self.to_json(), &origin, 0, self.control.limits);
        document.map_err(|fault| self.damage(&fault.diagnostic(false).message))
    }

    fn to_json(&self) -> Vec<u8> {
        let mut json = vec![b'{'];
        for (name, cell) in self.table.columns.iter().zip(&self.cells) {
            if *cell != Cell::Null {
                json.extend((json.len() > 1).then_some(b','));
                json.extend([&b"\""[..], name.as_bytes(), b"\":"].into_iter().flatten());
                cell.write_json(&mut json);
            }
        }
        json.push(b'}');
        json
    }

    /// A warning that names this row.
    pub(crate) fn damage(&self, what: &str) -> Diagnostic {
        let key = self
            .key()
            .iter()
            .map(|cell| cell.text().unwrap_or_default().chars().take(120).collect());
        let key = key.collect::<Vec<String>>().join(", ");
        let message = format!("row `{key}` of `{}`: {what}", self.table.name);
        Diagnostic::new(DiagnosticCode::BadRecord, message).at(Some(&self.path), None)
    }

    fn key(&self) -> &[Cell] {
        &self.cells[..self.table.key_len]
    }

    /// A JSON array: the table, the column or the bits of a record's columns, and the key.
    fn origin(&self, what: Cell) -> Origin {
        let mut row = Vec::new();
        for cell in [self.table.name.into(), what].iter().chain(self.key()) {
            row.push(if row.is_empty() { b'[' } else { b',' });
            cell.write_json(&mut row);
        }
        row.push(b']');
        Origin { path: Some(self.path.to_path_buf()), row: String::from_utf8(row).ok() }
    }
}

/// Empties each string member of this name, and pads it so that no offset moves.
pub(super) fn blank(json: &mut [u8], member: &str) {
    let name = format!("\"{member}\"");
    let mut from = 0;
    while let Some(found) = memchr::memmem::find(&json[from..], name.as_bytes()) {
        from += found + name.len();
        let value =
            json[from..].trim_ascii_start().strip_prefix(b":").map(<[u8]>::trim_ascii_start);
        let Some(text) = value.and_then(|value| value.strip_prefix(b"\"")) else { continue };
        let (start, mut escaped) = (json.len() - text.len(), false);
        let ends = |byte: &u8| {
            let is_end = *byte == b'"' && !escaped;
            escaped = *byte == b'\\' && !escaped;
            is_end
        };
        let end = text.iter().position(ends).map_or(json.len(), |len| start + len + 1);
        json[start..end].fill(b' ');
        json[start..end].iter_mut().take(1).for_each(|first| *first = b'"');
        from = end;
    }
}

/// What the `row` of an origin names, if it is still there. A reference is only a string, so it
/// must name one of `tables`.
pub(crate) fn fetch(
    path: &Path,
    row: &str,
    tables: impl Iterator<Item = &'static Table>,
    control: &Arc<Control>,
) -> Result<Option<Input>> {
    let refused =
        || Error::new(ErrorCode::InvalidArgument, "this reference names a row that is no history");
    let named = Document::parse(row.into()).map_err(|_| refused())?;
    let cell = |json: crate::container::json::Json<'_>| match (json.as_str(), json.as_i64()) {
        (Some(text), _) => Cell::from(&*text),
        (None, number) => number.map_or(Cell::Null, Cell::Integer),
    };
    let named: Vec<_> = named.root().children().map(cell).collect();
    let [name, what, key @ ..] = &named[..] else { return Err(refused()) };
    let column = what.bytes().map(String::from_utf8_lossy);
    let fits = |table: &&Table| {
        *name == table.name.into()
            && key.len() == table.key_len
            && table.allows(key[0].bytes().unwrap_or_default())
            && column.as_deref().is_none_or(|column| table.columns.contains(&column))
    };
    let tables: Vec<_> = tables.filter(fits).collect();
    let database =
        tables.first().ok_or_else(refused).and_then(|_| Database::open(path, control))?;
    // Vendors share names such as `messages`. The one that fits the database best is meant.
    let mut best = (0, tables[0]);
    for table in tables {
        let present = database.columns(table)?;
        let shared =
            table.columns.iter().filter(|column| present.iter().any(|it| it == **column)).count();
        best = if shared > best.0 { (shared, table) } else { best };
    }
    let (_, table) = best;
    let mut query = database.select(table);
    for (column, value) in table.columns.iter().zip(key) {
        query = query.equal(column, value.clone());
    }
    if let Some(column) = column {
        return query.columns(&[&column]).first()?.map_or(Ok(None), |mut row| row.take(&column));
    }
    let Cell::Integer(wanted) = what else { return Err(refused()) };
    query.wanted &= wanted.cast_unsigned();
    query.first()?.map(|row| Input::bytes(row.to_json(), Origin::default(), control)).transpose()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_secret_is_blanked_in_place() {
        for (json, expected) in [
            (r#"{"k":"a\"b","j":{"k" : "c"}}"#, r#"{"k":""    ,"j":{"k" : "" }}"#),
            (r#"{"a":"k","k":null,"k":""}"#, r#"{"a":"k","k":null,"k":""}"#),
            (r#"{"k":"cut"#, r#"{"k":""  "#),
        ] {
            let mut bytes = json.as_bytes().to_vec();
            super::blank(&mut bytes, "k");
            assert_eq!(String::from_utf8(bytes).unwrap(), expected);
        }
    }
}
