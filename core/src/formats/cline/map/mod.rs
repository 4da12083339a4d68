//! From task folders to events.

mod blocks;
mod dialogue;
mod panel;
mod reply;
mod request;
mod shown;
mod task;
mod usage;

pub(crate) use dialogue::{Dialogue, Spawns};
pub(super) use panel::payload;
pub(super) use usage::Counted;

use super::layout::{self, API, CONVERSATION, METADATA, PANEL};
use super::{HistoryItem, TASK, TaskMetadata, index, is_panel, is_roo};
use crate::container::Input;
use crate::formats::support::{Listed, MAIN, Place, Sink, Store, fallback_id, file_name};
use crate::formats::{List, Native};
use crate::model::{Chat, ChatKind, ChatParent, Diagnostic, DiagnosticCode, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use task::Task;

pub(super) fn session(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let input = store.cx.open(first)?;
    let mut spawns = Spawns::default();
    let Some(folder) = first.path().and_then(layout::folder_of) else {
        return store.session(TASK, &fallback_id(&input)?, |out| {
            let mut files = Files::default();
            files.add(&input, out)?;
            Task::new(MAIN, "", &mut spawns).read(&files, out)
        });
    };
    let paths: Vec<_> = first.path().into_iter().chain(others.iter().map(|it| &**it)).collect();
    let mut folders: Vec<_> = paths.iter().filter_map(|path| path.parent()).collect();
    folders.dedup();
    let parent = is_roo(store.cx).then(|| layout::parent_id(folder, store.cx)).flatten();
    let gone = parent.filter(|id| !folder.with_file_name(id).exists());
    let id = gone.as_deref().unwrap_or(file_name(folder));
    store.session(TASK, id, |out| {
        let given = paths.iter().copied().collect();
        for folder in folders {
            let mut faults = Vec::new();
            let item = index::item(folder, out.cx, &mut faults).unwrap_or_default();
            out.report(faults);
            let name = file_name(folder);
            let mut task = if name == id {
                Task::new(MAIN, "", &mut spawns)
            } else {
                let call = layout::opening(folder, out.cx).and_then(|it| spawns.take(it.0));
                let above = item.parent.clone().filter(|id| out.has_chat(id));
                let above = above.map(|chat_id| ChatParent { chat_id, ..ChatParent::default() });
                let parent = call.or(above).or_else(|| Some(out.spawned_by(None)));
                let chat = out.chat(Chat { parent, ..Chat::new(ChatKind::Subagent, name) })?;
                Task::new(chat, &format!("{name}/"), &mut spawns)
            };
            if out.header.cwd.is_none() {
                out.header.cwd.clone_from(&item.cwd);
            }
            out.header.updated_at = out.header.updated_at.max(item.time);
            task.item = item;
            metadata(folder, &mut task, out)?;
            task.read(&Files::of(folder, &given, out)?, out)?;
        }
        Ok(())
    })
}

fn metadata(folder: &Path, task: &mut Task<'_>, out: &mut Sink<'_>) -> Result<()> {
    let Some(document) = out.document::<TaskMetadata>(&folder.join(METADATA))? else {
        return Ok(());
    };
    let metadata = document.get();
    task.models = List::each(metadata.model_usage())
        .map(|it| (it.ts(), usage::Model::new(it.model_id(), it.model_provider_id())))
        .collect();
    if let Some(last) = List::each(metadata.environment_history()).last() {
        out.header.client = last.host_name().map(Into::into);
        out.header.agent_version = last.cline_version().map(Into::into);
    }
    out.report(metadata.json().take_notes());
    Ok(())
}

/// The two arrays of a task, either of which may be lost.
#[derive(Default)]
struct Files {
    api: Option<Listed>,
    panel: Option<Listed>,
}

impl Files {
    fn of(folder: &Path, given: &HashSet<&Path>, out: &mut Sink<'_>) -> Result<Self> {
        let mut files = Self::default();
        for path in CONVERSATION.map(|name| folder.join(name)) {
            let input = match given.contains(&*path) {
                true => Input::open(&path, &out.cx.control).map(Some),
                false => out.cx.companion(&path),
            };
            let added = input.and_then(|input| input.map(|it| files.add(&it, out)).transpose());
            out.tolerate(added)?;
        }
        Ok(files)
    }

    fn add(&mut self, input: &Input, out: &mut Sink<'_>) -> Result<()> {
        out.source(input);
        let listed = Listed::open(input, &[""])?;
        out.report(listed.diagnostics().into_iter().chain(unsupported(&listed)));
        let is_panel = match input.path().map(file_name) {
            Some(API) => false,
            Some(PANEL) => true,
            _ => is_panel(&listed)?,
        };
        let slot = if is_panel { &mut self.panel } else { &mut self.api };
        if slot.is_none() && !listed.spans("").is_empty() {
            *slot = Some(listed);
        }
        Ok(())
    }
}

/// For a few days Roo wrote its messages in another shape.
pub(super) fn unsupported(listed: &Listed) -> Option<Diagnostic> {
    let head = listed.head();
    let is_side = HistoryItem::is_known(&head.into()) || TaskMetadata::is_known(&head.into());
    let message = "unsupported shape: expected an array of messages";
    (!head.is_array() && !head.is_null() && !is_side).then(|| {
        Diagnostic::new(DiagnosticCode::BadRecord, message).at(listed.input.path(), Some(0))
    })
}
