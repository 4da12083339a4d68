//! The messages of version 2.

use super::super::{Entry, ShellOutput};
use super::draft::attachment;
use super::usage::Call;
use super::{Draft, Transcript};
use crate::container::json::{List, Text};
use crate::formats::support::{MAIN, Sink};
use crate::model::{Detail, Part, Role};

pub(crate) const KINDS: [&str; 11] = [
    "user",
    "assistant",
    "synthetic",
    "system",
    "skill",
    "shell",
    "compaction",
    "idle",
    "agent-switched",
    "model-switched",
    "location-switched",
];

const SUBAGENT_NOTICE: &str = "You are a subagent spawned by another session.\n";

fn context(text: Option<Text<'_>>, label: &str, out: &Sink<'_>) -> Option<Part> {
    Part::context(text.filter(|_| out.wants(Detail::Full))?.get(), Some(label))
}

impl Transcript<'_> {
    /// The message that an entry makes, if any.
    pub(crate) fn entry(
        &mut self,
        id: &str,
        kind: &str,
        entry: Entry<'_>,
        out: &Sink<'_>,
    ) -> Option<Draft> {
        let role = match kind {
            "user" | "synthetic" | "skill" | "shell" => Role::User,
            "assistant" => Role::Assistant,
            "system" | "compaction" => Role::System,
            // A turn can fail before it has a reply.
            "idle" if entry.error().is_some() && !self.has_failed => Role::System,
            "location-switched" => {
                self.head.directory = Some(entry.location()?.directory()?.into());
                return None;
            }
            _ => return None,
        };
        let mut draft = Draft::new(role, id, entry.time(), entry.json(), out);
        let parts = &mut draft.message.parts;
        match kind {
            "user" => self.prompt(entry, parts, out),
            "shell" => {
                let output = entry.output().and_then(|output| match output {
                    ShellOutput::Text(text) => Some(text),
                    ShellOutput::Captured(it) => it.output(),
                });
                parts.extend(context(entry.command(), kind, out));
                parts.extend(context(output, "shell-output", out));
            }
            "assistant" | "compaction" | "idle" => self.response(&mut draft, kind, entry, out),
            _ => parts.extend(context(entry.text(), kind, out)),
        }
        Some(draft)
    }

    fn prompt(&self, entry: Entry<'_>, parts: &mut Vec<Part>, out: &Sink<'_>) {
        let text = entry.text().map(Text::get).unwrap_or_default();
        let task = text.strip_prefix(SUBAGENT_NOTICE).filter(|_| self.chat != MAIN);
        parts.extend(task.and_then(|_| Part::context(SUBAGENT_NOTICE, Some("subagent"))));
        parts.extend(Part::text(task.unwrap_or(&text)));
        parts.extend(List::each(entry.skills()).filter_map(|it| context(it.text(), "skill", out)));
        parts.extend(List::each(entry.files()).filter(|_| out.wants(Detail::Full)).map(attachment));
    }

    fn response(&self, draft: &mut Draft, kind: &str, entry: Entry<'_>, out: &Sink<'_>) {
        if let Some(model) = entry.model() {
            draft.message.model = model.id().map(Into::into);
            draft.provider = model.provider_id().map(Into::into);
        }
        draft.agent = entry.agent().map(Into::into);
        draft.own = Call::new(entry.tokens(), entry.cost());
        draft.is_summary = kind == "compaction";
        let is_summed_up = draft.is_summary && entry.status().as_deref() != Some("running");
        draft.end(entry.time(), is_summed_up || entry.finish().is_some(), entry.error());
        let summary = entry.summary().filter(|_| out.wants(Detail::Full));
        draft.message.parts.extend(summary.and_then(|text| Part::text(text.get())));
        List::each(entry.content()).for_each(|part| self.add(draft, part, out));
    }
}
