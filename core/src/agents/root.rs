//! The rules by which an agent chooses its folders.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Os {
    Linux,
    Mac,
    Windows,
}

/// A rule for the top folder of a store. Its path may have `{a,b}` and `*`. A root that turns out
/// to be a file is taken as a history file.
pub(super) struct Root {
    pub base: Base,
    pub path: &'static str,
    pub only: Option<Os>,
    pub unless: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    Home,
    Config,
    Local,
    Cache,
    XdgConfig,
    Data,
    State,
    Editors,
    Project,
    Variable(&'static str),
    NamedInHome(&'static str),
}

macro_rules! bases {
    ($($(#[$doc:meta])* $name:ident: $base:ident,)+) => {$(
        $(#[$doc])*
        pub(super) const fn $name(path: &'static str) -> Self {
            Self::new(Base::$base, path)
        }
    )+};
}

impl Root {
    const fn new(base: Base, path: &'static str) -> Self {
        Self { base, path, only: None, unless: None }
    }

    bases! {
        home: Home,
        /// `$XDG_CONFIG_HOME`, `~/Library/Application Support` or `%APPDATA%`.
        config: Config,
        /// `$XDG_DATA_HOME`, `~/Library/Application Support` or `%LOCALAPPDATA%`.
        local: Local,
        /// `$XDG_CACHE_HOME`, `~/Library/Caches` or `%LOCALAPPDATA%`.
        cache: Cache,
        /// `$XDG_CONFIG_HOME` on every system.
        xdg_config: XdgConfig,
        /// `$XDG_DATA_HOME` on every system.
        data: Data,
        /// `$XDG_STATE_HOME` on every system.
        state: State,
        /// The `User` folder of each editor of the VS Code family.
        editors: Editors,
        /// Each folder that may be a project.
        project: Project,
    }

    pub(super) const fn variable(name: &'static str, path: &'static str) -> Self {
        Self::new(Base::Variable(name), path)
    }

    /// For a variable that holds the name of a folder in the home.
    pub(super) const fn named_in_home(variable: &'static str, path: &'static str) -> Self {
        Self::new(Base::NamedInHome(variable), path)
    }

    pub(super) const fn on(self, os: Os) -> Self {
        Self { only: Some(os), ..self }
    }

    /// Several variables are parted by spaces.
    pub(super) const fn unless(self, variables: &'static str) -> Self {
        Self { unless: Some(variables), ..self }
    }

    pub(super) fn overrides(&self) -> impl Iterator<Item = &'static str> {
        self.unless.unwrap_or_default().split_whitespace()
    }
}

pub(super) const EDITIONS: &str = "{Code,Code - Insiders,Code - Exploration,Code - OSS,VSCodium,\
    VSCodium - Insiders,Positron,Cursor,Windsurf,Trae}/User";

pub(super) const EDITORS: &[Root] = &[
    // Each of these variables moves one installation, so the others still count.
    Root::variable("VSCODE_PORTABLE", "user-data/User"),
    Root::variable("VSCODE_APPDATA", EDITIONS),
    Root::config(EDITIONS),
    Root::home(
        "{.vscode-server,.vscode-server-insiders,.vscode-remote,.vscodium-server}/data/User",
    ),
    Root::home(".var/app/com.visualstudio.code/config/Code/User").on(Os::Linux),
    Root::home(".var/app/com.vscodium.codium/config/VSCodium/User").on(Os::Linux),
    Root::data("code-server/User"),
];
