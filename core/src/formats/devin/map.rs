//! One `chat_message` to one message.

use super::{Block, ChatMessage, Content, Extensions, Image, Metrics};
use crate::container::json::List;
use crate::formats::support::{Sink, media, origin_key, tools};
use crate::model::{
    Attachment, Detail, Message, MessageStatus, Part, RawJson, Role, Timestamp, Tokens, ToolResult,
    ToolStatus, Usage, UsageScope,
};

/// A message, however many nodes hold it.
pub(super) struct Entry {
    pub message: Message,
    pub is_typed: bool,
    pub is_handoff: bool,
    pub is_summary: bool,
    /// Its own time, which a copy keeps. That of a node changes whenever the session is saved.
    pub written: Option<Timestamp>,
    pub request: Option<String>,
    pub subagent: Option<Subagent>,
}

pub(super) struct Subagent {
    pub id: String,
    pub tip: Option<i64>,
    pub name: Option<String>,
    pub call: Option<String>,
}

/// Of the copies of a message, the greatest is read.
pub(super) fn fullness(it: ChatMessage<'_>) -> (bool, bool, usize) {
    let metadata = it.metadata();
    let is_billed = metadata.and_then(|it| it.metrics()).is_some();
    (is_billed, metadata.and_then(|it| it.extensions()).is_some(), it.raw().len())
}

pub(super) fn entry(
    it: ChatMessage<'_>,
    id: &str,
    is_prefix: bool,
    out: &Sink<'_>,
) -> Option<Entry> {
    let role = match it.role().as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("tool") => Role::Tool,
        Some("system") => Role::System,
        _ => {
            it.json().note_unknown("message", "role");
            return None;
        }
    };
    let metadata = it.metadata();
    let extensions = metadata.and_then(|it| it.extensions());
    let handoff = extensions.and_then(Extensions::handoff);
    let is_handoff = handoff.is_some_and(|it| it.as_bool() != Some(false));
    let is_input = metadata.and_then(|it| it.is_user_input()) == Some(true);
    let is_typed = role == Role::User && is_input && !is_handoff;
    let written = metadata.and_then(|it| it.created_at());
    let mut message = Message::new(role, id, written);
    message.origin_key =
        it.message_id().filter(|_| !is_prefix).and_then(|id| origin_key(&id, written));
    message.refs.extend(out.reference(it.json()));
    let (text, parts) =
        (|| it.content().map(Content::text).unwrap_or_default(), &mut message.parts);
    match role {
        Role::User if is_typed => prompt(text(), extensions.and_then(Extensions::typed), parts),
        Role::User if out.wants(Detail::Text) => parts.extend(Part::context(text(), None)),
        Role::Assistant if out.wants(Detail::Text) => {
            parts.extend(it.thinking().and_then(|it| Part::reasoning(it.thinking()?.get())));
            parts.extend(Part::text(text()));
        }
        Role::Tool if out.wants(Detail::Full) => {
            parts.push(Part::ToolResult(result(it, text(), extensions)));
        }
        Role::System if out.wants(Detail::Full) => {
            parts.extend(Part::context(text(), is_prefix.then_some("system_prompt")));
        }
        _ => {}
    }
    parts.extend(List::each(it.images()).filter(|_| out.wants(Detail::Full)).map(image));
    for call in List::each(it.tool_calls()) {
        let name = call.name().unwrap_or_default();
        if tools::is_kept(out.cx.detail, tools::category(&name), call.id().as_deref()) {
            let input = call.arguments().map_or_else(RawJson::null, |it| it.to_arguments());
            parts.push(Part::ToolCall(tools::call(call.id().unwrap_or_default(), &name, input)));
        }
    }
    if let Some(metadata) = metadata.filter(|_| role == Role::Assistant) {
        message.model = metadata.generation_model().filter(|it| !it.is_empty()).map(Into::into);
        message.status = metadata.finish_reason().map(|reason| match &*reason {
            "error" => MessageStatus::Error,
            _ => MessageStatus::Complete,
        });
        metadata.metrics().into_iter().for_each(|metrics| bill(metrics, &mut message));
    }
    let subagent = extensions.and_then(|extensions| {
        let tip = extensions.chain_node_id();
        Some(Subagent {
            id: extensions.agent_id().map(Into::into).or_else(|| Some(format!("node-{}", tip?)))?,
            tip,
            name: extensions.profile_name().map(Into::into),
            call: it.tool_call_id().map(Into::into),
        })
    });
    let request =
        metadata.and_then(|it| it.request_id()).filter(|id| !id.is_empty()).map(Into::into);
    let is_summary = extensions.and_then(Extensions::summary).is_some();
    Some(Entry { message, is_typed, is_handoff, is_summary, written, request, subagent })
}

