//! Parents in a chain, in a circle and naming themselves. `AGENTSCROLL_DEPTH` sets the chain's length.

use super::child::capped;
use crate::common::Home;
use crate::trial::{Failures, Outcome};
use agentscroll::Session;
use std::collections::HashMap;
use stores::{STORES, Store};

#[path = "../../common/links.rs"]
mod stores;

/// Whether the parents of every chat lead to an end.
fn is_tree(session: &Session) -> bool {
    let mut children = HashMap::<_, Vec<_>>::new();
    for chat in &session.chats {
        children.entry(chat.parent.as_ref().map(|it| &it.chat_id)).or_default().push(&chat.id);
    }
    let mut next = children.remove(&None).unwrap_or_default();
    while let Some(id) = next.pop() {
        next.extend(children.remove(&Some(id)).unwrap_or_default());
    }
    children.is_empty()
}

/// Whether each prompt comes out exactly once, in chats that form a tree.
fn keeps_all(store: &Store, parents: &[Option<usize>]) -> Result<(), String> {
    let home = Home::new();
    store.write(&home.path(""), parents);
    let history = home.history().agents([store.agent]).threads(1);
    let outcome = Outcome::of(history.stream());
    if !outcome.headers.iter().all(is_tree) {
        return Err("the parents of a chat do not end".to_owned());
    }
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
        let wanted = std::env::var("AGENTSCROLL_PIECE").unwrap_or_default();
        for store in STORES.iter().filter(|it| it.name.contains(&wanted)) {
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
