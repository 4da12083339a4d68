use super::{Agent, Evidence, Layout, Root};
use crate::formats::kiro::Kiro;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "kiro",
    name: "Kiro",
    layouts: &[Layout::new(
        &Kiro,
        &[
            Root::variable("KIRO_HOME", ""),
            Root::home(".kiro").unless("KIRO_HOME"),
            Root::local("kiro-cli"),
            Root::config("Kiro/User/globalStorage/kiro.kiroagent"),
            Root::home(".kiro-server/data/User/globalStorage/kiro.kiroagent"),
        ],
        &[
            "sessions/cli/*.jsonl",
            "sessions/*/*/{messages.jsonl,sub-executions/*.jsonl}",
            "data.sqlite3",
            "workspace-sessions/*/*.json",
            "*/*.chat",
        ],
    )],
    generations: "session folders, CLI logs, the CLI's database, workspace sessions, `.chat` files",
    evidence: Evidence::PublicFiles,
}];
