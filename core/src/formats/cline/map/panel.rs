//! A first pass over the panel's rows: its requests, and which reply each one got.

use super::request::Environment;
use super::usage::{Counted, Model};
use crate::container::json::{Document, Str};
use crate::formats::cline::{self, UiMessage};
use crate::formats::support::{Listed, Loader, Sink};
use crate::model::{DiagnosticCode, MessageStatus, Result, Span, Timestamp};
use std::collections::HashMap;

/// What a row is good for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Typed,
    Reasoning,
    /// It repeats what the other file has, if that still has it.
    Shown,
    /// The counts of requests that were undone, or that subagents made.
    Total,
    Condense,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub kind: Kind,
    pub number: usize,
    pub span: Span,
}

#[derive(Clone, Default)]
pub(super) struct Request {
    pub number: usize,
    pub span: Option<Span>,
    /// The first of the rows that follow it.
    pub rows: usize,
    pub time: Option<Timestamp>,
    /// The position of its reply in the other file.
    reply: Option<i64>,
    pub counted: Counted,
    pub model: Model,
    pub status: Option<MessageStatus>,
    pub error: Option<String>,
}

#[derive(Default)]
pub(super) struct Panel {
    pub rows: Vec<Row>,
    pub requests: Vec<Request>,
    /// A row was damaged, or of an unknown kind.
    has_gap: bool,
}

#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    "act_mode_respond", "api_req_rate_limit_wait", "api_req_retried", "api_req_retry_delayed",
    "auto_approval_max_req_reached", "browser_action", "browser_action_launch",
    "browser_action_result", "browser_session_status", "checkpoint_created", "checkpoint_restore",
    "checkpoint_saved", "clineignore_error", "codebase_search_result", "command_permission_denied",
    "compaction", "condense", "condense_context_error", "conditional_rules_applied", "diff_error",
    "error", "error_retry", "generate_explanation", "hook", "hook_output", "hook_output_stream",
    "hook_status", "image", "info", "inspect_site_result", "invalid_model",
    "load_mcp_documentation", "mcp_notification", "mcp_server_request_started",
    "mistake_limit_reached", "new_task", "payment_required_prompt",
    "promotion_model_sign_up_required_prompt", "report_bug", "request_limit_reached",
    "resume_completed_task", "resume_task", "rooignore_error", "shell_integration_warning",
    "shell_integration_warning_with_suggestion", "sliding_window_truncation", "subagent",
    "summarize_task", "task_progress", "too_many_tools_warning", "unauthorized_prompt",
    "user_edit_todos", "user_feedback_diff",
];

