//! The sessions of Cline's SDK: a folder with a manifest, and one document for each chat.

mod blocks;
mod chat;
mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Native;
use super::support::{Context, Family, Listed, Place, Store};
use crate::container::json::{Checker, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct ClineSdk;

const SESSION: &str = "cline-session";
const MESSAGES: &str = ".messages.json";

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
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, _: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files)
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
