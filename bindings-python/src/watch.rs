//! Live updates.

use crate::error::{Error, Result};
use crate::file::ReadOptions;
use crate::history::Options;
use crate::job::{Job, Output};
use agentscroll::{Watch, WatchOptions};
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
pub fn follow(path: PathBuf, options: ReadOptions, pace: Pace) -> Result<Job> {
    let (reader, options) = (options.reader()?, pace.options()?);
    Job::start(move |out| {
        relay(out.opened(reader.cancel_on(out.cancel.clone()).follow_with(path, options))?, out)
    })
}

/// Starts to watch a history.
#[pyfunction]
pub fn watch(options: Options, pace: Pace) -> Result<Job> {
    let (history, options) = (options.history()?, pace.options()?);
    Job::start(move |out| {
        relay(out.opened(history.cancel_on(out.cancel.clone()).watch_with(options))?, out)
    })
}

fn relay(mut watch: Watch, out: &Output) -> Result<()> {
    loop {
        (0..out.take_refreshes()).for_each(|_| watch.refresh());
        if let Some(update) = watch.next_timeout(Duration::from_millis(25))? {
            out.value(&update)?;
        }
    }
}
