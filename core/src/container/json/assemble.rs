//! Turns an outline into a document, with the bulk left in the file.

use super::document::Piece;
use super::outline::Mark;
use super::{Document, Fault, Marks, Outline, Shape, Step, Stop};
use crate::container::{Input, last_object_start};
use crate::model::Span;

/// A list over this size is read element by element.
pub(crate) const LARGE: u64 = 2 << 20;

/// Neighbouring small spans share one read.
const WINDOW: u64 = 16 << 10;

pub(crate) struct Assembler<'a> {
    pub input: &'a Input,
    /// Without marks nothing is elided.
    marks: Option<&'a Marks>,
    /// A list may be cut down to its last element.
    pub abridges: bool,
    window: Vec<u8>,
    window_start: u64,
}

impl Document {
    /// The whole value, with nothing elided.
    pub(crate) fn assemble(input: &Input, outline: &Outline) -> Step<Self> {
        let mut document = Self::default();
        Assembler::new(input, None).load(outline, &Shape::Plain, &mut document)?;
        Ok(document)
    }
}

impl<'a> Assembler<'a> {
    pub(crate) fn new(input: &'a Input, marks: Option<&'a Marks>) -> Self {
        Self { input, marks, abridges: false, window: Vec::new(), window_start: 0 }
    }

    /// Makes `document` hold the value, which is then its root.
    pub(crate) fn load(
        &mut self,
        outline: &Outline,
        shape: &Shape,
        document: &mut Document,
    ) -> Step<()> {
        document.restart(self.input, 0).clear();
        document.pieces.clear();
        self.write(outline, shape, document)?;
        document.index_one(0..document.bytes.len()).map(drop).map_err(Stop::Damage)
    }

    /// Loads a value that was elided. If it is large and `shape` is a list, its children are.
    pub(crate) fn fetch(&mut self, span: Span, shape: &Shape, document: &mut Document) -> Step<()> {
        let mut outline = Outline::Stored(span);
        let marks = self.marks;
        if span.len() > LARGE && matches!(shape, Shape::List) {
            outline.open(self.input)?;
        } else {
            self.marks = None;
        }
        let outcome = self.load(&outline, shape, document);
        self.marks = marks;
        outcome
    }

    fn write(&mut self, outline: &Outline, shape: &Shape, out: &mut Document) -> Step<()> {
        let long = matches!(shape, Shape::List) && self.marks.is_some() && outline.size() > LARGE;
        let child =
            |this: &mut Self, value: &Outline, shape: &Shape, out: &mut Document| match value {
                Outline::Stored(span) if long => {
                    elide(*span, out);
                    Ok(())
                }
                _ => this.write(value, shape, out),
            };
        match outline {
            Outline::Null => out.bytes.extend(b"null"),
            Outline::Damaged(_) => return Err(Stop::Damage(Fault::Syntax)),
            Outline::Stored(span) => self.stored(*span, out)?,
            Outline::Object(members) => {
                out.bytes.push(b'{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.bytes.extend((index > 0).then_some(b','));
                    // Writing to a `Vec` cannot fail.
                    serde_json::to_writer(&mut out.bytes, key).ok();
                    out.bytes.push(b':');
                    child(self, value, shape.member(key), out)?;
                }
                out.bytes.push(b'}');
            }
            Outline::Array(elements) => {
                out.bytes.push(b'[');
                let dropped = if self.abridges && matches!(shape, Shape::List) {
                    elements.len().saturating_sub(1)
                } else {
                    0
                };
                // Elements that only a comma parts in the file are copied in one go.
                let joins = !long && self.marks.is_some();
                let adjacent = |a: &Outline, b: &Outline| {
                    joins && run(a, b).is_some_and(|both| both.len() == a.size() + 1 + b.size())
                };
                for (index, values) in elements[dropped..].chunk_by(adjacent).enumerate() {
                    out.bytes.extend((index > 0).then_some(b','));
                    match run(&values[0], &values[values.len() - 1]) {
                        Some(span) => child(self, &Outline::Stored(span), shape.element(), out)?,
                        None => child(self, &values[0], shape.element(), out)?,
                    }
                }
                out.bytes.push(b']');
            }
        }
        Ok(())
    }

    fn stored(&mut self, span: Span, out: &mut Document) -> Step<()> {
        let mut start = span.start;
        for &(marked, mark) in self.marks.map_or(&[][..], |marks| marks.within(span)) {
            let last = match mark {
                Mark::List if self.abridges => self.last_element(marked),
                _ => None,
            };
            if matches!(mark, Mark::List) && last.is_none() && marked.len() <= LARGE {
                continue;
            }
            self.copy(Span { start, end: marked.start }, out)?;
            match (mark, last) {
                (Mark::Aside, _) => elide(marked, out),
                (Mark::List, Some(last)) => {
                    out.bytes.push(b'[');
                    self.copy(last, out)?;
                    out.bytes.push(b']');
                }
                (Mark::List, None) => match Outline::Stored(marked).open(self.input)? {
                    Outline::Stored(_) => return Err(Stop::Damage(Fault::Syntax)),
                    open => self.write(open, &Shape::List, out)?,
                },
            }
            start = marked.end.min(span.end);
        }
        self.copy(Span { start, end: span.end }, out)
    }

    fn last_element(&self, list: Span) -> Option<Span> {
        let inside = Span { start: list.start + 1, end: list.end - 1 };
        Some(Span {
            start: inside.end - last_object_start(self.input.backwards(inside))?,
            ..inside
        })
    }

    fn copy(&mut self, span: Span, out: &mut Document) -> Step<()> {
        if span.len() == 0 {
            return Ok(());
        }
        let size = out.bytes.len() as u64 + span.len();
        if size > out.bytes.capacity() as u64 {
            self.input.control.limits.admit(size).map_err(Stop::Damage)?;
        }
        out.pieces.push(Piece { at: out.bytes.len(), source: span, elided: false });
        if span.start < self.window_start || span.end > self.window_start + self.window.len() as u64
        {
            if span.len() > WINDOW / 4 {
                return Ok(self.input.append(span, &mut out.bytes)?);
            }
            let end = (span.start + WINDOW).min(self.input.size).max(span.end);
            self.window.clear();
            self.window_start = span.start;
            self.input.append(Span { start: span.start, end }, &mut self.window)?;
        }
        let start = (span.start - self.window_start) as usize;
        out.bytes.extend_from_slice(&self.window[start..][..span.len() as usize]);
        Ok(())
    }
}

/// From the start of one stored value to the end of another.
fn run(first: &Outline, last: &Outline) -> Option<Span> {
    match (first, last) {
        (Outline::Stored(first), Outline::Stored(last)) if first.start <= last.start => {
            Some(Span { start: first.start, end: last.end })
        }
        _ => None,
    }
}

fn elide(source: Span, out: &mut Document) {
    out.pieces.push(Piece { at: out.bytes.len(), source, elided: true });
    out.bytes.extend(b"null");
}
