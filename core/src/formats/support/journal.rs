//! What the records of one log have done to the sink, and what they took from it. While the latter
//! is the same, the former can be done again without the records.

use super::chats::Lane;
use super::facts::Trace;
use super::sink::State;
use super::{ChatNo, Diagnostics, Sink};
use crate::container::hash;
use crate::model::{Chat, ChatParent, Counts, FileEdit, Message, Session, Timestamp, Tokens};
use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::path::PathBuf;

/// The messages that a log has given to one chat. Ids and origins are hashes.
#[derive(Clone, Default)]
pub(crate) struct Passed {
    pub count: usize,
    /// The origins of those that are not inherited.
    pub origins: Vec<u64>,
    pub superseded: Vec<u64>,
    /// The origins of those that only the verdict makes inherited.
    copies: Vec<u64>,
}

/// What is noted as it happens.
#[derive(Clone, Default)]
pub(super) struct Notes {
    /// In the order of their first use, each as it was then. Absent for one that the log started.
    pub chats: Vec<(ChatNo, Option<Chat>)>,
    /// With a digest of the lane as it was found.
    pub lanes: BTreeMap<ChatNo, (u64, Passed)>,
    /// The costs are not added up, since the order of that changes a sum.
    spent: Option<Tokens>,
    pub side_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Journal {
    notes: Notes,
    /// The header's plain fields, as they were found and left.
    headers: [Session; 2],
    totals: Totals,
    /// As they were left, in the order of the notes.
    chats: Vec<Chat>,
    lanes: Vec<Lane>,
    names: [Trace<u32>; 3],
    origins: Trace<ChatNo>,
    spawns: Trace<ChatParent>,
    edits: Trace<Vec<FileEdit>>,
}

/// What each log gathers from nothing, to be joined to that of the logs before.
#[derive(Clone, Default)]
struct Totals {
    counts: Counts,
    updated_at: Option<Timestamp>,
    first_time: Option<Timestamp>,
    first_prompt: Option<String>,
    diagnostics: Diagnostics,
}

/// What the sink had when a journal was opened.
pub(super) struct Outset(Session, Totals);

impl Notes {
    pub(super) fn message(&mut self, chat: ChatNo, message: &Message, was_inherited: bool) {
        let Some((_, passed)) = self.lanes.get_mut(&chat) else { return };
        passed.count += 1;
        passed.superseded.extend(message.superseded.then(|| hash(&message.id)));
        let origin = message.origin_key.as_ref().filter(|_| !was_inherited).map(hash);
        if message.inherited {
            return passed.copies.extend(origin);
        }
        passed.origins.extend(origin);
        for usage in &message.usage {
            let spent = self.spent.get_or_insert_default();
            *spent += &Tokens { costs: Vec::new(), ..usage.tokens.clone() };
            spent.costs.extend_from_slice(&usage.tokens.costs);
        }
    }
}

/// The header as the log would leave it now, if that can be told. A field that the log left as it
/// was may have another value, since a mapping fills in what is absent. `cwd` may not: paths are
/// resolved against it.
fn merge([found, left]: &[Session; 2], now: &Session) -> Option<Session> {
    let mut merged = left.clone();
    macro_rules! fields {
        ($($name:ident)*) => {$(
            if now.$name != found.$name {
                (left.$name == found.$name && now.$name.is_some()).then_some(())?;
                merged.$name.clone_from(&now.$name);
            }
        )*};
    }
    fields!(title project git client agent_version interactive archived created_at forked_from);
    (now.cwd == found.cwd && now.folders == found.folders).then_some(merged)
}

impl Sink<'_> {
    /// Whether the log would do now what it did.
    pub(super) fn fits(&mut self, journal: &Journal) -> bool {
        let Journal { notes, headers, lanes, names, origins, spawns, edits, .. } = journal;
        let (state, inherited) = (&self.state, &self.verdict.inherited);
        let chat_fits = |(number, found): &(ChatNo, Option<Chat>)| {
            state.lane(*number).map(|lane| &self.header.chats[lane.position]) == found.as_ref()
        };
        let lane_fits = |((number, (digest, passed)), left): ((&ChatNo, &(u64, Passed)), &Lane)| {
            let is_copy = |origin| inherited.contains(origin);
            state.lane(*number).map_or(0, Lane::digest) == *digest
                && passed.copies.iter().all(is_copy)
                && !passed.origins.iter().any(is_copy)
                && self.consumer.has(&self.header.key, &left.id, left.count)
        };
        merge(headers, &self.header).is_some()
            && notes.chats.iter().all(chat_fits)
            && notes.lanes.iter().zip(lanes).all(lane_fits)
            && state.names.iter().zip(names).all(|(now, trace)| now.0.fits(trace))
            && state.origins.fits(origins)
            && state.spawns.fits(spawns)
            && self.edits.waiting.fits(edits)
    }

