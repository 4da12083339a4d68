use super::{Agent, Evidence, Layout, Root};
use crate::formats::junie::Junie;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "junie",
    name: "Junie",
    layouts: &[Layout::new(
        &Junie,
        &[
            Root::variable("JUNIE_HOME", ""),
            Root::home(".junie").unless("JUNIE_HOME"),
            Root::cache("JetBrains/*/projects/*/matterhorn/.matterhorn"),
        ],
        &[
            "sessions/*/events.jsonl",
            "issues/{chain-*.json,chain-*/task-*.json}",
            "events/*-events.jsonl",
        ],
    )],
    generations: "session logs with and without times, the IDE plugin's chains",
    evidence: Evidence::PublicFiles,
}];
