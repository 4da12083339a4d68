//! What WorkBuddy's database adds to a transcript.

use super::layout;
use crate::container::sqlite::Table;
use crate::formats::support::{Context, Sink, file_name};
use crate::model::{Diagnostic, ErrorCode, Result};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

static SESSIONS: Table = Table::new("sessions", &["id", "title", "custom_title", "deleted_at"]);

struct Listing {
    custom_title: Option<String>,
    title: Option<String>,
    is_deleted: bool,
}

fn load(path: &Path, cx: &Context) -> Result<HashMap<String, Listing>> {
    let mut listings = HashMap::new();
    for row in cx.database(path)?.select(&SESSIONS).rows()? {
        let text = |column| row.text(column).map(Cow::into_owned);
        let is_deleted = text("deleted_at").is_some_and(|time| time != "0");
        let listing =
            Listing { custom_title: text("custom_title"), title: text("title"), is_deleted };
        listings.extend(text("id").map(|id| (id, listing)));
    }
    Ok(listings)
}

pub(super) fn apply(transcript: &Path, out: &mut Sink<'_>) {
    let folder = layout::session_folder(transcript);
    let projects = folder.ancestors().nth(2).filter(|it| file_name(it) == "projects");
    let Some(root) = projects.and_then(Path::parent) else { return };
    let path = root.join("workbuddy.db");
    let has_database = out.cx.companions && out.cx.has_file(&path);
    if has_database || file_name(root).starts_with(".workbuddy") {
        out.header.client = Some("workbuddy".to_owned());
    }
    if !has_database {
        return;
    }
    match &*out.cx.shared(&path, || load(&path, out.cx)) {
        Ok(listings) => {
            let Some(listing) = listings.get(&out.header.id) else { return };
            let stored = out.header.title.take().or(listing.title.clone());
            out.header.title = listing.custom_title.clone().or(stored);
            out.header.archived = Some(listing.is_deleted);
        }
        Err(error) if error.code() == ErrorCode::FeatureDisabled => {}
        Err(error) => out.report([Diagnostic::aside(error)]),
    }
}
