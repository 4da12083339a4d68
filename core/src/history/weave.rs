//! Reads the transcripts of a composite one after the other, as the events of one session.

use super::compose::Composite;
use super::fold::Chosen;
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::support::{
    Amend, Consumer, Context, Diagnostics, HostTurn, Overlay, TurnIds, Verdict,
};
use crate::model::{
    ChatKind, Counts, Detail, Error, ErrorCode, Event, Message, Part, Result, Role, Session,
    Timestamp, Tokens,
};
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

/// Reads a unit. The flag is set for the pass that counts as progress.
pub(super) type Read<'a> = &'a dyn Fn(usize, Detail, bool, &mut dyn Consumer) -> Result<()>;

impl Composite {
    /// `surveyed` is the header so far, and `verdict` what other sessions show of this one.
    pub(super) fn weave(
        &self,
        surveyed: &Session,
        verdict: &Verdict,
        detail: Detail,
        read: Read<'_>,
        consumer: &mut dyn Consumer,
    ) -> Result<()> {
        let (members, cx) = (&self.plan.members, Context { detail, ..self.cx.clone() });
        let pass = |member: usize, detail, is_last, inner: &mut dyn Consumer| {
            let Some(transcript) = &self.transcripts[member] else { return Ok(None) };
            let own =
                Verdict { inherited: verdict.inherited.clone(), ..transcript.verdict.clone() };
            let verdicts = HashMap::from([(transcript.key.clone(), Arc::new(own))]);
            match read(transcript.unit, detail, is_last, &mut Chosen { verdicts, inner }) {
                Err(error) if error.code() == ErrorCode::Cancelled => Err(error),
                outcome => Ok(Some(outcome.err().unwrap_or_else(Error::changed))),
            }
        };

        let parents: HashSet<_> = members.iter().flat_map(|it| &it.parent).map(|it| it.0).collect();
        let mut outlines = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let mut outliner = Outliner { overlay: &*member.overlay, outline: Outline::default() };
            if parents.contains(&index)
                || member.parent.is_some()
                || member.has_turns
                || !member.copied_through.is_empty()
            {
                // Only its text tells a prompt from what a client says in the person's place.
                pass(index, Detail::Text, false, &mut outliner)?;
            }
            outlines.push(outliner.outline);
        }
        let mut chats = self.chats();
        for (chat, member) in chats.iter_mut().zip(members) {
            if let Some((parent, (index, turn))) = chat.parent.as_mut().zip(member.parent.as_ref())
            {
                let outline = &outlines[*index];
                parent.message_id = outline.find(turn).map(|it| outline.turns[it].answer.clone());
                parent.message_id.iter_mut().for_each(|id| self.qualify(*index, id));
            }
        }

        let session: Arc<str> = surveyed.key.as_str().into();
        let header =
            Box::new(Session::new(&surveyed.agent, &surveyed.id, &surveyed.format, detail));
        consumer.event(Event::SessionStart { session: Arc::clone(&session), header })?;
        for chat in &chats {
            let (session, header) = (Arc::clone(&session), Box::new(chat.clone()));
            consumer.event(Event::ChatStart { session, chat: chat.id.as_str().into(), header })?;
        }
        let mut whole = Whole {
            composite: self,
            session,
            detail,
            consumer,
            earlier: Hashes::default(),
            counts: Counts::default(),
            usage: None,
            diagnostics: Diagnostics::default(),
        };
        let mut headers = Vec::new();
        for (index, (member, outline)) in members.iter().zip(outlines).enumerate() {
            let is_side = member.chat.kind == ChatKind::Side;
            let copied = outline.copied(&member.copied_through, is_side);
            let turns = member.overlay.turns(&cx, &mut whole.diagnostics)?;
            let mut amend = member.overlay.amend(&cx);
            let mut strand = Strand {
                whole: &mut whole,
                member: index,
                amend: &mut amend,
                copied,
                pending: outline.place(turns, if is_side { copied } else { 0 }),
                position: 0,
                origins: Vec::new(),
                header: None,
            };
            let failure = pass(index, detail, true, &mut strand)?;
            strand.splice(usize::MAX)?;
            let Strand { origins, header, .. } = strand;
            whole.earlier.extend(origins);
            // A transcript that has begun reports its own failure.
            whole.diagnostics.extend(failure.filter(|_| header.is_none()).map(|it| (&it).into()));
            headers.push(header);
        }

