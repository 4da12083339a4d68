//! The messages of one chat.

use super::{Block, Content, Metrics, blocks};
use crate::formats::cline::map::{Dialogue, Spawns};
use crate::formats::support::{ChatNo, Listed, Sink, origin_key, tags};
use crate::formats::{Text, anthropic};
use crate::model::{
    Cost, Detail, Message, MessageStatus, Part, Result, Role, Timestamp, Tokens, Usage, UsageScope,
};

pub(super) struct Walk {
    chat: ChatNo,
    pub forked_at: Option<Timestamp>,
    pub is_migrated: bool,
    pub compaction: Option<(u64, Part)>,
    /// For the messages that were converted from a task folder, which have no times.
    legacy: Option<Dialogue>,
    /// A reply since the last prompt has no metrics, so the next ones are those of the whole run.
    is_unmetered: bool,
}

pub(super) fn first_text(record: super::Message<'_>) -> Option<Text<'_>> {
    match record.content()? {
        Content::Text(text) => Some(text),
        Content::Blocks(blocks) => blocks.iter().find_map(|block| match block {
            Block::Anthropic(anthropic::Block::Text(block)) => block.text(),
            _ => None,
        }),
    }
}

impl Walk {
    pub(super) fn new(chat: ChatNo) -> Self {
        Self {
            chat,
            forked_at: None,
            is_migrated: false,
            compaction: None,
            legacy: None,
            is_unmetered: false,
        }
    }

    pub(super) fn read(
        mut self,
        listed: &Listed,
        spawns: &mut Spawns,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        out.elements::<super::Message>(listed, "messages", |out, record, number| {
            for message in self.messages(record, number, out) {
                spawns.emit(self.chat, message, out)?;
            }
            if let Some((_, part)) = self.compaction.take_if(|(count, _)| *count <= number) {
                let message = Message::new(Role::System, "compaction", None);
                out.message(self.chat, Message { parts: vec![part], ..message })?;
            }
            Ok(())
        })
    }

    fn messages(
        &mut self,
        record: super::Message<'_>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Vec<Message> {
        let (id, time) = (record.id(), record.ts());
        let is_task = || first_text(record).is_some_and(|it| it.undecoded().starts_with(b"<task>"));
        if time.is_some() {
            self.legacy = None;
        } else if number == 1 && (self.is_migrated || is_task()) {
            self.legacy = Some(Dialogue::default());
        }
        self.forked_at = self.forked_at.filter(|fork| time < Some(*fork));
        let mut message = Message {
            origin_key: id.as_deref().and_then(|id| origin_key(id, time)),
            inherited: self.forked_at.is_some(),
            refs: out.reference(record.json()).into_iter().collect(),
            ..Message::new(Role::User, id.map_or_else(|| number.to_string(), Into::into), time)
        };
        let metadata = record.metadata();
        let kind = metadata.and_then(|it| it.kind());
        let shown_as = metadata.and_then(|it| it.display_role());
        match (record.role().as_deref(), kind.as_deref()) {
            (_, Some("compaction_summary")) => {
                let summary = metadata.and_then(|it| it.summary()).or_else(|| first_text(record));
                message.role = Role::System;
                message.parts.push(Part::compaction(summary.map(Text::get)));
            }
            (Some("assistant"), _) if shown_as.as_deref() == Some("error") => {
                (message.role, message.status) = (Role::Assistant, Some(MessageStatus::Error));
                message.error = first_text(record).map(|text| text.get().into());
                self.account(record, &mut message);
            }
            (Some("assistant"), _) => {
                message.role = Role::Assistant;
                self.account(record, &mut message);
                message.parts = blocks::reply(record, self.legacy.is_some(), out);
                self.legacy.iter_mut().for_each(|dialogue| dialogue.reply(&mut message, out));
            }
            // A compaction without a summary keeps the prompts, and marks the first.
            (Some("user" | "tool"), Some("compaction")) => {
                let mut messages = self.sent(record, message, None, out);
                messages
                    .iter_mut()
                    .take(1)
                    .for_each(|it| it.parts.push(Part::compaction(None::<&str>)));
                return messages;
            }
            (Some("user" | "tool"), kind) => {
                let label = kind.or(shown_as.as_deref().filter(|role| *role != "user"));
                return self.sent(record, message, label, out);
            }
            _ => {
                record.json().note_unknown("message", "role");
                return Vec::new();
            }
        }
        vec![message]
    }

    /// Results, and then the prompt if there is one. With a `label`, the client wrote the text.
    fn sent(
        &mut self,
        record: super::Message<'_>,
        message: Message,
        label: Option<&str>,
        out: &mut Sink<'_>,
    ) -> Vec<Message> {
        let detail = if self.legacy.is_some() { Detail::Full } else { out.cx.detail };
        let (blocks, mut has_results) = blocks::sent(record, detail);
        let (mut prompt, mut rest) = (Vec::new(), Vec::new());
        if let Some(dialogue) = &mut self.legacy {
            let sent = dialogue.request(blocks, out);
            prompt.extend(sent.typed.into_iter().filter_map(Part::text));
            (rest, has_results) = (sent.parts, sent.has_results);
        } else {
            for part in blocks {
                match part {
                    Part::Text { text } if label.is_some() => {
                        rest.extend(Part::context(text, label))
                    }
                    Part::Text { text } => typed(&text, &mut prompt),
                    part => rest.push(part),
                }
            }
        }
        let is_prompt = prompt.iter().any(|part| part.as_text().is_some());
        self.is_unmetered &= !is_prompt;
        if has_results && is_prompt {
            let id = format!("{}.typed", message.id);
            let origin_key = message.origin_key.as_ref().map(|key| format!("{key}.typed"));
            let user = Message { id, origin_key, parts: prompt, ..message.clone() };
            return vec![Message { role: Role::Tool, parts: rest, ..message }, user];
        }
        let (role, parts) =
            if has_results { (Role::Tool, [rest, prompt]) } else { (Role::User, [prompt, rest]) };
        vec![Message { role, parts: parts.into_iter().flatten().collect(), ..message }]
    }

    fn account(&mut self, record: super::Message<'_>, reply: &mut Message) {
        let info = record.model_info();
        reply.model = info.and_then(|info| info.id()).map(Into::into);
        let tokens = record.metrics().map(tokens).filter(|tokens| !tokens.is_empty());
        let scope = match std::mem::replace(&mut self.is_unmetered, tokens.is_none()) {
            _ if self.legacy.is_some() => UsageScope::Run,
            true => UsageScope::Turn,
            false => UsageScope::Call,
        };
        reply.usage.extend(tokens.map(|tokens| Usage {
            model: reply.model.clone(),
            provider:
                info.and_then(|it| it.provider()).filter(|it| it != "unknown").map(Into::into),
            ..Usage::new(scope, tokens)
        }));
    }
}

fn tokens(metrics: Metrics<'_>) -> Tokens {
    let tokens = Tokens {
        input: metrics.input_tokens(),
        cache_read: metrics.cache_read_tokens(),
        cache_write: metrics.cache_write_tokens(),
        output: metrics.output_tokens(),
        costs: metrics.cost().map(Cost::usd).into_iter().collect(),
        ..Tokens::default()
    };
    tokens.without_cached_input()
}

fn typed(text: &str, parts: &mut Vec<Part>) {
    const INJECTED: [&str; 3] = ["mode_notice", "SYSTEM_NOTICE", "environment_details"];
    const NOTICES: [&str; 3] =
        ["[SYSTEM]", "[TASK RESUMPTION]", "Warning: this is a legacy conversation"];
    let mut outer = Vec::new();
    tags::peel(text, &INJECTED, &mut outer);
    for part in outer {
        let Part::Text { text } = part else {
            parts.push(part);
            continue;
        };
        let text = within(&text, "user_input").map_or(&*text, |it| it.1);
        if NOTICES.iter().any(|start| text.starts_with(start)) {
            parts.extend(Part::context(text, None));
        } else if let Some((attributes, arguments)) = within(text, "user_command") {
            let name = attributes.split('"').nth(1).unwrap_or_default();
            parts.extend(Part::text(format!("/{name} {arguments}").trim_end()));
        } else {
            tags::peel(text, &INJECTED, parts);
        }
    }
}

/// The attributes and content of an element that is the whole text.
fn within<'a>(text: &'a str, tag: &str) -> Option<(&'a str, &'a str)> {
    let text = Some(text.trim()).filter(|text| tags::opens(text, tag))?;
    text.strip_suffix(&format!("</{tag}>"))?.split_once('>')
}
