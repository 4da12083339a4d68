//! The names of threads, from the indexes at the top of the store.

use super::ThreadName;
use crate::container::sqlite::Table;
use crate::formats::Records;
use crate::formats::support::{Context, Sink, file_name};
use crate::model::{Diagnostic, ErrorCode, Result};
use std::collections::HashMap;
use std::path::Path;

#[derive(Default)]
struct Titles {
    /// From `session_index.jsonl`, which outranks a name in the rollout.
    indexed: HashMap<String, String>,
    /// From the state database, which does not.
    stored: HashMap<String, String>,
    problems: Vec<Diagnostic>,
}

/// A longer `title` in the database is a prompt, which the session's own fallback shortens.
const MAX_NAME: usize = 120;

/// Gives a session the name that the store at `root` has for it.
pub(super) fn apply(root: &Path, out: &mut Sink<'_>) {
    if !out.cx.companions {
        return;
    }
    let titles = out.cx.shared(root, || Titles::load(root, out.cx));
    let name = |names: &HashMap<String, String>| names.get(&out.header.id).cloned();
    let (indexed, stored) = (name(&titles.indexed), name(&titles.stored));
    out.header.title = indexed.or(out.header.title.take()).or(stored);
    out.report(titles.problems.iter().cloned());
}

impl Titles {
    fn load(root: &Path, cx: &Context) -> Self {
        let mut titles = Self::default();
        let outcomes = [titles.read_index(root, cx), titles.read_database(root, cx)];
        let errors = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        let errors = errors.filter(|error| error.code() != ErrorCode::FeatureDisabled);
        titles.problems.extend(errors.map(Diagnostic::aside));
        titles
    }

    fn read_index(&mut self, root: &Path, cx: &Context) -> Result<()> {
        let Some(input) = cx.companion(&root.join("session_index.jsonl"))? else {
            return Ok(());
        };
        let mut records = Records::<ThreadName>::new(&input)?;
        while let Some(line) = records.next_record()? {
            self.indexed.extend(
                line.id().zip(line.thread_name()).map(|(id, name)| (id.into(), name.into())),
            );
        }
        self.problems.extend(records.take_diagnostics().into_iter().take(1));
        Ok(())
    }

    fn read_database(&mut self, root: &Path, cx: &Context) -> Result<()> {
        let version = |path: &Path| -> Option<u32> {
            file_name(path).strip_prefix("state_")?.strip_suffix(".sqlite")?.parse().ok()
        };
        let newest = |folder: &Path| {
            cx.list(folder).into_iter().filter_map(|path| Some((version(&path)?, path))).max()
        };
        let folders = cx.index_folders.iter().map(|folder| &**folder).chain([root]);
        let Some((_, path)) = folders.filter_map(newest).next() else {
            return Ok(());
        };
        static THREADS: Table =
            Table::new("threads", &["id", "name", "title", "first_user_message"]);
        for row in cx.database(&path)?.select(&THREADS).rows()? {
            // Until the person names a thread, `title` is a copy of its first prompt.
            let renamed = row.text("title").filter(|title| match row.text("first_user_message") {
                Some(prompt) => *title != prompt,
                None => !title.contains('\n') && title.chars().count() <= MAX_NAME,
            });
            self.stored.extend(
                row.text("id")
                    .zip(row.text("name").or(renamed))
                    .map(|(id, name)| (id.into(), name.into())),
            );
        }
        Ok(())
    }
}
