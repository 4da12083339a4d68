//! A survey in steps, for a caller who keeps the summaries of files that have not changed.

use super::discover::{self, Found};
use super::fold::{Chosen, Digest, Digester};
use super::judge::{Copies, add_copy, judge};
use super::progress::Tracker;
use super::survey::{Body, Entry};
use super::unit::{Unit, absolute};
use super::{History, Location, Scope};
use crate::agents::Agent;
use crate::container::{Control, hash, parallel, sqlite};
use crate::formats::agents_window;
use crate::formats::support::{Bookmarks, Consumer, Context, Diagnostics};
use crate::model::{Chat, Detail, Diagnostic, ErrorCode, Event, Result, Session, Timestamp};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The units of a history, whatever its filters. They go by their number.
pub(crate) struct Census {
    history: History,
    found: Found,
    tracker: Tracker,
}

/// What a read in summary has shown of a unit.
pub(crate) struct Summary {
    /// All that `judge` needs of it, and none of its text.
    pub packed: Vec<u8>,
    /// The files that it drew on, or asked for in vain.
    pub files: BTreeSet<PathBuf>,
    pub projects: BTreeSet<String>,
    pub problems: Vec<Diagnostic>,
}

/// A session that counts. Its header has no text.
pub(crate) struct Judged(Entry);

impl History {
    /// Tells it from histories of other homes and paths. Empty for this machine's.
    pub(crate) fn place(&self) -> String {
        let name = |path: &PathBuf| {
            let real = path.canonicalize().unwrap_or_else(|_| absolute(path));
            real.to_string_lossy().into_owned()
        };
        match &self.scope {
            Scope::Machine => String::new(),
            Scope::Home(home) => name(home),
            Scope::Paths(paths) => {
                let names: BTreeSet<_> = paths.iter().map(name).collect();
                names.iter().fold("paths".to_owned(), |all, name| all + "\n" + name)
            }
        }
    }

    /// Its agents, its first time and its project.
    pub(crate) fn filters(&self) -> (&[String], Option<Timestamp>, Option<&str>) {
        (&self.agents, self.since, self.project.as_deref())
    }

    pub(crate) fn control(&self) -> Arc<Control> {
        self.reader.context().control
    }
}

impl Census {
    pub(crate) fn new(history: &History) -> Result<Self> {
        let history = History { progress: history.progress.clone(), ..history.unfiltered() };
        Ok(Self { found: discover::find(&history)?, history, tracker: Tracker::new(None, &[], 0) })
    }

    pub(crate) fn len(&self) -> usize {
        self.found.units.len()
    }

    /// The same in every census.
    pub(crate) fn name(&self, unit: usize) -> u64 {
        let (agent, family) = self.found.units[unit].owner.key();
        let main = self.files(unit).next().map(|file| file.as_os_str().as_encoded_bytes());
        hash([agent.as_bytes(), family.as_bytes(), main.unwrap_or_default()].join(&0))
    }

    /// The main one first.
    pub(crate) fn files(&self, unit: usize) -> impl Iterator<Item = &Path> {
        self.found.units[unit].files.iter().map(|file| &*file.path)
    }

    pub(crate) fn is_database(&self, unit: usize) -> bool {
        self.found.units[unit].first.database().is_some()
    }

    /// The databases of the hosts.
    pub(crate) fn host_files(&self) -> Vec<PathBuf> {
        let is_host =
            |it: &&Location| it.files > 0 && it.agent.as_deref() == Some(agents_window::NAME);
        let cx = self.history.reader.context();
        let places = self.found.locations.iter().filter(is_host);
        let files =
            places.flat_map(|it| cx.list_deep(&it.path, 1).into_iter().chain([it.path.clone()]));
        files.filter(|file| sqlite::is_named_like_one(file)).collect()
    }

    /// The places that could not be searched.
    pub(crate) fn failures(&self) -> impl Iterator<Item = Diagnostic> {
        self.found.failures.iter().map(Diagnostic::from)
    }

    /// Adds the stores inside these folders.
    pub(crate) fn search(&mut self, projects: &BTreeSet<&str>) -> Result<()> {
        match self.found.looks_in_projects() {
            true => self.found.search_named(projects, &self.history.reader.context()),
            false => Ok(()),
        }
    }

