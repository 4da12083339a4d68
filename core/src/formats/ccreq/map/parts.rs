//! Single messages of the log as those of the model.

use super::history::Sent;
use crate::container::base64_size;
use crate::container::json::{Document, Json, Str};
use crate::formats::ccreq::stored::Stored;
use crate::formats::ccreq::{self, Outcome, Request};
use crate::formats::copilot_chat::provider_id;
use crate::formats::support::{origin_key, tools};
use crate::model::{
    Attachment, Cost, FileEdit, Message, MessageStatus, Part, RawJson, Role, Tokens, ToolCall,
    ToolResult, Usage,
};

pub(super) fn call(id: &str, name: &str, arguments: Option<&RawJson>) -> ToolCall {
    let name = name.strip_suffix(" [server]").unwrap_or(name);
    let call =
        tools::call(provider_id(id), name, arguments.map_or_else(RawJson::null, Clone::clone));
    ToolCall { native_id: (call.id != id).then(|| id.to_owned()), ..call }
}

fn calls(calls: &[ccreq::Call]) -> impl Iterator<Item = Part> {
    calls.iter().map(|it| Part::ToolCall(call(&it.id, &it.name, it.arguments.as_ref())))
}

/// The answer to a request, with its figures. Absent if neither is known.
pub(super) fn response(request: &Request) -> Option<Message> {
    let (it, response) = (&request.metadata, request.response.as_ref());
    if response.is_none() && it.usage.is_none() {
        return None;
    }
    let mut message = Message::new(Role::Assistant, &*request.id, it.end_time.or(it.start_time));
    message.origin_key = origin_key(&request.id, it.start_time);
    message.native_id = it.server_request_id.clone();
    message.duration_ms = it.duration_ms.or_else(|| it.end_time?.since(it.start_time?));
    message.first_token_ms = it.first_token_ms;
    message.model = it.resolved_model.clone().filter(|it| !it.is_empty()).or(it.model.clone());
    message.max_input_tokens = it.max_prompt_tokens;
    message.max_output_tokens = it.max_response_tokens;
    message.usage.extend(it.usage.as_ref().and_then(|it| usage(it, message.model.clone())));
    if let Some(response) = response {
        (message.status, message.error) = match response.outcome {
            Outcome::Success => (Some(MessageStatus::Complete), None),
            Outcome::Cancelled => (Some(MessageStatus::Cancelled), None),
            Outcome::Failure => (Some(MessageStatus::Error), response.reason.clone()),
            Outcome::Truncated => (Some(MessageStatus::Error), Some("truncated".into())),
        };
        message.parts.extend(Part::text(response.choices.join("\n")));
        message.parts.extend(calls(&response.calls));
        let cleared = response.context_cleared.as_deref();
        message.parts.extend(cleared.and_then(|it| Part::context(it, Some("context cleared"))));
    }
    Some(message)
}

fn usage(it: &ccreq::Usage, model: Option<String>) -> Option<Usage> {
    // Some providers count reasoning beside the completion, which their total gives away.
    let beside = it.reasoning_tokens.filter(|reasoning| {
        let rest = it.total_tokens.and_then(|total| total.checked_sub(it.prompt_tokens?));
        rest.and_then(|rest| rest.checked_sub(it.completion_tokens?)) == Some(*reasoning)
    });
    let tokens = Tokens {
        input: it.prompt_tokens,
        cache_read: it.cached_tokens,
        output: it.completion_tokens.map(|output| output.saturating_add(beside.unwrap_or(0))),
        reasoning: it.reasoning_tokens,
        costs: it.nano_aiu.iter().map(|nano| Cost::new(*nano as f64 / 1e9, "credits")).collect(),
        ..Tokens::default()
    };
    (!tokens.is_empty()).then(|| Usage { model, ..Usage::of_prompt(tokens) })
}

