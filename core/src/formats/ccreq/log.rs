use super::entry::not_found;
use super::{Entry, Uri};
use crate::model::Result;
use std::collections::VecDeque;
use std::fmt;

/// The last entries, as the editor keeps them: 100 by default.
///
/// ```
/// use agentscroll::formats::ccreq::{Entry, Format, Note, RequestLog, Uri};
///
/// let mut log = RequestLog::new();
/// let (sender, changes) = std::sync::mpsc::channel();
/// log.on_change(move |entry| drop(sender.send(entry.id().to_owned())));
///
/// let mut note = Note::default();
/// (note.id, note.content) = ("0a1b2c3d".into(), "# Glazes".into());
/// log.push(Entry::Note(note));
///
/// assert_eq!(changes.try_recv().unwrap(), "0a1b2c3d");
/// assert_eq!(log.get(&"ccreq:0a1b2c3d.json".parse()?), log.latest());
/// assert_eq!(log.render(&Uri::latest(Format::Markdown))?, "# Glazes");
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub struct RequestLog {
    entries: VecDeque<Entry>,
    limit: usize,
    listeners: Vec<(ListenerId, Listener)>,
    next_listener: u64,
}

type Listener = Box<dyn FnMut(&Entry) + Send + Sync>;

/// Names a listener of a [`RequestLog`], so that it can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListenerId(u64);

impl RequestLog {
    /// An empty log for 100 entries.
    pub fn new() -> Self {
        Self::with_limit(100)
    }

    /// An empty log for this many entries, of all kinds together.
    pub fn with_limit(limit: usize) -> Self {
        Self { entries: VecDeque::new(), limit, listeners: Vec::new(), next_listener: 0 }
    }

    /// Adds an entry and tells the listeners. Gives the oldest one back if that had to go.
    pub fn push(&mut self, entry: Entry) -> Option<Entry> {
        self.entries.push_back(entry);
        let dropped = (self.entries.len() > self.limit).then(|| self.entries.pop_front()).flatten();
        if let Some(entry) = self.entries.back() {
            self.listeners.iter_mut().for_each(|(_, listener)| listener(entry));
        }
        dropped
    }

    /// The entry that came last, of any kind.
    pub fn latest(&self) -> Option<&Entry> {
        self.entries.back()
    }

    /// The entry that a URI names. Of several with one id, it is the oldest.
    pub fn get(&self, uri: &Uri) -> Option<&Entry> {
        uri.id().map_or_else(|| self.latest(), |id| self.iter().find(|entry| entry.id() == id))
    }

    /// The document that a URI names. Fails with `request_not_found`, or as [`Entry::render`] does.
    pub fn render(&self, uri: &Uri) -> Result<String> {
        self.get(uri).ok_or_else(not_found)?.render(uri.format())
    }

    /// The entries, the oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entry> + ExactSizeIterator {
        self.entries.iter()
    }

    /// How many entries it holds.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Has [`push`](Self::push) call `listener` with each new latest entry, before it returns.
    pub fn on_change(
        &mut self,
        listener: impl FnMut(&Entry) + Send + Sync + 'static,
    ) -> ListenerId {
        self.next_listener += 1;
        self.listeners.push((ListenerId(self.next_listener), Box::new(listener)));
        ListenerId(self.next_listener)
    }

    /// Drops a listener.
    pub fn remove_listener(&mut self, id: ListenerId) {
        self.listeners.retain(|(other, _)| *other != id);
    }
}

impl Default for RequestLog {
    fn default() -> Self {
        Self::new()
    }
}

impl Extend<Entry> for RequestLog {
    fn extend<I: IntoIterator<Item = Entry>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| drop(self.push(entry)));
    }
}

impl fmt::Debug for RequestLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("RequestLog");
        out.field("len", &self.len()).field("limit", &self.limit).finish_non_exhaustive()
    }
}
