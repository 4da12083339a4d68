//! The model's context, for a folder that has no updates.

use super::{Log, prompt};
use crate::container::json::{List, Text};
use crate::formats::grok::{BackendCall, Entry, Item};
use crate::formats::openai_chat::map::push_response;
use crate::formats::support::{Resumable, Sink, tools};
use crate::model::{Detail, Message, Part, RawJson, Result, Role, ToolResult};

/// Reasoning and the server's calls, which wait for their response.
#[derive(Clone)]
struct Early(Option<Message>);

impl Resumable for Early {}

pub(super) fn read(log: &Log<'_>, out: &mut Sink<'_>) -> Result<()> {
    let copied = log.summary.and_then(|it| it.inherited_prefix_len()).unwrap_or(0);
    let mut early = Early(None);
    out.derive_edits();
    out.log::<Item, _>(log.input, copied, &mut early, |Early(early), out, item, number| {
        let entry = Entry::from(item.json());
        let role = match (item, entry.message().role().as_deref()) {
            (Item::System(_), _) | (Item::Chat(_), Some("system")) => Role::System,
            (Item::User(_), _) | (Item::Chat(_), Some("user")) => Role::User,
            (Item::ToolResult(_), _) | (Item::Chat(_), Some("tool")) => Role::Tool,
            (Item::Reasoning(_) | Item::BackendCall(_) | Item::Assistant(_), _)
            | (Item::Chat(_), Some("assistant")) => Role::Assistant,
            _ => {
                item.note_unknown();
                return Ok(());
            }
        };
        if let Some(unanswered) = early.take_if(|_| role != Role::Assistant) {
            out.message(log.chat, unanswered)?;
        }
        let new = || Message::new(role, log.message_id(number), None);
        let mut message = early.take().unwrap_or_else(new);
        message.inherited = number <= copied;
        message.refs.extend(out.reference(item.json()));
        message.model = entry.model_id().map(String::from);
        let parts = &mut message.parts;
        match (item, role) {
            (Item::Reasoning(reasoning), _) => {
                let blocks = List::each(reasoning.summary().filter(|_| out.wants(Detail::Text)));
                let texts: Vec<_> = blocks.filter_map(|it| it.text()).map(Text::get).collect();
                parts.extend(Part::reasoning(texts.join("\n")));
            }
            (Item::BackendCall(call), _) => parts.extend(backend_call(call)),
            (_, Role::Assistant) => push_response(entry.message(), out.cx.detail, parts),
            (_, Role::User) => *parts = prompt::entry(entry),
            _ if !out.wants(Detail::Full) => {}
            (_, Role::Tool) => {
                let call = entry.message().tool_call_id().unwrap_or_default();
                parts.push(Part::ToolResult(result(&call, text(entry))));
                parts.extend(List::each(entry.images()).filter_map(prompt::image));
            }
            _ => parts.extend(Part::context(text(entry), Some("system"))),
        }
        if matches!(item, Item::Reasoning(_) | Item::BackendCall(_)) {
            *early = Some(message);
            return Ok(());
        }
        out.message(log.chat, message)
    })?;
    early.0.map_or(Ok(()), |message| out.message(log.chat, message))
}

pub(super) fn text(entry: Entry<'_>) -> String {
    entry.message().content().map(|content| content.text()).unwrap_or_default()
}

/// Only the text tells how a call ended.
fn result(call: &str, text: String) -> ToolResult {
    let code =
        text.strip_prefix("exit: ").and_then(|it| it.split_whitespace().next()?.parse().ok());
    let mut result =
        ToolResult { status: super::tools::failure(&text), ..ToolResult::new(call, text, None) };
    result.exited(code);
    result
}

fn backend_call(call: BackendCall<'_>) -> Option<Part> {
    let tool = call.kind()?;
    let input = tool.action().or(tool.input()).map_or_else(RawJson::null, |it| it.to_arguments());
    Some(Part::ToolCall(tools::call(tool.id().unwrap_or_default(), &tool.tool_type()?, input)))
}
