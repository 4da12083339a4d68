//! The calls of a [`Reader`] with the default options.

use super::{RawRecords, Reader, Stream};
use crate::model::{Diagnostic, Result, Session};
use std::path::Path;

/// The one session of a file, with its subagents. The format is told from the content.
///
/// For a store of several sessions it fails with `many_sessions`: use [`read_all`]. A fork that its
/// own file does not show as one reports the usage it copied; [`History`](crate::History) does not.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// let session = agentscroll::read(path)?;
/// assert_eq!(session.agent, "copilot-chat");
/// assert_eq!(session.messages()[0].text(), "How long should greenware dry?");
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn read(path: impl AsRef<Path>) -> Result<Session> {
    Reader::new().read(path)
}

/// Every session of a file, empty ones included.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// assert_eq!(agentscroll::read_all(path)?.len(), 1);
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Session>> {
    Reader::new().read_all(path)
}

/// The events of a file, in memory that follows its largest part and not its size.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// for message in agentscroll::stream(path)?.messages() {
///     let message = message?;
///     println!("{}: {}", message.role, message.text());
/// }
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn stream(path: impl AsRef<Path>) -> Result<Stream> {
    Reader::new().stream(path)
}

/// [`read`] for the content of a file. [`Reader::agent`] gives a hint.
///
/// ```
/// let export = r#"{"responderUsername": "GitHub Copilot", "requests": [{"message": "Hello"}]}"#;
/// assert_eq!(agentscroll::read_bytes(export)?.title.as_deref(), Some("Hello"));
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn read_bytes(bytes: impl Into<Vec<u8>>) -> Result<Session> {
    Reader::new().read_bytes(bytes)
}

/// [`read_all`] for the content of a file.
///
/// ```
/// let prompts = r#"{"session_id": "a", "ts": 1772355600, "text": "Cone 6?"}
/// {"session_id": "b", "ts": 1772355660, "text": "Cone 10?"}"#;
/// assert_eq!(agentscroll::read_all_bytes(prompts)?.len(), 2);
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn read_all_bytes(bytes: impl Into<Vec<u8>>) -> Result<Vec<Session>> {
    Reader::new().read_all_bytes(bytes)
}

/// [`stream`] for the content of a file.
///
/// ```
/// use agentscroll::Event;
///
/// let export = r#"{"responderUsername": "GitHub Copilot", "requests": [{"message": "Hello"}]}"#;
/// for event in agentscroll::stream_bytes(export)? {
///     if let Event::SessionEnd { header, .. } = event? {
///         assert_eq!(header.counts.prompts, 1);
///     }
/// }
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn stream_bytes(bytes: impl Into<Vec<u8>>) -> Result<Stream> {
    Reader::new().stream_bytes(bytes)
}

/// The vendor's own records of one file as plain JSON, in memory that follows the largest of them.
///
/// | The file | Its records |
/// |---|---|
/// | a log, compressed or not | each line |
/// | an array | each element |
/// | a flat file of Copilot Chat | the session with `requests` empty, then each request |
/// | any other document | the document |
/// | a database | each row of its conversations, as `{"table": …, "row": {…}}` |
/// | text, XML or an archive | none: the first item is the error `unknown_format` |
///
/// Members that are known to hold credentials are blanked. A row has the columns that this library
/// reads, without nulls. JSON in a cell is inlined, and binary data is `{"$base64": …}`.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// let mut records = agentscroll::records(path)?;
/// for record in &mut records {
///     println!("{}", record?);
/// }
/// assert!(records.take_diagnostics().is_empty());
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn records(path: impl AsRef<Path>) -> Result<RawRecords> {
    Reader::new().records(path)
}

/// [`records`] for the content of a file.
///
/// ```
/// let export = r#"{"responderUsername": "", "requests": [{"message": "Hello"}]}"#;
/// let request = agentscroll::records_bytes(export)?.nth(1).unwrap()?;
/// assert_eq!(request.as_str(), r#"{"message":"Hello"}"#);
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn records_bytes(bytes: impl Into<Vec<u8>>) -> Result<RawRecords> {
    Reader::new().records_bytes(bytes)
}

/// Checks every field of a file against its format, and says which is wrong and where.
///
/// A sound file gives nothing, or only `info` about kinds that this version does not know.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// assert!(agentscroll::validate(path)?.is_empty());
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn validate(path: impl AsRef<Path>) -> Result<Vec<Diagnostic>> {
    Reader::new().validate(path)
}

/// [`validate`] for the content of a file.
///
/// ```
/// let session = r#"{"responderUsername": "", "requests": [{"modelId": 4}]}"#;
/// let found = agentscroll::validate_bytes(session)?;
/// assert_eq!(found[0].to_string(), "byte 51: requests[0].modelId: wrong type: expected a string, found a number");
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn validate_bytes(bytes: impl Into<Vec<u8>>) -> Result<Vec<Diagnostic>> {
    Reader::new().validate_bytes(bytes)
}
