//! A log as messages. The header beside it adds the time and the credits of each turn.

use super::schema::{self, Block, Header, Record, Turn};
use crate::container::json::{Json, List, Owned};
use crate::container::{Hashes, Input, hash};
use crate::formats::kiro::{LOG, is_header, map};
use crate::formats::support::{
    ChatNo, Children, Facts, MAIN, Positions, Resumable, Sink, Store, Thread, fallback_id,
    origin_key, stem,
};
use crate::model::{
    Chat, ChatKind, Detail, Fork, Message, MessageStatus, Part, Result, Role, Timestamp, Usage,
    UsageScope,
};
use std::path::Path;

impl Header<'_> {
    pub(in crate::formats::kiro) fn is_rewind(self) -> bool {
        self.session_created_reason().is_some_and(|reason| reason == "rewind")
    }
}

pub(in crate::formats::kiro) fn read(
    input: &Input,
    others: &[&Path],
    store: &mut Store<'_>,
) -> Result<()> {
    store.session(LOG, &fallback_id(input)?, |out| {
        log(input, MAIN, out)?;
        let mut children = Children::default();
        for path in others {
            let chat = children.start(out, Chat::new(ChatKind::Subagent, stem(path)))?;
            let input = out.cx.open_file(path);
            let outcome = input.and_then(|input| log(&input, chat, out));
            out.tolerate(outcome)?;
        }
        Ok(())
    })
}

fn log(input: &Input, chat: ChatNo, out: &mut Sink<'_>) -> Result<()> {
    // A log that was renamed to `.json` is not its own header.
    let path = input.path().map(|path| path.with_extension("json"));
    let path = path.filter(|path| Some(&**path) != input.path() || is_header(input));
    let header = path.map(|path| out.document::<Header>(&path));
    let header = header.transpose()?.flatten();
    let header = header.as_ref().map(Owned::get);
    let state = header.and_then(|it| it.session_state());
    let turns = List::each(state.and_then(|it| it.conversation_metadata()?.user_turn_metadatas()));
    let turns: Vec<_> = turns.collect();
    let ids = turns.iter().enumerate().flat_map(|(index, turn)| {
        let digest = hash(turn.json().raw());
        List::each(turn.message_ids()).map(move |id| (hash(&*id), (index, digest)))
    });
    let mut mapper = Mapper {
        thread: Thread::new(chat),
        model: state.and_then(|it| it.rts_model_state()?.model_info()?.model_id()).map(Into::into),
        turn_of: Facts::from_iter(ids).traced(),
        billed: Hashes::default(),
        turn: None,
        forked_at: header.filter(|it| it.is_rewind()).and_then(|it| it.created_at()),
        is_copy: false,
        prompts: Positions::default(),
    };
    match header {
        Some(it) if chat == MAIN => {
            let header = &mut out.header;
            (header.cwd, header.title) = (it.cwd().map(Into::into), it.title().map(Into::into));
            (header.created_at, header.updated_at) = (it.created_at(), it.updated_at());
            let key = it.parent_session_id().map(|id| format!("{}:{id}", header.agent));
            header.forked_from = it.is_rewind().then_some(Fork { key, message_id: None });
        }
        Some(it) => {
            out.chat_mut(chat).title = it.title().map(Into::into);
            out.chat_mut(chat).agent_name = state.and_then(|it| it.agent_name()).map(Into::into);
        }
        None => {}
    }
    let mut outcome = Ok(());
    if !is_header(input) {
        let given = (mapper.model.clone(), mapper.forked_at);
        outcome = out.log::<Record, _>(input, given, &mut mapper, |mapper, out, record, number| {
            mapper.record(&turns, out, record, number)
        });
    }
    // A turn that the log has lost was still paid for.
    for turn in (0..turns.len()).map(Some).chain([None]) {
        mapper.end_turn(&turns, out)?;
        mapper.turn = turn;
    }
    out.report(header.map(|header| header.json().take_notes()).unwrap_or_default());
    outcome
}

#[derive(Clone)]
struct Mapper {
    thread: Thread,
    model: Option<String>,
    /// The position and a digest of a message's turn, which the header lists once it has ended.
    turn_of: Facts<(usize, u64)>,
    billed: Hashes,
    turn: Option<usize>,
    forked_at: Option<Timestamp>,
    is_copy: bool,
    /// Where each prompt stands.
    prompts: Positions,
}

impl Resumable for Mapper {
    fn is_revised(&self) -> bool {
        true
    }

    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.turn_of.carry_over(&fresh.turn_of)
    }
}

