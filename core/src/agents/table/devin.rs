use super::{Agent, Evidence, Layout, Root};
use crate::agents::root::Os;
use crate::formats::atif::Atif;
use crate::formats::devin::Devin;

// With `cli` in the root, a file under just any folder named `devin` is not taken for the agent's.
const ROOTS: &[Root] = &[
    Root::data("devin/cli").on(Os::Linux),
    Root::data("devin/cli").on(Os::Mac),
    Root::config("devin/cli").on(Os::Windows),
];

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "devin",
    name: "Devin CLI",
    layouts: &[
        Layout::new(&Devin, ROOTS, &["{sessions,cli_sessions}.db"]),
        Layout::new(&Atif, ROOTS, &["transcripts/*.json", "transcripts/*/*.json"]),
    ],
    generations: "the database, with and without `subagent_heads`; ATIF transcripts",
    evidence: Evidence::Descriptions,
}];
