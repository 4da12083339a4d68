use super::{Agent, Evidence, Layout, Root};
use crate::formats::aider::{Aider, LOG_NAME};

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "aider",
    name: "aider",
    layouts: &[Layout::new(
        &Aider,
        &[Root::variable("AIDER_CHAT_HISTORY_FILE", ""), Root::project(LOG_NAME)],
        &[LOG_NAME],
    )],
    generations: "the Markdown log in each project",
    evidence: Evidence::Program("0.86.2"),
}];
