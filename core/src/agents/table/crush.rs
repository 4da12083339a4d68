use super::{Agent, Evidence, Layout, Os, Root};
use crate::formats::crush::Crush;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "crush",
    name: "Crush",
    layouts: &[Layout::new(
        &Crush,
        &[
            Root::variable("CRUSH_GLOBAL_DATA", ""),
            Root::data("crush").unless("CRUSH_GLOBAL_DATA"),
            Root::local("crush").on(Os::Windows).unless("CRUSH_GLOBAL_DATA XDG_DATA_HOME"),
            Root::project(".crush"),
        ],
        &["crush.db"],
    )],
    generations: "the database in each project",
    evidence: Evidence::Program("0.46.1"),
}];
