//! Live updates.

use crate::error::{Error, Result};
use crate::history::Options;
use crate::job::Job;
use agentscroll::{Reader, WatchOptions};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::time::Duration;

/// The times are in seconds.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Pace {
    from_now: bool,
    delay: f64,
    max_delay: f64,
    poll: bool,
    poll_interval: f64,
}

impl Pace {
    fn options(self) -> Result<WatchOptions> {
        let time = |seconds| {
            Duration::try_from_secs_f64(seconds)
                .map_err(|_| Error::invalid("a delay is a number of seconds, 0 or more"))
        };
        let options = WatchOptions::new().from_now(self.from_now).poll(self.poll);
        let options = options.delay(time(self.delay)?).max_delay(time(self.max_delay)?);
        Ok(options.poll_interval(time(self.poll_interval)?))
    }
}

/// Starts to follow one file.
#[pyfunction]
pub fn follow(
    path: PathBuf,
    agent: Option<String>,
    detail: &str,
    companions: bool,
    pace: Pace,
) -> Result<Job> {
    let reader = Reader::new().detail(detail.parse()?).companions(companions);
    let (reader, options) = (agent.into_iter().fold(reader, Reader::agent), pace.options()?);
    Job::start(move |out| {
        out.values(out.opened(reader.cancel_on(out.cancel.clone()).follow_with(path, options))?)
    })
}

/// Starts to watch a history.
#[pyfunction]
pub fn watch(options: Options, pace: Pace) -> Result<Job> {
    let (history, options) = (options.history()?, pace.options()?);
    Job::start(move |out| {
        out.values(out.opened(history.cancel_on(out.cancel.clone()).watch_with(options))?)
    })
}
