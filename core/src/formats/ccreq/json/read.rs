use crate::container::json::{Decode, Json, List, Map, Str};
use crate::formats::ccreq::schema::json::{self as schema, LogEntry, Parts, Texts};
use crate::formats::ccreq::{
    Call, Element, Entry, FileEdits, Image, Lost, Marker, Media, Message, Metadata, Note, Outcome,
    Part, Prompt, Replacement, Request, Response, Thinking, ToolCall, Usage, markdown,
};
use crate::formats::openai_chat;
use crate::model::{DiagnosticCode, RawJson, Role};

pub(super) const ROLES: [Role; 4] = [Role::System, Role::User, Role::Assistant, Role::Tool];

fn owned(text: Option<Str<'_>>) -> Option<String> {
    text.map(Into::into)
}

fn string(text: Option<Str<'_>>) -> String {
    text.unwrap_or_default().into()
}

fn raw(json: Option<Json<'_>>) -> Option<RawJson> {
    json.filter(|json| !json.is_null()).map(Json::to_raw_json)
}

fn texts(texts: Option<Texts<'_>>) -> Vec<String> {
    match texts {
        Some(Texts::One(text)) => vec![text.get().into()],
        Some(Texts::Many(list)) => list.iter().map(Into::into).collect(),
        None => Vec::new(),
    }
}

/// The tools on offer are most of a request, and are left out unless asked for.
pub(crate) fn entry(json: Json<'_>, with_tools: bool) -> Option<Entry> {
    Some(match json.expect("an entry")? {
        LogEntry::Request(it) if it.kind().as_deref() == Some("MarkdownContentRequest") => {
            let (id, name, content) = (string(it.id()), string(it.name()), string(it.content()));
            Entry::Note(Note { id, name, time: it.flat().start_time(), content })
        }
        LogEntry::Request(it) => Entry::Request(request(it, with_tools)),
        LogEntry::ToolCall(it) => Entry::ToolCall(ToolCall {
            id: string(it.id()),
            name: string(it.tool().or_else(|| it.name())),
            arguments: it.args().map(Json::to_arguments),
            time: it.time(),
            response: texts(it.response()),
            thinking: it.thinking().map(thinking).filter(|it| *it != Thinking::default()),
            edits: List::each(it.edits()).map(file_edits).collect(),
            metadata: raw(it.tool_metadata()),
        }),
        LogEntry::Element(it) => Entry::Element(Element {
            id: string(it.id()),
            name: string(it.name()),
            tokens: it.tokens(),
            max_tokens: it.max_tokens(),
        }),
        LogEntry::Error(it) => Entry::Lost(Lost {
            id: string(it.id()),
            error: string(it.error()),
            time: it.timestamp(),
        }),
        unknown @ LogEntry::Unknown(_) => {
            unknown.note_unknown();
            return None;
        }
    })
}

pub(crate) fn prompt(it: schema::Prompt<'_>) -> Prompt {
    let is_continuation = it.has_seen() == Some(true);
    Prompt { label: string(it.prompt()), id: owned(it.prompt_id()), is_continuation }
}

fn request(it: schema::Request<'_>, with_tools: bool) -> Request {
    let (sent, ending) = (it.request_messages(), it.response().or_else(|| it.result()));
    let mut metadata = metadata(it.metadata().unwrap_or(it.flat()), with_tools);
    metadata.request_id = metadata.request_id.or_else(|| owned(ending?.request_id()));
    metadata.server_request_id =
        metadata.server_request_id.or_else(|| owned(ending?.server_request_id()));
    let messages = sent.and_then(|sent| sent.messages()).or_else(|| it.messages());
    let predicted = sent.and_then(|sent| sent.prediction()?.content());
    let predicted =
        predicted.map(|it| Message { content: parts(it), ..Message::new(Role::User, "") });
    let cancelled = || Response { outcome: Outcome::Cancelled, ..Response::default() };
    let is_cancelled = it.kind().as_deref() == Some("ChatMLCancelation");
    let is_success = it.kind().is_some_and(|kind| kind.ends_with("Success"));
    Request {
        id: string(it.id()),
        name: string(it.name()),
        metadata,
        messages: List::each(messages).filter_map(message).collect(),
        prediction: predicted.map(|it| it.text()),
        response: ending
            .map(|it| response(it, is_success))
            .or_else(|| is_cancelled.then(cancelled)),
        body: None,
    }
}

fn metadata(it: schema::Metadata<'_>, with_tools: bool) -> Metadata {
    let intent = it.intent().filter(|it| !it.is_null());
    let extra = it.custom_metadata().into_iter().flat_map(Map::iter);
    Metadata {
        url: owned(it.url()),
        request_type: owned(it.request_type()),
        model: owned(it.model()),
        resolved_model: owned(it.resolved_model()),
        max_prompt_tokens: it.max_prompt_tokens(),
        max_response_tokens: it.max_response_tokens(),
        location: it.location(),
        options: raw(it.post_options()),
        reasoning: raw(it.reasoning()),
        intent: intent.map(|it| owned(it.as_str()).unwrap_or_else(|| it.to_raw_json().to_string())),
        start_time: it.start_time(),
        end_time: it.end_time(),
        duration_ms: it.duration().map(|millis| millis as u64),
        first_token_ms: it.time_to_first_token().map(|millis| millis as u64),
        our_request_id: owned(it.our_request_id()),
        request_id: owned(it.request_id()),
        server_request_id: owned(it.server_request_id()),
        last_response: it.last_response_id().map(marker),
        usage: it.usage().map(usage),
        tools: raw(it.tools().filter(|_| with_tools).map(List::json)),
        extra: extra.map(|(key, value)| (key.into(), value.into())).collect(),
    }
}

