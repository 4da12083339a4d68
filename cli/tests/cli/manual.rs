//! The manual's links lead somewhere, and its commands run.

use std::path::{Path, PathBuf};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn text(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let files = |folder| root().join(folder).read_dir().unwrap().map(|it| it.unwrap().path());
    let files = ["", "docs", "docs/formats"].into_iter().flat_map(files);
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// The code of each block in that language.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = text(page);
    let fenced = text.split("\n```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
    fenced.filter(|(info, _)| info.starts_with(language)).map(|it| it.1.to_owned()).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |line: &str| {
        let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        heading.replace(|it: char| !it.is_alphanumeric() && it != '-' && it != '_', "")
    };
    text(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_has_its_target_and_every_page_a_link() {
    let (mut broken, mut linked) = (Vec::new(), vec![root().join("README.md").canonicalize().ok()]);
    for page in pages() {
        for event in pulldown_cmark::Parser::new(&text(&page)) {
            use pulldown_cmark::{Event::Start, Tag::Image, Tag::Link};
            let Start(Link { dest_url: link, .. } | Image { dest_url: link, .. }) = event else {
                continue;
            };
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists()
                && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor));
            if !is_there && !link.starts_with("https://") {
                broken.push(format!("{}: {link}", page.display()));
            }
            linked.extend((target != page).then(|| target.canonicalize().ok()));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    for page in pages() {
        assert!(linked.contains(&page.canonicalize().ok()), "no link to {}", page.display());
    }
}

#[test]
fn every_page_with_rust_is_among_the_doctests() {
    let listed = text("core/src/lib.rs");
    for page in pages().iter().filter(|page| !blocks(page, "rust").is_empty()) {
        let name = page.strip_prefix(root()).unwrap().to_str().unwrap().replace('\\', "/");
        assert!(listed.contains(&format!("\"../../{name}\"")), "{name}");
        assert!(!text(page).contains("```rust,"), "{name} has a block that is not run");
    }
}

#[cfg(unix)]
mod shell {
    use super::{blocks, pages};
    use crate::{Scratch, finish, fixture_home};
    use std::io::{BufRead, BufReader};
    use std::path::Path;
    use std::process::{Command, Stdio};

    fn bash(home: &Scratch, script: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_agentscroll")).parent().unwrap();
        let mut bash = Command::new("/bin/bash");
        bash.args(["--norc", "-ec", script]).current_dir(home.0.path()).env_clear();
        bash.env("HOME", home.0.path()).env("PATH", folder).stdin(Stdio::null());
        bash
    }

    /// What a line of the manual has the command do.
    fn call(line: &str) -> Option<String> {
        let line = line.replace("cargo run --", "agentscroll").replace("fixtures/home", "~");
        // Another program's part: an agent that registers the server, or fish.
        let line = line
            .split_once(" -- agentscroll ")
            .map_or(line.clone(), |(_, arguments)| format!("agentscroll {arguments}"));
        let line = line.split(" # ").next()?.trim().trim_end_matches(" | source");
        let is_call = line.starts_with("agentscroll ") || line.contains("(agentscroll ");
        // The full screen has tests of its own, with a terminal.
        (is_call && line != "agentscroll search").then(|| line.to_owned())
    }

    #[test]
    fn every_command_runs() {
        let home = Scratch::new();
        let sources = [fixture_home().join("."), fixture_home().with_file_name("loose/chat.json")];
        let copy = Command::new("cp").arg("-Rp").args(sources).arg(home.0.path()).status();
        assert!(copy.unwrap().success());

        let code: Vec<_> = pages().iter().flat_map(|page| blocks(page, "sh")).collect();
        let calls: Vec<_> = code.iter().flat_map(|it| it.lines()).filter_map(call).collect();
        assert!(calls.len() > 12, "{calls:#?}");
        for call in calls {
            if call.starts_with("agentscroll watch") {
                let script = format!("exec {} --json", call.replace(" --json", ""));
                let mut watch = bash(&home, &script).stdout(Stdio::piped()).spawn().unwrap();
                let mut updates = BufReader::new(watch.stdout.take().unwrap()).lines();
                let is_ready = updates.any(|it| it.unwrap().starts_with(r#"{"type":"ready""#));
                watch.kill().and_then(|()| watch.wait()).unwrap();
                assert!(is_ready, "{call}");
            } else {
                let run = finish(bash(&home, &call));
                assert_eq!(run.status, Some(0), "{call}: {}", run.err);
            }
        }
    }

    #[test]
    fn bash_completes_commands_options_and_agents() {
        for (typed, expected) in [
            ("do", "doctor"),
            ("export --form", "--format"),
            ("usage --by mo", "model"),
            ("list --agent copilot", "copilot-chat copilot-cli"),
        ] {
            let script = format!(
                r#"eval "$(agentscroll completions bash)"
                COMP_WORDS=(agentscroll {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                _agentscroll agentscroll ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD-1]}}
                echo "${{COMPREPLY[*]}}""#
            );
            assert_eq!(finish(bash(&Scratch::new(), &script)).out.trim(), expected);
        }
    }
}
