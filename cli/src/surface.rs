//! Holds `api/cli.txt` equal to the command line. `make api` rewrites it.

use clap::{Arg, Command, CommandFactory};

fn argument(it: &Arg) -> String {
    let short = it.get_short().map(|short| format!("-{short}"));
    let long = it.get_long().map(|long| format!("--{long}"));
    let aliases = it.get_all_aliases().into_iter().flatten().map(|alias| format!("--{alias}"));
    let mut words: Vec<_> = short.into_iter().chain(long).chain(aliases).collect();
    if it.get_action().takes_values() {
        let values = it.get_possible_values();
        let values: Vec<_> = values.iter().map(|value| value.get_name()).collect();
        let name = it.get_value_names().map_or(it.get_id().as_str(), |names| names[0].as_str());
        words.push(if values.is_empty() { name.to_owned() } else { values.join("|") });
        let is_repeated = matches!(it.get_action(), clap::ArgAction::Append);
        words.extend(is_repeated.then(|| "...".to_owned()));
        words.extend(it.is_required_set().then(|| "(required)".to_owned()));
        let defaults = it.get_default_values().iter();
        words.extend(defaults.map(|value| format!("(default {})", value.display())));
    }
    words.extend(it.is_global_set().then(|| "(global)".to_owned()));
    words.join(" ")
}

fn listing(command: &Command, prefix: &str) -> String {
    let names: Vec<_> = [command.get_name()].into_iter().chain(command.get_all_aliases()).collect();
    let name = format!("{prefix}{}", names.join("|"));
    let arguments = command.get_arguments().map(|it| format!("  {}\n", argument(it)));
    let commands = command.get_subcommands().map(|it| listing(it, &format!("{name} ")));
    [format!("{name}\n")].into_iter().chain(arguments).chain(commands).collect()
}

#[test]
fn the_listing_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../api/cli.txt");
    let current = listing(&crate::Args::command(), "");
    if std::env::var_os("AGENTSCROLL_GENERATE").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert_eq!(stored, current, "the command line has changed: if that is meant, run `make api`");
}
