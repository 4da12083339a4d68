//! The first pass over a history: reads every source, and replays the sessions that count.

use super::History;
use super::bills::Bills;
use super::compose::Composite;
use super::discover::{self, Found};
use super::fold::{Chosen, Digester};
use super::judge::{Copies, add_copy, judge};
use super::progress::Tracker;
use super::tally::{Tallier, Tally};
use super::unit::Unit;
use crate::container::{Control, parallel};
use crate::formats::support::{Consumer, Context, Diagnostics, Verdict};
use crate::model::{Detail, Diagnostic, Error, ErrorCode, Event, Result, Session};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(super) struct Survey {
    pub found: Found,
    /// The sessions that pass the filters, oldest first.
    pub entries: Vec<Entry>,
    /// What belongs to none of the entries, the failures among it.
    pub diagnostics: Vec<Diagnostic>,
    pub failures: Vec<Error>,
    /// Databases without a session. An editor has one for each workspace, and few hold chats.
    pub idle: HashSet<usize>,
    /// If it was asked for: the usage of each session, by key.
    pub paid: Option<HashMap<String, Bills>>,
    /// By unit and key.
    tallies: HashMap<(usize, String), Tally>,
    tracker: Tracker,
}

/// What a survey is for.
#[derive(Clone, Copy)]
struct Purpose<'a> {
    detail: Detail,
    /// Every entry will be read again, which counts as progress too.
    replays: bool,
    aim: Option<&'a str>,
    /// The usage of each message is kept.
    bills: bool,
    /// The counts of forks must be final.
    counts: bool,
}

const PLAIN: Purpose<'_> =
    Purpose { detail: Detail::Summary, replays: false, aim: None, bills: false, counts: false };

pub(super) struct Entry {
    pub header: Box<Session>,
    pub body: Body,
    pub is_empty: bool,
    pub verdict: Verdict,
}

/// Where an entry's messages are.
pub(super) enum Body {
    Unit(usize),
    Composite(Box<Composite>),
}

/// See [`Digest::origins`](super::fold::Digest::origins).
pub(super) type Origins = [Vec<u64>; 2];

impl Entry {
    /// Its key, and those of the sessions that it is made of.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        let parts = if let Body::Composite(it) = &self.body { &it.transcripts[..] } else { &[] };
        [&*self.header.key].into_iter().chain(parts.iter().flatten().map(|part| &*part.key))
    }

    /// Those keys, and the ids in them.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.keys().flat_map(|key| [key, key.split_once(':').map_or(key, |(_, id)| id)])
    }
}

impl Survey {
    /// For callers who will `replay`. The counts still include what other files show to be copies.
    pub(super) fn planned(history: &History) -> Result<Self> {
        Self::new(history, Purpose { replays: true, ..PLAIN })
    }

    /// `planned`, for a caller who wants one session. Of a database, only the sessions whose key or
    /// id starts with `key` are read.
    pub(super) fn aimed(history: &History, key: &str) -> Result<Self> {
        Self::new(history, Purpose { aim: Some(key), ..PLAIN })
    }

    /// For callers who want the usage of each message. The counts in the headers of forks are
    /// final only with `forks`.
    pub(super) fn billed(history: &History, forks: bool) -> Result<Self> {
        Self::recounted(history, Purpose { bills: true, counts: forks, ..PLAIN })
    }

    /// For callers who want only the headers, with their counts final.
    pub(super) fn counted(history: &History, default: Detail) -> Result<Self> {
        let detail = history.detail.unwrap_or(default);
        Self::recounted(history, Purpose { detail, counts: true, ..PLAIN })
    }

