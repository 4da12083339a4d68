//! Ranks sessions from the ids of their matching passages, and reads only those that are shown.

use super::query::{Filter, Query, Term};
use super::rows::{Id, json, time};
use super::store::{Outcome, Store};
use super::{Hit, Passage, PassageKind, SessionMatch, snippet};
use crate::history::path_names;
use crate::model::{Role, Timestamp};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Those of BM25: how soon more matches stop counting, and how much a session's length does.
const SATURATION: f64 = 1.2;
const LENGTH: f64 = 0.5;

struct Candidate {
    key: String,
    updated_at: Option<Timestamp>,
    passages: f64,
    score: f64,
    /// In the order of their ids.
    found: Vec<Found>,
}

/// A passage that matches.
#[derive(Clone, Copy)]
struct Found {
    id: Id,
    /// One bit for each.
    terms: u64,
    weight: f64,
}

/// One page, and the number of all.
pub(super) fn search(
    store: &Store,
    query: &Query,
    filter: &Filter<'_>,
) -> Outcome<(Vec<SessionMatch>, u64)> {
    let terms = query.terms();
    if terms.is_empty() && !query.text.trim().is_empty() {
        return Ok((Vec::new(), 0));
    }
    let mut candidates = candidates(store, filter)?;
    if let Some(file) = &query.file {
        let editors = editors(store, file)?;
        candidates.retain(|session, _| editors.binary_search(session).is_ok());
    }
    let mut ranked: Vec<_> = rank(store, candidates, &terms, query.role)?.into_iter().collect();
    ranked.sort_by(|(_, a), (_, b)| {
        b.score.total_cmp(&a.score).then((b.updated_at, &a.key).cmp(&(a.updated_at, &b.key)))
    });
    let total = ranked.len() as u64;
    let page = ranked.into_iter().skip(query.offset).take(query.limit).map(|(id, candidate)| {
        store.control.check()?;
        let best = best(candidate.found, query.hits).into_iter();
        let hits = best.map(|id| Ok(hit(store.passage(id)?, &terms))).collect::<Outcome<_>>()?;
        Ok(SessionMatch { session: store.session(id)?, score: candidate.score, hits })
    });
    Ok((page.collect::<Outcome<_>>()?, total))
}

fn candidates(store: &Store, filter: &Filter<'_>) -> Outcome<BTreeMap<i64, Candidate>> {
    let sql = "SELECT id, key, created_at, updated_at, passages, folders FROM sessions \
               WHERE +home = ?";
    let rows: Vec<_> = store.rows(sql, [store.home], |row| {
        let (key, updated_at): (String, _) = (row.get(1)?, time(row, 3)?);
        let folders: Vec<_> = if filter.projects.is_empty() { Vec::new() } else { json(row, 5)? };
        let is_kept = filter.keeps(&key, [time(row, 2)?, updated_at], &folders);
        let candidate =
            Candidate { key, updated_at, passages: row.get(4)?, score: 0.0, found: Vec::new() };
        Ok(is_kept.then_some((row.get(0)?, candidate)))
    })?;
    Ok(rows.into_iter().flatten().collect())
}

/// In order. Tokens have no quotes, so no text becomes syntax.
fn lookup(store: &Store, tokens: &[String], is_prefix: bool) -> Outcome<Vec<Id>> {
    store.control.check()?;
    let phrase = format!("\"{}\"{}", tokens.join(" "), if is_prefix { "*" } else { "" });
    let sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid";
    store.rows(sql, [phrase], |row| Ok(Id(row.get(0)?)))
}

/// The sessions that edited a file, in order.
fn editors(store: &Store, file: &str) -> Outcome<Vec<i64>> {
    let (mut sessions, Some(term)) = (Vec::new(), Term::new(file, false)) else {
        return Ok(Vec::new());
    };
    let wanted = path_names(&file.to_lowercase());
    for id in lookup(store, &term.forms[0], false)? {
        if id.kind() == PassageKind::Path && sessions.last() != Some(&id.session()) {
            let names = path_names(&store.passage(id)?.text.to_lowercase());
            let fits = names.windows(wanted.len().max(1)).any(|names| names == wanted);
            sessions.extend(fits.then_some(id.session()));
        }
    }
    Ok(sessions)
}

