//! Reading one source.

use super::detect::detect;
use super::discover::units_of;
use super::fold::{Collector, Digester};
use super::records::RawRecords;
use super::stream::Stream;
use super::unit::{Unit, absolute};
use crate::agents::{Agent, SCRATCH_FOLDERS};
use crate::container::json::Checker;
use crate::container::{Cancel, Control, Input, Limits, parallel};
use crate::formats::support::{Consumer, Context, Mentions, Place, Skipped, Verdict};
use crate::model::{Detail, Diagnostic, Error, ErrorCode, Event, Origin, Result, Session};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// Options for reading one file, or bytes. The free functions such as [`read`](crate::read) use the defaults.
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

    /// See [`read`](crate::read).
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Session> {
        self.one(self.file(path.as_ref())?).map_err(|error| error.at(path.as_ref()))
    }

    /// See [`read_bytes`](crate::read_bytes).
    pub fn read_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Session> {
        self.one(self.bytes(bytes.into())?)
    }

    /// See [`read_all`](crate::read_all).
    pub fn read_all(&self, path: impl AsRef<Path>) -> Result<Vec<Session>> {
        self.sessions(self.file(path.as_ref())?, usize::MAX)
    }

    /// See [`read_all_bytes`](crate::read_all_bytes).
    pub fn read_all_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Vec<Session>> {
        self.sessions(self.bytes(bytes.into())?, usize::MAX)
    }

    /// See [`stream`](crate::stream).
    pub fn stream(&self, path: impl AsRef<Path>) -> Result<Stream> {
        Ok(events(self.file(path.as_ref())?))
    }

    /// See [`stream_bytes`](crate::stream_bytes).
    pub fn stream_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Stream> {
        Ok(events(self.bytes(bytes.into())?))
    }

    /// See [`records`](crate::records).
    pub fn records(&self, path: impl AsRef<Path>) -> Result<RawRecords> {
        Ok(RawRecords::new(self.detect(Place::File(absolute(path.as_ref())), self.context())?))
    }

    /// See [`records_bytes`](crate::records_bytes).
    pub fn records_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<RawRecords> {
        Ok(RawRecords::new(self.bytes(bytes.into())?))
    }

    /// See [`validate`](crate::validate).
    pub fn validate(&self, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>> {
        check(self.clone().companions(false).file(path.as_ref())?)
    }

    /// See [`validate_bytes`](crate::validate_bytes).
    pub fn validate_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Vec<Diagnostic>> {
        check(self.bytes(bytes.into())?)
    }

    pub(super) fn thread_count(&self) -> usize {
        match self.threads {
            0 => parallel::cores().min(MAX_DEFAULT_THREADS),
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
            scratch_folders: SCRATCH_FOLDERS,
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
            unit.read(&cx, &mut collector)?;
            let mut rest = collector.into_rest();
            if let Some(last) = sessions.last_mut() {
                last.diagnostics.append(&mut rest);
            }
            rest.into_iter().find(|it| it.is_problem()).map_or(Ok(sessions), |mut damage| {
                let path = damage.path.take();
                let message = format!("no session can be read: {damage}");
                Err(Error::new(ErrorCode::NoSession, message).at(path.as_deref()))
            })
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
