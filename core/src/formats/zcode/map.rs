//! What ZCode adds to opencode's messages.

use crate::container::json::{Document, Json, Str, Text};
use crate::container::sqlite::Row;
use crate::formats::opencode::map::{Draft, Transcript};
use crate::formats::opencode::{self, Summary, ToolPart};
use crate::formats::support::{MAIN, Sink};
use crate::formats::zcode::{self as native, MessageInfo, UsageRow};
use crate::model::{
    Detail, Git, Message, Part, Result, Role, Timestamp, Tokens, ToolCall, ToolCategory,
    ToolResult, ToolStatus, Usage,
};
use std::collections::{BTreeMap, HashMap};

/// What a message is, whatever its role.
enum Purpose {
    Said,
    Injected(Option<String>),
    Summary(Option<String>),
    Marker,
}

pub(super) struct Chat<'a> {
    transcript: Transcript<'a>,
    /// The rows of `model_usage`, each as a message, by the id of their reply.
    calls: BTreeMap<String, Vec<Message>>,
    first_call: Option<Timestamp>,
    /// The rows of `tool_usage`, by call id.
    tools: HashMap<Str<'a>, &'a Row>,
}

impl<'a> Chat<'a> {
    pub(super) fn new(
        transcript: Transcript<'a>,
        rows: Vec<Row>,
        tools: &'a [Row],
        out: &mut Sink<'_>,
    ) -> Result<Self> {
        let mut calls: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in &rows {
            let reply = row.text("assistant_message_id").unwrap_or_default().into_owned();
            let call = out.row::<UsageRow, _>(row, |out, row| Ok(call(row, out)))?;
            calls.entry(reply).or_default().extend(call.flatten());
        }
        let first_call =
            rows.iter().map(|row| row.time("started_at").or(Timestamp::from_millis(0))).min();
        let tools = tools.iter().filter_map(|row| Some((row.text("tool_call_id")?, row))).collect();
        Ok(Self { transcript, calls, first_call: first_call.flatten(), tools })
    }

    pub(super) fn message(
        &mut self,
        id: &str,
        mut row: Row,
        parts: Vec<Row>,
        (is_undone, is_copied): (bool, bool),
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let begun =
            out.cell::<MessageInfo, _>(&mut row, "data", |out, it| Ok(self.begin(id, it, out)))?;
        let bare = || (Draft::bare(Role::System, id), Purpose::Said);
        let (mut draft, purpose) = begun.unwrap_or_else(bare);
        for part in in_order(parts, out)? {
            out.decoded::<native::Part, _>(part.root(), |out, part| {
                self.add(&mut draft, part, out);
                Ok(())
            })?;
        }
        draft.message.timestamp = draft.message.timestamp.or_else(|| row.time("time_created"));
        (draft.message.superseded, draft.message.inherited) = (is_undone, is_copied);
        self.charge(&mut draft);
        let message = &mut draft.message;
        match purpose {
            Purpose::Said => {}
            Purpose::Injected(label) => {
                for part in &mut message.parts {
                    if let Part::Text { text } | Part::Context { text, .. } = part {
                        *part = Part::Context { text: std::mem::take(text), label: label.clone() };
                    }
                }
            }
            Purpose::Summary(body) => {
                let body = body.or_else(|| Some(message.text())).filter(|it| !it.is_empty());
                (message.role, message.parts) = (Role::System, vec![Part::compaction(body)]);
            }
            Purpose::Marker => (message.role, message.status) = (Role::System, None),
        }
        self.transcript.emit(draft, out)
    }

    fn begin(&self, id: &str, info: MessageInfo<'_>, out: &mut Sink<'_>) -> (Draft, Purpose) {
        let mut draft = self.transcript.draft(id, info.opencode(), out);
        draft.message.model = info.model_id().map(Into::into).or(draft.message.model);
        draft.provider = info.provider_id().map(Into::into).or(draft.provider);

        if self.transcript.chat == MAIN && out.header.git.is_none() {
            let branch = info.context_snapshot().and_then(|it| it.env_info()?.git_branch());
            out.header.git = Git::known(branch, None, None);
        }
        let (origin, kind) = info.semantics().map_or((None, None), |it| (it.origin(), it.kind()));
        let is_hidden =
            info.synthetic() == Some(true) || info.visibility().as_deref() == Some("model-only");
        let body = match info.opencode().reply().summary() {
            Some(Summary::Digest(summary)) => summary.body(),
            _ => None,
        };
        let summary =
            || Purpose::Summary(body.filter(|_| out.wants(Detail::Full)).map(|it| it.get().into()));
        let purpose = match (origin.as_deref(), kind.as_deref()) {
            (_, Some("compact_summary")) => summary(),
            (_, Some("timeline_event")) => Purpose::Marker,
            _ if draft.message.role != Role::User => Purpose::Said,
            (None, None) if body.is_some() && is_hidden => summary(),
            (Some("real_user"), _) | (Some("migration" | "import"), Some("user_prompt")) => {
                Purpose::Said
            }
            (_, Some("user_prompt")) if self.transcript.chat != MAIN => Purpose::Said,
            (None, _) if !is_hidden => Purpose::Said,
            _ => Purpose::Injected(kind.or_else(|| info.source()).map(Into::into)),
        };
        (draft, purpose)
    }

