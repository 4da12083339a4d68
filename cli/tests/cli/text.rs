//! Nothing from a store drives the terminal, and nothing depends on the locale.

use crate::{Scratch, finish, fixture_home, session_of, turn};
use agentscroll::Session;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const NASTY: &str = "\u{1b}]0;owned\u{7}\u{9b}2J\r\u{7f}\u{8}\u{202e}\u{2067}\u{2028}°";

#[track_caller]
fn assert_harmless(output: &str, what: &[&str]) {
    let ours = [0, 1, 2, 4, 31, 32, 33, 34, 36].map(|code| format!("\u{1b}[{code}m"));
    let plain = ours.iter().fold(output.to_owned(), |all, ours| all.replace(ours, ""));
    assert!(plain.contains("owned") && plain.contains('°'), "{what:?}: {plain:?}");
    let obeyed =
        |c: &char| (c.is_control() && *c != '\n') || "\u{202e}\u{2067}\u{2028}".contains(*c);
    assert_eq!(plain.chars().find(obeyed), None, "{what:?}: {plain:?}");
}

fn in_colour(scratch: &Scratch, arguments: &[&str]) -> String {
    let mut command = scratch.command(arguments);
    command.env("CLICOLOR_FORCE", "1");
    let run = finish(command);
    run.out + &run.err
}

#[test]
fn no_field_reaches_the_terminal_raw() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", &session_of(|| NASTY.to_owned()));
    let commands: [&[&str]; _] = [
        &["list"],
        &["list", "--json"],
        &["show"],
        &["show", "--expand"],
        &["show", "--json"],
        &["export"],
        &["export", "--format", "markdown"],
        &["usage", "--by", "model"],
        &["usage", "--by", "project"],
        &["usage", "--json"],
    ];
    for arguments in commands {
        assert_harmless(&in_colour(&scratch, &[arguments, &["a.jsonl"]].concat()), arguments);
    }
    let commands: [&[&str]; _] =
        [&["search", "owned"], &["search", "owned", "--json"], &["index", "forget", "s"]];
    for arguments in commands {
        assert_harmless(&in_colour(&scratch, &[arguments, &["--root", "."]].concat()), arguments);
    }
    for arguments in [&["watch", "a.jsonl"][..], &["watch", "a.jsonl", "--json"]] {
        let mut command = scratch.command(arguments);
        let mut child = command.env("CLICOLOR_FORCE", "1").stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_harmless(&first.unwrap().unwrap(), arguments);
    }
}

#[test]
fn escaped_json_reads_back_the_same() {
    let (scratch, long) = (Scratch::new(), NASTY.repeat(20_000));
    scratch.write("a.jsonl", &turn("s1", "Hi", &long));
    let session: Session = serde_json::from_str(&scratch.run(&["export", "a.jsonl"]).out).unwrap();
    assert_eq!(session.messages()[1].text(), long);
}

#[test]
#[cfg(unix)]
fn no_name_reaches_the_terminal_raw_in_a_warning_or_an_error() {
    let scratch = Scratch::new();
    let [torn, gone, flag] = ["torn", "gone", "--"].map(|name| format!("{name}{NASTY}.jsonl"));
    scratch.write(&torn, &(turn("s1", "Hi", "Hi") + "{")).write(&format!("{NASTY}/notes"), "");
    let under_a_file = format!("{torn}/tables");
    let commands: [&[&str]; _] = [
        &["scan", &torn],
        &["scan", &gone],
        &["doctor", &torn],
        &["doctor", "--json", &torn],
        &["scan", "--home", NASTY],
        &["scan", "--home", &gone],
        &["show", NASTY, "."],
        &["usage", "--prices", &torn, "."],
        &["export", "--format", "parquet", "--output", &under_a_file, "."],
        &["index", "status", "--index", &gone],
        &["search", NASTY, "--root", &torn],
        &["list", &flag],
        &["list", "--since", NASTY],
        &[NASTY],
    ];
    for arguments in commands {
        assert_harmless(&in_colour(&scratch, arguments), arguments);
    }
}

#[test]
fn only_times_for_people_follow_the_zone_and_nothing_follows_the_locale() {
    let (scratch, home) = (Scratch::new(), fixture_home());
    let run = |arguments: &[&str], locale: &str, zone: &str| {
        let mut command = scratch.command(arguments);
        command.arg("--home").arg(&home).env("LANG", locale).env("LC_ALL", locale).env("TZ", zone);
        let run = finish(command);
        assert!(run.status == Some(0) && !run.out.is_empty(), "{arguments:?}: {}", run.err);
        run.out
    };
    for (arguments, is_local) in [
        (&["export"][..], false),
        (&["usage", "--by", "model"], false),
        (&["list"], true),
        (&["export", "--format", "markdown"], true),
    ] {
        let usual = run(arguments, "C", "UTC0");
        assert!(run(arguments, "tr_TR.ISO-8859-9", "UTC0") == usual, "{arguments:?}");
        let elsewhere = run(arguments, "de_DE.UTF-8", "NPT-5:45");
        assert_eq!(elsewhere != usual, is_local, "{arguments:?}");
        assert_eq!(elsewhere.len(), usual.len(), "{arguments:?}");
    }
}
