//! `sessions.json`, the list beside the sessions.

use super::{INDEX, SessionInfo};
use crate::formats::support::{Listed, Loader, Sink};
use crate::model::{Diagnostic, Result, Timestamp};
use std::collections::HashMap;
use std::path::Path;

pub(super) fn id_of(info: SessionInfo<'_>) -> Option<String> {
    info.session_id().or_else(|| info.old_session_id()).filter(|id| !id.is_empty()).map(Into::into)
}

pub(super) fn start_of(info: SessionInfo<'_>) -> Option<Timestamp> {
    info.date_created().or_else(|| info.old_date_created())
}

/// The index is the only place where a session's time is kept.
pub(super) fn indexed_start(file: &Path, id: &str, out: &mut Sink<'_>) -> Option<Timestamp> {
    let (path, cx) = (file.with_file_name(INDEX), out.cx);
    let index = cx.shared(&path, || -> Result<(HashMap<String, Timestamp>, Vec<Diagnostic>)> {
        let Some(input) = cx.companion(&path)?.filter(|input| input.size > 0) else {
            return Ok(Default::default());
        };
        let listed = Listed::open(&input.without_progress(), &[""])?;
        let (mut starts, mut damage) = (HashMap::new(), listed.diagnostics());
        let mut loader = Loader::new(&listed.input);
        for span in listed.spans("") {
            match loader.load(*span)? {
                Ok(row) => starts.extend(id_of(row.into()).zip(start_of(row.into()))),
                Err(fault) => damage.push(fault),
            }
        }
        Ok((starts, damage))
    });
    match &*index {
        Ok((starts, _)) if starts.contains_key(id) => return starts.get(id).copied(),
        Ok((_, damage)) => out.report(damage.iter().cloned()),
        Err(error) => out.report([Diagnostic::aside(error)]),
    }
    None
}
