use super::{Agent, Evidence, Layout, Root};
use crate::formats::copilot_cli::CopilotCli;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "copilot-cli",
    name: "GitHub Copilot CLI",
    layouts: &[Layout::new(
        &CopilotCli,
        &[
            Root::variable("COPILOT_HOME", ""),
            Root::home(".copilot").unless("COPILOT_HOME"),
            Root::state(".copilot").unless("COPILOT_HOME"),
        ],
        &[
            "session-state/*/events.jsonl",
            "session-state/*.jsonl",
            "history-session-state/session_*.json",
        ],
    )],
    generations: "documents, event logs flat and in folders",
    evidence: Evidence::Program("1.0.102"),
}];