pub(super) fn subtype(row: UiMessage<'_>) -> Str<'_> {
    row.say().or_else(|| row.ask()).unwrap_or_default()
}

/// The JSON in a row's text. It may be plain text instead, or cut short.
pub(in crate::formats::cline) fn payload(row: UiMessage<'_>) -> Option<Document> {
    let document = Document::parse(row.text()?.get().into_owned().into()).ok()?;
    document.root().is_object().then_some(document)
}

impl Panel {
    pub(super) fn survey(listed: &Listed, out: &mut Sink<'_>) -> Result<Self> {
        let mut panel = Self { has_gap: listed.is_damaged(), ..Self::default() };
        let mut loader = Loader::new(&listed.input);
        for (number, &span) in (1..).zip(listed.spans("")) {
            let read = out.record_at::<UiMessage, _>(&mut loader, span, |out, row| {
                out.header.updated_at = out.header.updated_at.max(row.ts());
                let kind = panel.sort(row, number, out);
                // A reply is read with its request, whose row may be the damaged one.
                let is_reply = matches!(kind, Some(Kind::Shown | Kind::Reasoning));
                if is_reply && panel.requests.is_empty() && panel.has_gap {
                    let (rows, time) = (panel.rows.len(), row.ts());
                    panel.requests.push(Request { number, rows, time, ..Request::default() });
                }
                panel.rows.extend(kind.map(|kind| Row { kind, number, span }));
                Ok(())
            })?;
            panel.has_gap |= read.is_none();
        }
        Ok(panel)
    }

    fn sort(&mut self, row: UiMessage<'_>, number: usize, out: &mut Sink<'_>) -> Option<Kind> {
        match &*subtype(row) {
            "text" if number == 1 => return Some(Kind::Typed),
            "task" | "user_feedback" => return Some(Kind::Typed),
            "reasoning" => return Some(Kind::Reasoning),
            "text"
            | "completion_result"
            | "plan_mode_respond"
            | "followup"
            | "tool"
            | "command"
            | "command_output"
            | "use_mcp_server"
            | "mcp_server_response"
            | "subtask_result"
            | "use_subagents"
            | "api_req_failed" => return Some(Kind::Shown),
            "deleted_api_reqs" | "api_req_deleted" | "subagent_usage" => return Some(Kind::Total),
            "condense_context" => return Some(Kind::Condense),
            "api_req_started" => {
                let info = row.model_info();
                let mut request = Request {
                    number,
                    span: Some(row.json().span()),
                    rows: self.rows.len(),
                    time: row.ts(),
                    reply: row.conversation_history_index().map(|it| it.saturating_add(2)),
                    model: info
                        .map(|it| Model::new(it.model_id(), it.provider_id()))
                        .unwrap_or_default(),
                    ..Request::default()
                };
                request.learn(row, out);
                self.requests.push(request);
            }
            "api_req_finished" => self.requests.last_mut()?.learn(row, out),
            known if LEFT_OUT.contains(&known) => {}
            _ => {
                self.has_gap = true;
                row.json().note_unknown("row", if row.ask().is_some() { "ask" } else { "say" });
            }
        }
        None
    }

    /// The request of each reply, which is given by its position and time.
    pub(super) fn pair(&self, replies: &[(usize, Option<Timestamp>)]) -> Vec<Option<usize>> {
        let requests = self.requests.iter().enumerate();
        // Of the attempts at one reply, the last gave it.
        let named: HashMap<_, _> =
            requests.clone().filter_map(|(at, it)| Some((it.reply?, at))).collect();
        let mut next = 0;
        let pair = |&(position, time): &(usize, Option<Timestamp>)| {
            let by_time = || {
                let left = self.requests.get(next..)?;
                let earlier = left.iter().take_while(|it| it.time < time).count();
                let at_once = || (time.is_some() && left.first()?.time == time).then_some(0);
                Some(next + earlier.checked_sub(1).or_else(at_once)?)
            };
            let by_position = named.get(&(position as i64)).copied().filter(|at| *at >= next);
            let found = by_position.or_else(by_time)?;
            next = found + 1;
            Some(found)
        };
        let pairs: Vec<_> = replies.iter().map(pair).collect();
        let all: Vec<_> = (0..self.requests.len()).map(Some).collect();
        let finished = requests.filter(|(_, it)| it.counted.is_known()).map(|(at, _)| Some(at));
        let in_order = [all, finished.collect()].into_iter().find(|it| it.len() == replies.len());
        in_order.filter(|_| pairs.iter().all(Option::is_none)).unwrap_or(pairs)
    }
}

/// Gives `read` the counts in a row's text, and reports what is wrong with them.
pub(super) fn counts<R>(
    row: UiMessage<'_>,
    read: impl FnOnce(cline::Request<'_>) -> R,
) -> Option<R> {
    let payload = payload(row);
    let outcome = payload.as_ref().map(|payload| read(payload.root().into()));
    for note in payload.iter().flat_map(Document::take_notes) {
        row.json().note(note.code, note.message);
    }
    let has_text = row.text().is_some_and(|text| text.undecoded().starts_with(b"{"));
    if outcome.is_none() && has_text && row.partial() != Some(true) {
        row.json().note(DiagnosticCode::BadField, "UiMessage.text: expected the JSON of a request");
    }
    outcome
}

impl Request {
    fn learn(&mut self, row: UiMessage<'_>, out: &mut Sink<'_>) {
        counts(row, |request| {
            let counted = Counted::new(request.counters(), request.cost());
            if counted.is_known() && request.usage_missing() != Some(true) {
                self.counted = counted;
            }
            let protocol = request.api_protocol().or_else(|| row.api_protocol());
            self.counted.is_anthropic = protocol.is_some_and(|it| it == "anthropic");
            self.status = request.cancel_reason().map(|reason| match &*reason {
                "user_cancelled" => MessageStatus::Cancelled,
                _ => MessageStatus::Error,
            });
            self.error = request.streaming_failed_message().map(Into::into);
            // Long, and what is looked for has no escapes.
            let sent = request.request().and_then(|it| std::str::from_utf8(it.undecoded()).ok());
            let sent = sent.and_then(|text| text.rsplit_once("<environment_details>"));
            let environment = Environment::of(sent.unwrap_or_default().1);
            if out.header.cwd.is_none() {
                out.header.cwd = environment.cwd.filter(|cwd| !cwd.contains('\\'));
            }
            let provider = request.inference_provider().map(Into::into);
            self.model = self.model.clone().or(Model { id: environment.model, provider });
        });
    }
}
