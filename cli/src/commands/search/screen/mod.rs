//! The search that fills the terminal.

mod draw;
mod input;
mod page;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod work;
mod wrap;

use super::Search;
use crate::Outcome;
use crate::args::Options;
use crate::report::Report;
use agentscroll::{Detail, History};
use ratatui::crossterm::event;
use state::{Event, State};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};
use terminal::Screen;
use work::{Job, Worker};

/// How soon a signal or progress is noticed.
const TICK: Duration = Duration::from_millis(100);

pub fn run(history: &History, options: &Options, search: &Search, report: &mut Report) -> Outcome {
    let progress = Arc::new(Mutex::new(None));
    let latest = Arc::clone(&progress);
    let index = options.index(history.clone().on_progress(move |it| {
        *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(it);
    }))?;
    let history = history.clone().on_progress(drop).detail(Detail::Full);
    let worker =
        Arc::new(Worker { index, history, limits: options.limits(), search: search.clone() });
    let (events, inbox) = mpsc::channel();
    let [refreshes, searches, previews, reads] = [(); 4].map(|()| lane(&worker, &events));

    let mut screen = Screen::open()?;
    thread::spawn(move || while events.send(Event::Terminal(event::read())).is_ok() {});
    let mut state = State::new();
    let outcome = loop {
        for job in state.jobs.drain(..) {
            let lane = match job {
                Job::Refresh => &refreshes,
                Job::Search { .. } => &searches,
                Job::Preview(_) => &previews,
                Job::Read(..) => &reads,
            };
            lane.send(job).map_err(io::Error::other)?;
        }
        screen.draw(|frame| draw::draw(frame, &mut state))?;
        let first = loop {
            screen.obey_signals();
            let first = inbox.recv_timeout(TICK).ok();
            if first.is_some() || state.is_refreshing {
                break first;
            }
        };
        state.progress = *progress.lock().unwrap_or_else(PoisonError::into_inner);
        first.into_iter().chain(inbox.try_iter().take(256)).for_each(|event| state.on(event));
        if std::mem::take(&mut state.wants_to_suspend) {
            screen.suspend()?;
        }
        if let Some(outcome) = state.outcome.take() {
            break outcome;
        }
    };
    drop(screen);
    report.problems(&state.diagnostics);
    outcome
}

/// A thread that does one job at a time, and passes over those that a newer one has overtaken.
fn lane(worker: &Arc<Worker>, events: &Sender<Event>) -> Sender<Job> {
    let (worker, events) = (Arc::clone(worker), events.clone());
    let (jobs, queue) = mpsc::channel();
    thread::spawn(move || {
        for job in &queue {
            events.send(worker.run(queue.try_iter().last().unwrap_or(job))).ok();
        }
    });
    jobs
}
