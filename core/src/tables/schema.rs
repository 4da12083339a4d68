//! The columns of each table.

use super::column::{Count, Flag, Integer, Money, Rows, Text, Time, table};
use crate::history::Paid;
use crate::model::{
    ChatKind, Detail, FileEdit, Message, Part, Role, Session, Timestamp, Tokens, ToolCall,
    ToolResult,
};
use crate::spending::UsageTotals;
use serde::Serialize;
use std::sync::Arc;

/// The message that a row comes from.
#[derive(Clone)]
pub(super) struct Place {
    pub chat: Arc<str>,
    pub kind: Option<ChatKind>,
    pub message: String,
    pub timestamp: Option<Timestamp>,
    pub model: Option<String>,
    pub superseded: bool,
    pub inherited: bool,
}

table!(Sessions(session: &Session, totals: &UsageTotals) {
    session_key: Text = &*session.key,
    agent: Text = &*session.agent,
    project: Text = session.project.as_deref(),
    created_at: Time = session.created_at,
    updated_at: Time = session.updated_at,
    title: Text = session.title.as_deref(),
    format: Text = &*session.format,
    cwd: Text = session.cwd.as_deref(),
    git_branch: Text = session.git.as_ref().and_then(|git| git.branch.as_deref()),
    git_commit: Text = session.git.as_ref().and_then(|git| git.commit.as_deref()),
    git_remote: Text = session.git.as_ref().and_then(|git| git.remote.as_deref()),
    client: Text = session.client.as_deref(),
    agent_version: Text = session.agent_version.as_deref(),
    interactive: Flag = session.interactive,
    archived: Flag = session.archived,
    forked_from: Text = session.forked_from.as_ref().and_then(|fork| fork.key.as_deref()),
    path: Text = session.sources.first().map(|it| it.path.to_string_lossy()).as_deref(),
    chats: Count = session.chats.len() as u64,
    prompts: Count = session.counts.prompts,
    messages: Count = session.counts.messages,
    input: Count = totals.usage.input,
    cache_read: Count = totals.usage.cache_read,
    cache_write: Count = totals.usage.cache_write,
    output: Count = totals.usage.output,
    reasoning: Count = totals.usage.reasoning,
    partial: Flag = totals.usage.partial,
    costs: Text = json(&totals.usage.costs).as_deref(),
    recorded_cost: Money = dollars(&totals.usage),
    estimated_cost: Money = totals.estimated_cost,
    unpriced_models: Text = json(&totals.unpriced_models).as_deref(),
    problems: Count = session.diagnostics.iter().filter(|it| it.is_problem()).count() as u64,
});

table!(Messages(session: &Session, place: &Place, message: &Message) {
    session_key: Text = &*session.key,
    agent: Text = &*session.agent,
    project: Text = session.project.as_deref(),
    timestamp: Time = place.timestamp,
    chat_id: Text = &*place.chat,
    chat_kind: Text = place.kind.map(ChatKind::as_str),
    message_id: Text = &*place.message,
    origin_key: Text = message.origin_key.as_deref(),
    parent_id: Text = message.parent_id.as_deref(),
    role: Text = message.role.as_str(),
    is_prompt: Flag = (session.detail > Detail::Summary).then(|| is_prompt(place, message)),
    model: Text = place.model.as_deref(),
    text: Text = joined(message, Part::as_text).as_deref(),
    reasoning: Text = joined(message, as_reasoning).as_deref(),
    status: Text = message.status.map(|status| status.as_str()),
    error: Text = message.error.as_deref(),
    duration_ms: Count = message.duration_ms,
    superseded: Flag = place.superseded,
    inherited: Flag = place.inherited,
});

