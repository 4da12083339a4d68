//! Tells from content whose history a source is.

use crate::agents::{Agent, Owner};
use crate::container::{Probe, sqlite};
use crate::formats::support::{Context, Family, Place};
use crate::model::{Error, ErrorCode, Result};
use std::cmp::Reverse;
use std::path::Path;

/// The agent, and the place as it turned out to be: a file can prove to be a database.
pub(super) fn detect(
    place: Place,
    hint: Option<&'static Agent>,
    cx: &Context,
) -> Result<(Owner, Place)> {
    if let Some(path) = place.path().filter(|it| sqlite::is_named_like_one(it) && it.is_file()) {
        match database(path, hint, cx) {
            // SQLite takes an empty file for a database.
            Err(error) if error.message().contains("not a database") || is_empty(path) => {}
            outcome => return outcome,
        }
    }
    let input = cx.open(&place)?;
    let probe = match Probe::new(&input) {
        // The first compressed block is cut or damaged, which the read will report.
        Err(error) if error.code() == ErrorCode::Io && input.is_compressed() => {
            let owner = hint.and_then(|hint| likeliest(hint.owners(), input.path(), None));
            return Ok((owner.ok_or(error)?, place));
        }
        outcome => outcome?,
    };
    if probe.is_sqlite() {
        let message = "a database can only be read from its file";
        return database(
            place.path().ok_or_else(|| Error::new(ErrorCode::UnknownFormat, message))?,
            hint,
            cx,
        );
    }
    let mut found = owner(&probe, hint, input.path());
    if found.is_none() {
        found = probe.wider(&input)?.and_then(|wider| owner(&wider, hint, input.path()));
    }
    // In its own folder, a family also comes before one that it resembles.
    let at_home = |owner: &Owner| {
        let family = owner.family();
        let is_its_folder = |path| {
            owner.layout.likeness(path) > 0
                || found.is_some() && family.writer_around(path) == Some(owner.agent.id())
        };
        found.is_none_or(|found| family.resembles().contains(&found.family().name()))
            && probe.records().any(|record| family.may_own(record))
            && input.path().is_some_and(is_its_folder)
    };
    let found = candidates(hint).find(at_home).or(found);
    let found = found.or_else(|| likeliest(hint?.owners(), input.path(), None));
    Ok((found.ok_or_else(|| unknown(probe.describe()).at(input.path()))?, place))
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() == 0)
}

fn candidates(hint: Option<&'static Agent>) -> impl Iterator<Item = Owner> + Clone {
    Owner::all().filter(move |owner| hint.is_none_or(|hint| hint.id() == owner.agent.id()))
}

fn owner(probe: &Probe, hint: Option<&'static Agent>, path: Option<&Path>) -> Option<Owner> {
    let claiming = |test: &dyn Fn(&dyn Family) -> bool| {
        let mut owners: Vec<_> = candidates(hint).filter(|owner| test(owner.family())).collect();
        drop_resembled(&mut owners);
        (!owners.is_empty()).then_some(owners)
    };
    let by_record = || {
        let first = probe.records().find_map(|record| claiming(&|it| it.recognises(record)))?;
        // A family that has copied another's first record shows itself in a later one.
        let is_copy = |family: &dyn Family| {
            first.iter().any(|owner| family.resembles().contains(&owner.family().name()))
                && probe.records().any(|record| family.recognises(record))
        };
        claiming(&is_copy).or(Some(first))
    };
    let owners = claiming(&|family| family.recognises_start(probe.start())).or_else(by_record)?;
    likeliest(owners.into_iter(), path, Some(probe))
}

/// A family that claims a source beats those that it resembles.
fn drop_resembled(owners: &mut Vec<Owner>) {
    let outdone: Vec<_> = owners.iter().flat_map(|owner| owner.family().resembles()).collect();
    owners.retain(|owner| !outdone.contains(&&owner.family().name()));
}

/// Of agents that could have written a file: the one whose folder it lies in, else the one that
/// its records give away, else the one that the family is named after.
fn likeliest(
    owners: impl Iterator<Item = Owner>,
    path: Option<&Path>,
    probe: Option<&Probe>,
) -> Option<Owner> {
    owners.min_by_key(|owner| {
        let (family, id) = (owner.family(), owner.agent.id());
        let told = || probe?.records().find_map(|it| family.writer(it));
        let writer = path.and_then(|path| family.writer_around(path)).or_else(told);
        let likeness = path.map_or(0, |path| owner.layout.likeness(path));
        Reverse((likeness, writer == Some(id), family.name() == id))
    })
}

fn database(path: &Path, hint: Option<&'static Agent>, cx: &Context) -> Result<(Owner, Place)> {
    let (database, mut owners) = (cx.database(path)?, Vec::new());
    for owner in candidates(hint) {
        if owner.family().recognises_database(&database)? {
            owners.push(owner);
        }
    }
    drop_resembled(&mut owners);
    let owner = likeliest(owners.into_iter(), Some(path), None);
    let owner = owner.ok_or_else(|| unknown("an SQLite database without chats").at(path))?;
    Ok((owner, Place::Database(path.to_owned())))
}

fn unknown(description: &str) -> Error {
    Error::new(
        ErrorCode::UnknownFormat,
        format!("this is no history of a known agent: it is {description}"),
    )
}
