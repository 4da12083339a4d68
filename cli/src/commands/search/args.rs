//! The words and filters of `search`.

use agentscroll::{Query, Role, Timestamp};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::ffi::OsString;

#[derive(Clone, Default, clap::Args)]
pub struct Search {
    /// A session must have them all. Quote a phrase; end a prefix with *
    pub words: Vec<String>,
    /// Keep sessions that began by a date (2026-03-01), a time, or an age (36h, 7d, 2w)
    #[arg(long, value_name = "WHEN", value_parser = until)]
    until: Option<Timestamp>,
    /// Look only in the messages of this role
    #[arg(long, value_parser = PossibleValuesParser::new(["user", "assistant", "tool"]).try_map(|role| role.parse::<Role>()))]
    role: Option<Role>,
    /// Keep sessions that edited this file or folder, such as db.rs or src/db.rs
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// The most sessions to print
    #[arg(long, value_name = "N", default_value_t = 20, requires = "words")]
    limit: usize,
    /// Print one JSON object
    #[arg(long, requires = "words")]
    pub json: bool,
}

impl Search {
    /// The shell has taken the quotes off a phrase, so they are put back.
    pub fn text(&self) -> String {
        let term = |word: &String| match is_phrase(word) {
            true => format!("\"{word}\""),
            false => word.clone(),
        };
        self.words.iter().map(term).collect::<Vec<_>>().join(" ")
    }

    pub fn has_phrase(&self) -> bool {
        self.words.iter().any(|word| is_phrase(word))
    }

    pub fn query(&self, text: &str) -> Query {
        let query = Query::new(text).limit(self.limit);
        let query = self.until.into_iter().fold(query, Query::until);
        let query = self.role.into_iter().fold(query, Query::role);
        self.file.iter().fold(query, Query::file)
    }

    /// Moves the words of a search behind a `--`, so that `search git push --force --json` has
    /// three. Left to itself, the parser would refuse `--force`, or take `--json` for a word too.
    pub fn set_words_apart(mut root: clap::Command, all: Vec<OsString>) -> Vec<OsString> {
        if !all.iter().any(|argument| argument == "search") {
            return all;
        }
        root.build();
        let known = root.find_subcommand("search").unwrap_or(&root);
        let mut rest = all.iter().cloned();
        let (mut options, mut words) = (Vec::from_iter(rest.next()), Vec::new());
        while let Some(argument) = rest.next() {
            let text = argument.to_string_lossy().into_owned();
            let (name, value) = text.split_once('=').map_or((&*text, None), |(a, b)| (a, Some(b)));
            let long = if name == "-h" { Some("help") } else { name.strip_prefix("--") };
            match known.get_arguments().find(|it| long.is_some() && it.get_long() == long) {
                _ if text == "--" && !words.is_empty() => words.extend(&mut rest),
                Some(option) => {
                    let wants_value = value.is_none() && option.get_action().takes_values();
                    options.push(argument);
                    options.extend(wants_value.then(|| rest.next()).flatten());
                }
                None if !words.is_empty() => words.push(argument),
                None if text == "search" => words.push("--".into()),
                None => return all,
            }
        }
        if words.is_empty() || options.is_empty() {
            return all;
        }
        options.insert(1, "search".into());
        [options, words].concat()
    }
}

fn is_phrase(word: &str) -> bool {
    word.trim().contains(char::is_whitespace) && !word.contains('"')
}

/// A date counts to its end.
fn until(text: &str) -> Result<Timestamp, &'static str> {
    let day = text.parse::<jiff::civil::Date>().ok().filter(|_| text.len() <= "2026-03-01".len());
    let next = day.and_then(|day| day.tomorrow().ok());
    crate::args::time(&next.map_or(text.to_owned(), |next| next.to_string()))
}
