//! Sessions and passages as the tables hold them.

use super::store::{Outcome, Store, VERSION};
use super::{IndexStatus, IndexedSession, Passage, PassageKind};
use crate::model::{Error, ErrorCode, Role, Timestamp};
use rusqlite::Row;
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most bytes in a passage.
pub(super) const PASSAGE: usize = 16 << 10;

/// The position that a title is kept at. It is the last, since ids are cheapest to add in order.
pub(super) const TITLE: usize = (1 << 26) - 1;

const KINDS: [PassageKind; 5] = {
    use PassageKind::{Command, Failure, Path, Text, Title};
    [Text, Command, Path, Failure, Title]
};
const ROLES: [Role; 4] = [Role::User, Role::Assistant, Role::Tool, Role::System];

/// A passage's id says all that ranking and filters need, so a search reads few rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(pub i64);

impl Id {
    /// In session 0.
    pub(super) fn new(position: usize, kind: PassageKind, role: Role, superseded: bool) -> Self {
        let kind = KINDS.iter().position(|it| *it == kind).unwrap_or(0);
        let role = ROLES.iter().position(|it| *it == role).unwrap_or(0);
        Self((position << 6 | kind << 3 | role << 1 | usize::from(superseded)) as i64)
    }

    pub(super) fn within(self, session: i64) -> Self {
        Self(session << 32 | self.0 & 0xffff_ffff)
    }

    /// The first and the last that these positions can have.
    pub(super) fn span(session: i64, positions: Range<usize>) -> [i64; 2] {
        let first = |position: usize| (session << 32) + ((position.min(TITLE + 1) as i64) << 6);
        [first(positions.start), first(positions.end) - 1]
    }

    pub(super) fn session(self) -> i64 {
        self.0 >> 32
    }

    pub(super) fn position(self) -> usize {
        (self.0 >> 6) as usize & TITLE
    }

    pub(super) fn kind(self) -> PassageKind {
        KINDS.get((self.0 >> 3) as usize & 7).copied().unwrap_or(PassageKind::Text)
    }

    pub(super) fn role(self) -> Option<Role> {
        (self.kind() != PassageKind::Title).then_some(ROLES[(self.0 >> 1) as usize & 3])
    }

    pub(super) fn is_superseded(self) -> bool {
        self.0 & 1 == 1
    }
}

/// What a session's text was read from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Basis {
    pub format: String,
    /// The main one first.
    pub files: Vec<String>,
    /// Its own, and those of the sessions that it is made of.
    pub keys: Vec<String>,
}

pub(super) fn time(row: &Row<'_>, column: usize) -> Outcome<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.and_then(Timestamp::from_millis))
}

pub(super) fn json<T: for<'a> Deserialize<'a>>(row: &Row<'_>, column: usize) -> Outcome<T> {
    Ok(serde_json::from_slice(row.get_ref(column)?.as_bytes().unwrap_or_default())?)
}

/// The name that is `key`, or has that id, or else the only one that starts so.
pub(super) fn choose<T>(mut names: Vec<(T, String)>, key: &str, what: &str) -> Outcome<T> {
    let any = |name: &str, fits: fn(&str, &str) -> bool| {
        fits(name, key) || name.split_once(':').is_some_and(|(_, id)| fits(id, key))
    };
    let has_exact = names.iter().any(|(_, name)| any(name, |a, b| a == b));
    names.retain(|(_, name)| match has_exact {
        true => any(name, |a, b| a == b),
        false => !key.is_empty() && any(name, |a, b| a.starts_with(b)),
    });
    let (code, message) = match (names.len(), names.pop()) {
        (1, Some((found, _))) => return Ok(found),
        (0, _) => (ErrorCode::NoSession, format!("no {what} session has the key `{key}`")),
        (count, _) => (
            ErrorCode::ManySessions,
            format!("{count} sessions have a key that starts with `{key}`"),
        ),
    };
    Err(Error::new(code, message).into())
}

