use super::{Agent, Evidence, Layout, Root};
use crate::formats::{gemini::Gemini, qwen::Qwen};

// Moving the runtime folder leaves the earlier sessions where they were.
const ROOTS: &[Root] = &[
    Root::variable("QWEN_RUNTIME_DIR", ""),
    Root::variable("QWEN_HOME", ""),
    Root::home(".qwen").unless("QWEN_HOME"),
];

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "qwen",
    name: "Qwen Code",
    layouts: &[
        Layout::new(
            &Qwen,
            ROOTS,
            &["projects/*/{chats,chats/archive}/*.jsonl", "projects/*/subagents/*/agent-*.jsonl"],
        ),
        Layout::new(&Gemini, ROOTS, &["tmp/*/chats/session-*.json"]),
    ],
    generations: "transcripts, and the documents of 2025 in Gemini CLI's format",
    evidence: Evidence::Program("0.24.4"),
}];
