//! A conversation to scroll through. Its lines wait in a file, and only those in view are read.

use super::wrap::{spans, wrap};
use crate::commands::transcript::Sheet;
use crate::text;
use agentscroll::Query;
use ratatui::layout::Size;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use tempfile::SpooledTempFile;

/// Beyond this it moves to a private file that has no name.
const IN_MEMORY: usize = 4 << 20;
/// A longer line is stored as several, so that wrapping one is quick.
const LONGEST: usize = 8 << 10;
/// Further matches are highlighted, but cannot be jumped to.
const MARKS: usize = 100_000;

const STYLES: [(anstyle::Style, Style); 7] = [
    (anstyle::Style::new(), Style::new()),
    (text::BOLD, Style::new().bold()),
    (text::DIM, Style::new().dim()),
    (text::ERROR, Style::new().red()),
    (text::USER, Style::new().green().bold()),
    (text::ASSISTANT, Style::new().blue().bold()),
    (text::TOOL, Style::new().cyan()),
];

/// Writes a page. A line is its indent, its style, its text, a tab and its note, with their size
/// before and after, so that the file can be walked both ways without a table.
pub struct Draft {
    file: BufWriter<SpooledTempFile>,
    len: u64,
    query: Query,
    marks: Vec<u64>,
    anchor: Option<u64>,
}

impl Sheet for Draft {
    fn line(
        &mut self,
        indent: u8,
        style: anstyle::Style,
        text: &str,
        note: &str,
    ) -> io::Result<()> {
        if self.len == 0 && text.is_empty() {
            return Ok(());
        }
        let style = STYLES.iter().position(|(ours, _)| *ours == style).unwrap_or(0) as u8;
        let text = text.replace('\t', "    ");
        let (mut rest, note) = (text.as_str(), &note[..note.floor_char_boundary(LONGEST)]);
        loop {
            let most = rest.floor_char_boundary(LONGEST);
            let space = rest[..most].rfind(' ').filter(|_| most < rest.len());
            let piece;
            (piece, rest) = rest.split_at(space.map_or(most, |space| space + 1));
            if self.marks.len() < MARKS && !self.query.highlight(piece).is_empty() {
                self.marks.push(self.len);
            }
            let body = [&[indent, style][..], piece.as_bytes(), b"\t", note.as_bytes()].concat();
            let size = (body.len() as u16).to_le_bytes();
            self.file.write_all(&[&size[..], &body, &size].concat())?;
            self.len += body.len() as u64 + 4;
            if rest.is_empty() {
                return Ok(());
            }
        }
    }
}

impl Draft {
    pub fn new(query: Query) -> Self {
        let file = BufWriter::new(SpooledTempFile::new(IN_MEMORY));
        Self { file, len: 0, query, marks: Vec::new(), anchor: None }
    }

    pub fn end(&self) -> u64 {
        self.len
    }

    /// The page opens at the first match since an earlier `end`, or else at that place.
    pub fn open_from(&mut self, start: u64) {
        self.anchor = self.marks.iter().copied().find(|mark| *mark >= start).or(Some(start));
    }

    pub fn finish(self) -> io::Result<Page> {
        let Self { file, len, query, marks, anchor } = self;
        let (file, anchor) = (file.into_inner()?, anchor.or(marks.first().copied()));
        Ok(Page { file, len, query, marks, anchor, top: (0, 0), bottom: 0, size: Size::ZERO })
    }
}

pub struct Page {
    file: SpooledTempFile,
    len: u64,
    query: Query,
    /// The lines that have a match.
    marks: Vec<u64>,
    /// The line that stays in view, at any size, until the reader scrolls.
    anchor: Option<u64>,
    /// The first line in view, and how many of its rows are above the view.
    top: (u64, usize),
    /// The end of the last line in view.
    bottom: u64,
    size: Size,
}

/// A line at the present width.
struct Wrapped {
    rows: Vec<Line<'static>>,
    /// The row of its first match.
    matched: usize,
    next: u64,
}

