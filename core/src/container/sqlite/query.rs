//! Builds a `SELECT` from what a table declares and the database has.

use super::{Cell, Database, Row, Table};
use crate::model::{Error, ErrorCode, Result};

#[must_use]
pub(crate) struct Query<'a> {
    database: &'a Database,
    table: &'static Table,
    /// A bit for each of the table's columns.
    pub(super) wanted: u64,
    /// A column, how it is compared, and with what.
    tests: Vec<(&'static str, &'static str, Cell)>,
    condition: Option<&'static str>,
    order: &'static [&'static str],
    limit: Option<usize>,
}

impl<'a> Query<'a> {
    pub(super) fn new(database: &'a Database, table: &'static Table) -> Self {
        let (tests, wanted) = (Vec::new(), u64::MAX >> (64 - table.columns.len()));
        Self { database, table, wanted, tests, condition: None, order: &[], limit: None }
    }

    /// Reads only the key and these columns. The others read as null.
    pub(crate) fn columns(self, names: &[&str]) -> Self {
        let Table { columns, key_len, .. } = self.table;
        debug_assert!(names.iter().all(|name| columns.contains(name)));
        let wanted = (0..columns.len()).filter(|at| at < key_len || names.contains(&columns[*at]));
        Self { wanted: wanted.map(|at| 1 << at).sum(), ..self }
    }

    pub(crate) fn equal(self, column: &'static str, value: impl Into<Cell>) -> Self {
        self.test(column, "IS", value.into())
    }

    /// With `order` and `limit`, it pages through a table.
    pub(crate) fn after(self, column: &'static str, value: impl Into<Cell>) -> Self {
        self.test(column, ">", value.into())
    }

    /// A range of an index. `LIKE` would scan the table.
    pub(crate) fn starting(self, column: &'static str, prefix: &str) -> Self {
        let end = Cell::Text([prefix.as_bytes(), b"\xff"].concat());
        self.test(column, ">=", prefix.into()).test(column, "<", end)
    }

    /// Adds a condition in SQL. It must name only columns that are there, and not fail on any value.
    pub(crate) fn only(self, condition: &'static str) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// Ascending, by those of the columns that are there.
    pub(crate) fn order(self, order: &'static [&'static str]) -> Self {
        Self { order, ..self }
    }

    pub(crate) fn limit(self, rows: usize) -> Self {
        Self { limit: Some(rows), ..self }
    }

    fn test(mut self, column: &'static str, operator: &'static str, value: Cell) -> Self {
        self.tests.push((column, operator, value));
        self
    }

    pub(crate) fn first(self) -> Result<Option<Row>> {
        Ok(self.limit(1).rows()?.pop())
    }

    /// The rows are copied out, so no cursor stays open.
    pub(crate) fn rows(self) -> Result<Vec<Row>> {
        let Self { database, table, wanted, .. } = self;
        let is_allowed = |(column, operator, value): &(_, &str, Cell)| {
            *column == table.columns[0]
                && matches!(*operator, "IS" | ">=")
                && value.bytes().is_some_and(|key| table.allows(key))
        };
        if !table.prefixes.is_empty() && !self.tests.iter().any(is_allowed) {
            return Err(Error::new(ErrorCode::InvalidArgument, "this row is no history"));
        }
        let present = database.columns(table)?;
        if present.is_empty() {
            return Ok(Vec::new());
        }
        let sql = self.sql(&present);
        let values: Vec<_> = self.tests.into_iter().map(|(_, _, value)| value).collect();
        let rows = database.snapshot(|| database.connection.query(&sql, &values))?;
        Ok(rows.into_iter().map(|cells| Row::new(database, table, wanted, cells)).collect())
    }

    fn sql(&self, present: &[String]) -> String {
        let name = |column: &str| {
            let is_there = present.iter().any(|name| name.eq_ignore_ascii_case(column));
            if is_there || column == "rowid" { format!("[{column}]") } else { "NULL".to_owned() }
        };
        let selected = self.table.columns.iter().enumerate();
        let selected: Vec<_> = selected
            .map(|(at, column)| name(if self.wanted >> at & 1 == 1 { column } else { "" }))
            .collect();
        let tests =
            self.tests.iter().map(|(column, how, _)| format!(" AND {} {how} ?", name(column)));
        let mut sql = format!("SELECT {} FROM [{}] WHERE 1", selected.join(", "), self.table.name);
        sql.extend(tests.chain(self.condition.map(|condition| format!(" AND ({condition})"))));
        let order = self.order.iter().map(|column| name(column)).filter(|name| name != "NULL");
        for (at, column) in order.enumerate() {
            sql.extend([if at == 0 { " ORDER BY " } else { ", " }, &column]);
        }
        sql.extend(self.limit.map(|rows| format!(" LIMIT {rows}")));
        sql
    }
}

#[cfg(all(test, feature = "sqlite"))]
mod tests {
    use super::*;

    static ITEMS: Table = Table::new("items", &["key", "value", "gone"]).only_keys(&["chat:"]);

    fn database(folder: &tempfile::TempDir) -> Database {
        let path = folder.path().join("a.db");
        let sql = "CREATE TABLE items (key TEXT UNIQUE, value);
            INSERT INTO items VALUES ('chat:é', 2), ('chat;', 0), ('chat:a', 1), ('token', 9)";
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        Database::open(&path, &Default::default()).unwrap()
    }

    #[test]
    fn a_prefix_is_a_range_of_the_index() {
        let folder = tempfile::tempdir().unwrap();
        let database = database(&folder);
        let query = database.select(&ITEMS).starting("key", "chat:").order(&["gone", "key"]);
        let sql = format!("EXPLAIN QUERY PLAN {}", query.sql(&database.columns(&ITEMS).unwrap()));
        let plan = database.connection.query(&sql, &["a".into(), "b".into()]).unwrap();
        assert_eq!(plan.len(), 1);
        assert!(plan[0][3].text().unwrap().starts_with("SEARCH items USING INDEX"));
        let values = |row: &Row| (row.integer("value"), row.integer("gone"));
        let rows: Vec<_> = query.rows().unwrap().iter().map(values).collect();
        assert_eq!(rows, [(Some(1), None), (Some(2), None)]);
    }

    #[test]
    fn other_keys_cannot_be_selected() {
        let folder = tempfile::tempdir().unwrap();
        let database = database(&folder);
        let all = || database.select(&ITEMS);
        for query in [
            all(),
            all().equal("key", "token"),
            all().starting("key", "c"),
            all().after("key", "chat:"),
        ] {
            assert_eq!(
                query.rows().err().map(|error| error.code()),
                Some(ErrorCode::InvalidArgument)
            );
        }
    }
}
