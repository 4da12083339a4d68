use super::read::ROLES;
use crate::container::json::{Document, Json};
use crate::formats::ccreq::{
    Call, Entry, FileEdits, Image, Marker, Message, Metadata, Outcome, Part, Replacement, Request,
    Response, Thinking, Usage,
};
use crate::model::RawJson;

/// An object with its members in this order, and without those that are null.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        RawJson::object([$(($key, raw(&$value))),*].into_iter().filter(|it| it.1.as_str() != "null"))
    };
}

fn raw(value: &impl serde::Serialize) -> RawJson {
    serde_json::to_string(value).map_or_else(|_| RawJson::null(), RawJson::from_valid)
}

fn list<T>(items: &[T], write: impl Fn(&T) -> RawJson) -> Vec<RawJson> {
    items.iter().map(write).collect()
}

fn unless_empty(items: Vec<RawJson>) -> Option<Vec<RawJson>> {
    (!items.is_empty()).then_some(items)
}

pub(crate) fn entry(entry: &Entry) -> RawJson {
    match entry {
        Entry::Request(it) => object! {
            "id": it.id,
            "kind": "request",
            "type": it.response.as_ref().map(|response| match response.outcome {
                Outcome::Success => "ChatMLSuccess",
                Outcome::Truncated | Outcome::Failure => "ChatMLFailure",
                Outcome::Cancelled => "ChatMLCancelation",
            }),
            "name": it.name,
            "metadata": metadata(&it.metadata),
            "requestMessages":
                object! { "messages": list(&it.messages, message), "prediction": prediction(it) },
            "response": it.response.as_ref().map(response),
        },
        Entry::ToolCall(it) => object! {
            "id": it.id,
            "kind": "toolCall",
            "tool": it.name,
            "args": it.arguments.as_ref().map(arguments),
            "time": it.time,
            "response": it.response,
            "thinking": it.thinking.as_ref().map(thinking),
            "edits": unless_empty(list(&it.edits, file_edits)),
            "toolMetadata": it.metadata,
        },
        Entry::Note(it) => object! {
            "id": it.id, "kind": "request", "type": "MarkdownContentRequest", "name": it.name,
            "startTime": it.time, "content": it.content,
        },
        Entry::Element(it) => object! {
            "id": it.id, "kind": "element", "name": it.name, "tokens": it.tokens,
            "maxTokens": it.max_tokens,
        },
        Entry::Lost(it) => {
            object! { "id": it.id, "kind": "error", "error": it.error, "timestamp": it.time }
        }
    }
}

fn metadata(it: &Metadata) -> RawJson {
    let extra = it.extra.iter().map(|(key, value)| (key, RawJson::string(value)));
    object! {
        "url": it.url,
        "requestType": it.request_type,
        "model": it.model,
        "resolvedModel": it.resolved_model,
        "maxPromptTokens": it.max_prompt_tokens,
        "maxResponseTokens": it.max_response_tokens,
        "location": it.location,
        "postOptions": it.options,
        "reasoning": it.reasoning,
        "intent": it.intent,
        "startTime": it.start_time,
        "endTime": it.end_time,
        "duration": it.duration_ms,
        "ourRequestId": it.our_request_id,
        "lastResponseId": it.last_response.as_ref().map(marker),
        "requestId": it.request_id,
        "serverRequestId": it.server_request_id,
        "timeToFirstToken": it.first_token_ms,
        "usage": it.usage.as_ref().map(usage),
        "tools": it.tools,
        "customMetadata": (!it.extra.is_empty()).then(|| RawJson::object(extra.clone())),
    }
}

pub(crate) fn usage(it: &Usage) -> RawJson {
    let filled = |object: RawJson| (object.as_str() != "{}").then_some(object);
    object! {
        "prompt_tokens": it.prompt_tokens,
        "completion_tokens": it.completion_tokens,
        "total_tokens": it.total_tokens,
        "prompt_tokens_details": filled(object! { "cached_tokens": it.cached_tokens }),
        "completion_tokens_details": filled(object! {
            "reasoning_tokens": it.reasoning_tokens,
            "accepted_prediction_tokens": it.accepted_prediction_tokens,
            "rejected_prediction_tokens": it.rejected_prediction_tokens,
        }),
        "copilot_usage": filled(object! { "total_nano_aiu": it.nano_aiu }),
    }
}

fn marker(it: &Marker) -> RawJson {
    object! { "marker": it.id, "modelId": it.model }
}

fn prediction(it: &Request) -> Option<RawJson> {
    it.prediction.as_ref().map(|text| object! { "type": "content", "content": text })
}

