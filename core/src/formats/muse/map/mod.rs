//! The logs of a session, and the streams in each.

mod parts;
mod stream;

use super::schema::{self, Envelope, Fact, FactRecord};
use super::{Frame, Payload, Record, layout, own_stream};
use crate::container::json::{Decode, Document, Json, List};
use crate::formats::support::{ChatNo, Children, MAIN, Place, Resumable, Sink, file_name};
use crate::model::{Chat, ChatKind, ChatParent, DiagnosticCode, Result};
use std::collections::BTreeMap;
use std::path::PathBuf;
use stream::{At, Mapper};

impl<'a> FactRecord<'a> {
    pub(super) fn fact(self) -> Option<Fact<'a>> {
        self.payload().map(|payload| payload.record().unwrap_or(payload.flat()))
    }
}

pub(super) fn session(
    first: &Place,
    others: &[PathBuf],
    is_orphan: bool,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.derive_edits();
    let (mut children, mut logs) = (Children::default(), Vec::new());
    for place in [first.clone()].into_iter().chain(others.iter().cloned().map(Place::File)) {
        let is_child = is_orphan || !logs.is_empty();
        let mut chat = MAIN;
        if let Some(folder) = place.path().and_then(layout::folder).filter(|_| is_child) {
            let parent = layout::parent(folder).map(file_name);
            let parent = parent.filter(|id| children.get(id).is_some());
            let parent =
                parent.map(|id| ChatParent { chat_id: id.into(), ..ChatParent::default() });
            let id = file_name(folder);
            chat = children.start(out, Chat { parent, ..Chat::new(ChatKind::Subagent, id) })?;
        }
        logs.push((place, chat));
    }
    // A child's events in its parent's log stand in only where no child has a log.
    let keeps_guests = children.is_empty();
    for (place, chat) in logs {
        let own = own_stream(&place, out.cx).unwrap_or_default();
        let mut log =
            Log { own, chat, keeps_guests, children: children.traced(), streams: BTreeMap::new() };
        let outcome = out.cx.open(&place).and_then(|input| {
            let given = (keeps_guests, log.own.clone());
            out.log::<Record, _>(&input, given, &mut log, |log, out, record, number| match record {
                Record::Frame(frame) => log.frame(out, frame, number),
                _ => log.record(out, record, record.json(), number),
            })
        });
        children = log.children;
        log.streams.values_mut().try_for_each(|stream| stream.thread.flush(out))?;
        if chat == MAIN { outcome } else { out.tolerate(outcome).map(drop) }?;
    }
    Ok(())
}

#[derive(Clone)]
struct Log {
    own: String,
    chat: ChatNo,
    keeps_guests: bool,
    children: Children,
    streams: BTreeMap<String, Mapper>,
}

impl Resumable for Log {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.children.carry_over(&fresh.children)
    }
}

impl Log {
    fn frame(&mut self, out: &mut Sink<'_>, frame: Frame<'_>, number: u64) -> Result<()> {
        for text in List::each(frame.children()).filter_map(|child| child.record_json()) {
            let document = Document::parse(text.get().into_owned().into_bytes()).ok();
            let Some(record) = document.as_ref().and_then(|it| Record::decode(it.root())) else {
                text.json().note(DiagnosticCode::BadRecord, "a record in a frame is not an object");
                continue;
            };
            self.record(out, record, frame.json(), number)?;
            record
                .json()
                .take_notes()
                .into_iter()
                .for_each(|it| text.json().note(it.code, it.message));
        }
        Ok(())
    }

    /// `line` is the record, or the frame around it.
    fn record(
        &mut self,
        out: &mut Sink<'_>,
        record: Record<'_>,
        line: Json<'_>,
        number: u64,
    ) -> Result<()> {
        let envelope = Envelope::from(record.json());
        let stream = envelope.stream().and_then(|it| it.id());
        let id = stream.as_deref().unwrap_or(&self.own);
        if !self.streams.contains_key(id) {
            let is_run =
                |it: schema::SessionRecord<'_>| matches!(it.payload(), Some(Payload::Run(_)));
            let chat = match record {
                _ if id == self.own || self.own.is_empty() => self.chat,
                Record::Session(it) if self.keeps_guests && is_run(it) => {
                    self.children.start(out, Chat::new(ChatKind::Subagent, id))?
                }
                _ => return Ok(()),
            };
            self.streams.insert(id.to_owned(), Mapper::new(chat));
        }
        let at = At { envelope, line, number, children: &self.children };
        self.streams.get_mut(id).map_or(Ok(()), |mapper| mapper.record(out, record, at))
    }
}
