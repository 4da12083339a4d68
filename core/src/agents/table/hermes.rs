use super::{Agent, Evidence, Layout, Os, Root};
use crate::formats::hermes::Hermes;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "hermes",
    name: "Hermes Agent",
    layouts: &[Layout::new(
        &Hermes,
        &[
            Root::variable("HERMES_HOME", ""),
            Root::home(".hermes").unless("HERMES_HOME"),
            Root::local("hermes").on(Os::Windows).unless("HERMES_HOME"),
        ],
        &[
            "state.db",
            "sessions/{session_*.json,*.jsonl}",
            "profiles/*/state.db",
            "profiles/*/sessions/{session_*.json,*.jsonl}",
        ],
    )],
    generations: "the database of each profile, transcripts, snapshots",
    evidence: Evidence::Program("0.19.0"),
}];
