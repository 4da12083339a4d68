//! What the fuzz targets share, most of it with the tests of the core.

#[path = "../../core/tests/reliability/mutation/mutate.rs"]
pub mod mutate;
#[path = "../../core/tests/common/replay.rs"]
pub mod replay;
#[path = "../../core/tests/reliability/mutation/rows.rs"]
mod rows;
#[path = "../../core/tests/reliability/mutation/rules.rs"]
pub mod rules;
#[path = "../../core/tests/reliability/mutation/scratch.rs"]
pub mod scratch;

mod findings;
mod words;

pub use findings::run;
pub use words::words_for;

use std::path::{Path, PathBuf};

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The first line of an input, which says what the rest is, and the rest.
pub fn split(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|byte| *byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}

/// Makes up to four changes to `content`, most of them along its structure.
pub fn mutated(mut content: Vec<u8>, words: &[String], seed: u32) -> Vec<u8> {
    let mut mutator = mutate::Mutator { random: fastrand::Rng::with_seed(seed.into()), words };
    for _ in 0..mutator.random.u8(1..=4) {
        if mutator.random.u8(..8) > 0 {
            mutator.mutate(&mut content);
            continue;
        }
        // libFuzzer's own changes use the values that it saw compared.
        let size = content.len();
        content.resize(size + 64, 0);
        let size = libfuzzer_sys::fuzzer_mutate(&mut content, size, size + 64);
        content.truncate(size);
    }
    content
}

/// Puts `parts` in libFuzzer's buffer, as far as they fit.
pub fn store(parts: &[&[u8]], buffer: &mut [u8], max_size: usize) -> usize {
    let input = parts.concat();
    let size = input.len().min(max_size);
    buffer[..size].copy_from_slice(&input[..size]);
    size
}
