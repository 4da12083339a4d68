//! The first pass over a session file: where the last version of everything lies.

mod ahead;
mod follow;
mod log;
mod patch;

use crate::container::json::{Document, Fault, Marks, Outline, Shape, Step, Stop, Walker};
use crate::container::{Backoff, HashedMap, Input, hash};
use crate::formats::support::{Diagnostics, Shelf};
use crate::model::{Diagnostic, Error, Result, Span};
use ahead::Ahead;
use std::sync::{Mutex, PoisonError};

const METADATA: Shape = Shape::Object(&[
    ("toolCallRounds", Shape::List),
    ("toolCallResults", Shape::Aside),
    ("renderedUserMessage", Shape::Aside),
    ("renderedGlobalContext", Shape::Aside),
    ("codeBlocks", Shape::Aside),
]);
const VARIABLES: Shape = Shape::Array(&Shape::Object(&[("value", Shape::Aside)]));
pub(super) const REQUEST: Shape = Shape::Object(&[
    ("message", Shape::Object(&[])),
    ("response", Shape::List),
    ("result", Shape::Object(&[("metadata", METADATA)])),
    ("variableData", Shape::Object(&[("variables", VARIABLES)])),
]);
pub(super) const SESSION: Shape = Shape::Object(&[("requests", Shape::Array(&REQUEST))]);

/// A session as spans of its file.
pub(super) struct Stored {
    pub input: Input,
    pub root: Outline,
    pub marks: Marks,
    pub diagnostics: Diagnostics,
    /// Requests that later entries of a log have cut away.
    removed: Vec<Outline>,
    /// The file is empty, or ends inside a value.
    unfinished: bool,
    /// Of the bytes at both ends, by which a rewrite is noticed.
    fingerprint: u64,
    /// Of a log that is followed: where to go on, and the identities of requests by their digests.
    replay: Option<log::Replay>,
    shelf: Option<Shelf>,
    identities: Mutex<HashedMap<u64>>,
    /// Of a log that is followed: those of the first requests, which no entry has touched since.
    digests: Vec<u64>,
}

/// A request, whether it still stands or not.
pub(super) struct Turn<'a> {
    pub outline: &'a Outline,
    pub removed: bool,
    pub position: usize,
}

impl Stored {
    /// The editor rewrites these files in place, so an unfinished one is worth another look.
    pub(super) fn open(mut input: Input, is_log: bool) -> Result<Self> {
        let mut backoff = Backoff::default();
        loop {
            let whole = Span { start: 0, end: input.size };
            let stored = if is_log { Self::log(&input) } else { Self::flat(&input, whole) }?;
            if !stored.unfinished {
                return Ok(stored);
            }
            while input.size == stored.input.size {
                if !input.wait_for_writer(&mut backoff) {
                    return Ok(stored);
                }
                input = input.reopen()?;
            }
        }
    }

    fn new(input: &Input) -> Result<Self> {
        Ok(Self {
            input: input.clone(),
            root: Outline::Null,
            marks: Marks::default(),
            diagnostics: Diagnostics::default(),
            removed: Vec::new(),
            unfinished: input.size == 0,
            fingerprint: fingerprint(input)?,
            replay: None,
            shelf: None,
            identities: Mutex::default(),
            digests: Vec::new(),
        })
    }

    pub(super) fn flat(input: &Input, span: Span) -> Result<Self> {
        let mut stored = Self::new(input)?;
        let mut walker = Walker::new(input, span);
        match walker.gap(drop)? {
            None => return Ok(stored),
            Some(b'{') => {}
            // A note or a code fence above the document need not cost it.
            Some(_) => {
                stored.report(Fault::Syntax.diagnostic(false), walker.offset(), None);
                if !walker.find(b"\n{")? {
                    return Ok(stored);
                }
            }
        }
        let fault = match stored.session(&mut walker) {
            Ok(()) => walker.gap(drop)?.map(|_| Fault::Syntax),
            Err(Stop::Damage(fault)) => Some(fault),
            Err(Stop::Failed(error)) => return Err(error),
        };
        if let Some(fault) = fault {
            let offset = walker.offset();
            stored.unfinished = fault == Fault::Torn && walker.gap(drop)?.is_none();
            // The list of requests has found its own way up to a cut.
            let is_cut = stored.unfinished && !stored.requests().is_empty();
            if is_cut || !stored.mend(span)? {
                stored.report(fault.diagnostic(stored.unfinished), offset, None);
            }
        }
        Ok(stored)
    }

