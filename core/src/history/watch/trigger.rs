//! Decides when to look at which files. Events only hasten that: a regular sweep over everything
//! finds whatever they miss.

use super::{TICK, WatchOptions};
use crate::container::Control;
use crate::model::Result;
use notify::event::{ModifyKind, RenameMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The system limits how many folders all of a user's programs together may watch.
const MAX_FOLDERS: usize = 1024;
const MAX_BURSTS: usize = 4096;

/// What has happened since the last round.
#[derive(Default)]
pub(super) struct Inbox {
    news: Mutex<News>,
    arrived: Condvar,
}

#[derive(Default)]
struct News {
    /// When each file was first and last written.
    bursts: HashMap<PathBuf, (Instant, Instant)>,
    /// Since when something may have come or gone.
    moved: Option<Instant>,
    /// What has gone, and with it any watch on it, though a folder of its name may be back.
    gone: HashSet<PathBuf>,
    requests: usize,
}

pub(super) struct Round {
    /// Whether to search for files, and look at all that are not `busy`.
    pub is_sweep: bool,
    pub due: HashSet<PathBuf>,
    pub busy: HashSet<PathBuf>,
    /// How many callers wait to hear that it is done.
    pub requests: usize,
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn request(&self) {
        self.lock().requests += 1;
        self.arrived.notify_one();
    }

    fn note(&self, event: notify::Event) {
        let has_moved = match event.kind {
            // Our own reads cause these, and those of `-shm`.
            EventKind::Access(_) => return,
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        let (mut news, now) = (self.lock(), Instant::now());
        // Events were lost, or this one will be.
        if event.need_rescan() || news.bursts.len() >= MAX_BURSTS {
            news.moved.get_or_insert(now);
        }
        let has_gone = matches!(
            event.kind,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From))
        );
        for path in event.paths {
            if has_gone && news.gone.len() < MAX_BURSTS {
                news.gone.insert(path.clone());
            }
            let ends = |end: &str| path.as_os_str().as_encoded_bytes().ends_with(end.as_bytes());
            if ends("-shm") {
                continue;
            }
            if has_moved && !ends("-wal") && !ends("-journal") {
                news.moved.get_or_insert(now);
            }
            if news.bursts.len() < MAX_BURSTS {
                news.bursts.entry(path).or_insert((now, now)).1 = now;
            }
        }
        self.arrived.notify_one();
    }
}

pub(super) struct Trigger {
    inbox: Arc<Inbox>,
    options: WatchOptions,
    control: Arc<Control>,
    watcher: Option<RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    /// When the last sweep ended, and how long it took.
    swept: Option<(Instant, Duration)>,
}

impl Trigger {
    pub(super) fn new(inbox: Arc<Inbox>, options: WatchOptions, control: Arc<Control>) -> Self {
        let events = Arc::clone(&inbox);
        let handler =
            move |event: notify::Result<_>| event.into_iter().for_each(|it| events.note(it));
        let watcher = (!options.poll).then(|| notify::recommended_watcher(handler).ok()).flatten();
        Self { inbox, options, control, watcher, folders: HashSet::new(), swept: None }
    }

    /// Asks for the events of these folders, the likeliest first. Nothing is watched in depth: an
    /// agent's folder may hold a project or a tree of packages.
    pub(super) fn watch<'a>(&mut self, folders: impl Iterator<Item = &'a Path>) {
        let Some(watcher) = &mut self.watcher else { return };
        let (gone, mut wanted) = (std::mem::take(&mut self.inbox.lock().gone), HashSet::new());
        for folder in folders {
            if wanted.len() < MAX_FOLDERS && !wanted.contains(folder) && folder.is_dir() {
                wanted.insert(folder);
            }
        }
        // One whose files are gone may get new ones.
        let has_room = wanted.len() + self.folders.len() <= MAX_FOLDERS;
        let stays = |folder: &Path| wanted.contains(folder) || has_room && folder.is_dir();
        for folder in self.folders.extract_if(|folder| gone.contains(folder) || !stays(folder)) {
            watcher.unwatch(&folder).ok();
        }
        for folder in wanted.into_iter().filter(|it| self.folders.insert(it.to_path_buf())) {
            watcher.watch(folder, RecursiveMode::NonRecursive).ok();
        }
    }

    pub(super) fn swept(&mut self, took: Duration) {
        self.swept = Some((Instant::now(), took));
    }

    pub(super) fn wait(&mut self) -> Result<Round> {
        let WatchOptions { delay, max_delay, poll_interval, .. } = self.options;
        let left = |since: Instant, pause: Duration| pause.saturating_sub(since.elapsed());
        let burst = |&(first, last): &_| left(last, delay).min(left(first, max_delay));
        let mut news = self.inbox.lock();
        news.requests += usize::from(self.swept.is_none());
        loop {
            self.control.check()?;
            // Sweeps take a tenth of the time at most, and less while events do their work.
            let sweep = self.swept.map_or(Duration::ZERO, |(end, took)| {
                let rest = took * if self.watcher.is_some() { 50 } else { 10 };
                let early = news.moved.map(|since| left(since, delay).max(left(end, took * 10)));
                left(end, poll_interval.max(rest)).min(early.unwrap_or(Duration::MAX))
            });
            let pause = news.bursts.values().map(burst).fold(sweep, Duration::min);
            let requests = std::mem::take(&mut news.requests);
            if requests > 0 || pause.is_zero() {
                let is_sweep = requests > 0 || sweep.is_zero();
                news.moved.take_if(|_| is_sweep);
                let due = news.bursts.extract_if(|_, it| requests > 0 || burst(it).is_zero());
                let due = due.map(|(path, _)| path).collect();
                let busy = news.bursts.keys().cloned().collect();
                return Ok(Round { is_sweep, due, busy, requests });
            }
            let woken = self.inbox.arrived.wait_timeout(news, pause.min(TICK));
            news = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}
