//! The rows of a conversation's database as steps.

use super::map::{Asked, Kind, Mapper, Step, children_in};
use super::proto;
use super::transcript::{self, Transcript};
use crate::container::json::{Checker, Document};
use crate::container::sqlite::{Database, Row, Table};
use crate::container::{Hashes, base64_size, hash, reference_to};
use crate::formats::support::{Context, Sink, origin_key, tools};
use crate::model::{
    Attachment, Detail, Diagnostic, DiagnosticCode, MessageStatus, Part, RawJson, Result, Span,
    Timestamp, Tokens, ToolCall, ToolCategory, ToolResult, ToolStatus, Usage, UsageScope,
};
use std::collections::HashMap;
use std::path::Path;

const LIGHT: &[&str] = &["step_type", "status", "metadata", "error_details"];
pub(super) const STEPS: Table = Table::new(
    "steps",
    &["idx", "step_type", "status", "metadata", "error_details", "step_payload"],
);
const GENERATIONS: Table = Table::new("gen_metadata", &["idx", "data"]);
const NAMES: Table = Table::new("trajectory_meta", &["trajectory_id", "cascade_id"]);
const TRAJECTORY: Table = Table::new("trajectory_metadata_blob", &["id", "data"]);

const PAGE: usize = 32;
const INVOKE_SUBAGENT: i64 = 127;
const FROM_USER: i32 = 4;

fn decode<T: prost::Message + Default>(row: &Row, column: &str) -> Result<Option<T>, Diagnostic> {
    let decoded = row.cell(column).bytes().filter(|it| !it.is_empty()).map(T::decode).transpose();
    decoded.map_err(|_| row.damage(&format!("`{column}` is not the expected protobuf message")))
}

fn load<T: prost::Message + Default>(row: &Row, column: &str, out: &mut Sink<'_>) -> Option<T> {
    decode(row, column).unwrap_or_else(|damage| {
        out.report([damage]);
        None
    })
}

/// Pages through a table, because a conversation's may not fit in memory.
fn each_row(
    database: &Database,
    table: &'static Table,
    columns: &[&str],
    mut visit: impl FnMut(i64, Row) -> Result<()>,
) -> Result<()> {
    let mut last = i64::MIN;
    loop {
        let (query, before) = (database.select(table).columns(columns), last);
        for row in query.after("idx", last).order(&["idx"]).limit(PAGE).rows()? {
            last = row.integer("idx").unwrap_or(last).max(last);
            visit(last, row)?;
        }
        if last == before {
            return Ok(());
        }
    }
}

/// A conversation's database, with what it says of itself.
pub(super) struct Stored {
    database: Database,
    pub id: Option<String>,
    pub head: proto::Trajectory,
    damage: Option<Diagnostic>,
    pub has_steps: bool,
}

impl Stored {
    pub(super) fn open(path: &Path, cx: &Context) -> Result<Self> {
        let database = cx.database(path)?;
        let id =
            database.select(&NAMES).first()?.and_then(|it| Some(it.text("cascade_id")?.into()));
        let head = database.select(&TRAJECTORY).first()?.map_or(Ok(None), |it| decode(&it, "data"));
        let (damage, head) =
            (head.as_ref().err().cloned(), head.ok().flatten().unwrap_or_default());
        let has_steps = database.select(&STEPS).columns(&[]).first()?.is_some();
        Ok(Self { database, id, head, damage, has_steps })
    }

    pub(super) fn parent(&self) -> Option<String> {
        Some(self.head.parent.clone()).filter(|id| !id.is_empty())
    }

    pub(super) fn announce(&self, out: &mut Sink<'_>) {
        out.source_database(&self.database);
        out.report(self.damage.clone());
    }

    /// `mirror` gives the text of the bodies that are not decoded, and steps that are newer.
    pub(super) fn map(
        &self,
        mirror: Option<&Transcript>,
        mapper: &mut Mapper,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut calls = Calls::load(&self.database, out)?;
        let mut last = (i64::MIN, None);
        each_row(&self.database, &STEPS, LIGHT, |number, row| {
            let mut step = self.step(number, &row, &mut calls, out)?;
            last = (number, step.message.timestamp.max(last.1));
            let is_wanted = match step.kind {
                Kind::Prompt => step.message.parts.is_empty(),
                Kind::Result => out.wants(Detail::Full) && step.outcome.exit_code.is_none(),
                _ => false,
            };
            if let Some(mirror) = mirror.filter(|_| is_wanted && step.outcome.text.is_empty())
                && let Some(line) = mirror.find(number, out)?.filter(|it| it.kind == step.kind)
            {
                (step.message.parts, step.outcome.text) = (line.message.parts, line.outcome.text);
            }
            mapper.step(step, out)
        })?;
        // A transcript has whole seconds.
        let second = |time: Option<Timestamp>| time.map(|time| time.as_millis() / 1000);
        let is_newer =
            |line: &transcript::Line| line.number > last.0 && second(line.time) >= second(last.1);
        mirror.map_or(Ok(()), |mirror| mirror.map(is_newer, mapper, out))?;
        for (number, call) in (0..).zip(std::mem::take(&mut calls.all)) {
            let mut rest = Step::new(Kind::Unknown, number, None);
            rest.message.id.insert_str(0, "usage/");
            call.usage.iter().for_each(|usage| calls.bill(usage, call.name(), &mut rest));
            mapper.step(rest, out)?;
        }
        Ok(())
    }