    fn recounted(history: &History, purpose: Purpose<'_>) -> Result<Self> {
        let Purpose { detail, bills, counts, .. } = purpose;
        let mut survey = Self::new(history, purpose)?;
        let mut tallies = std::mem::take(&mut survey.tallies);
        let needs_a_read = |Entry { header, body, verdict, .. }: &mut Entry| {
            let is_fork = counts && !verdict.inherited.is_empty();
            match body {
                Body::Composite(it) => {
                    is_fork || bills || !it.is_simple() || detail == Detail::Full
                }
                Body::Unit(unit) => {
                    let tally = tallies.remove(&(*unit, header.key.clone()));
                    is_fork && !tally.is_some_and(|tally| tally.recount(header, verdict))
                }
            }
        };
        let reads: Vec<_> = survey.entries.iter_mut().map(needs_a_read).collect();
        let forks: Vec<_> =
            survey.entries.iter().enumerate().filter(|(at, _)| reads[*at]).collect();
        let recount = |(index, entry): &(usize, &Entry)| {
            let mut digester = Digester::default();
            digester.bills = bills;
            let read = |unit: usize, detail, _, consumer: &mut dyn Consumer| {
                let unit = &survey.found.units[unit];
                unit.read(&survey.context(unit, detail, 1, None), consumer)
            };
            let Entry { header, verdict, .. } = entry;
            let outcome = match &entry.body {
                Body::Composite(it) => it.weave(header, verdict, detail, &read, &mut digester),
                Body::Unit(unit) => {
                    let verdicts = HashMap::from([(header.key.clone(), Arc::new(verdict.clone()))]);
                    read(*unit, detail, false, &mut Chosen { verdicts, inner: &mut digester })
                }
            };
            outcome.map(|()| (*index, digester.sessions.pop()))
        };
        for outcome in parallel::map(&forks, history.reader.thread_count(), recount) {
            match outcome {
                Ok((index, Some(digest))) => {
                    if let Some(paid) = &mut survey.paid {
                        paid.insert(digest.header.key.clone(), digest.paid);
                    }
                    survey.entries[index].header = digest.header;
                }
                Ok((_, None)) => {}
                Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
                Err(error) => survey.diagnostics.push((&error).into()),
            }
        }
        for Entry { header, verdict, .. } in &mut survey.entries {
            verdict.complete(header);
        }
        Ok(survey)
    }

    fn new(history: &History, purpose: Purpose<'_>) -> Result<Self> {
        let Purpose { detail, bills, .. } = purpose;
        let mut found = discover::find(history)?;
        let failures = std::mem::take(&mut found.failures);
        let tracker =
            Tracker::new(history.progress.clone(), &found.units, 1 + u64::from(purpose.replays));
        let mut survey = Self {
            found,
            entries: Vec::new(),
            diagnostics: Vec::new(),
            failures,
            idle: HashSet::new(),
            paid: bills.then(HashMap::new),
            tallies: HashMap::new(),
            tracker,
        };
        let mut loose = Diagnostics::default();
        let mut copies = Copies::new();
        let outcomes = survey.read_all(history, purpose)?;
        for (unit, outcome) in outcomes {
            match outcome {
                Ok(digester) => {
                    loose.extend(digester.loose);
                    let tallies = digester.tallier.into_iter().flat_map(|it| it.finished);
                    // Of two sessions with one key in one unit, either may be the one that is kept.
                    for (key, tally) in tallies {
                        survey.tallies.entry((unit, key)).and_modify(Tally::spoil).or_insert(tally);
                    }
                    if digester.sessions.is_empty()
                        && survey.found.units[unit].first.database().is_some()
                    {
                        survey.idle.insert(unit);
                    }
                    for digest in digester.sessions {
                        add_copy(&mut copies, unit, digest);
                    }
                }
                Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
                Err(error) => survey.failures.push(error),
            }
        }
        let Found { units, hosts, .. } = &survey.found;
        survey.entries =
            judge(history, copies, units, hosts, detail, &mut survey.paid, &mut loose)?;
        survey.diagnostics =
            survey.failures.iter().map(Diagnostic::from).chain(loose.into_vec()).collect();
        Ok(survey)
    }

    /// Reads what was found, and then the stores inside the projects that those sessions name.
    fn read_all(
        &mut self,
        history: &History,
        purpose: Purpose<'_>,
    ) -> Result<Vec<(usize, Result<Box<Digester>>)>> {
        let (threads, aim) = (history.reader.thread_count(), purpose.aim);
        let mut outcomes = self.read_from(0, threads, purpose);
        if !self.found.looks_in_projects() {
            return Ok(outcomes);
        }
        let digests = outcomes.iter().flat_map(|(_, outcome)| outcome).flat_map(|it| &it.sessions);
        let headers = digests.map(|digest| &digest.header);
        let is_found = headers.clone().any(|header| {
            aim.is_some_and(|aim| header.key.starts_with(aim) || header.id.starts_with(aim))
        });
        // What an agent has must not depend on which others were asked for.
        let others = match (history.agents.is_empty() && aim.is_none()) || is_found {
            true => Vec::new(),
            false => Self::new(&history.unfiltered(), PLAIN)?.entries,
        };
        let headers = headers.chain(others.iter().map(|entry| &entry.header));
        let folders = headers.flat_map(|header| header.project.iter().chain(&header.folders));
        let first = self.found.units.len();
        self.found
            .search_named(&folders.map(String::as_str).collect(), &history.reader.context())?;
        self.failures.append(&mut self.found.failures);
        outcomes.extend(self.read_from(first, threads, purpose));
        Ok(outcomes)
    }

