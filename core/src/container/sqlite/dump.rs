//! Every row that a table declares, as JSON.

use super::{Cell, Database, Row, Table};
use crate::container::json::Document;
use crate::model::{Diagnostic, ErrorCode, RawJson, Result};
use base64::Engine;

/// Gives each row as `{"table": …, "row": {…}}`, with what was odd in it. The keys are listed
/// first, and the rows of one key are held at a time.
pub(crate) fn dump(
    database: &Database,
    table: &'static Table,
    mut each: impl FnMut(RawJson, Vec<Diagnostic>) -> Result<()>,
) -> Result<()> {
    let order = match table.columns.contains(&"rowid") {
        true => &["rowid"],
        false => &table.columns[..table.key_len],
    };
    let step = order[0];
    let listing = || database.select(table).columns(&[step]).order(order);
    let is_widest =
        |it: &&&str| !table.prefixes.iter().any(|other| other != *it && it.starts_with(other));
    let ranges = table.prefixes.iter().filter(is_widest).map(|it| listing().starting(step, it));
    for range in ranges.chain(table.prefixes.is_empty().then(listing)) {
        let mut keys: Vec<_> = range.rows()?.iter().map(|row| row.cell(step).clone()).collect();
        keys.dedup();
        for key in keys {
            for row in database.select(table).equal(step, key).order(order).rows()? {
                let mut notes = Vec::new();
                let row = object(row, table, &mut notes)?;
                each(
                    RawJson::object([("table", RawJson::string(table.name)), ("row", row)]),
                    notes,
                )?;
            }
        }
    }
    Ok(())
}

fn object(mut row: Row, table: &Table, notes: &mut Vec<Diagnostic>) -> Result<RawJson> {
    let mut members = Vec::new();
    // Last first, so that the key is still there to name a damaged cell.
    for column in table.columns.iter().rev() {
        let value = match row.cell(column) {
            Cell::Null => continue,
            Cell::Integer(number) => RawJson::from_valid(number.to_string()),
            Cell::Real(number) => RawJson::from_valid(serde_json::json!(number).to_string()),
            Cell::Text(_) | Cell::Blob(_) => {
                match row.take(column)?.map_or(Ok(Vec::new()), |input| input.into_bytes()) {
                    Ok(mut bytes) => {
                        table
                            .secrets
                            .iter()
                            .for_each(|member| super::row::blank(&mut bytes, member));
                        content(bytes, notes)
                    }
                    Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
                    Err(error) => {
                        notes.push(row.damage(&format!("`{column}`: {}", error.message())));
                        continue;
                    }
                }
            }
        };
        members.push((column, value));
    }
    Ok(RawJson::object(members.into_iter().rev()))
}

/// An object or an array as itself, other text as a string, and the rest as `{"$base64": …}`.
fn content(bytes: Vec<u8>, notes: &mut Vec<Diagnostic>) -> RawJson {
    if let [b'{' | b'[', ..] = bytes.trim_ascii_start()
        && let Ok(document) = Document::parse(bytes.clone())
    {
        let json = document.root().to_raw_json();
        notes.extend(document.take_notes());
        return json;
    }
    let encoded = || base64::engine::general_purpose::STANDARD.encode(&bytes);
    match str::from_utf8(&bytes) {
        Ok(text) => RawJson::string(text),
        Err(_) => RawJson::member("$base64", &RawJson::string(&encoded())),
    }
}
