//! One round: finds the sources, reads those that have changed, and tells the difference.

use super::Update;
use super::files::{Stamp, with_wal};
use super::mirror::{Differ, Mirror, Mirrors, Tell};
use super::source::{Source, main_file};
use super::trigger::{Round, Trigger};
use crate::container::{Control, Hashes, hash, parallel};
use crate::formats::agents_window;
use crate::formats::support::{Consumer, Context, Diagnostics, Verdict};
use crate::history::compose::Hosts;
use crate::history::judge::{Copies, add_copy, judge};
use crate::history::progress::Tracker;
use crate::history::survey::{Body, Entry};
use crate::history::unit::Unit;
use crate::history::{History, Reader, discover};
use crate::model::{Diagnostic, DiagnosticCode, ErrorCode, Result};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A history keeps no bookmarks for a source that has been idle for longer, to spare memory.
const IDLE: Duration = Duration::from_secs(3600);

pub(super) enum Target {
    File(Reader, PathBuf),
    History(Box<History>),
}

impl Target {
    pub(super) fn reader(&self) -> &Reader {
        match self {
            Self::File(reader, _) => reader,
            Self::History(history) => &history.reader,
        }
    }
}

#[derive(Default)]
struct State {
    sources: Vec<Source>,
    mirrors: Mirrors,
    /// The folders that were searched, and those that sessions name.
    roots: Vec<PathBuf>,
    projects: BTreeSet<String>,
    hosts: Hosts,
    /// The hosts' files as they were when their plans were last read.
    host_files: BTreeMap<PathBuf, Option<Stamp>>,
    /// For each session of a history: the file that it was last told from, and on what terms.
    terms: HashMap<String, (Option<PathBuf>, u64)>,
    /// What the last search met, and the last reads.
    unfound: Vec<Diagnostic>,
    loose: Vec<Diagnostic>,
    reported: Hashes,
}

pub(super) struct Engine {
    target: Target,
    control: Arc<Control>,
    state: State,
}

impl Engine {
    pub(super) fn new(mut target: Target) -> Self {
        let reader = match &mut target {
            Target::File(reader, _) => reader,
            Target::History(history) => &mut history.reader,
        };
        reader.mentions = Some(Arc::default());
        let progress = match &target {
            Target::History(history) => history.progress.clone().map(Tracker::endless),
            Target::File(..) => None,
        };
        let base = (*target.reader().context().control).clone();
        let control = Arc::new(Control { follows: true, progress, ..base });
        Self { target, control, state: State::default() }
    }

    pub(super) fn run(
        &mut self,
        round: &Round,
        trigger: &mut Trigger,
        tell: Tell<'_>,
    ) -> Result<()> {
        let Self { target, control, state } = self;
        let cx = Context { control: Arc::clone(control), ..target.reader().context() };
        let start = Instant::now();
        let mut has_changed = round.is_sweep && state.search(target, trigger)?;
        state.sources.iter_mut().for_each(|source| source.check(round));
        if round.is_sweep {
            trigger.swept(start.elapsed());
        }
        match &*target {
            Target::File(_, path) => {
                // What it is may only show now.
                let is_unsettled = state.sources.iter().all(|source| source.is_rewritten);
                if is_unsettled && !round.is_sweep && round.due.contains(path) {
                    has_changed |= state.search(target, trigger)?;
                }
                if has_changed || state.sources.iter().any(|source| source.is_stale) {
                    state.tell_file(&cx, tell)?;
                }
            }
            Target::History(history) => {
                let hosts = state.host_files.iter();
                let mut hosts =
                    hosts.filter(|(path, _)| round.is_sweep || round.due.contains(*path));
                has_changed |= hosts.any(|(path, stamp)| Stamp::of(path) != *stamp);
                if has_changed || state.sources.iter().any(|source| source.is_stale) {
                    if state.survey(&cx)? {
                        state.search(target, trigger)?;
                        state.survey(&cx)?;
                    }
                    let cx = Context { detail: history.detail.unwrap_or_default(), ..cx };
                    state.tell_history(history, &cx, tell)?;
                }
            }
        }
        state.report(tell)
    }
}