    fn read_from(
        &self,
        first: usize,
        threads: usize,
        Purpose { detail, aim, bills, counts, .. }: Purpose<'_>,
    ) -> Vec<(usize, Result<Box<Digester>>)> {
        let mut units: Vec<_> = self.found.units.iter().enumerate().skip(first).collect();
        // The largest go first, so that no thread is left with one at the end.
        units.sort_by_key(|(_, unit)| Reverse(unit.size()));
        let share = units.iter().map(|(_, unit)| unit.size()).sum::<u64>() / threads as u64;
        let mut results = parallel::map(&units, threads, |&(index, unit)| {
            let outcome = self.tracker.unit(unit, |progress| {
                let cx = self.context(
                    unit,
                    detail,
                    if unit.size() > share { threads } else { 1 },
                    progress,
                );
                cx.control.retry(ErrorCode::SourceChanged, || {
                    let mut digester = Box::<Digester>::default();
                    digester.bills = bills;
                    digester.tallier = counts.then(Tallier::default);
                    digester.only = unit.first.database().and(aim).map(str::to_owned);
                    unit.read(&cx, &mut *digester).map(|()| digester)
                })
            });
            (index, outcome)
        });
        results.sort_by_key(|(index, _)| *index);
        results
    }

    fn context(
        &self,
        unit: &Unit,
        detail: Detail,
        threads: usize,
        progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    ) -> Context {
        let base = &self.found.contexts[&unit.owner.key()];
        Context {
            detail,
            control: Arc::new(Control { threads, progress, ..(*base.control).clone() }),
            ..base.clone()
        }
    }

    /// `replay`, with the failures and what belongs to no session as diagnostics.
    pub(super) fn stream(self, history: &History, consumer: &mut dyn Consumer) -> Result<()> {
        let loose = |diagnostic| Event::Diagnostic { session: None, diagnostic };
        self.diagnostics.iter().try_for_each(|it| consumer.event(loose(it.clone())))?;
        self.replay(history, consumer, |consumer, error| consumer.event(loose((&error).into())))
    }

    /// Reads the entries in full. The sessions of one store come together.
    pub(super) fn replay(
        self,
        history: &History,
        consumer: &mut dyn Consumer,
        mut failed: impl FnMut(&mut dyn Consumer, Error) -> Result<()>,
    ) -> Result<()> {
        let mut verdicts: HashMap<usize, HashMap<_, _>> = HashMap::new();
        for entry in &self.entries {
            if let Body::Unit(unit) = entry.body {
                let verdict = Arc::new(entry.verdict.clone());
                verdicts.entry(unit).or_default().insert(entry.header.key.clone(), verdict);
            }
        }
        let (detail, threads) = (history.detail.unwrap_or_default(), history.reader.thread_count());
        let read = |unit: usize, detail, is_progress, consumer: &mut dyn Consumer| {
            let unit = &self.found.units[unit];
            let mut read =
                |progress| unit.read(&self.context(unit, detail, threads, progress), consumer);
            if is_progress { self.tracker.unit(unit, read) } else { read(None) }
        };
        for Entry { header, body, verdict, .. } in &self.entries {
            let outcome = match body {
                Body::Composite(it) => it.weave(header, verdict, detail, &read, consumer),
                Body::Unit(unit) => verdicts.remove(unit).map_or(Ok(()), |verdicts| {
                    read(*unit, detail, true, &mut Chosen { verdicts, inner: consumer })
                }),
            };
            match outcome {
                Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
                Err(error) => failed(consumer, error)?,
                Ok(()) => {}
            }
        }
        self.tracker.add(u64::MAX / 2, u64::MAX / 2);
        Ok(())
    }
}