table!(ToolCalls(session: &Session, place: &Place, call: &ToolCall, result: Option<&ToolResult>) {
    session_key: Text = &*session.key,
    agent: Text = &*session.agent,
    project: Text = session.project.as_deref(),
    timestamp: Time = place.timestamp,
    chat_id: Text = &*place.chat,
    chat_kind: Text = place.kind.map(ChatKind::as_str),
    message_id: Text = &*place.message,
    call_id: Text = &*call.id,
    model: Text = place.model.as_deref(),
    name: Text = &*call.name,
    category: Text = call.category.as_str(),
    mcp_server: Text = call.mcp_server.as_deref(),
    input: Text = call.input.as_str(),
    result: Text = result.map(|result| &*result.text),
    status: Text = result.and_then(|result| result.status).map(|status| status.as_str()),
    exit_code: Integer = result.and_then(|result| result.exit_code),
    duration_ms: Count = result.and_then(|result| result.duration_ms),
    superseded: Flag = place.superseded,
    inherited: Flag = place.inherited,
});

table!(Usage(session: &Session, kind: Option<ChatKind>, paid: &Paid<'_>, estimate: Option<f64>) {
    session_key: Text = &*session.key,
    agent: Text = &*session.agent,
    project: Text = session.project.as_deref(),
    timestamp: Time = paid.timestamp,
    chat_id: Text = paid.chat,
    chat_kind: Text = kind.map(ChatKind::as_str),
    message_id: Text = paid.message,
    origin_key: Text = paid.origin_key,
    position: Count = u64::from(paid.position),
    model: Text = paid.usage.model.as_deref(),
    provider: Text = paid.usage.provider.as_deref(),
    scope: Text = paid.usage.scope.as_str(),
    service_tier: Text = paid.usage.service_tier.as_deref(),
    input: Count = paid.usage.tokens.input,
    cache_read: Count = paid.usage.tokens.cache_read,
    cache_write: Count = paid.usage.tokens.cache_write,
    cache_write_1h: Count = paid.usage.cache_write_1h,
    output: Count = paid.usage.tokens.output,
    reasoning: Count = paid.usage.tokens.reasoning,
    context_tokens: Count = paid.usage.context_tokens,
    partial: Flag = paid.usage.tokens.partial,
    costs: Text = json(&paid.usage.tokens.costs).as_deref(),
    recorded_cost: Money = dollars(&paid.usage.tokens),
    estimated_cost: Money = estimate,
    superseded: Flag = paid.superseded,
});

table!(FileEdits(session: &Session, place: &Place, edit: &FileEdit) {
    session_key: Text = &*session.key,
    agent: Text = &*session.agent,
    project: Text = session.project.as_deref(),
    timestamp: Time = place.timestamp,
    chat_id: Text = &*place.chat,
    chat_kind: Text = place.kind.map(ChatKind::as_str),
    message_id: Text = &*place.message,
    call_id: Text = edit.call_id.as_deref(),
    path: Text = &*edit.path,
    op: Text = edit.op.as_str(),
    old_path: Text = edit.old_path.as_deref(),
    old: Text = edit.old.as_deref(),
    new: Text = edit.new.as_deref(),
    diff: Text = edit.diff.as_deref(),
    edits: Text = json(&edit.edits).as_deref(),
    superseded: Flag = place.superseded,
    inherited: Flag = place.inherited,
});

/// A list is JSON text, since pandas would make an object for each row of a nested column.
fn json(list: &[impl Serialize]) -> Option<String> {
    list.first().and_then(|_| serde_json::to_string(list).ok())
}

fn dollars(tokens: &Tokens) -> Option<f64> {
    tokens.costs.iter().find(|cost| cost.unit == "USD").map(|cost| cost.amount)
}

fn is_prompt(place: &Place, message: &Message) -> bool {
    let has_text = || message.parts.iter().any(|part| part.as_text().is_some());
    place.kind == Some(ChatKind::Main)
        && message.role == Role::User
        && message.is_live()
        && has_text()
}

fn as_reasoning(part: &Part) -> Option<&str> {
    match part {
        Part::Reasoning { text } => Some(text),
        _ => None,
    }
}

fn joined(message: &Message, text_of: fn(&Part) -> Option<&str>) -> Option<String> {
    let texts: Vec<_> = message.parts.iter().filter_map(text_of).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}
