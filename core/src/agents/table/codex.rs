use super::{Agent, Evidence, Layout, Root};
use crate::formats::codex::Codex;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "codex",
    name: "Codex",
    layouts: &[Layout::new(
        &Codex,
        &[Root::variable("CODEX_HOME", ""), Root::home(".codex").unless("CODEX_HOME")],
        &["{sessions,archived_sessions}/**/rollout-*.{jsonl,jsonl.zst,json}", "history.jsonl"],
    )
    .with_indexes_in("CODEX_SQLITE_HOME")],
    generations: "documents, bare items, rollouts plain and compressed, `history.jsonl`",
    evidence: Evidence::Program("0.77.0, 0.177.3"),
}];
