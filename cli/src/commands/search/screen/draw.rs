//! Puts the state on the screen.

use super::page::Page;
use super::state::{Mode, Results, State};
use super::wrap::{head, spans, tail};
use crate::commands::search::{MISSING, title};
use crate::text;
use agentscroll::{Hit, IndexedSession, PassageKind, SessionMatch};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph};
use unicode_width::UnicodeWidthStr;

/// From this width on, the preview stands beside the results.
const WIDE: u16 = 120;
const SEARCH_KEYS: &str = "↑↓ select · Enter read · Esc quit";
const READ_KEYS: &str = "↑↓ PgUp PgDn scroll · n N match · Esc back";

pub fn draw(frame: &mut Frame, state: &mut State) {
    let [body, foot] = frame.area().layout(&Layout::vertical([Fill(1), Length(1)]));
    let (keys, status) = if let Mode::Reading(reading) = &mut state.mode {
        let (target, conversation) = &mut **reading;
        let [top, text] = body.layout(&Layout::vertical([Length(3), Fill(1)]));
        header(frame, top, &target.found.session, conversation.is_from_index);
        page(frame, text, &mut conversation.page);
        state.stride = text.height.saturating_sub(1).max(1) as isize;
        (READ_KEYS, conversation.page.position())
    } else {
        search(frame, body, state);
        match state.mode {
            Mode::Searching => (SEARCH_KEYS, status(state)),
            _ => ("Esc cancel", "reading…".to_owned()),
        }
    };
    match &state.failure {
        Some(failure) => frame.render_widget(text::line(failure).red(), inset(foot)),
        None => ends(frame, inset(foot), keys.dim().into(), status.dim()),
    }
}

fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// One row, with something at each end. The right end is never covered.
fn ends(frame: &mut Frame, area: Rect, left: Line, right: Span) {
    let columns = Layout::horizontal([Fill(1), Length(right.width() as u16)]).spacing(1);
    let [start, end] = area.layout(&columns);
    frame.render_widget(left, start);
    frame.render_widget(right, end);
}

fn status(state: &State) -> String {
    let problems = state.diagnostics.iter().filter(|it| it.is_problem()).count() as u64;
    match state.progress.filter(|it| it.bytes_total > 0) {
        _ if !state.is_refreshing && problems == 0 => String::new(),
        _ if !state.is_refreshing => format!("{}, shown on exit", text::count(problems, "warning")),
        None => "looking for changes…".to_owned(),
        Some(progress) => {
            let percent = (progress.bytes_done * 100 / progress.bytes_total).min(99) as usize;
            let (done, left) = ("━".repeat(percent / 5), "┄".repeat(20 - percent / 5));
            format!("indexing {done}{left} {percent:>3}%")
        }
    }
}

fn search(frame: &mut Frame, area: Rect, state: &mut State) {
    let [prompt, rest] = area.layout(&Layout::vertical([Length(1), Fill(1)]));
    input(frame, inset(prompt), state);
    let rule = |sides| Block::new().borders(sides).border_style(Style::new().dim());
    frame.render_widget(rule(Borders::TOP), rest);
    let rest = rule(Borders::TOP).inner(rest);
    let Some(results) = state.results.as_ref().filter(|it| !it.sessions.is_empty()) else {
        let message = match &state.results {
            _ if state.is_refreshing => "Reading your history…",
            Some(results) if !results.words.trim().is_empty() => "No session matches.",
            _ => "No sessions. `agentscroll doctor` says where it looked.",
        };
        let middle = rest.centered_vertically(Length(1));
        return frame.render_widget(Line::from(message).dim().centered(), middle);
    };
    let (layout, side) = if area.width >= WIDE {
        (Layout::horizontal([Fill(1), Fill(1)]), Borders::LEFT)
    } else {
        (Layout::vertical([Length((rest.height / 4).max(1) * 2), Fill(1)]), Borders::TOP)
    };
    let [list, pane] = rest.layout(&layout);
    let room = usize::from(list.height / 2).max(1);
    state.stride = room as isize;
    state.first = state.first.clamp(state.selected.saturating_sub(room - 1), state.selected);
    let places = (state.first..).zip(results.sessions.iter().skip(state.first)).take(room);
    for (row, (place, found)) in (list.y..).step_by(2).zip(places) {
        let area = Rect { y: row, height: 2, ..list }.intersection(list);
        result(frame, area, found, results, place == state.selected);
    }

    let session = results.sessions.get(state.selected).map(|it| &it.session);
    let key = text::line(session.map_or("", |it| &it.key));
    let inner = rule(side).inner(pane);
    if side == Borders::TOP {
        frame.render_widget(rule(side).title(format!("─ {key} ").dim()), pane);
        state.preview.iter_mut().for_each(|preview| page(frame, inner, preview));
    } else {
        let [top, text] = inner.layout(&Layout::vertical([Length(1), Fill(1)]));
        frame.render_widget(rule(side), pane);
        frame.render_widget("┬".dim(), Rect { y: pane.y.saturating_sub(1), height: 1, ..pane });
        frame.render_widget(key.dim(), inset(top));
        state.preview.iter_mut().for_each(|preview| page(frame, text, preview));
    }
}

