use super::{Agent, Evidence, Layout, Root};
use crate::formats::muse::Muse;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "muse",
    name: "Muse Code",
    layouts: &[Layout::new(&Muse, &[Root::data("muse")], &["sessions/2*/**/session.jsonl"])],
    generations: "event logs of 0.1 and 1.x",
    evidence: Evidence::PublicFiles,
}];
