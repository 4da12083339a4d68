use super::{Agent, Evidence, Layout, Root};
use crate::formats::cline::{self, ClineTasks};
use crate::formats::opencode::Opencode;

/// A variable can give the database any name in the folder.
const FILES: &[&str] =
    &["*.db", "storage/session/*/*.json", "project/*/storage/session/info/*.json"];

pub(super) const ROWS: &[Agent] = &[
    Agent {
        id: "opencode",
        name: "opencode",
        layouts: &[Layout::new(
            &Opencode,
            &[Root::variable("OPENCODE_DB", ""), Root::data("opencode")],
            FILES,
        )],
        generations: "three trees of JSON files, databases of 1.x and 2.x, exports",
        evidence: Evidence::Program("1.19.5"),
    },
    Agent {
        id: "kilo",
        name: "Kilo Code",
        // The database imports tasks without their usage.
        layouts: &[
            Layout::new(
                &ClineTasks,
                &[
                    Root::editors("globalStorage/kilocode.kilo-code"),
                    Root::home(".kilocode/cli/global"),
                ],
                cline::FILES,
            ),
            Layout::new(&Opencode, &[Root::variable("KILO_DB", ""), Root::data("kilo")], FILES),
        ],
        generations: "task folders, and opencode's trees and database",
        evidence: Evidence::Program("7.7.7"),
    },
];