    /// Begins to tell the progress of two passes over these units.
    pub(crate) fn expect(&mut self, units: &[usize]) {
        let units: Vec<_> = units.iter().map(|unit| self.found.units[*unit].clone()).collect();
        self.tracker = Tracker::new(self.history.progress.clone(), &units, 2);
    }

    pub(crate) fn finish(&self) {
        self.tracker.add(u64::MAX / 2, u64::MAX / 2);
    }

    fn context(&self, unit: &Unit, detail: Detail, control: Control) -> Context {
        let base = &self.found.contexts[&unit.owner.key()];
        Context { detail, control: Arc::new(control), ..base.clone() }
    }

    pub(crate) fn survey(&self, numbers: &[usize]) -> Vec<(usize, Result<Summary>)> {
        let (base, threads) = (self.history.control(), self.history.reader.thread_count());
        let mut units: Vec<_> = numbers.iter().map(|it| (*it, &self.found.units[*it])).collect();
        units.sort_by_key(|(_, unit)| Reverse(unit.size()));
        let share = units.iter().map(|(_, unit)| unit.size()).sum::<u64>() / threads as u64;
        parallel::map(&units, threads, |&(number, unit)| {
            let threads = if unit.size() > share { threads } else { 1 };
            let outcome = self.tracker.unit(unit, |progress| {
                let control = Control { threads, progress, ..(*base).clone() };
                let cx = self.context(unit, Detail::Summary, control);
                cx.control.retry(ErrorCode::SourceChanged, || {
                    let mut noter = Noter::default();
                    unit.read(&cx, &mut noter).map(|()| noter.into_summary())
                })
            });
            (number, outcome)
        })
    }

    /// The sessions that count, and the keys of all copies that have messages. A summary that
    /// cannot be unpacked goes to `unpackable`.
    pub(crate) fn judge(
        &self,
        mut packed: impl FnMut(usize) -> Result<Option<Vec<u8>>>,
        unpackable: &mut Vec<usize>,
        loose: &mut Diagnostics,
    ) -> Result<(Vec<Judged>, HashSet<String>)> {
        let (mut copies, mut keys) = (Copies::new(), HashSet::new());
        for unit in 0..self.len() {
            let Some(bytes) = packed(unit)? else { continue };
            let digests = unpack(&bytes);
            unpackable.extend(digests.is_none().then_some(unit));
            for digest in digests.into_iter().flatten() {
                keys.extend((!digest.is_empty).then(|| digest.header.key.clone()));
                add_copy(&mut copies, unit, digest);
            }
        }
        let Found { units, hosts, .. } = &self.found;
        let entries = judge(&self.history, copies, units, hosts, Detail::Full, &mut None, loose)?;
        Ok((entries.into_iter().map(Judged).collect(), keys))
    }

    /// Reads these sessions in full, each unit once. `after` hears how each read has ended.
    pub(crate) fn replay<C: Consumer>(
        &self,
        sessions: &[&Judged],
        consumer: &mut C,
        mut after: impl FnMut(&mut C, Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut verdicts: HashMap<usize, HashMap<_, _>> = HashMap::new();
        for Judged(Entry { header, body, verdict, .. }) in sessions {
            if let Body::Unit(unit) = body {
                let verdict = Arc::new(verdict.clone());
                verdicts.entry(*unit).or_default().insert(header.key.clone(), verdict);
            }
        }
        let base = self.history.control();
        let read = |unit: usize, detail, is_progress, consumer: &mut dyn Consumer| {
            let unit = &self.found.units[unit];
            let mut read = |progress| {
                let control = Control { progress, ..(*base).clone() };
                unit.read(&self.context(unit, detail, control), consumer)
            };
            if is_progress { self.tracker.unit(unit, read) } else { read(None) }
        };
        for Judged(Entry { header, body, verdict, .. }) in sessions {
            let outcome = match body {
                Body::Composite(it) => it.weave(header, verdict, Detail::Full, &read, consumer),
                Body::Unit(unit) => verdicts.remove(unit).map_or(Ok(()), |verdicts| {
                    read(*unit, Detail::Full, true, &mut Chosen { verdicts, inner: consumer })
                }),
            };
            after(consumer, outcome)?;
        }
        Ok(())
    }
}

impl Judged {
    pub(crate) fn header(&self) -> &Session {
        &self.0.header
    }

    /// Its key, and those of the sessions that it is made of.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys()
    }

