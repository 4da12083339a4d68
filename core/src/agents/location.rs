//! Turns an agent's rules into folders. The system, home and environment are arguments, so that
//! any machine can be tested on any other.

use super::Layout;
use super::root::{Base, EDITIONS, EDITORS, Os, Root};
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// What discovery knows of a machine.
#[derive(Clone)]
pub(crate) struct Machine {
    systems: &'static [Os],
    home: Option<PathBuf>,
    variables: HashMap<OsString, OsString>,
    /// `User` folders that the caller knows of.
    editors: Vec<PathBuf>,
}

impl Machine {
    pub(crate) fn current() -> Self {
        let systems: &[Os] = match std::env::consts::OS {
            "windows" => &[Os::Windows],
            "macos" => &[Os::Mac],
            _ => &[Os::Linux],
        };
        // Windows does not mind the case of a variable's name.
        let name = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        let variables = std::env::vars_os().map(|(key, value)| (name(key), value)).collect();
        Self { systems, home: std::env::home_dir(), variables, editors: Vec::new() }
    }

    /// A home that may have been copied from any system.
    pub(crate) fn with_home(home: PathBuf) -> Self {
        Self {
            systems: &[Os::Linux, Os::Mac, Os::Windows],
            home: Some(home),
            variables: HashMap::new(),
            editors: Vec::new(),
        }
    }

    /// Adds an editor's `User` folder and, if it is named after an edition, the editions beside it.
    pub(crate) fn with_editor(mut self, user: PathBuf) -> Self {
        let base = user.ancestors().nth(2).unwrap_or(&user);
        let editions: Vec<_> =
            alternatives(EDITIONS).iter().map(|path| join(base.to_owned(), path)).collect();
        self.editors.extend(if editions.contains(&user) { editions } else { vec![user] });
        self
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        let value =
            PathBuf::from(self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty())?);
        // A variable that was set outside a shell keeps its tilde.
        let expanded =
            value.strip_prefix("~").ok().and_then(|rest| Some(self.home.as_ref()?.join(rest)));
        Some(expanded.unwrap_or(value))
    }

    fn bases(&self, base: Base, os: Os) -> Vec<PathBuf> {
        let (variable, default) = match (base, os) {
            (Base::Variable(name), _) => return self.variable(name).into_iter().collect(),
            (Base::NamedInHome(name), _) => {
                let named = self.home.iter().zip(self.variable(name));
                return named.map(|(home, folder)| home.join(folder)).collect();
            }
            (Base::Editors, _) => return self.editors_on(&[os]),
            (Base::Project, _) => return Vec::new(),
            (Base::Home, _) => (None, ""),
            (Base::Config | Base::Local, Os::Mac) => (None, "Library/Application Support"),
            (Base::Cache, Os::Mac) => (None, "Library/Caches"),
            (Base::Config, Os::Windows) => (Some("APPDATA"), "AppData/Roaming"),
            (Base::Local | Base::Cache, Os::Windows) => (Some("LOCALAPPDATA"), "AppData/Local"),
            (Base::Config | Base::XdgConfig, _) => (Some("XDG_CONFIG_HOME"), ".config"),
            (Base::Local | Base::Data, _) => (Some("XDG_DATA_HOME"), ".local/share"),
            (Base::Cache, _) => (Some("XDG_CACHE_HOME"), ".cache"),
            (Base::State, _) => (Some("XDG_STATE_HOME"), ".local/state"),
        };
        let moved = variable.and_then(|name| self.variable(name));
        moved.or_else(|| Some(join(self.home.clone()?, default))).into_iter().collect()
    }

    fn folders(&self, roots: &[Root], systems: &[Os]) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        let applies = |root: &&Root| root.overrides().all(|name| self.variable(name).is_none());
        for root in roots.iter().filter(applies) {
            let systems = systems.iter().filter(|os| root.only.is_none_or(|only| only == **os));
            let paths = alternatives(root.path);
            for base in systems.flat_map(|os| self.bases(root.base, *os)) {
                folders.extend(paths.iter().map(|path| join(base.clone(), path)));
            }
        }
        let mut seen = HashSet::new();
        folders.retain(|folder| seen.insert(folder.as_os_str().to_owned()));
        folders
    }

    /// The folders in which there may be a store, but for those inside projects.
    pub(crate) fn roots(&self, layout: &Layout) -> Vec<PathBuf> {
        self.folders(layout.roots, self.systems)
    }

    /// The `User` folder of each editor of the VS Code family.
    pub(crate) fn editors(&self) -> Vec<PathBuf> {
        self.editors_on(self.systems)
    }

    fn editors_on(&self, systems: &[Os]) -> Vec<PathBuf> {
        let mut folders = self.folders(EDITORS, systems);
        for user in &self.editors {
            if !folders.contains(user) {
                folders.push(user.clone());
            }
        }
        folders
    }

    pub(crate) fn index_folder(&self, layout: &Layout) -> Option<PathBuf> {
        self.variable(layout.index_variable?)
    }

    /// Where programs keep the user's data on this machine.
    #[cfg(feature = "index")]
    pub(crate) fn data_folder(&self) -> Option<PathBuf> {
        self.bases(Base::Local, *self.systems.first()?).pop()
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }
}

