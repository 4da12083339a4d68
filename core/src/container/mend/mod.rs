//! Finds what is sound in a damaged JSON document.
//!
//! Each member and element is checked. After one that fails, reading goes on at the first place
//! that is indented as its siblings are, or from which the rest closes just the open containers.

mod resume;

use super::Input;
use super::json::{Document, Fault, LARGE, Outline, Step, Stop, Walker};
use crate::model::{Diagnostic, Result, Span};

/// Values that lie deeper are kept or lost whole.
const DEPTH: usize = 6;

/// A container whose end has not been met.
struct Open {
    key: Box<str>,
    start: u64,
    value: Outline,
    /// What its children begin with. See [`Mender::seam_at`].
    seam: Vec<u8>,
    /// The seam is that of a sound child.
    is_sure: bool,
}

impl Open {
    fn closer(&self) -> u8 {
        if matches!(self.value, Outline::Array(_)) { b']' } else { b'}' }
    }

    fn add(&mut self, key: Box<str>, child: Outline) {
        match &mut self.value {
            Outline::Object(members) => members.push((key, child)),
            Outline::Array(elements) => elements.push(child),
            _ => {}
        }
    }
}

struct Mender<'a> {
    walker: Walker<'a>,
    document: Document,
    open: Vec<Open>,
    /// The keys of arrays whose objects are opened too.
    nests: &'a [&'a str],
    /// Where the latest child began, and whether it is whole.
    child: (u64, bool),
    /// Where the container began that was closed last.
    closed: u64,
    damage: Vec<Diagnostic>,
    /// The bytes that searches may still pass over, which keeps the work linear.
    budget: u64,
}

impl Outline {
    /// The document without its damaged members and elements, and a diagnostic for each of those.
    /// Objects and their arrays are open; the elements are so only under the keys in `nests`.
    pub(crate) fn mend(
        input: &Input,
        span: Span,
        nests: &[&str],
    ) -> Result<(Self, Vec<Diagnostic>)> {
        let mut mender = Mender {
            walker: Walker::new(input, span),
            document: Document::default(),
            open: Vec::new(),
            nests,
            child: (span.start, false),
            closed: span.start,
            damage: Vec::new(),
            budget: 64 * span.len() + (1 << 20),
        };
        mender.run()?;
        while mender.open.len() > 1 {
            mender.close();
        }
        Ok((mender.open.pop().map(|root| root.value).unwrap_or_default(), mender.damage))
    }
}

impl Document {
    /// A whole file, or what is sound in it and what is not.
    pub(crate) fn mended(input: &Input) -> Result<(Option<Self>, Vec<Diagnostic>)> {
        let fault = match Self::parse_at(input.read_all()?, input, 0) {
            Ok(document) => {
                let damage = document.take_notes();
                return Ok((Some(document), damage));
            }
            Err(fault) => fault,
        };
        let input = input.unpacked()?;
        let (outline, mut damage) = Outline::mend(&input, Span { start: 0, end: input.size }, &[])?;
        if damage.is_empty() {
            damage.push(fault.diagnostic(true).at(input.path(), Some(0)));
        }
        Ok((sound(Self::assemble(&input, &outline))?.filter(|_| outline.has_bytes()), damage))
    }
}

/// Absent where the step met damage.
fn sound<T>(step: Step<T>) -> Result<Option<T>> {
    match step {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Damage(_)) => Ok(None),
        Err(Stop::Failed(error)) => Err(error),
    }
}

