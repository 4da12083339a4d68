//! The sessions of Cline's SDK: a folder with a manifest, and one document for each chat.

mod blocks;
mod chat;
mod map;
mod schema;

pub use schema::*;

use super::Native;
use super::support::{Context, Family, Listed, Place, Store, file_name};
use crate::container::json::{Checker, Json};
use crate::model::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) struct ClineSdk;

const SESSION: &str = "cline-session";
const MESSAGES: &str = ".messages.json";

/// The folder of a file that lies in its session's own, which is named after the session.
fn folder_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| {
        let has = |end| folder.join([file_name(folder), end].concat()).exists();
        has(MESSAGES)
            || has(".json")
            || folder.parent().is_some_and(|it| file_name(it) == "sessions")
    })
}

impl Family for ClineSdk {
    fn name(&self) -> &'static str {
        "cline-sdk"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[SESSION]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        Transcript::is_known(&json.into()) || Manifest::is_known(&json.into())
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        let mut files = folder_of(path).map(|folder| cx.list(folder)).unwrap_or_default();
        files.retain(|file| file_name(file).ends_with(MESSAGES));
        files
    }

    fn group(&self, files: Vec<PathBuf>, _: &Context) -> Vec<Vec<PathBuf>> {
        let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for file in files {
            units.entry(folder_of(&file).unwrap_or(&file).to_owned()).or_default().push(file);
        }
        for (folder, files) in &mut units {
            files.sort_by_key(|it| file_name(it).strip_suffix(MESSAGES) != Some(file_name(folder)));
        }
        units.into_values().collect()
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        map::session(first, others, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let listed = Listed::open(&cx.open(place)?, &["messages"])?;
        if Manifest::is_known(&listed.head().into()) {
            listed.validate::<Manifest, Message>("messages", checker)
        } else {
            listed.validate::<Transcript, Message>("messages", checker)
        }
    }

    schemas! {
        "transcript" => Transcript,
        "manifest" => Manifest,
        "operation" => Operation,
    }
}
