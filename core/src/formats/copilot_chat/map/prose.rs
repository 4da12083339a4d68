//! Joins the fragments of an answer into text and reasoning.

use super::edits;
use crate::formats::copilot_chat::{InlineReference, Resource, ResponsePart};
use crate::formats::support::paths;
use crate::model::{Detail, Part};

#[derive(Default)]
pub(super) struct Prose {
    parts: Vec<Part>,
    text: String,
    reasoning: String,
    /// The next text may begin with the fence that closes an edit.
    after_edit: bool,
}

impl Prose {
    /// False for a part that only serves the interface, and is left out.
    pub(super) fn add(&mut self, part: ResponsePart<'_>, detail: Detail) -> bool {
        let text = match part {
            ResponsePart::Markdown(markdown) => markdown.value().map(|text| text.get()),
            ResponsePart::Plain(text) => Some(text.get()),
            ResponsePart::MarkdownContent(wrapper) => {
                wrapper.content().and_then(|label| label.text()).map(|text| text.get())
            }
            ResponsePart::InlineReference(reference) => name(reference).map(Into::into),
            ResponsePart::Thinking(thinking) => {
                self.end_text();
                let before = self.reasoning.len();
                self.reasoning.extend(
                    thinking
                        .value()
                        .into_iter()
                        .flat_map(|value| value.iter())
                        .map(|text| text.get()),
                );
                let closes_block = self.reasoning.len() == before;
                if closes_block {
                    self.end_reasoning();
                }
                return !closes_block;
            }
            // These can stand inside a code block, which they must not split.
            ResponsePart::CodeblockUri(_) | ResponsePart::UndoStop(_) => return false,
            ResponsePart::PrepareToolInvocation(_) | ResponsePart::AutoModeResolution(_) => {
                self.interrupt();
                return false;
            }
            ResponsePart::McpStatus(_)
                if part.tag().is_some_and(|tag| tag == "mcpServersStarting") =>
            {
                return false;
            }
            _ if edits::is_edit(part) => {
                self.edit();
                self.parts.extend(
                    (detail == Detail::Full)
                        .then(|| edits::of(part))
                        .into_iter()
                        .flatten()
                        .map(Part::FileEdit),
                );
                return true;
            }
            _ => {
                self.interrupt();
                let kind = || {
                    part.tag().unwrap_or(
                        if let ResponsePart::FileTree(_) = part { "treeData" } else { "?" }.into(),
                    )
                };
                self.parts.extend((detail == Detail::Full).then(|| part.json().to_other(kind())));
                return true;
            }
        };
        self.end_reasoning();
        self.text.extend(text);
        true
    }

    /// An edit is shown as a code block, whose fences are no prose.
    pub(super) fn edit(&mut self) {
        self.drop_closing_fence();
        let is_open =
            self.text.lines().filter(|line| line.trim_start().starts_with("```")).count() % 2 == 1;
        let last_line = self.text.trim_end().rfind('\n').map_or(0, |at| at + 1);
        if is_open && self.text[last_line..].trim_start().starts_with("```") {
            self.text.truncate(last_line);
        }
        self.interrupt();
        self.after_edit = true;
    }

    fn drop_closing_fence(&mut self) {
        if self.text.is_empty() || !std::mem::take(&mut self.after_edit) {
            return;
        }
        let text = self.text.trim_start();
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        if line.starts_with("```") && line.trim_end().bytes().all(|byte| byte == b'`') {
            self.text = rest.to_owned();
        }
    }

    fn end_text(&mut self) {
        self.drop_closing_fence();
        self.parts.extend(Part::text(std::mem::take(&mut self.text)));
    }

    fn end_reasoning(&mut self) {
        self.parts.extend(Part::reasoning(std::mem::take(&mut self.reasoning)));
    }

    /// Something else comes between.
    pub(super) fn interrupt(&mut self) {
        self.end_reasoning();
        self.end_text();
    }

    pub(super) fn push(&mut self, part: Option<Part>) {
        self.interrupt();
        self.parts.extend(part);
    }

    pub(super) fn take(&mut self) -> Vec<Part> {
        self.interrupt();
        std::mem::take(&mut self.parts)
    }
}

fn name(reference: InlineReference<'_>) -> Option<String> {
    reference.name().map(Into::into).or_else(|| match reference.target()? {
        Resource::Symbol(symbol) => symbol.name().map(Into::into),
        resource => resource.to_path().map(|path| paths::base_name(&path).to_owned()),
    })
}
