//! The one document of the TypeScript CLI, which wrote short chats whole.

use super::header;
use super::thread::{Line, Spawns, Thread};
use crate::container::Input;
use crate::container::json::{self, Fault, List, Outline, Shape, Str};
use crate::formats::codex::{DOCUMENT, Document, SessionMeta};
use crate::formats::openai_responses::Item;
use crate::formats::support::{MAIN, Store, fallback_id, origin_key};
use crate::model::{Result, Span};

pub(in super::super) fn document(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let (document, fault) = parse(input)?;
    let root = document.as_ref().map(|document| Document::from(document.root()));
    let meta = root.and_then(Document::session);
    let id = meta.and_then(SessionMeta::id).filter(|id| !id.is_empty());
    let id = id.map_or_else(|| fallback_id(input), |id| Ok(id.into()))?;
    store.session(DOCUMENT, &id, |out| {
        out.source(input);
        if let Some(fault) = fault {
            let offset = if fault == Fault::Torn { input.size } else { 0 };
            out.report([fault.diagnostic(true).at(input.path(), Some(offset))]);
        }
        if let Some(meta) = meta {
            header(meta, out);
        }
        let mut thread = Thread::new(MAIN, Spawns::new());
        thread.start_file(&id);
        let items: Vec<Item<'_>> = List::each(root.and_then(Document::items)).collect();
        for (index, item) in items.iter().enumerate() {
            let (reference, origin) = (out.reference(item.json()), origin(&items, index));
            let line = Line { number: index as u64 + 1, reference, origin, ..Line::default() };
            thread.move_to(line, out)?;
            thread.item(*item, out)?;
        }
        out.report(root.map(|root| root.json().take_notes()).unwrap_or_default());
        thread.end_turn(out)
    })
}

/// The document, or what can be saved of it.
fn parse(input: &Input) -> Result<(Option<json::Document>, Option<Fault>)> {
    const SHAPE: Shape = Shape::Object(&[("items", Shape::List)]);
    let fault = match json::Document::parse_at(input.read_all()?, input, 0) {
        Ok(document) => return Ok((Some(document), None)),
        Err(fault) => fault,
    };
    let outline = Outline::salvage(input, Span { start: 0, end: input.size }, &SHAPE)?;
    Ok((outline.and_then(|outline| json::Document::assemble(input, &outline).ok()), Some(fault)))
}

/// Early builds saved each state under a new id. A prompt has no id of its own, so its copies are
/// known by the reply that follows.
fn origin(items: &[Item<'_>], index: usize) -> Option<String> {
    let id = items[index..].iter().take(4).find_map(|item| item.json().peek::<Str<'_>>("id"))?;
    origin_key(&id, None).map(|key| format!("{key}#{index}"))
}
