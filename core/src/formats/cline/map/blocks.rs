//! From what a record holds to parts, before its texts are taken apart.

use crate::container::json::Json;
use crate::formats::List;
use crate::formats::anthropic::{self, map::push_parts};
use crate::formats::cline::{ApiMessage, Block, Content, Reasoning, UiMessage, mentions};
use crate::formats::support::{media, tools};
use crate::model::{Attachment, Detail, Message, Part, Role, ToolCategory};

/// One part for each block.
pub(super) fn parts(record: ApiMessage<'_>, detail: Detail) -> Vec<Part> {
    let mut parts = Vec::new();
    let blocks = match record.content() {
        Some(Content::Blocks(blocks)) => Some(blocks),
        Some(Content::Text(text)) if detail >= Detail::Text => {
            return Vec::from_iter(Part::text(text.get()));
        }
        _ => None,
    };
    for block in List::each(blocks) {
        match block {
            Block::Unknown(json) => parts.push(json.to_other(block.note_unknown())),
            _ if detail == Detail::Summary => {}
            Block::Anthropic(anthropic::Block::Text(block)) => {
                parts.extend(block.text().and_then(|text| Part::text(text.get())));
            }
            Block::Anthropic(block) => push_parts(block, detail, &mut parts),
            Block::Reasoning(block) => parts.extend(reasoning(block)),
            Block::Signature(_) => {}
        }
    }
    parts
}

/// Whether a reply may start a subtask, by a native call or by a tag in its text.
pub(super) fn may_delegate(record: ApiMessage<'_>) -> bool {
    let blocks = record.json().get("content").into_iter().flat_map(Json::children);
    let mut names = blocks.filter_map(|block| block.get("name")?.as_str());
    names.any(|name| tools::category(&name) == ToolCategory::Agent)
        || mentions(record.json(), &["new_task", "use_subagents"])
}

pub(super) fn reasoning(block: Reasoning<'_>) -> Option<Part> {
    block.text().and_then(|text| Part::reasoning(text.get())).or_else(|| {
        let summary = List::each(block.summary()).filter_map(|it| Some(it.text()?.get()));
        Part::reasoning(summary.collect::<Vec<_>>().join("\n\n"))
    })
}

pub(super) fn prompt(row: UiMessage<'_>, mut message: Message) -> Message {
    message.role = Role::User;
    message.parts.extend(row.text().and_then(|text| Part::text(text.get())));
    let files = List::each(row.files())
        .map(|path| Attachment { uri: Some(path.into()), ..Attachment::default() });
    message
        .parts
        .extend(List::each(row.images()).map(media::from_url).chain(files).map(Part::Attachment));
    message
}
