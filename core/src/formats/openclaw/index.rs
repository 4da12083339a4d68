//! `sessions.json`, which says what transcripts belong to.

use super::SessionEntry;
use super::log::About;
use crate::container::json::{Decode, Document, Str};
use crate::formats::support::{Context, Diagnostics};
use crate::model::{Diagnostic, Result};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// `sessions.json`, by the id of each conversation's current transcript.
#[derive(Default)]
pub(super) struct Index {
    pub entries: HashMap<String, (String, Option<String>, About)>,
    pub damage: Vec<Diagnostic>,
}

pub(super) fn of(file: &Path, cx: &Context) -> Arc<Index> {
    let path = file.with_file_name("sessions.json");
    cx.shared(&path, || {
        load(&path, cx).unwrap_or_else(|error| Index {
            damage: vec![Diagnostic::aside(&error)],
            ..Index::default()
        })
    })
}

fn load(path: &Path, cx: &Context) -> Result<Index> {
    let mut index = Index::default();
    let Some(input) = cx.companion(path)? else { return Ok(index) };
    let mut damage = Diagnostics::default();
    match Document::parse_at(input.without_progress().read_all()?, &input, 0) {
        Ok(document) => {
            for entry in document.root().children().filter_map(SessionEntry::decode) {
                let Some(id) = entry.json().peek::<Str<'_>>("sessionId") else { continue };
                let (key, parent) = (entry.json().key().into(), entry.spawned_by());
                let known = (key, parent.map(String::from), entry.into());
                index.entries.insert(id.into(), known);
            }
            damage.extend(document.take_notes());
        }
        Err(fault) => damage.push(fault.diagnostic(true).at(Some(path), Some(0))),
    }
    index.damage = damage.into_vec();
    Ok(index)
}