fn response(it: &Response) -> RawJson {
    object! {
        "type": if it.outcome == Outcome::Cancelled { "canceled" } else { it.outcome.as_str() },
        "message": match (it.outcome, &it.choices[..]) {
            (Outcome::Truncated, [text]) => Some(raw(text)),
            (Outcome::Success, _) | (_, [_, ..]) => Some(raw(&it.choices)),
            _ => None,
        },
        "reason": it.reason,
        "toolCalls": unless_empty(list(&it.calls, call)),
        "contextCleared": it.context_cleared,
    }
}

fn message(it: &Message) -> RawJson {
    object! {
        "role": ROLES.iter().position(|role| *role == it.role),
        "name": it.name,
        "content": list(&it.content, part),
        "toolCalls": unless_empty(list(&it.calls, call)),
        "toolCallId": it.call_id,
    }
}

fn call(it: &Call) -> RawJson {
    let function = object! { "name": it.name, "arguments": it.arguments.as_ref().map(arguments) };
    object! { "function": function, "id": it.id, "type": "function" }
}

/// As the model wrote them: in a string.
fn arguments(json: &RawJson) -> RawJson {
    if json.as_str().starts_with('"') { json.clone() } else { RawJson::string(json.as_str()) }
}

fn image(it: &Image) -> RawJson {
    object! { "url": it.url, "detail": it.detail }
}

pub(crate) fn part(part: &Part) -> RawJson {
    let opaque = |value: RawJson| object! { "type": 2, "value": value };
    match part {
        Part::Image(it) => object! { "type": 0, "imageUrl": image(it) },
        Part::Text(text) => object! { "type": 1, "text": text },
        Part::Thinking(it) => opaque(object! { "type": "thinking", "thinking": thinking(it) }),
        Part::Marker(it) => opaque(object! { "type": "stateful_marker", "value": marker(it) }),
        Part::CacheBreakpoint => object! { "type": 3, "cacheType": "ephemeral" },
        Part::Document(it) => {
            let media = object! { "data": it.data, "mediaType": it.media_type };
            object! { "type": 4, "documentData": media }
        }
        Part::Other(json) => json.clone(),
    }
}

fn thinking(it: &Thinking) -> RawJson {
    object! {
        "id": it.id, "text": it.text, "encrypted": it.encrypted,
        "encryptedLength": it.encrypted_len, "tokens": it.tokens,
    }
}

fn file_edits(it: &FileEdits) -> RawJson {
    let replacement = |it: &Replacement| {
        let range = object! { "start": it.start, "endExclusive": it.end };
        object! { "replaceRange": range, "newText": it.text }
    };
    let edits = object! { "replacements": list(&it.replacements, replacement) };
    object! { "path": it.path, "edits": edits }
}

/// The body as it was sent, or else one for the chat completions API.
pub(crate) fn body(it: &Request) -> RawJson {
    it.body.clone().unwrap_or_else(|| {
        let tools =
            it.metadata.tools.as_ref().and_then(|it| Document::parse(it.as_str().into()).ok());
        object! {
            "model": it.metadata.model,
            "messages": list(&it.messages, chat_message),
            "tools": tools.map(|it| it.root().children().map(chat_tool).collect::<Vec<_>>()),
            "max_tokens": it.metadata.max_response_tokens,
            "prediction": prediction(it),
        }
    })
}

fn chat_message(it: &Message) -> RawJson {
    let blocks = it.content.iter().filter_map(|part| match part {
        Part::Text(text) => Some(object! { "type": "text", "text": text }),
        Part::Image(it) => Some(object! { "type": "image_url", "image_url": image(it) }),
        _ => None,
    });
    let has_image = it.content.iter().any(|part| matches!(part, Part::Image(_)));
    let is_cached = it.content.contains(&Part::CacheBreakpoint);
    object! {
        "role": it.role,
        "name": it.name,
        "content": if has_image { raw(&blocks.collect::<Vec<_>>()) } else { raw(&it.text()) },
        "reasoning_text": it.content.iter().find_map(|part| match part {
            Part::Thinking(it) if !it.text.is_empty() => Some(&it.text),
            _ => None,
        }),
        "tool_calls": unless_empty(list(&it.calls, call)),
        "tool_call_id": it.call_id,
        "copilot_cache_control": is_cached.then(|| object! { "type": "ephemeral" }),
    }
}

fn chat_tool(tool: Json<'_>) -> RawJson {
    let Some(parameters) = tool.get("parameters").or_else(|| tool.get("input_schema")) else {
        return tool.to_raw_json();
    };
    let function = object! {
        "name": tool.get("name"), "description": tool.get("description"), "parameters": parameters,
    };
    object! { "type": "function", "function": function }
}
