use super::{Agent, Evidence, Layout, Root};
use crate::formats::codebuddy::{CodeBuddy, ide::CodeBuddyIde};

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "codebuddy",
    name: "CodeBuddy and WorkBuddy",
    layouts: &[
        Layout::new(
            &CodeBuddy,
            &[
                Root::variable("CODEBUDDY_CONFIG_DIR", ""),
                Root::home(".codebuddy").unless("CODEBUDDY_CONFIG_DIR"),
                Root::variable("WORKBUDDY_CONFIG_DIR", ""),
                Root::home("{.workbuddy,.workbuddy-ai}").unless("WORKBUDDY_CONFIG_DIR"),
            ],
            &["projects/*/*.jsonl", "projects/*/*/subagents/agent-*.jsonl"],
        ),
        Layout::new(
            &CodeBuddyIde,
            &[Root::local("CodeBuddyExtension/Data"), Root::config("CodeBuddyExtension/Data")],
            // `**` would list the folder of every conversation's messages.
            &["{history,*/history,*/*/history,*/*/*/history}/*/*/index.json"],
        ),
    ],
    generations: "transcripts, and the folders of IDE 4",
    evidence: Evidence::Descriptions,
}];
