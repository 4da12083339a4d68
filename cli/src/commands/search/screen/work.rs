//! All that could keep a key waiting. It runs off the thread that draws.

use super::page::{Draft, Page};
use super::state::Event;
use crate::Failure;
use crate::commands::Search;
use crate::commands::transcript::Transcript;
use agentscroll::{Cancel, History, Index, Limits, PassageKind, Query, SessionMatch};
use std::collections::HashMap;
use std::io;

/// The passages that a preview has before the match, and in all.
const BEFORE: usize = 8;
const PREVIEW: usize = 48;

/// A result, and the words that found it.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub words: String,
    pub found: SessionMatch,
}

pub enum Job {
    Refresh,
    Search { words: String, limit: usize },
    Preview(Target),
    Read(Target, Cancel),
}

pub struct Conversation {
    pub page: Page,
    pub is_from_index: bool,
}

pub struct Worker {
    pub index: Index,
    pub history: History,
    pub limits: Limits,
    pub search: Search,
}

impl Worker {
    pub fn run(&self, job: Job) -> Event {
        match job {
            Job::Refresh => Event::Refreshed(self.index.update()),
            Job::Search { words, limit } => {
                let query = self.query(&words).hits(1).limit(limit);
                let results = self.index.search(&query);
                Event::Found { words, query, results }
            }
            Job::Preview(target) => {
                let start = position(&target).unwrap_or(0).saturating_sub(BEFORE);
                let page = self.indexed(&target, start..start + PREVIEW, &Cancel::new());
                Event::Previewed(page)
            }
            Job::Read(target, cancel) => {
                let conversation = self.conversation(&target, &cancel);
                Event::Read(conversation, cancel)
            }
        }
    }

    fn query(&self, words: &str) -> Query {
        self.search.query(words).as_you_type(true).refresh(false)
    }

    fn conversation(&self, target: &Target, cancel: &Cancel) -> Result<Conversation, Failure> {
        let session = &target.found.session;
        let mut page = None;
        if !session.missing {
            // Its own file is quick to read. Only the whole history knows what a fork has copied,
            // and what else belongs to a session.
            let alone = History::of(&session.path).limits(self.limits);
            page = match self.source(alone, target, cancel)? {
                Some((page, prompts)) if prompts == session.prompts => Some(page),
                _ => self.source(self.history.clone(), target, cancel)?.map(|(page, _)| page),
            };
        }
        let is_from_index = page.is_none();
        let page = page.map_or_else(|| self.indexed(target, 0..usize::MAX, cancel), Ok)?;
        Ok(Conversation { page, is_from_index })
    }

    /// The whole conversation and its number of prompts, if the history has it.
    fn source(
        &self,
        history: History,
        target: &Target,
        cancel: &Cancel,
    ) -> io::Result<Option<(Page, u64)>> {
        use agentscroll::Event::{ChatStart, Message, SessionEnd};
        let events = history.cancel_on(cancel.clone()).stream_session(&target.found.session.key);
        let wanted = target.found.hits.first().and_then(|hit| hit.message_id.as_ref());
        let mut transcript = Transcript::new(Draft::new(self.query(&target.words)), false);
        let (mut chats, mut current) = (HashMap::new(), "main".into());
        for event in events.map_while(Result::ok) {
            match event {
                ChatStart { chat, header, .. } => drop(chats.insert(chat, header)),
                Message { chat, message, .. } => {
                    if let Some(header) = chats.get(&chat).filter(|_| chat != current) {
                        transcript.chat(header)?;
                        current = chat;
                    }
                    let (start, is_hit) = (transcript.sheet.end(), wanted == Some(&message.id));
                    transcript.message(&message, is_hit)?;
                    if is_hit {
                        transcript.sheet.open_from(start);
                    }
                }
                SessionEnd { header, .. } => {
                    return Ok(Some((transcript.sheet.finish()?, header.counts.prompts)));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn indexed(
        &self,
        target: &Target,
        range: std::ops::Range<usize>,
        cancel: &Cancel,
    ) -> Result<Page, Failure> {
        let mut transcript = Transcript::new(Draft::new(self.query(&target.words)), false);
        for offset in range.step_by(PREVIEW).take_while(|_| !cancel.is_cancelled()) {
            let passages =
                self.index.passages(&target.found.session.key, offset as u64, PREVIEW)?;
            for passage in &passages {
                let start = transcript.sheet.end();
                transcript.passage(passage)?;
                if position(target) == Some(passage.position as usize) {
                    transcript.sheet.open_from(start);
                }
            }
            if passages.len() < PREVIEW {
                break;
            }
        }
        Ok(transcript.sheet.finish()?)
    }
}

fn position(target: &Target) -> Option<usize> {
    let hit = target.found.hits.first().filter(|hit| hit.kind != PassageKind::Title);
    hit.map(|hit| hit.position as usize)
}
