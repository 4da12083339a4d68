//! The way back to a message that the first pass saw.

use crate::container::json::{Document, Json};
use crate::container::{Frames, Input};
use crate::formats::reasonix::{Event, Message, Payload, StoredPayload};
use crate::formats::support::Sink;
use crate::model::{Diagnostic, DiagnosticCode, Error, Ref, Result, Span};
use base64::Engine;
use std::io::Read;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub(super) struct Location {
    /// In the log, or in the payload of `event`.
    pub span: Span,
    /// The event in the log, if its payload is encoded or stored apart.
    pub event: Option<Span>,
}

/// A payload that is not in the log as it is.
struct Unpacked {
    event: Span,
    input: Input,
    /// The event, where no file has the payload's own bytes.
    stand_in: Option<Option<Ref>>,
}

pub(super) struct Source {
    input: Input,
    frames: Option<Frames>,
    content: Option<PathBuf>,
    /// The last two that were used, since a list of messages alternates with their revisions.
    recent: Vec<Unpacked>,
}

impl Source {
    pub(super) fn new(input: &Input, content: Option<PathBuf>) -> Self {
        let frames = input.is_framed().then(|| Frames::new(input));
        Self { input: input.clone(), frames, content, recent: Vec::new() }
    }

    /// Gives an event's payload to `map`, with the `event` that locations in it need.
    pub(super) fn payload<R>(
        &self,
        event: Event<'_>,
        out: &mut Sink<'_>,
        map: impl FnOnce(Payload<'_>, Option<Span>) -> R,
    ) -> Result<Option<R>> {
        if let Some(StoredPayload::Inline(payload)) = event.payload() {
            return Ok(Some(map(payload, None)));
        }
        let Some(Unpacked { event: span, input, .. }) = self.unpack(event, out)? else {
            return Ok(None);
        };
        let Some(bytes) = out.tolerate(input.into_bytes())? else { return Ok(None) };
        let Ok(document) = Document::parse(bytes) else {
            event.json().note(DiagnosticCode::BadRecord, "a payload is not JSON");
            return Ok(None);
        };
        let outcome = map(document.root().into(), Some(span));
        self.report(document.root(), span, out);
        Ok(Some(outcome))
    }

    fn unpack(&self, event: Event<'_>, out: &mut Sink<'_>) -> Result<Option<Unpacked>> {
        let (json, span) = (event.json(), event.json().span());
        if let Some(StoredPayload::Encoded(text)) = event.payload() {
            // What does not decode is then reported as no JSON.
            let bytes = base64::prelude::BASE64_STANDARD.decode(&*text.get()).unwrap_or_default();
            let input = Input::bytes(bytes, Default::default(), &self.input.control)?;
            return Ok(Some(Unpacked { event: span, input, stand_in: Some(out.reference(json)) }));
        }
        let digest = event.payload_ref().and_then(|it| it.digest());
        let digest =
            digest.filter(|it| it.len() == 64 && it.bytes().all(|c| c.is_ascii_hexdigit()));
        let place = |(root, it): (&PathBuf, &str)| {
            root.join("objects").join(&it[..2]).join(&it[2..4]).join(it)
        };
        let path = self.content.as_ref().zip(digest.as_deref()).map(place);
        let opened = path.map_or(Ok(None), |path| out.cx.companion(&path));
        let input = out.tolerate(opened)?.flatten();
        if input.is_none() {
            json.note(DiagnosticCode::MissingSource, "the payload of an event is not there");
        }
        Ok(input.map(|input| Unpacked { event: span, input, stand_in: None }))
    }

    /// Gives a message to `map`, with its ref, and whether refs into it lead anywhere.
    pub(super) fn message<R>(
        &mut self,
        at: Location,
        out: &mut Sink<'_>,
        map: impl FnOnce(&mut Sink<'_>, Message<'_>, Option<Ref>, bool) -> R,
    ) -> Result<R> {
        let (document, stand_in) = match at.event {
            None => (self.load(at.span)?, None),
            Some(event) => {
                let payload = self.recall(event, out)?;
                let mut bytes = Vec::new();
                payload.input.append(at.span, &mut bytes)?;
                (parse(bytes, &payload.input, at.span)?, payload.stand_in.clone())
            }
        };
        let (json, is_stored) = (document.root(), stand_in.is_none());
        let reference = stand_in.unwrap_or_else(|| out.reference(json));
        let outcome = map(out, json.into(), reference, is_stored);
        self.report(json, at.event.unwrap_or(at.span), out);
        Ok(outcome)
    }

    fn recall(&mut self, event: Span, out: &mut Sink<'_>) -> Result<&Unpacked> {
        let payload = match self.recent.iter().position(|it| it.event == event) {
            Some(index) => self.recent.remove(index),
            None => {
                let record = self.load(event)?;
                self.unpack(record.root().into(), out)?.ok_or_else(Error::changed)?
            }
        };
        self.recent.truncate(1);
        self.recent.insert(0, payload);
        Ok(&self.recent[0])
    }

    fn load(&mut self, span: Span) -> Result<Document> {
        let mut bytes = Vec::new();
        if let Some(frames) = &mut self.frames {
            let outcome = frames.seek(span.start).take(span.len()).read_to_end(&mut bytes);
            outcome.map_err(|error| self.input.error(&error))?;
        } else {
            self.input.append(span, &mut bytes)?;
        }
        parse(bytes, &self.input, span)
    }

    fn report(&self, json: Json<'_>, record: Span, out: &mut Sink<'_>) {
        let placed = |note: Diagnostic| note.at(self.input.path(), Some(record.start));
        out.report(json.take_notes().into_iter().map(placed));
    }
}

fn parse(bytes: Vec<u8>, input: &Input, span: Span) -> Result<Document> {
    Document::parse_at(bytes, input, span.start).map_err(|_| Error::changed().at(input.path()))
}