    pub(crate) fn units(&self) -> Vec<usize> {
        match &self.0.body {
            Body::Unit(unit) => vec![*unit],
            Body::Composite(it) => it.transcripts.iter().flatten().map(|it| it.unit).collect(),
        }
    }

    /// The files of its host, if it has one.
    pub(crate) fn host_files(&self) -> impl Iterator<Item = &Path> {
        let host =
            if let Body::Composite(it) = &self.0.body { Some(&it.plan.header) } else { None };
        host.into_iter().flat_map(|host| &host.sources).map(|source| &*source.path)
    }

    /// A digest of the messages that other sessions hold. Absent if there are none.
    pub(crate) fn copied(&self) -> Option<u64> {
        self.0.verdict.inherited.iter().copied().reduce(u64::wrapping_add)
    }

    /// Whether its format comes after this one among its agent's.
    pub(crate) fn is_poorer_than(&self, format: &str) -> bool {
        let Session { agent, format: own, .. } = self.header();
        let rank = |format: &str| Agent::by_id(agent).ok()?.formats().position(|it| it == format);
        rank(own).zip(rank(format)).is_some_and(|(own, other)| own > other)
    }
}

/// Keeps bookmarks only to learn which side files are asked for.
#[derive(Default)]
struct Noter(Digester, Bookmarks);

impl Consumer for Noter {
    fn event(&mut self, event: Event) -> Result<()> {
        self.0.event(event)
    }

    fn bookmarks(&mut self) -> Option<&mut Bookmarks> {
        Some(&mut self.1)
    }
}

impl Noter {
    fn into_summary(self) -> Summary {
        let Self(Digester { sessions, loose, .. }, bookmarks) = self;
        let headers = || sessions.iter().map(|digest| &digest.header);
        let sources = headers().flat_map(|header| &header.sources).map(|source| &source.path);
        let projects = headers().flat_map(|header| header.project.iter().chain(&header.folders));
        let diagnostics = loose.iter().chain(headers().flat_map(|header| &header.diagnostics));
        Summary {
            files: sources.chain(bookmarks.files()).cloned().collect(),
            projects: projects.cloned().collect(),
            problems: diagnostics.filter(|it| it.is_problem()).cloned().collect(),
            packed: pack(&sessions),
        }
    }
}

/// A header, whether it is empty, and the lengths of its three lists of hashes.
type Packed = (Session, bool, [usize; 3]);

/// One line of JSON, and then the hashes.
fn pack(digests: &[Digest]) -> Vec<u8> {
    let head = |Digest { header, is_empty, origins, superseded, .. }: &Digest| -> Packed {
        (bare(header), *is_empty, [origins[0].len(), origins[1].len(), superseded.len()])
    };
    let heads: Vec<_> = digests.iter().map(head).collect();
    let mut bytes = serde_json::to_vec(&heads).unwrap_or_default();
    bytes.push(b'\n');
    let hashes = digests.iter().flat_map(|it| it.origins.iter().flatten().chain(&it.superseded));
    bytes.extend(hashes.flat_map(|hash| hash.to_le_bytes()));
    bytes
}

fn unpack(bytes: &[u8]) -> Option<Vec<Digest>> {
    let (heads, hashes) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    let mut hashes = hashes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    let digest = |(header, is_empty, counts): Packed| {
        let [main, others, superseded]: [Vec<_>; 3] =
            counts.map(|count| hashes.by_ref().take(count).collect());
        let superseded = superseded.into_iter().collect();
        Digest {
            header: Box::new(header),
            is_empty,
            origins: [main, others],
            superseded,
            paid: Default::default(),
        }
    };
    Some(serde_json::from_slice::<Vec<Packed>>(heads).ok()?.into_iter().map(digest).collect())
}

/// What copies and forks are judged by.
fn bare(header: &Session) -> Session {
    let place = |it: &Diagnostic| Diagnostic { message: String::new(), ..it.clone() };
    Session {
        created_at: header.created_at,
        updated_at: header.updated_at,
        sources: header.sources.clone(),
        forked_from: header.forked_from.clone(),
        counts: header.counts,
        chats: header.chats.iter().map(|chat| Chat::new(chat.kind, &*chat.id)).collect(),
        diagnostics: header.diagnostics.iter().map(place).collect(),
        ..Session::new(&header.agent, &header.id, &header.format, header.detail)
    }
}
