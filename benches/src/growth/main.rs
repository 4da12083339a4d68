//! How time and memory grow when the input is ten times as large.
//!
//! `growth AGENTSCROLL [SCALE [NAME]]` writes each case as a home folder at two sizes, runs the given
//! binary on it, and checks the prompts that it counts. `SCALE` multiplies all sizes, as in `0.05`
//! for a debug build. `NAME` keeps to the cases that have it in their name. It needs GNU time.

mod cases;
#[allow(dead_code)]
#[path = "../../../core/tests/common/links.rs"]
mod links;

use cases::Case;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

struct Run {
    seconds: f64,
    peak_mb: f64,
    output: Vec<u8>,
}

fn main() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1);
    let binary =
        std::path::absolute(arguments.next().ok_or("usage: growth AGENTSCROLL [SCALE [NAME]]")?)?;
    let scale = arguments.next().map_or(Ok(1.0), |it| it.parse::<f64>())?;
    let name = arguments.next().unwrap_or_default();
    println!("| Case | Size | `scan` | Peak | `export` | Peak |\n|---|--:|--:|--:|--:|--:|");
    for case in cases::all().iter().filter(|case| case.name.contains(&name)) {
        let size = ((case.size as f64 * scale) as usize).max(2);
        let (small, large) = (measure(&binary, case, size)?, measure(&binary, case, 10 * size)?);
        print!("| {} | {size} → {} |", case.name, 10 * size);
        for (small, large) in small.iter().zip(&large) {
            let growth = large.seconds / small.seconds;
            print!(" {:.3} → {:.3} s ({growth:.0}×) |", small.seconds, large.seconds);
            print!(" {:.0} → {:.0} MB |", small.peak_mb, large.peak_mb);
        }
        println!();
    }
    Ok(())
}

fn measure(binary: &Path, case: &Case, size: usize) -> Outcome<[Run; 2]> {
    let home = tempfile::tempdir()?;
    let prompts = (case.write)(home.path(), size)?;
    age(home.path())?;
    let scan = run(binary, home.path(), &["scan", "--json", "--strict"], Stdio::piped())?;
    let counted = serde_json::from_slice::<serde_json::Value>(&scan.output)?["prompts"].take();
    if counted != prompts {
        return Err(format!("{}: {counted} prompts, not {prompts}", case.name).into());
    }
    Ok([scan, run(binary, home.path(), &["export", "--strict"], Stdio::null())?])
}

/// Dates files back, so that no reader waits for their writer.
fn age(path: &Path) -> std::io::Result<()> {
    if path.is_dir() {
        return path.read_dir()?.try_for_each(|entry| age(&entry?.path()));
    }
    let file = std::fs::File::options().write(true).open(path)?;
    file.set_modified(SystemTime::now() - Duration::from_secs(60))
}

/// A child of this process would report at least this process's memory. One of `time` does not.
fn run(binary: &Path, home: &Path, arguments: &[&str], output: Stdio) -> Outcome<Run> {
    let mut command =
        Command::new(if cfg!(target_os = "macos") { "gtime" } else { "/usr/bin/time" });
    command.args(["-f", "%M"]).arg(binary).args(arguments).arg("--home").arg(home);
    let start = Instant::now();
    let ended = command.stdout(output).output()?;
    let (seconds, errors) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&ended.stderr));
    if !ended.status.success() {
        return Err(format!("{arguments:?} failed: {errors}").into());
    }
    let peak_kb: f64 = errors.lines().last().unwrap_or_default().parse()?;
    Ok(Run { seconds, peak_mb: peak_kb * 1024.0 / 1e6, output: ended.stdout })
}
