//! Blocks to parts, and counts to usage.

use crate::container::json::List;
use crate::formats::deepseek::{self as native, AttachmentBlock, Block};
use crate::model::{Attachment, Part, Tokens, Usage, UsageScope};
use std::path::Path;

pub(super) type Blocks<'a> = Option<List<'a, Block<'a>>>;

/// Adds a part, or continues the last one if that is of its kind.
pub(super) fn join(parts: &mut Vec<Part>, part: Option<Part>) {
    match (parts.last_mut(), part) {
        (Some(Part::Text { text }), Some(Part::Text { text: more }))
        | (Some(Part::Reasoning { text }), Some(Part::Reasoning { text: more }))
        | (Some(Part::Context { text, .. }), Some(Part::Context { text: more, .. })) => {
            text.extend(["\n", &more]);
        }
        (_, part) => parts.extend(part),
    }
}

pub(super) fn text(blocks: Blocks<'_>) -> String {
    let text = |block| if let Block::Text(block) = block { block.text() } else { None };
    List::each(blocks).filter_map(text).map(|text| text.get()).collect::<Vec<_>>().join("\n")
}

/// A block that is neither said nor called. `home` is the agent's folder.
pub(super) fn extra(block: Block<'_>, home: Option<&Path>) -> Option<Part> {
    match block {
        Block::Attachment(block) => attachment(block, home).map(Part::Attachment),
        Block::Unknown(json) => Some(json.to_other(block.note_unknown())),
        _ => None,
    }
}

fn attachment(block: AttachmentBlock<'_>, home: Option<&Path>) -> Option<Attachment> {
    let stored = block.attachment()?;
    let id = stored.attachment_id();
    let file = || {
        let digest = id.as_ref()?.strip_prefix("sha256:");
        let digest = digest.filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        let path = home?.join("attachments/v1/objects").join(digest.get(..2)?).join(digest);
        path.is_file().then(|| path.to_string_lossy().into_owned())
    };
    Some(Attachment {
        name: stored.name().map(String::from),
        media_type: stored.media_type().map(String::from),
        uri: file().or(id.map(String::from)),
        size: stored.bytes(),
        reference: None,
    })
}

#[derive(Clone, Default)]
pub(super) struct Route {
    pub provider: Option<String>,
    pub model: Option<String>,
}

impl Route {
    /// This, with what `stated` says in its place.
    pub(super) fn with(&self, stated: Option<native::Route<'_>>) -> Self {
        let (provider, model) = stated.map_or((None, None), |it| (it.provider(), it.model()));
        Self {
            provider: provider.map(String::from).or_else(|| self.provider.clone()),
            model: model.map(String::from).or_else(|| self.model.clone()),
        }
    }

    pub(super) fn bill(self, tokens: Option<Tokens>) -> Option<Usage> {
        let tokens = tokens.filter(|tokens| !tokens.is_empty())?;
        let cached = [tokens.cache_read, tokens.cache_write].into_iter().flatten();
        let context_tokens = tokens.input.map(|input| cached.fold(input, u64::saturating_add));
        let Self { provider, model } = self;
        Some(Usage { provider, model, context_tokens, ..Usage::new(UsageScope::Call, tokens) })
    }
}

pub(super) fn tokens(usage: native::Usage<'_>) -> Tokens {
    Tokens {
        input: usage.input_tokens(),
        cache_read: usage.cache_read_tokens(),
        cache_write: usage.cache_write_tokens(),
        output: usage.output_tokens(),
        reasoning: usage.reasoning_tokens(),
        ..Tokens::default()
    }
}
