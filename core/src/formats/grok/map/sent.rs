//! What only the model's context has: injected text, some results, and summaries. It adds parts to
//! messages of the updates, so it is read only at the full level.

use super::{history, prompt};
use crate::container::json::List;
use crate::container::{Input, hash};
use crate::formats::grok::{Checkpoint, Entry, Item, layout};
use crate::formats::support::{Facts, Loader, Resumable, Sink};
use crate::model::{Detail, Part, Result, Span};
use std::path::Path;

/// Where the lines lie: of a result by its call's id, of a prompt and what came before it by its
/// text and number.
#[derive(Clone, Default)]
pub(super) struct Places {
    results: Facts<Option<Span>>,
    prompts: Facts<Vec<Span>>,
}

pub(super) struct Sent<'a>(pub Option<&'a Input>, pub &'a mut Places);

fn prompt_key(index: u64, parts: &[Part]) -> u64 {
    hash(parts.iter().find_map(Part::as_text).unwrap_or_default().trim()) ^ index
}

/// With what was injected since the last prompt.
impl Resumable for (Places, Vec<Span>) {}

impl Places {
    /// With the file that they are in.
    pub(super) fn of(folder: Option<&Path>, out: &mut Sink<'_>) -> Result<(Option<Input>, Self)> {
        let folder = folder.filter(|_| out.wants(Detail::Full));
        let input = folder.map_or(Ok(None), |it| out.cx.companion(&it.join(layout::HISTORY_FILE)));
        let found = input.and_then(|input| input.map(|it| Self::index(&it, out)).transpose());
        let (input, places) = out.tolerate(found)?.flatten().unzip();
        let Self { results, prompts } = places.unwrap_or_default();
        Ok((input, Self { results: results.traced(), prompts: prompts.traced() }))
    }

    fn index(input: &Input, out: &mut Sink<'_>) -> Result<(Input, Self)> {
        let input = input.without_progress().unpacked()?;
        let mut found = (Self::default(), Vec::new());
        out.side_log::<Item, _>(&input, (), &mut found, |(this, injected), _, item, _| {
            let span = item.json().span();
            match item {
                Item::User(entry) => {
                    injected.push(span);
                    if let Some(index) = entry.prompt_index() {
                        let key = prompt_key(index, &prompt::entry(entry));
                        this.prompts.insert(key, std::mem::take(injected));
                    }
                }
                Item::ToolResult(entry) => {
                    // An id that repeats tells nothing.
                    let id = hash(&*entry.message().tool_call_id().unwrap_or_default());
                    this.results.insert(id, this.results.get(id).is_none().then_some(span));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok((input, found.0))
    }

    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        self.results.carry_over(&fresh.results) && self.prompts.carry_over(&fresh.prompts)
    }
}

impl Sent<'_> {
    /// Grok rewrites the file, so a line may be gone by now.
    fn load<T>(&self, span: Span, map: impl FnOnce(Entry<'_>) -> T) -> Option<T> {
        Some(map(Loader::new(self.0?).load(span).ok()?.ok()?.into()))
    }

    pub(super) fn result(&self, call_id: &str) -> Option<String> {
        self.load((*self.1.results.get(hash(call_id))?)?, history::text)
    }

    /// Puts what the client added before a prompt.
    pub(super) fn add_context(&mut self, index: u64, parts: &mut Vec<Part>) {
        let spans = self.1.prompts.remove(prompt_key(index, parts)).unwrap_or_default();
        let sent = spans.into_iter().filter_map(|span| self.load(span, prompt::entry)).flatten();
        let is_new = |part: &Part| match part {
            Part::Context { label, .. } if label.as_deref() == Some(prompt::COMMAND) => false,
            Part::Context { text, .. } => !parts.iter().any(
                |old| matches!(old, Part::Context { text: old, .. } if text.contains(old.trim())),
            ),
            _ => false,
        };
        let context: Vec<_> = sent.filter(is_new).collect();
        parts.splice(..0, context);
    }
}

/// A compaction with its whole summary, if its checkpoint is still there.
pub(super) fn compaction(
    update: Checkpoint<'_>,
    folder: Option<&Path>,
    out: &mut Sink<'_>,
) -> Result<Part> {
    let is_plain =
        |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let id = update.checkpoint_id().filter(|id| is_plain(id) && out.wants(Detail::Full));
    let path = folder
        .zip(id)
        .map(|(folder, id)| folder.join("compaction_checkpoints").join(format!("{id}.json")));
    let file = path.map(|path| out.document::<Checkpoint>(&path)).transpose()?.flatten();
    let items = List::each(file.as_ref().and_then(|file| file.get().compacted_history()));
    let users =
        items.filter_map(|item| if let Item::User(entry) = item { Some(entry) } else { None });
    let whole = users.flat_map(prompt::entry).find(|part| matches!(part, Part::Compaction { .. }));
    Ok(whole.unwrap_or_else(|| Part::compaction(update.summary_preview().map(|it| it.get()))))
}
