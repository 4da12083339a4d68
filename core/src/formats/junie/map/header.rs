//! What the files beside a log tell.

use crate::container::json::{Document, Owned, Str};
use crate::formats::Records;
use crate::formats::junie::{IndexEntry, Snapshot, Status};
use crate::formats::support::{Context, MAIN, Sink, tags};
use crate::model::{Diagnostic, Message, Result, Role};
use std::collections::HashMap;
use std::path::Path;

#[derive(Default)]
struct Index {
    entries: HashMap<String, Owned<IndexEntry<'static>>>,
    problem: Option<Diagnostic>,
}

impl Index {
    fn load(&mut self, path: &Path, cx: &Context) -> Result<()> {
        let Some(input) = cx.companion(path)? else { return Ok(()) };
        let mut records = Records::<IndexEntry>::new(&input)?;
        while let Some(entry) = records.next_record()? {
            self.entries.extend(entry.session_id().map(|id| (id.into(), entry.into_owned())));
        }
        self.problem = records.take_diagnostics().into_iter().next();
        Ok(())
    }
}

pub(super) fn from_index(folder: &Path, out: &mut Sink<'_>) {
    let path = folder.with_file_name("index.jsonl");
    let index = out.cx.shared(&path, || {
        let mut index = Index::default();
        if let Err(error) = index.load(&path, out.cx) {
            index.problem = Some(Diagnostic::aside(&error));
        }
        index
    });
    out.report(index.problem.clone());
    let Some(entry) = index.entries.get(&out.header.id).map(Owned::get) else { return };
    let known = |text: Option<Str<'_>>| text.filter(|text| !text.is_empty()).map(String::from);
    let header = &mut out.header;
    header.cwd = known(entry.project_dir()).or(header.cwd.take());
    header.title = known(entry.task_name()).or(header.title.take());
    header.created_at = entry.created_at().or(header.created_at);
    header.updated_at = entry.updated_at().max(header.updated_at);
}

/// A headless run logs no prompt, but the agent's last state has its task.
pub(super) fn headless_prompt(folder: &Path, out: &mut Sink<'_>) -> Result<()> {
    let Some(snapshot) = out.document::<Snapshot>(&folder.join("state.json"))? else {
        return Ok(());
    };
    let Some(task) = task(snapshot.get()) else { return Ok(()) };
    let mut message = Message::new(Role::User, "task", None);
    tags::peel(&task, &["additional_context"], &mut message.parts);
    out.header.interactive = Some(false);
    out.message(MAIN, message)
}

fn task(snapshot: Snapshot<'_>) -> Option<String> {
    let event = snapshot.event()?.agent_event()?;
    let state = Status::from(event.json());
    let blob = Document::parse(state.blob()?.get().into_owned().into()).ok()?;
    let issue = blob.root().get("lastAgentState")?.get("issue")?;
    Some(issue.peek::<Str<'_>>("description")?.into())
}
