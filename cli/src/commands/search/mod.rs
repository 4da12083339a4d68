mod args;
mod screen;

pub use args::Search;

use crate::args::{Args, Options};
use crate::report::Report;
use crate::text::{self, BOLD, DIM, ERROR, MATCH, TOOL, paint};
use crate::{Outcome, output};
use agentscroll::{History, Hit, IndexedSession, PassageKind, SessionMatch};
use std::io::{self, IsTerminal, Write};

const MISSING: &str = "source missing";

pub fn search(history: &History, options: &Options, args: &Search, report: &mut Report) -> Outcome {
    if args.words.is_empty() {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            Args::refuse("search needs WORDS, or a terminal to type them in");
        }
        return screen::run(history, options, args, report);
    }
    let index = options.index(history.clone())?;
    let results = index.search(&args.query(&args.text()))?;
    report.end_progress();
    report.problems(&results.diagnostics);
    if results.stale {
        report.say("Another process is updating the index, so the latest changes may be left out.");
    }
    if args.json {
        output::json(&results)?;
    } else {
        let mut out = output::styled();
        for (place, found) in results.sessions.iter().enumerate() {
            write!(out, "{}{}", if place > 0 { "\n" } else { "" }, entry(found))?;
        }
        out.flush()?;
    }
    let more = results.total.saturating_sub(results.sessions.len() as u64);
    if results.total == 0 && index.status()?.sessions == 0 {
        report.nothing_found(history)?;
    } else if results.total == 0 {
        let hint = if args.has_phrase() { "\nWords in quotes must stand together." } else { "" };
        report.say(&format!("No session matches: {}{hint}", text::line(&args.text())));
    } else if more > 0 && !args.json {
        report.say(&format!("\n… and {}; --limit N shows them", text::count(more, "more session")));
    }
    Ok(())
}

pub(super) fn title(session: &IndexedSession) -> String {
    text::line(session.title.as_deref().unwrap_or("(untitled)"))
}

fn entry(found: &SessionMatch) -> String {
    let session = &found.session;
    let (titles, hits): (Vec<_>, Vec<_>) =
        found.hits.iter().partition(|hit| hit.kind == PassageKind::Title);
    let title = match titles.first() {
        Some(hit) => snippet(hit, BOLD),
        None => paint(BOLD, title(session)),
    };
    let time = session.updated_at.map(|time| text::time(Some(time), text::MINUTE));
    let facts = time.iter().chain(&session.project).map(|fact| format!(" · {}", text::line(fact)));
    let mut entry = format!(
        "{title}{}\n{}{}\n",
        if session.missing { paint(ERROR, format!(" [{MISSING}]")) } else { String::new() },
        paint(TOOL, text::line(&session.key)),
        paint(DIM, facts.collect::<String>()),
    );
    for hit in hits {
        let role = hit.role.filter(|_| hit.kind == PassageKind::Text);
        let facts = [
            Some(role.map_or(hit.kind.as_str(), |role| role.as_str())),
            hit.superseded.then_some("superseded"),
            hit.message_id.as_deref(),
        ];
        let facts = text::line(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        entry += &format!("  {}\n    {}\n", paint(DIM, facts), snippet(hit, anstyle::Style::new()));
    }
    entry
}

fn snippet(hit: &Hit, style: anstyle::Style) -> String {
    let fragments = hit.fragments.iter();
    fragments
        .map(|it| paint(if it.matched { MATCH } else { style }, text::line(&it.text)))
        .collect()
}
