//! Writes `docs/agents.md` from the table and the fixtures, and fails if it is out of date.

use super::root::{Base, Os, Root};
use super::{Agent, Evidence};
use crate::{ChatKind, History, Message, Part, Session};
use std::fmt::Write;

const INTRODUCTION: &str = "\
# Agents

<!-- `make generate` writes this page from the agent table. -->

An id links to the page of its format, which has the mapping and the limits. The marks say what the
agent records and the reader gives; older generations may have less. Every agent has prompts and
replies.

An agent is verified in one of three ways, which need not cover each generation:

- **program**: on stores that this version of the real program wrote for a known conversation.
- **public files**: on real files from public repositories.
- **descriptions**: only on made-up files that follow the vendor's source or others' notes.

| Id | Product | Verified | Times | Tokens | Cost | Reasoning | Results | Edits | Subagents | Generations |
|---|---|---|---|---|---|---|---|---|---|---|
";

const LOCATIONS: &str = "
## Locations

`*` stands for any part of a name, `**` for any folders, and `{a,b}` for either. With `--home` or
`History::at`, variables are ignored and the folders of all three systems are tried.

| Base | Linux | macOS | Windows |
|---|---|---|---|
| `<config>` | `$XDG_CONFIG_HOME`, `~/.config` | `~/Library/Application Support` | `%APPDATA%` |
| `<local>` | `$XDG_DATA_HOME`, `~/.local/share` | `~/Library/Application Support` | `%LOCALAPPDATA%` |
| `<cache>` | `$XDG_CACHE_HOME`, `~/.cache` | `~/Library/Caches` | `%LOCALAPPDATA%` |
| `<xdg-config>` | `$XDG_CONFIG_HOME`, `~/.config` | the same | the same |
| `<xdg-data>` | `$XDG_DATA_HOME`, `~/.local/share` | the same | the same |
| `<xdg-state>` | `$XDG_STATE_HOME`, `~/.local/state` | the same | the same |

`<project>` is each project that the agent lists, each folder that another session names, and the
first 2,000 folders within three levels of the home. That walk does not enter hidden folders, links
or repositories. With `--home`, only projects under that home count. `History::sources` and
`History::locations` read no sessions, so they lack the folders that sessions name.

`<editor>` is the `User` folder of each editor of the VS Code family:
";

fn root(root: &Root) -> String {
    let base = match root.base {
        Base::Home => "~",
        Base::Config => "<config>",
        Base::Local => "<local>",
        Base::Cache => "<cache>",
        Base::XdgConfig => "<xdg-config>",
        Base::Data => "<xdg-data>",
        Base::State => "<xdg-state>",
        Base::Editors => "<editor>",
        Base::Project => "<project>",
        Base::Variable(name) => &format!("${name}"),
        Base::NamedInHome(name) => &format!("~/${name}"),
    };
    let system = match root.only {
        Some(Os::Linux) => " on Linux",
        Some(Os::Mac) => " on macOS",
        Some(Os::Windows) => " on Windows",
        None => "",
    };
    let names = root.unless.map(|names| names.replace(' ', "` or `$"));
    let unless = names.map(|names| format!(" unless `${names}` is set")).unwrap_or_default();
    format!("`{}`{system}{unless}", format!("{base}/{}", root.path).trim_end_matches('/'))
}

fn marks(sessions: &[Session]) -> [bool; 7] {
    let chats = || sessions.iter().flat_map(|session| &session.chats);
    let message = |test: &dyn Fn(&Message) -> bool| chats().flat_map(|it| &it.messages).any(test);
    let part = |test: fn(&Part) -> bool| message(&|it| it.parts.iter().any(test));
    [
        message(&|it| it.timestamp.is_some() && it.role != crate::Role::System),
        message(&|it| it.usage.iter().any(|usage| usage.tokens.output.is_some())),
        message(&|it| it.usage.iter().any(|usage| !usage.tokens.costs.is_empty())),
        part(|it| matches!(it, Part::Reasoning { .. })),
        part(|it| matches!(it, Part::ToolResult(_))),
        part(|it| matches!(it, Part::FileEdit(_))),
        chats().any(|chat| chat.kind == ChatKind::Subagent),
    ]
}

fn page(home: &str) -> Result<String, std::fmt::Error> {
    let all: Vec<_> = History::at(home).sessions().map(Result::unwrap).collect();
    let mut page = INTRODUCTION.to_owned();
    for Agent { id, name, layouts, generations, evidence } in Agent::all() {
        let sessions: Vec<_> = all.iter().filter(|it| it.agent == *id).cloned().collect();
        let marks = marks(&sessions).map(|has| if has { "✓" } else { "" }).join(" | ");
        let verified = match evidence {
            Evidence::Program(versions) => &format!("program {versions}"),
            Evidence::PublicFiles => "public files",
            Evidence::Descriptions => "descriptions",
        };
        let own = std::path::Path::new(&format!("{home}/../../docs/formats/{id}.md")).exists();
        let topic = if own { id } else { layouts[0].family.name() };
        writeln!(
            page,
            "| [`{id}`](formats/{topic}.md) | {name} | {verified} | {marks} | {generations} |"
        )?;
    }
    writeln!(page, "{LOCATIONS}")?;
    super::root::EDITORS.iter().try_for_each(|it| writeln!(page, "- {}", root(it)))?;
    writeln!(page, "\n| Id | Roots | Files under a root |\n|---|---|---|")?;
    for agent in Agent::all() {
        for layout in agent.layouts.iter().filter(|layout| !layout.roots.is_empty()) {
            let roots: Vec<_> = layout.roots.iter().map(root).collect();
            let (roots, files) = (roots.join("<br>"), layout.files.join("`<br>`"));
            writeln!(page, "| `{}` | {roots} | `{files}` |", agent.id)?;
        }
    }
    Ok(page)
}

#[test]
fn the_page_of_agents_is_current() {
    let page = page(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home")).unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/agents.md");
    if std::env::var_os("AGENTSCROLL_GENERATE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "{path} is out of date: run `make generate`"
    );
}