        let Whole { session, consumer, counts, usage, diagnostics, .. } = whole;
        let mut header = self.describe(chats, &headers);
        header.counts.prompts += counts.prompts;
        (header.counts.messages, header.usage, header.detail) = (counts.messages, usage, detail);
        header.format.clone_from(&surveyed.format);
        header.diagnostics.extend(diagnostics.into_vec());
        verdict.end(session, header, consumer)
    }
}

/// The turns of a transcript's main chat. A position counts the messages of all its chats.
#[derive(Default)]
struct Outline {
    turns: Vec<Turn>,
    by_id: HashedMap<usize>,
    len: usize,
}

struct Turn {
    start: usize,
    time: Option<Timestamp>,
    /// The id of its last response, or else of its prompt.
    answer: String,
    opens_side_chat: bool,
}

impl Outline {
    fn find(&self, ids: &TurnIds) -> Option<usize> {
        ids.iter().find_map(|id| self.by_id.get(&hash(id)).copied())
    }

    fn end_of(&self, ids: &TurnIds) -> Option<usize> {
        self.find(ids).map(|turn| self.turns.get(turn + 1).map_or(self.len, |next| next.start))
    }

    /// How many messages are copies, as far as the host can tell.
    fn copied(&self, through: &TurnIds, is_side: bool) -> usize {
        let opening = self.turns.iter().skip(1).rfind(|turn| is_side && turn.opens_side_chat);
        self.end_of(through).or(opening.map(|turn| turn.start)).unwrap_or(0)
    }

    /// Gives each of the host's turns its position. One whose predecessor is not known goes by its
    /// time, or else last.
    fn place(&self, turns: Vec<HostTurn>, first: usize) -> VecDeque<(usize, Vec<Message>)> {
        let place = |HostTurn { after, messages }| {
            let by_time = || {
                let time = Some(messages.first()?.timestamp?);
                self.turns.iter().find(|turn| turn.time > time).map(|turn| turn.start)
            };
            let position = after.map_or(Some(first), |after| self.end_of(&after).or_else(by_time));
            (position.unwrap_or(self.len), messages)
        };
        let mut placed: Vec<_> = turns.into_iter().map(place).collect();
        placed.sort_by_key(|(position, _)| *position);
        placed.into()
    }
}

struct Outliner<'a> {
    overlay: &'a dyn Overlay,
    outline: Outline,
}

fn typed(message: &Message) -> Option<&str> {
    message.parts.iter().find_map(Part::as_text).filter(|_| message.role == Role::User)
}

impl Consumer for Outliner<'_> {
    fn event(&mut self, event: Event) -> Result<()> {
        let Event::Message { chat, message, .. } = event else { return Ok(()) };
        let Outline { turns, by_id, len } = &mut self.outline;
        *len += 1;
        if &*chat != "main" {
            return Ok(());
        }
        if let Some(text) = typed(&message) {
            let (time, answer) = (message.timestamp, message.id.clone());
            let opens_side_chat = self.overlay.opens_side_chat(text);
            turns.push(Turn { start: *len - 1, time, answer, opens_side_chat });
        }
        if let Some(last) = turns.len().checked_sub(1) {
            for id in [&message.id].into_iter().chain(&message.native_id).chain(&message.origin_key)
            {
                by_id.entry(hash(id)).or_insert(last);
            }
            if message.role == Role::Assistant {
                turns[last].answer = message.id;
            }
        }
        Ok(())
    }
}

