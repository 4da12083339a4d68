use crate::report::Report;
use crate::table::{
    self,
    Column::{Flexible, Left, Right},
};
use crate::{Outcome, output, text};
use agentscroll::{History, Session};
use std::io::{self, IsTerminal, Write};

pub fn list(history: &History, json: bool, report: &mut Report) -> Outcome {
    let listing = history.list()?;
    let sessions = &listing.sessions;
    report.end_progress();
    report.problems(
        listing.diagnostics.iter().chain(sessions.iter().flat_map(|session| &session.diagnostics)),
    );
    if json {
        output::json(sessions)?;
    } else if !sessions.is_empty() {
        let is_terminal = io::stdout().is_terminal();
        let mut keys: Vec<_> = sessions.iter().map(|session| session.key.as_str()).collect();
        keys.sort_unstable();
        let row = |session: &Session| {
            let project = session.project.as_deref().unwrap_or("-");
            let name =
                project.rsplit(['/', '\\']).find(|name| !name.is_empty()).filter(|_| is_terminal);
            vec![
                text::time(session.updated_at, text::MINUTE),
                text::line(if is_terminal { short_key(session, &keys) } else { &session.key }),
                text::number(session.counts.prompts),
                text::line(name.unwrap_or(project)),
                super::title(session),
            ]
        };
        let columns = [
            ("UPDATED", Left),
            ("KEY", Left),
            ("PROMPTS", Right),
            ("PROJECT", Flexible),
            ("TITLE", Flexible),
        ];
        let mut out = output::styled();
        table::write(&mut out, &columns, sessions.iter().map(row).collect())?;
        out.flush()?;
    }
    if sessions.is_empty() { report.nothing_found(history) } else { Ok(()) }
}

/// The start of a key, long enough that `show` finds no other.
fn short_key<'a>(session: &'a Session, sorted: &[&str]) -> &'a str {
    let key = session.key.as_str();
    let at = sorted.partition_point(|other| *other < key);
    let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| sorted.get(at?));
    let shared = neighbours
        .map(|other| key.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count())
        .max();
    &key[..key.ceil_char_boundary((session.agent.len() + 9).max(shared.unwrap_or(0) + 1))]
}
