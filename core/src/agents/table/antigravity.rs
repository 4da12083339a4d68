use super::{Agent, Evidence, Layout, Root};
use crate::formats::antigravity::Antigravity;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "antigravity",
    name: "Antigravity",
    layouts: &[Layout::new(
        &Antigravity,
        &[Root::home(".gemini/{antigravity,antigravity-cli,antigravity*}")],
        &[
            "conversations/*.{db,pb}",
            "implicit/*.pb",
            "brain/*/.system_generated/logs/{transcript,transcript_full}.jsonl",
        ],
    )],
    generations: "databases, full and shortened transcripts; encrypted `.pb` files are reported",
    evidence: Evidence::PublicFiles,
}];
