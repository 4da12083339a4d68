//! What was typed, apart from what the client adds.

use crate::container::json::Text;
use crate::formats::grok::{Block, Entry, Image, Meta};
use crate::formats::support::{media, tags};
use crate::model::{Detail, Part};

const QUERY: &str = "user_query";

/// The label of a `!` command.
pub(super) const COMMAND: &str = "bash_command";

/// A prompt that was typed during a turn is stored as the model got it.
pub(super) fn is_wrapped(text: &str) -> bool {
    text.starts_with("The user sent a message while you were working") || tags::opens(text, QUERY)
}

/// Adds a block of a prompt in the updates. `injected` says why the person has not typed it.
pub(super) fn block(
    block: Block<'_>,
    injected: Option<&str>,
    detail: Detail,
    parts: &mut Vec<Part>,
) {
    let Some(text) = block.text().map(Text::get) else {
        if detail == Detail::Full {
            parts.push(Part::Attachment(block.to_attachment()));
            let embedded = block.resource().and_then(|it| it.text());
            parts.extend(embedded.and_then(|text| Part::context(text.get(), Some("resource"))));
        }
        return;
    };
    let meta = block.meta().map(Meta::from);
    let injected = injected.or(meta.and_then(Meta::bash_command).map(|_| COMMAND));
    let shown = meta.and_then(Meta::display_text).and_then(|shown| Part::text(shown.get()));
    match (injected, shown, parts.last_mut()) {
        (Some(_), ..) => parts.extend(Part::context(text, injected)),
        (_, Some(shown), _) => {
            let expansion = Part::context(&*text, None).filter(|_| shown.as_text() != Some(&text));
            parts.extend([shown].into_iter().chain(expansion));
        }
        (_, _, Some(Part::Text { text: earlier })) => earlier.push_str(&text),
        _ => {
            if !(is_wrapped(&text) && tags::unwrap(&text, QUERY, parts)) {
                parts.extend(Part::text(text));
            }
        }
    }
}

/// A user message of the model's context.
pub(super) fn entry(entry: Entry<'_>) -> Vec<Part> {
    let (mut parts, content) = (Vec::new(), entry.message().content());
    let reason = entry.synthetic_reason().filter(|reason| reason != "interjection");
    let text = content.map(|content| content.text()).unwrap_or_default();
    match reason.as_deref() {
        Some("compaction_meta") if !text.starts_with('<') => {
            parts.push(Part::compaction(Some(text)))
        }
        label @ Some(_) => parts.extend(Part::context(text, label)),
        // The preamble's rules can mention the wrapper of a prompt.
        None if tags::opens(&text, "user_info") && !text.trim_end().ends_with("</user_query>") => {
            parts.extend(Part::context(text, Some("user_info")));
        }
        None if text.starts_with("I executed a terminal command: `") => {
            parts.extend(Part::context(text, Some(COMMAND)));
        }
        None if tags::unwrap(&text, QUERY, &mut parts) => {}
        None => tags::peel(&text, &["system-reminder", "image_files"], &mut parts),
    }
    let blocks = content.into_iter().flat_map(|content| content.blocks());
    parts.extend(blocks.filter_map(|block| image(block.json().into())));
    parts.extend(content.into_iter().flat_map(|content| content.attachments()));
    parts
}

pub(super) fn image(image: Image<'_>) -> Option<Part> {
    image.url().map(media::from_url).map(Part::Attachment)
}
