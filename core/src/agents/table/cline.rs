use super::{Agent, Evidence, Layout, Root};
use crate::formats::cline::{ClineTasks, FILES};
use crate::formats::cline_sdk::ClineSdk;

pub(super) const ROWS: &[Agent] = &[
    Agent {
        id: "cline",
        name: "Cline",
        // A task that is resumed becomes an SDK session under the same id.
        layouts: &[
            Layout::new(
                &ClineSdk,
                &[
                    Root::variable("CLINE_SESSION_DATA_DIR", ""),
                    Root::variable("CLINE_DATA_DIR", "sessions").unless("CLINE_SESSION_DATA_DIR"),
                    Root::variable("CLINE_DIR", "data/sessions")
                        .unless("CLINE_SESSION_DATA_DIR CLINE_DATA_DIR"),
                    Root::home(".cline/data/sessions")
                        .unless("CLINE_SESSION_DATA_DIR CLINE_DATA_DIR CLINE_DIR"),
                ],
                &["*/*.messages.json", "sessions/*/*.messages.json"],
            ),
            Layout::new(
                &ClineTasks,
                &[
                    Root::editors("globalStorage/saoudrizwan.claude-dev"),
                    Root::variable("CLINE_DATA_DIR", ""),
                    Root::variable("CLINE_DIR", "data").unless("CLINE_DATA_DIR"),
                    Root::home(".cline/data").unless("CLINE_DATA_DIR CLINE_DIR"),
                ],
                FILES,
            ),
        ],
        generations: "task folders with tagged or native tool calls, SDK sessions",
        evidence: Evidence::Program("3.0.76"),
    },
    Agent {
        id: "roo",
        name: "Roo Code",
        layouts: &[Layout::new(
            &ClineTasks,
            &[
                Root::editors("globalStorage/rooveterinaryinc.roo-cline"),
                Root::home(".vscode-mock/global-storage"),
            ],
            FILES,
        )],
        generations: "task folders with tagged or native tool calls",
        evidence: Evidence::PublicFiles,
    },
];
