//! A short, seeded run of what the fuzz target `families` does. That shares these modules.

mod mutate;
mod rows;
mod rules;
mod scratch;

use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn any_change_to_any_fixture_keeps_the_rules() {
    let scratch = scratch::Scratch::new(&crate::common::fixture(""));
    let words = ["id", "type", "text", "user", "assistant", "content"].map(String::from);
    for fixture in &scratch.files {
        for seed in 0..4 + fixture.content.len() as u64 / 400 {
            let random = fastrand::Rng::with_seed(seed);
            let mut mutator = mutate::Mutator { random, words: &words };
            let mut content = fixture.content.clone();
            (0..4).for_each(|_| mutator.mutate(&mut content));
            let outcome = catch_unwind(AssertUnwindSafe(|| scratch.check(fixture, &content)));
            assert!(outcome.is_ok(), "{}, seed {seed}", fixture.name);
        }
    }
}
