use super::{Agent, Evidence, Layout, Root};
use crate::formats::command_code::CommandCode;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "command-code",
    name: "Command Code",
    layouts: &[Layout::new(&CommandCode, &[Root::home(".commandcode")], &["projects/*/*.jsonl"])],
    generations: "flat versions 1 and 2, the tree of version 3",
    evidence: Evidence::Descriptions,
}];
