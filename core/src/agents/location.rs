//! Turns an agent's rules into folders. The system, home and environment are arguments, so that
//! any machine can be tested on any other.

use super::Agent;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Os {
    Linux,
    Mac,
    Windows,
}

/// What discovery knows of a machine.
#[derive(Clone)]
pub(crate) struct Machine {
    systems: &'static [Os],
    home: Option<PathBuf>,
    variables: HashMap<OsString, OsString>,
}

/// A rule for the top folder of a store.
pub(super) struct Root {
    base: Base,
    path: &'static str,
    only: Option<Os>,
    unless: Option<&'static str>,
}

enum Base {
    Home,
    /// Where the system keeps the settings of programs.
    Config,
    /// Where a program in the Unix tradition keeps its data.
    Data,
    Variable(&'static str),
}

impl Root {
    const fn new(base: Base, path: &'static str) -> Self {
        Self { base, path, only: None, unless: None }
    }

    pub(super) const fn home(path: &'static str) -> Self {
        Self::new(Base::Home, path)
    }

    pub(super) const fn config(path: &'static str) -> Self {
        Self::new(Base::Config, path)
    }

    pub(super) const fn data(path: &'static str) -> Self {
        Self::new(Base::Data, path)
    }

    pub(super) const fn variable(name: &'static str, path: &'static str) -> Self {
        Self::new(Base::Variable(name), path)
    }

    pub(super) const fn on(self, os: Os) -> Self {
        Self { only: Some(os), ..self }
    }

    pub(super) const fn unless(self, variable: &'static str) -> Self {
        Self { unless: Some(variable), ..self }
    }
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
        Self { systems, home: std::env::home_dir(), variables }
    }

    /// A home that may have been copied from any system.
    pub(crate) fn with_home(home: PathBuf) -> Self {
        Self {
            systems: &[Os::Linux, Os::Mac, Os::Windows],
            home: Some(home),
            variables: HashMap::new(),
        }
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = PathBuf::from(
            self.variables.get(std::ffi::OsStr::new(name)).filter(|value| !value.is_empty())?,
        );
        // A variable that was set outside a shell keeps its tilde.
        let expanded =
            value.strip_prefix("~").ok().and_then(|rest| Some(self.home.as_ref()?.join(rest)));
        Some(expanded.unwrap_or(value))
    }

    fn base(&self, base: &Base, os: Os) -> Option<PathBuf> {
        let (variable, default) = match (base, os) {
            (Base::Home, _) => (None, ""),
            (Base::Variable(name), _) => return self.variable(name),
            (Base::Config, Os::Linux) => (Some("XDG_CONFIG_HOME"), ".config"),
            (Base::Config, Os::Mac) => (None, "Library/Application Support"),
            (Base::Config, Os::Windows) => (Some("APPDATA"), "AppData/Roaming"),
            (Base::Data, _) => (Some("XDG_DATA_HOME"), ".local/share"),
        };
        variable
            .and_then(|name| self.variable(name))
            .or_else(|| Some(join(self.home.clone()?, default)))
    }

    /// The folders in which `agent` may have a store.
    pub(crate) fn roots(&self, agent: &Agent) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for root in agent
            .roots
            .iter()
            .filter(|root| root.unless.is_none_or(|name| self.variable(name).is_none()))
        {
            let systems =
                self.systems.iter().filter(|os| root.only.is_none_or(|only| only == **os));
            for base in systems.filter_map(|os| self.base(&root.base, *os)) {
                for folder in alternatives(root.path).iter().map(|path| join(base.clone(), path)) {
                    if !folders.contains(&folder) {
                        folders.push(folder);
                    }
                }
            }
        }
        folders
    }

    pub(crate) fn index_folder(&self, agent: &Agent) -> Option<PathBuf> {
        self.variable(agent.index_variable?)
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
        let machine = Machine { systems, home: Some("/h".into()), variables };
        let roots = machine.roots(Agent::by_id(agent).unwrap());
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
}
