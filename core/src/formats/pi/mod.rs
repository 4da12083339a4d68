//! pi and its descendants: a header, then a tree of JSON lines.

mod layout;
pub(crate) mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Decode, Json, Str};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Pi;

const SESSION: &str = "pi-session";

impl Family for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[SESSION]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        match Record::decode(json) {
            Some(Record::Header(_)) => json.has_all(&["id", "timestamp", "cwd"]),
            Some(Record::LibraryHeader(_)) => {
                json.peek::<Str<'_>>("kind").is_some_and(|kind| kind == "header")
                    && json.has_all(&["cwd"])
            }
            Some(Record::TitleSlot(_)) => json.has_all(&["v", "pad"]),
            Some(Record::Message(_)) => {
                let message = json.get("message").filter(|message| message.has("role"));
                let time = message.and_then(|message| message.get("timestamp"));
                json.has_all(&["timestamp"]) && time.is_some_and(Json::is_number)
            }
            Some(Record::ModelChange(_) | Record::Setting(_)) => {
                json.has_all(&["parentId", "timestamp"])
            }
            _ => false,
        }
    }

    fn writer(&self, json: Json<'_>) -> Option<&'static str> {
        match Record::decode(json)? {
            Record::Header(_) if json.has("rlmDepth") => Some("prime-agent"),
            Record::Header(header) if header.version() > Some(3) => Some("gajae-code"),
            Record::HeaderPatch(_) | Record::EntryPatch(_) => Some("gajae-code"),
            Record::ChildUsage(_) | Record::GitState(_) | Record::SessionState(_) => {
                Some("prime-agent")
            }
            Record::TitleSlot(_) | Record::TitleChange(_) | Record::SessionInit(_) => Some("omp"),
            Record::ModelChange(_) if json.has("model") => Some("omp"),
            _ => match json.peek::<Str<'_>>("customType")?.split(['.', '-', '_']).next()? {
                "senpi" => Some("senpi"),
                "kimchi" | "ferment" => Some("kimchi"),
                _ => None,
            },
        }
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        // The first file is a subagent's only if the session's own is gone.
        let orphaned = first.path().and_then(|path| layout::session_folder(path, store.cx));
        let id = match &orphaned {
            Some(folder) => Some(layout::id_in_name(&folder.to_string_lossy()).to_owned()),
            None => layout::head(first, store.cx).and_then(|head| head.id),
        };
        let named = || Some(layout::id_in_name(first.path()?.to_str()?).to_owned());
        let id = id_or_fallback(id.or_else(named), &input)?;
        store.session(SESSION, &id, |out| map::session(&input, orphaned.is_none(), others, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Records::<Record>::validate(&cx.open(place)?, checker)
    }

    schemas! {
        "record" => Record,
    }
}
