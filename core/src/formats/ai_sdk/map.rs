use super::schema::{self, Block, Media};
use crate::container::json::{Decode, Json, Text};
use crate::formats::support::{media, push_text, tools};
use crate::model::{Attachment, Detail, Part, RawJson, ToolResult, ToolStatus};

/// Adds the parts of a block, as far as `detail` wants them. Prose becomes `text`.
pub(crate) fn push_parts(block: Block<'_>, detail: Detail, parts: &mut Vec<Part>) {
    match block {
        Block::ToolCall(call) => {
            let name = call.tool_name().unwrap_or_default();
            if tools::is_kept(detail, tools::category(&name), call.tool_call_id().as_deref()) {
                let input = call.input().or_else(|| call.args());
                let input = input.map_or_else(RawJson::null, Json::to_arguments);
                let id = call.tool_call_id().unwrap_or_default();
                parts.push(Part::ToolCall(tools::call(id, &name, input)));
            }
        }
        Block::Unknown(json) => {
            let kind = block.note_unknown();
            parts.extend((detail == Detail::Full).then(|| json.to_other(kind)));
        }
        _ if detail == Detail::Summary => {}
        Block::Text(block) => push_text(block.text().map(Text::get), parts),
        Block::Reasoning(block) => {
            parts.extend(block.text().and_then(|text| Part::reasoning(text.get())));
        }
        _ if detail == Detail::Text => {}
        Block::ToolResult(result) => push_result(result, parts),
        Block::Media(media) => parts.push(attachment(media)),
    }
}

fn push_result(result: schema::ToolResult<'_>, parts: &mut Vec<Part>) {
    let output = result.output();
    let kind = output.and_then(|output| output.kind()).unwrap_or_default();
    let value = output.and_then(|it| it.value().or(it.reason().map(Text::json)));
    let value = value.or_else(|| result.result());
    let blocks = value.filter(|_| kind == "content").or_else(|| result.experimental_content());
    let blocks = blocks.into_iter().flat_map(Json::children).filter_map(Block::decode);
    let text = match value.filter(|_| kind != "content") {
        Some(value) => value.as_str().map_or_else(|| value.to_raw_json().to_string(), Into::into),
        None => {
            let texts = blocks.clone().filter_map(|block| match block {
                Block::Text(block) => block.text().map(Text::get),
                _ => None,
            });
            texts.collect::<Vec<_>>().join("\n")
        }
    };
    let failed = kind.starts_with("error") || result.is_error() == Some(true);
    let mut part = ToolResult::new(result.tool_call_id().unwrap_or_default(), text, Some(failed));
    if kind == "execution-denied" {
        part.status = Some(ToolStatus::Denied);
    }
    parts.push(Part::ToolResult(part));
    parts.extend(blocks.filter_map(|block| match block {
        Block::Media(media) => Some(attachment(media)),
        _ => None,
    }));
}

fn attachment(block: Media<'_>) -> Part {
    let media_type = block.media_type().or_else(|| block.mime_type()).map(String::from);
    let content = block.image().or_else(|| block.data());
    let found = match content.and_then(Text::decode) {
        // Base64 has no colon, and a URL has one near its start.
        Some(text) if text.undecoded().iter().take(16).any(|c| *c == b':') => media::from_url(text),
        Some(text) => media::from_base64(text, None::<String>),
        None => {
            let hex = content.and_then(|dump| dump.peek::<Text<'_>>("hex"));
            Attachment {
                size: hex.map(|it| it.undecoded().len() as u64 / 2),
                ..Attachment::default()
            }
        }
    };
    let name = block.filename().map(Into::into);
    Part::Attachment(Attachment { name, media_type: media_type.or(found.media_type), ..found })
}
