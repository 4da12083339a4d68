//! Text measured in the terminal's cells.

use ratatui::style::Style;
use ratatui::text::Span;
use std::ops::Range;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub const MATCH: Style = Style::new().yellow().bold().underlined().not_dim();

/// The rows of a line, broken after a space where there is one. There is always a row.
pub fn wrap(text: &str, width: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    // The last place to break, and the cells before it.
    let mut gap = None;
    for (at, grapheme) in text.grapheme_indices(true) {
        // One space may hang over the edge, so that the next row does not start with it.
        while used + grapheme.width() > width + usize::from(grapheme == " ") && at > start {
            let (end, cells) = gap.take().unwrap_or((at, used));
            rows.push(start..end);
            (start, used) = (end, used - cells);
        }
        used += grapheme.width();
        if grapheme == " " {
            gap = Some((at + 1, used));
        }
    }
    rows.push(start..text.len());
    rows
}

/// The start of the text, with an ellipsis if it is not all.
pub fn head(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    fitting(text.graphemes(true), width).chain(["…"]).collect()
}

/// The end of the text, likewise.
pub fn tail(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let bytes: usize = fitting(text.graphemes(true).rev(), width).map(str::len).sum();
    format!("…{}", &text[text.len() - bytes..])
}

fn fitting<'a>(all: impl Iterator<Item = &'a str>, width: usize) -> impl Iterator<Item = &'a str> {
    let mut used = 0;
    all.take_while(move |grapheme| {
        used += grapheme.width();
        used < width
    })
}

/// A piece of the text in a style, with the matches that lie in it standing out.
pub fn spans(
    text: &str,
    piece: Range<usize>,
    matches: &[Range<usize>],
    style: Style,
) -> Vec<Span<'static>> {
    let (mut spans, mut done) = (Vec::new(), piece.start);
    let mut add = |end: usize, style| {
        let end = end.clamp(done, piece.end);
        spans.extend((end > done).then(|| Span::styled(text[done..end].to_owned(), style)));
        done = end;
    };
    for found in matches {
        add(found.start, style);
        add(found.end, MATCH);
    }
    add(piece.end, style);
    spans
}
