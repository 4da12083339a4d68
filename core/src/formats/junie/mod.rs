//! Junie: a log of interface blocks for each session, and the older store of its IDE plugin.

pub(crate) mod blocks;
mod layout;
mod map;
mod plugin;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use layout::Kind;
use std::path::{Path, PathBuf};

pub(crate) struct Junie;

const EVENTS: &str = "junie-events";
const PLUGIN: &str = "junie-plugin";

impl Family for Junie {
    fn name(&self) -> &'static str {
        "junie"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[EVENTS, PLUGIN]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        Kind::of_record(json).is_some()
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        match Kind::of(first, store.cx) {
            Kind::Session => map::session(&input.unpacked()?, store),
            kind => plugin::chain(kind, &input, others, store),
        }
    }

    fn secret_members(&self) -> &'static [&'static str] {
        &["env"]
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        match Kind::of(place, cx) {
            Kind::Session => return Records::<Record>::validate(&input, checker),
            Kind::TaskLog => return Records::<PluginRecord>::validate(&input, checker),
            Kind::Chain => check::<Chain>(&layout::document(&input)?, checker),
            Kind::Task => check::<Task>(&layout::document(&input)?, checker),
        }
        Ok(())
    }

    schemas! {
        "record" => Record,
        "index-entry" => IndexEntry,
        "state" => Snapshot,
        "chain" => Chain,
        "task" => Task,
        "plugin-record" => PluginRecord,
    }
}

fn check<'a, T: Decode<'a>>(document: &'a super::support::Listed, checker: &mut Checker) {
    checker.found.extend(document.diagnostics());
    checker.value::<T>(document.head());
}
