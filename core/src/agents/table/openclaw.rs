use super::{Agent, Evidence, Layout, Root};
use crate::formats::openclaw::OpenClaw;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "openclaw",
    name: "OpenClaw",
    layouts: &[Layout::new(
        &OpenClaw,
        // A profile sets these variables too, so they do not hide the other folders.
        &[
            Root::variable("OPENCLAW_STATE_DIR", "agents"),
            Root::variable("CLAWDBOT_STATE_DIR", "agents").unless("OPENCLAW_STATE_DIR"),
            Root::variable("OPENCLAW_HOME", FOLDERS),
            Root::home(FOLDERS).unless("OPENCLAW_HOME"),
        ],
        &["*/agent/openclaw-agent.sqlite", "*/sessions/*.jsonl{,.reset.*,.deleted.*}"],
    )],
    generations: "JSON Lines, and the database with its compressed rows and archives",
    evidence: Evidence::Program("2026.9.6"),
}];

const FOLDERS: &str = "{.openclaw,.openclaw-*,.clawdbot,.moldbot,.moltbot}/agents";
