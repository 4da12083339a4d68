//! Who may import whom, and who may name a vendor.

use super::source::{File, files, root};
use agentscroll::Agent;
use std::collections::BTreeSet;

/// The providers' message shapes, which any agent may store.
pub const WIRE_FORMATS: [&str; 5] =
    ["ai_sdk", "anthropic", "gemini_parts", "openai_chat", "openai_responses"];

/// It lays its sessions over those of agents, which only `history` can do.
pub const HOST: &str = "agents_window";

/// A format, one that it imports, and why.
const DERIVED: [(&str, &str, &str); 7] = [
    ("ccreq", "copilot_chat", "the same extension writes both, with the same ids of calls"),
    ("cline_sdk", "cline", "it holds the tasks that were migrated from the extension"),
    ("devin", "atif", "its transcripts are trajectories"),
    ("jetbrains", "junie", "its logs hold Junie's blocks"),
    ("openclaw", "pi", "it is built on pi, and stores its entries"),
    ("qwen", "gemini", "it is a fork"),
    ("zcode", "opencode", "its database extends opencode's"),
];

/// What gathers from all layers.
const TOP: [&str; 2] = ["fuzzing", "schema"];

/// The first column of the manual's table.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Layer |"));
    let cells = rows.map_while(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// The format that a path leads into.
fn format_of<'a>(path: &[&'a str]) -> Option<&'a str> {
    let ["formats", name, ..] = *path else { return None };
    (name != "support" && root().join("core/src/formats").join(name).is_dir()).then_some(name)
}

fn wrong_imports(file: &File, layers: &[String]) -> Vec<String> {
    let module = file.module();
    let rank = |path: &[&str]| layers.iter().position(|it| Some(&&**it) == path.first());
    if module.first().is_none_or(|name| TOP.contains(name)) {
        return Vec::new();
    }
    let Some(own) = rank(&module) else { return vec!["a layer that the manual lacks".into()] };
    let is_allowed = |path: &Vec<&str>| match (format_of(&module), format_of(path)) {
        // What goes through the crate's root, or `formats` as a whole, hides where it comes from.
        _ if rank(path).is_none_or(|other| other > own) || path[..] == ["formats"] => false,
        (_, None) => true,
        (Some(from), Some(to)) => {
            from == to
                || WIRE_FORMATS.contains(&to) && !WIRE_FORMATS.contains(&from)
                || DERIVED.iter().any(|it| (it.0, it.1) == (from, to))
        }
        (None, Some(to)) => module[0] == "agents" || (module[0], to) == ("history", HOST),
    };
    file.imports().into_iter().filter(|path| !is_allowed(path)).map(|it| it.join("::")).collect()
}

/// Sentences, which are for people, may name one.
fn vendors_in(file: &File) -> Vec<&str> {
    const PLAIN_WORDS: [&str; 4] = ["command", "continue", "cursor", "prime"];
    let ids = || Agent::all().iter().map(Agent::id);
    let names = ids().filter_map(|id| id.split('-').next()).chain(["anthropic", "openai"]);
    let names: Vec<_> = names.filter(|name| !PLAIN_WORDS.contains(name)).collect();
    let is_named = |token: &&str| {
        let apart = token.replace(|c: char| !c.is_alphanumeric(), " ");
        let camel = |c: char| [c.is_uppercase().then_some(' '), Some(c)];
        let words = String::from_iter(apart.chars().flat_map(camel).flatten()) + " " + &apart;
        words.to_lowercase().split(' ').any(|word| names.contains(&word))
            || token.starts_with('"') && ids().any(|id| id == token.trim_matches('"'))
    };
    file.tokens.iter().map(String::as_str).filter(|it| !it.contains(' ')).filter(is_named).collect()
}

#[test]
fn layers_import_in_one_direction() {
    let (layers, mut wrong) = (layers(), Vec::new());
    for file in files("core/src") {
        wrong.extend(wrong_imports(&file, &layers).iter().map(|it| format!("{}: {it}", file.path)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_listed_derivation_is_used() {
    for (from, to, why) in DERIVED {
        let files = files(&format!("core/src/formats/{from}"));
        let is_used = files.iter().flat_map(File::imports).any(|it| format_of(&it) == Some(to));
        assert!(is_used, "{from} does not import {to}, though {why}");
    }
}

/// `redact` and `spending` know the providers' keys and models.
#[test]
fn shared_layers_and_front_ends_name_no_vendor() {
    let core = ["model", "container", "formats/support", "history", "tables", "index"];
    let front_ends = ["cli", "bindings-python", "bindings-node"].map(|it| format!("{it}/src"));
    let mut wrong = BTreeSet::new();
    for folder in core.map(|it| format!("core/src/{it}")).into_iter().chain(front_ends) {
        for file in files(&folder) {
            wrong.extend(vendors_in(&file).iter().map(|it| format!("{}: {it}", file.path)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn wrong_imports_are_found() {
    for (path, text, wrong) in [
        ("container/a.rs", "use crate::{model::A, history::{B, c as d}};", "history::B history::c"),
        ("model/a.rs", "fn f() { super::super::container::g() }", "container::g"),
        ("model/a.rs", "use crate::History;", "History"),
        ("model/a.rs", "/// [`crate::History`]\nmod tests { use crate::History; }", ""),
        ("history/a.rs", "use crate::formats::{Records, codex};", "formats::codex"),
        ("history/a.rs", "use crate::formats::{self};", "formats"),
        ("formats/support/a.rs", "use super::super::anthropic;", "formats::anthropic"),
        ("formats/pi/mod.rs", "use super::{anthropic, openclaw};", "formats::openclaw"),
        ("formats/openclaw/a.rs", "use crate::formats::pi;", ""),
        ("formats/ai_sdk/a.rs", "use crate::formats::anthropic;", "formats::anthropic"),
        ("novel/a.rs", "", "a layer that the manual lacks"),
    ] {
        let file = File::new(&format!("core/src/{path}"), text);
        assert_eq!(wrong_imports(&file, &layers()).join(" "), wrong, "{path}: {text}");
    }
}

#[test]
fn vendors_are_found() {
    let text = r#"is_codex ZED KiroRow ".claude/x" "cursor" cursor sized "like Codex" // qwen"#;
    let expected = ["is_codex", "ZED", "KiroRow", r#"".claude/x""#, r#""cursor""#];
    assert_eq!(vendors_in(&File::new("a.rs", text)), expected);
}
