//! The blocks of the interface, which Junie and AI Assistant share.

mod plan;
mod tools;

pub(crate) use plan::{Plan, Slot};

use super::{Action, AgentEvent, Block, Failure, Resource, Words};
use crate::container::json::{List, Text};
use crate::formats::support::Sink;
use crate::model::{Attachment, Detail, Message, MessageStatus, Part, Role};

impl Slot {
    pub(crate) fn message(&self, role: Role) -> Message {
        Message::new(role, format!("event-{}", self.number), self.time)
    }

    /// The message of the block's last version, and that of its result. `text` is what the
    /// `earlier` records said.
    pub(crate) fn messages(
        &self,
        event: AgentEvent<'_>,
        text: String,
        out: &Sink<'_>,
    ) -> (Message, Option<Message>) {
        let mut message = self.message(Role::Assistant);
        message.native_id = Block::from(event.json()).step_id().map(Into::into);
        let (wanted, mut result) = (out.wants(Detail::Text), None);
        match event {
            AgentEvent::Thought(words) if wanted => {
                message.parts.extend(Part::reasoning(text + &said(words)))
            }
            AgentEvent::Markdown(words) if wanted => {
                message.parts.extend(Part::text(text + &said(words)))
            }
            AgentEvent::Thought(_) | AgentEvent::Markdown(_) | AgentEvent::Usage(_) => {}
            AgentEvent::Result(end) => {
                let text = end.result().filter(|_| wanted).map(Text::get).unwrap_or_default();
                let text = text.strip_prefix("<!-- ANSWER -->").map_or(&*text, str::trim_start);
                message.parts.extend(Part::text(text));
                message.status = match (end.cancelled(), end.error_code().as_deref()) {
                    (Some(true), _) => Some(MessageStatus::Cancelled),
                    (_, None | Some("Submit")) => Some(MessageStatus::Complete),
                    _ => None,
                };
            }
            AgentEvent::Compaction(compaction) => {
                (message.role, message.duration_ms) = (Role::System, compaction.duration_ms());
                message.parts.push(Part::compaction(None::<&str>));
            }
            AgentEvent::Failure(failure) => message = self.failure(failure),
            _ => {
                let id = message.native_id.as_ref().unwrap_or(&message.id);
                let action = Action::from(event.json());
                // A record of the person's answers a question.
                if tools::has_ended(action) && !matches!(event, AgentEvent::Question(_)) {
                    let result = result.insert(Message::new(
                        Role::Tool,
                        format!("{}-result", message.id),
                        self.ended.or(self.time),
                    ));
                    if out.wants(Detail::Full) {
                        result.parts = tools::outcome(id, action, out.header.cwd.as_deref());
                    }
                }
                message.parts.push(Part::ToolCall(tools::call(id, event, wanted)));
            }
        }
        (message, result)
    }

    pub(super) fn failure(&self, failure: Failure<'_>) -> Message {
        let error = failure.message().or_else(|| failure.error_code()).map(Into::into);
        Message { status: Some(MessageStatus::Error), error, ..self.message(Role::System) }
    }
}

/// What one version of a block sets or adds.
pub(crate) fn said(words: Words<'_>) -> std::borrow::Cow<'_, str> {
    words.text().or_else(|| words.text_chunk()).map(Text::get).unwrap_or_default()
}

/// One with neither a name nor a path is a setting, such as plan mode.
pub(crate) fn attachments<'a>(list: Option<List<'a, Resource<'a>>>) -> impl Iterator<Item = Part> {
    List::each(list).filter_map(|item| {
        let name = item.name().map(String::from);
        let uri = item.path().or_else(|| item.relative_path()).map(String::from);
        (name.is_some() || uri.is_some())
            .then(|| Part::Attachment(Attachment { name, uri, ..Attachment::default() }))
    })
}
