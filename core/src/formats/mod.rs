//! The vendors' own records, typed.
//!
//! A record is a view of JSON that a reader holds. Each accessor decodes its member when it is
//! called, and borrows from the reader where it can. Every member is optional: one of an
//! unexpected type reads as absent and leaves a [`Diagnostic`](crate::Diagnostic) on the reader.
//! Kinds that are newer than this library come as `Unknown`.
//!
//! | Store | Reader | Record |
//! |---|---|---|
//! | Copilot Chat session, flat or logged | [`copilot_chat::SessionReader`] | [`copilot_chat::Request`] |
//! | Copilot Chat transcript | [`Records`] | [`copilot_chat::TranscriptEvent`] |
//! | Copilot Chat debug log | [`Records`] | [`copilot_chat::DebugEntry`] |
//! | Claude Code transcript | [`Records`] | [`claude_code::Record`] |
//! | Codex rollout | [`Records`] | [`codex::Record`] |

pub mod agents_window;
pub mod ai_sdk;
pub mod aider;
pub mod amp;
pub mod anthropic;
pub mod antigravity;
pub mod atif;
pub mod ccreq;
pub mod claude_code;
pub mod cline;
pub mod cline_sdk;
pub mod codebuddy;
pub mod codewhale;
pub mod codex;
pub mod command_code;
pub mod continue_dev;
pub mod copilot_chat;
pub mod copilot_cli;
pub mod crush;
pub mod cursor;
pub mod deepseek;
pub mod devin;
pub mod gemini;
pub mod gemini_parts;
pub mod goose;
pub mod grok;
pub mod hermes;
pub mod jetbrains;
pub mod junie;
pub mod kimi;
pub mod kiro;
pub mod muse;
pub mod openai_chat;
pub mod openai_responses;
pub mod openclaw;
pub mod opencode;
pub mod pi;
pub mod qwen;
pub mod reasonix;
pub mod trae_ide;
pub mod zcode;
pub mod zed;

mod records;
pub(crate) mod support;

pub use crate::container::json::{Json, List, Map, Native, Owned, Text};
pub use records::Records;
