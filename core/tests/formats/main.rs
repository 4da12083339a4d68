//! Each format, on the made-up home and on small stores built here.

#[path = "../common/mod.rs"]
mod common;

mod agents_window;
mod aider;
mod amp;
mod antigravity;
mod atif;
mod ccreq;
mod cherry_studio;
mod claude_code;
mod cline;
mod cline_sdk;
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
mod structure;
mod trae;
mod zcode;
mod zed;
