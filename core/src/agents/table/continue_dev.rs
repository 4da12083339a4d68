use super::{Agent, Evidence, Layout, Root};
use crate::formats::continue_dev::Continue;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "continue",
    name: "Continue",
    layouts: &[Layout::new(
        &Continue,
        &[
            Root::variable("CONTINUE_GLOBAL_DIR", ""),
            Root::home(".continue").unless("CONTINUE_GLOBAL_DIR"),
        ],
        &["sessions/*.json"],
    )],
    generations: "the timelines of 2023, editor and CLI sessions",
    evidence: Evidence::Program("CLI 1.5.47"),
}];
