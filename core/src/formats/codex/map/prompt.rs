//! Separates what the person typed from what the client sends in their name.

use crate::container::json::List;
use crate::formats::openai_responses::{Content, Message, Passthrough};
use crate::model::Part;

/// Elements that the client is known to write.
const INJECTED_TAGS: &[&str] = &[
    "environment_context",
    "goal_context",
    "hook_prompt",
    "image",
    "permissions",
    "recommended_plugins",
    "skill",
    "subagent_notification",
    "turn_aborted",
    "user_action",
    "user_instructions",
    "user_shell_command",
];

/// How its untagged texts start, and their labels.
const INJECTED_STARTS: &[(&str, &str)] = &[
    ("# AGENTS.md instructions", "AGENTS.md"),
    ("Warning: apply_patch was requested via ", "warning"),
    ("Warning: The maximum number of unified exec", "warning"),
    ("Warning: Your account was flagged", "warning"),
];

/// What events say of a user item.
#[derive(Clone, Copy)]
pub(super) enum Evidence<'a> {
    /// This is the prompt.
    Typed(&'a str),
    /// A prompt would have had an event, and this has none.
    Against,
    None,
}

/// The text of one block of a user item.
#[derive(Clone)]
pub(super) struct Block {
    text: String,
    /// Where new builds say it comes from, such as `user.text`.
    kind: Option<String>,
}

pub(super) fn blocks(item: Message<'_>) -> Vec<Block> {
    let Some(content) = item.content() else {
        return Vec::new();
    };
    if let Content::Text(text) = content {
        return vec![Block::new(text.get())];
    }
    let kinds = item.passthrough().and_then(Passthrough::content_item_kinds);
    let mut kinds = List::each(kinds.filter(|kinds| kinds.len() == content.blocks().count()));
    let blocks = content.blocks().filter_map(|block| {
        let kind = kinds.next().filter(|kind| kind != "unknown");
        Some(Block { text: block.text()?.get().into(), kind: kind.map(Into::into) })
    });
    blocks.collect()
}

impl Block {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: None }
    }

    /// The name of the element that the text opens with.
    fn tag(&self) -> Option<&str> {
        let rest = self.text.trim_start().strip_prefix('<')?.trim_start_matches('/');
        Some(&rest[..rest.find(['>', ' '])?]).filter(|tag| !tag.is_empty())
    }

    /// The name of the element, if the text is one from start to end.
    fn element(&self) -> Option<&str> {
        let closing = self.text.trim_end().strip_suffix('>')?.rsplit_once("</")?.1;
        self.tag().filter(|tag| *tag == closing)
    }

    /// A label, if the text looks like the client's.
    pub(super) fn injected(&self) -> Option<&str> {
        let start = INJECTED_STARTS.iter().find(|(start, _)| self.text.starts_with(start));
        (start.map(|(_, label)| *label))
            .or_else(|| self.tag().filter(|tag| INJECTED_TAGS.contains(tag)))
            // New ones keep coming. HTML, which people paste, has no underscores.
            .or_else(|| self.element().filter(|name| name.contains('_')))
            .or_else(|| self.kind.as_deref().filter(|kind| !kind.starts_with("user.")))
    }

    /// The text, unless it looks like the client's.
    pub(super) fn plain_text(&self) -> Option<&str> {
        self.injected().is_none().then_some(&self.text)
    }

    /// Whether this is the prompt that an event gives, a piece of it, or it in a wrapper.
    pub(super) fn says(&self, typed: &str) -> bool {
        let (text, typed) = (self.text.trim(), typed.trim());
        let overlaps = || !text.is_empty() && (text.contains(typed) || typed.contains(text));
        text == typed || (self.injected().is_none() && overlaps())
    }

    /// The working directory, which the oldest rollouts give only here.
    pub(super) fn cwd(&self) -> Option<&str> {
        self.tag().filter(|tag| *tag == "environment_context")?;
        match self.text.split_once("<cwd>") {
            Some((_, rest)) => Some(rest.split_once("</cwd>")?.0),
            None => self.text.split_once("Current working directory: ")?.1.lines().next(),
        }
    }

    pub(super) fn push_parts(&self, evidence: Evidence<'_>, parts: &mut Vec<Part>) {
        let label = self.injected();
        let is_typed = match evidence {
            // Some builds send the event for their own context too.
            _ if matches!(self.element(), Some("environment_context" | "user_instructions")) => {
                false
            }
            Evidence::Typed(typed) => self.says(typed),
            Evidence::Against => label.is_none() && self.kind.is_some(),
            Evidence::None => label.is_none(),
        };
        if !is_typed {
            parts.extend(Part::context(&self.text, label));
        } else if let Some((wrapper, request)) = split_request(&self.text) {
            parts.extend(Part::context(wrapper, Some("ide")));
            parts.extend(Part::text(request.trim()));
        } else {
            parts.extend(Part::text(&self.text));
        }
    }
}

/// The IDE extension and the desktop app put their context above the request.
fn split_request(text: &str) -> Option<(&str, &str)> {
    let first = text.trim_start().lines().next().filter(|line| line.starts_with(['#', '<']))?;
    let after = |heading: &str| text.find(heading).map(|at| text.split_at(at + heading.len()));
    // A person might write the shorter heading, so it needs a start like the client's too.
    let is_clients = first.starts_with('<') || first.ends_with(':');
    after("## My request for Codex:").or_else(|| after("\n## My request:").filter(|_| is_clients))
}
