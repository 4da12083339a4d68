//! JSON documents whose bulk is in arrays, read element by element, and records read again by span.

use super::Sink;
use crate::container::Input;
use crate::container::json::{
    Assembler, Checker, Document, Fault, Json, Native, Outline, Shape, Step, Stop, Walker,
};
use crate::model::{Diagnostic, Result, Span};

/// A document without the elements of its long arrays, which stay in the file.
pub(crate) struct Listed {
    pub input: Input,
    head: Document,
    lists: Vec<(&'static str, Vec<Span>)>,
    damage: Vec<Diagnostic>,
}

impl Listed {
    /// `ways` lead to the long arrays: `messages`, `journal.entries`, or `` if the document is one.
    /// Of a damaged document, what is sound is kept.
    pub(crate) fn open(input: &Input, ways: &[&'static str]) -> Result<Self> {
        let input = input.unpacked()?;
        Self::within(&input, Span { start: 0, end: input.size }, ways)
    }

    /// The same for one line of an input that is `unpacked`.
    pub(crate) fn within(input: &Input, span: Span, ways: &[&'static str]) -> Result<Self> {
        let lists = ways.iter().map(|way| (*way, Vec::new())).collect();
        let mut this =
            Self { input: input.clone(), head: Document::default(), lists, damage: Vec::new() };
        let mut walker = Walker::new(input, span);
        let mut outline = Outline::Null;
        walker.gap(drop)?;
        match this.walk(&mut walker, "", &mut outline) {
            Ok(()) if walker.gap(drop)?.is_some() => this.damaged(Fault::Syntax, walker.offset()),
            Ok(()) => {}
            Err(Stop::Damage(fault)) => this.damaged(fault, walker.offset()),
            Err(Stop::Failed(error)) => return Err(error),
        }
        this.head = match Document::assemble(input, &outline) {
            Ok(head) => head,
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::Damage(fault)) => {
                this.damaged(fault, span.start);
                let sound = outline.sound(input, &Shape::Any(3))?.unwrap_or_default();
                let head = Document::assemble(input, &sound);
                head.or_else(|_| Document::assemble(input, &Outline::Null)).unwrap_or_default()
            }
        };
        Ok(this)
    }

    fn damaged(&mut self, fault: Fault, offset: u64) {
        self.damage.push(fault.diagnostic(true).at(self.input.path(), Some(offset)));
    }

    fn walk(&mut self, walker: &mut Walker<'_>, way: &str, out: &mut Outline) -> Step<()> {
        let leads_on = |(list, _): &(&str, _)| {
            list.strip_prefix(way).is_some_and(|rest| way.is_empty() || rest.starts_with('.'))
        };
        match (walker.peek()?, self.lists.iter().position(|(list, _)| *list == way)) {
            (b'[', Some(list)) => {
                *out = Outline::Array(Vec::new());
                self.list(walker, list)
            }
            (b'{', _) if self.lists.iter().any(leads_on) => {
                let mut members = Vec::new();
                let walked = walker.members(|walker, key| {
                    let way = if way.is_empty() { key.to_owned() } else { format!("{way}.{key}") };
                    let mut value = Outline::Null;
                    let walked = self.walk(walker, &way, &mut value);
                    members.push((key.into(), value));
                    walked
                });
                *out = Outline::Object(members);
                walked.map(drop)
            }
            _ => walker.skip().map(|span| *out = Outline::Stored(span)),
        }
    }

    fn list(&mut self, walker: &mut Walker<'_>, list: usize) -> Step<()> {
        walker.require(b'[')?;
        while !walker.take(b']')? {
            let start = walker.offset();
            match self.element(walker, list) {
                Ok(()) => {}
                Err(Stop::Damage(fault)) => {
                    let (seam, stopped) = (self.seam_before(start)?, walker.offset());
                    walker.seek(start + 1);
                    if seam.is_empty() || !walker.find(&seam)? {
                        walker.seek(stopped);
                        return Err(Stop::Damage(fault));
                    }
                    self.lists[list].1.pop_if(|span| span.start == start);
                    self.damaged(Fault::Syntax, start);
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(())
    }

    /// Passes over an element and its comma.
    fn element(&mut self, walker: &mut Walker<'_>, list: usize) -> Step<()> {
        self.lists[list].1.push(walker.skip()?);
        match walker.peek()? {
            b']' => {}
            // A lost comma between two objects need not cost the rest.
            b'{' => self.damaged(Fault::Syntax, walker.offset()),
            _ => walker.require(b',')?,
        }
        Ok(())
    }

    /// In an indented document, the line break and indentation before the object at `start`, with
    /// its brace. No inner object has the same, so it finds the next element after damage.
    fn seam_before(&self, start: u64) -> Result<Vec<u8>> {
        let mut before = Vec::new();
        self.input.append(Span { start: start.saturating_sub(32), end: start + 1 }, &mut before)?;
        let seam = before.split_off(memchr::memrchr(b'\n', &before).unwrap_or(before.len()));
        Ok(if seam.trim_ascii_start() == b"{" { seam } else { Vec::new() })
    }

    /// The document, with its long arrays empty. `T::from` sees it as a record.
    pub(crate) fn head(&self) -> Json<'_> {
        self.head.root()
    }

    /// The elements of one of the long arrays.
    pub(crate) fn spans(&self, way: &str) -> &[Span] {
        self.lists.iter().find(|(list, _)| *list == way).map_or(&[], |(_, spans)| spans)
    }

    pub(crate) fn is_damaged(&self) -> bool {
        !self.damage.is_empty()
    }

    /// What is damaged in the outline, and what was odd in the head since the last call.
    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        self.damage.iter().cloned().chain(self.head.take_notes()).collect()
    }

    /// Checks the head against `H`, and the elements under `way` against `T`.
    pub(crate) fn validate<H: Native, T: Native>(
        &self,
        way: &str,
        checker: &mut Checker,
    ) -> Result<()> {
        checker.found.extend(self.damage.iter().cloned());
        if !way.is_empty() {
            checker.value::<H::At<'_>>(self.head());
        }
        self.validate_list::<T>(way, checker)
    }

    pub(crate) fn validate_list<T: Native>(&self, way: &str, checker: &mut Checker) -> Result<()> {
        let mut loader = Loader::new(&self.input);
        for (index, span) in self.spans(way).iter().enumerate() {
            match loader.load(*span)? {
                Ok(json) => checker.under(way, |checker| checker.element::<T::At<'_>>(index, json)),
                Err(damage) => checker.found.push(damage),
            }
        }
        Ok(())
    }
}

/// Loads values by their spans, one at a time, into one buffer.
pub(crate) struct Loader<'a> {
    assembler: Assembler<'a>,
    document: Document,
}

impl<'a> Loader<'a> {
    /// The input must be `unpacked`.
    pub(crate) fn new(input: &'a Input) -> Self {
        Self { assembler: Assembler::new(input, None), document: Document::default() }
    }

    pub(crate) fn load(&mut self, span: Span) -> Result<Result<Json<'_>, Diagnostic>> {
        match self.assembler.load(&Outline::Stored(span), &Shape::Plain, &mut self.document) {
            Ok(()) => Ok(Ok(self.document.root())),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::Damage(fault)) => {
                Ok(Err(fault.diagnostic(false).at(self.assembler.input.path(), Some(span.start))))
            }
        }
    }
}

impl Sink<'_> {
    /// Gives each element under `way` and its number, from 1, to `map`, and reports what is wrong
    /// with the document.
    pub(crate) fn elements<T: Native>(
        &mut self,
        listed: &Listed,
        way: &str,
        mut map: impl FnMut(&mut Self, T::At<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        self.source(&listed.input);
        let mut loader = Loader::new(&listed.input);
        for (number, span) in (1..).zip(listed.spans(way)) {
            self.record_at::<T, _>(&mut loader, *span, |out, record| map(out, record, number))?;
        }
        self.report(listed.diagnostics());
        Ok(())
    }

    /// Gives the record at `span` to `map`, or reports why not.
    pub(crate) fn record_at<T: Native, R>(
        &mut self,
        loader: &mut Loader<'_>,
        span: Span,
        map: impl FnOnce(&mut Self, T::At<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        match loader.load(span)? {
            Ok(json) => self.decoded::<T, R>(json, map),
            Err(damage) => {
                self.report([damage]);
                Ok(None)
            }
        }
    }

    /// Gives a value to `map` as a `T`, and reports what was odd in it.
    pub(crate) fn decoded<T: Native, R>(
        &mut self,
        json: Json<'_>,
        map: impl FnOnce(&mut Self, T::At<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        let outcome = json.expect("a record").map(|record| map(self, record)).transpose();
        self.report(json.take_notes());
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_costs_one_element_of_an_indented_list() {
        let sound = "{\n \"m\": [\n  {\n   \"n\": \"a\"\n  },\n  {\n   \"n\": \"b\"\n  },\n  {\n   \"n\": \"c\"\n  }\n ],\n \"t\": 1\n}";
        for (text, names, has_end, faults) in [
            (sound.to_owned(), "abc", true, 0),
            (sound.replace("b\"", "b"), "ac", true, 1),
            (sound.replace("},", "}"), "abc", true, 2),
            (sound[..sound.find('c').unwrap()].to_owned(), "ab", false, 1),
        ] {
            let input = Input::bytes(text.into(), Default::default(), &Default::default()).unwrap();
            let (listed, mut loader) = (Listed::open(&input, &["m"]).unwrap(), Loader::new(&input));
            let name = |span: &Span| {
                loader
                    .load(*span)
                    .unwrap()
                    .unwrap()
                    .get("n")
                    .unwrap()
                    .as_str()
                    .unwrap()
                    .into_owned()
            };
            let found: String = listed.spans("m").iter().map(name).collect();
            assert_eq!(
                (&*found, listed.head().has("t"), listed.diagnostics().len()),
                (names, has_end, faults)
            );
        }
    }
}
