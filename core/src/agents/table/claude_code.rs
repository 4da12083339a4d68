use super::{Agent, Evidence, Layout, Root};
use crate::formats::claude_code::ClaudeCode;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "claude-code",
    name: "Claude Code",
    layouts: &[Layout::new(
        &ClaudeCode,
        &[
            Root::variable("CLAUDE_CONFIG_DIR", ""),
            Root::home("{.claude,.config/claude}").unless("CLAUDE_CONFIG_DIR"),
        ],
        &["projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl"],
    )],
    generations: "transcripts of 1.x, 2.0 and 2.1",
    evidence: Evidence::Program("2.0.76, 2.1.358"),
}];
