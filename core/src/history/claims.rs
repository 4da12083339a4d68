//! The files that a search has found, and whose they are where several agents found one.

use super::detect::detect;
use super::discover::Key;
use crate::agents::Owner;
use crate::formats::support::{Context, Place};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

#[derive(Default)]
pub(super) struct Files {
    pub wanted: HashMap<Key, BTreeSet<PathBuf>>,
    /// Given one by one.
    pub named: Vec<(Key, PathBuf)>,
    /// Known by their content.
    pub databases: HashSet<PathBuf>,
}

impl Files {
    /// Agents of one family may obey the same variable. A log that several find is its writer's.
    pub(super) fn settle_claims(&mut self, cx: &Context) {
        let mut claims: HashMap<_, Vec<Key>> = HashMap::new();
        let has_rival = |key: &Key| {
            self.wanted.iter().any(|(it, files)| it.1 == key.1 && it != key && !files.is_empty())
        };
        for (key, files) in self.wanted.iter().filter(|(key, _)| has_rival(key)) {
            for file in files.iter().filter(|it| it.extension().is_some_and(|it| it == "jsonl")) {
                claims.entry((key.1, file.clone())).or_default().push(*key);
            }
        }
        for ((family, file), mut keys) in claims.into_iter().filter(|(_, keys)| keys.len() > 1) {
            let writer = detect(Place::File(file.clone()), None, cx).ok().map(|it| it.0.key());
            keys.sort_by_key(|key| (Some(*key) != writer, key.0 != family, *key));
            for key in keys.into_iter().skip(1) {
                self.wanted.entry(key).or_default().remove(&file);
            }
        }
    }

    /// The extensions of an editor share its databases. One that several agents find stays with
    /// those who have chats in it, or else with the one whose folder it lies in.
    pub(super) fn settle_databases(&mut self, owners: &[Owner], cx: &Context) {
        let mut claims: HashMap<_, Vec<Owner>> = HashMap::new();
        for &owner in owners {
            let files = self.wanted.get(&owner.key()).into_iter().flatten();
            for file in files.filter(|it| it.extension().is_some_and(|it| it == "vscdb")) {
                claims.entry(file.clone()).or_default().push(owner);
            }
        }
        for (file, mut owners) in claims.into_iter().filter(|(_, owners)| owners.len() > 1) {
            let (database, all) = (cx.database(&file).ok(), owners.len());
            owners.retain(|owner| {
                let answer = database.as_ref().map(|it| owner.family().recognises_database(it));
                !matches!(answer, Some(Ok(true)))
            });
            if owners.len() == all {
                owners.sort_by_key(|owner| owner.layout.likeness(&file));
                owners.pop();
            }
            for owner in owners {
                self.wanted.entry(owner.key()).or_default().remove(&file);
            }
        }
    }
}
