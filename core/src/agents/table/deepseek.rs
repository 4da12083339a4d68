use super::{Agent, Evidence, Layout, Root};
use crate::formats::deepseek::DeepSeek;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "deepseek",
    name: "DeepSeek Harness",
    layouts: &[Layout::new(
        &DeepSeek,
        &[Root::variable("DSH_HOME", ""), Root::home(".dsh").unless("DSH_HOME")],
        &["sessions/*/*/{session,session.v*}.{jsonl,jsonl.zstd}"],
    )],
    generations: "event logs 0 to 4, plain and compressed",
    evidence: Evidence::Program("0.2.1rc2"),
}];