/// The session being emitted.
struct Whole<'a> {
    composite: &'a Composite,
    session: Arc<str>,
    detail: Detail,
    consumer: &'a mut dyn Consumer,
    /// The origin keys of the members that are done.
    earlier: Hashes,
    /// Of the prompts, only the host's.
    counts: Counts,
    usage: Option<Tokens>,
    diagnostics: Diagnostics,
}

/// One member being emitted.
struct Strand<'a, 'b, 'c> {
    whole: &'a mut Whole<'b>,
    member: usize,
    amend: &'a mut Amend<'c>,
    copied: usize,
    pending: VecDeque<(usize, Vec<Message>)>,
    position: usize,
    origins: Vec<u64>,
    header: Option<Session>,
}

impl Strand<'_, '_, '_> {
    /// Emits the host's turns that stand before a position.
    fn splice(&mut self, position: usize) -> Result<()> {
        while self.pending.front().is_some_and(|(at, _)| *at <= position) {
            let Some((at, messages)) = self.pending.pop_front() else { break };
            for mut message in messages {
                message.inherited = at < self.copied;
                let is_prompt = self.member == 0 && typed(&message).is_some();
                self.whole.counts.prompts += u64::from(is_prompt);
                self.emit("main", message)?;
            }
        }
        Ok(())
    }

    fn emit(&mut self, chat: &str, mut message: Message) -> Result<()> {
        let (whole, member) = (&mut *self.whole, self.member);
        let composite = whole.composite;
        if let Some(origin) = message.origin_key.as_ref().map(hash) {
            message.inherited |= whole.earlier.contains(&origin);
            self.origins.extend((member + 1 < composite.transcripts.len()).then_some(origin));
        }
        if !message.inherited {
            whole.counts.messages += 1;
            for usage in &message.usage {
                *whole.usage.get_or_insert_default() += &usage.tokens;
            }
        }
        message.reduce_to(whole.detail);
        let qualify = |id: &mut String| composite.qualify(member, id);
        [&mut message.id].into_iter().chain(&mut message.parent_id).for_each(qualify);
        for part in message.parts.iter_mut().filter(|_| member > 0) {
            match part {
                Part::ToolCall(call) => {
                    call.native_id.get_or_insert_with(|| call.id.clone());
                    qualify(&mut call.id);
                }
                Part::ToolResult(result) => qualify(&mut result.call_id),
                Part::FileEdit(edit) => edit.call_id.iter_mut().for_each(qualify),
                _ => {}
            }
        }
        let (session, chat) = (Arc::clone(&whole.session), composite.chat_id(member, chat).into());
        whole.consumer.event(Event::Message { session, chat, message })
    }
}

impl Consumer for Strand<'_, '_, '_> {
    fn event(&mut self, event: Event) -> Result<()> {
        let (composite, member) = (self.whole.composite, self.member);
        let session = Arc::clone(&self.whole.session);
        match event {
            Event::ChatStart { chat, header, .. } if &*chat != "main" => {
                let header = Box::new(composite.adopt(member, *header));
                let chat = header.id.as_str().into();
                self.whole.consumer.event(Event::ChatStart { session, chat, header })
            }
            Event::Message { chat, mut message, .. } => {
                self.splice(self.position)?;
                message.inherited |= self.position < self.copied;
                self.position += 1;
                (self.amend)(&mut message, &mut self.whole.diagnostics)?;
                self.emit(&chat, message)
            }
            Event::Superseded { chat, mut ids, .. } => {
                ids.iter_mut().for_each(|id| composite.qualify(member, id));
                let chat = composite.chat_id(member, &chat).into();
                self.whole.consumer.event(Event::Superseded { session, chat, ids })
            }
            Event::SessionEnd { header, .. } => {
                self.header = Some(*header);
                Ok(())
            }
            Event::SessionStart { .. } | Event::ChatStart { .. } | Event::Diagnostic { .. } => {
                Ok(())
            }
        }
    }
}
