//! Transcripts and snapshots.

use super::entry::Entry;
use super::layout::id_of;
use super::map::Mapper;
use super::{Meta, Record, SNAPSHOT, Snapshot, TRANSCRIPT, map};
use crate::container::Input;
use crate::formats::support::{Listed, MAIN, Place, Sink, Store, id_or_fallback};
use crate::model::Result;

pub(super) fn read(first: &Place, store: &mut Store<'_>) -> Result<()> {
    let input = store.cx.open(first)?;
    let named = || id_or_fallback(first.path().map(id_of), &input);
    let mut mapper = Mapper::default();
    if !is_snapshot(&input) {
        return store.session(TRANSCRIPT, &named()?, |out| {
            out.log::<Record, _>(&input, (), &mut mapper, record)
        });
    }
    let listed = Listed::open(&input, &["messages"])?;
    let snapshot = Snapshot::from(listed.head());
    let id = snapshot.session_id().filter(|id| !id.is_empty());
    store.session(SNAPSHOT, &id.map_or_else(named, |id| Ok(id.into()))?, |out| {
        settings(&mut mapper, out, snapshot.meta());
        out.header.created_at = snapshot.session_start();
        out.header.updated_at = snapshot.last_updated();
        out.elements::<Record>(&listed, "messages", |out, it, no| record(&mut mapper, out, it, no))
    })
}

pub(super) fn is_snapshot(input: &Input) -> bool {
    let told = input.is_document(&["role"], &["session_id", "messages"]);
    told.is_ok_and(|told| told == Some(true))
}

fn record(mapper: &mut Mapper, out: &mut Sink<'_>, record: Record<'_>, number: u64) -> Result<()> {
    if let Record::Meta(meta) = record {
        settings(mapper, out, meta);
    }
    let entry = Entry::new(record, number.to_string(), None, out)?;
    entry.map_or(Ok(()), |entry| mapper.entry(out, MAIN, entry))
}

fn settings(mapper: &mut Mapper, out: &mut Sink<'_>, meta: Meta<'_>) {
    if let Some(model) = meta.model().filter(|model| !model.is_empty()) {
        mapper.model = Some(model.into());
    }
    if let Some(platform) = meta.platform() {
        map::client(out, &platform);
    }
}