impl Mender<'_> {
    fn run(&mut self) -> Result<()> {
        let Some(first) = self.walker.gap(drop)? else { return Ok(()) };
        if !matches!(first, b'{' | b'[') {
            self.report(Fault::Syntax, self.walker.offset());
        }
        // A note or a code fence above the document need not cost it.
        if !matches!(first, b'{' | b'[' | b'"') && !self.walker.find(b"\n{")? {
            return Ok(());
        }
        let first = self.walker.gap(drop)?.unwrap_or_default();
        self.enter(Box::default(), first);
        loop {
            let fault = match self.step() {
                Ok(true) => continue,
                Ok(false) => match self.walker.gap(drop)? {
                    None => return Ok(()),
                    Some(next) => {
                        self.report(Fault::Syntax, self.walker.offset());
                        // Brackets that were left of a damaged element may have closed it too soon.
                        if next == b'{' || !self.reopen()? {
                            return Ok(());
                        }
                        continue;
                    }
                },
                Err(Stop::Damage(fault)) => fault,
                Err(Stop::Failed(error)) => return Err(error),
            };
            // A string that has lost a quote ends inside what follows it, so only a container that
            // lacks its comma is beyond doubt.
            let (start, is_whole) = self.child;
            let is_sure = is_whole && fault != Fault::Torn && b"{}]".contains(&self.byte_at(start));
            let place = if is_sure { self.walker.offset() } else { start };
            let from = place + u64::from(!is_sure);
            if self.resume(from, fault)? {
                self.report(Fault::Syntax, place);
            } else if fault == Fault::Torn {
                // Unless it is cut just there, the object that ends it has lost a brace.
                let place =
                    if is_whole && self.byte_at(start) == b'}' { self.hoist() } else { place };
                self.report(fault, place.min(self.walker.end()));
                return Ok(());
            } else {
                self.report(fault, place);
                return Ok(());
            }
        }
    }

    fn report(&mut self, fault: Fault, offset: u64) {
        self.damage.push(fault.diagnostic(true).at(self.walker.input.path(), Some(offset)));
    }

    fn enter(&mut self, key: Box<str>, first: u8) {
        let start = self.walker.offset();
        let value =
            if first == b'[' { Outline::Array(Vec::new()) } else { Outline::Object(Vec::new()) };
        self.open.push(Open { key, start, value, seam: Vec::new(), is_sure: false });
        self.walker.seek(start + u64::from(first != b'"'));
        self.child = (start, false);
    }

    fn close(&mut self) {
        if let Some((child, parent)) = self.open.pop().zip(self.open.last_mut()) {
            self.closed = child.start;
            parent.add(child.key, child.value);
        }
    }

    /// Reads a child, or a closing bracket. False after the last one.
    fn step(&mut self) -> Step<bool> {
        let (depth, closer) = (self.open.len(), self.open.last().map_or(0, Open::closer));
        if self.walker.take(closer)? {
            self.child = (self.walker.offset() - 1, true);
            if depth > 1 {
                self.close();
            }
            return Ok(depth > 1);
        }
        if self.child.1 {
            self.walker.require(b',')?;
            // A string in an array may be what is left of an object.
            let Open { seam, is_sure, .. } = &self.open[depth - 1];
            self.open[depth - 1].is_sure = !seam.is_empty()
                && (*is_sure || closer == b'}' || self.byte_at(self.child.0) != b'"');
        }
        self.child = (self.walker.offset(), false);
        self.walker.peek()?;
        self.child.0 = self.walker.offset();
        if !self.open[depth - 1].is_sure {
            self.open[depth - 1].seam = self.seam_at(self.child.0, closer)?;
        }
        let key = if closer == b'}' { self.key()? } else { Box::default() };
        let first = self.walker.peek()?;
        let opens = closer == b'}' || self.nests.contains(&&*self.open[depth - 1].key);
        if opens && depth < DEPTH && matches!(first, b'{' | b'[') {
            self.open[depth - 1].is_sure = true;
            self.enter(key, first);
        } else {
            let span = self.value()?;
            self.open[depth - 1].add(key, Outline::Stored(span));
            self.child.1 = true;
        }
        Ok(true)
    }

    fn key(&mut self) -> Step<Box<str>> {
        if self.walker.peek()? != b'"' {
            return Err(Stop::Damage(Fault::Syntax));
        }
        // The walker takes a line break in a string for the end of the input.
        let small = self.walker.small(&mut self.document);
        if matches!(small, Err(Stop::Damage(_))) && self.walker.offset() < self.walker.end() {
            return Err(Stop::Damage(Fault::Syntax));
        }
        small?;
        self.walker.require(b':')?;
        Ok(self.document.root().as_str().unwrap_or_default().into())
    }

    /// Passes over a value and checks it, in a window that grows, so that damage is met where it is.
    fn value(&mut self) -> Step<Span> {
        let (input, start, end) = (self.walker.input, self.walker.offset(), self.walker.end());
        for size in (4..).map(|step| 1 << (2 * step)).take_while(|size| *size <= 2 * LARGE) {
            let window = Span { start, end: end.min(start + size) };
            let bytes = self.document.restart(input, start);
            bytes.clear();
            input.append(window, bytes)?;
            self.budget = self.budget.saturating_sub(window.len() / 16);
            let mut is_whole = false;
            let outcome = self.document.index_all(0..window.len() as usize, |_| is_whole = true);
            let value = is_whole.then(|| self.document.root());
            // At the edge, a number may have lost digits.
            match (value.filter(|it| !it.is_number() || it.span().end < window.end), outcome) {
                (Some(value), _) => {
                    self.walker.seek(value.span().end);
                    return Ok(value.span());
                }
                (None, Err((_, Fault::Syntax))) => return Err(Stop::Damage(Fault::Syntax)),
                (None, Ok(()) | Err((_, Fault::Torn))) if window.end < end => {}
                (None, Ok(()) | Err((_, Fault::Torn))) => return Err(Stop::Damage(Fault::Torn)),
                (None, Err(_)) => break,
            }
        }
        // Too large or too deep to check here. Whoever loads it finds out.
        self.skip()
    }

    fn skip(&mut self) -> Step<Span> {
        let start = self.walker.offset();
        let skipped = self.walker.skip();
        self.budget = self.budget.saturating_sub((self.walker.offset() - start) / 4);
        skipped
    }

    /// The line break and indentation before the child at `start`, with its first byte. Without
    /// indentation, an element's brace and first key.
    fn seam_at(&self, start: u64, closer: u8) -> Result<Vec<u8>> {
        let (from, mut around) = (start.saturating_sub(48), Vec::new());
        let span = Span { start: from, end: self.walker.end().min(start + 48) };
        self.walker.input.append(span, &mut around)?;
        let (before, after) = around.split_at((start - from) as usize);
        let blanks = &before[before.trim_ascii_end().len()..];
        let first = if closer == b'}' { b'"' } else { b'{' };
        let seam = match (memchr::memrchr(b'\n', blanks), after) {
            (Some(at), _) if at + 1 < blanks.len() => [&blanks[at..], &[first]].concat(),
            (_, [b'{', b'"', ..]) => {
                after.split_inclusive(|it| *it == b':').take(1).flatten().copied().collect()
            }
            _ => Vec::new(),
        };
        Ok(seam)
    }

    fn byte_at(&self, offset: u64) -> u8 {
        let mut byte = [0];
        self.walker.input.read_at(offset, &mut byte).ok();
        byte[0]
    }

    /// Takes back the latest child if it ran into the place where reading goes on, or is only a
    /// string that was left of an object.
    fn drop_overrun(&mut self, resumed: u64) {
        let (is_whole, first) = (self.child.1, self.byte_at(self.child.0));
        let overruns = |it: &Outline| matches!(it, Outline::Stored(span) if span.end > resumed);
        match self.open.last_mut().filter(|_| is_whole).map(|open| &mut open.value) {
            Some(Outline::Object(members)) => drop(members.pop_if(|(_, it)| overruns(it))),
            Some(Outline::Array(elements)) => {
                drop(elements.pop_if(|it| overruns(it) || first == b'"'))
            }
            _ => {}
        }
    }

    /// Opens the document's last array again, and moves to the next child.
    fn reopen(&mut self) -> Result<bool> {
        let start = self.walker.offset();
        if let Outline::Object(members) = &mut self.open[0].value
            // The last looks empty if those brackets were left of its first element.
            && let is_empty = matches!(members.last(), Some((_, Outline::Array(all))) if all.is_empty())
            && let Some(at) = members.iter().rposition(|(_, it)| is_empty || is_list(it))
        {
            let (key, value) = members.remove(at);
            self.open.push(Open { key, start, value, seam: Vec::new(), is_sure: false });
        }
        self.child = (start, false);
        self.resume(start, Fault::Syntax)
    }

    /// An object that has lost its closing brace takes in the members after it, up to the end of
    /// the document. If a list is among them, they go back. Gives the place to report.
    fn hoist(&mut self) -> u64 {
        let Some(Open { value: Outline::Object(members), .. }) = self.open.last() else {
            return self.child.0;
        };
        let Some((_, Outline::Object(taken))) = members.last() else { return self.child.0 };
        if !taken.iter().any(|(_, value)| is_list(value)) {
            return self.closed;
        }
        let is_new = |(key, _): &&(Box<str>, Outline)| self.open[0].value.member(key).is_none();
        let taken: Vec<_> = taken.iter().take(256).filter(is_new).cloned().collect();
        taken.into_iter().for_each(|(key, value)| self.open[0].add(key, value));
        self.report(Fault::Syntax, self.closed);
        self.child.0
    }
}

fn is_list(outline: &Outline) -> bool {
    matches!(outline, Outline::Array(elements) if !elements.is_empty())
}
