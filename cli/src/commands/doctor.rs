use crate::report::{self, Report};
use crate::table::{
    self,
    Column::{Left, Right},
};
use crate::text::{self, BOLD, paint};
use crate::{Outcome, output};
use agentscroll::{Diagnostic, History, Location};
use std::io::{self, Write};

pub fn doctor(history: &History, json: bool, report: &mut Report) -> Outcome {
    let diagnosis = history.diagnose()?;
    report.end_progress();
    report.silent = true;
    report.problems(&diagnosis.scan.diagnostics);
    if json {
        return output::json(&diagnosis);
    }
    let mut out = output::styled();
    let (present, absent): (Vec<_>, Vec<_>) =
        diagnosis.locations.iter().partition(|location| location.exists);
    if !absent.is_empty() {
        writeln!(
            out,
            "{}\n{}\n",
            paint(BOLD, "Looked for, and not there"),
            paint(text::DIM, report::places(absent))
        )?;
    }
    if diagnosis.scan.totals.files == 0 {
        writeln!(
            out,
            "No history found. `--home DIR` reads another home, and `--root DIR` adds a folder.\n"
        )?;
    }
    if !present.is_empty() {
        let row = |location: &Location| {
            let agent = location.agent.clone().unwrap_or("-".to_owned());
            let mut place = text::line(&location.path.to_string_lossy());
            if location.passed_over > 0 {
                place += &paint(
                    text::DIM,
                    format!(" ({} passed over)", text::number(location.passed_over)),
                );
            }
            vec![agent, text::number(location.files), place]
        };
        table::write(
            &mut out,
            &[("AGENT", Left), ("FILES", Right), ("PLACE", Left)],
            present.into_iter().map(row).collect(),
        )?;
        writeln!(out)?;
    }
    if diagnosis.scan.totals.files > 0 {
        super::scan::write(&mut out, &diagnosis.scan)?;
        writeln!(out)?;
    }
    section(&mut out, "Unknown records and repairs", &diagnosis.notes)?;
    section(&mut out, "Problems", &diagnosis.scan.diagnostics)?;
    Ok(out.flush()?)
}

fn section(out: &mut impl Write, name: &str, diagnostics: &[Diagnostic]) -> io::Result<()> {
    writeln!(out, "{}{}", paint(BOLD, name), if diagnostics.is_empty() { ": none" } else { "" })?;
    diagnostics
        .iter()
        .try_for_each(|diagnostic| writeln!(out, "  {}", report::describe(diagnostic)))
}
