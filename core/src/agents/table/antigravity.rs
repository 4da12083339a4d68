use super::{Agent, Evidence, Layout, Root};
use crate::formats::antigravity::Antigravity;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "antigravity",
    name: "Antigravity",
    layouts: &[Layout::new(
        &Antigravity,
        // A root of `antigravity*` could match a file, which would be opened.
        &[Root::home(".gemini")],
        &[
            "antigravity*/conversations/*.{db,pb}",
            "antigravity*/implicit/*.pb",
            "antigravity*/brain/*/.system_generated/logs/{transcript,transcript_full}.jsonl",
        ],
    )],
    generations: "databases, full and shortened transcripts; encrypted `.pb` files are reported",
    evidence: Evidence::PublicFiles,
}];
