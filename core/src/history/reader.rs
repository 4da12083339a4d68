//! Reading one source.

use super::detect::detect;
use super::discover::units_of;
use super::fold::{Collector, Digester};
use super::records::RawRecords;
use super::stream::Stream;
use super::unit::{Unit, absolute};
use crate::agents::Agent;
use crate::container::json::Checker;
use crate::container::{Cancel, Control, Input, Limits};
use crate::formats::support::{Consumer, Context, Mentions, Place, Skipped, Verdict};
use crate::model::{Detail, Diagnostic, Error, ErrorCode, Event, Origin, Result, Session};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// Options for reading one file, or bytes. The free functions such as [`read`] use the defaults.
///
/// ```
/// use agentscroll::{Detail, Reader};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// let session = Reader::new().detail(Detail::Summary).read(path)?;
/// assert_eq!(session.counts.prompts, 1);
/// assert!(session.messages()[0].parts.is_empty());
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    detail: Detail,
    agent: Option<String>,
    alone: bool,
    threads: usize,
    buffer: Option<usize>,
    limits: Limits,
    cancel: Vec<Cancel>,
    pub(super) mentions: Option<Arc<Mentions>>,
}

/// More do not help: the work is bound by memory and by the disk.
const MAX_DEFAULT_THREADS: usize = 8;

impl Reader {
    /// Full detail, the format detected, companions read.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how much of each message is read.
    #[must_use]
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Reads the content as this agent's, in place of detecting whose it is.
    #[must_use]
    pub fn agent(self, id: impl Into<String>) -> Self {
        Self { agent: Some(id.into()), ..self }
    }

    /// Sets whether files that belong to the session are read too: subagents, `workspace.json`, indexes.
    #[must_use]
    pub fn companions(self, companions: bool) -> Self {
        Self { alone: !companions, ..self }
    }

    /// Sets the number of threads that decode. The default, 0, is one for each core, up to 8.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets how many bytes are read at a time. It changes no result.
    #[must_use]
    pub fn buffer_size(self, bytes: usize) -> Self {
        Self { buffer: Some(bytes.clamp(1, 64 << 20)), ..self }
    }

    /// Sets how large and how deep input may be.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Makes calls fail with the code `cancelled` soon after `cancel` is raised.
    #[must_use]
    pub fn cancel_on(mut self, cancel: Cancel) -> Self {
        self.cancel.push(cancel);
        self
    }

