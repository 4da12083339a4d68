//! Tells from content whose history a source is.

use crate::agents::Agent;
use crate::container::{Probe, sqlite};
use crate::formats::support::{Context, Place};
use crate::model::{Error, ErrorCode, Result};
use std::path::Path;

/// The agent, and the place as it turned out to be: a file can prove to be a database.
pub(super) fn detect(
    place: Place,
    hint: Option<&'static Agent>,
    cx: &Context,
) -> Result<(&'static Agent, Place)> {
    if let Some(path) = place.path().filter(|path| sqlite::is_named_like_one(path)) {
        return database(path, hint, cx);
    }
    let input = cx.open(&place)?;
    let probe = Probe::new(&input)?;
    if probe.is_sqlite() {
        let message = "a database can only be read from its file";
        return database(
            place.path().ok_or_else(|| Error::new(ErrorCode::UnknownFormat, message))?,
            hint,
            cx,
        );
    }
    let agent = match hint.or_else(|| owner(&probe)) {
        None => Probe::of_end(&input)?.as_ref().and_then(owner),
        known => known,
    };
    Ok((agent.ok_or_else(|| unknown(probe.describe()).at(input.path()))?, place))
}

fn owner(probe: &Probe) -> Option<&'static Agent> {
    probe
        .records()
        .find_map(|record| Agent::all().iter().find(|agent| agent.family.recognises(record)))
}

fn database(path: &Path, hint: Option<&Agent>, cx: &Context) -> Result<(&'static Agent, Place)> {
    for agent in Agent::all().iter().filter(|agent| hint.is_none_or(|hint| hint.id() == agent.id()))
    {
        if agent.family.recognises_database(path, cx)? {
            return Ok((agent, Place::Database(path.to_owned())));
        }
    }
    Err(unknown("an SQLite database without chats").at(path))
}

fn unknown(description: &str) -> Error {
    Error::new(
        ErrorCode::UnknownFormat,
        format!("this is no history of a known agent: it is {description}"),
    )
}
