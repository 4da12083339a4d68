//! The second pass: loads what the first one noted.

use super::stored::Stored;
use crate::container::json::{Assembler, Decode, Document, Json, Outline, Shape, Step, Stop};
use crate::model::{Diagnostic, Result};

/// Buffers that outlive one request.
#[derive(Default)]
pub(super) struct Pool(Vec<Document>);

pub(super) struct Loader<'a> {
    pub stored: &'a Stored,
    assembler: Assembler<'a>,
    pool: &'a mut Pool,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    /// Leaves the bulk of a request in the file until `with` asks for it.
    pub(super) fn new(stored: &'a Stored, pool: &'a mut Pool) -> Self {
        Self {
            stored,
            assembler: Assembler::new(&stored.input, Some(&stored.marks)),
            pool,
            diagnostics: Vec::new(),
        }
    }

    /// Runs `work` on a value. Of a damaged one, on what is sound.
    pub(super) fn load<R>(
        &mut self,
        outline: &Outline,
        shape: &Shape,
        work: impl FnOnce(&mut Self, Json<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        let mut document = self.pool.0.pop().unwrap_or_default();
        let loaded = self.assembler.load(outline, shape, &mut document);
        self.run(loaded, outline, shape, document, work)
    }

    /// `load`, for work that needs no more of each list than its last element.
    pub(super) fn load_abridged<R>(
        &mut self,
        outline: &Outline,
        shape: &Shape,
        work: impl FnOnce(&mut Self, Json<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        self.assembler.abridges = true;
        let outcome = self.load(outline, shape, work);
        self.assembler.abridges = false;
        outcome
    }

    /// Runs `work` on a value of the request at hand, fetching it first if it was elided.
    pub(super) fn with<R>(
        &mut self,
        json: Json<'_>,
        shape: &Shape,
        work: impl FnOnce(&mut Self, Json<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        let Some(span) = json.elided() else { return work(self, json).map(Some) };
        let mut document = self.pool.0.pop().unwrap_or_default();
        let loaded = self.assembler.fetch(span, shape, &mut document);
        self.run(loaded, &Outline::Stored(span), shape, document, work)
    }

    /// `with`, for work that needs nothing more.
    pub(super) fn look<R>(
        &mut self,
        json: Json<'_>,
        work: impl FnOnce(Json<'_>) -> Option<R>,
    ) -> Result<Option<R>> {
        Ok(self.with(json, &Shape::Plain, |_, json| Ok(work(json)))?.flatten())
    }

    fn run<R>(
        &mut self,
        loaded: Step<()>,
        outline: &Outline,
        shape: &Shape,
        mut document: Document,
        work: impl FnOnce(&mut Self, Json<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        if !self.stored.recover(loaded, outline, shape, &mut document, &mut self.diagnostics)? {
            return Ok(None);
        }
        let outcome = work(self, document.root());
        self.diagnostics.append(&mut document.take_notes());
        self.pool.0.push(document);
        outcome.map(Some)
    }
}

impl Stored {
    /// Loads a value with nothing elided. False if nothing of it is sound.
    pub(super) fn load_whole(
        &self,
        outline: &Outline,
        shape: &Shape,
        document: &mut Document,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<bool> {
        let loaded = Assembler::new(&self.input, None).load(outline, shape, document);
        self.recover(loaded, outline, shape, document, diagnostics)
    }

    /// If a load met damage, reports it and loads what is sound instead.
    fn recover(
        &self,
        loaded: Step<()>,
        outline: &Outline,
        shape: &Shape,
        document: &mut Document,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<bool> {
        match loaded {
            Ok(()) => return Ok(true),
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::Damage(fault)) => {
                self.check_unchanged()?;
                // In a log, it may lie in an entry long after the one that began the value.
                let place = outline.first_damage(&self.input).or(outline.start());
                diagnostics.push(fault.diagnostic(false).at(self.input.path(), place));
            }
        }
        let Some(sound) = outline.sound(&self.input, shape)? else { return Ok(false) };
        Ok(Assembler::new(&self.input, None).load(&sound, shape, document).is_ok())
    }
}

/// The value as a `T`, for an element that may have been elided and so was not typed.
pub(super) fn typed<'a, T: Decode<'a>>(json: Json<'a>) -> Option<T> {
    json.expect("an element")
}
