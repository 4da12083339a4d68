//! Finds where the parent's history, which a fork copies under new timestamps, ends.

use super::chain::Rollout;
use crate::container::json::Str;
use crate::container::{Hashes, hash};
use crate::formats::Records;
use crate::formats::codex::{Event, Record, layout};
use crate::formats::openai_responses::Item;
use crate::formats::support::{Context, Place, is_uuid};
use crate::model::Timestamp;

/// The copy is written in one go, so a longer pause than this ends it.
const PAUSE_MS: i64 = 1500;

const DAY_MS: u64 = 86_400_000;

/// The evidence, best first: the ordinal that a subagent's file names; the times inside turn ids;
/// the parent's file; the times of the lines.
#[derive(Clone)]
pub(super) struct Copied {
    inside: bool,
    /// No line has been judged by an id or by the parent's file yet.
    undecided: bool,
    /// Turns have unique ids, so messages need not be compared.
    by_turns: bool,
    first_own_ordinal: Option<u64>,
    /// The time inside the thread's id.
    born: Option<u64>,
    parent: Option<Parent>,
    started: Option<Timestamp>,
    last_time: Option<Timestamp>,
}

#[derive(Clone)]
struct Parent {
    id: String,
    beside: Place,
    cx: Context,
    /// Loaded when first needed; `None` inside if the file is gone.
    landmarks: Option<Option<Hashes>>,
}

impl Copied {
    pub(super) fn new(rollout: &Rollout, cx: &Context) -> Self {
        let head = &rollout.head;
        let is_plausible = |born: &u64| {
            head.started.is_none_or(|time| time.as_millis().abs_diff(*born as i64) < DAY_MS)
        };
        let parent = head.forked_from.clone().filter(|_| head.base.is_none()).map(|id| Parent {
            id,
            beside: rollout.place.clone(),
            cx: cx.clone(),
            landmarks: None,
        });
        Self {
            inside: false,
            undecided: true,
            by_turns: false,
            first_own_ordinal: head.first_own_ordinal,
            born: head.thread.as_deref().and_then(birth).filter(is_plausible),
            parent,
            started: head.started,
            last_time: None,
        }
    }

    /// Whether the next line is the parent's.
    pub(super) fn includes(
        &mut self,
        record: Record<'_>,
        time: Option<Timestamp>,
        ordinal: Option<u64>,
    ) -> bool {
        if let Some((first_own, ordinal)) = self.first_own_ordinal.zip(ordinal) {
            return ordinal < first_own;
        }
        if !self.inside && !self.undecided {
            return false;
        }
        let before = std::mem::replace(&mut self.last_time, time);
        if let Record::SessionMeta(_) = record {
            self.inside = true;
        } else if let Some(verdict) = self.is_parents(record) {
            (self.inside, self.undecided) = (verdict, false);
        } else if self.undecided
            && self.ends_by_time(before, time)
            && self.parent.as_mut().and_then(Parent::landmarks).is_none()
        {
            (self.inside, self.undecided) = (false, false);
        }
        self.inside
    }

    /// For a line that starts a turn or holds a message or a call, if there is a way to tell.
    fn is_parents(&mut self, record: Record<'_>) -> Option<bool> {
        if !self.inside && self.parent.is_none() {
            return Some(false);
        }
        if let Some(turn) = turn_id(record) {
            // Old builds number their turns, so that a fork's own can have a parent's id.
            self.by_turns |= is_uuid(&turn);
            if let Some((turn, thread)) = birth(&turn).zip(self.born).filter(|(a, b)| a != b) {
                return Some(turn < thread);
            }
        } else if self.by_turns {
            return None;
        }
        let landmark = landmark(record)?;
        Some(self.parent.as_mut()?.landmarks()?.contains(&landmark))
    }

    fn ends_by_time(&self, before: Option<Timestamp>, now: Option<Timestamp>) -> bool {
        let Some((before, now)) = before.zip(now) else {
            return false;
        };
        match self.started {
            // Some spawns keep the parent's times.
            Some(started) if before < started => now >= started,
            _ => now.as_millis() - before.as_millis() > PAUSE_MS,
        }
    }
}

impl Parent {
    fn landmarks(&mut self) -> Option<&Hashes> {
        let load = || {
            let path = layout::find(&self.id, self.beside.path()?, &self.cx)?;
            let mut records = Records::<Record>::new(&self.cx.optional(&path)?).ok()?;
            let mut landmarks = Hashes::default();
            while let Some(record) = records.next_record().ok()? {
                landmarks.extend(landmark(record));
            }
            Some(landmarks)
        };
        self.landmarks.get_or_insert_with(load).as_ref()
    }
}

fn turn_id(record: Record<'_>) -> Option<Str<'_>> {
    match record {
        Record::TurnContext(line) => line.payload()?.turn_id(),
        Record::Event(line) => match line.payload()? {
            Event::TurnStarted(turn) => turn.turn_id(),
            _ => None,
        },
        _ => None,
    }
}

/// What a copy keeps of a turn, a call or a message.
fn landmark(record: Record<'_>) -> Option<u64> {
    let item = match record {
        Record::ResponseItem(line) => line.payload()?,
        Record::Mutation(line) => line.payload()?.items()?.iter().last()?,
        _ => return turn_id(record).map(|id| hash(&*id)),
    };
    match item {
        Item::Call(call) => call.call_id().map(|id| hash(&*id)),
        Item::Message(message) => {
            let texts = message.content()?.texts();
            Some(texts.fold(0, |sum: u64, text| sum.rotate_left(1) ^ hash(text.undecoded())))
        }
        _ => None,
    }
}

/// The millisecond in which a version 7 UUID was made.
fn birth(id: &str) -> Option<u64> {
    let digits = [id.get(..8)?, id.get(9..13)?].concat();
    u64::from_str_radix(&digits, 16).ok().filter(|_| id.len() == 36 && id.as_bytes()[14] == b'7')
}