fn prompt(sent: String, blocks: Option<List<'_, Block<'_>>>, parts: &mut Vec<Part>) {
    // Several blocks are pieces around mentions, which only the content has in their places.
    let mut blocks = List::each(blocks).filter(|it| it.kind().is_none_or(|kind| kind != "image"));
    let only = blocks.next().filter(|_| blocks.next().is_none());
    match only
        .and_then(|it| Some(it.text()?.get()))
        .filter(|it| !["", sent.trim()].contains(&it.trim()))
    {
        Some(typed) => parts.extend(Part::text(typed).into_iter().chain(Part::context(sent, None))),
        None => parts.extend(Part::text(sent)),
    }
}

fn image(image: Image<'_>) -> Part {
    let stored = image.base64_data().map(|data| media::from_base64(data, image.mime_type()));
    let uri = image.source_path().map(Into::into);
    Part::Attachment(Attachment { uri, ..stored.unwrap_or_default() })
}

fn result(it: ChatMessage<'_>, text: String, extensions: Option<Extensions<'_>>) -> ToolResult {
    let failed = extensions.and_then(|it| Some(!it.result()?.success()?));
    let mut result = ToolResult::new(it.tool_call_id().unwrap_or_default(), text, failed);
    if let Some(failure) = extensions.and_then(Extensions::failure) {
        let name = failure
            .reason()
            .and_then(|it| it.as_str().or_else(|| Some(it.children().next()?.key())));
        result.status = Some(match name.as_deref() {
            Some("Rejected") => ToolStatus::Denied,
            Some("Canceled") => ToolStatus::Cancelled,
            _ => ToolStatus::Error,
        });
    }
    result.exited(extensions.and_then(|it| it.terminal()?.exit()?.exit_code()));
    result.duration_ms = extensions.and_then(|it| it.timing()?.duration_ms()).map(|ms| ms as u64);
    result
}

fn bill(metrics: Metrics<'_>, message: &mut Message) {
    message.duration_ms = metrics.total_time_ms().map(|ms| ms as u64);
    message.first_token_ms = metrics.ttft_ms().map(|ms| ms as u64);
    let tokens = Tokens {
        input: metrics.input_tokens(),
        cache_read: metrics.cache_read_tokens(),
        cache_write: metrics.cache_creation_tokens(),
        output: metrics.output_tokens(),
        ..Tokens::default()
    };
    let cached = [tokens.cache_read, tokens.cache_write].into_iter().flatten();
    let context_tokens = tokens.input.map(|input| cached.fold(input, u64::saturating_add));
    message.usage.extend((!tokens.is_empty()).then(|| Usage {
        model: message.model.clone(),
        context_tokens,
        ..Usage::new(UsageScope::Call, tokens)
    }));
}

impl Content<'_> {
    fn text(self) -> String {
        match self {
            Self::Text(text) => text.get().into(),
            Self::Blocks(blocks) => {
                let texts: Vec<_> = blocks.iter().filter_map(|it| Some(it.text()?.get())).collect();
                texts.join("\n")
            }
        }
    }
}
