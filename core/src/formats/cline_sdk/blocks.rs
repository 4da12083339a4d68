//! From blocks to parts.

use super::{Block, Content, Message, Operation};
use crate::container::json::{Decode, Document, Json};
use crate::formats::anthropic::{self, map::push_parts};
use crate::formats::support::{Sink, edits, media, paths};
use crate::formats::{List, Text};
use crate::model::{Attachment, Detail, EditOp, Part, ToolCategory, ToolResult};

fn blocks(record: Message<'_>) -> (Option<Text<'_>>, impl Iterator<Item = Block<'_>>) {
    match record.content() {
        Some(Content::Blocks(blocks)) => (None, List::each(Some(blocks))),
        Some(Content::Text(text)) => (Some(text), List::each(None)),
        None => (None, List::each(None)),
    }
}

pub(super) fn reply(record: Message<'_>, is_legacy: bool, out: &mut Sink<'_>) -> Vec<Part> {
    let (text, blocks) = blocks(record);
    let mut parts = Vec::from_iter(text.and_then(|text| Part::text(text.get())));
    for block in blocks {
        let delegates =
            || block.json().get("name").is_some_and(|it| it.raw() == b"\"team_run_task\"");
        let detail = if is_legacy || delegates() { Detail::Full } else { out.cx.detail };
        push(block, detail, &mut parts);
    }
    for part in &mut parts {
        let Part::ToolCall(call) = part else { continue };
        if call.name == "team_run_task" {
            call.category = ToolCategory::Agent;
        } else if let Some((server, _)) =
            call.name.split_once("__").filter(|_| call.mcp_server.is_none())
        {
            (call.category, call.mcp_server) = (ToolCategory::Mcp, Some(server.to_owned()));
        } else if call.category == ToolCategory::Edit && out.wants(Detail::Full) {
            let mut edits = edits::of_call(call, out.header.cwd.as_deref());
            // With nothing to replace and no line to insert at, the editor makes a file.
            let inserts = Document::parse(call.input.as_str().into())
                .is_ok_and(|input| input.root().peek::<i64>("insert_line").is_some());
            if let ("editor", false, [edit]) = (&*call.name, inserts, &mut edits[..])
                && edit.old.is_none()
            {
                edit.op = EditOp::Create;
            }
            out.expect_edits(&call.id, edits);
        }
    }
    parts
}

/// One part for each block of a message to the model, and whether it answers a call.
pub(super) fn sent(record: Message<'_>, detail: Detail) -> (Vec<Part>, bool) {
    let (text, blocks) = blocks(record);
    let mut parts = Vec::from_iter(text.and_then(|text| Part::text(text.get())));
    let mut has_results = false;
    for block in blocks {
        has_results |= matches!(block, Block::ToolResult(_));
        match block {
            Block::Anthropic(anthropic::Block::Text(block)) => {
                parts.extend(block.text().and_then(|text| Part::text(text.get())));
            }
            _ => push(block, detail, &mut parts),
        }
    }
    (parts, has_results)
}

fn push(block: Block<'_>, detail: Detail, parts: &mut Vec<Part>) {
    match block {
        Block::Anthropic(block) => push_parts(block, detail, parts),
        Block::Unknown(json) => parts.push(json.to_other(block.note_unknown())),
        _ if detail < Detail::Full => {}
        Block::ToolResult(block) => {
            let id = block.tool_use_id().unwrap_or_default();
            let mut outcome =
                Outcome { failed: block.is_error() == Some(true), ..Outcome::default() };
            let nested = block.content().and_then(nested);
            nested
                .as_ref()
                .map(Document::root)
                .or(block.content())
                .into_iter()
                .for_each(|it| outcome.add(it, 3));
            let mut result = ToolResult::new(id, outcome.texts.join("\n"), Some(outcome.failed));
            result.exited(outcome.exit_code);
            parts.push(Part::ToolResult(result));
            parts.append(&mut outcome.images);
        }
        Block::Image(image) => {
            parts.extend(
                image.data().map(|it| Part::Attachment(media::from_base64(it, image.media_type()))),
            );
        }
        Block::File(file) => {
            let path = file.path();
            let name = path.as_deref().map(|path| paths::base_name(path).to_owned());
            parts.push(Part::Attachment(Attachment {
                name,
                uri: path.map(Into::into),
                ..Attachment::default()
            }));
            parts.extend(file.content().and_then(|text| Part::context(text.get(), Some("file"))));
        }
        Block::Media(json) => parts.push(json.to_other("media")),
    }
}

/// The JSON that a string holds, if it is one of the client's own results.
fn nested(content: Json<'_>) -> Option<Document> {
    let text = content.as_str().filter(|text| text.starts_with(['{', '[']))?;
    let document = Document::parse(text.into_owned().into()).ok()?;
    let root = document.root();
    let first = if root.is_array() { root.children().next()? } else { root };
    let is_own = is_operation(first) || is_failure(root) || is_report(root) || is_text(first);
    is_own.then_some(document)
}

fn is_operation(json: Json<'_>) -> bool {
    json.has("query") && json.has("success")
}

fn is_failure(json: Json<'_>) -> bool {
    json.peek::<Text<'_>>("error").is_some() && json.children().count() == 1
}

/// A subagent's.
fn is_report(json: Json<'_>) -> bool {
    json.has("text") && json.has("finishReason")
}

fn is_text(json: Json<'_>) -> bool {
    json.has("text") && json.get("type").is_some_and(|kind| kind.raw() == b"\"text\"")
}

#[derive(Default)]
struct Outcome {
    texts: Vec<String>,
    images: Vec<Part>,
    failed: bool,
    exit_code: Option<i64>,
}

impl Outcome {
    fn add(&mut self, json: Json<'_>, depth: u8) {
        if let Some(text) = json.as_str() {
            self.texts.extend((!text.is_empty()).then(|| text.into()));
        } else if json.is_array() && depth > 0 {
            json.children().for_each(|child| self.add(child, depth - 1));
        } else if (is_operation(json) || is_failure(json)) && depth > 0 {
            let (operation, before) = (Operation::from(json), self.texts.len());
            operation.result().into_iter().for_each(|result| self.add(result, depth - 1));
            self.failed |= operation.success() != Some(true);
            if let Some(error) = operation.error().map(Text::get) {
                let code = error.strip_prefix("Command exited with code ");
                self.exit_code = self.exit_code.or(code.and_then(|code| code.trim().parse().ok()));
                self.texts.extend((self.texts.len() == before).then(|| error.into()));
            }
        } else if is_text(json) || is_report(json) {
            self.texts.extend(json.peek::<Text<'_>>("text").map(|text| text.get().into()));
        } else if let Some(image @ Block::Image(_)) = Block::decode(json) {
            push(image, Detail::Full, &mut self.images);
        } else if !json.is_null() {
            self.texts.push(json.to_raw_json().to_string());
        }
    }
}