    fn step(&self, number: i64, row: &Row, calls: &mut Calls, out: &mut Sink<'_>) -> Result<Step> {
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

fn kind(code: i64, has_call: bool) -> Kind {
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

pub(super) fn time(time: &Option<proto::Time>) -> Option<Timestamp> {
    let proto::Time { seconds, nanos } = time.as_ref().filter(|time| time.seconds > 0)?;
    Timestamp::from_millis(seconds.checked_mul(1000)?.checked_add(i64::from(nanos / 1_000_000))?)
}

fn filled(texts: impl IntoIterator<Item = String>) -> Option<String> {
    texts.into_iter().find(|text| !text.is_empty())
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

fn children(body: &proto::Step) -> Vec<String> {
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

impl proto::ModelCall {
    fn name(&self) -> Option<String> {
        filled([self.slug.clone(), self.display_name.clone()])
    }
}

/// The model calls of `gen_metadata`, which name the models and repeat the steps' usage.
#[derive(Default)]
struct Calls {
    all: Vec<proto::ModelCall>,
    by_step: HashMap<i64, usize>,
    names: HashMap<i32, String>,
    billed: Hashes,
}

impl Calls {
    fn load(database: &Database, out: &mut Sink<'_>) -> Result<Self> {
        let mut this = Self::default();
        each_row(database, &GENERATIONS, &["data"], |_, row| {
            if let Some(proto::Generation { call: Some(call), steps }) = load(&row, "data", out) {
                this.by_step.extend(steps.into_iter().map(|step| (step, this.all.len())));
                let number = call.usage.as_ref().map(|it| it.model).filter(|number| *number != 0);
                this.names.extend(number.zip(call.name()));
                this.all.push(call);
            }
            Ok(())
        })?;
        Ok(this)
    }

    fn settle(&mut self, number: i64, mut usage: Option<proto::Usage>, step: &mut Step) {
        let place = self.by_step.get(&number).filter(|_| step.kind == Kind::Reply);
        let mut model = None;
        if let Some(call) = place.and_then(|place| self.all.get_mut(*place)) {
            model = call.name();
            let own = usage.as_ref().map_or("", |it| &it.response);
            let same =
                call.usage.take_if(|it| own.is_empty() || ["", own].contains(&&*it.response));
            usage = usage.or(same);
        }
        let model = model.or_else(|| self.names.get(&usage.as_ref()?.model).cloned());
        step.message.model = model.clone().filter(|_| step.kind == Kind::Reply);
        usage.iter().for_each(|usage| self.bill(usage, model.clone(), step));
    }

    fn bill(&mut self, usage: &proto::Usage, model: Option<String>, step: &mut Step) {
        let context =
            usage.input.saturating_add(usage.cache_read).saturating_add(usage.cache_write);
        let is_new = usage.response.is_empty() || self.billed.insert(hash(&usage.response));
        if !is_new || (context == 0 && usage.output == 0) {
            return;
        }
        let tokens = Tokens {
            input: Some(usage.input),
            cache_read: Some(usage.cache_read),
            cache_write: Some(usage.cache_write),
            output: Some(usage.output),
            reasoning: Some(usage.thinking),
            ..Tokens::default()
        };
        let message = &mut step.message;
        message.origin_key =
            origin_key(&usage.response, message.timestamp).or(message.origin_key.take());
        let context_tokens = Some(context);
        message.usage.push(Usage { model, context_tokens, ..Usage::new(UsageScope::Call, tokens) });
    }
}

/// The parent of a conversation, and the children that can be found by an index.
pub(super) fn links(path: &Path, cx: &Context) -> Result<(Option<String>, Vec<String>)> {
    let stored = Stored::open(path, cx)?;
    let rows = stored.database.select(&STEPS).equal("step_type", INVOKE_SUBAGENT).rows()?;
    let bodies = rows.iter().filter_map(|row| decode(row, "step_payload").ok()?);
    Ok((stored.parent(), bodies.flat_map(|body| children(&body)).collect()))
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for row in database.select(&TRAJECTORY).rows()? {
        checker.found.extend(decode::<proto::Trajectory>(&row, "data").err());
    }
    each_row(database, &GENERATIONS, &["data"], |_, row| {
        checker.found.extend(decode::<proto::Generation>(&row, "data").err());
        Ok(())
    })?;
    each_row(database, &STEPS, &["step_payload"], |_, row| {
        checker.found.extend(decode::<proto::Step>(&row, "step_payload").err());
        Ok(())
    })
}
