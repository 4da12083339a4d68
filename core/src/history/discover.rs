//! From a `History`'s scope to units of files.

use super::claims::Files;
use super::compose::Hosts;
use super::detect::detect;
use super::unit::{Unit, absolute};
use super::walk::Walk;
use super::{History, Location, Scope};
use crate::agents::{Agent, Machine, Owner};
use crate::container::parallel;
use crate::formats::support::{Context, Place};
use crate::model::{Error, ErrorCode, Result};
use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// See [`Owner::key`].
pub(super) type Key = (&'static str, &'static str);

pub(super) struct Found {
    pub units: Vec<Unit>,
    pub locations: Vec<Location>,
    pub failures: Vec<Error>,
    pub contexts: HashMap<Key, Context>,
    pub hosts: Hosts,
    owners: Vec<Owner>,
    /// The roots that were searched, with links resolved: one folder may be a link to another.
    searched: HashSet<(Key, PathBuf)>,
    /// Only given paths are read.
    is_confined: bool,
}

pub(super) fn find(history: &History) -> Result<Found> {
    let chosen: Vec<_> =
        history.agents.iter().map(|id| Agent::by_id(id).map(Agent::id)).collect::<Result<_>>()?;
    let owners: Vec<_> = Owner::all()
        .filter(|owner| chosen.is_empty() || chosen.contains(&owner.agent.id()))
        .collect();
    let (machine, base) = (history.machine()?, history.reader.context());
    let context = |owner: &Owner| {
        let index_folders = machine.iter().filter_map(|it| it.index_folder(owner.layout)).collect();
        let home =
            if let Scope::Home(home) = &history.scope { Some(absolute(home).into()) } else { None };
        (owner.key(), Context { agent: owner.agent.id(), index_folders, home, ..base.clone() })
    };
    let mut found = Found {
        units: Vec::new(),
        locations: Vec::new(),
        failures: Vec::new(),
        contexts: owners.iter().map(context).collect(),
        hosts: Hosts::new(|id| owners.iter().any(|owner| owner.agent.id() == id)),
        owners,
        searched: HashSet::new(),
        is_confined: machine.is_none(),
    };
    let (mut walk, mut files) = (Walk::new(&base.control), Files::default());
    if let Some(machine) = &machine {
        found.search_machine(machine, &mut walk, &mut files)?;
        let editors: Vec<_> = machine.editors().iter().map(|user| absolute(user)).collect();
        let user_data = editors.iter().filter_map(|it| it.parent());
        found.locations.extend(found.hosts.search(user_data, &mut walk, &base));
        files.settle_claims(&base);
        files.settle_databases(&found.owners, &base);
    }
    let given = if let Scope::Paths(paths) = &history.scope { &paths[..] } else { &[] };
    for path in given.iter().chain(&history.roots) {
        found.search_given(absolute(path), &base, &mut walk, &mut files)?;
    }
    found.add(files, walk);
    base.control.check()?;
    Ok(found)
}

impl Found {
    fn search_machine(
        &mut self,
        machine: &Machine,
        walk: &mut Walk,
        files: &mut Files,
    ) -> Result<()> {
        let mut projects = None;
        for owner in self.owners.clone() {
            let mut listed = Vec::new();
            for root in machine.roots(owner.layout) {
                for root in walk.expand(&absolute(&root))? {
                    let location = self.search(owner, root, walk, files)?;
                    if location.exists {
                        let cx = &self.contexts[&owner.key()];
                        match owner.family().listed_roots(&location.path, cx) {
                            Ok(roots) => listed.extend(roots),
                            Err(error) => self.failures.push(error),
                        }
                    }
                    self.locations.push(location);
                }
            }
            self.search_optional(owner, listed, walk, files)?;
            if let Some(home) = machine.home().filter(|_| owner.layout.lies_in_projects()) {
                if projects.is_none() {
                    projects = Some(walk.shallow(&absolute(home))?);
                }
                self.search_projects(owner, projects.iter().flatten(), walk, files)?;
            }
        }
        Ok(())
    }

    fn search(
        &mut self,
        owner: Owner,
        root: PathBuf,
        walk: &mut Walk,
        files: &mut Files,
    ) -> Result<Location> {
        let exists = !walk.is_missing(&root);
        let real = || root.canonicalize().unwrap_or_else(|_| root.clone());
        let is_new = exists && self.searched.insert((owner.key(), real()));
        let mut found = if is_new { walk.matching(&root, owner.layout.files)? } else { Vec::new() };
        let count = found.len() as u64;
        // Paths are slow to compare, and the order of their bytes is nearly theirs.
        found.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        files.wanted.entry(owner.key()).or_default().append(&mut found.into_iter().collect());
        let agent = Some(owner.agent.id().to_owned());
        Ok(Location { agent, path: root, exists, files: count, passed_over: 0 })
    }

    fn search_projects(
        &mut self,
        owner: Owner,
        projects: impl Iterator<Item = impl AsRef<Path>>,
        walk: &mut Walk,
        files: &mut Files,
    ) -> Result<()> {
        for project in projects {
            self.search_optional(owner, owner.layout.roots_in(project.as_ref()), walk, files)?;
        }
        Ok(())
    }

