use super::{Agent, Evidence, Layout, Root};
use crate::formats::gemini::Gemini;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "gemini",
    name: "Gemini CLI",
    layouts: &[Layout::new(
        &Gemini,
        // The second of each is the store of the macOS sandbox.
        &[
            Root::variable("GEMINI_CLI_HOME", "{.gemini,.cache/.gemini}"),
            Root::home("{.gemini,.cache/.gemini}").unless("GEMINI_CLI_HOME"),
        ],
        &["tmp/*/chats/{session-*,*/*}.{json,jsonl}", "tmp/*/logs.json"],
    )],
    generations: "documents, logs with snapshots and patches, `logs.json`, checkpoints",
    evidence: Evidence::Program("0.22.4, 0.72.0"),
}];
