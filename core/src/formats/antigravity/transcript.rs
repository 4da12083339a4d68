//! The lines of a transcript as steps, in the order of their indexes.

use super::map::{Asked, Kind, Mapper, Step, children_in};
use super::{Record, schema};
use crate::container::Input;
use crate::container::json::{Document, Json, List, Text};
use crate::formats::support::{
    Context, Loader, Place, Resumable, Sink, file_name, is_uuid, tags, tools,
};
use crate::model::{
    Detail, MessageStatus, Part, RawJson, Result, Span, Timestamp, Tokens, ToolCategory,
    ToolStatus, Usage, UsageScope,
};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone)]
pub(super) struct Line {
    /// How many rewinds came before it.
    branch: u32,
    pub number: i64,
    pub time: Option<Timestamp>,
    span: Span,
    pub is_undone: bool,
}

pub(super) struct Transcript {
    input: Input,
    pub lines: Vec<Line>,
    /// The place in `lines` of each step that stands.
    live: BTreeMap<i64, usize>,
}

/// The first pass: `lines`, `live`, and the number of rewinds.
#[derive(Clone, Default)]
struct Found(Vec<Line>, BTreeMap<i64, usize>, u32);

impl Resumable for Found {}

impl Transcript {
    pub(super) fn open(input: &Input, out: &mut Sink<'_>) -> Result<Self> {
        let input = input.unpacked()?;
        let mut found = Found::default();
        out.log::<Record, _>(
            &input,
            (),
            &mut found,
            |Found(lines, live, branch), _, record, _| {
                let (json, last) = (record.json(), lines.last().map_or(0, |line| line.number));
                let (number, time) =
                    (json.peek("step_index").unwrap_or(last), json.peek("created_at"));
                let earlier = live.get(&number).and_then(|at| lines.get_mut(*at));
                match earlier.filter(|earlier| earlier.time.is_some()) {
                    // The same step, which has moved on.
                    Some(earlier) if earlier.time == time => {
                        earlier.span = json.span();
                        return Ok(());
                    }
                    Some(earlier) if earlier.time < time && matches!(record, Record::Input(_)) => {
                        live.split_off(&number)
                            .into_values()
                            .for_each(|at| lines[at].is_undone = true);
                        *branch += 1;
                    }
                    _ => {}
                }
                live.insert(number, lines.len());
                lines.push(Line {
                    branch: *branch,
                    number,
                    time,
                    span: json.span(),
                    is_undone: false,
                });
                Ok(())
            },
        )?;
        let Found(mut lines, ..) = found;
        lines.sort_by_key(|line| (line.branch, line.number));
        let live = lines.iter().zip(0..).filter(|(line, _)| !line.is_undone);
        let live = live.map(|(line, at)| (line.number, at)).collect();
        Ok(Self { input, lines, live })
    }

    /// Emits all lines.
    pub(super) fn map_all(&self, mapper: &mut Mapper, out: &mut Sink<'_>) -> Result<()> {
        let steps = self.lines.iter().map(|line| (line.span, line.is_undone));
        out.steps(&self.input, (), steps, mapper, |mapper, out, range| {
            self.emit(self.lines[range].iter(), mapper, out)
        })
    }

    /// Emits the lines that are wanted.
    pub(super) fn map(
        &self,
        is_wanted: impl Fn(&Line) -> bool,
        mapper: &mut Mapper,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.emit(self.lines.iter().filter(|line| is_wanted(line)), mapper, out)
    }

