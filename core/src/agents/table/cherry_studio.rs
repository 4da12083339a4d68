use super::{Agent, Evidence, Layout, Root};
use crate::formats::claude_code::ClaudeCode;
use crate::formats::deepseek::DeepSeek;
use crate::formats::pi::Pi;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "cherry-studio",
    name: "Cherry Studio",
    layouts: &[
        Layout::new(
            &ClaudeCode,
            &[Root::config("CherryStudio/{Data/Agents/.claude,.claude}")],
            &["projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl"],
        ),
        Layout::new(&Pi, &[Root::config("CherryStudio/Data/Agents/.pi/sessions")], &["**/*.jsonl"]),
        Layout::new(
            &DeepSeek,
            &[Root::config("CherryStudio/Data/Agents/.dsh")],
            &["sessions/*/*/{session,session.v*}.{jsonl,jsonl.zstd}"],
        ),
    ],
    generations: "agents of versions 1 and 2, run on Claude Code, pi or DeepSeek Harness",
    evidence: Evidence::Descriptions,
}];
