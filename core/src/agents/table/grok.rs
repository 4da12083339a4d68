use super::{Agent, Evidence, Layout, Root};
use crate::formats::grok::Grok;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "grok",
    name: "Grok Build",
    layouts: &[Layout::new(
        &Grok,
        &[Root::variable("GROK_HOME", ""), Root::home(".grok").unless("GROK_HOME")],
        &["sessions/*/*/{updates,chat_history}.jsonl"],
    )],
    generations: "updates bare and in envelopes, model context of versions 0 and 1",
    evidence: Evidence::Program("1.0.41"),
}];
