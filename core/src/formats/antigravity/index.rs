//! What a store's indexes add to its conversations. They are caches, so a fault costs only itself.

use super::{ConversationCache, HistoryEntry};
use crate::container::json::{Document, List, Str};
use crate::container::sqlite::Table;
use crate::container::{HashedMap, hash};
use crate::formats::Records;
use crate::formats::support::{Context, paths};
use crate::model::{Diagnostic, Result, Timestamp};
use std::collections::HashMap;
use std::path::Path;

const SUMMARIES: Table =
    Table::new("conversation_summaries", &["conversation_id", "title", "workspace_uris"]);

/// How far apart the history and a conversation may date one prompt.
const SAME_PROMPT_MS: u64 = 60_000;

#[derive(Default)]
pub(super) struct Index {
    pub entries: HashMap<String, Entry>,
    /// The time and folder of prompts that name no conversation, by the hash of their text.
    openings: HashedMap<Vec<(Timestamp, String)>>,
    pub faults: Vec<Diagnostic>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub title: Option<String>,
    pub folders: Vec<String>,
}

impl Index {
    pub(super) fn load(root: &Path, cx: &Context) -> Self {
        let mut this = Self::default();
        let outcomes = [this.history(root, cx), this.summaries(root, cx), this.caches(root, cx)];
        this.faults =
            outcomes.iter().filter_map(|it| it.as_ref().err()).map(Diagnostic::aside).collect();
        this
    }

    pub(super) fn folder_of(&self, prompt: u64, time: Timestamp) -> Option<&String> {
        let distance = |at: Timestamp| at.as_millis().abs_diff(time.as_millis());
        let nearest = self.openings.get(&prompt)?.iter().min_by_key(|(at, _)| distance(*at));
        nearest.filter(|(at, _)| distance(*at) <= SAME_PROMPT_MS).map(|(_, folder)| folder)
    }

    fn note<'a>(
        &mut self,
        id: &str,
        title: Option<Str<'_>>,
        uris: impl IntoIterator<Item = Str<'a>>,
    ) {
        let entry = self.entries.entry(id.to_owned()).or_default();
        entry.title = entry.title.take().or(title.filter(|it| !it.is_empty()).map(Into::into));
        if entry.folders.is_empty() {
            let uris = uris.into_iter().filter(|uri| !uri.is_empty());
            entry.folders.extend(uris.map(|uri| paths::from_uri(&uri)));
        }
    }

    fn history(&mut self, root: &Path, cx: &Context) -> Result<()> {
        let Some(input) = cx.companion(&root.join("history.jsonl"))? else { return Ok(()) };
        let mut records = Records::<HistoryEntry>::new(&input.without_progress())?;
        while let Some(it) = records.next_record()? {
            match (it.conversation_id(), it.display(), it.timestamp(), it.workspace()) {
                (Some(id), _, _, folder) => self.note(&id, None, folder),
                (None, Some(text), Some(time), Some(folder)) => {
                    self.openings.entry(hash(text.trim())).or_default().push((time, folder.into()));
                }
                _ => {}
            }
        }
        cx.note_damage(records.take_diagnostics());
        Ok(())
    }

    fn summaries(&mut self, root: &Path, cx: &Context) -> Result<()> {
        let path = root.join("conversation_summaries.db");
        if !cfg!(feature = "sqlite") || !cx.has_file(&path) {
            return Ok(());
        }
        for mut row in cx.database(&path)?.select(&SUMMARIES).rows()? {
            let uris = row.json("workspace_uris")?.ok().flatten();
            let uris = uris.iter().flat_map(|it| it.root().children()).filter_map(|it| it.as_str());
            self.note(&row.text("conversation_id").unwrap_or_default(), row.text("title"), uris);
        }
        Ok(())
    }

    fn caches(&mut self, root: &Path, cx: &Context) -> Result<()> {
        let load = |name| -> Result<_> {
            let input = cx.companion(&root.join("cache").join(name))?;
            let bytes = input.map(|input| input.without_progress().read_all()).transpose()?;
            Ok(bytes.and_then(|bytes| Document::parse(bytes).ok()))
        };
        if let Some(cache) = load("conversation_metadata.json")? {
            let entries = ConversationCache::from(cache.root()).conversations();
            for (id, entry) in entries.into_iter().flat_map(|it| it.iter()) {
                let Some(summary) = entry.summary() else { continue };
                self.note(&id, summary.title(), List::each(summary.workspace_uris()));
            }
        }
        for last in load("last_conversations.json")?.iter().flat_map(|it| it.root().children()) {
            self.note(&last.as_str().unwrap_or_default(), None, [last.key()]);
        }
        Ok(())
    }
}
