use super::{Agent, Evidence, Layout, Os, Root};
use crate::formats::goose::Goose;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "goose",
    name: "Goose",
    layouts: &[Layout::new(
        &Goose,
        &[
            Root::variable("GOOSE_PATH_ROOT", "data"),
            Root::data("goose").unless("GOOSE_PATH_ROOT"),
            Root::config("Block/goose/data").on(Os::Windows).unless("GOOSE_PATH_ROOT"),
            Root::config("Block/goose").on(Os::Mac).unless("GOOSE_PATH_ROOT"),
        ],
        &["sessions/{sessions.db,*.jsonl}"],
    )],
    generations: "the database, and the logs before 1.10",
    evidence: Evidence::Descriptions,
}];
