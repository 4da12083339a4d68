use super::tape::{Node, key_class};
use super::{Decode, Document, framer, text};
use crate::container::hash;
use crate::model::{Diagnostic, DiagnosticCode, Part, RawJson, Ref, Span};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// Any JSON value, borrowed from a reader and decoded only when asked.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document,
    node: &'a Node,
    index: u32,
}

impl<'a> Json<'a> {
    #[inline]
    pub(super) fn new(document: &'a Document, index: u32) -> Self {
        Self { document, node: &document.nodes[index as usize], index }
    }

    /// The exact bytes, as the vendor wrote them.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        &self.document.bytes[self.node.start as usize..self.node.end as usize]
    }

    /// The member of an object with this key.
    // Inlined, the comparison with a literal key is a few instructions and not a call.
    #[inline(always)]
    pub fn get(self, key: &str) -> Option<Self> {
        let class = key_class(key.len(), key.bytes().last().unwrap_or(b'"'));
        if self.node.keys & 1 << class == 0 {
            return None;
        }
        let Document { bytes, nodes, focus: (focus, firsts), .. } = self.document;
        let nodes = &nodes[..self.node.next as usize];
        let mut index = if *focus == self.index + 1 { firsts[class] } else { self.index + 1 };
        while let Some(node) = nodes.get(index as usize) {
            if node.key_len as usize == key.len()
                && bytes[node.key as usize..].starts_with(key.as_bytes())
            {
                return Some(Self { document: self.document, node, index });
            }
            index = node.next;
        }
        None
    }

    /// The elements of an array, or the values of an object.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let (mut next, end) = (self.index + 1, self.node.next);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| Self::new(self.document, next))?;
            next = child.node.next;
            Some(child)
        })
    }

    /// The key under which it stands in its object; empty anywhere else.
    pub fn key(self) -> Cow<'a, str> {
        text::decode(self.raw_key(), &mut false)
    }

    /// The text of a string, borrowed unless it has escapes. Damage becomes U+FFFD.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let raw = self.raw_str()?;
        let decoded = || self.repairing(|repaired| text::decode(raw, repaired));
        Some(framer::plain(raw).map_or_else(decoded, Cow::Borrowed))
    }

    /// The value of `true` or `false`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        match self.first() {
            b't' => Some(true),
            b'f' => Some(false),
            _ => None,
        }
    }

    /// The value of a whole number that fits.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        let digit =
            |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
        let short = Some(self.raw()).filter(|raw| raw.len() < 19);
        short.and_then(|raw| raw.iter().try_fold(0, digit)).or_else(|| self.as_other_i64())
    }

    fn as_other_i64(self) -> Option<i64> {
        self.number()?.parse().ok().or_else(|| {
            let number = self.as_f64()?;
            (number.fract() == 0.0 && number.abs() < 9e18).then_some(number as i64)
        })
    }

    /// The value of a finite number.
    pub fn as_f64(self) -> Option<f64> {
        self.number()?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A copy that outlives the reader and that any JSON parser accepts.
    pub fn to_raw_json(self) -> RawJson {
        self.to_raw_json_with(|_| false)
    }

    /// The same with null for each value inside that `is_blanked`.
    pub(crate) fn to_raw_json_with(self, is_blanked: impl Fn(Json<'_>) -> bool) -> RawJson {
        RawJson::from_valid(self.repairing(|repaired| text::compact(self, repaired, is_blanked)))
    }

    /// A tool's arguments. Models write them as JSON inside a string, which may not parse.
    pub(crate) fn to_arguments(self) -> RawJson {
        match self.as_str().map(|text| Document::parse(text.into_owned().into_bytes())) {
            Some(Ok(inner)) => inner.root().to_raw_json(),
            _ => self.to_raw_json(),
        }
    }

    /// Its byte offset in the source.
    pub fn offset(self) -> u64 {
        let at = self.node.start as usize;
        self.document.piece(at).map_or(0, |piece| piece.source.start + (at - piece.at) as u64)
    }

    /// Where it lies in the source. It must not have been put together from several places.
    pub(crate) fn span(self) -> Span {
        let start = self.offset();
        Span { start, end: start + self.raw().len() as u64 }
    }

    /// Lets a bare value stand wherever a record can.
    pub(crate) fn json(self) -> Self {
        self
    }

    fn number(self) -> Option<&'a str> {
        self.is_number().then(|| std::str::from_utf8(self.raw()).ok())?
    }

    #[inline(never)]
    fn repairing<T>(self, work: impl FnOnce(&mut bool) -> T) -> T {
        let mut repaired = false;
        let outcome = work(&mut repaired);
        if repaired {
            let message = "a lone surrogate, a bad escape or invalid UTF-8 became U+FFFD";
            self.note(DiagnosticCode::RepairedText, message);
        }
        outcome
    }

    #[inline]
    fn first(self) -> u8 {
        self.document.bytes[self.node.start as usize]
    }

    #[inline]
    pub(crate) fn is_object(self) -> bool {
        self.first() == b'{'
    }

    #[inline]
    pub(crate) fn is_array(self) -> bool {
        self.first() == b'['
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        self.first() == b'n'
    }

    #[inline]
    pub(crate) fn is_number(self) -> bool {
        matches!(self.first(), b'-' | b'0'..=b'9')
    }

    pub(crate) fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub(crate) fn has_all(self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.has(key))
    }

    pub(crate) fn has_any(self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    pub(crate) fn type_name(self) -> &'static str {
        match self.first() {
            b'{' => "an object",
            b'[' => "an array",
            b'"' => "a string",
            b't' | b'f' => "a boolean",
            b'n' => "null",
            _ if self.as_f64().is_none() => "a number that is not finite",
            _ => "a number",
        }
    }

    /// What stands between a string's quotes, undecoded.
    #[inline]
    pub(crate) fn raw_str(self) -> Option<&'a [u8]> {
        match self.raw() {
            [b'"', text @ .., b'"'] => Some(text),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn raw_key(self) -> &'a [u8] {
        &self.document.bytes[self.node.key as usize..][..self.node.key_len as usize]
    }

    /// The member `key` as a `T`, with nothing noted if it is something else.
    pub(crate) fn peek<T: Decode<'a>>(self, key: &str) -> Option<T> {
        self.get(key).and_then(T::decode)
    }

    /// The value as a `T`. Anything else but null is noted under the name `what`.
    #[inline]
    pub(crate) fn expect<T: Decode<'a>>(self, what: &str) -> Option<T> {
        let value = if self.is_null() { None } else { T::decode(self) };
        if value.is_none() && !self.is_null() {
            self.mismatch(what, T::EXPECTED);
        }
        value
    }

    #[cold]
    fn mismatch(self, what: &str, expected: &str) {
        let message = format!("{what}: expected {expected}, found {}", self.type_name());
        self.note(DiagnosticCode::BadField, message);
    }

    #[cold]
    pub(crate) fn note(self, code: DiagnosticCode, message: impl Into<String>) {
        let path = self.document.origin.path.as_deref();
        self.document.note(Diagnostic::new(code, message).at(path, Some(self.offset())));
    }

    /// Notes that this is a `what` of a kind that is not known. `tag` names the member with the kind.
    pub(crate) fn note_unknown(self, what: &str, tag: &str) -> String {
        // A kind is a vendor's identifier. Anything else could be content, and is not quoted.
        let plain = |kind: &Cow<'_, str>| {
            kind.len() <= 64
                && kind.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-.:/".contains(&c))
        };
        let kind = self.get(tag).and_then(Self::as_str).filter(plain).unwrap_or("?".into());
        self.note(DiagnosticCode::UnknownRecord, format!("unknown {what} `{kind}`"));
        kind.into_owned()
    }

    /// The value kept whole, as a part of a kind that the model has no place for.
    pub(crate) fn to_other(self, kind: impl Into<String>) -> Part {
        Part::Other { kind: kind.into(), raw: self.to_raw_json() }
    }

    /// What decoding has found odd in this value's document since the last call.
    pub(crate) fn take_notes(self) -> Vec<Diagnostic> {
        self.document.take_notes()
    }

    /// Absent for a value that was put together from several places.
    pub(crate) fn reference(self) -> Option<Ref> {
        let piece = self.document.piece(self.node.start as usize).filter(|piece| !piece.elided)?;
        let span = self.span();
        let origin = Arc::clone(&self.document.origin);
        (span.end <= piece.source.end).then(|| Ref { origin, span, hash: hash(self.raw()) })
    }

    /// Where the value lies, if it was left in the source and this is its stand-in.
    #[inline]
    pub(crate) fn elided(self) -> Option<Span> {
        let at = self.node.start as usize;
        let piece = self.is_null().then(|| self.document.piece(at))??;
        (piece.elided && piece.at == at).then_some(piece.source)
    }

    pub(crate) fn to_document(self) -> Document {
        let mut document = Document::default();
        document.restart_from(&self.document.origin, self.offset()).extend(self.raw());
        let Self { node: &Node { start, next, .. }, index, .. } = self;
        let moved = |node: &Node| Node {
            key: node.key.saturating_sub(start),
            key_len: if node.key < start { 0 } else { node.key_len },
            start: node.start - start,
            end: node.end - start,
            next: node.next - index,
            keys: node.keys,
        };
        document.nodes.extend(self.document.nodes[index as usize..next as usize].iter().map(moved));
        document
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::compact(*self, &mut false, |_| false))
    }
}

impl serde::Serialize for Json<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_raw_json().serialize(out)
    }
}
