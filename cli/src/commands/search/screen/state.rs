//! What is on the screen, and what keys and finished jobs do to it.

use super::input::Input;
use super::page::Page;
use super::work::{Conversation, Job, Target};
use crate::{Failure, Outcome};
use agentscroll::{Cancel, Diagnostic, IndexUpdate, Progress, Query, SearchResults, SessionMatch};
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use std::io;

/// More sessions are fetched when the selection nears the last.
const BATCH: usize = 60;

pub enum Event {
    Terminal(io::Result<event::Event>),
    Refreshed(agentscroll::Result<IndexUpdate>),
    Found { words: String, query: Query, results: agentscroll::Result<SearchResults> },
    Previewed(Result<Page, Failure>),
    Read(Result<Conversation, Failure>, Cancel),
}

pub struct Results {
    pub words: String,
    pub query: Query,
    pub sessions: Vec<SessionMatch>,
    pub total: u64,
}

#[derive(Default)]
pub enum Mode {
    #[default]
    Searching,
    /// Enter came before the results of the last key.
    Choosing,
    Opening(Cancel),
    Reading(Box<(Target, Conversation)>),
}

#[derive(Default)]
pub struct State {
    pub mode: Mode,
    pub input: Input,
    pub results: Option<Results>,
    pub selected: usize,
    /// The first result in view.
    pub first: usize,
    /// How far PgUp and PgDn go.
    pub stride: isize,
    pub preview: Option<Page>,
    /// What was last sent for a preview, and so what Enter opens.
    pub target: Option<Target>,
    pub is_refreshing: bool,
    pub progress: Option<Progress>,
    /// A job that failed. It shows until the next key.
    pub failure: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub jobs: Vec<Job>,
    pub wants_to_suspend: bool,
    pub outcome: Option<Outcome>,
}

impl State {
    pub fn new() -> Self {
        let mut state = Self { is_refreshing: true, jobs: vec![Job::Refresh], ..Self::default() };
        state.search();
        state
    }

    pub fn on(&mut self, event: Event) {
        if let Err(failure) = self.apply(event) {
            self.failure = Some(failure.to_string());
        }
    }

    fn apply(&mut self, event: Event) -> Outcome {
        match event {
            Event::Terminal(Ok(event)) => self.terminal(event)?,
            Event::Terminal(Err(error)) => self.outcome = Some(Err(error.into())),
            Event::Refreshed(Err(error)) => self.outcome = Some(Err(error.into())),
            Event::Refreshed(Ok(update)) => {
                (self.is_refreshing, self.diagnostics) = (false, update.diagnostics);
                self.search();
            }
            Event::Found { words, query, results } => {
                let SearchResults { sessions, total, .. } = results?;
                self.found(Results { words, query, sessions, total });
            }
            Event::Previewed(page) => {
                self.preview = None;
                self.preview = Some(page?).filter(|_| self.target.is_some());
            }
            Event::Read(conversation, cancel) if !cancel.is_cancelled() => {
                self.mode = Mode::Searching;
                if let Some(target) = self.target.clone() {
                    self.mode = Mode::Reading(Box::new((target, conversation?)));
                }
            }
            Event::Read(..) => {}
        }
        Ok(())
    }

    fn found(&mut self, results: Results) {
        if matches!(self.mode, Mode::Opening(_)) {
            // What is being opened must stay selected. Coming back searches again.
            return;
        }
        // A session that was picked stays picked while its words do.
        let picked =
            self.target.as_ref().filter(|it| it.words == results.words && self.selected > 0);
        let picked = picked.map(|it| &it.found.session.key);
        let place = results.sessions.iter().position(|it| Some(&it.session.key) == picked);
        self.results = Some(results);
        self.select(place.unwrap_or(0));
        if matches!(self.mode, Mode::Choosing) {
            self.open();
        }
    }

    fn terminal(&mut self, event: event::Event) -> io::Result<()> {
        let typed = self.input.text.clone();
        match event {
            event::Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key)?,
            event::Event::Paste(text) if matches!(self.mode, Mode::Searching) => {
                self.input.insert(text.trim());
            }
            _ => {}
        }
        if self.input.text != typed {
            self.selected = 0;
            self.search();
        }
        Ok(())
    }

    fn key(&mut self, key: KeyEvent) -> io::Result<()> {
        use KeyCode::{
            BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Tab, Up,
        };
        self.failure = None;
        let control = key.modifiers == KeyModifiers::CONTROL;
        let rows = match key.code {
            Down | Tab => 1,
            Up | BackTab => -1,
            Char('n') if control => 1,
            Char('p') if control => -1,
            PageDown => self.stride,
            PageUp => -self.stride,
            _ => 0,
        };
        match (&mut self.mode, key.code) {
            (_, Char('c')) if control => self.outcome = Some(Ok(())),
            (_, Char('z')) if control => self.wants_to_suspend = true,
            (Mode::Searching, Esc) => self.outcome = Some(Ok(())),
            (Mode::Searching, Enter) => self.open(),
            (Mode::Searching, _) if rows == 0 => self.input.key(key),
            (Mode::Searching, _) => self.select(self.selected.saturating_add_signed(rows)),
            (_, Esc | Left | Char('q')) => {
                if let Mode::Opening(cancel) = std::mem::take(&mut self.mode) {
                    cancel.cancel();
                }
                self.search();
            }
            (Mode::Reading(reading), code) => {
                let page = &mut reading.1.page;
                match code {
                    _ if rows != 0 => page.scroll(rows)?,
                    Char('j') | Enter => page.scroll(1)?,
                    Char('k') => page.scroll(-1)?,
                    Char(' ' | 'f') => page.scroll(self.stride)?,
                    Char('b') => page.scroll(-self.stride)?,
                    Home | Char('g') => page.jump(false),
                    End | Char('G') => page.jump(true),
                    Char(letter @ ('n' | 'N')) => page.find(letter == 'n'),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn search(&mut self) {
        let limit = (self.selected + BATCH / 2).next_multiple_of(BATCH);
        self.jobs.push(Job::Search { words: self.input.text.clone(), limit });
    }

    fn select(&mut self, place: usize) {
        let Some(Results { words, sessions, total, .. }) = &self.results else { return };
        let place = place.min(sessions.len().saturating_sub(1));
        let wants_more = place > self.selected
            && place + BATCH / 2 > sessions.len()
            && (sessions.len() as u64) < *total;
        let target =
            sessions.get(place).map(|it| Target { words: words.clone(), found: it.clone() });
        match &target {
            None => self.preview = None,
            Some(_) if target == self.target => {}
            Some(target) => self.jobs.push(Job::Preview(target.clone())),
        }
        (self.selected, self.target) = (place, target);
        if wants_more {
            self.search();
        }
    }

    fn open(&mut self) {
        let is_current = self.results.as_ref().is_some_and(|it| it.words == self.input.text);
        self.mode = match &self.target {
            _ if !is_current => Mode::Choosing,
            None => Mode::Searching,
            Some(target) => {
                let cancel = Cancel::new();
                self.jobs.push(Job::Read(target.clone(), cancel.clone()));
                Mode::Opening(cancel)
            }
        };
    }
}
