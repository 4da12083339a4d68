//! Muse Code: a log of events for each session, and one for each of its children.

mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, digest_at, file_name, is_uuid};
use crate::container::json::{Checker, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Muse;

const LOG: &str = "muse-log";

/// The stream that a log belongs to. It may hold others, and may even start with them.
fn own_stream(place: &Place, cx: &Context) -> Option<String> {
    let name = place.path().and_then(layout::folder).map(file_name);
    let find = |fits: &dyn Fn(Record<'_>, &str) -> bool| {
        cx.peek::<Record, _>(place, |record| {
            let id = Envelope::from(record.json()).stream()?.id()?;
            fits(record, &id).then(|| id.into())
        })
    };
    let has_root = |record: Record<'_>| match record {
        Record::Workspace(it) => it.fact()?.workspace_root().map(drop),
        _ => None,
    };
    find(&|record, id| name == Some(id) || has_root(record).is_some())
        .or_else(|| name.filter(|name| is_uuid(name)).map(str::to_owned))
        .or_else(|| find(&|_, _| true))
}

impl Family for Muse {
    fn name(&self) -> &'static str {
        "muse"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[LOG]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        json.has("payload_type") && json.has("stream") && json.has("payload")
            || json.has("retained_frame") && json.has("children")
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, _: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let (input, folder) = (store.cx.open(first)?, first.path().and_then(layout::folder));
        let parent = folder.and_then(layout::parent).map(layout::top);
        let name = |folder| file_name(folder).to_owned();
        let id = parent.map(name).or_else(|| own_stream(first, store.cx)).or(folder.map(name));
        let id = id.map_or_else(|| digest_at(&input, 0), Ok)?;
        store.session(LOG, &id, |out| map::session(first, others, parent.is_some(), out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Records::<Record>::validate(&cx.open(place)?, checker)
    }

    schemas! {
        "record" => Record,
        "report" => Report,
    }
}
