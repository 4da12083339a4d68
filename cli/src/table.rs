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
    /// The same, but its end is kept.
    Path,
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
        let flexible = widths.iter_mut().zip(columns).filter(|(width, (_, kind))| {
            matches!(kind, Column::Flexible | Column::Path) && **width > 8
        });
        let Some(width) = flexible.map(|(width, _)| width).max() else { break };
        *width -= 1;
    }
    for row in &rows {
        let cell = |((text, width), (_, kind)): ((&String, &usize), &(&str, Column))| {
            let text = if measure_text_width(text) <= *width {
                text.into()
            } else if *kind == Column::Path {
                let mut ends = text.char_indices().map(|(start, _)| &text[start..]);
                format!("…{}", ends.find(|end| measure_text_width(end) < *width).unwrap_or(""))
                    .into()
            } else {
                truncate_str(text, *width, "…")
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
