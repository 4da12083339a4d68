//! JSON documents whose bulk is in arrays, read element by element, and records read again by span.

use super::Sink;
use crate::container::Input;
use crate::container::json::{
    Assembler, Checker, Document, Fault, Json, List, Native, Outline, Shape, Step, Stop, Walker,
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
        let (fault, offset) = match this.as_sound(&mut Walker::new(input, span)) {
            Ok(()) => return Ok(this),
            Err((Stop::Failed(error), _)) => return Err(error),
            Err((Stop::Damage(fault), offset)) => (fault, offset),
        };
        let mut outline;
        (outline, this.damage) = Outline::mend(input, span, &[])?;
        for (way, spans) in &mut this.lists {
            *spans = take_list(&mut outline, way);
        }
        let sound = outline.sound(input, &Shape::Any(3))?.unwrap_or_default();
        let head = Document::assemble(input, &sound);
        this.head = head.or_else(|_| Document::assemble(input, &Outline::Null)).unwrap_or_default();
        if this.damage.is_empty() {
            this.damage.push(fault.diagnostic(true).at(input.path(), Some(offset)));
        }
        Ok(this)
    }

    /// The quick way, which stops at any damage and says how far it came.
    fn as_sound(&mut self, walker: &mut Walker<'_>) -> Result<(), (Stop, u64)> {
        let (start, mut outline) = (walker.offset(), Outline::Null);
        let mut walk = || {
            walker.gap(drop)?;
            self.walk(walker, "", &mut outline)?;
            walker.gap(drop)?.map_or(Ok(()), |_| Err(Stop::Damage(Fault::Syntax)))
        };
        walk().map_err(|stop| (stop, walker.offset()))?;
        self.head = Document::assemble(&self.input, &outline).map_err(|stop| (stop, start))?;
        self.head.note_nuls();
        Ok(())
    }

    fn walk(&mut self, walker: &mut Walker<'_>, way: &str, out: &mut Outline) -> Step<()> {
        let leads_on = |(list, _): &(&str, _)| {
            list.strip_prefix(way).is_some_and(|rest| way.is_empty() || rest.starts_with('.'))
        };
        match (walker.peek()?, self.lists.iter().position(|(list, _)| *list == way)) {
            (b'[', Some(list)) => {
                *out = Outline::Array(Vec::new());
                let spans = &mut self.lists[list].1;
                walker.elements(|walker| walker.skip().map(|span| spans.push(span))).map(drop)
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

    /// The document, with its long arrays empty. `T::from` sees it as a record.
    pub(crate) fn head(&self) -> Json<'_> {
        self.head.root()
    }

    /// The elements of one of the long arrays.
    pub(crate) fn spans(&self, way: &str) -> &[Span] {
        self.lists.iter().find(|(list, _)| *list == way).map_or(&[], |(_, spans)| spans)
    }

    /// Notes it if a value of another type stands in the place of a long array.
    pub(crate) fn check_list(&self, way: &str) {
        let value = way.split('.').try_fold(self.head(), |json, key| json.get(key));
        value.and_then(|it| it.expect::<List<'_, Json<'_>>>(way));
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

/// Empties the array that `way` leads to, and gives its elements.
fn take_list(outline: &mut Outline, way: &str) -> Vec<Span> {
    let (key, rest) = way.split_once('.').unwrap_or((way, ""));
    match outline {
        Outline::Array(elements) if way.is_empty() => {
            let span = |it| if let Outline::Stored(span) = it { Some(span) } else { None };
            elements.drain(..).filter_map(span).collect()
        }
        Outline::Object(members) if !way.is_empty() => {
            let named = members.iter_mut().filter(|(name, _)| **name == *key);
            named.flat_map(|(_, value)| take_list(value, rest)).collect()
        }
        _ => Vec::new(),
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
        listed.check_list(way);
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
