//! The second pass: each record that stands, in the chat of its agent.

use super::{Survey, lane, subagent, usage};
use crate::container::hash;
use crate::container::json::{List, Text};
use crate::formats::junie::blocks::{self, Slot};
use crate::formats::junie::{AgentEvent, Block, Prompt, Record, Response};
use crate::formats::support::{ChatNo, Facts, MAIN, Resumable, Sink};
use crate::model::{Chat, ChatKind, Message, MessageStatus, Part, Ref, Result, Role, ToolResult};
use std::collections::HashMap;

#[derive(Clone)]
pub(super) struct Writer {
    /// From the survey.
    dropped: Facts<()>,
    models: Facts<Option<String>>,
    durations: Facts<u64>,
    turn: u64,
    chats: HashMap<String, ChatNo>,
    /// The subagents whose first event is still to come: the name and the id of the call.
    spawns: Vec<(Option<String>, String)>,
    /// The call that awaits the person's answer.
    question: Option<String>,
    /// Nothing ties a model call to a block, so its usage waits for the next one of its chat.
    unclaimed: Vec<(ChatNo, Message)>,
}

impl Resumable for Writer {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.dropped.carry_over(&fresh.dropped)
            && self.models.carry_over(&fresh.models)
            && self.durations.carry_over(&fresh.durations)
    }
}

impl Writer {
    pub(super) fn new(survey: &Survey) -> Self {
        let (turn, chats, spawns, question, unclaimed) = Default::default();
        let models = survey.models.iter().map(|(lane, (_, model))| (*lane, model.clone()));
        let models = Facts::from_iter(models).traced();
        let dropped = Facts::from_iter(survey.dropped.iter().map(|id| (*id, ()))).traced();
        let durations = Facts::from(survey.durations.clone()).traced();
        Self { dropped, models, durations, turn, chats, spawns, question, unclaimed }
    }

    pub(super) fn record(
        &mut self,
        record: Record<'_>,
        slot: &Slot,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if std::mem::replace(&mut self.turn, slot.turn) != slot.turn {
            self.end_turn(out)?;
        }
        let reference = out.reference(record.json());
        let mut message = slot.message(Role::System);
        match record {
            Record::Agent(line) => {
                let event = line.event().and_then(|update| update.agent_event());
                return event.map_or(Ok(()), |event| self.event(event, slot, reference, out));
            }
            Record::Prompt(prompt) => self.prompt(prompt, &mut message),
            Record::Response(response) => self.response(response, &mut message),
            Record::Failed(failure) => message = slot.failure(failure),
            Record::Notice(notice) => {
                let texts = [notice.text(), notice.details()].into_iter().flatten();
                message.parts.extend(texts.filter_map(|text| Part::context(text.get(), None)));
            }
            Record::Cancelled(_) => message.status = Some(MessageStatus::Cancelled),
            _ => return Ok(()),
        }
        message.refs.extend(reference);
        out.message(MAIN, message)
    }

    pub(super) fn end_turn(&mut self, out: &mut Sink<'_>) -> Result<()> {
        self.unclaimed.drain(..).try_for_each(|(chat, message)| out.message(chat, message))
    }

    fn prompt(&self, prompt: Prompt<'_>, message: &mut Message) {
        let sent = prompt.prompt().map(Text::get).unwrap_or_default();
        let typed = prompt.presentable_prompt().map(Text::get).filter(|text| !text.is_empty());
        let typed = typed.as_deref().unwrap_or(&sent);
        message.role = Role::User;
        message.parts.extend(Part::text(typed));
        message.parts.extend(Part::context(&*sent, Some("prompt")).filter(|_| sent != typed));
        message.parts.extend(blocks::attachments(prompt.custom_attachments()));
        message.native_id = prompt.request_id().map(Into::into);
        message.superseded = prompt.delivery().is_some_and(|it| it == "Failed")
            || prompt.request_id().is_some_and(|id| self.dropped.get(hash(&*id)).is_some());
    }

    fn response(&mut self, response: Response<'_>, message: &mut Message) {
        let answers = List::each(response.entries()).filter_map(|entry| entry.answer());
        let text = answers.chain(response.prompt()).collect::<Vec<_>>().join("\n");
        let (role, part) = match self.question.take() {
            Some(id) => {
                (Role::Tool, Some(Part::ToolResult(ToolResult::new(id, text, Some(false)))))
            }
            None => (Role::User, Part::context(text, Some("answer"))),
        };
        message.role = role;
        message.parts.extend(part);
    }

    fn event(
        &mut self,
        event: AgentEvent<'_>,
        slot: &Slot,
        reference: Option<Ref>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let chat = self.chat(event, out)?;
        let waiting = self.unclaimed.iter().position(|(other, _)| *other == chat);
        if let AgentEvent::Usage(calls) = event {
            let new = || (chat, slot.message(Role::System));
            let (_, mut message) = waiting.map_or_else(new, |at| self.unclaimed.remove(at));
            message.usage.extend(List::each(calls.model_usage()).filter_map(usage));
            message.refs.extend(reference);
            self.unclaimed.extend((!message.usage.is_empty()).then_some((chat, message)));
            return Ok(());
        }
        let (mut message, result) = slot.messages(event, String::new(), out);
        let step = message.native_id.clone().unwrap_or_else(|| message.id.clone());
        match event {
            AgentEvent::Markdown(_) if chat != MAIN && step.ends_with("-request") => {
                message.role = Role::User
            }
            AgentEvent::Result(_) => message.duration_ms = self.durations.get(hash(&step)).copied(),
            AgentEvent::Subagent(it) => self.spawns.push((it.name().map(Into::into), step)),
            AgentEvent::Question(_) => self.question = Some(step),
            _ => {}
        }
        message.refs.extend(reference.clone());
        if message.role == Role::Assistant {
            message.model = self.models.get(lane(event, slot.turn)).cloned().flatten();
            if let Some((_, paid)) = waiting.map(|at| self.unclaimed.remove(at)) {
                message.usage = paid.usage;
                message.refs.extend(paid.refs);
            }
        }
        out.message(chat, message)?;
        let refs = reference.into_iter().collect();
        result.map_or(Ok(()), |result| out.message(chat, Message { refs, ..result }))
    }

    fn chat(&mut self, event: AgentEvent<'_>, out: &mut Sink<'_>) -> Result<ChatNo> {
        let Some(id) = subagent(event) else { return Ok(MAIN) };
        if let Some(chat) = self.chats.get(&*id) {
            return Ok(*chat);
        }
        let mut chat = Chat::new(ChatKind::Subagent, &*id);
        chat.agent_name =
            Block::from(event.json()).agent().and_then(|it| it.name()).map(Into::into);
        let spawn = self.spawns.iter().position(|(name, _)| *name == chat.agent_name);
        let call = spawn.map(|at| self.spawns.remove(at).1);
        chat.parent = Some(out.spawned_by(call.as_deref()));
        let chat = out.chat(chat)?;
        self.chats.insert(id.into(), chat);
        Ok(chat)
    }
}
