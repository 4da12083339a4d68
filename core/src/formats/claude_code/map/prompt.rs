//! Separates what the person typed from what the client wrapped around it.

use crate::formats::anthropic::{Block, Content, map::push_parts};
use crate::model::{Detail, Part};

const WRAPPERS: &[&str] = &[
    "bash-input",
    "bash-notification",
    "bash-stderr",
    "bash-stdout",
    "command-args",
    "command-contents",
    "command-message",
    "command-name",
    "goal",
    "ide_diagnostics",
    "ide_opened_file",
    "ide_selection",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "session-start-hook",
    "skill-format",
    "system-reminder",
    "task-notification",
    "teammate-message",
    "tick",
    "user-memory-input",
    "user-prompt-submit-hook",
];

/// The content of a user line, without its tool results.
#[derive(Default)]
pub(super) struct Prompt {
    pub parts: Vec<Part>,
    /// Whether the person sent it: words, a command or only an image.
    pub by_person: bool,
    pub interrupts: bool,
    /// Whether it is the output of a command that the client ran itself.
    pub local_output: bool,
    name: Option<String>,
    arguments: String,
}

impl Prompt {
    /// `injected` labels a line that is the client's whatever it says.
    pub(super) fn new(content: Content<'_>, injected: Option<&str>, detail: Detail) -> Self {
        let mut prompt = Self::default();
        let text = |prompt: &mut Self, text: crate::formats::Text<'_>| match injected {
            None => prompt.split(&text.get()),
            Some(_) if detail == Detail::Full => {
                prompt.parts.extend(Part::context(text.get(), injected))
            }
            Some(_) => {}
        };
        if let Content::Text(bare) = content {
            text(&mut prompt, bare);
        }
        for block in content.blocks() {
            match block {
                Block::Text(block) => {
                    block.text().into_iter().for_each(|inner| text(&mut prompt, inner))
                }
                Block::ToolResult(_) => {}
                _ => {
                    prompt.by_person |= injected.is_none();
                    push_parts(block, detail, &mut prompt.parts);
                }
            }
        }
        prompt
    }

    /// A slash command as it was typed.
    pub(super) fn command(&self) -> Option<String> {
        let name = self.name.as_ref()?.trim_start_matches('/');
        Some(format!("/{name} {}", self.arguments).trim_end().to_owned())
    }

    fn split(&mut self, text: &str) {
        if text.starts_with("[Request interrupted by user") {
            self.interrupts = true;
            return self.parts.extend(Part::context(text, Some("interrupted")));
        }
        let mut rest = text;
        while let Some((tag, whole, inner)) = leading_wrapper(rest.trim_start()) {
            match tag {
                "command-name" => self.name = Some(inner.trim().to_owned()),
                "command-args" => inner.trim().clone_into(&mut self.arguments),
                "local-command-stdout" | "local-command-stderr" => self.local_output = true,
                _ => {}
            }
            self.by_person |= matches!(tag, "command-name" | "bash-input");
            self.parts.extend(Part::context(whole, Some(tag)));
            rest = rest.trim_start()[whole.len()..].trim_start();
            if tag == "task-notification" {
                // The client follows it with advice for the model.
                return self.parts.extend(Part::context(rest, Some(tag)));
            }
        }
        let mut trailing = Vec::new();
        while rest.trim_end().ends_with("</system-reminder>")
            && let Some(start) = rest.rfind("\n<system-reminder>")
        {
            trailing.extend(Part::context(rest[start..].trim(), Some("system-reminder")));
            rest = rest[..start].trim_end();
        }
        let typed = Part::text(rest);
        self.by_person |= typed.is_some();
        self.parts.extend(typed.into_iter().chain(trailing.into_iter().rev()));
    }
}

/// The tag, the whole element and its content. An element that is never closed takes all the text.
fn leading_wrapper(text: &str) -> Option<(&'static str, &str, &str)> {
    let after = text.strip_prefix('<')?;
    let opens =
        |tag: &&&str| after.strip_prefix(**tag).is_some_and(|rest| rest.starts_with(['>', ' ']));
    let tag = *WRAPPERS.iter().find(opens)?;
    let closing = format!("</{tag}>");
    let Some(close) = text.find(&closing) else { return Some((tag, text, "")) };
    let inner = text[..close].split_once('>').map_or("", |(_, inner)| inner);
    Some((tag, &text[..close + closing.len()], inner))
}
