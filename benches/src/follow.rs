//! Compares a full read of a Copilot Chat log with the update for one more turn.
//!
//! `follow LOG` works on a copy: it holds back the last turns, and appends them one at a time. An
//! update is timed from the end of the write to the header that ends it.

use agentscroll::{Reader, Update, Watch, WatchOptions};
use std::io::Write;
use std::time::{Duration, Instant};

const TURNS: usize = 21;
const NEW_TURN: &str = "\n{\"kind\":2,\"k\":[\"requests\"],";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let log = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: follow LOG")?)?;
    let mut cuts: Vec<_> = log.rmatch_indices(NEW_TURN).take(TURNS).map(|(at, _)| at + 1).collect();
    cuts.reverse();
    cuts.push(log.len());
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("session.jsonl");
    let mut file = std::fs::File::create(&path)?;
    file.write_all(&log.as_bytes()[..cuts[0]])?;

    let mut reads = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        let session = agentscroll::read(&path)?;
        reads.push(start.elapsed());
        drop(session);
    }
    let options = WatchOptions::new().delay(Duration::ZERO).poll_interval(Duration::MAX);
    let mut watch = Reader::new().follow_with(&path, options.from_now(true))?;
    wait(&mut watch, |update| matches!(update, Update::Ready))?;
    let mut updates = Vec::new();
    for (&from, &to) in cuts.iter().zip(cuts.iter().skip(1)) {
        file.write_all(&log.as_bytes()[from..to])?;
        let start = Instant::now();
        wait(
            &mut watch,
            |update| matches!(update, Update::Header { header, .. } if header.sources[0].size == to as u64),
        )?;
        updates.push(start.elapsed());
    }

    reads.sort();
    updates.sort();
    let (read, count) = (reads[reads.len() / 2], updates.len());
    let median = *updates.get(count / 2).ok_or("the log pushes no request")?;
    let mean = updates.iter().sum::<Duration>() / count as u32;
    println!("full read of {} MB: {read:.1?}", cuts[0] / 1_000_000);
    println!("{count} turns of {} kB on average", (log.len() - cuts[0]) / count / 1000);
    for (name, time) in [("median", median), ("mean", mean), ("slowest", updates[count - 1])] {
        println!("{name} update: {time:.2?}, {:.0} times as fast", read.div_duration_f64(time));
    }
    Ok(())
}

fn wait(watch: &mut Watch, is_last: impl Fn(&Update) -> bool) -> Outcome<()> {
    while !is_last(&watch.next_timeout(Duration::from_secs(600))?.ok_or("no update came")?) {}
    Ok(())
}
