//! The options of `lib/`. A misspelt one is refused: without its `home`, a history is the machine's.

use agentscroll::{Cancel, Detail, History, Limit, Limits, Prices, Reader, Timestamp};
use serde::Deserialize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    agent: Option<String>,
    detail: Detail,
    companions: Option<bool>,
    threads: usize,
    limits: LimitOptions,
}

impl ReadOptions {
    pub fn reader(self, cancel: &Cancel) -> Reader {
        let reader =
            Reader::new().detail(self.detail).threads(self.threads).limits(self.limits.into());
        let reader = reader.companions(self.companions != Some(false)).cancel_on(cancel.clone());
        self.agent.into_iter().fold(reader, Reader::agent)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct HistoryOptions {
    home: Option<PathBuf>,
    paths: Option<Vec<PathBuf>>,
    roots: Vec<PathBuf>,
    editors: Vec<PathBuf>,
    agents: Vec<String>,
    since: Option<Timestamp>,
    project: Option<String>,
    detail: Option<Detail>,
    include_empty: bool,
    threads: usize,
    limits: LimitOptions,
}

impl HistoryOptions {
    pub fn history(self, cancel: &Cancel) -> History {
        let history = self.paths.map(History::of).or(self.home.map(History::at));
        let history = history.unwrap_or_default().roots(self.roots).editors(self.editors);
        let history = self.since.into_iter().fold(history, History::since);
        let history = self.project.into_iter().fold(history, History::project);
        let history = self.detail.into_iter().fold(history, History::detail);
        let history = history.agents(self.agents).include_empty(self.include_empty);
        history.threads(self.threads).limits(self.limits.into()).cancel_on(cancel.clone())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct WatchOptions {
    from_now: bool,
    delay_ms: Option<u64>,
    max_delay_ms: Option<u64>,
    poll: bool,
    poll_interval_ms: Option<u64>,
}

impl From<WatchOptions> for agentscroll::WatchOptions {
    fn from(given: WatchOptions) -> Self {
        let time = |millis: Option<u64>| millis.into_iter().map(Duration::from_millis);
        let options = Self::new().from_now(given.from_now).poll(given.poll);
        let options = time(given.delay_ms).fold(options, Self::delay);
        let options = time(given.max_delay_ms).fold(options, Self::max_delay);
        time(given.poll_interval_ms).fold(options, Self::poll_interval)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct LimitOptions {
    nesting: Option<u64>,
    record_size: Option<u64>,
    decompressed_size: Option<u64>,
    array_index: Option<u64>,
    archive_members: Option<u64>,
}

impl From<LimitOptions> for Limits {
    fn from(given: LimitOptions) -> Self {
        let values = [
            (Limit::Nesting, given.nesting),
            (Limit::RecordSize, given.record_size),
            (Limit::DecompressedSize, given.decompressed_size),
            (Limit::ArrayIndex, given.array_index),
            (Limit::ArchiveMembers, given.archive_members),
        ];
        let set = |limits: Self, (limit, value): (Limit, Option<u64>)| {
            value.map_or(limits, |value| limits.with(limit, value))
        };
        values.into_iter().fold(Self::new(), set)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PriceTable {
    File(PathBuf),
    Json(String),
}

impl PriceTable {
    pub fn prices(self) -> agentscroll::Result<Prices> {
        match self {
            Self::File(path) => Prices::from_file(path),
            Self::Json(json) => Prices::from_json(json),
        }
    }
}
