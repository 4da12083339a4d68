//! Joins the fragments of an answer into text and reasoning.

use super::edits;
use crate::formats::copilot_chat::{InlineReference, Resource, ResponsePart, Thinking};
use crate::formats::support::paths;
use crate::model::{Detail, Part};

#[derive(Default)]
pub(super) struct Prose {
    parts: Vec<Part>,
    text: String,
    reasoning: String,
    /// The fence that opens an edit was dropped, and the one that closes it is still to come.
    in_edit: bool,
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
            ResponsePart::Thinking(thinking) => return self.think(thinking),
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
                if detail == Detail::Full {
                    self.parts.extend(edits::of(part).into_iter().map(Part::FileEdit));
                }
                return true;
            }
            _ => {
                self.interrupt();
                if detail == Detail::Full {
                    let untagged =
                        if matches!(part, ResponsePart::FileTree(_)) { "treeData" } else { "?" };
                    self.parts.push(part.json().to_other(part.tag().unwrap_or(untagged.into())));
                }
                return true;
            }
        };
        self.end_reasoning();
        self.text.extend(text);
        true
    }

    /// An empty part closes a block of reasoning, and leaves the text around it whole.
    fn think(&mut self, thinking: Thinking<'_>) -> bool {
        let pieces = thinking.value().into_iter().flat_map(|value| value.iter());
        let before = self.reasoning.len();
        self.reasoning.extend(pieces.map(|text| text.get()));
        let has_words = self.reasoning.len() > before;
        if has_words {
            self.end_text();
        } else {
            self.end_reasoning();
        }
        has_words
    }

    /// An edit is shown as an empty code block, whose fences are no prose. The edit stands between
    /// them, or after both.
    pub(super) fn edit(&mut self) {
        self.drop_closing_fence();
        let is_open = self.text.lines().filter(|line| is_fence(line)).count() % 2 == 1;
        let without_one = without_last_fence(&self.text);
        let kept = if is_open { without_one } else { without_one.and_then(without_last_fence) };
        if let Some(length) = kept.map(str::len) {
            self.text.truncate(length);
            self.in_edit = is_open;
        }
        self.end_reasoning();
        self.push_text();
    }

    fn drop_closing_fence(&mut self) {
        let text = self.text.trim_start();
        if text.is_empty() || !std::mem::take(&mut self.in_edit) {
            return;
        }
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        if is_fence(line) && line.trim_end().bytes().all(|byte| byte == b'`') {
            self.text = rest.to_owned();
        }
    }

    fn end_text(&mut self) {
        self.drop_closing_fence();
        self.push_text();
    }

    /// Fences alone are left of an edit that was cancelled, or that a call cut in two.
    fn push_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        let is_bare = |line: &str| line.trim().trim_matches('`').is_empty();
        if !text.lines().all(is_bare) {
            self.parts.extend(Part::text(text));
        }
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

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// The text before its last line, if that is a fence.
fn without_last_fence(text: &str) -> Option<&str> {
    let start = text.trim_end().rfind('\n').map_or(0, |at| at + 1);
    is_fence(&text[start..]).then(|| &text[..start])
}

fn name(reference: InlineReference<'_>) -> Option<String> {
    reference.name().map(Into::into).or_else(|| match reference.target()? {
        Resource::Symbol(symbol) => symbol.name().map(Into::into),
        resource => resource.to_path().map(|path| paths::base_name(&path).to_owned()),
    })
}
