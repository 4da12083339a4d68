use super::schema::{self, Block, Content, Message, Url};
use crate::container::json::List;
use crate::formats::support::{media, tools};
use crate::model::{Detail, Part, RawJson, Tokens, ToolCall, Usage};
use std::borrow::Cow;

impl<'a> Content<'a> {
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block<'a>> {
        List::each(if let Self::Blocks(blocks) = self { Some(blocks) } else { None })
    }

    /// Each piece of prose.
    pub(crate) fn texts(self) -> impl Iterator<Item = Cow<'a, str>> {
        let bare = if let Self::Text(text) = self { Some(text) } else { None };
        let blocks = self.blocks().filter_map(|block| block.text().or_else(|| block.refusal()));
        bare.into_iter().chain(blocks).map(|text| text.get())
    }

    pub(crate) fn text(self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn attachments(self) -> impl Iterator<Item = Part> {
        let url = |block: Block<'a>| match block.image_url()? {
            Url::Bare(url) => Some(url),
            Url::Wrapped(wrapped) => wrapped.url(),
        };
        self.blocks().filter_map(url).map(media::from_url).map(Part::Attachment)
    }
}

/// Absent if `detail` does not want it.
pub(crate) fn call(call: schema::ToolCall<'_>, detail: Detail) -> Option<ToolCall> {
    let function = call.function().unwrap_or(call.flat());
    let name = function.name().unwrap_or_default();
    tools::is_kept(detail, tools::category(&name), call.id().as_deref()).then(|| {
        let input = function.arguments().map_or_else(RawJson::null, |json| json.to_arguments());
        tools::call(call.id().unwrap_or_default(), &name, input)
    })
}

/// Adds the reasoning, prose and calls of a response, as far as `detail` wants them.
pub(crate) fn push_response(message: Message<'_>, detail: Detail, parts: &mut Vec<Part>) {
    if detail >= Detail::Text {
        parts.extend(message.reasoning_content().and_then(|text| Part::reasoning(text.get())));
        parts.extend(message.content().and_then(|content| Part::text(content.text())));
    }
    let calls = List::each(message.tool_calls()).filter_map(|stored| call(stored, detail));
    parts.extend(calls.map(Part::ToolCall));
}

pub(crate) fn usage(usage: schema::Usage<'_>) -> Option<Usage> {
    let prompt = usage.prompt_tokens_details();
    let tokens = Tokens {
        input: usage.prompt_tokens(),
        cache_read: prompt.and_then(|it| it.cached_tokens()).max(usage.prompt_cache_hit_tokens()),
        cache_write: prompt.and_then(|it| it.cache_write_tokens()),
        output: usage.completion_tokens(),
        reasoning: usage.completion_tokens_details().and_then(|it| it.reasoning_tokens()),
        ..Tokens::default()
    };
    (!tokens.is_empty()).then(|| Usage::of_prompt(tokens))
}
