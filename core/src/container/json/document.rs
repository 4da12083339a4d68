use super::tape::{self, Fault, Node};
use super::{BOM, Json, framer};
use crate::container::limits::{TRUSTED, has_room};
use crate::container::{Input, Limit, Limits};
use crate::model::{Diagnostic, Origin, Span};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// JSON in memory, as it was written, with an index of its values. The buffers are reused.
#[derive(Default)]
pub(crate) struct Document {
    pub(super) bytes: Vec<u8>,
    pub(super) nodes: Vec<Node>,
    /// One more than the index of the record at hand, and its first member of each `key_class`.
    pub(super) focus: (u32, [u32; 32]),
    string_ends: Vec<u32>,
    pub(super) origin: Arc<Origin>,
    limits: Limits,
    /// Where the bytes lie in the source, in order.
    pub(super) pieces: Vec<Piece>,
    /// What decoding found odd, until the reader collects it.
    notes: Mutex<Vec<Diagnostic>>,
    noted: AtomicBool,
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Its index in the document.
    pub at: usize,
    pub source: Span,
    /// The document has `null` here, and the value stays in the source.
    pub elided: bool,
}

impl Document {
    /// Indexes exactly one value.
    pub(crate) fn parse(bytes: Vec<u8>) -> Result<Self, Fault> {
        Self::parse_from(bytes, &Arc::default(), 0, Limits::new())
    }

    /// `parse` for bytes that begin at `offset` of `input`.
    pub(crate) fn parse_at(bytes: Vec<u8>, input: &Input, offset: u64) -> Result<Self, Fault> {
        Self::parse_from(bytes, &input.origin, offset, input.control.limits)
    }

    pub(crate) fn parse_from(
        bytes: Vec<u8>,
        origin: &Arc<Origin>,
        offset: u64,
        limits: Limits,
    ) -> Result<Self, Fault> {
        let range = if bytes.starts_with(BOM) { BOM.len() } else { 0 }..bytes.len();
        let mut document = Self { origin: Arc::clone(origin), limits, ..Self::default() };
        *document.restart_from(origin, offset) = bytes;
        document.index_one(range)?;
        document.note_nuls();
        Ok(document)
    }

    /// NUL bytes pass for blanks, so a crash may have made an array or an object look empty.
    pub(crate) fn note_nuls(&self) {
        if let Some(at) = memchr::memchr(0, &self.bytes) {
            let offset = self.piece(at).map(|piece| piece.source.start + (at - piece.at) as u64);
            self.note(Diagnostic::nul_bytes().at(self.origin.path.as_deref(), offset));
        }
    }

    /// Drops the index, and lends the buffer for bytes that begin at `offset` of the source.
    pub(crate) fn restart(&mut self, input: &Input, offset: u64) -> &mut Vec<u8> {
        self.limits = input.control.limits;
        self.restart_from(&input.origin, offset)
    }

    pub(super) fn restart_from(&mut self, origin: &Arc<Origin>, offset: u64) -> &mut Vec<u8> {
        self.origin = Arc::clone(origin);
        self.nodes.clear();
        self.focus.0 = 0;
        self.pieces.clear();
        let source = Span { start: offset, end: u64::MAX };
        self.pieces.push(Piece { at: 0, source, elided: false });
        &mut self.bytes
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Indexes the values in `range`, one after another. On a fault, says where that value began.
    pub(crate) fn index_all(
        &mut self,
        range: Range<usize>,
        mut found: impl FnMut(u32),
    ) -> Result<(), (usize, Fault)> {
        if range.len() as u64 > self.limits.get(Limit::RecordSize) {
            return Err((range.start, Fault::TooLarge));
        }
        if range.len() > TRUSTED && !self.make_room(range.clone()) {
            return Err((range.start, Fault::NoRoom));
        }
        let (bytes, mut end) = (&self.bytes[..range.end], range.start);
        let mut ends = framer::string_ends(&bytes[end..], end as u32, &mut self.string_ends);
        while let Ok((start, _)) = tape::token(bytes, end) {
            let (root, deepest) = (self.nodes.len(), self.limits.get(Limit::Nesting));
            end = tape::value(bytes, start, &mut ends, &mut self.nodes, deepest).map_err(
                |fault| {
                    self.nodes.truncate(root);
                    (start, fault)
                },
            )?;
            found(root as u32);
        }
        Ok(())
    }

    /// The index of many small values is ten times their size, so they are counted first. Those
    /// in strings count too.
    #[cold]
    fn make_room(&mut self, range: Range<usize>) -> bool {
        let most = 1 + memchr::memchr3_iter(b',', b'[', b'{', &self.bytes[range.clone()]).count();
        has_room((most * size_of::<Node>() + 3 * range.len()) as u64)
            && self.nodes.try_reserve_exact(most).is_ok()
    }

    /// Indexes `range`, which must hold exactly one value.
    pub(crate) fn index_one(&mut self, range: Range<usize>) -> Result<u32, Fault> {
        let (mut first, mut count) = (None, 0);
        let found = |root| (first, count) = (first.or(Some(root)), count + 1);
        self.index_all(range, found).map_err(|(_, fault)| fault)?;
        if count > 1 { Err(Fault::Syntax) } else { first.ok_or(Fault::Torn) }
    }

    /// Makes the members of one object quick to find. A mapping asks a record for a dozen.
    pub(crate) fn focus_on(&mut self, index: u32) {
        let Node { next: end, keys, .. } = self.nodes[index as usize];
        let (nodes, mut at) = (&self.nodes[..end as usize], index + 1);
        self.focus = (at, [u32::MAX; 32]);
        while let Some(node) = nodes.get(at as usize).filter(|_| keys != 0) {
            let last = self.bytes[(node.key + node.key_len - 1) as usize];
            let first = &mut self.focus.1[tape::key_class(node.key_len as usize, last)];
            (*first, at) = (at.min(*first), node.next);
        }
    }

    pub(crate) fn node(&self, index: u32) -> Json<'_> {
        Json::new(self, index)
    }

    /// The first value. Something must have been indexed.
    pub(crate) fn root(&self) -> Json<'_> {
        self.node(0)
    }

    pub(super) fn piece(&self, at: usize) -> Option<&Piece> {
        self.pieces[..self.pieces.partition_point(|piece| piece.at <= at)].last()
    }

    pub(super) fn note(&self, diagnostic: Diagnostic) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        // A field that is asked for twice is still one fault.
        if !notes.iter().rev().take(16).any(|note| *note == diagnostic) {
            notes.push(diagnostic);
        }
        self.noted.store(true, Ordering::Relaxed);
    }

    pub(crate) fn take_notes(&self) -> Vec<Diagnostic> {
        if !self.noted.load(Ordering::Relaxed) {
            return Vec::new();
        }
        self.noted.store(false, Ordering::Relaxed);
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
