//! Times `Redactor::text` on the text of a home folder, and on texts that are made to be slow.
//!
//! `cargo run --release -p agentscroll-benches --bin redact -- HOME`

use agentscroll::{History, Part, Redactor};
use std::time::Instant;

/// Each starts a rule again and again, without ever ending it.
const SLOW: &[&str] = &[
    "token=",
    "password: '",
    "a://b:",
    "eyJaaaaaaaaa-",
    "sk-a-",
    r"\\\\",
    "%41",
    "-----END PRIVATE KEY-----",
    "-----BEGIN PRIVATE KEY----- ",
    "DB_PASS=tiger\\n",
    "\x1b[1",
];

/// MB/s, the best of three.
fn speed(texts: &[String]) -> f64 {
    let (redactor, bytes) = (Redactor::new(), texts.iter().map(String::len).sum::<usize>());
    let run = |_| {
        let start = Instant::now();
        texts.iter().for_each(|text| drop(std::hint::black_box(redactor.text(text))));
        bytes as f64 / 1e6 / start.elapsed().as_secs_f64()
    };
    (0..3).map(run).fold(0.0, f64::max)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = std::env::args_os().nth(1).ok_or("expected a home folder")?;
    let (mut said, mut output) = (Vec::new(), Vec::new());
    for message in History::at(home).stream().messages() {
        for part in message?.parts {
            match part {
                Part::Text { text, .. } => said.push(text),
                Part::ToolResult(result) => output.push(result.text),
                _ => {}
            }
        }
    }
    println!(
        "prompts and replies: {:.0} MB/s\ntool output: {:.0} MB/s",
        speed(&said),
        speed(&output)
    );
    for piece in SLOW {
        let [small, large] =
            [1 << 18, 1 << 21].map(|size| speed(&[piece.repeat(size / piece.len())]));
        println!("{piece:?}: {small:.0} MB/s at 256 KiB, {large:.0} MB/s at 2 MiB");
    }
    Ok(())
}
