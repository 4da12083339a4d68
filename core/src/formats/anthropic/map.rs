use super::schema::{self, Block, Content, Media, ServerToolResult};
use crate::container::base64_size;
use crate::formats::support::{push_text, tools};
use crate::model::{
    Attachment, Detail, Part, RawJson, Tokens, ToolCategory, ToolResult, Usage, UsageScope,
};
use std::borrow::Cow;

impl<'a> Content<'a> {
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block<'a>> + Clone {
        crate::formats::List::each(match self {
            Self::Blocks(blocks) => Some(blocks),
            Self::Text(_) => None,
        })
    }

    /// Each piece of prose.
    pub(crate) fn texts(self) -> impl Iterator<Item = Cow<'a, str>> {
        let bare = if let Self::Text(text) = self { Some(text) } else { None };
        let blocks = self.blocks().filter_map(|block| match block {
            Block::Text(block) => block.text(),
            _ => None,
        });
        bare.into_iter().chain(blocks).map(|text| text.get())
    }

    pub(crate) fn text(self) -> String {
        let joined = self.texts().reduce(|all, next| (all.into_owned() + "\n" + &next).into());
        joined.unwrap_or_default().into_owned()
    }
}

pub(crate) fn usage(usage: schema::Usage<'_>) -> Option<Usage> {
    let tokens = Tokens {
        input: usage.input_tokens(),
        cache_read: usage.cache_read_input_tokens(),
        cache_write: usage.cache_creation_input_tokens(),
        output: usage.output_tokens(),
        reasoning: usage.output_tokens_details().and_then(|details| details.thinking_tokens()),
        ..Tokens::default()
    };
    let tier = usage.speed().filter(|speed| speed != "standard").or_else(|| usage.service_tier());
    (!tokens.is_empty()).then(|| Usage {
        cache_write_1h: usage.cache_creation().and_then(|cache| cache.ephemeral_1h_input_tokens()),
        service_tier: tier.map(Cow::into_owned),
        ..Usage::new(UsageScope::Call, tokens)
    })
}

/// Adds the parts of a block, as far as `detail` wants them. Prose becomes `text`.
pub(crate) fn push_parts(block: Block<'_>, detail: Detail, parts: &mut Vec<Part>) {
    match block {
        Block::ToolUse(tool) => {
            let name = tool.name().unwrap_or_default();
            if tools::is_kept(detail, tools::category(&name), tool.id().as_deref()) {
                let input = tool.input().map_or_else(RawJson::null, |input| input.to_raw_json());
                let mut call = tools::call(tool.id().unwrap_or_default(), &name, input);
                if let Some(server) = tool.server_name() {
                    (call.category, call.mcp_server) = (ToolCategory::Mcp, Some(server.into()));
                }
                parts.push(Part::ToolCall(call));
            }
        }
        Block::Unknown(json) => {
            let kind = block.note_unknown();
            parts.extend((detail == Detail::Full).then(|| json.to_other(kind)));
        }
        _ if detail == Detail::Summary => {}
        Block::Text(block) => push_text(block.text().map(|text| text.get()), parts),
        Block::Thinking(block) => {
            parts.extend(block.thinking().and_then(|text| Part::reasoning(text.get())))
        }
        _ if detail == Detail::Text => {}
        Block::ToolResult(result) => {
            let failed = result.is_error() == Some(true);
            parts.push(Part::ToolResult(ToolResult::new(
                result.tool_use_id().unwrap_or_default(),
                result.content().map(Content::text).unwrap_or_default(),
                Some(failed),
            )));
            let inner = result.content().into_iter().flat_map(Content::blocks);
            for block in inner {
                match block {
                    Block::Text(_) | Block::ToolResult(_) => {}
                    // What a tool has put out is no call of this session.
                    Block::ToolUse(it) => parts.push(it.json().to_other("tool_use")),
                    _ => push_parts(block, detail, parts),
                }
            }
        }
        Block::ServerToolResult(result) => parts.push(server_result(result)),
        Block::Media(media) => parts.push(attachment(media)),
        Block::Marker(json) => parts.push(json.to_other(block.tag().unwrap_or_default())),
    }
}

fn server_result(result: ServerToolResult<'_>) -> Part {
    let failed = result.content().is_some_and(|content| content.has("error_code"));
    let text =
        result.content().map(|content| content.to_raw_json().to_string()).unwrap_or_default();
    Part::ToolResult(ToolResult::new(result.tool_use_id().unwrap_or_default(), text, Some(failed)))
}

fn attachment(media: Media<'_>) -> Part {
    let source = media.source();
    let encoded = source.filter(|source| source.kind().is_none_or(|kind| kind == "base64"));
    let data = encoded.and_then(|source| source.data());
    Part::Attachment(Attachment {
        name: media.title().map(Cow::into_owned),
        media_type: source.and_then(|source| source.media_type()).map(Cow::into_owned),
        uri: source.and_then(|source| source.url()).map(Cow::into_owned),
        size: data.map(|data| base64_size(data.undecoded())),
        reference: data.and_then(|data| data.json().reference()),
    })
}
