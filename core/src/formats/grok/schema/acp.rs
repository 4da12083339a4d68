//! The updates of the Agent Client Protocol. What stands under `_meta` is up to each agent.

use crate::container::json::{Json, List, Str, Text};
use crate::formats::support::media;
use crate::model::{Attachment, EditOp, FileEdit};

record! {
    /// A piece of a prompt, a reply or a thought.
    pub struct Chunk {
        content: Block<'a>,
        meta: Json<'a> = "_meta",
    }

    /// Text, an image, audio, or a resource that is linked or embedded.
    pub struct Block {
        kind: Str<'a> = "type",
        text: Text<'a>,
        /// Base64.
        data: Text<'a>,
        mime_type: Str<'a> = "mimeType",
        uri: Str<'a>,
        name: Str<'a>,
        resource: Resource<'a>,
        meta: Json<'a> = "_meta",
    }

    /// A file that is embedded in a prompt.
    pub struct Resource {
        uri: Str<'a>,
        mime_type: Str<'a> = "mimeType",
        text: Text<'a>,
        /// Base64.
        blob: Text<'a>,
    }

    /// A call, or what has changed in it.
    pub struct ToolCall {
        tool_call_id: Str<'a> = "toolCallId",
        title: Str<'a>,
        /// Such as `read`, `edit` or `execute`.
        kind: Str<'a>,
        /// `pending`, `in_progress`, `completed` or `failed`.
        status: Str<'a>,
        raw_input: Json<'a> = "rawInput",
        raw_output: Json<'a> = "rawOutput",
        content: List<'a, ToolContent<'a>>,
        locations: List<'a, Json<'a>>,
        meta: Json<'a> = "_meta",
    }

    /// What a call shows: a block, or a diff.
    pub struct ToolContent {
        content: Block<'a>,
        path: Str<'a>,
        old_text: Text<'a> = "oldText",
        new_text: Text<'a> = "newText",
    }
}

impl Block<'_> {
    /// For a block that is not text.
    pub(crate) fn to_attachment(self) -> Attachment {
        let resource = self.resource().unwrap_or_else(|| self.json().into());
        let media_type = resource.mime_type().map(String::from);
        let data = self.data().or(resource.blob()).filter(|data| !data.undecoded().is_empty());
        Attachment {
            name: self.name().map(String::from),
            uri: resource.uri().map(String::from),
            media_type,
            ..data.map(|data| media::from_base64(data, None::<String>)).unwrap_or_default()
        }
    }
}

impl ToolCall<'_> {
    pub(crate) fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        List::each(self.content()).filter_map(ToolContent::content)
    }

    /// The diffs. One that replaces nothing makes a file.
    pub(crate) fn edits(self) -> Vec<FileEdit> {
        let edit = |diff: ToolContent<'_>| {
            let [old, new] =
                [diff.old_text(), diff.new_text()].map(|text| Some(String::from(text?.get())));
            let old = old.filter(|old| !old.is_empty());
            let op = if old.is_some() { EditOp::Update } else { EditOp::Create };
            Some(FileEdit { path: diff.path()?.into(), op, old, new, ..FileEdit::default() })
        };
        List::each(self.content()).filter_map(edit).collect()
    }
}
