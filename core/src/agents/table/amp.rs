use super::{Agent, Evidence, Layout, Root};
use crate::formats::amp::Amp;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "amp",
    name: "Amp",
    layouts: &[Layout::new(
        &Amp,
        &[Root::data("amp"), Root::editors("globalStorage/sourcegraph.amp")],
        &["{threads,threads3}/*.json"],
    )],
    generations: "local threads, with and without a usage ledger; exports",
    evidence: Evidence::PublicFiles,
}];