fn input(frame: &mut Frame, area: Rect, state: &State) {
    let count = match &state.results {
        Some(it) if it.total > 0 => format!("{} of {}", state.selected + 1, text::number(it.total)),
        _ => String::new(),
    };
    let (before, after) = state.input.text.split_at(state.input.cursor);
    let before = tail(before, usize::from(area.width).saturating_sub(count.len() + 4));
    let mut line = Line::from(vec!["> ".cyan().bold(), before.into()]);
    frame.set_cursor_position((area.x + line.width() as u16, area.y));
    let is_empty = state.input.text.is_empty();
    line.push_span(if is_empty { "words, \"a phrase\" or a path".dim() } else { after.into() });
    ends(frame, area, line, count.dim());
}

fn result(frame: &mut Frame, area: Rect, found: &SessionMatch, all: &Results, is_selected: bool) {
    let session = &found.session;
    let [bar, area, _] = area.layout(&Layout::horizontal([Length(2), Fill(1), Length(1)]));
    if is_selected {
        frame.render_widget(Paragraph::new("▌\n▌").cyan(), bar);
    }
    let [first, second] = area.layout(&Layout::vertical([Length(1), Fill(1)]));
    let facts =
        format!("{} · {}", text::line(&session.agent), text::time(session.updated_at, text::DAY));
    let room = |facts: &str| usize::from(area.width).saturating_sub(facts.width() + 2);
    let title = head(&title(session), room(&facts));
    let style = if is_selected { Style::new().bold() } else { Style::new() };
    let title = spans(&title, 0..title.len(), &all.query.highlight(&title), style);
    ends(frame, first, title.into(), facts.dim());

    let project = text::line(session.project.as_deref().unwrap_or(""));
    let mark = if session.missing { MISSING } else { "" };
    let is_new =
        |hit: &&Hit| hit.kind != PassageKind::Title && Some(&hit.snippet) != session.title.as_ref();
    let detail = match found.hits.first().filter(is_new) {
        Some(hit) => snippet(hit, room(mark)),
        None => tail(&project, room(mark)).dim().into(),
    };
    ends(frame, second, detail, mark.red());
}

/// Cut so that its first match is in view.
fn snippet(hit: &Hit, width: usize) -> Line<'static> {
    let mut texts: Vec<_> = hit.fragments.iter().map(|it| text::line(&it.text)).collect();
    if hit.fragments.len() > 1 && !hit.fragments[0].matched {
        let rest: usize = texts[1..].iter().map(|it| it.width()).sum();
        texts[0] = tail(&texts[0], width.saturating_sub(rest).max(width / 3));
    }
    let (mut line, mut whole) = (Line::default(), String::new());
    let mut matches = Vec::new();
    for (text, fragment) in texts.iter().zip(&hit.fragments) {
        matches.extend(fragment.matched.then(|| whole.len()..whole.len() + text.len()));
        whole += text;
    }
    let shown = head(&whole, width);
    let kept = if shown == whole { shown.len() } else { shown.len() - '…'.len_utf8() };
    line.extend(spans(&whole, 0..kept, &matches, Style::new().dim()));
    line.push_span(shown[kept..].to_owned().dim());
    line
}

fn header(frame: &mut Frame, area: Rect, session: &IndexedSession, is_from_index: bool) {
    let rule = Block::new().borders(Borders::BOTTOM).border_style(Style::new().dim());
    let [first, second] = inset(rule.inner(area)).layout(&Layout::vertical([Length(1), Fill(1)]));
    frame.render_widget(rule, area);
    let origin = if is_from_index { "read from the index" } else { "" };
    let title = head(&title(session), usize::from(first.width).saturating_sub(origin.len() + 1));
    ends(frame, first, title.bold().into(), origin.red());
    let key = text::line(&session.key);
    let room = usize::from(second.width).saturating_sub(key.width() + 2);
    let project = session.project.as_deref().filter(|_| room > 8).unwrap_or("");
    ends(frame, second, key.dim().into(), tail(&text::line(project), room).dim());
}

fn page(frame: &mut Frame, area: Rect, page: &mut Page) {
    let rows = page.view(inset(area).as_size());
    let rows = rows.unwrap_or_else(|error| vec![text::line(&error.to_string()).red().into()]);
    frame.render_widget(Paragraph::new(rows), inset(area));
}
