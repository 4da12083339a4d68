//! JetBrains AI Assistant: the chats in a project's workspace XML, and a base64 log for each chat
//! with an agent.

mod chats;
mod layout;
mod log;
mod map;
mod schema;
mod xml;

pub use chats::read_chats;
pub use schema::*;

use super::support::{Context, Family, Place, Store};
use crate::container::json::Checker;
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct JetBrains;

const WORKSPACE: &str = "jetbrains-workspace";
const EVENTS: &str = "jetbrains-events";

impl Family for JetBrains {
    fn name(&self) -> &'static str {
        "jetbrains"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[WORKSPACE, EVENTS]
    }

    fn recognises_start(&self, head: &[u8]) -> bool {
        let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
        // A log in Markdown may quote this.
        let is_workspace =
            has("<component name=\"ChatSessionStateTemp\"") && !head.starts_with(b"#");
        is_workspace || xml::starts(head) && has("<SerializedChat>") || log::starts(head)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?.unpacked()?;
        if xml::holds(&input)? {
            map::workspace(&input, store)
        } else {
            map::lone_log(&input, store)
        }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?.unpacked()?;
        if !xml::holds(&input)? {
            return log::validate(&input, checker);
        }
        checker.found.extend(chats::all(&input, drop)?);
        Ok(())
    }

    schemas! {
        "record" => Record,
        "chat" => Chat,
    }
}