    fn add(&self, draft: &mut Draft, part: native::Part<'_>, out: &Sink<'_>) {
        let is_screenshot = |tool: ToolPart<'_>| {
            let source = tool.state().and_then(|state| state.input()?.peek::<Str<'_>>("source"));
            source.as_deref() == Some("browser_turn_end")
        };
        match part {
            native::Part::Opencode(opencode::Part::Tool(tool)) if is_screenshot(tool) => {}
            native::Part::Opencode(part @ opencode::Part::Tool(tool)) => {
                let start = draft.message.parts.len();
                self.transcript.add_record(draft, part, out);
                if let Some([Part::ToolCall(call), rest @ ..]) =
                    draft.message.parts.get_mut(start..)
                {
                    if call.category == ToolCategory::Agent {
                        draft.spawns.extend(child(tool).map(|child| (child, call.id.clone())));
                    }
                    if let [Part::ToolResult(result), ..] = rest {
                        self.correct(call, result);
                    }
                }
            }
            native::Part::Opencode(part) => self.transcript.add_record(draft, part, out),
            native::Part::Timeline(it) => {
                let kind = it.timeline_type().unwrap_or("timeline".into());
                draft
                    .message
                    .parts
                    .extend(out.wants(Detail::Full).then(|| it.json().to_other(kind)));
            }
            native::Part::Unknown(json) => {
                self.transcript.add_record(draft, opencode::Part::Unknown(json), out)
            }
        }
    }

    fn correct(&self, call: &ToolCall, result: &mut ToolResult) {
        let row = self.tools.get(call.native_id.as_deref().unwrap_or(&call.id));
        let is = |column, value| row.is_some_and(|row| row.text(column).as_deref() == Some(value));
        if is("approval_status", "denied") {
            result.status = Some(ToolStatus::Denied);
        } else if is("status", "cancelled") {
            result.status = Some(ToolStatus::Cancelled);
        }
        let told =
            result.text.strip_prefix("Exit code ").filter(|_| call.category == ToolCategory::Shell);
        let told = told.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        result.exited(row.and_then(|row| row.integer("exit_code")).or(told));
    }

    /// A reply's own counts repeat `model_usage`. They stand in only from before its first row.
    fn charge(&mut self, draft: &mut Draft) {
        let own = draft.take_calls();
        let message = &mut draft.message;
        if let Some(calls) = self.calls.remove(&message.id) {
            message.first_token_ms = calls.last().and_then(|call| call.first_token_ms);
            message.refs.extend(calls.iter().flat_map(|call| &call.refs).cloned());
            return message.usage.extend(calls.into_iter().flat_map(|call| call.usage));
        }
        let lead = self.first_call.map(|first| first.since(message.timestamp?));
        if lead.is_none_or(|lead| lead > message.duration_ms.or(Some(0))) {
            let usage = own.into_iter().map(|call| draft.usage(call.tokens.without_cached_input()));
            draft.message.usage = usage.collect();
        }
    }

    /// Emits the calls that have no reply, such as the one for the title.
    pub(super) fn end(self, out: &mut Sink<'_>) -> Result<()> {
        let mut calls: Vec<_> = self.calls.into_values().flatten().collect();
        calls.sort_by_key(|call| call.timestamp);
        calls.into_iter().try_for_each(|call| out.message(self.transcript.chat, call))
    }
}

/// An attempt that failed has counts of zero.
fn call(row: UsageRow<'_>, out: &Sink<'_>) -> Option<Message> {
    let tokens = Tokens {
        input: row.input_tokens(),
        cache_read: row.cache_read_input_tokens(),
        cache_write: row.cache_creation_input_tokens(),
        output: row.output_tokens(),
        reasoning: row.reasoning_tokens(),
        ..Tokens::default()
    };
    tokens.counts().into_iter().flatten().find(|count| *count > 0)?;
    let mut message =
        Message::new(Role::System, row.id().unwrap_or("usage".into()), row.started_at());
    message.first_token_ms = row.time_to_first_token_ms();
    message.refs.extend(out.reference(row.json()));
    message.usage.push(Usage {
        model: row.model_id().map(Into::into),
        provider: row.provider_id().map(Into::into),
        ..Usage::of_prompt(tokens)
    });
    Some(message)
}

/// Rows are in the order in which they were written. `blockIndex` has that of the model's answer.
fn in_order(rows: Vec<Row>, out: &mut Sink<'_>) -> Result<Vec<Document>> {
    let mut parts = Vec::new();
    for mut row in rows {
        match row.json("data")? {
            Ok(part) => parts.extend(part),
            Err(damage) => out.report([damage]),
        }
    }
    let index = |part: &Document| part.root().peek::<u64>("blockIndex");
    let is_block = |part: &&Document| {
        matches!(
            part.root().peek::<Str<'_>>("type").as_deref(),
            Some("text" | "reasoning" | "tool")
        )
    };
    if parts.iter().filter(is_block).all(|part| index(part).is_some()) {
        parts.sort_by_key(|part| index(part).unwrap_or(u64::MAX));
    }
    Ok(parts)
}

/// The session that a call started. Often only a line of its output tells.
fn child(tool: ToolPart<'_>) -> Option<String> {
    let state = tool.state()?;
    let output = state.output().map(Text::get).unwrap_or_default();
    let parsed = Document::parse(output.as_bytes().to_vec()).ok();
    let places = [parsed.as_ref().map(Document::root), state.metadata().map(|it| it.json())];
    let member = |key| places.iter().flatten().find_map(|it| it.get(key).and_then(Json::as_str));
    let line =
        output.lines().rev().find_map(|line| line.strip_prefix("agentId: ")?.split(' ').next());
    let agent = line.map(Str::from).or_else(|| member("agentId")).or_else(|| tool.call_id());
    member("childSessionId").map(Into::into).or(agent.map(|id| format!("sess_subagent_{id}")))
}
