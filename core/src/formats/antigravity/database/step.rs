//! One row of `steps` as a step.

use super::calls::Calls;
use super::{FROM_USER, INVOKE_SUBAGENT, STEPS, Stored, filled, load, time};
use crate::container::json::Document;
use crate::container::sqlite::Row;
use crate::container::{base64_size, reference_to};
use crate::formats::antigravity::map::{Asked, Kind, Step, children_in};
use crate::formats::antigravity::proto;
use crate::formats::antigravity::transcript;
use crate::formats::support::{Sink, origin_key, tools};
use crate::model::{
    Attachment, Detail, Diagnostic, DiagnosticCode, MessageStatus, Part, RawJson, Result, Span,
    ToolCall, ToolCategory, ToolResult, ToolStatus,
};

impl Stored {
    pub(super) fn step(
        &self,
        number: i64,
        row: &Row,
        calls: &mut Calls,
        out: &mut Sink<'_>,
    ) -> Result<Step> {
        let code = row.integer("step_type").unwrap_or_default();
        let brief: Option<proto::Metadata> = load(row, "metadata", out);
        let call = brief.as_ref().and_then(|it| it.call.as_ref());
        let is_plain_result = code != INVOKE_SUBAGENT
            && kind(code, true) == Kind::Result
            && call.is_some_and(|it| tools::category(&it.name) != ToolCategory::Agent);
        let is_bulk = is_plain_result || (brief.is_some() && kind(code, false) == Kind::Injected);
        let (mut body, mut reference) = (None, None);
        if out.wants(Detail::Full) || !is_bulk {
            let query = self.database.select(&STEPS).columns(&["step_payload"]);
            if let Some(mut row) = query.equal("idx", number).first()? {
                body = load::<proto::Step>(&row, "step_payload", out);
                let input = row.take("step_payload")?.filter(|_| out.wants(Detail::Text));
                let whole = input.map(|it| reference_to(&it, Span { start: 0, end: it.size }));
                reference = whole.transpose()?;
            }
        }
        let mut body = body.unwrap_or_default();
        let mut metadata = brief.or(body.metadata.take()).unwrap_or_default();
        let call = metadata.call.take().filter(|call| !call.id.is_empty());
        let kind = kind(code, call.is_some());
        let start = time(&metadata.created);
        let took = |end| time(end)?.since(start?);
        let mut step = Step::new(kind, number, start);
        let error = load::<proto::Error>(row, "error_details", out).or(body.error.take());
        let error = error.or_else(|| body.failure.take()?.error);
        let error = error.and_then(|it| filled([it.for_model, it.for_user, it.short]));
        let status = row.integer("status").unwrap_or_default();
        let message = &mut step.message;
        message.refs.extend(reference);
        message.origin_key =
            origin_key(&metadata.turn, start).map(|turn| format!("{turn}/{number}"));
        match kind {
            Kind::Prompt => message.parts = prompt(body.input.unwrap_or_default()),
            Kind::Reply => {
                let reply = body.response.unwrap_or_default();
                message.parts.extend(Part::reasoning(reply.thinking));
                message.parts.extend(Part::text(reply.text));
                let calls = reply.calls.into_iter().map(|it| tool_call(it, out.cx.detail));
                message.parts.extend(calls.map(Part::ToolCall));
                message.status = match (status, reply.stop) {
                    (4 | 7, _) | (_, 13) => Some(MessageStatus::Error),
                    (6 | 12, _) | (_, 16) => Some(MessageStatus::Cancelled),
                    (1 | 2 | 8, _) => Some(MessageStatus::InProgress),
                    _ => (status == 3).then_some(MessageStatus::Complete),
                };
                message.error = error;
                message.duration_ms = took(&metadata.completed);
                message.first_token_ms = took(&metadata.first_seen);
            }
            Kind::Result | Kind::Error => {
                step.children = if is_bulk { Vec::new() } else { children(&body) };
                step.outcome = outcome(body, if kind == Kind::Error { 7 } else { status }, error);
                step.outcome.duration_ms = took(&metadata.completed);
                step.asked = match call {
                    Some(call) => Asked::Exactly(tool_call(call, out.cx.detail)),
                    None if metadata.source == FROM_USER => Asked::Nothing,
                    None => Asked::Likely(None),
                };
            }
            Kind::Injected => {
                let texts = [(body.reminder, "ephemeral_message"), (body.notice, "system_message")];
                let part =
                    |(it, label): (Option<proto::Text>, _)| Part::context(it?.text, Some(label));
                message.parts.extend(texts.into_iter().filter_map(part));
            }
            Kind::Checkpoint => {
                let it = body.checkpoint.unwrap_or_default();
                let condenses = !it.is_intent_only && !it.summary.is_empty();
                message.parts.extend(condenses.then(|| Part::compaction(Some(it.summary))));
                step.title = filled([it.title, it.intent]).and_then(|it| transcript::title(&it));
            }
            Kind::Unknown => {
                let note = Diagnostic::new(
                    DiagnosticCode::UnknownRecord,
                    format!("unknown step `{code}`"),
                );
                out.report([note.at(Some(self.database.path()), None)]);
            }
        }
        calls.settle(number, metadata.usage, &mut step);
        Ok(step)
    }
}