impl State {
    /// Brings `sources` up to date. True if one has gone.
    fn search(&mut self, target: &Target, trigger: &mut Trigger) -> Result<bool> {
        let found = match target {
            Target::File(reader, path) => {
                self.roots = path.parent().map(Path::to_owned).into_iter().collect();
                self.unfound.clear();
                match reader.file(path) {
                    Ok(found) => vec![found],
                    Err(error) => match error.code() {
                        ErrorCode::Cancelled => return Err(error),
                        ErrorCode::NotFound | ErrorCode::UnknownFormat => Vec::new(),
                        _ => {
                            self.unfound.push((&error).into());
                            return Ok(false);
                        }
                    },
                }
            }
            Target::History(history) => self.search_history(history)?,
        };
        let name = |unit: &Unit| (unit.owner.key(), main_file(unit).to_owned());
        let mut known: HashMap<_, _> =
            self.sources.drain(..).map(|it| (name(&it.unit), it)).collect();
        for (unit, cx) in found {
            self.sources.push(match known.remove(&name(&unit)) {
                Some(mut source) => {
                    source.regroup(unit, cx);
                    source
                }
                None => Source::new(unit, cx),
            });
        }
        let mut newest: Vec<_> = self.sources.iter().collect();
        newest.sort_by_cached_key(|source| Reverse(source.modified()));
        let files = newest.into_iter().flat_map(Source::paths);
        let is_searched = |folder: &&Path| self.roots.iter().any(|root| folder.starts_with(root));
        let mut seen = BTreeSet::new();
        let parents =
            files.chain(self.host_files.keys().map(PathBuf::as_path)).filter_map(Path::parent);
        let folders = parents.filter(|folder| seen.insert(*folder)).flat_map(|folder| {
            [folder].into_iter().chain(folder.ancestors().skip(1).take_while(is_searched))
        });
        trigger.watch(self.roots.iter().map(PathBuf::as_path).chain(folders));
        Ok(!known.is_empty())
    }

    fn search_history(&mut self, history: &History) -> Result<Vec<(Unit, Context)>> {
        let mut found = match discover::find(history) {
            Ok(found) => found,
            // The home itself is gone.
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(error),
        };
        if found.looks_in_projects() {
            let projects = self.projects.iter().map(String::as_str).collect();
            found.search_named(&projects, &history.reader.context())?;
        }
        let failures = found.failures.iter().filter(|it| it.code() != ErrorCode::NotFound);
        self.unfound = failures.map(Diagnostic::from).collect();
        self.hosts = found.hosts;
        self.roots.clear();
        for location in found.locations {
            if location.agent.as_deref() == Some(agents_window::NAME) {
                for path in with_wal(&location.path, false) {
                    self.host_files.entry(path).or_default();
                }
            }
            self.roots.extend(location.exists.then_some(location.path));
        }
        let with_context = |unit: Unit| {
            let cx = found.contexts[&unit.owner.key()].clone();
            (unit, cx)
        };
        Ok(found.units.into_iter().map(with_context).collect())
    }

    fn tell_file(&mut self, cx: &Context, tell: Tell<'_>) -> Result<()> {
        let mut keys = Vec::new();
        for source in &mut self.sources {
            source.is_stale = false;
            if std::mem::take(&mut source.is_rewritten) {
                self.mirrors.iter_mut().try_for_each(|(key, mirror)| reset(key, mirror, tell))?;
            }
            let mut differ = Differ::new(&mut self.mirrors, tell);
            source.failure = source.tell(cx, &mut differ).err();
            (keys, self.loose) = (differ.keys, differ.loose);
            cx.control.check()?;
            source.failure.take_if(|error| error.code() == ErrorCode::NotFound);
            if source.failure.is_some() {
                return Ok(());
            }
        }
        let keys: BTreeSet<_> = keys.into_iter().collect();
        self.remove(|key| !keys.contains(key), tell)
    }

