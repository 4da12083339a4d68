//! The task folders of Cline, Roo Code and Kilo Code: one array of what the model saw, and one of
//! what the panel showed.

mod index;
mod layout;
pub(crate) mod map;
mod schema;

pub use schema::*;

use super::Native;
use super::support::{Context, Family, Listed, Loader, Place, Store};
use crate::container::json::{Checker, Json};
use crate::model::Result;
use memchr::memmem;
use std::path::{Path, PathBuf};

pub(crate) struct ClineTasks;

/// Where the conversations lie under a root.
pub(crate) const FILES: &[&str] =
    &["tasks/*/{api_conversation_history,ui_messages,claude_messages}.json"];

const TASK: &str = "cline-task";

/// Roo and Kilo have subtasks, and their own way of counting tokens.
fn is_roo(cx: &Context) -> bool {
    cx.agent != "cline"
}

fn mentions(json: Json<'_>, marks: &[impl AsRef<[u8]>]) -> bool {
    marks.iter().any(|mark| memmem::find(json.raw(), mark.as_ref()).is_some())
}

fn is_row(json: Json<'_>) -> bool {
    json.has("ts") && json.has("type") && UiMessage::is_known(&json.into())
}

/// Names do not tell: `claude_messages.json` has been both files.
fn is_panel(listed: &Listed) -> Result<bool> {
    let mut loader = Loader::new(&listed.input);
    for span in listed.spans("").iter().take(8) {
        if loader.load(*span)?.is_ok_and(is_row) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Family for ClineTasks {
    fn name(&self) -> &'static str {
        "cline"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[TASK]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let is_request = |json: Json<'_>| {
            let tags = ["task", "user_message", "environment_details"];
            let marks = tags.map(|it| [format!("\"<{it}>"), format!("\"\\u003c{it}\\u003e")]);
            let marks = marks.as_flattened();
            json.has("role") && json.get("content").is_some_and(|it| mentions(it, marks))
        };
        if json.is_array() {
            return json.children().take(3).any(|it| is_row(it) || is_request(it));
        }
        HistoryItem::is_known(&json.into()) || TaskMetadata::is_known(&json.into())
    }

    fn writer(&self, json: Json<'_>) -> Option<&'static str> {
        layout::fork_in(json.raw())
    }

    fn writer_around(&self, path: &Path) -> Option<&'static str> {
        layout::folder_of(path).map(layout::writer)
    }

    fn may_own(&self, json: Json<'_>) -> bool {
        json.is_array()
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        map::session(first, others, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let listed = Listed::open(&cx.open(place)?, &[""])?;
        match listed.head() {
            head if TaskMetadata::is_known(&head.into()) => checker.value::<TaskMetadata<'_>>(head),
            head if HistoryItem::is_known(&head.into()) => checker.value::<HistoryItem<'_>>(head),
            _ => checker.found.extend(map::unsupported(&listed)),
        }
        if is_panel(&listed)? {
            listed.validate::<UiMessage, UiMessage>("", checker)
        } else {
            listed.validate::<ApiMessage, ApiMessage>("", checker)
        }
    }

    schemas! {
        "api-message" => ApiMessage,
        "ui-message" => UiMessage,
        "request" => Request,
        "shown-tool" => ShownTool,
        "history-item" => HistoryItem,
        "task-metadata" => TaskMetadata,
    }
}
