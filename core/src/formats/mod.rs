//! The vendors' own records, typed.
//!
//! A record is a view of JSON that a reader holds. Each accessor decodes its member when it is
//! called, and borrows from the reader where it can. Every member is optional: one of an
//! unexpected type reads as absent and leaves a [`Diagnostic`](crate::Diagnostic) on the reader.
//! Kinds that are newer than this library come as `Unknown`.
//!
//! | To read | Use |
//! |---|---|
//! | a log of lines, compressed or not | [`Records`] |
//! | one JSON value: a document, or a cell or row that [`records`](crate::records) gives | [`Owned::parse`] |
//! | an array of them | `Owned::<List<T>>::parse` |
//! | a Copilot Chat session, flat or logged | [`copilot_chat::SessionReader`] |
//! | Copilot Chat's request log | [`ccreq::Entries`] |
//! | aider's log | [`aider::Entries`] |
//! | the XML of JetBrains AI Assistant | [`jetbrains::read_chats`] |
//!
//! The last three parse text, and so give plain values with fields. The main records of the other
//! stores are these:
//!
//! | Store | Lines | Values |
//! |---|---|---|
//! | [Agents window](agents_window) | | [`CatalogPayload`](agents_window::CatalogPayload), [`ChatMetadata`](agents_window::ChatMetadata), [`Turn`](agents_window::Turn) |
//! | [Amp](amp) | | [`Thread`](amp::Thread), [`Trace`](amp::Trace) |
//! | [Antigravity](antigravity) | [`Record`](antigravity::Record), [`HistoryEntry`](antigravity::HistoryEntry) | [`ConversationCache`](antigravity::ConversationCache) |
//! | [ATIF](atif) | | [`Trajectory`](atif::Trajectory) |
//! | [Claude Code, Cherry Studio](claude_code) | [`Record`](claude_code::Record) | [`SubagentMeta`](claude_code::SubagentMeta) |
//! | [Cline, Roo Code, Kilo Code](cline) | | [`ApiMessage`](cline::ApiMessage), [`UiMessage`](cline::UiMessage), [`HistoryItem`](cline::HistoryItem) |
//! | [Cline's SDK](cline_sdk) | | [`Manifest`](cline_sdk::Manifest), [`Transcript`](cline_sdk::Transcript) |
//! | [CodeBuddy Code, WorkBuddy](codebuddy) | [`Record`](codebuddy::Record) | |
//! | [CodeBuddy IDE](codebuddy::ide) | | [`Workspace`](codebuddy::ide::Workspace), [`Conversation`](codebuddy::ide::Conversation), [`Message`](codebuddy::ide::Message) |
//! | [CodeWhale](codewhale) | [`TranscriptRecord`](codewhale::TranscriptRecord) | [`Session`](codewhale::Session), [`SubagentState`](codewhale::SubagentState) |
//! | [Codex](codex) | [`Record`](codex::Record), [`ThreadName`](codex::ThreadName) | [`Document`](codex::Document) |
//! | [Command Code](command_code) | [`Record`](command_code::Record) | [`SessionMeta`](command_code::SessionMeta) |
//! | [Continue](continue_dev) | | [`Session`](continue_dev::Session) |
//! | [Copilot Chat](copilot_chat) | [`TranscriptEvent`](copilot_chat::TranscriptEvent), [`DebugEntry`](copilot_chat::DebugEntry), [`LogEntry`](copilot_chat::LogEntry) | [`CopilotChatSession`](copilot_chat::CopilotChatSession), [`Request`](copilot_chat::Request) |
//! | [Copilot Chat's request log](ccreq) | | [`Body`](ccreq::Body) |
//! | [Copilot CLI](copilot_cli) | [`Record`](copilot_cli::Record) | [`Document`](copilot_cli::Document) |
//! | [Crush](crush) | | [`Block`](crush::Block), [`ProjectList`](crush::ProjectList) |
//! | [Cursor](cursor) | [`TranscriptLine`](cursor::TranscriptLine) | [`Composer`](cursor::Composer), [`Bubble`](cursor::Bubble), [`ModelMessage`](cursor::ModelMessage) |
//! | [DeepSeek Harness](deepseek) | [`Record`](deepseek::Record) | |
//! | [Devin CLI](devin) | | [`ChatMessage`](devin::ChatMessage) |
//! | [Gemini CLI](gemini) | [`Record`](gemini::Record) | [`Conversation`](gemini::Conversation), [`Checkpoint`](gemini::Checkpoint) |
//! | [Goose](goose) | [`Record`](goose::Record) | [`Block`](goose::Block) |
//! | [Grok Build](grok) | [`Record`](grok::Record), [`Item`](grok::Item) | [`Summary`](grok::Summary) |
//! | [Hermes Agent](hermes) | [`Record`](hermes::Record) | [`Snapshot`](hermes::Snapshot) |
//! | [JetBrains AI Assistant](jetbrains) | | [`Record`](jetbrains::Record) |
//! | [Junie](junie) | [`Record`](junie::Record), [`PluginRecord`](junie::PluginRecord) | [`Snapshot`](junie::Snapshot), [`Task`](junie::Task) |
//! | [Kimi Code](kimi::code) | [`Record`](kimi::code::Record), [`IndexEntry`](kimi::code::IndexEntry) | [`State`](kimi::code::State) |
//! | [kimi-cli](kimi::cli) | [`Record`](kimi::cli::Record), [`ContextRecord`](kimi::cli::ContextRecord) | [`State`](kimi::cli::State) |
//! | [Kiro CLI, first engine](kiro::classic) | | [`Conversation`](kiro::classic::Conversation) |
//! | [Kiro CLI, second engine](kiro::cli) | [`Record`](kiro::cli::Record) | [`Header`](kiro::cli::Header) |
//! | [Kiro IDE before 1.0](kiro::ide) | | [`Session`](kiro::ide::Session), [`Execution`](kiro::ide::Execution) |
//! | [Kiro, session folders](kiro::session) | [`Record`](kiro::session::Record) | [`Header`](kiro::session::Header) |
//! | [Muse Code](muse) | [`Record`](muse::Record) | |
//! | [OpenClaw](openclaw) | [`Record`](openclaw::Record) | [`SessionEntry`](openclaw::SessionEntry) |
//! | [opencode, Kilo](opencode) | | [`SessionInfo`](opencode::SessionInfo), [`MessageInfo`](opencode::MessageInfo), [`Part`](opencode::Part), [`Export`](opencode::Export) |
//! | [pi and its descendants](pi) | [`Record`](pi::Record) | |
//! | [Qwen Code](qwen) | [`Record`](qwen::Record) | [`SubagentMeta`](qwen::SubagentMeta) |
//! | [Reasonix](reasonix) | [`Record`](reasonix::Record) | [`Manifest`](reasonix::Manifest) |
//! | [TRAE editor](trae_ide) | | [`Session`](trae_ide::Session) |
//! | [ZCode](zcode) | [`PlainMessage`](zcode::PlainMessage) | [`MessageInfo`](zcode::MessageInfo), [`Part`](zcode::Part) |
//! | [Zed](zed) | | [`Thread`](zed::Thread) |
//!
//! [`ai_sdk`], [`anthropic`], [`gemini_parts`], [`openai_chat`] and [`openai_responses`] have the
//! messages of the model APIs, which several of these records hold.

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
