//! Parents in a chain, in a circle and naming themselves. `AGENTSCROLL_DEPTH` sets the chain's length.

use super::child::capped;
use crate::common::Home;
use crate::trial::{Failures, Outcome};
use stores::{STORES, Store};

#[path = "../../common/links.rs"]
mod stores;

/// Whether each prompt comes out exactly once.
fn keeps_all(store: &Store, parents: &[Option<usize>]) -> Result<(), String> {
    let home = Home::new();
    store.write(&home.path(""), parents);
    let history = home.history().agents([store.agent]).threads(1);
    let outcome = Outcome::of(history.stream());
    let number = |text: String| text.trim().strip_prefix("Fire ")?.parse::<usize>().ok();
    let mut found: Vec<_> = outcome.messages.iter().filter_map(|it| number(it.text())).collect();
    found.sort_unstable();
    let is_whole = found.iter().copied().eq(0..parents.len());
    is_whole
        .then_some(())
        .ok_or_else(|| format!("{} of {}: {:?}", found.len(), parents.len(), outcome.diagnostics))
}

fn chain(depth: usize) -> Vec<Option<usize>> {
    (0..depth).map(|at| at.checked_sub(1)).collect()
}

#[test]
fn circles_lose_no_prompt() {
    capped(|| {
        let mut failures = Failures::default();
        for store in STORES {
            // The first names itself, and so does a later one. Two circles follow, one with a tail.
            let parents = [0, 0, 2, 4, 3, 6, 7, 8, 6].map(Some);
            failures.note(store.name.to_owned(), keeps_all(store, &parents));
        }
        failures.assert_none_but(&[]);
    });
}

#[test]
fn chains_lose_no_prompt() {
    capped(|| {
        let depth = std::env::var("AGENTSCROLL_DEPTH").ok().map(|it| it.parse().unwrap());
        let mut failures = Failures::default();
        for store in STORES {
            let depth = depth.unwrap_or(if store.joins_sessions { 200 } else { 2000 });
            failures.note(store.name.to_owned(), keeps_all(store, &chain(depth)));
        }
        failures.assert_none_but(&[]);
    });
}

#[test]
fn a_chain_of_100_000_messages_is_read() {
    capped(|| {
        let home = Home::new();
        STORES[0].write(&home.path(""), &chain(100_000));
        assert_eq!(
            home.history().agents([STORES[0].agent]).scan().unwrap().totals.prompts,
            100_000
        );
    });
}
