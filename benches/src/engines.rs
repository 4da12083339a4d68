//! Indexes each line of a JSON Lines file with three engines, on one core, from memory.
//!
//! Usage: `cargo run --release -p agentscroll-benches --bin engines FILE`

use agentscroll::formats::Records;
use agentscroll::formats::copilot_chat::Request;
use std::error::Error;
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Engine = fn(Vec<u8>) -> Outcome<(usize, f64)>;

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).collect()
}

/// Only this engine is also timed on finding the lines. Any object can be seen as a `Request`.
fn framer(bytes: Vec<u8>) -> Outcome<(usize, f64)> {
    let (start, mut count) = (Instant::now(), 0);
    let mut records = Records::<Request>::from_bytes(bytes)?;
    while records.next_record()?.is_some() {
        count += 1;
    }
    Ok((count, start.elapsed().as_secs_f64()))
}

/// It overwrites its input, so each line is copied first.
fn simd_json_tape(bytes: Vec<u8>) -> Outcome<(usize, f64)> {
    let (lines, start) = (lines(&bytes), Instant::now());
    let (mut scratch, mut buffers) = (Vec::new(), simd_json::Buffers::default());
    let mut spare = simd_json::Tape::null();
    for line in &lines {
        scratch.clear();
        scratch.extend_from_slice(line);
        let mut tape = spare.reset();
        simd_json::fill_tape(&mut scratch, &mut buffers, &mut tape)?;
        spare = tape.reset();
    }
    Ok((lines.len(), start.elapsed().as_secs_f64()))
}

fn serde_json_skip(bytes: Vec<u8>) -> Outcome<(usize, f64)> {
    let (lines, start) = (lines(&bytes), Instant::now());
    for line in &lines {
        serde_json::from_slice::<serde::de::IgnoredAny>(line)?;
    }
    Ok((lines.len(), start.elapsed().as_secs_f64()))
}

fn main() -> Outcome<()> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("usage: engines FILE")?)?;
    let engines: [(&str, Engine); 3] = [
        ("agentscroll index", framer),
        ("simd-json tape", simd_json_tape),
        ("serde_json, skipping", serde_json_skip),
    ];
    let (expected, mut best) = (lines(&bytes).len(), [f64::MAX; 3]);
    for _ in 0..7 {
        for ((name, engine), best) in engines.iter().zip(&mut best) {
            let (count, seconds) = engine(bytes.clone())?;
            assert_eq!(count, expected, "{name} miscounted the records");
            *best = best.min(seconds);
        }
    }
    for ((name, _), seconds) in engines.iter().zip(best) {
        println!("{name:<22}{:>6.0} MB/s", bytes.len() as f64 / seconds / 1e6);
    }
    Ok(())
}
