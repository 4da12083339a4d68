//! Times the framer alone on a file of JSON or JSON Lines, on one core, from memory.
//!
//! Usage: `cargo run --release -p agentscroll-benches --bin framer FILE`
//!
//! It prints how many values it passed over, and how long that took.

// The framer is private, and depends on nothing.
#[allow(dead_code, unused_imports)]
#[path = "../../core/src/container/json/framer/mod.rs"]
mod framer;

use framer::{Skip, Skipped};
use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("usage: framer FILE")?)?;
    let (start, mut rest, mut values) = (Instant::now(), bytes.trim_ascii(), 0);
    while let Some(first) = rest.first() {
        let Some(Skipped::End(end)) = Skip::new(*first, false).feed(rest) else {
            return Err("a value does not end".into());
        };
        (rest, values) = (rest[end..].trim_ascii_start(), values + 1);
    }
    println!(r#"{{"values": {values}, "seconds": {}}}"#, start.elapsed().as_secs_f64());
    Ok(())
}
