//! The content of messages to parts.

use crate::container::json::{List, Str, Text};
use crate::formats::pi::{Block, Content, CustomMessage, Execution, Image, SystemMessage};
use crate::formats::support::{media, tags, tools};
use crate::model::{Attachment, Detail, Part, RawJson, ToolCategory};
use std::borrow::Cow;

fn blocks<'a>(content: Option<Content<'a>>) -> impl Iterator<Item = Block<'a>> {
    List::each(match content {
        Some(Content::Blocks(blocks)) => Some(blocks),
        _ => None,
    })
}

/// All prose, with a line break between blocks.
pub(super) fn text(content: Option<Content<'_>>) -> Cow<'_, str> {
    if let Some(Content::Text(text)) = content {
        return text.get();
    }
    let texts = blocks(content).filter_map(|block| match block {
        Block::Text(block) => block.text().map(Text::get),
        _ => None,
    });
    texts.reduce(|all, next| (all.into_owned() + "\n" + &next).into()).unwrap_or_default()
}

pub(super) fn category(tool: &str) -> ToolCategory {
    match tool {
        "eval" | "ipython" | "python" => ToolCategory::Shell,
        "get_subagent_result" | "steer_subagent" => ToolCategory::Agent,
        _ => tools::category(tool),
    }
}

pub(super) fn reply(content: Option<Content<'_>>, detail: Detail, parts: &mut Vec<Part>) {
    if let Some(Content::Text(text)) = content.filter(|_| detail >= Detail::Text) {
        parts.extend(Part::text(text.get()));
    }
    for block in blocks(content) {
        match (block, parts.last_mut()) {
            (Block::Text(_), _) if detail == Detail::Summary => {}
            (Block::Text(block), Some(Part::Text { text })) => {
                text.push_str(&block.text().map(Text::get).unwrap_or_default());
            }
            (Block::Text(block), _) => {
                parts.extend(block.text().and_then(|it| Part::text(it.get())))
            }
            // The sink drops what is not wanted, but only this keeps two texts apart.
            _ if detail == Detail::Text => push(block, Detail::Full, parts),
            _ => push(block, detail, parts),
        }
    }
}

/// Adds what is not prose.
pub(super) fn media(content: Option<Content<'_>>, detail: Detail, parts: &mut Vec<Part>) {
    blocks(content).for_each(|block| push(block, detail, parts));
}

fn push(block: Block<'_>, detail: Detail, parts: &mut Vec<Part>) {
    match block {
        Block::ToolCall(call) => {
            let name = call.name().unwrap_or_default();
            let category = category(&name);
            if tools::is_kept(detail, category, call.id().as_deref()) {
                let input = call.arguments().map_or_else(RawJson::null, |it| it.to_arguments());
                let mut call = tools::call(call.id().unwrap_or_default(), &name, input);
                call.category = category;
                parts.push(Part::ToolCall(call));
            }
        }
        Block::Unknown(json) => {
            let kind = block.note_unknown();
            parts.extend((detail == Detail::Full).then(|| json.to_other(kind)));
        }
        Block::Thinking(it) if detail >= Detail::Text && it.redacted() != Some(true) => {
            parts.extend(it.thinking().and_then(|text| Part::reasoning(text.get())));
        }
        Block::Image(image) if detail == Detail::Full => parts.push(attachment(image)),
        Block::Provider(json) if detail == Detail::Full => {
            parts.push(json.to_other(block.tag().unwrap_or_default()));
        }
        _ => {}
    }
}

fn attachment(image: Image<'_>) -> Part {
    let media_type = image.mime_type().map(String::from);
    Part::Attachment(match image.data() {
        Some(data) if !data.undecoded().starts_with(b"blob:") => {
            media::from_base64(data, media_type)
        }
        blob => {
            Attachment { media_type, uri: blob.map(|it| it.get().into()), ..Attachment::default() }
        }
    })
}

/// pi puts a skill in the place of its command, and `@file` arguments before the typed words.
pub(super) fn prompt(text: &str, parts: &mut Vec<Part>) {
    let mut rest = text;
    while rest.starts_with("<file name=\"")
        && let Some(file) = tags::find(rest, "file")
    {
        let (file, after) = rest.split_at(file.outer.end);
        parts.extend(Part::context(file, Some("file")));
        rest = after.trim_start();
    }
    let name = rest.strip_prefix("<skill name=\"").and_then(|it| it.split_once("\" location=\""));
    match name.zip(tags::find(rest, "skill")) {
        Some(((name, _), skill)) => {
            let (skill, arguments) = rest.split_at(skill.outer.end);
            parts.extend(Part::context(skill, Some("skill")));
            parts.extend(Part::text(skill_command(name, arguments)));
        }
        None => parts.extend(Part::text(rest)),
    }
}

fn skill_command(name: &str, arguments: &str) -> String {
    format!("/skill:{name} {}", arguments.trim()).trim_end().to_owned()
}

/// What was typed, where omp stores a skill's command as an extension's message.
pub(super) fn typed_skill(message: CustomMessage<'_>) -> Option<Part> {
    if message.custom_type()? != "skill-prompt" || message.attribution().as_deref() == Some("agent")
    {
        return None;
    }
    let details = message.details()?;
    let text = |key| details.peek::<Str<'_>>(key);
    let rebuilt = || Some(skill_command(&text("name")?, &text("args").unwrap_or_default()));
    Part::text(text("prompt").map(String::from).or_else(rebuilt)?)
}

pub(super) fn injected(
    content: Option<Content<'_>>,
    label: Option<&str>,
    detail: Detail,
    parts: &mut Vec<Part>,
) {
    if detail == Detail::Full {
        parts.extend(Part::context(text(content), label));
    }
    media(content, detail, parts);
}

pub(super) fn sections(message: SystemMessage<'_>) -> impl Iterator<Item = Part> {
    let sections = message.sections().into_iter().flat_map(|sections| sections.iter());
    sections.filter_map(|(name, text)| Part::context(text.get(), Some(&name)))
}

pub(super) fn execution(run: Execution<'_>, role: Option<&str>) -> Option<Part> {
    let texts = [run.command().or_else(|| run.code()), run.output()];
    let texts: Vec<_> = texts.into_iter().flatten().map(Text::get).collect();
    Part::context(texts.join("\n"), role)
}
