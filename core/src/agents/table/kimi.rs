use super::{Agent, Evidence, Layout, Root};
use crate::formats::kimi::Kimi;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "kimi",
    name: "Kimi Code",
    layouts: &[Layout::new(
        &Kimi,
        &[
            Root::variable("KIMI_CODE_HOME", ""),
            Root::home(".kimi-code").unless("KIMI_CODE_HOME"),
            Root::variable("KIMI_SHARE_DIR", ""),
            Root::home(".kimi").unless("KIMI_SHARE_DIR"),
        ],
        &[
            "sessions/*/*/{agents,subagents}/*/wire.jsonl",
            "sessions/*/*/{wire,context}.jsonl",
            "sessions/*/*.jsonl",
        ],
    )],
    generations: "Kimi Code's wire logs; kimi-cli's wire logs and bare contexts",
    evidence: Evidence::Program("2.1.0, kimi-cli 1.50.0"),
}];
