use super::{Agent, Evidence, Layout, Root};
use crate::formats::codewhale::CodeWhale;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "codewhale",
    name: "CodeWhale",
    layouts: &[Layout::new(
        &CodeWhale,
        &[
            Root::variable("CODEWHALE_HOME", ""),
            Root::home("{.codewhale,.deepseek}").unless("CODEWHALE_HOME"),
        ],
        &["sessions/*.json"],
    )],
    generations: "sessions with and without a journal, also as DeepSeek-TUI",
    evidence: Evidence::Descriptions,
}];
