//! Writes the passages that another thread extracts. A commit never splits a session.

use super::extract::Extractor;
use super::plan::{Job, Mode};
use super::rows::{Basis, Id, TITLE};
use super::sources::text;
use super::store::{Outcome, Store};
use super::{Index, words};
use crate::history::Census;
use crate::model::{Diagnostic, ErrorCode, Session, Timestamp};
use rusqlite::params;
use rusqlite::types::Value as Cell;
use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};
use zstd::bulk::Compressor;

/// About the most work that a kill undoes, but for the session at hand.
const COMMIT_EVERY: Duration = Duration::from_millis(500);

/// A shorter text gains nothing by compression.
const COMPRESSIBLE: usize = 128;

pub(super) struct NewRow {
    pub id: Id,
    pub hash: u64,
    /// Another is stored at its position.
    pub replaces: bool,
    pub chat: Option<String>,
    pub message: Option<String>,
    pub time: Option<i64>,
    pub text: String,
}

/// Some passages of one session.
pub(super) struct Batch {
    pub job: usize,
    pub bytes: usize,
    rows: Vec<NewRow>,
    pub end: Option<Box<End>>,
}

pub(super) struct End {
    /// Redacted.
    pub header: Session,
    pub passages: usize,
    /// The read went as well as the survey.
    pub is_finished: bool,
    /// In the mode `Add`, it had all that is stored.
    pub is_whole: bool,
    /// Otherwise the stored one stays.
    pub takes_header: bool,
}

#[derive(Default)]
pub(super) struct Tally {
    pub added: u64,
    pub changed: HashSet<i64>,
    pub unfinished: usize,
    /// The jobs in the mode `Add` that had all that is stored.
    pub whole: Vec<usize>,
    pub problems: Vec<Diagnostic>,
}

impl NewRow {
    pub(super) fn new(id: Id, hash: u64, replaces: bool, text: &str) -> Self {
        Self { id, hash, replaces, chat: None, message: None, time: None, text: text.to_owned() }
    }
}

impl Batch {
    pub(super) fn new(job: usize) -> Self {
        Self { job, bytes: 0, rows: Vec::new(), end: None }
    }

    pub(super) fn push(&mut self, row: NewRow) {
        self.bytes += row.text.len() + size_of::<NewRow>();
        self.rows.push(row);
    }
}

pub(super) fn all(
    index: &Index,
    census: &Census,
    jobs: &[Job<'_>],
    tally: &mut Tally,
) -> Outcome<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    let (sender, receiver) = sync_channel(16);
    let sessions: Vec<_> = jobs.iter().map(|job| job.session).collect();
    tally.unfinished += jobs.len();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| receive(&Store::create(index)?, receiver, jobs, tally));
        let mut problems = Vec::new();
        let mut extractor = Extractor::new(Store::open(index)?, jobs, sender);
        let read = census.replay(&sessions, &mut extractor, |extractor, outcome| match outcome {
            Err(error) if error.code() == ErrorCode::Cancelled => Err(error),
            outcome => {
                problems.extend(outcome.as_ref().err().map(Diagnostic::from));
                extractor.end(None)
            }
        });
        drop(extractor);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        read?;
        Ok(problems)
    })
    .map(|problems| tally.problems.extend(problems))
}

fn receive(
    store: &Store,
    batches: Receiver<Batch>,
    jobs: &[Job<'_>],
    tally: &mut Tally,
) -> Outcome<()> {
    let (mut began, mut open) = (Instant::now(), None);
    store.sqlite.execute_batch("PRAGMA cache_size = -8192; BEGIN IMMEDIATE")?;
    let mut compressor = Compressor::new(1)?;
    loop {
        if open.is_none() && began.elapsed() >= COMMIT_EVERY {
            store.sqlite.execute_batch("COMMIT; BEGIN IMMEDIATE")?;
            began = Instant::now();
        }
        let Batch { job: number, rows, end, .. } = match batches.recv_timeout(COMMIT_EVERY) {
            Ok(batch) => batch,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        let job = &jobs[number];
        let session = match open.or(job.known.map(|known| known.id)) {
            Some(session) => session,
            None => store.value("SELECT max(id) + 1 FROM sessions", [])?.unwrap_or(1),
        };
        let mut has_changed = !rows.is_empty();
        rows.into_iter().try_for_each(|row| insert(store, &mut compressor, session, row))?;
        open = end.is_none().then_some(session);
        if let Some(end) = end {
            has_changed |= store.remove_passages(Id::span(session, end.passages..TITLE))?;
            let is_provisional = job.mode != Mode::Replace && end.is_finished && end.is_whole;
            describe(store, session, job, &end, end.is_finished && !is_provisional)?;
            tally.whole.extend(is_provisional.then_some(number));
            tally.unfinished -= usize::from(end.is_finished);
            tally.added += u64::from(job.known.is_none());
        }
        tally.changed.extend((has_changed && job.known.is_some()).then_some(session));
    }
    Ok(store.sqlite.execute_batch(if open.is_none() { "COMMIT" } else { "ROLLBACK" })?)
}

fn insert(
    store: &Store,
    compressor: &mut Compressor<'_>,
    session: i64,
    row: NewRow,
) -> Outcome<()> {
    let NewRow { id, hash, replaces, chat, message, time, text } = row;
    if replaces {
        store.remove_passages(Id::span(session, id.position()..id.position() + 1))?;
    }
    let Id(id) = id.within(session);
    let words = words::tokens(&text, drop);
    let frame = (text.len() >= COMPRESSIBLE).then(|| compressor.compress(text.as_bytes()));
    let frame = frame.transpose()?.filter(|frame| frame.len() < text.len());
    let values = (id, hash as i64, chat, message, time, frame.map_or(Cell::Text(text), Cell::Blob));
    store.run("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", values)?;
    store.run("INSERT INTO words (rowid, text) VALUES (?, ?)", (id, words)).map(drop)
}

fn describe(
    store: &Store,
    session: i64,
    job: &Job<'_>,
    end: &End,
    is_settled: bool,
) -> Outcome<()> {
    let (header, surveyed) = (&end.header, job.session.header());
    let (terms, passages) = (is_settled.then_some(job.terms), end.passages as i64);
    let [created_at, updated_at] =
        [header.created_at, header.updated_at].map(|time| time.map(Timestamp::as_millis));
    if !end.takes_header {
        let sql = "UPDATE sessions SET terms = ?1, passages = ?2, missing = ?3, \
                   updated_at = coalesce(max(updated_at, ?4), updated_at) WHERE id = ?5";
        let is_missing = job.mode == Mode::Add { is_missing: true };
        return store.run(sql, (terms, passages, is_missing, updated_at, session)).map(drop);
    }
    let basis = Basis {
        format: surveyed.format.clone(),
        files: surveyed.sources.iter().filter(|it| it.size > 0).map(|it| text(&it.path)).collect(),
        keys: job.session.keys().map(str::to_owned).collect(),
    };
    let mut folders: Vec<_> =
        header.project.iter().chain(&header.cwd).chain(&header.folders).collect();
    folders.dedup();
    let values = params![
        session,
        store.home,
        surveyed.key,
        created_at,
        updated_at,
        header.counts.prompts as i64,
        passages,
        terms,
        serde_json::to_string(&folders)?,
        header.title,
        header.project,
        serde_json::to_string(&basis)?,
    ];
    store
        .run("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?)", values)
        .map(drop)
}
