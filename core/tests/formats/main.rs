//! Each format, on the made-up home and on small stores built here.

#[path = "../common/mod.rs"]
mod common;

mod claude_code;
mod codex;
mod copilot_chat;
mod deepseek;
mod pi;