fn weight(id: Id) -> f64 {
    let weight = match (id.kind(), id.role()) {
        (PassageKind::Title, _) => 3.0,
        (PassageKind::Text, Some(Role::User)) => 2.0,
        (PassageKind::Failure, _) => 0.75,
        _ => 1.0,
    };
    if id.is_superseded() { weight / 4.0 } else { weight }
}

/// BM25 over sessions, where a passage counts once for a term. Terms in one passage count double.
fn rank(
    store: &Store,
    mut candidates: BTreeMap<i64, Candidate>,
    terms: &[Term],
    role: Option<Role>,
) -> Outcome<BTreeMap<i64, Candidate>> {
    let all: Vec<_> = candidates.keys().copied().collect();
    let average = candidates.values().map(|it| it.passages + 1.0).sum::<f64>() / all.len() as f64;
    for (number, term) in terms.iter().enumerate() {
        if candidates.is_empty() {
            break;
        }
        let mut found = Vec::new();
        // The parts of an identifier count for less than the identifier as it was typed.
        for (form, share) in term.forms.iter().zip([1.0, 0.2]) {
            let ids = lookup(store, form, term.is_prefix)?.into_iter();
            let ids = ids.filter(|id| role.is_none() || id.role() == role);
            found.extend(ids.map(|id| Found {
                id,
                terms: 1 << number,
                weight: weight(id) * share,
            }));
        }
        found.sort_by_key(|it| it.id);
        found.dedup_by_key(|it| it.id);
        let sessions = found.chunk_by(|a, b| a.id.session() == b.id.session());
        let sessions: BTreeMap<_, _> = sessions
            .map(|found| (found[0].id.session(), found))
            .filter(|(session, _)| all.binary_search(session).is_ok())
            .collect();
        let rarity = ((all.len() as f64 + 1.0) / (sessions.len() as f64 + 0.5)).ln();
        candidates.retain(|session, candidate| {
            let Some(found) = sessions.get(session) else { return false };
            let count: f64 = found.iter().map(|it| it.weight).sum();
            let length = 1.0 - LENGTH + LENGTH * (candidate.passages + 1.0) / average;
            candidate.score += rarity * count * (SATURATION + 1.0) / (count + SATURATION * length);
            candidate.add(found);
            true
        });
    }
    for candidate in candidates.values_mut().filter(|_| terms.len() > 1) {
        let most = candidate.found.iter().map(|it| it.terms.count_ones()).max().unwrap_or(1);
        candidate.score *= 1.0 + f64::from(most - 1) / (terms.len() - 1) as f64;
    }
    Ok(candidates)
}

impl Candidate {
    fn add(&mut self, found: &[Found]) {
        self.found.extend(found);
        self.found.sort_by_key(|it| it.id);
        self.found.dedup_by(|later, kept| {
            if later.id == kept.id {
                kept.terms |= later.terms;
                kept.weight += later.weight;
            }
            later.id == kept.id
        });
    }
}

/// Those that show a term which is not shown yet come first. The title, which often repeats the
/// first prompt, comes only for a term that no message has.
fn best(mut found: Vec<Found>, most: usize) -> Vec<Id> {
    let title = found.pop_if(|it| it.id.kind() == PassageKind::Title);
    let in_messages = found.iter().fold(0, |all, it| all | it.terms);
    found.sort_by(|a, b| {
        b.terms.count_ones().cmp(&a.terms.count_ones()).then(b.weight.total_cmp(&a.weight))
    });
    found.extend(title.filter(|title| title.terms & !in_messages != 0));
    let mut shown = 0;
    let is_new = |it: &Found| {
        let before = shown;
        shown |= it.terms;
        (Reverse(shown != before), it.id)
    };
    let mut ids: Vec<_> = found.iter().map(is_new).collect();
    ids.sort_by_key(|(is_new, _)| *is_new);
    ids.into_iter().take(most).map(|(_, id)| id).collect()
}

fn hit(passage: Passage, terms: &[Term]) -> Hit {
    let Passage { position, kind, chat_id, message_id, role, timestamp, superseded, text } =
        passage;
    let fragments = snippet::fragments(&text, terms);
    let snippet = fragments.iter().map(|fragment| &*fragment.text).collect();
    Hit { position, kind, chat_id, message_id, role, timestamp, superseded, snippet, fragments }
}
