//! The one document of the TypeScript CLI, which wrote short chats whole.

use super::header;
use super::thread::{Line, Spawns, Thread};
use crate::container::Input;
use crate::container::json::{self, List, Str};
use crate::formats::codex::{DOCUMENT, Document, SessionMeta};
use crate::formats::openai_responses::Item;
use crate::formats::support::{MAIN, Store, id_or_fallback, origin_key};
use crate::model::Result;

pub(in super::super) fn document(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let (document, damage) = json::Document::mended(input)?;
    let root = document.as_ref().map(|document| Document::from(document.root()));
    let meta = root.and_then(Document::session);
    let id = meta.and_then(SessionMeta::id).filter(|id| !id.is_empty());
    let id = id_or_fallback(id, input)?;
    store.session(DOCUMENT, &id, |out| {
        out.source(input);
        out.report(damage);
        if let Some(meta) = meta {
            header(meta, out);
        }
        let mut thread = Thread::new(MAIN, Spawns::default());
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

/// Early builds saved each state under a new id. A prompt has no id of its own, so its copies are
/// known by the reply that follows.
fn origin(items: &[Item<'_>], index: usize) -> Option<String> {
    let id = items[index..].iter().take(4).find_map(|item| item.json().peek::<Str<'_>>("id"))?;
    origin_key(&id, None).map(|key| format!("{key}#{index}"))
}
