//! Removes sessions, and what SQLite would leave of them.

use super::rows::{Id, TITLE, choose};
use super::store::{Outcome, Store};
use super::{Index, IndexedSession, refresh};
use crate::model::{Error, ErrorCode};

pub(super) fn forget(index: &Index, key: &str) -> Outcome<IndexedSession> {
    let store = Store::open(index)?;
    let _lock = if store.home == 0 { None } else { store.lock(None)? };
    store.scrub()?;
    let session = store.snapshot(|| {
        let id = store.find(key)?;
        let (session, basis) = (store.session(id)?, store.basis(id)?);
        for key in &basis.keys {
            store
                .run("REPLACE INTO forgotten VALUES (?, ?, ?)", (store.home, key, &session.key))?;
        }
        store.remove(id)?;
        store.set_meta("residue", 1)?;
        Ok(session)
    })?;
    store.scrub().map(|()| session)
}

pub(super) fn remember(index: &Index, key: &str) -> Outcome<()> {
    let store = Store::open(index)?;
    let _lock = if store.home == 0 { None } else { store.lock(None)? };
    store.snapshot(|| {
        let sql = "SELECT DISTINCT session, session FROM forgotten WHERE home = ?";
        let all = store.rows(sql, [store.home], |row| Ok(row.try_into()?))?;
        let session: String = choose(all, key, "forgotten")?;
        store.run("DELETE FROM forgotten WHERE home = ? AND session = ?", (store.home, session))?;
        store.unsettle()
    })
}

pub(super) fn prune(index: &Index) -> Outcome<Vec<IndexedSession>> {
    let (mut store, _) = refresh::begin(index)?;
    let _lock = store.lock(None)?;
    refresh::update(index, &mut store)?;
    let sessions = store.snapshot(|| {
        let sql = "SELECT id FROM sessions WHERE home = ? AND missing ORDER BY created_at, key";
        let ids: Vec<i64> = store.rows(sql, [store.home], |row| Ok(row.get(0)?))?;
        let sessions = ids.iter().map(|id| store.session(*id)).collect::<Outcome<_>>()?;
        ids.iter().try_for_each(|id| store.remove(*id))?;
        store.set_meta("residue", 1)?;
        // Of a session that has lost only some of its files, the rest is read again.
        store.unsettle().map(|()| sessions)
    })?;
    store.scrub().map(|()| sessions)
}

impl Store {
    pub(super) fn remove(&self, session: i64) -> Outcome<()> {
        self.remove_passages(Id::span(session, 0..TITLE + 1))?;
        self.run("DELETE FROM sessions WHERE id = ?", [session]).map(drop)
    }

    /// True if there were any.
    pub(super) fn remove_passages(&self, span: [i64; 2]) -> Outcome<bool> {
        let sql = "SELECT id FROM passages WHERE id BETWEEN ? AND ?";
        let ids: Vec<i64> = self.rows(sql, span, |row| Ok(row.get(0)?))?;
        for id in &ids {
            self.run("DELETE FROM words WHERE rowid = ?", [id])?;
            self.run("DELETE FROM passages WHERE id = ?", [id])?;
        }
        Ok(!ids.is_empty())
    }

    /// Makes the next refresh look at every session.
    pub(super) fn unsettle(&self) -> Outcome<()> {
        self.run("UPDATE homes SET state = NULL WHERE id = ?", [self.home]).map(drop)
    }

    /// Removed text lingers in segments of words, in free space and in the log. The flag `residue`
    /// outlives a kill, so that the next update finishes this.
    pub(super) fn scrub(&self) -> Outcome<()> {
        if self.meta("residue")? == 0 {
            return Ok(());
        }
        self.sqlite.execute_batch("INSERT INTO words (words) VALUES ('optimize'); VACUUM")?;
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)", [])? == Some(true) {
            let message = "another program keeps reading the index, so removed text is still in \
                           its file; the next update clears it";
            return Err(Error::new(ErrorCode::Locked, message).into());
        }
        self.set_meta("residue", 0)
    }
}
