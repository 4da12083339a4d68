//! Tells from content whose history a source is.

use crate::agents::Agent;
use crate::container::{Probe, sqlite};
use crate::formats::support::{Context, Place};
use crate::model::{Error, ErrorCode, Result};

/// The agent, and the place as it turned out to be: a file can prove to be a database.
pub(super) fn detect(
    place: Place,
    hint: Option<&'static Agent>,
    cx: &Context,
) -> Result<(&'static Agent, Place)> {
    let path = match &place {
        Place::File(path) if sqlite::is_named_like_one(path) => path.as_path(),
        _ => {
            let input = cx.open(&place)?;
            let probe = Probe::new(&input)?;
            let recognises =
                |record| Agent::all().iter().find(|agent| agent.family.recognises(record));
            match (place.path(), probe.is_sqlite()) {
                (Some(path), true) => path,
                (None, true) => {
                    return Err(Error::new(
                        ErrorCode::UnknownFormat,
                        "a database can only be read from its file",
                    ));
                }
                _ => {
                    let agent = hint.or_else(|| probe.records().find_map(recognises));
                    return agent
                        .map(|agent| (agent, place.clone()))
                        .ok_or_else(|| unknown(probe.describe()).at(input.path()));
                }
            }
        }
    };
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
