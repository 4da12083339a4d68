//! A turn that only the host has, such as `/rename` or `!make`, as messages.

use super::{Attachment, NAME, ResponsePart, ResultContent, ToolCall, Turn};
use crate::container::hash;
use crate::container::json::{Json, List, Text};
use crate::formats::support::{media, paths, tools};
use crate::model::{
    self, Message, MessageStatus, Part, RawJson, Result, Role, ToolCategory, ToolResult, ToolStatus,
};

/// Gives all that a call's terminal has shown, where that is kept.
type Output<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

pub(super) fn messages(id: &str, turn: Turn<'_>, output: Output<'_>) -> Result<Vec<Message>> {
    let new = |role| Message::new(role, "", None);
    let mut messages = vec![prompt(turn)];
    let mut reply = new(Role::Assistant);
    let mut error = turn.error();
    for part in List::each(turn.response_parts()) {
        let part = match part {
            ResponsePart::Markdown(it) => it.content().and_then(|it| Part::text(it.get())),
            ResponsePart::Reasoning(it) => it.content().and_then(|it| Part::reasoning(it.get())),
            ResponsePart::ContentRef(it) => Some(attachment(it)),
            ResponsePart::Other(json) => Some(json.to_other(part.tag().unwrap_or_default())),
            ResponsePart::Unknown(json) => Some(json.to_other(part.note_unknown())),
            ResponsePart::Error(it) => {
                error = it.error();
                None
            }
            ResponsePart::ToolCall(it) => {
                let Some(stored) = it.tool_call() else { continue };
                let call_id = format!("local:{id}:call-{}", messages.len());
                reply.parts.push(call(stored, &call_id));
                messages.push(std::mem::replace(&mut reply, new(Role::Assistant)));
                let parts = result(stored, call_id, output)?;
                messages.push(Message { parts, ..new(Role::Tool) });
                None
            }
        };
        match (reply.parts.last_mut(), part) {
            (Some(Part::Text { text }), Some(Part::Text { text: more })) => text.push_str(&more),
            (_, part) => reply.parts.extend(part),
        }
    }
    let status = match turn.state().as_deref() {
        Some("complete") => Some(MessageStatus::Complete),
        Some("cancelled") => Some(MessageStatus::Cancelled),
        Some("error") => Some(MessageStatus::Error),
        _ => None,
    };
    let has_failed = status.is_some_and(|status| status != MessageStatus::Complete);
    if !reply.parts.is_empty() || (has_failed && messages.len() == 1) {
        messages.push(reply);
    }
    if let Some(last) = messages.iter_mut().rfind(|it| it.role == Role::Assistant) {
        last.status = status;
        last.error = error.and_then(|it| it.message()).map(String::from);
        last.duration_ms = turn.duration().filter(|it| *it >= 0.0).map(|it| it.round() as u64);
    }
    // A fork gives its copy of a turn a new id.
    let typed = turn.message().and_then(|it| it.text()).map_or(&[][..], Text::undecoded);
    let origin = turn.started_at().map(|at| format!("{NAME}:{:x}@{}", hash(typed), at.as_millis()));
    for (number, message) in messages.iter_mut().enumerate() {
        message.id = format!("local:{id}:{number}");
        message.native_id = Some(id.to_owned());
        message.origin_key = origin.as_ref().map(|origin| format!("{origin}#{number}"));
        message.refs.extend(turn.json().reference());
    }
    Ok(messages)
}

fn prompt(turn: Turn<'_>) -> Message {
    let mut prompt = Message::new(Role::User, "", turn.started_at());
    if let Some(message) = turn.message() {
        let text = message.text().map(Text::get).unwrap_or_default();
        prompt.parts.extend(match message.origin().and_then(|it| it.kind()).as_deref() {
            None | Some("user") => Part::text(text),
            kind => Part::context(text, kind),
        });
        prompt.parts.extend(List::each(message.attachments()).map(attachment));
    }
    prompt
}

fn attachment(stored: Attachment<'_>) -> Part {
    let inline = stored.data().map(|data| media::from_base64(data, stored.content_type()));
    Part::Attachment(model::Attachment {
        name: stored.label().map(String::from),
        uri: stored.uri().or(stored.resource()).map(|uri| paths::from_uri(&uri)),
        media_type: stored.content_type().map(String::from),
        ..inline.unwrap_or_default()
    })
}

fn call(stored: ToolCall<'_>, id: &str) -> Part {
    let input = stored.tool_input().map_or_else(RawJson::null, Json::to_arguments);
    let mut call = tools::call(id, &stored.tool_name().unwrap_or_default(), input);
    call.native_id = stored.tool_call_id().map(String::from);
    if List::each(stored.content()).any(|it| matches!(it, ResultContent::Terminal(_))) {
        call.category = ToolCategory::Shell;
    }
    Part::ToolCall(call)
}

fn result(stored: ToolCall<'_>, id: String, output: Output<'_>) -> Result<Vec<Part>> {
    let mut result = ToolResult::new(id, "", stored.success().map(|success| !success));
    if stored.status().as_deref() == Some("cancelled") {
        let is_refused = matches!(stored.reason().as_deref(), Some("denied" | "skipped"));
        result.status = Some(if is_refused { ToolStatus::Denied } else { ToolStatus::Cancelled });
    }
    let (mut texts, mut preview, mut others) = (Vec::new(), None, Vec::new());
    for content in List::each(stored.content()) {
        match content {
            ResultContent::Text(it) => texts.extend(it.text().map(Text::get)),
            ResultContent::Terminal(it) => {
                preview = it.result().and_then(|it| it.preview()).map(|it| it.get().into_owned());
                result.exited(it.result().and_then(|it| it.exit_code()));
            }
            ResultContent::Resource(it) => others.push(attachment(it)),
            ResultContent::Other(json) => {
                others.push(json.to_other(content.tag().unwrap_or_default()));
            }
            ResultContent::Unknown(json) => others.push(json.to_other(content.note_unknown())),
        }
    }
    let kept = output(&stored.tool_call_id().unwrap_or_default())?;
    let error = stored.error().and_then(|it| it.message()).map(String::from);
    let texts = [kept, Some(texts.join("\n")), preview, error];
    result.text = texts.into_iter().flatten().find(|text| !text.is_empty()).unwrap_or_default();
    Ok([Part::ToolResult(result)].into_iter().chain(others).collect())
}
