//! One stored message to one of the model.

use super::calls::{self, Calls};
use super::plan::Slot;
use super::prompt;
use super::sidecar::Sidecar;
use super::source::Source;
use crate::container::hash;
use crate::container::json::List;
use crate::formats::reasonix as native;
use crate::formats::support::{ChatNo, Facts, MessageNo, Resumable, Sink, media, origin_key};
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role};

#[derive(Clone)]
pub(super) struct Mapper {
    pub chat: ChatNo,
    pub sidecar: Sidecar,
    pub calls: Calls,
    pub nested_calls: Facts<()>,
    /// In a graph: where each slot has gone, and the fork at hand.
    pub places: Vec<Option<(ChatNo, MessageNo)>>,
    pub fork: Option<usize>,
    /// Whether the sidecar's usage counts: no ledger has the same.
    pub bills: bool,
    model: Option<String>,
}

/// The provider and the model of a `provider/model`.
pub(super) fn route(reference: &str) -> (Option<&str>, &str) {
    reference.split_once('/').map_or((None, reference), |(provider, model)| (Some(provider), model))
}

impl Resumable for Mapper {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        (self.bills, &self.model) == (fresh.bills, &fresh.model)
            && self.nested_calls.carry_over(&fresh.nested_calls)
            && self.sidecar.carry_over(&fresh.sidecar)
    }
}

impl Mapper {
    pub(super) fn new(chat: ChatNo, model: Option<String>, bills: bool) -> Self {
        let (sidecar, calls, nested_calls) = Default::default();
        Self { chat, sidecar, calls, nested_calls, places: Vec::new(), fork: None, bills, model }
    }

    pub(super) fn slot(
        &mut self,
        slot: &Slot,
        number: usize,
        source: &mut Source,
        out: &mut Sink<'_>,
    ) -> Result<Option<Message>> {
        let mut message = Message::new(Role::System, format!("m{number}"), slot.time);
        (message.superseded, message.inherited) = (slot.superseded, slot.inherited);
        let Some(at) = slot.at else {
            message.parts.push(Part::Compaction { summary: None });
            return Ok(Some(message));
        };
        source.message(at, out, |out, stored, reference, is_stored| {
            message.refs.extend(reference);
            self.fill(stored, slot, &mut message, out)?;
            if out.wants(Detail::Full) {
                let urls = List::each(stored.images()).chain(List::each(stored.videos()));
                message.parts.extend(urls.map(media::from_url).map(Part::Attachment));
                message
                    .parts
                    .extend(stored.chat().content().into_iter().flat_map(|it| it.attachments()));
            }
            for part in message.parts.iter_mut().filter(|_| !is_stored) {
                if let Part::Attachment(attachment) = part {
                    attachment.reference = None;
                }
            }
            self.sidecar.complete(stored, &mut message, self.bills);
            Some(message)
        })
    }

    /// Absent if it is no message of this chat.
    fn fill(
        &mut self,
        stored: native::Message<'_>,
        slot: &Slot,
        message: &mut Message,
        out: &mut Sink<'_>,
    ) -> Option<()> {
        let (chat, created_at) =
            (stored.chat(), stored.created_at().filter(|it| it.as_millis() > 0));
        message.timestamp = created_at.or(message.timestamp);
        message.native_id = stored.id().filter(|id| !id.is_empty()).map(String::from);
        message.origin_key = match &message.native_id {
            Some(id) => origin_key(id, created_at),
            None => created_at.map(|time| format!("{:016x}@{}", slot.key, time.as_millis())),
        };
        message.id = message.native_id.clone().unwrap_or(std::mem::take(&mut message.id));
        let text = || chat.content().map(|content| content.text()).unwrap_or_default();
        let is_local = stored.local_only() == Some(true);
        match chat.role().as_deref() {
            _ if prompt::is_summary(stored) => message.parts.push(prompt::summary(&text())),
            Some("system") if !out.wants(Detail::Full) => {}
            Some("system") => message.parts.extend(Part::context(text(), None)),
            Some("user") => {
                message.role = Role::User;
                prompt::push(stored, &text(), self.chat, &mut message.parts, out);
            }
            Some("tool") if !is_local => {
                let id = chat.tool_call_id().unwrap_or_default();
                let is_nested = self.nested_calls.get(hash(&*id)).is_some();
                let call = self.calls.answer(&id, chat.name().filter(|_| is_nested).as_deref());
                if call.is_none() && is_nested {
                    return None;
                }
                message.role = Role::Tool;
                if out.wants(Detail::Full) {
                    let text = stored.raw_content().map_or_else(text, |raw| raw.get().into());
                    message.parts.push(calls::result(stored, call.unwrap_or(id.into()), text));
                }
            }
            Some("assistant" | "tool") => {
                message.role = Role::Assistant;
                message.status =
                    Some(if is_local { MessageStatus::Cancelled } else { MessageStatus::Complete });
                let stated = stored.model_ref();
                let model = stated.as_deref().or(slot.model.as_deref()).or(self.model.as_deref());
                message.model = model.map(|model| route(model).1.to_owned());
                if out.wants(Detail::Text) {
                    let thought = chat.reasoning_content();
                    message.parts.extend(thought.and_then(|it| Part::reasoning(it.get())));
                    message.parts.extend(Part::text(text()));
                }
                match stored.tool_calls().filter(|calls| !calls.is_empty()) {
                    Some(calls) => self.calls.open(calls, &mut message.parts, out),
                    None => message.duration_ms = stored.work_duration_ms(),
                }
            }
            _ => {
                stored.json().note_unknown("role", "role");
                return None;
            }
        }
        Some(())
    }
}