impl Mapper {
    fn end_turn(&mut self, turns: &[Turn<'_>], out: &mut Sink<'_>) -> Result<()> {
        let index = self.turn.take().filter(|index| self.billed.insert(hash(index.to_le_bytes())));
        let Some(&turn) = index.and_then(|index| turns.get(index)) else {
            return self.thread.flush(out);
        };
        let (time, mut usage) =
            (turn.end_timestamp(), map::credits(turn.metering_usage(), self.model.as_deref()));
        let counts = (turn.input_token_count(), turn.output_token_count());
        if counts.0.max(counts.1) > Some(0) {
            let new = || Usage::new(UsageScope::Turn, Default::default());
            let Usage { tokens, model, .. } = usage.get_or_insert_with(new);
            ((tokens.input, tokens.output), *model) = (counts, self.model.clone());
        }
        if let Some(reply) = &mut self.thread.reply {
            reply.timestamp = time;
            reply.duration_ms = turn.turn_duration().and_then(|it| {
                it.secs()?.checked_mul(1000)?.checked_add(it.nanos().unwrap_or(0) / 1_000_000)
            });
            reply.status = match turn.end_reason().as_deref() {
                Some("UserTurnEnd") => Some(MessageStatus::Complete),
                Some("Cancelled") => Some(MessageStatus::Cancelled),
                Some("Error") => Some(MessageStatus::Error),
                _ => None,
            };
            reply.usage.extend(usage);
        } else if let Some(usage) = usage {
            let id = List::each(turn.message_ids()).last().unwrap_or_default();
            let mut message = Message::new(Role::System, format!("turn-{id}"), time);
            message.inherited =
                time.zip(self.forked_at).map_or(self.is_copy, |(end, fork)| end < fork);
            (message.origin_key, message.usage) = (origin_key(&id, time), vec![usage]);
            self.thread.push(out, message)?;
        }
        self.thread.flush(out)
    }

    fn record(
        &mut self,
        turns: &[Turn<'_>],
        out: &mut Sink<'_>,
        record: Record<'_>,
        number: u64,
    ) -> Result<()> {
        let (role, line) = match record {
            Record::Prompt(line) => (Role::User, line),
            Record::Response(line) => (Role::Assistant, line),
            Record::Results(line) => (Role::Tool, line),
            Record::Compaction(line) => (Role::System, line),
            Record::Clear(_) => return Ok(()),
            Record::Unknown(_) => {
                record.note_unknown();
                return Ok(());
            }
        };
        let Some(data) = line.data() else { return Ok(()) };
        let (id, time) = (data.message_id(), data.meta().and_then(|it| it.timestamp()));
        let key = id.as_ref().map(|id| hash(&**id));
        let turn = key.and_then(|key| self.turn_of.get(key)).map(|(index, _)| *index);
        if turn != self.turn && (turn.is_some() || role == Role::User) {
            self.end_turn(turns, out)?;
            self.turn = turn;
        }
        if role == Role::User {
            // A prompt's time is cut to whole seconds.
            self.is_copy =
                time.zip(self.forked_at).and_then(|(at, fork)| fork.since(at)) >= Some(1000);
            // The same prompt again: the conversation was written anew from there.
            if let Some(earlier) = key.and_then(|key| self.prompts.get(key)) {
                self.thread.rewind(out, earlier)?;
                self.prompts.rewind(earlier);
            }
            self.prompts.extend(key.map(|key| (key, self.thread.position())));
        }
        let mut message = map::message(out, role, (id.as_deref(), number), time, record.json());
        (message.inherited, message.parts) = (self.is_copy, content(out, role, data));
        if role != Role::Assistant {
            return self.thread.push(out, message);
        }
        let content = std::mem::take(&mut message.parts);
        match &mut self.thread.reply {
            Some(reply) if id.is_some() && reply.native_id == message.native_id => {
                reply.refs.append(&mut message.refs);
            }
            _ => {
                self.thread.flush(out)?;
                let thinker =
                    |it| if let Block::Thinking(it) = it { it.data()?.model_id() } else { None };
                let model = List::each(data.content()).find_map(thinker).map(Into::into);
                self.thread.reply =
                    Some(Message { model: model.or(self.model.clone()), ..message });
            }
        }
        content.into_iter().for_each(|part| self.thread.append(part));
        Ok(())
    }
}

fn content(out: &mut Sink<'_>, role: Role, message: schema::Message<'_>) -> Vec<Part> {
    if role == Role::System {
        return vec![Part::compaction(message.summary().map(|text| text.get()))];
    }
    let part = |block| match block {
        Block::Call(it) => {
            let call = it.data()?;
            let [id, name] = [call.id(), call.name()].map(Option::unwrap_or_default);
            map::call(out, &id, &name, call.input())
        }
        Block::Unknown(json) => Some(json.to_other(block.note_unknown())),
        _ if role != Role::User && !out.wants(Detail::Text) => None,
        Block::Text(it) if role == Role::User => Part::text(it.data()?.get()),
        Block::Text(it) => Some(Part::Text { text: it.data()?.get().into() }),
        Block::Thinking(it) => Part::reasoning(it.data()?.text()?.get()),
        _ if !out.wants(Detail::Full) => None,
        Block::Image(it) => it.data().map(map::image),
        Block::Json(it) => it.data().map(|json| json.to_other("json")),
        Block::Result(it) => {
            let answer = it.data()?;
            let pieces = List::each(answer.content()).filter_map(piece);
            Some(map::result(&answer.id().unwrap_or_default(), answer.status().as_deref(), pieces))
        }
    };
    List::each(message.content()).filter_map(part).collect()
}

fn piece(block: Block<'_>) -> Option<Json<'_>> {
    match block {
        Block::Text(it) => it.data().map(|text| text.json()),
        Block::Json(it) => it.data(),
        _ => None,
    }
}
