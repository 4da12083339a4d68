//! Separates what the person typed from what the client wrapped around it.

use crate::container::json::Text;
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

/// What a line of the client tells about the lines around it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Signal {
    #[default]
    None,
    /// The person stopped the turn.
    Interruption,
    /// The next command is the client's own business.
    Caveat,
    /// The output of a command that the client ran itself.
    LocalOutput,
    /// News from a task or another agent, which starts a turn of its own.
    Notification,
}

/// The content of a user line, without its tool results.
#[derive(Default)]
pub(super) struct Prompt {
    pub parts: Vec<Part>,
    /// Whether the person sent it: words, a command or only an image.
    pub by_person: bool,
    pub signal: Signal,
    name: Option<String>,
    arguments: String,
}

impl Prompt {
    /// The sender of an injected line that names none.
    pub(super) const META: &'static str = "meta";

    /// A line with a `sender` is not the person's, whatever it says.
    pub(super) fn new(content: Content<'_>, sender: Option<&str>, detail: Detail) -> Self {
        let mut prompt = Self::default();
        if let Content::Text(text) = content {
            prompt.add(text, sender, detail);
        }
        let mut after_result = false;
        for block in content.blocks() {
            match block {
                Block::Text(block) => {
                    let Some(text) = block.text() else { continue };
                    // The client's acknowledgement of a tool search.
                    let filler = after_result && text.undecoded() == b"Tool loaded.";
                    prompt.add(text, sender.or(filler.then_some(Self::META)), detail);
                }
                Block::ToolResult(_) => after_result = true,
                _ => {
                    prompt.by_person |= sender.is_none();
                    push_parts(block, detail, &mut prompt.parts);
                }
            }
        }
        prompt
    }

    fn add(&mut self, text: Text<'_>, sender: Option<&str>, detail: Detail) {
        let Some(sender) = sender else { return self.split(&text.get()) };
        let opens = |start: &str| text.undecoded().starts_with(start.as_bytes());
        if sender != Self::META {
            self.signal = Signal::Notification;
        } else if opens("<local-command-caveat>") || opens("Caveat:") {
            self.signal = Signal::Caveat;
        } else if opens("<local-command-std") {
            self.signal = Signal::LocalOutput;
        }
        if detail == Detail::Full {
            self.parts.extend(Part::context(text.get(), Some(sender)));
        }
    }

    /// A slash command as it was typed.
    pub(super) fn command(&self) -> Option<String> {
        let name = self.name.as_ref()?.trim_start_matches('/');
        Some(format!("/{name} {}", self.arguments).trim_end().to_owned())
    }

    fn split(&mut self, text: &str) {
        if text.starts_with("[Request interrupted by user") {
            self.signal = Signal::Interruption;
            return self.parts.extend(Part::context(text, Some("interrupted")));
        }
        let mut rest = text;
        while let Some((tag, whole, inner)) = leading_wrapper(rest.trim_start()) {
            match tag {
                "command-name" => self.name = Some(inner.trim().to_owned()),
                "command-args" => inner.trim().clone_into(&mut self.arguments),
                "local-command-stdout" | "local-command-stderr" => {
                    self.signal = Signal::LocalOutput
                }
                "local-command-caveat" => self.signal = Signal::Caveat,
                "bash-notification" | "task-notification" | "teammate-message" | "tick" => {
                    self.signal = Signal::Notification;
                }
                _ => {}
            }
            self.by_person |= matches!(tag, "command-name" | "bash-input");
            self.parts.extend(Part::context(whole, Some(tag)));
            rest = rest.trim_start()[whole.len()..].trim_start();
            if matches!(tag, "bash-notification" | "task-notification") {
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
        self.typed(rest);
        self.parts.extend(trailing.into_iter().rev());
    }

    /// The person's words make one part, whatever blocks they come in.
    fn typed(&mut self, words: &str) {
        let Some(part) = Part::text(words) else { return };
        self.by_person = true;
        match self.parts.iter_mut().find(|part| part.as_text().is_some()) {
            Some(Part::Text { text }) => text.extend(["\n", words]),
            _ => self.parts.push(part),
        }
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
