//! Aligned columns.

use crate::text::{BOLD, paint};
use console::{Alignment, Term, measure_text_width, pad_str, truncate_str};
use std::io::{self, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Left,
    Right,
    /// On the left, and cut short if the terminal is narrow.
    Flexible,
}

const GAP: usize = 2;

pub fn write(
    out: &mut impl Write,
    columns: &[(&str, Column)],
    rows: Vec<Vec<String>>,
) -> io::Result<()> {
    let mut rows = rows;
    rows.insert(0, columns.iter().map(|(name, _)| paint(BOLD, name)).collect());
    let widest =
        |index: usize| rows.iter().map(|row| measure_text_width(&row[index])).max().unwrap_or(0);
    let mut widths: Vec<_> = (0..columns.len()).map(widest).collect();
    let room = Term::stdout().size_checked().map_or(usize::MAX, |(_, width)| usize::from(width));
    while widths.iter().sum::<usize>() + GAP * (widths.len() - 1) > room {
        let flexible = widths
            .iter_mut()
            .zip(columns)
            .filter(|(width, (_, kind))| *kind == Column::Flexible && **width > 8);
        let Some(width) = flexible.map(|(width, _)| width).max() else { break };
        *width -= 1;
    }
    for row in &rows {
        let cell = |((text, width), (_, kind)): ((&String, &usize), &(&str, Column))| {
            let text = if measure_text_width(text) > *width {
                truncate_str(text, *width, "…")
            } else {
                text.into()
            };
            pad_str(
                &text,
                *width,
                if *kind == Column::Right { Alignment::Right } else { Alignment::Left },
                None,
            )
            .into_owned()
        };
        let cells: Vec<_> = row.iter().zip(&widths).zip(columns).map(cell).collect();
        writeln!(out, "{}", cells.join(&" ".repeat(GAP)).trim_end())?;
    }
    Ok(())
}
