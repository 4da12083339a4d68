//! Every format family. An input is the name of a fixture, and on the next lines its new content.

#![no_main]

use agentscroll_fuzz::scratch::Scratch;
use agentscroll_fuzz::{mutated, project, run, split, store, words_for};
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use std::sync::LazyLock;

static SCRATCH: LazyLock<Scratch> = LazyLock::new(|| Scratch::new(&project("fixtures")));

static WORDS: LazyLock<Vec<Vec<String>>> =
    LazyLock::new(|| SCRATCH.files.iter().map(|it| words_for(&it.content)).collect());

/// No content stands for the fixture's own.
fn parse(input: &[u8]) -> Option<(usize, &[u8])> {
    let (name, content) = split(input)?;
    let index = SCRATCH.files.iter().position(|it| it.name == name)?;
    Some((index, if content.is_empty() { &SCRATCH.files[index].content } else { content }))
}

fuzz_target!(|input: &[u8]| -> Corpus {
    let Some((index, content)) = parse(input) else { return Corpus::Reject };
    run(input, |_| SCRATCH.check(&SCRATCH.files[index], content))
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    // A fresh start now and then keeps every family in play.
    let fresh = seed as usize / 8 % SCRATCH.files.len();
    let parsed = parse(&buffer[..size]).filter(|_| !seed.is_multiple_of(8));
    let (index, content) = parsed.unwrap_or((fresh, &SCRATCH.files[fresh].content));
    let content = mutated(content.to_vec(), &WORDS[index], seed);
    store(&[SCRATCH.files[index].name.as_bytes(), b"\n", &content], buffer, max_size)
});
