//! Rust files as tokens, without their comments and tests.

use crate::common::fixture;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::path::{Path, PathBuf};

pub struct File {
    /// From the root of the repository, with `/`.
    pub path: String,
    /// Brackets and each mark of punctuation are tokens too.
    pub tokens: Vec<String>,
}

pub fn root() -> PathBuf {
    fixture("").parent().unwrap().to_owned()
}

/// The files under a folder, but for those that only tests compile.
pub fn files(folder: &str) -> Vec<File> {
    let mut found = Vec::new();
    for entry in root().join(folder).read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let path = format!("{folder}/{name}");
        if entry.path().is_dir() {
            found.extend(files(&path));
        } else if Path::new(&name).extension().is_some_and(|it| it == "rs")
            && name != "tests.rs"
            && path != "core/src/agents/manual.rs"
        {
            found.push(File::new(&path, &std::fs::read_to_string(entry.path()).unwrap()));
        }
    }
    found
}

fn flatten(stream: TokenStream, tokens: &mut Vec<String>) {
    for tree in stream {
        let TokenTree::Group(group) = tree else {
            tokens.push(tree.to_string());
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Brace if tokens.ends_with(&["mod".into(), "tests".into()]) => continue,
            Delimiter::Bracket if group.stream().to_string().starts_with("doc =") => continue,
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
            _ => ("(", ")"),
        };
        tokens.push(open.into());
        flatten(group.stream(), tokens);
        tokens.push(close.into());
    }
}

impl File {
    pub fn new(path: &str, text: &str) -> Self {
        let mut tokens = Vec::new();
        flatten(text.parse().unwrap(), &mut tokens);
        Self { path: path.to_owned(), tokens }
    }

    /// The path of its module in the crate.
    pub fn module(&self) -> Vec<&str> {
        let names = self.path.trim_end_matches(".rs").split('/').skip(2);
        names.filter(|name| !matches!(*name, "mod" | "lib")).collect()
    }

    /// Whether it has these tokens in a row. Spaces separate them.
    pub fn has(&self, run: &str) -> bool {
        let run: Vec<_> = run.split(' ').collect();
        self.tokens.windows(run.len()).any(|window| window == run)
    }

    /// Each path that starts with `crate` or `super`, from the root of the crate.
    pub fn imports(&self) -> Vec<Vec<&str>> {
        let (tokens, mut found) = (Vec::from_iter(self.tokens.iter().map(String::as_str)), vec![]);
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            rest = match rest {
                // `pub(in crate::a)` imports nothing.
                ["in", "crate", rest @ ..] => rest,
                ["crate", ":", ":", rest @ ..] => follow(rest, Vec::new(), &mut found),
                ["super", ":", ":", ..] => follow(rest, self.module(), &mut found),
                _ => &rest[1..],
            };
        }
        found
    }
}

/// Adds the paths that go on from `path`, and gives the tokens after them.
fn follow<'a, 't>(
    tokens: &'t [&'a str],
    mut path: Vec<&'a str>,
    found: &mut Vec<Vec<&'a str>>,
) -> &'t [&'a str] {
    let (&name, mut rest) = tokens.split_first().unwrap();
    match name {
        "{" => loop {
            rest = match rest {
                ["}", rest @ ..] => return rest,
                [",", rest @ ..] | ["as", _, rest @ ..] => rest,
                _ => follow(rest, path.clone(), found),
            };
        },
        "super" => drop(path.pop()),
        "self" => {}
        _ => path.push(name),
    }
    if let [":", ":", rest @ ..] = rest {
        return follow(rest, path, found);
    }
    found.push(path);
    rest
}