    /// See [`read`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Session> {
        self.one(self.file(path.as_ref())?).map_err(|error| error.at(path.as_ref()))
    }

    /// See [`read_bytes`].
    pub fn read_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Session> {
        self.one(self.bytes(bytes.into())?)
    }

    /// See [`read_all`].
    pub fn read_all(&self, path: impl AsRef<Path>) -> Result<Vec<Session>> {
        self.sessions(self.file(path.as_ref())?, usize::MAX)
    }

    /// See [`read_all_bytes`].
    pub fn read_all_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Vec<Session>> {
        self.sessions(self.bytes(bytes.into())?, usize::MAX)
    }

    /// See [`stream`].
    pub fn stream(&self, path: impl AsRef<Path>) -> Result<Stream> {
        Ok(events(self.file(path.as_ref())?))
    }

    /// See [`stream_bytes`].
    pub fn stream_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Stream> {
        Ok(events(self.bytes(bytes.into())?))
    }

    /// See [`records`].
    pub fn records(&self, path: impl AsRef<Path>) -> Result<RawRecords> {
        Ok(RawRecords::new(self.detect(Place::File(absolute(path.as_ref())), self.context())?))
    }

    /// See [`records_bytes`].
    pub fn records_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<RawRecords> {
        Ok(RawRecords::new(self.bytes(bytes.into())?))
    }

    /// See [`validate`].
    pub fn validate(&self, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>> {
        check(self.clone().companions(false).file(path.as_ref())?)
    }

    /// See [`validate_bytes`].
    pub fn validate_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Vec<Diagnostic>> {
        check(self.bytes(bytes.into())?)
    }

    pub(super) fn thread_count(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism()
                .map_or(1, |cores| cores.get().min(MAX_DEFAULT_THREADS)),
            threads => threads.min(256),
        }
    }

    /// The terms of a read, before the agent is known.
    pub(super) fn context(&self) -> Context {
        let defaults = Control::default();
        let buffer = self.buffer.unwrap_or(defaults.buffer);
        Context {
            agent: "",
            detail: self.detail,
            companions: !self.alone,
            control: Arc::new(Control {
                buffer,
                threads: self.thread_count(),
                limits: self.limits,
                cancel: self.cancel.clone(),
                ..defaults
            }),
            index_folders: Arc::default(),
            home: None,
            memo: Arc::default(),
            mentions: self.mentions.clone(),
            skipped: Skipped::default(),
        }
    }

    fn detect(&self, place: Place, cx: Context) -> Result<(Unit, Context)> {
        let (owner, first) =
            detect(place, self.agent.as_deref().map(Agent::by_id).transpose()?, &cx)?;
        Ok((Unit { owner, first, files: Vec::new() }, Context { agent: owner.agent.id(), ..cx }))
    }

    pub(super) fn file(&self, path: &Path) -> Result<(Unit, Context)> {
        let path = absolute(path);
        let (detected, cx) = self.detect(Place::File(path.clone()), self.context())?;
        let related = detected.first.path().and_then(|_| {
            units_of(detected.owner, &BTreeSet::from([path.clone()]), [&path].into_iter(), &cx)
                .into_iter()
                .next()
        });
        Ok((related.unwrap_or(detected), cx))
    }

    fn bytes(&self, bytes: Vec<u8>) -> Result<(Unit, Context)> {
        let cx = self.context();
        self.detect(Place::Bytes(Input::bytes(bytes, Origin::default(), &cx.control)?), cx)
    }

    fn one(&self, source: (Unit, Context)) -> Result<Session> {
        self.sessions(source, 1)?
            .pop()
            .ok_or_else(|| Error::new(ErrorCode::NoSession, "this store holds no session"))
    }

    fn sessions(&self, (unit, cx): (Unit, Context), most: usize) -> Result<Vec<Session>> {
        cx.control.retry(ErrorCode::SourceChanged, || {
            let mut sessions = Vec::new();
            let mut collector = Collector::new(|session| {
                if sessions.len() == most {
                    return Err(Error::new(
                        ErrorCode::ManySessions,
                        "this store holds several sessions; use `read_all`",
                    ));
                }
                sessions.push(session);
                Ok(())
            });
            unit.read(&cx, &mut collector).map(|()| sessions)
        })
    }
}

fn events((unit, cx): (Unit, Context)) -> Stream {
    Stream::new(move |consumer, cancel, settled| {
        let cx = cx.cancel_on(cancel);
        let mut digester = Digester::default();
        if settled {
            unit.read(&Context { detail: Detail::Summary, ..cx.clone() }, &mut digester)?;
        }
        unit.read(&cx, &mut Settled { digests: digester.sessions.into_iter(), consumer })
    })
}

/// Tells each session what a first pass found to be superseded in it.
struct Settled<'a> {
    digests: std::vec::IntoIter<super::fold::Digest>,
    consumer: &'a mut dyn Consumer,
}

impl Consumer for Settled<'_> {
    fn select(&mut self, _: &str) -> Option<Arc<Verdict>> {
        let superseded = self.digests.next().map(|digest| digest.superseded).unwrap_or_default();
        Some(Arc::new(Verdict { superseded, ..Verdict::default() }))
    }

    fn event(&mut self, event: Event) -> Result<()> {
        self.consumer.event(event)
    }
}

fn check((unit, cx): (Unit, Context)) -> Result<Vec<Diagnostic>> {
    let mut checker = Checker::default();
    unit.owner.family().validate(&unit.first, &cx, &mut checker)?;
    Ok(checker.found)
}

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
