//! The calls that run as a job.
//!
//! Each result or step of an iteration is an `item` frame. What is too big for one frame goes ahead
//! of its item: messages as `message` frames, and listed or found sessions as `piece` frames.

use crate::failure::Result;
use crate::index::{self, IndexCall};
use crate::job::{Outbox, SLICE};
use crate::options::{HistoryOptions, PriceTable, ReadOptions, WatchOptions};
use agentscroll::formats::ccreq::{self, Entries, Entry, Format};
use agentscroll::{Diagnostic, GroupBy, History, Index, Reader, Ref, Session, Watch};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    /// Without a path, it reads the job's bytes.
    File(FileCall, Option<PathBuf>, ReadOptions),
    History(HistoryCall, HistoryOptions),
    Index(IndexCall, PathBuf, HistoryOptions),
    Follow(PathBuf, ReadOptions, WatchOptions),
    Raw(Ref),
    AttachmentBytes(Ref),
    Entries(Option<PathBuf>),
    Parse(Format),
    Render(Box<Entry>, Format),
    Replay(Vec<Entry>, Vec<(String, String)>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum FileCall {
    Read,
    ReadAll,
    Stream,
    Messages,
    Records,
    Validate,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum HistoryCall {
    Sources,
    Locations,
    List,
    Scan,
    Diagnose,
    Get(String),
    Sessions,
    Stream,
    Messages,
    SessionStream(String),
    SessionMessages(String),
    Usage(GroupBy, Option<PriceTable>),
    Watch(WatchOptions),
}

pub fn run(call: &str, bytes: Option<Vec<u8>>, out: &Arc<Outbox>) -> Result {
    let reporting = |options: HistoryOptions| {
        let outbox = Arc::clone(out);
        options.history(&out.cancel).on_progress(move |it| outbox.progress(it))
    };
    match serde_json::from_str(call)? {
        Call::File(call, path, options) => {
            file(call, &options.reader(&out.cancel), path, bytes.unwrap_or_default(), out)
        }
        Call::History(call, options) => history(call, reporting(options), out),
        Call::Index(call, path, options) => {
            index::run(call, &Index::at(path, reporting(options)), out)
        }
        Call::Follow(path, options, watch) => {
            out.updates(options.reader(&out.cancel).follow_with(path, watch.into())?)
        }
        Call::Raw(reference) => out.bytes(&match bytes {
            Some(bytes) => agentscroll::raw_in(bytes, &reference),
            None => agentscroll::raw(&reference),
        }?),
        Call::AttachmentBytes(reference) => out.bytes(&match bytes {
            Some(bytes) => agentscroll::attachment_bytes_in(bytes, &reference),
            None => agentscroll::attachment_bytes(&reference),
        }?),
        Call::Entries(path) => {
            let in_memory = || Entries::from_bytes(bytes.unwrap_or_default());
            let mut entries = path.map_or_else(in_memory, Entries::open)?;
            out.items(&mut entries)?;
            out.diagnostics(entries.take_diagnostics())
        }
        Call::Parse(format) => {
            out.item(Entry::parse(&String::from_utf8_lossy(&bytes.unwrap_or_default()), format)?)
        }
        Call::Render(entry, format) => out.item(entry.render(format)?),
        Call::Replay(entries, texts) => out.each(ccreq::replay(entries, texts)?),
    }
}

fn file(
    call: FileCall,
    reader: &Reader,
    path: Option<PathBuf>,
    bytes: Vec<u8>,
    out: &Outbox,
) -> Result {
    macro_rules! source {
        ($file:ident, $memory:ident) => {
            path.map_or_else(|| reader.$memory(bytes), |path| reader.$file(path))?
        };
    }
    match call {
        FileCall::Read => out.session(source!(read, read_bytes)),
        FileCall::ReadAll => {
            source!(read_all, read_all_bytes).into_iter().try_for_each(|it| out.session(it))
        }
        FileCall::Stream => out.items(source!(stream, stream_bytes)),
        FileCall::Messages => out.items(source!(stream, stream_bytes).messages()),
        FileCall::Records => {
            let mut records = source!(records, records_bytes);
            out.items(&mut records)?;
            out.diagnostics(records.take_diagnostics())
        }
        FileCall::Validate => out.each(source!(validate, validate_bytes)),
    }
}

fn history(call: HistoryCall, history: History, out: &Outbox) -> Result {
    match call {
        HistoryCall::Sources => out.each(history.sources()?),
        HistoryCall::Locations => out.each(history.locations()?),
        HistoryCall::List => {
            let mut listing = history.list()?;
            listing.sessions.drain(..).try_for_each(|it| out.queue("piece", &it))?;
            out.item(listing)
        }
        HistoryCall::Scan => out.item(history.scan()?),
        HistoryCall::Diagnose => out.item(history.diagnose()?),
        HistoryCall::Get(key) => out.session(history.get(&key)?),
        HistoryCall::Sessions => past_failures(&history, history.sessions(), out, Outbox::session),
        HistoryCall::Stream => out.items(history.stream()),
        HistoryCall::Messages => {
            past_failures(&history, history.stream().messages(), out, Outbox::item)
        }
        HistoryCall::SessionStream(key) => out.items(history.stream_session(&key)),
        HistoryCall::SessionMessages(key) => out.items(history.stream_session(&key).messages()),
        HistoryCall::Usage(by, prices) => {
            let prices = prices.map(PriceTable::prices).transpose()?;
            out.item(history.usage(by, &prices.unwrap_or_default())?)
        }
        HistoryCall::Watch(options) => out.updates(history.watch_with(options.into())?),
    }
}

/// A throw would end the caller's loop, so a source that fails is reported on the side.
fn past_failures<T>(
    history: &History,
    items: impl Iterator<Item = agentscroll::Result<T>>,
    out: &Outbox,
    send: fn(&Outbox, T) -> Result,
) -> Result {
    for (index, item) in items.enumerate() {
        match item {
            Ok(item) => send(out, item)?,
            Err(error) => {
                // What is wrong with the history itself, such as its home, comes first.
                if index == 0 {
                    history.locations()?;
                }
                out.diagnostics([Diagnostic::from(&error)])?;
            }
        }
    }
    Ok(())
}

impl Outbox {
    pub fn item<T: Serialize>(&self, item: T) -> Result {
        self.send("item", &item)
    }

    pub fn each(&self, items: impl IntoIterator<Item = impl Serialize>) -> Result {
        items.into_iter().try_for_each(|item| self.queue("item", &item))
    }

    fn items(
        &self,
        mut items: impl Iterator<Item = agentscroll::Result<impl Serialize>>,
    ) -> Result {
        items.try_for_each(|item| self.item(item?))
    }

    fn updates(&self, mut watch: Watch) -> Result {
        loop {
            (0..self.refreshes.swap(0, Ordering::Relaxed)).for_each(|_| watch.refresh());
            if let Some(update) = watch.next_timeout(Duration::from_millis(25))? {
                self.item(update)?;
            }
        }
    }

    fn diagnostics(&self, found: impl IntoIterator<Item = Diagnostic>) -> Result {
        found.into_iter().try_for_each(|it| self.send("diagnostic", &it))
    }

    fn session(&self, mut session: Session) -> Result {
        for (index, chat) in session.chats.iter_mut().enumerate() {
            chat.messages.drain(..).try_for_each(|it| self.queue("message", &(index, it)))?;
        }
        self.item(session)
    }

    /// As text, since Electron forbids buffers that are not V8's own.
    fn bytes(&self, bytes: &[u8]) -> Result {
        self.each(bytes.chunks(SLICE).map(|chunk| BASE64_STANDARD.encode(chunk)))
    }
}
