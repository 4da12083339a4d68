//! What the small files beside a session say.

use crate::container::json::Str;
use crate::formats::reasonix::{Manifest, Meta, layout};
use crate::formats::support::Sink;
use crate::model::{Fork, Git, Result};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Facts {
    pub name: Option<String>,
    pub model: Option<String>,
    pub spawned_by: Option<String>,
    pub cost: Option<f64>,
    /// Where large payloads are.
    pub content: Option<PathBuf>,
    pub inherited_events: u64,
    pub inherited_messages: u64,
}

fn stated<const N: usize>(texts: [Option<Str<'_>>; N]) -> Option<String> {
    texts.into_iter().flatten().find(|text| !text.is_empty()).map(String::from)
}

fn fork(source: Option<Str<'_>>, out: &Sink<'_>) -> Option<Fork> {
    Some(Fork::of(out.cx.agent, layout::id_in(&stated([source])?)))
}

impl Facts {
    /// Fills in the session's header too.
    pub(super) fn load(path: Option<&Path>, out: &mut Sink<'_>) -> Result<Self> {
        let mut facts = Self::default();
        let Some(path) = path else { return Ok(facts) };
        if let Some(folder) = layout::folder(path) {
            facts.content = folder.parent().map(|above| above.join(".content-v1"));
            for name in ["header.json", "manifest.json"] {
                let Some(manifest) = out.document::<Manifest>(&folder.join(name))? else {
                    continue;
                };
                facts.manifest(manifest.get(), folder, out);
                out.report(manifest.get().json().take_notes());
            }
            return Ok(facts);
        }
        for suffix in [".meta.json", ".jsonl.meta"] {
            let Some(meta) = out.document::<Meta>(&layout::beside(path, suffix))? else { continue };
            facts.meta(meta.get(), layout::is_subagent(path), out);
            out.report(meta.get().json().take_notes());
        }
        Ok(facts)
    }

    fn manifest(&mut self, manifest: Manifest<'_>, folder: &Path, out: &mut Sink<'_>) {
        out.header.cwd = out.header.cwd.take().or(stated([manifest.cwd()]));
        out.header.created_at = out.header.created_at.or(manifest.created_at());
        if manifest.content_root().as_deref() == Some(".content-v1") {
            self.content = Some(folder.join(".content-v1"));
        }
        let source = manifest.source().and_then(|source| source.path());
        let source =
            source.filter(|it| !it.ends_with(".jsonl") && layout::id_in(it) != out.header.id);
        if let Some(count @ 1..) = manifest.inherited_event_count().filter(|_| source.is_some()) {
            (self.inherited_events, out.header.forked_from) = (count, fork(source, out));
        }
    }

    fn meta(&mut self, meta: Meta<'_>, is_subagent: bool, out: &mut Sink<'_>) {
        let cwd = stated([meta.workspace_root(), meta.subagent_root(), meta.workspace()]);
        out.header.cwd = out.header.cwd.take().or(cwd);
        self.model = stated([meta.model()]).or(self.model.take());
        self.name = self.name.take().or(stated([meta.name()]));
        // The call of a subagent's subagent has its parent's id before its own.
        let call =
            meta.parent_tool_call_id().and_then(|id| Some(id.rsplit('/').next()?.to_owned()));
        self.spawned_by = self.spawned_by.take().or(call);
        if is_subagent {
            return;
        }
        let forked_from = fork(meta.parent_id(), out);
        self.inherited_messages = forked_from.as_ref().and(meta.fork_message_index()).unwrap_or(0);
        self.cost = self.cost.or(meta.total_cost_usd());
        let title = stated([meta.custom_title(), meta.topic_title(), meta.name(), meta.summary()]);
        let header = &mut out.header;
        header.title = title.or(header.title.take());
        header.git = header.git.take().or(Git::known(meta.branch(), None, None));
        header.archived = meta.archived().max(meta.superseded().filter(|it| *it));
        header.forked_from = forked_from;
        // Go writes a time that is not set as the year 1.
        let times = [meta.created_at(), meta.updated_at()];
        [header.created_at, header.updated_at] = times.map(|it| it.filter(|it| it.as_millis() > 0));
    }
}