pub(super) fn kind(code: i64, has_call: bool) -> Kind {
    match code {
        14 => Kind::Prompt,
        15 => Kind::Reply,
        17 => Kind::Error,
        23 => Kind::Checkpoint,
        90 | 98 | 101 => Kind::Injected,
        5 | 7 | 8 | 9 | 21 | 38 | INVOKE_SUBAGENT | 132 => Kind::Result,
        _ if has_call => Kind::Result,
        _ => Kind::Unknown,
    }
}

fn prompt(input: proto::Input) -> Vec<Part> {
    let items = input.items.into_iter().map(|item| item.text).collect();
    let image = |image: proto::Image| {
        let (size, media_type) = (Some(base64_size(&image.base64)), filled([image.media_type]));
        Part::Attachment(Attachment { size, media_type, ..Attachment::default() })
    };
    let text = filled([input.text, items, input.query]).and_then(Part::text);
    text.into_iter().chain(input.images.into_iter().map(image)).collect()
}

fn tool_call(call: proto::Call, detail: Detail) -> ToolCall {
    // A command may name the session's folder.
    let is_wanted = detail >= Detail::Text || tools::category(&call.name) == ToolCategory::Shell;
    let input = filled([call.arguments]).filter(|_| is_wanted).map(|text| {
        let parsed = Document::parse(text.as_str().into());
        parsed.map_or_else(|_| RawJson::string(&text), |it| it.root().to_raw_json())
    });
    tools::call(call.id, &call.name, input.unwrap_or_else(RawJson::null))
}

pub(super) fn children(body: &proto::Step) -> Vec<String> {
    let Some(spawn) = &body.spawn else {
        let output = body.generic.as_ref().and_then(|it| it.output.as_ref());
        return output.map(|it| children_in(&it.text)).unwrap_or_default();
    };
    let ids = spawn.conversations.iter().map(|it| &it.text).chain([&spawn.conversation]);
    ids.filter(|id| !id.is_empty()).cloned().collect()
}

fn outcome(body: proto::Step, status: i64, error: Option<String>) -> ToolResult {
    let (command, mcp) = (body.command.as_ref(), body.mcp.as_ref());
    let is_rejected =
        command.is_some_and(|it| it.is_rejected) || mcp.is_some_and(|it| it.is_rejected);
    let is_failed = error.is_some() || body.search.as_ref().is_some_and(|it| !it.error.is_empty());
    let status = match status {
        _ if is_rejected => Some(ToolStatus::Denied),
        6 | 12 => Some(ToolStatus::Cancelled),
        4 | 7 => Some(ToolStatus::Error),
        _ if is_failed => Some(ToolStatus::Error),
        _ => (status == 3).then_some(ToolStatus::Ok),
    };
    // A code of zero is not stored.
    let exit_code = command.map(|it| i64::from(it.exit_code));
    let exit_code = exit_code.filter(|code| *code != 0 || status == Some(ToolStatus::Ok));
    let texts = [
        error,
        body.command.map(|it| it.output.map_or(it.stdout + &it.stderr, |output| output.text)),
        body.view.and_then(|it| filled([it.text, it.raw])),
        body.listing.map(|it| it.names.into_iter().map(|name| name.text + "\n").collect()),
        body.search.and_then(|it| filled([it.error, it.output])),
        body.web.map(|it| it.summary),
        body.mcp.map(|it| it.output),
        body.generic.and_then(|it| Some(it.output?.text)),
    ];
    let text = filled(texts.into_iter().flatten()).unwrap_or_default();
    ToolResult { text, status, exit_code, ..ToolResult::default() }
}
