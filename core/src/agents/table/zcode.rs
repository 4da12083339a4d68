use super::{Agent, Evidence, Layout, Root};
use crate::formats::zcode::Zcode;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "zcode",
    name: "ZCode",
    layouts: &[Layout::new(
        &Zcode,
        &[
            Root::variable("ZCODE_SESSION_DB_PATH", ""),
            Root::variable("ZCODE_SESSION_DB", "").unless("ZCODE_SESSION_DB_PATH"),
            Root::home(".zcode"),
        ],
        &["cli/db/db.sqlite", "v2/sessions/*/*.json", "projects/*/*.jsonl"],
    )],
    generations: "task files, plain logs, database",
    evidence: Evidence::Descriptions,
}];