    fn emit<'a>(
        &self,
        lines: impl Iterator<Item = &'a Line>,
        mapper: &mut Mapper,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut loader = Loader::new(&self.input);
        for line in lines {
            out.record_at::<Record, _>(&mut loader, line.span, |out, record| {
                let step = self.step(record, line, &mut mapper.model, out);
                mapper.step(step, out)
            })?;
        }
        Ok(())
    }

    pub(super) fn find(&self, number: i64, out: &mut Sink<'_>) -> Result<Option<Step>> {
        let Some(line) = self.live.get(&number).map(|at| &self.lines[*at]) else { return Ok(None) };
        out.record_at::<Record, _>(&mut Loader::new(&self.input), line.span, |out, record| {
            Ok(self.step(record, line, &mut None, out))
        })
    }

    fn step(
        &self,
        record: Record<'_>,
        line: &Line,
        model: &mut Option<String>,
        out: &Sink<'_>,
    ) -> Step {
        let it = schema::Step::from(record.json());
        let is_models = it.source().is_some_and(|source| source == "MODEL");
        let kind = match record {
            Record::Input(_) => Kind::Prompt,
            Record::Response(_) => Kind::Reply,
            Record::Result(_) => Kind::Result,
            Record::Error(_) => Kind::Error,
            Record::Injected(_) => Kind::Injected,
            Record::Checkpoint(_) => Kind::Checkpoint,
            Record::Unknown(_) => {
                record.note_unknown();
                // Each new tool has a kind of its own.
                if is_models { Kind::Result } else { Kind::Unknown }
            }
        };
        let mut step = Step::new(kind, line.number, it.created_at());
        let content = || it.content().map(Text::get).unwrap_or_default();
        let status = it.status().unwrap_or_default();
        let (message, tag) = (&mut step.message, record.tag().unwrap_or_default());
        message.superseded = line.is_undone;
        message.refs.extend(out.reference(it.json()));
        message.status = (kind == Kind::Reply).then(|| reply_status(&status)).flatten();
        let parts = &mut message.parts;
        match kind {
            Kind::Prompt => {
                let text = content();
                if !tags::unwrap(&text, "USER_REQUEST", parts) {
                    tags::peel(&text, &["ADDITIONAL_METADATA", "USER_SETTINGS_CHANGE"], parts);
                }
                *model = chosen_model(&text).map(str::to_owned).or(model.take());
            }
            Kind::Reply => {
                if out.wants(Detail::Text) {
                    parts.extend(it.thinking().and_then(|text| Part::reasoning(text.get())));
                    parts.extend(Part::text(content()));
                }
                parts.extend(List::each(it.tool_calls()).map(|call| self.call(call, out)));
                message.model.clone_from(model);
                message.error = it.error().map(|text| text.get().into());
            }
            Kind::Result | Kind::Error => {
                if out.wants(Detail::Full) || kind == Kind::Error || starts_subagents(it) {
                    outcome(&content(), it.error(), &mut step);
                }
                if starts_subagents(it) {
                    step.children = children_in(&step.outcome.text);
                }
                step.outcome.status = match &*status {
                    _ if kind == Kind::Error => Some(ToolStatus::Error),
                    "DONE" => Some(ToolStatus::Ok),
                    "ERROR" | "INVALID" => Some(ToolStatus::Error),
                    "CANCELED" | "INTERRUPTED" => Some(ToolStatus::Cancelled),
                    _ => None,
                };
                let is_users = it.source().is_some_and(|source| source.starts_with("USER"));
                step.asked = if is_users { Asked::Nothing } else { Asked::Likely(category(&tag)) };
            }
            Kind::Injected if out.wants(Detail::Full) => {
                parts.extend(Part::context(content(), Some(&tag.to_ascii_lowercase())));
            }
            Kind::Checkpoint => {
                let text = content();
                let objective = text.split_once("# USER Objective:");
                step.title = objective.and_then(|(_, rest)| title(rest));
                // The first one is made after the first reply, for the title.
                match text.starts_with("{{ CHECKPOINT 0 }}") && !text.contains("Session Summary") {
                    true => parts.extend(Part::context(text, Some("checkpoint"))),
                    false => parts.push(Part::compaction(Some(text))),
                }
            }
            Kind::Injected | Kind::Unknown => {}
        }
        let tokens = Tokens {
            input: it.input_tokens(),
            cache_read: it.cache_read_tokens(),
            output: it.output_tokens(),
            ..Tokens::default()
        };
        if !tokens.is_empty() {
            let model = step.message.model.clone();
            step.message.usage.push(Usage { model, ..Usage::new(UsageScope::Call, tokens) });
        }
        step
    }

    fn call(&self, call: schema::ToolCall<'_>, out: &Sink<'_>) -> Part {
        let name = call.name().unwrap_or_default();
        // A command may name the session's folder.
        let is_wanted = out.wants(Detail::Text) || tools::category(&name) == ToolCategory::Shell;
        let input = call.args().filter(|_| is_wanted).map(|it| self.arguments(it));
        Part::ToolCall(tools::call("", &name, input.unwrap_or_else(RawJson::null)))
    }

    /// The shortened transcript has each value as JSON inside a string, perhaps cut.
    fn arguments(&self, json: Json<'_>) -> RawJson {
        let is_json =
            |text: &str| text.contains("<truncated ") || Document::parse(text.into()).is_ok();
        let is_encoded = |value: Json<'_>| match self.input.path().map(file_name) {
            Some("transcript_full.jsonl") => false,
            Some("transcript.jsonl") => value.raw_str().is_some(),
            _ => value.as_str().is_some_and(|text| is_json(&text)),
        };
        match json.is_object() && json.children().all(is_encoded) {
            true => {
                RawJson::object(json.children().map(|value| (value.key(), value.to_arguments())))
            }
            false => json.to_arguments(),
        }
    }
}

