//! A database as JSON Lines, so that its cells can be changed like any other JSON.

use rusqlite::types::{Value as Cell, ValueRef};
use rusqlite::{Connection, OpenFlags, Row, params_from_iter};
use serde_json::{Map, Value, json};
use std::path::Path;

fn tables(database: &Connection) -> Vec<String> {
    let sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let mut statement = database.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// A line `{"table": {"column": cell, …}}` for each row. A blob is `["blob" or "zstd", text]`,
/// with a character for each byte.
pub fn dump(path: &Path) -> Vec<u8> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
    let text = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    let cell = |value: ValueRef<'_>| match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(it) => json!(it),
        ValueRef::Real(it) => json!(it),
        ValueRef::Text(it) => json!(String::from_utf8_lossy(it)),
        ValueRef::Blob(it) => match zstd::decode_all(it) {
            Ok(unpacked) => json!(["zstd", text(&unpacked)]),
            Err(_) => json!(["blob", text(it)]),
        },
    };
    let mut lines = String::new();
    for table in tables(&database) {
        let mut statement = database.prepare(&format!("SELECT * FROM [{table}]")).unwrap();
        let names: Vec<_> = statement.column_names().map(str::to_owned).collect();
        let line = |row: &Row<'_>| {
            let cells = names.iter().map(|name| (name.clone(), cell(row.get_ref_unwrap(&**name))));
            Ok(format!("{}\n", json!({&table: cells.collect::<Map<_, _>>()})))
        };
        lines.extend(statement.query_map([], line).unwrap().map(Result::unwrap));
    }
    lines.into_bytes()
}

/// Replaces all rows by those of `lines` that the tables accept.
pub fn fill(path: &Path, lines: &[u8]) {
    let database = Connection::open(path).unwrap();
    let start =
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; BEGIN";
    database.execute_batch(start).unwrap();
    let tables = tables(&database);
    for table in &tables {
        database.execute(&format!("DELETE FROM [{table}]"), []).unwrap();
    }
    let insert = |line: &[u8]| {
        let line: Value = serde_json::from_slice(line).ok()?;
        let (table, row) = tables.iter().find_map(|it| Some((it, line[it].as_object()?)))?;
        let names: Vec<_> = row.keys().map(|it| format!("[{}]", it.replace(']', ""))).collect();
        let (names, marks) = (names.join(","), vec!["?"; row.len()].join(","));
        let sql = format!("INSERT INTO [{table}] ({names}) VALUES ({marks})");
        database.prepare_cached(&sql).ok()?.execute(params_from_iter(row.values().map(cell))).ok()
    };
    for line in lines.split(|byte| *byte == b'\n') {
        insert(line);
    }
    database.execute_batch("COMMIT").unwrap();
}

fn cell(value: &Value) -> Cell {
    let bytes = || value[1].as_str().unwrap_or_default().chars().map(|it| it as u8).collect();
    match value {
        Value::Null => Cell::Null,
        Value::String(text) => text.clone().into(),
        Value::Number(it) => it.as_i64().map_or_else(|| it.as_f64().into(), Cell::Integer),
        _ if value[0] == "zstd" => zstd::bulk::compress(&bytes() as &Vec<u8>, 1).unwrap().into(),
        _ if value[0] == "blob" => Cell::Blob(bytes()),
        _ => value.to_string().into(),
    }
}
