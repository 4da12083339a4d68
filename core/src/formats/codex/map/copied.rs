//! Finds where the parent's history, which a fork copies under new timestamps, ends.

use crate::container::json::Str;
use crate::container::{Hashes, hash};
use crate::formats::Records;
use crate::formats::codex::{Event, Record, SessionMeta, layout};
use crate::formats::openai_responses::Item;
use crate::formats::support::{Context, Place};
use crate::model::Timestamp;

/// The copy is written in one go, so a longer pause than this ends it.
const PAUSE_MS: i64 = 1500;

#[derive(Default)]
pub(super) struct Copied {
    inside: bool,
    /// Another thread's `session_meta` may still open a copy.
    at_start: bool,
    first_own_ordinal: Option<u64>,
    born: Option<u64>,
    parent: Option<Parent>,
    last_time: Option<Timestamp>,
}

struct Parent {
    id: String,
    beside: Place,
    cx: Context,
    /// Loaded when first needed; `None` inside if the file is gone.
    landmarks: Option<Option<Hashes>>,
}

impl Copied {
    pub(super) fn new(
        meta: SessionMeta<'_>,
        time: Option<Timestamp>,
        place: &Place,
        cx: &Context,
    ) -> Self {
        let parent = meta.forked_from_id().filter(|_| meta.history_base().is_none());
        Self {
            inside: false,
            at_start: true,
            first_own_ordinal: meta.subagent_history_start_ordinal(),
            born: meta.id().and_then(|id| birth(&id)),
            parent: parent.map(|id| Parent {
                id: id.into(),
                beside: place.clone(),
                cx: cx.clone(),
                landmarks: None,
            }),
            last_time: time,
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
        if !self.inside && !self.at_start {
            return false;
        }
        let paused = time.zip(std::mem::replace(&mut self.last_time, time));
        let paused =
            paused.is_some_and(|(now, before)| now.as_millis() - before.as_millis() > PAUSE_MS);
        if let Record::SessionMeta(_) = record {
            self.inside = true;
        } else if let Some(verdict) = self.is_parents(record) {
            (self.inside, self.at_start) = (verdict, false);
        } else if paused
            && self.at_start
            && self.parent.as_mut().and_then(Parent::landmarks).is_none()
        {
            (self.inside, self.at_start) = (false, false);
        }
        self.inside
    }

    /// For a line that starts a turn, if there is a way to tell.
    fn is_parents(&mut self, record: Record<'_>) -> Option<bool> {
        if !self.inside && self.parent.is_none() {
            return Some(false);
        }
        let turn = turn_id(record);
        if let Some((turn, thread)) = turn.as_deref().and_then(birth).zip(self.born) {
            self.parent = None;
            return Some(turn < thread);
        }
        let landmark = landmark(record)?;
        Some(self.parent.as_mut()?.landmarks()?.contains(&landmark))
    }
}

impl Parent {
    fn landmarks(&mut self) -> Option<&Hashes> {
        let load = || {
            let path = layout::find(&self.id, self.beside.path()?, &self.cx)?;
            let mut records = Records::<Record>::new(&self.cx.companion(&path).ok()??).ok()?;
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

/// What a copy keeps of a turn's id or of a message.
fn landmark(record: Record<'_>) -> Option<u64> {
    let Record::ResponseItem(line) = record else { return turn_id(record).map(|id| hash(&*id)) };
    let Item::Message(message) = line.payload()? else { return None };
    Some(
        message
            .content()?
            .texts()
            .fold(0, |sum: u64, text| sum.rotate_left(1) ^ hash(text.undecoded())),
    )
}

/// The millisecond in which a version 7 UUID was made.
fn birth(id: &str) -> Option<u64> {
    let digits = [id.get(..8)?, id.get(9..13)?].concat();
    u64::from_str_radix(&digits, 16).ok().filter(|_| id.len() == 36 && id.as_bytes()[14] == b'7')
}