/// The first line of what a checkpoint takes the person to want.
pub(super) fn title(intent: &str) -> Option<String> {
    intent.trim_start().lines().next().map(|line| line.trim_matches(['#', ' ']).to_owned())
}

fn reply_status(status: &str) -> Option<MessageStatus> {
    match status {
        "DONE" => Some(MessageStatus::Complete),
        "ERROR" | "INVALID" => Some(MessageStatus::Error),
        "CANCELED" | "INTERRUPTED" => Some(MessageStatus::Cancelled),
        "RUNNING" | "GENERATING" => Some(MessageStatus::InProgress),
        _ => None,
    }
}

fn category(kind: &str) -> Option<ToolCategory> {
    match kind {
        "CODE_ACTION" => Some(ToolCategory::Edit),
        "GENERIC" => None,
        _ => Some(tools::category(kind)),
    }
}

fn chosen_model(prompt: &str) -> Option<&str> {
    let added = prompt.rsplit("</USER_REQUEST>").next()?;
    let change = added.split_once("`Model Selection` from ")?.1.lines().next()?;
    Some(change.split(". ").next()?.split_once(" to ")?.1.trim_end_matches('.'))
}

/// Takes a result's text, without the times that it opens with.
fn outcome(mut text: &str, error: Option<Text<'_>>, step: &mut Step) {
    let [start, end] = ["Created At: ", "Completed At: "].map(|label| {
        let line = text.strip_prefix(label)?;
        let (time, rest) = line.split_once('\n').unwrap_or((line, ""));
        text = rest;
        Timestamp::parse(time.as_bytes())
    });
    step.outcome.duration_ms = start.zip(end).and_then(|(start, end)| end.since(start));
    let error = error.filter(|_| text.trim().is_empty());
    step.outcome.text = error.map_or(text.trim_start().into(), |error| error.get().into());
}

fn starts_subagents(step: schema::Step<'_>) -> bool {
    let text = step.content().map(Text::undecoded).unwrap_or_default();
    step.json().get("type").and_then(Json::raw_str) == Some(b"INVOKE_SUBAGENT")
        || memchr::memmem::find(
            text.get(..128).unwrap_or(text),
            b"\\nCreated the following subagent",
        )
        .is_some()
}

/// A newer subagent's first step is a message from its parent.
pub(super) fn parent(path: &Path, cx: &Context) -> Option<String> {
    let sender = |record: Record<'_>| {
        let Record::Injected(step) = record else { return None };
        let text = step.content().filter(|_| step.step_index() == Some(0))?.get();
        let id = text.split_once(" sender=")?.1.split(' ').next()?;
        is_uuid(id).then(|| id.to_owned())
    };
    cx.peek::<Record, _>(&Place::File(path.to_owned()), |record| Some(sender(record)))?
}

pub(super) fn children(path: &Path, cx: &Context) -> Vec<String> {
    let Ok(input) = cx.open_file(path) else { return Vec::new() };
    cx.mentions::<Record>(&input, |record, found| {
        if let Record::Result(step) = record
            && let Some(text) = step.content().filter(|_| starts_subagents(step))
        {
            found.extend(children_in(&text.get()));
        }
    })
}