    /// Starts a journal, or does again what is in one that `fits` and goes on with it.
    pub(super) fn open_journal(&mut self, old: Option<Journal>) -> Outset {
        let (found, is_first) = (self.plain_header(), self.header.counts.messages == 0);
        let Journal { notes, headers, totals, chats, lanes, names, origins, spawns, edits } = old
            .unwrap_or_else(|| Journal {
                notes: Notes::default(),
                headers: [found.clone(), found.clone()],
                totals: Totals::default(),
                chats: Vec::new(),
                lanes: Vec::new(),
                names: self.state.names.each_ref().map(|names| names.0.blank(is_first)),
                origins: self.state.origins.blank(is_first),
                spawns: self.state.spawns.blank(is_first),
                edits: self.edits.waiting.blank(is_first),
            });
        let outset = Outset(found, self.swap_totals(totals));
        if let Some(merged) = merge(&headers, &outset.0) {
            let Session { chats, sources, usage, counts, updated_at, .. } =
                replace(&mut self.header, merged);
            let header = &mut self.header;
            (header.chats, header.sources, header.usage) = (chats, sources, usage);
            (header.counts, header.updated_at) = (counts, updated_at);
        }
        if let Some(spent) = &notes.spent {
            *self.header.usage.get_or_insert_default() += spent;
        }
        for ((number, found), left) in notes.chats.iter().zip(chats) {
            match found {
                Some(_) => *self.chat_mut(*number) = left,
                None => self.add_chat(*number, left),
            }
        }
        for ((number, (_, passed)), left) in notes.lanes.iter().zip(lanes) {
            self.consumer.pass(&left.id, passed);
            let lane = self.lane_mut(*number);
            lane.position = replace(lane, left).position;
        }
        let state = &mut self.state;
        state.names.iter_mut().zip(names).for_each(|(now, trace)| now.0.replay(trace));
        state.origins.replay(origins);
        state.spawns.replay(spawns);
        self.edits.waiting.replay(edits);
        self.notes = Some(Box::new(notes));
        outset
    }

    /// The open journal as it is now.
    pub(super) fn journal(&mut self, Outset(found, _): &Outset) -> Journal {
        let notes = self.notes.as_deref().cloned().unwrap_or_default();
        let totals = self.swap_totals(Totals::default());
        self.swap_totals(totals.clone());
        let headers = [found.clone(), self.plain_header()];
        let lanes = notes.lanes.keys().filter_map(|number| self.state.lane(*number));
        let chats = notes.chats.iter().filter_map(|(number, _)| self.state.lane(*number));
        Journal {
            headers,
            totals,
            chats: chats.map(|lane| self.header.chats[lane.position].clone()).collect(),
            lanes: lanes.cloned().collect(),
            names: self.state.names.each_ref().map(|names| names.0.trace()),
            origins: self.state.origins.trace(),
            spawns: self.state.spawns.trace(),
            edits: self.edits.waiting.trace(),
            notes,
        }
    }

    /// Gives the side files that the log has asked for.
    pub(super) fn close_journal(&mut self, outset: Outset) -> Vec<PathBuf> {
        let own = self.swap_totals(outset.1);
        let (header, state) = (&mut self.header, &mut self.state);
        header.counts.messages += own.counts.messages;
        header.counts.prompts = header.counts.prompts.wrapping_add(own.counts.prompts);
        header.updated_at = header.updated_at.max(own.updated_at);
        state.first_time = state.first_time.or(own.first_time);
        state.first_prompt = state.first_prompt.take().or(own.first_prompt);
        state.diagnostics.extend(own.diagnostics.into_vec());
        state.names.iter_mut().for_each(|names| names.0.end_trace());
        state.origins.end_trace();
        state.spawns.end_trace();
        self.edits.waiting.end_trace();
        self.notes.take().unwrap_or_default().side_files
    }

    fn swap_totals(&mut self, new: Totals) -> Totals {
        let State { first_time, first_prompt, diagnostics, .. } = &mut self.state;
        Totals {
            counts: replace(&mut self.header.counts, new.counts),
            updated_at: replace(&mut self.header.updated_at, new.updated_at),
            first_time: replace(first_time, new.first_time),
            first_prompt: replace(first_prompt, new.first_prompt),
            diagnostics: replace(diagnostics, new.diagnostics),
        }
    }

    /// The header without its lists of chats and sources.
    fn plain_header(&mut self) -> Session {
        let lists = (take(&mut self.header.chats), take(&mut self.header.sources));
        let plain = self.header.clone();
        (self.header.chats, self.header.sources) = lists;
        plain
    }
}