impl Layout {
    pub(crate) fn lies_in_projects(&self) -> bool {
        self.roots.iter().any(|root| root.base == Base::Project)
    }

    /// The roots that it may have inside a project.
    pub(crate) fn roots_in(&self, project: &Path) -> Vec<PathBuf> {
        let local = self.roots.iter().filter(|root| root.base == Base::Project);
        local
            .flat_map(|root| alternatives(root.path))
            .map(|path| join(project.into(), &path))
            .collect()
    }

    /// How many names of one of its roots a path has in a row. It tells apart agents that write
    /// the same format.
    pub(crate) fn likeness(&self, path: &Path) -> usize {
        let names: Vec<_> = path.iter().collect();
        let named = self
            .roots
            .iter()
            .filter(|root| !matches!(root.base, Base::Variable(_) | Base::NamedInHome(_)));
        let shared = named.flat_map(|root| alternatives(root.path)).filter_map(|root| {
            let root: Vec<_> = root.split('/').collect();
            let has = |wanted: &&[&str]| {
                names.windows(wanted.len()).any(|run| {
                    run.iter().zip(*wanted).all(|(name, wanted)| name.eq_ignore_ascii_case(wanted))
                })
            };
            // A store that was moved keeps the end of a long root.
            (0..=root.len().saturating_sub(3)).map(|start| &root[start..]).find(has).map(<[_]>::len)
        });
        shared.max().unwrap_or(0)
    }
}

fn join(mut base: PathBuf, path: &str) -> PathBuf {
    base.extend(path.split('/').filter(|name| !name.is_empty()));
    base
}

