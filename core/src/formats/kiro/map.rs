//! What the stores have in common.

use super::{Charge, CommandOutput, Content, Image};
use crate::container::json::{Json, List, Text};
use crate::formats::support::{Sink, edits, media, origin_key, tags, tools};
use crate::model::{
    Attachment, Cost, Detail, EditOp, Message, Part, RawJson, Role, Timestamp, Tokens,
    ToolCategory, ToolResult, ToolStatus, Usage, UsageScope,
};

/// A message under the vendor's id, or else under its number.
pub(super) fn message(
    out: &Sink<'_>,
    role: Role,
    (id, number): (Option<&str>, u64),
    time: Option<Timestamp>,
    json: Json<'_>,
) -> Message {
    Message {
        native_id: id.map(Into::into),
        origin_key: id.and_then(|id| origin_key(id, time)),
        refs: out.reference(json).into_iter().collect(),
        ..Message::new(role, id.map_or_else(|| number.to_string(), Into::into), time)
    }
}

impl Content<'_> {
    pub(super) fn text(self) -> String {
        match self {
            Self::Text(text) => text.get().into(),
            Self::Blocks(blocks) => {
                blocks.iter().filter_map(|it| it.text()).map(Text::get).collect()
            }
        }
    }

    pub(super) fn prompt(self, parts: &mut Vec<Part>) {
        tags::peel(&self.text(), &["EnvironmentContext", "steering-reminder"], parts);
        if let Self::Blocks(blocks) = self {
            let urls = blocks.iter().filter_map(|block| block.image_url()?.url());
            parts.extend(urls.map(media::from_url).map(Part::Attachment));
        }
    }
}

pub(super) fn image(image: Image<'_>) -> Part {
    let bytes = image.source().and_then(|source| source.children().find(|it| it.is_array()));
    Part::Attachment(Attachment {
        media_type: image.format().map(|format| format!("image/{}", format.to_lowercase())),
        size: bytes.map(|bytes| bytes.children().count() as u64),
        reference: bytes.and_then(Json::reference),
        ..Attachment::default()
    })
}

pub(super) fn category(name: &str) -> ToolCategory {
    match name {
        "append" | "delete" => ToolCategory::Edit,
        "readCode" | "read_code" => ToolCategory::Read,
        "search" => ToolCategory::Search,
        "execute_pwsh" | "controlProcess" | "getProcessOutput" => ToolCategory::Shell,
        "remote_web_search" => ToolCategory::Web,
        _ => tools::category(name),
    }
}

/// Absent if the detail level does not want it.
pub(super) fn call(
    out: &mut Sink<'_>,
    id: &str,
    name: &str,
    input: Option<Json<'_>>,
) -> Option<Part> {
    let category = category(name);
    tools::is_kept(out.cx.detail, category, Some(id)).then_some(())?;
    let mut call = tools::call(id, name, input.map_or_else(RawJson::null, Json::to_arguments));
    call.category = category;
    if category == ToolCategory::Edit && out.wants(Detail::Full) {
        let mut edits = edits::of_call(&call, out.header.cwd.as_deref());
        // One tool creates and changes files, as its `command` says.
        if input.and_then(|it| it.get("command")?.raw_str()) == Some(b"create") {
            edits.iter_mut().for_each(|edit| edit.op = EditOp::Create);
        }
        out.expect_edits(id, edits);
    }
    Some(Part::ToolCall(call))
}

/// A result of the CLI, from pieces that are strings or any JSON.
pub(super) fn result<'a>(
    id: &str,
    status: Option<&str>,
    pieces: impl Iterator<Item = Json<'a>>,
) -> Part {
    let mut result = ToolResult::new(id, "", status.map(|it| !it.eq_ignore_ascii_case("success")));
    let mut texts = Vec::new();
    for piece in pieces {
        let command = CommandOutput::from(piece);
        if piece.has("stdout")
            && let Some(status) = command.exit_status()
        {
            texts.extend([command.stdout(), command.stderr()].into_iter().flatten().map(Text::get));
            match status.rsplit(' ').next().and_then(|code| code.parse().ok()) {
                Some(code) if !status.starts_with("signal") => result.exited(Some(code)),
                _ => result.status = Some(ToolStatus::Error),
            }
        } else {
            texts.push(piece.as_str().unwrap_or_else(|| piece.to_raw_json().to_string().into()));
        }
    }
    texts.retain(|text| !text.is_empty());
    result.text = texts.join("\n");
    if result.status == Some(ToolStatus::Error) && result.exit_code.is_none() {
        if result.text.contains("cancelled by the user") {
            result.status = Some(ToolStatus::Cancelled);
        } else if result.text.contains("denied by the user") {
            result.status = Some(ToolStatus::Denied);
        }
    }
    Part::ToolResult(result)
}

/// What a turn cost.
pub(super) fn credits(charges: Option<List<'_, Charge<'_>>>, model: Option<&str>) -> Option<Usage> {
    let mut tokens = Tokens::default();
    for charge in List::each(charges) {
        let unit = charge.unit_plural().or_else(|| charge.unit()).map(|it| it.to_lowercase());
        let unit = unit.as_deref().filter(|unit| *unit != "credit").unwrap_or("credits");
        let costs = charge.value().or_else(|| charge.usage()).map(|it| Cost::new(it, unit));
        tokens += &Tokens { costs: costs.into_iter().collect(), ..Tokens::default() };
    }
    let model = model.map(Into::into);
    (!tokens.is_empty()).then(|| Usage { model, ..Usage::new(UsageScope::Turn, tokens) })
}