pub(super) fn sent(sent: &Sent<'_>, stored: &Stored) -> Vec<Part> {
    let (Sent { message, text, .. }, mut parts) = (sent, Vec::new());
    parts.extend(message.content.iter().filter_map(|part| match part {
        ccreq::Part::Thinking(thinking) => Part::reasoning(&*thinking.text),
        _ => None,
    }));
    parts.extend(sent.summary().map(|summary| Part::compaction(Some(summary.trim()))));
    match (message.role, &sent.typed) {
        (Role::Assistant, _) => parts.extend(Part::text(text.trim_matches('\n'))),
        (Role::Tool, _) => {
            let id = provider_id(message.call_id.as_deref().unwrap_or_default());
            let mut result = result(id, text.clone());
            if stored.json().is_some_and(|body| is_flagged(body, id)) {
                result.status = Some(crate::model::ToolStatus::Error);
            }
            parts.push(Part::ToolResult(result));
        }
        (_, Some(typed)) => {
            let (before, after) = (text[..typed.start].trim(), text[typed.end..].trim());
            let before = before
                .rsplit_once('<')
                .filter(|(_, tag)| is_wrapper(tag))
                .map_or(before, |it| it.0);
            let after = after
                .strip_prefix("</")
                .and_then(|it| it.split_inclusive('>').next())
                .filter(|tag| is_wrapper(tag))
                .map_or(after, |tag| &after[tag.len() + 2..]);
            parts.extend(Part::context(before.trim(), None));
            parts.extend(Part::text(&text[typed.clone()]));
            parts.extend(Part::context(after.trim(), None));
        }
        (role, None) => {
            parts.extend(Part::context(text.trim(), (role == Role::System).then_some("system")))
        }
    }
    parts.extend(message.content.iter().filter_map(|part| match part {
        ccreq::Part::Image(image) => Some(image_at(&image.url, stored)),
        ccreq::Part::Document(it) => {
            Some(Part::Attachment(embedded(&it.data, it.media_type.as_deref(), stored)))
        }
        ccreq::Part::Other(raw) => other(raw),
        _ => None,
    }));
    parts.extend(calls(&message.calls));
    parts
}

fn is_wrapper(tag: &str) -> bool {
    tag.strip_suffix('>').is_some_and(|tag| super::history::WRAPPERS.contains(&tag))
}

/// Only a body for the Messages API flags a result.
fn is_flagged(body: Json<'_>, id: &str) -> bool {
    let messages = body.get("messages").into_iter().flat_map(Json::children);
    let mut blocks = messages.filter_map(|it| it.get("content")).flat_map(Json::children);
    blocks.any(|it| {
        it.peek("is_error") == Some(true) && it.peek::<Str>("tool_use_id").as_deref() == Some(id)
    })
}

fn other(raw: &RawJson) -> Option<Part> {
    let document = Document::parse(raw.as_str().into()).ok()?;
    let json = document.root().get("value").unwrap_or(document.root());
    match &*json.peek::<Str>("type").unwrap_or("unknown".into()) {
        "phase_data" => None,
        "context_management" | "compaction" => Some(Part::compaction(None::<&str>)),
        kind => Some(json.to_other(kind)),
    }
}

fn image_at(url: &str, stored: &Stored) -> Part {
    Part::Attachment(match url.strip_prefix("data:") {
        Some(rest) => {
            let found = embedded(url, rest.split([';', ',']).next(), stored);
            // The Messages API has the data without the rest of the URL.
            let bare = || stored.string(rest.split_once(',')?.1);
            Attachment { reference: found.reference.or_else(bare), ..found }
        }
        None => Attachment { uri: Some(url.to_owned()), ..Attachment::default() },
    })
}

fn embedded(data: &str, media_type: Option<&str>, stored: &Stored) -> Attachment {
    Attachment {
        media_type: media_type.map(Into::into),
        size: Some(base64_size(data.as_bytes())),
        reference: stored.string(data),
        ..Attachment::default()
    }
}

fn result(id: &str, text: String) -> ToolResult {
    let failed = text.starts_with("ERROR while calling tool:").then_some(true);
    ToolResult::new(id, text, failed)
}

/// The result of a tool that was run, with its images and recorded edits.
pub(super) fn ran(it: &ccreq::ToolCall, stored: &Stored) -> Message {
    let id = provider_id(&it.id);
    let is_image = |part: &&str| part.starts_with("data:image/") && !part.contains(['\n', ' ']);
    let (images, texts): (Vec<_>, Vec<_>) =
        it.response.iter().map(String::as_str).partition(is_image);
    let mut result = result(id, texts.join("\n"));
    let metadata = it.metadata.as_ref().and_then(|it| Document::parse(it.as_str().into()).ok());
    result.exited(metadata.and_then(|it| it.root().peek("exitCode")));
    let mut message = Message::new(Role::Tool, &*it.id, it.time);
    message.parts.push(Part::ToolResult(result));
    message.parts.extend(images.into_iter().map(|url| image_at(url, stored)));
    for file in &it.edits {
        message.parts.extend(file.replacements.iter().map(|replacement| {
            let (path, new) = (file.path.clone(), Some(replacement.text.clone()));
            Part::FileEdit(FileEdit {
                path,
                new,
                call_id: Some(id.to_owned()),
                ..FileEdit::default()
            })
        }));
    }
    message
}