/// Spells out each `{a,b}`.
pub(crate) fn alternatives(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    choices.split(',').flat_map(|choice| alternatives(&[before, choice, after].concat())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots(agent: &str, systems: &'static [Os], variables: &[(&str, &str)]) -> Vec<String> {
        let variables = variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let machine = Machine { systems, variables, ..Machine::with_home("/h".into()) };
        let layouts = crate::Agent::by_id(agent).unwrap().layouts;
        let roots: Vec<_> = layouts.iter().flat_map(|layout| machine.roots(layout)).collect();
        roots.iter().map(|root| root.to_string_lossy().replace('\\', "/")).collect()
    }

    #[test]
    fn the_editors_folder_follows_the_system_and_its_variables() {
        let has = |systems, variables: &[_], path: &str| {
            roots("copilot-chat", systems, variables).contains(&path.to_owned())
        };
        for (systems, variables, present, absent) in [
            (&[Os::Linux], &[][..], "/h/.config/Code/User", "/h/AppData/Roaming/Code/User"),
            (
                &[Os::Linux],
                &[("XDG_CONFIG_HOME", "/x")],
                "/x/VSCodium/User",
                "/h/.config/Code/User",
            ),
            (
                &[Os::Linux],
                &[("XDG_CONFIG_HOME", "")],
                "/h/.config/Code - Insiders/User",
                "Code/User",
            ),
            (
                &[Os::Linux],
                &[("XDG_DATA_HOME", "/d")],
                "/d/code-server/User",
                "/h/.local/share/code-server/User",
            ),
            (&[Os::Linux], &[("VSCODE_PORTABLE", "/p")], "/p/user-data/User", "/p/Code/User"),
            (&[Os::Linux], &[("APPDATA", "/a")], "/h/.vscode-server/data/User", "/a/Code/User"),
            (
                &[Os::Mac],
                &[("XDG_CONFIG_HOME", "/x")],
                "/h/Library/Application Support/Code/User",
                "/x/Code/User",
            ),
            (
                &[Os::Mac],
                &[("VSCODE_APPDATA", "/v")],
                "/v/Positron/User",
                "/h/.var/app/com.visualstudio.code/config/Code/User",
            ),
            (&[Os::Windows], &[], "/h/AppData/Roaming/Code/User", "/h/.config/Code/User"),
            (&[Os::Windows], &[("APPDATA", "/a")], "/a/Code/User", "/h/AppData/Roaming/Code/User"),
        ] {
            assert!(has(systems, variables, present), "{systems:?} {variables:?} lacks {present}");
            assert!(!has(systems, variables, absent), "{systems:?} {variables:?} has {absent}");
        }
    }

    #[test]
    fn an_override_replaces_the_default_on_every_system() {
        for systems in [&[Os::Linux], &[Os::Mac], &[Os::Windows]] {
            assert_eq!(roots("claude-code", systems, &[]), ["/h/.claude", "/h/.config/claude"]);
            assert_eq!(roots("claude-code", systems, &[("CLAUDE_CONFIG_DIR", "/a,b")]), ["/a,b"]);
            assert_eq!(roots("codex", systems, &[]), ["/h/.codex"]);
            assert_eq!(roots("codex", systems, &[("CODEX_HOME", "~/work")]), ["/h/work"]);
        }
    }

    #[test]
    fn each_kind_of_base_follows_the_system() {
        let (config, support) = ("/h/.config", "/h/Library/Application Support");
        let (roaming, local, data) = ("/h/AppData/Roaming", "/h/AppData/Local", "/h/.local/share");
        for (agent, expected) in [
            ("zed", [(data, "zed/threads"), (support, "Zed/threads"), (local, "Zed/threads")]),
            ("hermes", [("/h", ".hermes"), ("/h", ".hermes"), (local, "hermes")]),
            ("opencode", [(data, "opencode"); 3]),
            ("goose", [(data, "goose"), (data, "goose"), (roaming, "Block/goose/data")]),
            (
                "kilo",
                [config, support, roaming]
                    .map(|it| (it, "Code/User/globalStorage/kilocode.kilo-code")),
            ),
        ] {
            for (systems, (base, path)) in
                [&[Os::Linux], &[Os::Mac], &[Os::Windows]].into_iter().zip(expected)
            {
                let found = roots(agent, systems, &[]);
                assert!(found.contains(&format!("{base}/{path}")), "{agent} {systems:?} {found:?}");
            }
        }
    }

    #[test]
    fn every_agent_is_looked_for_on_every_system_and_obeys_its_variables() {
        for agent in crate::Agent::all() {
            let rules = agent.layouts.iter().flat_map(|layout| layout.roots);
            for systems in [&[Os::Linux], &[Os::Mac], &[Os::Windows]] {
                let defaults = roots(agent.id, systems, &[]);
                assert!(
                    !defaults.is_empty() || agent.layouts[0].lies_in_projects(),
                    "{agent:?} {systems:?}"
                );
                assert!(defaults.iter().all(|root| root.starts_with("/h/")), "{defaults:?}");
                for rule in rules.clone().filter(|rule| rule.only.is_none_or(|os| os == systems[0]))
                {
                    let Base::Variable(name) = rule.base else { continue };
                    let moved = roots(agent.id, systems, &[(name, "/moved")]);
                    assert!(
                        moved.iter().any(|root| root.starts_with("/moved")),
                        "{agent:?} {name}"
                    );
                }
            }
        }
    }
}
