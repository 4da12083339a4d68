//! The public way from a [`Ref`] to its bytes.

use crate::agents::Owner;
use crate::container::{Input, decode_attachment, fetch, hash, sqlite};
use crate::formats::agents_window;
use crate::model::{Error, ErrorCode, Origin, Ref, Result};
use std::sync::Arc;

/// The exact bytes that a reference points at, as the vendor wrote them.
///
/// Fails with `source_changed` if they are no longer at that place.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// let session = agentscroll::read(path)?;
/// let record = agentscroll::raw(&session.messages()[0].refs[0])?;
/// assert!(record.starts_with(b"{"));
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn raw(reference: &Ref) -> Result<Vec<u8>> {
    let Origin { path: Some(path), row } = &*reference.origin else {
        let message = "this reference points into bytes, not a file; use `raw_in`";
        return Err(Error::new(ErrorCode::InvalidArgument, message));
    };
    let control = Arc::default();
    let input = match row {
        Some(row) => {
            let tables = Owner::all().flat_map(|owner| owner.family().tables());
            let tables = tables.chain(agents_window::TABLES).copied();
            sqlite::fetch(path, row, tables, &control)
        }
        None => Input::open(path, &control).map(Some),
    };
    match input {
        Ok(Some(input)) => fetch(&input, reference),
        Err(error) if error.code() != ErrorCode::NotFound => Err(error),
        _ => Err(Error::changed().at(path.as_path())),
    }
}

/// [`raw`] for a session that was read from `bytes`.
///
/// ```
/// let log = r#"{"session_id": "a", "ts": 1772355600, "text": "Cone 6?"}"#;
/// let session = agentscroll::read_bytes(log)?;
/// assert_eq!(agentscroll::raw_in(log, &session.messages()[0].refs[0])?, log.as_bytes());
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn raw_in(bytes: impl AsRef<[u8]>, reference: &Ref) -> Result<Vec<u8>> {
    let bytes = bytes.as_ref();
    let range =
        usize::try_from(reference.span.start).ok().zip(usize::try_from(reference.span.end).ok());
    match range
        .and_then(|(start, end)| bytes.get(start..end))
        .filter(|found| hash(found) == reference.hash)
    {
        Some(found) => Ok(found.to_vec()),
        // The content may be compressed.
        None => {
            fetch(&Input::bytes(bytes.to_vec(), Origin::default(), &Arc::default())?, reference)
        }
    }
}

/// The decoded content of an [`Attachment`](crate::Attachment) that the store holds.
///
/// ```
/// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
/// use agentscroll::{Attachment, History, Part};
///
/// for message in History::at(home).agents(["copilot-chat"]).stream().messages() {
///     for part in message?.parts {
///         if let Part::Attachment(Attachment { reference: Some(reference), .. }) = part {
///             assert!(!agentscroll::attachment_bytes(&reference)?.is_empty());
///         }
///     }
/// }
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn attachment_bytes(reference: &Ref) -> Result<Vec<u8>> {
    // Text in JSON never starts a cell. What does is a blob, which is not encoded.
    let is_blob = reference.origin.row.is_some() && reference.span.start == 0;
    if is_blob { raw(reference) } else { decode_attachment(raw(reference)?) }
}

/// [`attachment_bytes`] for a session that was read from `bytes`.
///
/// ```
/// use agentscroll::Part;
///
/// let export = r#"{"responderUsername": "", "requests": [{"message": "Look", "variableData":
///     {"variables": [{"kind": "image", "value": {"0": 137, "1": 80}}]}}]}"#;
/// let session = agentscroll::read_bytes(export)?;
/// let Part::Attachment(image) = &session.messages()[0].parts[1] else { unreachable!() };
/// let bytes = agentscroll::attachment_bytes_in(export, image.reference.as_ref().unwrap())?;
/// assert_eq!(bytes, [137, 80]);
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn attachment_bytes_in(bytes: impl AsRef<[u8]>, reference: &Ref) -> Result<Vec<u8>> {
    decode_attachment(raw_in(bytes, reference)?)
}