pub(crate) fn usage(it: schema::Usage<'_>) -> Usage {
    let output = it.completion_tokens_details();
    Usage {
        prompt_tokens: it.prompt_tokens(),
        completion_tokens: it.completion_tokens(),
        total_tokens: it.total_tokens(),
        cached_tokens: it.prompt_tokens_details().and_then(|it| it.cached_tokens()),
        reasoning_tokens: output.and_then(|it| it.reasoning_tokens()).max(it.reasoning_tokens()),
        accepted_prediction_tokens: output.and_then(|it| it.accepted_prediction_tokens()),
        rejected_prediction_tokens: output.and_then(|it| it.rejected_prediction_tokens()),
        nano_aiu: it.copilot_usage().and_then(|it| it.total_nano_aiu()),
    }
}

fn marker(it: schema::Marker<'_>) -> Marker {
    Marker { id: string(it.marker()), model: string(it.model_id()) }
}

fn response(it: schema::Response<'_>, is_success: bool) -> Response {
    let choices = texts(it.message().or_else(|| it.value()).or_else(|| it.truncated_value()));
    let outcome = match (it.kind().as_deref(), &choices[..]) {
        // For a few days this was the body of the Markdown, calls included.
        (Some("deltas"), [text]) => return markdown::streamed(text, &mut |_| {}),
        (Some("success" | "message"), _) => Outcome::Success,
        (Some("truncated" | "length"), _) => Outcome::Truncated,
        (Some("canceled" | "cancelled"), _) => Outcome::Cancelled,
        _ if is_success => Outcome::Success,
        _ => Outcome::Failure,
    };
    Response {
        outcome,
        choices,
        calls: List::each(it.tool_calls()).map(call).collect(),
        reason: owned(it.reason()),
        context_cleared: owned(it.context_cleared()),
    }
}

fn message(it: schema::Message<'_>) -> Option<Message> {
    let by_number = |role: Json<'_>| ROLES.get(usize::try_from(role.as_i64()?).ok()?).copied();
    let Some(role) = it.role().and_then(|it| by_number(it).or_else(|| it.as_str()?.parse().ok()))
    else {
        it.json().note_unknown("message", "role");
        return None;
    };
    Some(Message {
        role,
        name: owned(it.name()),
        content: it.content().map(parts).unwrap_or_default(),
        calls: List::each(it.tool_calls()).map(call).collect(),
        call_id: owned(it.tool_call_id()),
    })
}

pub(crate) fn call(it: openai_chat::ToolCall<'_>) -> Call {
    let function = it.function().unwrap_or(it.flat());
    let arguments = function.arguments().map(Json::to_arguments);
    Call { id: string(it.id()), name: string(function.name()), arguments }
}

fn parts(content: Parts<'_>) -> Vec<Part> {
    match content {
        Parts::Text(text) => vec![Part::Text(text.get().into())],
        Parts::List(list) => list.iter().map(part).collect(),
    }
}

/// The members tell the kind, since the numbers are the library's and not the format's.
fn part(it: schema::Part<'_>) -> Part {
    let opaque = it.value().and_then(schema::Opaque::decode);
    let known = (it.text().map(|text| Part::Text(text.into())))
        .or_else(|| image(it).map(Part::Image))
        .or_else(|| {
            let media = it.document_data()?;
            let (data, media_type) = (string(media.data()), owned(media.media_type()));
            Some(Part::Document(Media { data, media_type }))
        })
        .or_else(|| match &*opaque?.kind()? {
            "thinking" => opaque?.thinking().map(thinking).map(Part::Thinking),
            "stateful_marker" => opaque?.value().map(marker).map(Part::Marker),
            _ => None,
        });
    known.unwrap_or_else(|| match it.kind().and_then(Json::as_i64) {
        Some(3) => Part::CacheBreakpoint,
        kind => {
            if kind != Some(2) {
                it.json().note_unknown("part", "type");
            }
            Part::Other(it.json().to_raw_json())
        }
    })
}

pub(crate) fn image(it: schema::Part<'_>) -> Option<Image> {
    let image = it.image_url().or_else(|| it.old_image_url())?;
    Some(Image { url: image.url()?.into(), detail: owned(image.detail()) })
}

fn thinking(it: schema::Thinking<'_>) -> Thinking {
    Thinking {
        id: owned(it.id()),
        text: texts(it.text()).join("\n"),
        encrypted: owned(it.encrypted()),
        encrypted_len: it.encrypted_length(),
        tokens: it.tokens(),
    }
}

fn file_edits(it: schema::FileEdits<'_>) -> FileEdits {
    let replacement = |it: schema::Replacement<'_>| {
        let range = it.replace_range().and_then(|it| it.start().zip(it.end_exclusive()));
        if range.is_none() {
            it.json().note(DiagnosticCode::BadField, "a replacement has no range");
        }
        // Left out, it would let a replay give a wrong text without a word.
        let (start, end) = range.unwrap_or((u64::MAX, u64::MAX));
        Replacement { start, end, text: string(it.new_text()) }
    };
    let replacements = List::each(it.edits().and_then(|it| it.replacements()));
    FileEdits { path: string(it.path()), replacements: replacements.map(replacement).collect() }
}
