//! A session's log to messages: one pass to fold the blocks, and one over what stands of them.

mod header;
mod writer;

use super::blocks::Plan;
use super::{AgentEvent, Block, EVENTS, Envelope, ModelUsage, Record};
use crate::container::json::{List, Str};
use crate::container::{HashedMap, Hashes, Input, hash};
use crate::formats::support::{Loader, Resumable, Sink, Store, file_name, id_or_fallback, is_uuid};
use crate::model::{Cost, Result, Tokens, Usage, UsageScope};
use writer::Writer;

pub(super) fn session(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let path = input.path().filter(|path| file_name(path) == "events.jsonl");
    let folder = path.and_then(|path| path.parent()).filter(|it| !file_name(it).is_empty());
    let id = id_or_fallback(folder.map(file_name), input)?;
    store.session(EVENTS, &id, |out| {
        let mut survey = Survey::default();
        out.log::<Record, _>(input, (), &mut survey, |survey, out, record, number| {
            survey.record(record, number, out);
            Ok(())
        })?;
        if let Some(folder) = folder {
            header::from_index(folder, out);
            if !survey.has_prompt {
                header::headless_prompt(folder, out)?;
            }
        }
        out.header.title = survey.title.take().or(out.header.title.take());
        let (mut loader, mut writer) = (Loader::new(input), Writer::new(&survey));
        out.steps(input, (), survey.plan.steps(), &mut writer, |writer, out, range| {
            for slot in &survey.plan.slots[range] {
                out.record_at::<Record, _>(&mut loader, slot.span, |out, record| {
                    writer.record(record, slot, out)
                })?;
            }
            Ok(())
        })?;
        writer.end_turn(out)
    })
}

#[derive(Clone, Default)]
struct Survey {
    plan: Plan,
    has_prompt: bool,
    /// The one that the person set.
    title: Option<String>,
    /// The prompts that were taken back.
    dropped: Hashes,
    /// By `lane`: the largest prompt and its model. Small models run errands in between.
    models: HashedMap<(Option<u64>, Option<String>)>,
    /// How long each task took, by the `stepId` of its result.
    durations: HashedMap<u64>,
}

impl Resumable for Survey {}

impl Survey {
    fn record(&mut self, record: Record<'_>, number: u64, out: &mut Sink<'_>) {
        let (envelope, span) = (Envelope::from(record.json()), record.json().span());
        let time = envelope.timestamp();
        out.header.created_at = out.header.created_at.into_iter().chain(time).min();
        out.header.updated_at = out.header.updated_at.max(time);
        let ids = |list| List::<Str<'_>>::each(list).map(|id| hash(&*id));
        match record {
            Record::Prompt(prompt) => {
                self.has_prompt = true;
                self.plan.turn += 1;
                let key = prompt.request_id().filter(|id| !id.is_empty()).map(|id| !hash(&*id));
                self.plan.slot(key, number, time, span).span = span;
            }
            Record::Agent(line) => {
                let Some(event) = line.event().and_then(|it| it.agent_event()) else { return };
                // A task writes all its blocks again when it ends, even if a prompt came between.
                let scope = match (Block::from(event.json()).step_id(), envelope.task_id()) {
                    (Some(step), _) if is_uuid(&step) => 0,
                    (_, Some(task)) => hash(&*task),
                    _ => self.plan.turn,
                };
                self.plan.event(event, scope, number, time, span);
                self.fact(event, out);
                if let Some(end) = line.completion()
                    && let Some((end, start)) = end.ended_at().zip(end.started_at())
                    && let Some(step) = Block::from(event.json()).step_id()
                {
                    self.durations.extend(end.since(start).map(|ms| (hash(&*step), ms)));
                }
            }
            Record::Response(_) | Record::Cancelled(_) | Record::Failed(_) | Record::Notice(_) => {
                self.plan.slot(None, number, time, span);
            }
            Record::Dropped(list) => self.dropped.extend(ids(list.user_message_ids())),
            Record::Committed(list) => {
                for id in ids(list.user_message_ids()) {
                    self.dropped.remove(&id);
                }
            }
            Record::Title(title) => self.title = title.name().map(Into::into),
            Record::TaskStarted(_) => self.plan.turn += 1,
            Record::Bookkeeping(_) => {}
            Record::Unknown(_) => drop(record.note_unknown()),
        }
    }

    fn fact(&mut self, event: AgentEvent<'_>, out: &mut Sink<'_>) {
        let fill = |slot: &mut Option<String>, value: Option<Str<'_>>| {
            *slot = slot.take().or_else(|| value.filter(|it| !it.is_empty()).map(Into::into));
        };
        match event {
            AgentEvent::TaskName(it) => fill(&mut out.header.title, it.name()),
            AgentEvent::Directory(it) => fill(&mut out.header.cwd, it.current_directory()),
            AgentEvent::Usage(calls) => {
                let best = self.models.entry(lane(event, self.plan.turn)).or_default();
                for usage in List::each(calls.model_usage()).filter_map(usage) {
                    if usage.context_tokens >= best.0 {
                        *best = (usage.context_tokens, usage.model);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The id of the agent that an event is from, unless that is the main one.
fn subagent(event: AgentEvent<'_>) -> Option<Str<'_>> {
    let agent = Block::from(event.json()).agent()?;
    agent.id().filter(|id| id != "main" && agent.kind().is_none_or(|kind| kind != "MainAgent"))
}

/// Stands for one agent in one turn.
fn lane(event: AgentEvent<'_>, turn: u64) -> u64 {
    hash(&*subagent(event).unwrap_or_default()) ^ turn
}

pub(super) fn usage(call: ModelUsage<'_>) -> Option<Usage> {
    let tokens = Tokens {
        input: call.input_tokens(),
        cache_read: call.cache_input_tokens(),
        cache_write: call.cache_create_tokens().or_else(|| call.cache_create_input_tokens()),
        output: call.output_tokens(),
        costs: call.cost().map(Cost::usd).into_iter().collect(),
        ..Tokens::default()
    };
    let sent = [tokens.input, tokens.cache_read, tokens.cache_write];
    (!tokens.is_empty()).then(|| Usage {
        model: call.model().map(Into::into),
        context_tokens: sent.into_iter().flatten().reduce(u64::saturating_add),
        ..Usage::new(UsageScope::Call, tokens)
    })
}
