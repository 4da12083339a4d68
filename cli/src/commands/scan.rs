use crate::report::Report;
use crate::table::{
    self,
    Column::{Left, Right},
};
use crate::{Outcome, output, text};
use agentscroll::{History, Scan, Totals};
use std::io::{self, Write};

pub fn scan(history: &History, json: bool, report: &mut Report) -> Outcome {
    let scan = history.scan()?;
    report.end_progress();
    report.problems(&scan.diagnostics);
    if json {
        output::json(&scan)?;
    } else if scan.totals.sessions > 0 {
        let mut out = output::styled();
        write(&mut out, &scan)?;
        out.flush()?;
    }
    if scan.totals.sessions == 0 { report.nothing_found(history) } else { Ok(()) }
}

pub(super) fn write(out: &mut impl Write, scan: &Scan) -> io::Result<()> {
    let row = |name: &str, totals: &Totals| {
        let usage = &totals.usage;
        let cached =
            usage.cache_read.into_iter().chain(usage.cache_write).reduce(u64::saturating_add);
        let counts = [totals.sessions, totals.prompts, totals.messages].map(text::number);
        let tokens =
            [usage.input, cached, usage.output].map(|count| text::tokens(count, usage.partial));
        [name.to_owned()].into_iter().chain(counts).chain(tokens).collect::<Vec<_>>()
    };
    let mut rows: Vec<_> =
        scan.agents.iter().map(|agent| row(&agent.agent, &agent.totals)).collect();
    if rows.len() > 1 {
        rows.push(
            row("total", &scan.totals).iter().map(|cell| text::paint(text::BOLD, cell)).collect(),
        );
    }
    let numbers =
        ["SESSIONS", "PROMPTS", "MESSAGES", "INPUT", "CACHED", "OUTPUT"].map(|name| (name, Right));
    table::write(out, &[&[("AGENT", Left)][..], &numbers].concat(), rows)?;

    let totals = &scan.totals;
    let (files, size) = (text::count(totals.files, "file"), indicatif::DecimalBytes(totals.bytes));
    let mut summary = format!("{files}, {size}, read in {} ms", text::number(scan.elapsed_ms));
    if totals.oldest.is_some() {
        summary += &format!(
            "; from {} to {}",
            text::time(totals.oldest, text::DAY),
            text::time(totals.newest, text::DAY)
        );
    }
    if totals.usage.partial {
        summary += "\n+ at least: some stores do not record every model call";
    }
    writeln!(out, "\n{}", text::paint(text::DIM, summary))
}
