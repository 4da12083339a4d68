//! CodeBuddy IDE 4: a folder for each conversation, with an index and a file for each message.

mod layout;
mod map;
mod schema;

pub use schema::*;

use crate::container::json::{Checker, Json};
use crate::formats::support::{Context, Family, Listed, Place, Store, file_name, id_or_fallback};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct CodeBuddyIde;

const CONVERSATION: &str = "codebuddy-ide";
const LISTS: [&str; 2] = ["messages", "requests"];

/// These records have common names, so only the lack of other members tells them.
fn has_only(json: Json<'_>, needed: &[&str], optional: &[&str]) -> bool {
    let is_listed = |key: &str| needed.contains(&key) || optional.contains(&key);
    json.has_all(needed) && json.children().all(|it| is_listed(&it.key()))
}

impl Family for CodeBuddyIde {
    fn name(&self) -> &'static str {
        "codebuddy-ide"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[CONVERSATION]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        match json.get("messages").and_then(|messages| messages.children().next()) {
            Some(entry) => has_only(entry, &["id", "role"], &["type", "isComplete"]),
            None => {
                has_only(json, &["role", "message", "id"], &["extra", "createdAt"])
                    && json.get("message").is_some_and(|it| it.raw_str().is_some())
            }
        }
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["copilot-chat"]
    }

    fn relatives(&self, path: &Path, _: &Context) -> Vec<PathBuf> {
        layout::relatives(path)
    }

    fn group(&self, files: Vec<PathBuf>, _: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files)
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let listed = Listed::open(&store.cx.open(first)?, &LISTS)?;
        let folder = first.path().filter(|it| file_name(it) == "index.json").and_then(Path::parent);
        let id = id_or_fallback(folder.map(file_name), &listed.input)?;
        store.session(CONVERSATION, &id, |out| map::conversation(&listed, folder, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let listed = Listed::open(&cx.open(place)?, &LISTS)?;
        listed.validate::<Message, Entry>("messages", checker)?;
        listed.validate_list::<Request>("requests", checker)
    }

    schemas! {
        "workspace" => Workspace,
        "conversation" => Conversation,
        "message" => Message,
        "message-body" => Body,
        "message-extra" => Extra,
    }
}
