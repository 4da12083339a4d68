//! What every format is written against.

mod bookmarks;
mod chats;
mod context;
mod diagnostics;
pub(crate) mod edits;
mod facts;
mod files;
mod ids;
mod journal;
pub(crate) mod kin;
mod lineage;
mod listed;
pub(crate) mod media;
mod mentions;
pub(crate) mod patch;
pub(crate) mod paths;
mod plan;
mod positions;
mod prose;
mod reading;
mod resume;
mod rows;
mod sink;
mod spare;
mod store;
pub(crate) mod tags;
mod thread;
pub(crate) mod tools;
mod tree;

pub(crate) use bookmarks::{Bookmarks, Shelf};
pub(crate) use chats::{ChatNo, MAIN};
pub(crate) use context::{Context, Place};
pub(crate) use diagnostics::Diagnostics;
pub(crate) use facts::Facts;
pub(crate) use files::{Skipped, file_name, stem};
pub(crate) use ids::{MessageNo, is_uuid, origin_key, origin_key_by};
pub(crate) use journal::Passed;
pub(crate) use lineage::{Lineage, Member};
pub(crate) use listed::{Listed, Loader};
pub(crate) use mentions::Mentions;
pub(crate) use plan::{Amend, HostTurn, Overlay, Plan, PlannedChat, TurnIds};
pub(crate) use positions::Positions;
pub(crate) use prose::push_text;
pub(crate) use resume::Resumable;
pub(crate) use sink::Sink;
pub(crate) use store::{Consumer, Store, Verdict};
pub(crate) use thread::{Children, Thread};
pub(crate) use tree::Tree;

use crate::container::Input;
use crate::container::json::{Checker, Json};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use std::path::{Path, PathBuf};

/// The formats of one vendor, and of those who copied it.
pub(crate) trait Family: Sync {
    /// Names its page in the manual and its folder of schemas.
    fn name(&self) -> &'static str;

    /// The values of `Session::format`. Of two copies of a session, the earlier format wins.
    fn formats(&self) -> &'static [&'static str];

    /// Whether one of the first records of a file, perhaps cut short, is of this family.
    fn recognises(&self, _record: Json<'_>) -> bool {
        false
    }

    /// The same for the first bytes of a file that is not JSON.
    fn recognises_start(&self, _head: &[u8]) -> bool {
        false
    }

    /// `recognises` for a record that many agents could have written. It counts only for a file in
    /// the folder of one of the family's agents, and there it also beats a family that it resembles.
    fn may_own(&self, _record: Json<'_>) -> bool {
        false
    }

    /// The families whose records look like its own. It is asked before them.
    fn resembles(&self) -> &'static [&'static str] {
        &[]
    }

    /// Where several agents write this family: the one that a record gives away.
    fn writer(&self, _record: Json<'_>) -> Option<&'static str> {
        None
    }

    /// The same from what lies around a file, so that the files of one session get one answer.
    fn writer_around(&self, _path: &Path) -> Option<&'static str> {
        None
    }

    /// The further roots that the agent lists under one of its roots, each from `Context::locate`.
    fn listed_roots(&self, _root: &Path, _cx: &Context) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    /// The tables that its references may point into.
    fn tables(&self) -> &'static [&'static Table] {
        &[]
    }

    /// Whether a database is of this family.
    fn recognises_database(&self, _database: &Database) -> Result<bool> {
        Ok(false)
    }

    /// The other files of the session that a file holds.
    fn relatives(&self, _path: &Path, _cx: &Context) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a file of this name lies among the sessions, and is none. The default `group` asks.
    fn is_spare(&self, _name: &str) -> bool {
        false
    }

    /// Sorts files into units that `read` takes together, each with its main file first.
    fn group(&self, files: Vec<PathBuf>, _cx: &Context) -> Vec<Vec<PathBuf>> {
        let kept = files.into_iter().filter(|file| !self.is_spare(file_name(file)));
        kept.map(|file| vec![file]).collect()
    }

    /// Turns a unit into events: the one mapping of this family. `others` follow the first file.
    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()>;

    /// The member of a document that can be too long to hold, whose elements `records` gives one
    /// by one.
    fn record_list(&self, _input: &Input) -> Result<Option<&'static str>> {
        Ok(None)
    }

    /// The members of a file's records that can hold credentials. `records` gives them as null.
    fn secret_members(&self) -> &'static [&'static str] {
        &[]
    }

    /// Checks every field of a file against its type.
    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()>;

    /// The JSON Schema of each native record, by file name.
    #[cfg(feature = "schema")]
    fn schemas(&self) -> Vec<(&'static str, schemars::Schema)>;
}

/// An id for a session whose content names none: its file's name, or a digest of its start.
pub(crate) fn fallback_id(input: &Input) -> Result<String> {
    if let Some(stem) = input.path().map(stem).filter(|stem| !stem.is_empty()) {
        return Ok(stem.to_owned());
    }
    digest_at(input, 0)
}

/// The id that a session names, or else the `fallback_id`.
pub(crate) fn id_or_fallback(id: Option<impl Into<String>>, input: &Input) -> Result<String> {
    id.map_or_else(|| fallback_id(input), |id| Ok(id.into()))
}

pub(crate) fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A digest of a few bytes, which an append leaves as they are.
pub(crate) fn digest_at(input: &Input, offset: u64) -> Result<String> {
    let mut head = [0; 1024];
    input.read_at(offset, &mut head)?;
    Ok(format!("{:016x}", crate::container::hash(head)))
}
