//! What single items hold.

use super::{CallResult, ProviderData, prompt};
use crate::container::json::{Json, List};
use crate::formats::openai_chat;
use crate::formats::openai_responses::Content;
use crate::formats::support::{media, tools};
use crate::model::{Cost, Part, Role, Tokens, ToolCategory, ToolResult, Usage};

/// The parts and the role of a message that is not the model's.
pub(super) fn said(
    stored: super::Message<'_>,
    just_compacted: bool,
    parts: &mut Vec<Part>,
) -> Role {
    let (data, content) = (stored.envelope().provider_data(), stored.content());
    let is_user = stored.role().is_none_or(|role| role == "user");
    let label = data.and_then(injected).or((!is_user).then_some("system"));
    let whole = || content.map(|content| content.join("\n")).unwrap_or_default();
    match label {
        Some("summary") if !just_compacted => {
            parts.push(Part::compaction(Some(whole())));
            return Role::System;
        }
        Some(label) => parts.extend(Part::context(whole(), Some(label))),
        None => content
            .into_iter()
            .flat_map(Content::texts)
            .for_each(|it| prompt::push(&it.get(), parts)),
    }
    parts.extend(content.into_iter().flat_map(attachments));
    if is_user { Role::User } else { Role::System }
}

fn injected(data: ProviderData<'_>) -> Option<&'static str> {
    let is_set = |json: Option<Json<'_>>| json.is_some_and(|it| it.as_bool() != Some(false));
    let compacts = data.is_compact_internal() == Some(true)
        || is_set(data.compact_type())
        || data.agent().is_some_and(|agent| agent == "compact");
    [
        (data.is_summary() == Some(true) || data.is_compacted() == Some(true), "summary"),
        (compacts, "compact"),
        (is_set(data.teammate_message()), "teammate-message"),
        (data.skip_run() == Some(true) || data.is_meta() == Some(true), "meta"),
    ]
    .into_iter()
    .find_map(|(holds, label)| holds.then_some(label))
}

fn attachments(content: Content<'_>) -> impl Iterator<Item = Part> {
    let images = content.blocks().filter(|block| {
        block.image_url().is_none() && block.kind().is_some_and(|kind| kind.contains("image"))
    });
    content.attachments().chain(images.map(|block| {
        let inline = block.json().peek("image").map(media::from_url);
        Part::Attachment(inline.unwrap_or_default())
    }))
}

pub(super) fn result(stored: CallResult<'_>, parts: &mut Vec<Part>) {
    let text = stored.output().map(|output| output.join("\n")).unwrap_or_default();
    let failed = stored.envelope().status().map(|status| status != "completed");
    let mut result = ToolResult::new(stored.call_id().unwrap_or_default(), text, failed);
    let last = result.text.lines().rev().take(4).find_map(|line| line.strip_prefix("Exit Code: "));
    if stored.name().is_none_or(|name| tools::category(&name) == ToolCategory::Shell)
        && let Some(code) = last.and_then(|code| code.trim().parse().ok())
    {
        result.exited(Some(code));
    }
    parts.push(Part::ToolResult(result));
    parts.extend(stored.output().into_iter().flat_map(attachments));
}

pub(super) fn usage(data: ProviderData<'_>) -> Option<Usage> {
    let (raw, plain) = (data.raw_usage(), data.usage());
    let mut tokens = match raw.and_then(|raw| Some((raw, openai_chat::map::usage(raw.chat())?))) {
        Some((raw, Usage { tokens, context_tokens, .. })) => Tokens {
            input: context_tokens,
            cache_read: tokens.cache_read.max(raw.cache_read_input_tokens()),
            cache_write: tokens.cache_write.max(raw.cache_creation_input_tokens()),
            ..tokens
        },
        None => plain.map_or_else(Tokens::default, |usage| {
            let cached =
                List::each(usage.input_tokens_details()).filter_map(|it| it.cached_tokens());
            let thought =
                List::each(usage.output_tokens_details()).filter_map(|it| it.reasoning_tokens());
            Tokens {
                input: usage.input_tokens(),
                cache_read: cached.reduce(u64::saturating_add).max(usage.cache_read_input_tokens()),
                output: usage.output_tokens(),
                reasoning: thought.reduce(u64::saturating_add),
                ..Tokens::default()
            }
        }),
    };
    tokens.costs.extend(raw.and_then(|raw| raw.credit()).map(|it| Cost::new(it, "credits")));
    (!tokens.is_empty()).then(|| Usage::of_prompt(tokens))
}