    /// For the roots of projects. One that is out of reach has no history that is known to be lost.
    fn search_optional(
        &mut self,
        owner: Owner,
        roots: Vec<PathBuf>,
        walk: &mut Walk,
        files: &mut Files,
    ) -> Result<()> {
        for root in roots.into_iter().filter(|root| root.symlink_metadata().is_ok()) {
            let location = self.search(owner, root, walk, files)?;
            self.locations.extend((location.files > 0).then_some(location));
        }
        Ok(())
    }

    pub(super) fn looks_in_projects(&self) -> bool {
        !self.is_confined && self.owners.iter().any(|owner| owner.layout.lies_in_projects())
    }

    /// Adds the stores inside the folders that sessions name.
    pub(super) fn search_named(&mut self, projects: &BTreeSet<&str>, base: &Context) -> Result<()> {
        let (mut walk, mut files) = (Walk::new(&base.control), Files::default());
        for owner in self.owners.clone() {
            if owner.layout.lies_in_projects() {
                let cx = &self.contexts[&owner.key()];
                let here: Vec<_> = projects.iter().filter_map(|folder| cx.locate(folder)).collect();
                self.search_projects(owner, here.iter(), &mut walk, &mut files)?;
            }
        }
        let known: HashSet<_> =
            self.units.iter().flat_map(|unit| &unit.files).map(|it| &it.path).collect();
        files.wanted.values_mut().for_each(|paths| paths.retain(|path| !known.contains(path)));
        self.add(files, walk);
        Ok(())
    }

    fn search_given(
        &mut self,
        path: PathBuf,
        base: &Context,
        walk: &mut Walk,
        files: &mut Files,
    ) -> Result<()> {
        let is_folder = path.is_dir();
        let (candidates, mut passed_over) =
            if is_folder { walk.candidates(&path)? } else { (vec![path.clone()], 0) };
        let detect = |file: &PathBuf| detect(Place::File(file.clone()), None, base);
        let outcomes = parallel::map(&candidates, base.control.threads, detect);
        if is_folder {
            self.locations.extend(self.hosts.search_given(&path, &candidates, walk, base));
        }
        let mut count = 0;
        for (file, outcome) in candidates.into_iter().zip(outcomes) {
            match outcome {
                Ok((owner, place)) => {
                    count += 1;
                    files.databases.extend(place.database().map(|_| file.clone()));
                    files.named.extend((!is_folder).then(|| (owner.key(), file.clone())));
                    files.wanted.entry(owner.key()).or_default().insert(file);
                }
                Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
                Err(error) if is_folder && error.code() == ErrorCode::UnknownFormat => {
                    passed_over += 1
                }
                Err(error) => self.failures.push(error),
            }
        }
        let exists = path.exists();
        self.locations.push(Location { agent: None, exists, path, files: count, passed_over });
        Ok(())
    }

    fn add(&mut self, mut files: Files, mut walk: Walk) {
        for &owner in &self.owners {
            let Some(wanted) = files.wanted.remove(&owner.key()) else { continue };
            let named = files.named.iter().filter(|(key, _)| *key == owner.key());
            let cx = &self.contexts[&owner.key()];
            for mut unit in units_of(owner, &wanted, named.map(|(_, file)| file), cx) {
                if let Some(path) = unit.first.path().filter(|it| files.databases.contains(*it)) {
                    unit.first = Place::Database(path.to_owned());
                }
                self.units.push(unit);
            }
        }
        self.failures.append(&mut walk.failures);
        // The contexts share one list. A file of a unit is reported when it is read.
        if let Some(cx) = self.contexts.values().next() {
            let read = self.units.iter().flat_map(|unit| &unit.files).map(|file| &*file.path);
            let skipped = cx.skipped.take(self.failures.iter().filter_map(Error::path).chain(read));
            self.failures.extend(skipped);
        }
    }
}

/// The units that hold the `wanted` files. Those `named` one by one bring their relatives along.
pub(super) fn units_of<'a>(
    owner: Owner,
    wanted: &BTreeSet<PathBuf>,
    named: impl Iterator<Item = &'a PathBuf> + Clone,
    cx: &Context,
) -> Vec<Unit> {
    let mut all = wanted.clone();
    all.extend(
        named.clone().filter(|_| cx.companions).flat_map(|file| owner.family().relatives(file, cx)),
    );
    let has_more = all.len() > wanted.len();
    let mut groups = owner.family().group(all.into_iter().collect(), cx);
    groups.retain(|files| !has_more || files.iter().any(|file| wanted.contains(file)));
    // A format may pass over a file that it takes for a spare copy. One that was asked for is read.
    let grouped = LazyCell::new(|| groups.iter().flatten().collect::<HashSet<_>>());
    let spare: Vec<_> =
        named.filter(|file| !grouped.contains(file)).map(|file| vec![file.clone()]).collect();
    groups.extend(spare);
    let threads = cx.control.threads.min(1 + groups.len() / 256);
    let unit = |files: &Vec<_>| Unit::new(owner, files.clone());
    parallel::map(&groups, threads, unit).into_iter().flatten().collect()
}
