//! One row for each agent, in a file for each family.

use super::root::{Os, Root};
use super::{Agent, Evidence, Layout};
use std::sync::LazyLock;

mod aider;
mod amp;
mod antigravity;
mod cherry_studio;
mod claude_code;
mod cline;
mod codebuddy;
mod codewhale;
mod codex;
mod command_code;
mod continue_dev;
mod copilot_chat;
mod copilot_cli;
mod crush;
mod cursor;
mod deepseek;
mod devin;
mod gemini;
mod goose;
mod grok;
mod hermes;
mod jetbrains;
mod junie;
mod kimi;
mod kiro;
mod muse;
mod openclaw;
mod opencode;
mod pi;
mod qwen;
mod reasonix;
mod trae;
mod zcode;
mod zed;

const ROWS: &[&[Agent]] = &[
    aider::ROWS,
    amp::ROWS,
    antigravity::ROWS,
    cherry_studio::ROWS,
    claude_code::ROWS,
    cline::ROWS,
    codebuddy::ROWS,
    codewhale::ROWS,
    codex::ROWS,
    command_code::ROWS,
    continue_dev::ROWS,
    copilot_chat::ROWS,
    copilot_cli::ROWS,
    crush::ROWS,
    cursor::ROWS,
    deepseek::ROWS,
    devin::ROWS,
    gemini::ROWS,
    goose::ROWS,
    grok::ROWS,
    hermes::ROWS,
    jetbrains::ROWS,
    junie::ROWS,
    kimi::ROWS,
    kiro::ROWS,
    muse::ROWS,
    openclaw::ROWS,
    opencode::ROWS,
    pi::ROWS,
    qwen::ROWS,
    reasonix::ROWS,
    trae::ROWS,
    zcode::ROWS,
    zed::ROWS,
];

pub(super) static AGENTS: LazyLock<Vec<Agent>> = LazyLock::new(|| {
    let mut agents = ROWS.concat();
    agents.sort_by_key(Agent::id);
    agents
});