impl Page {
    /// The rows in view.
    pub fn view(&mut self, size: Size) -> io::Result<Vec<Line<'static>>> {
        self.size = size;
        let height = usize::from(size.height);
        if let Some(anchor) = self.anchor.filter(|anchor| *anchor < self.len) {
            self.top = (anchor, self.line(anchor)?.matched);
            self.up(height / 3)?;
        }
        let rows = self.rows()?;
        self.up(height - rows.len())?;
        if rows.len() < height { self.rows() } else { Ok(rows) }
    }

    pub fn scroll(&mut self, rows: isize) -> io::Result<()> {
        self.anchor = None;
        if rows < 0 {
            return self.up(rows.unsigned_abs());
        }
        self.top.1 += rows.unsigned_abs();
        while self.top.0 < self.len {
            let line = self.line(self.top.0)?;
            let Some(left) = self.top.1.checked_sub(line.rows.len()) else { return Ok(()) };
            self.top = (line.next, left);
        }
        self.top.1 = 0;
        Ok(())
    }

    pub fn jump(&mut self, to_end: bool) {
        (self.anchor, self.top) = (None, (if to_end { self.len } else { 0 }, 0));
    }

    /// Goes to the next match or the one before, and round at the ends.
    pub fn find(&mut self, forward: bool) {
        let mark = if forward {
            let from = self.anchor.map_or(self.top.0, |anchor| anchor + 1);
            self.marks.iter().find(|mark| **mark >= from).or(self.marks.first())
        } else {
            let until = self.anchor.unwrap_or(self.bottom);
            self.marks.iter().rfind(|mark| **mark < until).or(self.marks.last())
        };
        self.anchor = mark.copied().or(self.anchor);
    }

    /// Such as `match 2 of 5 · 40%`.
    pub fn position(&self) -> String {
        let percent = (self.bottom * 100).checked_div(self.len).unwrap_or(100);
        match self.anchor.and_then(|anchor| self.marks.binary_search(&anchor).ok()) {
            Some(before) => format!("match {} of {} · {percent}%", before + 1, self.marks.len()),
            None => format!("{percent}%"),
        }
    }

    fn rows(&mut self) -> io::Result<Vec<Line<'static>>> {
        let (mut rows, mut above) = (Vec::new(), self.top.1);
        self.bottom = self.top.0;
        while rows.len() < usize::from(self.size.height) && self.bottom < self.len {
            let line = self.line(self.bottom)?;
            let hidden = std::mem::take(&mut above).min(line.rows.len() - 1);
            rows.extend(line.rows.into_iter().skip(hidden));
            self.bottom = line.next;
        }
        rows.truncate(self.size.height.into());
        Ok(rows)
    }

    fn up(&mut self, mut rows: usize) -> io::Result<()> {
        while rows > self.top.1 && self.top.0 > 0 {
            rows -= self.top.1;
            let start = self.top.0 - self.size_at(self.top.0 - 2)? as u64 - 4;
            self.top = (start, self.line(start)?.rows.len());
        }
        self.top.1 = self.top.1.saturating_sub(rows);
        Ok(())
    }

    fn size_at(&mut self, offset: u64) -> io::Result<usize> {
        let mut size = [0; 2];
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut size)?;
        Ok(u16::from_le_bytes(size).into())
    }

    fn line(&mut self, offset: u64) -> io::Result<Wrapped> {
        let mut body = vec![0; self.size_at(offset)?];
        self.file.read_exact(&mut body)?;
        let (indent, style) = (usize::from(body[0]), STYLES[usize::from(body[1])].1);
        let stored = String::from_utf8_lossy(&body[2..]);
        let (text, note) = stored.split_once('\t').unwrap_or_default();
        let matches = self.query.highlight(text);
        let width = usize::from(self.size.width).saturating_sub(indent);
        // Further rows start under the text of an indented line, or of a list's item.
        let hang = (text.len() - text.trim_start_matches([' ', '-', '*']).len()).min(width / 4);
        let hang = text[..hang].rfind(' ').map_or(0, |space| space + 1);
        let mut pieces = wrap(&text[hang..], width - hang);
        pieces.iter_mut().for_each(|piece| *piece = piece.start + hang..piece.end + hang);
        pieces[0].start = 0;
        let first = matches.first().map_or(0, |found| found.start);
        let matched = pieces.iter().position(|piece| piece.contains(&first)).unwrap_or(0);
        let row = |piece: std::ops::Range<usize>| {
            let mut row =
                Line::from(" ".repeat(if piece.start > 0 { indent + hang } else { indent }));
            let has_note = piece.end == text.len() && !note.is_empty();
            row.extend(spans(text, piece, &matches, style));
            row.extend(has_note.then(|| Span::styled(format!(" {note}"), Style::new().dim())));
            row
        };
        let rows = pieces.into_iter().map(row).collect();
        Ok(Wrapped { rows, matched, next: offset + body.len() as u64 + 4 })
    }
}
