//! From a `History`'s scope to units of files.

use super::detect::detect;
use super::unit::{Unit, absolute};
use super::walk::Walk;
use super::{History, Location, Scope};
use crate::agents::Agent;
use crate::container::parallel;
use crate::formats::support::{Context, Place};
use crate::model::{Error, ErrorCode, Result};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

pub(super) struct Found {
    pub units: Vec<Unit>,
    pub locations: Vec<Location>,
    pub failures: Vec<Error>,
    /// By agent id.
    pub contexts: HashMap<&'static str, Context>,
}

pub(super) fn find(history: &History) -> Result<Found> {
    let chosen: Vec<_> =
        history.agents.iter().map(|id| Agent::by_id(id).map(Agent::id)).collect::<Result<_>>()?;
    let agents: Vec<_> = Agent::all()
        .iter()
        .filter(|agent| chosen.is_empty() || chosen.contains(&agent.id()))
        .collect();
    let (machine, base) = (history.machine()?, history.reader.context());
    let mut walk = Walk::new(&base.control);
    let mut files: HashMap<&str, BTreeSet<PathBuf>> = HashMap::new();
    let mut locations = Vec::new();

    for (agent, machine) in agents.iter().filter_map(|agent| Some((agent, machine.as_ref()?))) {
        // One folder may be a link to another.
        let mut seen = HashSet::new();
        for root in machine.roots(agent).iter().map(|root| absolute(root)) {
            let real = root.canonicalize();
            let exists = real
                .as_ref()
                .map_or_else(|error| Error::io(error).code() != ErrorCode::NotFound, |_| true);
            let is_new = exists && real.map_or(true, |real| seen.insert(real));
            let found = if is_new { walk.matching(&root, agent.files)? } else { Vec::new() };
            locations.push(Location {
                agent: Some(agent.id().to_owned()),
                path: root,
                exists,
                files: found.len() as u64,
                passed_over: 0,
            });
            files.entry(agent.id()).or_default().extend(found);
        }
    }

    let given = if let Scope::Paths(paths) = &history.scope { &paths[..] } else { &[] };
    let (mut failures, mut named, mut databases) = (Vec::new(), Vec::new(), HashSet::new());
    for path in given.iter().chain(&history.roots).map(|path| absolute(path)) {
        let is_folder = path.is_dir();
        let (candidates, mut passed_over) =
            if is_folder { walk.candidates(&path)? } else { (vec![path.clone()], 0) };
        let detect = |file: &PathBuf| detect(Place::File(file.clone()), None, &base);
        let mut count = 0;
        for (file, outcome) in
            candidates.iter().zip(parallel::map(&candidates, base.control.threads, detect))
        {
            match outcome {
                Ok((agent, place)) => {
                    count += 1;
                    databases.extend(place.database().map(|_| file.clone()));
                    named.extend((!is_folder).then(|| (agent, file.clone())));
                    files.entry(agent.id()).or_default().insert(file.clone());
                }
                Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
                Err(error) if is_folder && error.code() == ErrorCode::UnknownFormat => {
                    passed_over += 1
                }
                Err(error) => failures.push(error),
            }
        }
        locations.push(Location {
            agent: None,
            exists: path.exists(),
            path,
            files: count,
            passed_over,
        });
    }

    let (mut units, mut contexts) = (Vec::new(), HashMap::new());
    for agent in agents {
        let index_folders =
            machine.iter().filter_map(|machine| machine.index_folder(agent)).collect();
        let cx = Context { agent: agent.id(), index_folders, ..base.clone() };
        let wanted = files.remove(agent.id()).unwrap_or_default();
        let named =
            named.iter().filter(|(owner, _)| owner.id() == agent.id()).map(|(_, file)| file);
        for mut unit in units_of(agent, &wanted, named, &cx) {
            if let Some(path) = unit.first.path().filter(|path| databases.contains(*path)) {
                unit.first = Place::Database(path.to_owned());
            }
            units.push(unit);
        }
        contexts.insert(agent.id(), cx);
    }
    base.control.check()?;
    failures.append(&mut walk.failures);
    Ok(Found { units, locations, failures, contexts })
}

/// The units that hold the `wanted` files. Those `named` one by one bring their relatives along.
pub(super) fn units_of<'a>(
    agent: &'static Agent,
    wanted: &BTreeSet<PathBuf>,
    named: impl Iterator<Item = &'a PathBuf> + Clone,
    cx: &Context,
) -> Vec<Unit> {
    let mut all = wanted.clone();
    all.extend(
        named.clone().filter(|_| cx.companions).flat_map(|file| agent.family.relatives(file, cx)),
    );
    let mut groups = agent.family.group(all.into_iter().collect(), cx);
    groups.retain(|files| files.iter().any(|file| wanted.contains(file)));
    // A format may pass over a file that it takes for a spare copy. One that was asked for is read.
    let grouped: HashSet<_> = groups.iter().flatten().collect();
    let spare: Vec<_> =
        named.filter(|file| !grouped.contains(file)).map(|file| vec![file.clone()]).collect();
    groups.into_iter().chain(spare).filter_map(|files| Unit::new(agent, files)).collect()
}