    /// For damage that the walk could not pass. False if no more is found behind it.
    fn mend(&mut self, span: Span) -> Result<bool> {
        let (root, damage) = Outline::mend(&self.input, span, &[])?;
        let count = |root: &Outline| match (root, root.member("requests")) {
            (Outline::Object(members), Some(Outline::Array(all))) => members.len() + all.len(),
            (Outline::Object(members), _) => members.len(),
            _ => 0,
        };
        let is_more = count(&root) > count(&self.root) && !damage.is_empty();
        if is_more {
            (self.root, self.marks, self.diagnostics) =
                (root, Marks::default(), Default::default());
            self.diagnostics.extend(damage);
        }
        Ok(is_more)
    }

    fn report(&mut self, diagnostic: Diagnostic, offset: u64, line: Option<u64>) {
        self.diagnostics.push(diagnostic.at(self.input.path(), Some(offset)).on_line(line));
    }

    /// Makes the object ahead the session. If it is damaged, as much of it as is sound.
    fn session(&mut self, walker: &mut Walker<'_>) -> Step<()> {
        let mut members = Vec::new();
        let walked = walker.members(|walker, key| {
            if key != "requests" || walker.peek()? != b'[' {
                members.push((key.into(), Outline::Stored(walker.skip()?)));
                return Ok(());
            }
            let mut requests = Vec::new();
            let walked = self.request_list(walker, &mut requests);
            members.push((key.into(), Outline::Array(requests)));
            walked
        });
        if walked.is_ok() || !members.is_empty() {
            self.cut_requests(0)?;
            self.root = Outline::Object(members);
        }
        walked.map(drop)
    }

    fn request_list(&mut self, walker: &mut Walker<'_>, requests: &mut Vec<Outline>) -> Step<()> {
        walker.require(b'[')?;
        let (inside, mut done) = (walker.offset(), walker.take(b']')?);
        if done && walker.has_nuls_since(inside) {
            self.report(Diagnostic::nul_bytes(), inside, None);
        }
        let (mut limit, mut fence, mut ahead) = (None, 0, Ahead::new(walker));
        let mut afforded = 0;
        while !done {
            if requests.len() > 2 * afforded {
                afforded = requests.len();
                walker.afford(afforded)?;
            }
            walker.peek()?;
            let mut run = limit.is_none().then(|| ahead.take(walker)).flatten();
            let last = run.as_mut().and_then(|run| run.items.pop());
            if let Some(run) = run {
                requests.extend(run.items.into_iter().map(|(_, request)| request));
                self.marks.append(run.marks);
            }
            let (start, count) = (last.as_ref().map_or(walker.offset(), |it| it.0), requests.len());
            // In a damaged file, each request that lacks a bracket would be walked to the very end.
            if let Some(end) = limit.filter(|_| start >= fence) {
                fence = next_request(walker, Span { start: start + 1, end })?.unwrap_or(u64::MAX);
                walker.seek(start);
            }
            walker.fence = if limit.is_some() { fence } else { u64::MAX };
            let walked = last.map_or_else(|| self.marks.walk(walker, &REQUEST, 0), |it| Ok(it.1));
            walker.fence = u64::MAX;
            let step = walked.and_then(|request| {
                requests.push(request);
                done = walker.take(b']')?;
                if done { Ok(()) } else { walker.require(b',') }
            });
            let Err(Stop::Damage(fault)) = step else {
                step?;
                continue;
            };
            let (stopped, whole) = (walker.offset(), requests.len() > count);
            let end = limit.map_or_else(|| value_limit(walker, start), Ok)?;
            limit = Some(end);
            let next =
                next_request(walker, Span { start: if whole { stopped } else { start + 1 }, end })?;
            if !whole {
                self.marks.forget_from(start);
                let damaged = Span { start, end: next.unwrap_or(end) };
                let salvaged = Outline::salvage(&self.input, damaged, &REQUEST)?;
                requests.push(salvaged.unwrap_or_default());
            }
            walker.seek(next.unwrap_or(stopped));
            if next.is_none() {
                return Err(Stop::Damage(fault));
            }
            self.report(Fault::Syntax.diagnostic(false), start, None);
        }
        Ok(())
    }

    pub(super) fn requests(&self) -> &[Outline] {
        match self.root.member("requests") {
            Some(Outline::Array(requests)) => requests,
            _ => &[],
        }
    }

    /// The session's own members that `wanted` names.
    pub(super) fn header(&self, wanted: impl Fn(&str) -> bool) -> Outline {
        let Outline::Object(members) = &self.root else { return Outline::Object(Vec::new()) };
        Outline::Object(members.iter().filter(|(key, _)| wanted(key)).cloned().collect())
    }

