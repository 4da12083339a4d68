//! Indexes each line of a JSON Lines file with several engines, on one core, from memory.
//!
//! Usage: `cargo run --release -p agentscroll-benches --bin engines FILE`

use agentscroll::formats::copilot_chat::Request;
use agentscroll::formats::{Json, Records};
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Engine = fn(Vec<u8>) -> Outcome<(usize, f64)>;

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).collect()
}

/// Only this engine is also timed on finding the lines. Any object can be seen as a `Request`.
fn index(bytes: Vec<u8>, visit: impl Fn(Json<'_>)) -> Outcome<(usize, f64)> {
    let (start, mut count) = (Instant::now(), 0);
    let mut records = Records::<Request>::from_bytes(bytes)?;
    while let Some(record) = records.next_record()? {
        visit(record.json());
        count += 1;
    }
    Ok((count, start.elapsed().as_secs_f64()))
}

fn decode_strings(json: Json<'_>) {
    black_box(json.as_str());
    json.children().for_each(decode_strings);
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
    let engines: [(&str, Engine); 4] = [
        ("agentscroll index", |bytes| index(bytes, |_| {})),
        ("agentscroll index, strings decoded", |bytes| index(bytes, decode_strings)),
        ("simd-json tape", simd_json_tape),
        ("serde_json, skipping", serde_json_skip),
    ];
    let (expected, mut best) = (lines(&bytes).len(), [f64::MAX; 4]);
    for _ in 0..7 {
        for ((name, engine), best) in engines.iter().zip(&mut best) {
            let (count, seconds) = engine(bytes.clone())?;
            assert_eq!(count, expected, "{name} miscounted the records");
            *best = best.min(seconds);
        }
    }
    for ((name, _), seconds) in engines.iter().zip(best) {
        println!("{name:<36}{:>6.0} MB/s", bytes.len() as f64 / seconds / 1e6);
    }
    Ok(())
}
