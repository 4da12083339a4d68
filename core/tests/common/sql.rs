//! Databases from SQL text, with functions that spell out binary values.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use std::path::Path;

/// Adds these functions, which all give blobs:
///
/// - `zstd(value)` compresses.
/// - `bytes(value, …)` joins.
/// - `pb(number, value, …)` is a protobuf message of such pairs. An integer is a varint.
pub fn open(path: &Path) -> Connection {
    let connection = Connection::open(path).unwrap();
    connection.pragma_update(None, "synchronous", "OFF").unwrap();
    let add = |name: &str, function: fn(&[ValueRef<'_>]) -> Vec<u8>| {
        let call = move |cx: &mut Context<'_>| {
            Ok(function(&(0..cx.len()).map(|at| cx.get_raw(at)).collect::<Vec<_>>()))
        };
        connection.create_scalar_function(name, -1, FunctionFlags::SQLITE_UTF8, call).unwrap();
    };
    add("zstd", |values| zstd::encode_all(values[0].as_bytes().unwrap(), 3).unwrap());
    add("bytes", |values| values.iter().flat_map(|it| it.as_bytes().unwrap()).copied().collect());
    add("pb", |values| {
        values.chunks(2).flat_map(|pair| field(pair[0].as_i64().unwrap(), pair[1])).collect()
    });
    connection
}

fn field(number: i64, value: ValueRef<'_>) -> Vec<u8> {
    match value {
        ValueRef::Integer(value) => [varint(number << 3), varint(value)].concat(),
        value => {
            let bytes = value.as_bytes().unwrap();
            [varint(number << 3 | 2), varint(bytes.len() as i64), bytes.to_vec()].concat()
        }
    }
}

fn varint(number: i64) -> Vec<u8> {
    match number as u64 {
        small @ ..128 => vec![small as u8],
        large => [vec![large as u8 | 128], varint((large >> 7) as i64)].concat(),
    }
}

/// Builds the database at `path` afresh, with small pages to keep fixtures small.
pub fn build(path: &Path, sql: &str) {
    std::fs::write(path, "").unwrap();
    open(path).execute_batch(&format!("PRAGMA page_size = 1024; {sql}")).unwrap();
}

/// Every table's definition and rows, for comparing databases.
pub fn dump(path: &Path) -> Vec<Vec<Value>> {
    let connection =
        Connection::open_with_flags(path, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
    let rows = |sql: &str| -> Vec<Vec<Value>> {
        let mut statement = connection.prepare(sql).unwrap();
        let count = statement.column_count();
        let cells = |row: &rusqlite::Row<'_>| (0..count).map(|at| row.get(at)).collect();
        statement.query_map([], cells).unwrap().map(Result::unwrap).collect()
    };
    let mut all = rows("SELECT type, name, sql FROM sqlite_master");
    for entry in all.clone() {
        if let [Value::Text(kind), Value::Text(name), _] = &entry[..]
            && kind == "table"
        {
            all.extend(rows(&format!("SELECT * FROM [{name}]")));
        }
    }
    all
}