    pub(super) fn has_turns(&self) -> bool {
        self.requests().iter().chain(&self.removed).any(Outline::has_bytes)
    }

    /// The last version of every request that the file ever held, in the order they were made.
    pub(super) fn turns(&self) -> Result<Vec<Turn<'_>>> {
        let present = |outline: &&Outline| outline.has_bytes();
        let turn = |(position, outline)| Turn { outline, removed: false, position };
        let live =
            self.requests().iter().enumerate().filter(|(_, outline)| present(outline)).map(turn);
        if self.removed.is_empty() {
            return Ok(live.collect());
        }
        // A request that was cut and written again is the same turn, born at its first writing.
        let mut births = HashedMap::default();
        let mut gone = Vec::new();
        for outline in self.removed.iter().filter(present) {
            let identity = self.identity(outline)?;
            let at = *births.entry(identity).or_insert(gone.len());
            if at == gone.len() {
                gone.push((outline.start(), None));
            }
            gone[at].1 = Some(outline);
        }
        let mut standing = Vec::new();
        for turn in live {
            let earlier = births.get(&self.identity(turn.outline)?).map(|at| &mut gone[*at]);
            let birth = earlier.map_or(turn.outline.start(), |(birth, outline)| {
                *outline = None;
                *birth
            });
            standing.push((birth, turn));
        }
        gone.sort_by_key(|(birth, _)| *birth);
        let removed = |(birth, outline): (Option<u64>, Option<_>)| {
            Some((birth, Turn { outline: outline?, removed: true, position: birth? as usize }))
        };
        let mut gone = gone.into_iter().filter_map(removed).peekable();
        let mut turns = Vec::new();
        for (birth, turn) in standing {
            turns.extend(
                std::iter::from_fn(|| gone.next_if(|(before, _)| *before < birth))
                    .map(|(_, turn)| turn),
            );
            turns.push(turn);
        }
        turns.extend(gone.map(|(_, turn)| turn));
        Ok(turns)
    }

    fn identity(&self, request: &Outline) -> Result<u64> {
        if self.replay.is_none() {
            return self.read_identity(request);
        }
        let mut known = self.identities.lock().unwrap_or_else(PoisonError::into_inner);
        let key = follow::digest(0, request);
        let identity = known.get(&key).map_or_else(|| self.read_identity(request), |it| Ok(*it))?;
        known.insert(key, identity);
        Ok(identity)
    }

    fn read_identity(&self, request: &Outline) -> Result<u64> {
        let mut request = request.clone();
        request.open(&self.input)?;
        let digest = |key| {
            let document = Document::assemble(&self.input, request.member(key)?).ok()?;
            Some(hash(document.root().raw()))
        };
        let by_content = || Some(digest("message")? ^ digest("timestamp").unwrap_or(0));
        Ok(digest("requestId").or_else(by_content).or(request.start()).unwrap_or(0))
    }

    /// Fails if the file has been rewritten, which makes every span void. An append is harmless.
    pub(super) fn check_unchanged(&self) -> Result<()> {
        let same = fingerprint(&self.input)? == self.fingerprint;
        if same { Ok(()) } else { Err(Error::changed().at(self.input.path())) }
    }
}

fn fingerprint(input: &Input) -> Result<u64> {
    let mut bytes = Vec::new();
    let quiet = input.without_progress();
    quiet.append(Span { start: 0, end: input.size.min(1024) }, &mut bytes)?;
    quiet.append(Span { start: input.size.saturating_sub(1024), end: input.size }, &mut bytes)?;
    Ok(hash(bytes))
}

/// Where the damaged value that begins at `start` ends at the latest.
fn value_limit(walker: &mut Walker<'_>, start: u64) -> Result<u64> {
    walker.seek(start);
    Ok(if walker.one_line && walker.find(b"\n")? { walker.offset() } else { walker.end() })
}

/// The next `, {"requestId"`, which no string can hold because its quotes would be escaped.
fn next_request(walker: &mut Walker<'_>, span: Span) -> Result<Option<u64>> {
    walker.seek(span.start);
    while walker.find(b"\"requestId\"")? && walker.offset() < span.end {
        let found = walker.offset();
        let before =
            walker.input.backwards(Span { start: span.start.saturating_sub(1), end: found });
        let mut marks = (1..).zip(before).filter(|(_, byte)| *byte > b' ');
        if let (Some((distance, b'{')), Some((_, b','))) = (marks.next(), marks.next()) {
            return Ok(Some(found - distance));
        }
        walker.seek(found + 1);
    }
    Ok(None)
}
