//! What a response said, and what it used.

use crate::container::json::{Json, List, Text};
use crate::formats::muse::schema::{self, Committed, Event};
use crate::formats::support::{Sink, tools};
use crate::model::{Detail, Part, RawJson, Tokens, ToolCategory, Usage};

pub(super) fn parts(out: &mut Sink<'_>, event: Event<'_>, committed: Committed<'_>) -> Vec<Part> {
    let text = committed.text().filter(|_| out.wants(Detail::Text)).map(Text::get);
    let part = if let Event::Reasoning(_) = event { Part::reasoning } else { Part::text };
    let mut parts = Vec::from_iter(text.and_then(part));
    for stored in List::each(committed.tool_calls()) {
        let name = stored.name().unwrap_or_default();
        let category = match &*name {
            "search" => ToolCategory::Search,
            "bash_input" => ToolCategory::Shell,
            name if name.starts_with("subagent_") => ToolCategory::Agent,
            name => tools::category(name),
        };
        let id = stored.call_id().or_else(|| stored.id()).unwrap_or_default();
        if tools::is_kept(out.cx.detail, category, Some(&id)) {
            let input = stored.args().map_or_else(RawJson::null, Json::to_arguments);
            let mut call = tools::call(id, &name, input);
            call.category = category;
            parts.push(Part::ToolCall(call));
        }
    }
    parts
}

pub(super) fn usage(it: schema::Usage<'_>) -> Option<Usage> {
    let tokens = Tokens {
        input: it.input_tokens(),
        cache_read: it.cache_read_tokens().or_else(|| it.cached_tokens()),
        cache_write: it.cache_write_tokens(),
        output: it.output_tokens(),
        reasoning: it.reasoning_tokens(),
        ..Tokens::default()
    };
    (!tokens.is_empty()).then(|| Usage::of_prompt(tokens))
}
