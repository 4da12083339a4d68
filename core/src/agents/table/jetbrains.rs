use super::{Agent, Evidence, Layout, Root};
use crate::formats::jetbrains::JetBrains;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "jetbrains",
    name: "JetBrains AI Assistant",
    layouts: &[Layout::new(
        &JetBrains,
        &[Root::config("JetBrains")],
        &["*/workspace/*.xml", "*/aia-task-history/*.events"],
    )],
    generations: "workspace XML and event logs of 2025.1 to 2026.2",
    evidence: Evidence::Descriptions,
}];