impl Store {
    pub(super) fn find(&self, key: &str) -> Outcome<i64> {
        let sql = "SELECT id, key FROM sessions WHERE home = ? AND instr(key, ?)";
        choose(self.rows(sql, (self.home, key), |row| Ok(row.try_into()?))?, key, "indexed")
    }

    pub(super) fn basis(&self, session: i64) -> Outcome<Basis> {
        let sql = "SELECT basis FROM sessions WHERE id = ?";
        Ok(serde_json::from_str(&self.value::<String>(sql, [session])?.unwrap_or_default())?)
    }

    pub(super) fn session(&self, session: i64) -> Outcome<IndexedSession> {
        let sql = "SELECT key, title, project, created_at, updated_at, basis, missing, prompts, \
                   passages FROM sessions WHERE id = ?";
        let found: Vec<_> = self.rows(sql, [session], |row| {
            let key: String = row.get(0)?;
            let (agent, id) = key.split_once(':').unwrap_or_default();
            Ok(IndexedSession {
                agent: agent.to_owned(),
                id: id.to_owned(),
                key,
                title: row.get(1)?,
                project: row.get(2)?,
                created_at: time(row, 3)?,
                updated_at: time(row, 4)?,
                path: json::<Basis>(row, 5)?.files.first().map(Into::into),
                missing: row.get(6)?,
                prompts: row.get::<_, i64>(7)? as u64,
                passages: row.get::<_, i64>(8)? as u64,
            })
        })?;
        Ok(found.into_iter().next().ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    /// Without the title.
    pub(super) fn passages(&self, session: i64, positions: Range<usize>) -> Outcome<Vec<Passage>> {
        self.passages_in(Id::span(session, positions.start..positions.end.min(TITLE)))
    }

    pub(super) fn passage(&self, Id(id): Id) -> Outcome<Passage> {
        Ok(self.passages_in([id, id])?.pop().ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    fn passages_in(&self, span: [i64; 2]) -> Outcome<Vec<Passage>> {
        let sql = "SELECT id, chat, message, time, text FROM passages WHERE id BETWEEN ? AND ?";
        self.rows(sql, span, |row| {
            let id = Id(row.get(0)?);
            let text = match row.get_ref(4)? {
                ValueRef::Blob(frame) => zstd::bulk::decompress(frame, PASSAGE)?,
                plain => plain.as_bytes().unwrap_or_default().to_vec(),
            };
            Ok(Passage {
                position: (id.position() % TITLE) as u64,
                kind: id.kind(),
                chat_id: row.get(1)?,
                message_id: row.get(2)?,
                role: id.role(),
                timestamp: time(row, 3)?,
                superseded: id.is_superseded(),
                text: String::from_utf8_lossy(&text).into_owned(),
            })
        })
    }

    /// The sessions, the missing ones, and the passages.
    pub(super) fn totals(&self) -> Outcome<(u64, u64, u64)> {
        let sql = "SELECT count(*), total(missing), total(passages) FROM sessions WHERE home = ?";
        let (all, missing, passages) =
            self.sqlite.query_row(sql, [self.home], |row| <(f64, f64, f64)>::try_from(row))?;
        Ok((all as u64, missing as u64, passages as u64))
    }

    pub(super) fn status(&self) -> Outcome<IndexStatus> {
        let (sessions, missing, passages) = self.totals()?;
        let number = |sql| self.value::<i64>(sql, [self.home]);
        let forgotten = number("SELECT count(DISTINCT session) FROM forgotten WHERE home = ?")?;
        let updated_at = number("SELECT updated_at FROM homes WHERE id = ?")?;
        Ok(IndexStatus {
            path: self.path.clone(),
            version: VERSION,
            size: self.path.metadata().map_or(0, |metadata| metadata.len()),
            sessions,
            missing,
            forgotten: forgotten.unwrap_or(0) as u64,
            passages,
            updated_at: updated_at.and_then(Timestamp::from_millis),
        })
    }
}
