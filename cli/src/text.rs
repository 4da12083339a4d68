//! Text for people. Whatever comes from a store passes through `line` or `lines`.

use agentscroll::{Timestamp, Tokens};
use anstyle::{AnsiColor, Style};
use std::fmt::Display;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const MATCH: Style = AnsiColor::Yellow.on_default().bold().underline();
pub const USER: Style = AnsiColor::Green.on_default().bold();
pub const ASSISTANT: Style = AnsiColor::Blue.on_default().bold();
pub const TOOL: Style = AnsiColor::Cyan.on_default();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Control characters could drive the terminal, and these others reorder or break its lines.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn visible(text: &str, tab: char) -> String {
    let show = |c| match c {
        '\t' => tab,
        // The block of Control Pictures has the same order as the controls.
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        c if is_unsafe(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(show).collect()
}

/// The text on one line.
pub fn line(text: &str) -> String {
    text.lines().map(|line| visible(line, ' ')).collect::<Vec<_>>().join(" ")
}

pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.trim_end().lines().map(|line| visible(line, '\t'))
}

/// With commas between the thousands.
pub fn number(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}

pub fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// A dash for unknown, and a plus for a lower bound.
pub fn tokens(value: Option<u64>, partial: bool) -> String {
    value.map_or("-".to_owned(), |value| number(value) + if partial { "+" } else { "" })
}

pub fn usage(usage: &Tokens) -> String {
    let counts = [
        (usage.input, "in"),
        (usage.cache_read, "cache read"),
        (usage.cache_write, "cache write"),
        (usage.output, "out"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| count.is_some_and(|count| count > 0));
    let counts = counts.map(|(count, name)| format!("{} {name}", tokens(count, usage.partial)));
    let costs = usage.costs.iter().map(|cost| format!("{:.2} {}", cost.amount, line(&cost.unit)));
    counts.chain(costs).collect::<Vec<_>>().join(", ")
}

/// In the local time zone.
pub fn time(time: Option<Timestamp>, format: &str) -> String {
    let instant = time.and_then(|time| jiff::Timestamp::from_millisecond(time.as_millis()).ok());
    instant.map_or("-".to_owned(), |instant| {
        instant.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string()
    })
}

pub const DAY: &str = "%Y-%m-%d";
pub const MINUTE: &str = "%Y-%m-%d %H:%M";