    /// Reads in summary the sources that have changed. True if they name new projects.
    fn survey(&mut self, cx: &Context) -> Result<bool> {
        let is_due = |source: &&mut Source| source.is_stale && !source.is_surveyed;
        let stale: Vec<_> = self.sources.iter_mut().filter(is_due).map(Mutex::new).collect();
        let threads = if stale.len() > 1 { 1 } else { cx.control.threads };
        let control = Arc::new(Control { threads, ..(*cx.control).clone() });
        let each = Context { control, ..cx.clone() };
        parallel::map(&stale, cx.control.threads, |source| {
            let mut source = source.lock().unwrap_or_else(PoisonError::into_inner);
            source.survey(&each);
            forget_if_idle(&mut source);
        });
        cx.control.check()?;
        let known = self.projects.len();
        let digests =
            self.sources.iter().filter(|it| it.is_stale).flat_map(|it| &it.digester.sessions);
        let folders = digests.flat_map(|it| it.header.project.iter().chain(&it.header.folders));
        self.projects.extend(folders.cloned());
        Ok(self.projects.len() > known)
    }

    fn tell_history(&mut self, history: &History, cx: &Context, tell: Tell<'_>) -> Result<()> {
        self.host_files.iter_mut().for_each(|(path, stamp)| *stamp = Stamp::of(path));
        let (mut loose, mut copies) = (Diagnostics::default(), Copies::new());
        for (index, source) in self.sources.iter().enumerate() {
            loose.extend(source.digester.loose.iter().cloned());
            for digest in &source.digester.sessions {
                add_copy(&mut copies, index, digest.clone());
            }
        }
        let units: Vec<_> = self.sources.iter().map(|source| source.unit.clone()).collect();
        let entries =
            judge(history, copies, &units, &self.hosts, cx.detail, &mut None, &mut loose)?;
        self.loose = loose.into_vec();
        let keys: BTreeSet<_> = entries.iter().map(|entry| &*entry.header.key).collect();
        self.remove(|key| !keys.contains(key), tell)?;

        let mut verdicts: HashMap<usize, HashMap<_, _>> = HashMap::new();
        let mut due = Vec::new();
        for entry in &entries {
            if !self.prepare(entry, tell)? {
                continue;
            }
            if let Body::Unit(unit) = entry.body {
                // Flags that are set beforehand would not reach the messages behind a bookmark.
                let verdict = Verdict { superseded: Hashes::default(), ..entry.verdict.clone() };
                verdicts
                    .entry(unit)
                    .or_default()
                    .insert(entry.header.key.clone(), Arc::new(verdict));
            }
            due.push(entry);
        }
        for Entry { header, body, verdict, .. } in due {
            match body {
                Body::Unit(unit) => {
                    let Some(verdicts) = verdicts.remove(unit) else { continue };
                    let mut differ = Differ::new(&mut self.mirrors, tell);
                    differ.verdicts = Some(&verdicts);
                    let source = &mut self.sources[*unit];
                    source.failure = source.tell(cx, &mut differ).err().or(source.failure.take());
                    source.failure.take_if(|error| error.code() == ErrorCode::NotFound);
                    forget_if_idle(source);
                }
                Body::Composite(composite) => {
                    let read = |unit: usize, detail, _, consumer: &mut dyn Consumer| {
                        let source = &self.sources[unit];
                        source.unit.read(&Context { detail, ..source.context(cx) }, consumer)
                    };
                    let mut differ = Differ::new(&mut self.mirrors, tell);
                    let weave = |differ: &mut Differ<'_>| {
                        composite.weave(header, verdict, cx.detail, &read, differ)
                    };
                    let outcome = weave(&mut differ).and_then(|()| {
                        if differ.has_revived { weave(&mut differ) } else { Ok(()) }
                    });
                    self.loose.extend(outcome.err().as_ref().map(Diagnostic::from));
                }
            }
            cx.control.check()?;
        }
        for source in &mut self.sources {
            (source.is_stale, source.is_surveyed, source.is_rewritten) = (false, false, false);
        }
        Ok(())
    }

    /// Whether a session must be read again. If so, it is reset first where that is called for.
    fn prepare(&mut self, entry: &Entry, tell: Tell<'_>) -> Result<bool> {
        let Entry { header, body, verdict, .. } = entry;
        let (units, file, terms) = match body {
            Body::Unit(unit) => (
                vec![*unit],
                Some(main_file(&self.sources[*unit].unit).to_owned()),
                describe(verdict),
            ),
            Body::Composite(composite) => {
                let mut terms = describe(verdict) ^ hash(format!("{header:?}"));
                for path in
                    composite.plan.header.sources.iter().flat_map(|it| with_wal(&it.path, false))
                {
                    let stamp = self.host_files.entry(path).or_insert_with_key(|it| Stamp::of(it));
                    terms = hash(format!("{terms}{stamp:?}"));
                }
                (composite.transcripts.iter().flatten().map(|it| it.unit).collect(), None, terms)
            }
        };
        let new = (file, terms);
        let old = self.terms.insert(header.key.clone(), new.clone());
        let sources = || units.iter().map(|unit| &self.sources[*unit]);
        let is_due = old.as_ref() != Some(&new) || sources().any(|source| source.is_stale);
        if sources().any(|source| source.is_rewritten)
            && let Some(mirror) = self.mirrors.get_mut(&*header.key)
        {
            reset(&header.key.as_str().into(), mirror, tell)?;
        }
        // Bookmarks count what was told from their own source.
        if old.is_some_and(|(file, _)| file != new.0) {
            units.into_iter().for_each(|unit| self.sources[unit].told = Default::default());
        }
        Ok(is_due)
    }

    fn remove(&mut self, is_gone: impl Fn(&str) -> bool, tell: Tell<'_>) -> Result<()> {
        self.terms.retain(|key, _| !is_gone(key));
        let mut gone = self.mirrors.extract_if(.., |key, _| is_gone(key));
        gone.try_for_each(|(session, _)| tell(Update::Removed { session }))
    }

    /// Tells each diagnostic once, for as long as it lasts.
    fn report(&mut self, tell: Tell<'_>) -> Result<()> {
        let failures = self.sources.iter().flat_map(|source| &source.failure).map(Diagnostic::from);
        let all = self.unfound.iter().chain(&self.loose).cloned().chain(failures);
        let before = std::mem::take(&mut self.reported);
        for diagnostic in all.filter(|it| it.code != DiagnosticCode::TornTail) {
            let digest = hash(diagnostic.to_string());
            if self.reported.insert(digest) && !before.contains(&digest) {
                tell(Update::Diagnostic { diagnostic })?;
            }
        }
        Ok(())
    }
}

fn reset(session: &Arc<str>, mirror: &mut Mirror, tell: Tell<'_>) -> Result<()> {
    *mirror = Mirror::default();
    tell(Update::Reset { session: Arc::clone(session) })
}

fn forget_if_idle(source: &mut Source) {
    if source.modified().and_then(|time| time.elapsed().ok()).is_some_and(|age| age > IDLE) {
        source.forget();
    }
}

/// A digest of what other files show of a session.
fn describe(verdict: &Verdict) -> u64 {
    let Verdict { inherited, forked_from, parent_in, copies, diagnostics, .. } = verdict;
    let told = hash(format!("{:?}", (forked_from, parent_in, copies, diagnostics)));
    inherited.iter().fold(told, |sum, origin| sum.wrapping_add(*origin))
}
