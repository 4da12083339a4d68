use super::{Agent, Evidence, Layout, Root};
use crate::agents::root::Os;
use crate::formats::reasonix::Reasonix;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "reasonix",
    name: "Reasonix",
    layouts: &[Layout::new(
        &Reasonix,
        // Older versions ignore the variables, and their stores stay where they are.
        &[
            Root::variable("REASONIX_STATE_HOME", ""),
            Root::variable("REASONIX_HOME", ""),
            Root::home(".reasonix"),
            Root::config("reasonix"),
            Root::xdg_config("reasonix").on(Os::Mac),
        ],
        &[
            "{sessions,projects/*/sessions}/{*,*/*}.jsonl",
            "{sessions-v3,projects/*/sessions-v3}/*/events.jsonl",
            "{sessions-v4,projects/*/sessions-v4,desktop-sessions-v5/by-id}/*/events.{frames,jsonl}",
        ],
    )],
    generations: "0.x transcripts and sidecars, flat and graph event logs, commit logs, framed logs",
    evidence: Evidence::Program("1.38.11"),
}];
