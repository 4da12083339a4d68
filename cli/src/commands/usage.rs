use crate::report::Report;
use crate::table::{
    self,
    Column::{self, Right},
};
use crate::{Outcome, output, text};
use agentscroll::{GroupBy, History, Prices, UsageReport, UsageTotals};
use std::io::{self, Write};
use std::path::Path;

pub fn usage(
    history: &History,
    by: GroupBy,
    prices: Option<&Path>,
    json: bool,
    report: &mut Report,
) -> Outcome {
    let usage = history.usage(by, &read_prices(prices)?)?;
    report.end_progress();
    report.problems(&usage.diagnostics);
    if json {
        output::json(&usage)?;
    } else if !usage.groups.is_empty() {
        let mut out = output::styled();
        write(&mut out, &usage, prices)?;
        out.flush()?;
    }
    if !usage.groups.is_empty() {
        Ok(())
    } else if history.scan()?.totals.sessions == 0 {
        report.nothing_found(history)
    } else {
        Ok(writeln!(io::stderr(), "These sessions record no usage.")?)
    }
}

pub(super) fn read_prices(file: Option<&Path>) -> agentscroll::Result<Prices> {
    file.map_or(Ok(Prices::new()), Prices::from_file)
}

fn write(out: &mut impl Write, report: &UsageReport, prices: Option<&Path>) -> io::Result<()> {
    let row = |name: &str, totals: &UsageTotals| {
        let usage = &totals.usage;
        let counts = [usage.input, usage.cache_read, usage.cache_write, usage.output];
        let mark = if usage.partial { "+" } else { " " };
        let counts = counts.map(|count| count.map_or("- ".to_owned(), |it| short(it) + mark));
        let is_bound = usage.partial || !totals.unpriced_models.is_empty();
        let estimate = match totals.estimated_cost {
            Some(cost) => dollars(cost) + if is_bound { "+" } else { " " },
            None if totals.unpriced_models.is_empty() => "- ".to_owned(),
            None => "no price ".to_owned(),
        };
        let recorded = usage.costs.iter().find(|cost| cost.unit == "USD");
        let recorded = recorded.map_or("-".to_owned(), |cost| dollars(cost.amount));
        [&[text::line(name)][..], &counts, &[estimate, recorded]].concat()
    };
    let groups = report.groups.iter();
    let mut rows: Vec<_> =
        groups.map(|it| row(it.key.as_deref().unwrap_or("(unknown)"), &it.totals)).collect();
    let totals = &report.totals;
    if rows.len() > 1 {
        rows.push(row("total", totals).iter().map(|cell| text::paint(text::BOLD, cell)).collect());
    }
    let first = report.by.as_str().to_uppercase();
    let kind = if report.by == GroupBy::Project { Column::Path } else { Column::Flexible };
    let numbers = ["INPUT ", "READ ", "WRITE ", "OUTPUT ", "ESTIMATE ", "RECORDED"];
    table::write(out, &[&[(&*first, kind)][..], &numbers.map(|it| (it, Right))].concat(), rows)?;

    let own = prices.map_or(String::new(), |file| format!("{}, then ", file.display()));
    let (source, date) = (&report.prices_source, &report.prices_date);
    let mut notes = vec![
        "READ and WRITE are cached input. RECORDED is what the agents say they spent.".to_owned(),
        format!("ESTIMATE is at list prices, from {own}{source} of {date}."),
    ];
    let others = totals.usage.costs.iter().filter(|cost| cost.unit != "USD");
    let others: Vec<_> = others.map(|cost| format!("{:.2} {}", cost.amount, cost.unit)).collect();
    if !others.is_empty() {
        notes.push(format!("Also recorded: {}.", others.join(", ")));
    }
    if totals.usage.partial || !totals.unpriced_models.is_empty() {
        notes.push("+ at least: some calls are not recorded, or have no price.".to_owned());
    }
    if !totals.unpriced_models.is_empty() {
        let models = totals.unpriced_models.join(", ");
        notes.push(format!("No price for {models}; --prices FILE adds prices."));
    }
    writeln!(out)?;
    let mut lines = notes.iter().flat_map(|note| wrap(&text::line(note)));
    lines.try_for_each(|line| writeln!(out, "{}", text::paint(text::DIM, line)))
}

/// Millions and billions are rounded, so that a row fits a terminal.
fn short(count: u64) -> String {
    let units = [(999_950_000, 1e9, 'B'), (1_000_000, 1e6, 'M')];
    match units.into_iter().find(|(least, ..)| count >= *least) {
        Some((_, size, unit)) => format!("{:.1}{unit}", count as f64 / size),
        None => text::number(count),
    }
}

fn dollars(amount: f64) -> String {
    match (amount * 100.0).round() as u64 {
        0 if amount > 0.0 => "<$0.01".to_owned(),
        cents => format!("${}.{:02}", text::number(cents / 100), cents % 100),
    }
}

fn wrap(note: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in note.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < 80 => line.extend([" ", word]),
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
