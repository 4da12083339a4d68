//! One transcript: pi's mapping, under OpenClaw's rules for the tree.

use super::text;
use crate::container::json::{Decode, Json, Str};
use crate::container::{HashedMap, Input, hash};
use crate::formats::openclaw::{Entry, Record, layout};
use crate::formats::pi::{self, map::Transcript};
use crate::formats::support::{ChatNo, Facts, MAIN, Resumable, Sink, edits};
use crate::model::{ChatParent, Detail, EditOp, FileEdit, Message, Part, Result, Role, ToolStatus};
use std::collections::HashMap;

/// The calls that started subagents, by the hash of the subagent's key.
pub(super) type Spawns = Facts<ChatParent>;

#[derive(Clone)]
pub(super) struct Mapper {
    transcript: Transcript,
    chat: ChatNo,
    original: Option<String>,
    pub spawns: Spawns,
    count: u64,
    /// The number of each entry, by the hash of its id.
    numbers: HashedMap<u64>,
    /// Entries up to this number are from earlier copies of the transcript.
    copied: u64,
    /// Nothing leads back to an entry before this one, the last reset.
    floor: u64,
    /// The end of the visible conversation.
    leaf: Option<String>,
    /// What the writer takes for the last entry. It stands for the leaf.
    cursor: Option<String>,
    attempt: Option<Attempt>,
    /// By the id of the call. Only the result tells whether the file is new.
    writes: HashMap<String, Vec<FileEdit>>,
}

/// A prompt that no model has answered yet.
#[derive(Clone)]
struct Attempt {
    content: u64,
    parent: Option<String>,
    has_failed: bool,
}

impl Resumable for Mapper {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.spawns.carry_over(&fresh.spawns)
    }
}

impl Mapper {
    pub(super) fn new(
        chat: ChatNo,
        id: &str,
        original: Option<String>,
        spawns: Spawns,
        out: &mut Sink<'_>,
    ) -> Self {
        let mut transcript = Transcript::new(chat, out);
        if chat != MAIN {
            transcript.prefix = format!("{id}/");
        }
        Self {
            transcript,
            chat,
            original,
            spawns,
            count: 0,
            numbers: HashedMap::default(),
            copied: 0,
            floor: 0,
            leaf: None,
            cursor: None,
            attempt: None,
            writes: HashMap::new(),
        }
    }

    /// What follows may repeat what was given so far.
    pub(super) fn next_copy(&mut self) {
        self.copied = self.count;
    }

    pub(super) fn lines(&mut self, input: &Input, out: &mut Sink<'_>) -> Result<()> {
        self.next_copy();
        self.spawns = std::mem::take(&mut self.spawns).traced();
        let given = (self.count, self.original.clone());
        out.log::<Record, _>(input, given, self, |this, out, it, _| this.record(it, None, out))
    }

    /// `wrapper` is the stored line, if the record was a string in it.
    pub(super) fn record(
        &mut self,
        record: Record<'_>,
        wrapper: Option<Json<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.count += 1;
        let entry = Entry::from(record.json());
        let id = entry.entry().id().unwrap_or_else(|| self.count.to_string().into());
        if self.number(Some(&id)).is_some_and(|number| number <= self.copied) {
            return Ok(());
        }
        let inner = match record {
            Record::Pi(pi::Record::Header(header)) => {
                self.header(header, out);
                return Ok(());
            }
            Record::Pi(inner) => inner,
            Record::Reset(_) => pi::Record::ResetBoundary(entry.entry()),
            Record::Unknown(json) => pi::Record::decode(json).unwrap_or(pi::Record::Unknown(json)),
            Record::Leaf(leaf) => {
                let target = leaf.target_id();
                if leaf.json().has("targetId") && self.is_reachable(target.as_deref()) {
                    self.cursor = leaf.append_parent_id().or(target.clone()).map(String::from);
                    (self.leaf, self.attempt) = (target.map(String::from), None);
                }
                self.transcript.mark(&id, self.leaf.as_deref());
                self.numbers.insert(hash(&*id), self.count);
                return Ok(());
            }
        };
        let stored = if let pi::Record::Message(it) = inner { it.message() } else { None };
        let is_step = entry.append_mode().as_deref() != Some("side")
            && !matches!(record, Record::Unknown(_) | Record::Pi(pi::Record::Usage(_)));
        let mut parent = entry.entry().parent_id().map(String::from);
        let is_boundary = matches!(inner, pi::Record::ResetBoundary(_) | pi::Record::Compaction(_));
        if parent.is_none() && !entry.json().get("parentId").is_some_and(|it| it.is_null())
            || is_step && (parent == self.cursor || !self.is_reachable(parent.as_deref()))
            || parent.is_none() && is_boundary
        {
            parent.clone_from(&self.leaf);
        }
        if is_step {
            self.retry(stored, &mut parent);
        }
        let message = self.transcript.map_under(parent.as_deref(), inner, None, self.count, out);
        if message.is_some() || entry.json().has("id") {
            self.numbers.insert(hash(&*id), self.count);
            self.cursor = Some(id.into_owned());
            if is_step {
                self.leaf.clone_from(&self.cursor);
            }
        }
        if let Record::Reset(_) = record {
            (self.floor, self.attempt) = (self.count, None);
        }
        let Some(mut message) = message else { return Ok(()) };
        if let Some(stored) = stored {
            self.amend(stored, &mut message, out);
        }
        if let Some(wrapper) = wrapper {
            message.refs = Vec::from_iter(out.reference(wrapper));
            for part in &mut message.parts {
                if let Part::Attachment(attachment) = part {
                    attachment.reference = None;
                }
            }
        }
        self.transcript.emit(message, out)
    }

    fn number(&self, id: Option<&str>) -> Option<u64> {
        id.map_or(Some(0), |id| self.numbers.get(&hash(id)).copied())
    }

    fn is_reachable(&self, id: Option<&str>) -> bool {
        self.number(id).is_some_and(|number| number >= self.floor)
    }

    fn header(&mut self, header: pi::Header<'_>, out: &mut Sink<'_>) {
        // A later header opens another copy, or the transcript after a reset.
        if self.leaf.is_some() {
            self.cursor = None;
            return;
        }
        self.transcript.map(pi::Record::Header(header), None, self.count, out);
        let parent = header.parent_session().filter(|parent| !parent.is_empty());
        // A path, an id, or `sqlite:<agent>:<id>:<path>`.
        let named = parent.as_deref().map(|parent| {
            let marked = parent.strip_prefix("sqlite:").and_then(|rest| rest.split(':').nth(1));
            marked.unwrap_or_else(|| layout::id_in_name(parent))
        });
        if let Some(original) = self.original.as_deref().or(named) {
            self.transcript.forked_at = header.timestamp();
            if let Some(fork) = out.header.forked_from.as_mut().filter(|_| self.chat == MAIN) {
                fork.key = Some(format!("{}:{original}", out.cx.agent));
            }
        }
    }

    /// A retry writes the prompt again after the failed replies. It takes the place of the first.
    fn retry(&mut self, stored: Option<pi::Message<'_>>, parent: &mut Option<String>) {
        match stored {
            Some(pi::Message::User(user)) => {
                let content = hash(user.json().get("content").map(Json::raw).unwrap_or_default());
                if let Some(earlier) = self.attempt.take()
                    && earlier.has_failed
                    && earlier.content == content
                {
                    *parent = earlier.parent;
                }
                self.attempt = Some(Attempt { content, parent: parent.clone(), has_failed: false });
            }
            Some(pi::Message::Assistant(it)) if it.stop_reason().as_deref() == Some("error") => {
                self.attempt.iter_mut().for_each(|attempt| attempt.has_failed = true);
            }
            Some(pi::Message::Assistant(_)) => self.attempt = None,
            _ => {}
        }
    }

    fn amend(&mut self, stored: pi::Message<'_>, message: &mut Message, out: &mut Sink<'_>) {
        match stored {
            pi::Message::User(user) => {
                let kind = user.json().get("provenance").and_then(|it| it.peek::<Str<'_>>("kind"));
                let kind = kind.filter(|kind| kind != "external_user" && self.chat == MAIN);
                rewrite(message, |typed, parts| match &kind {
                    Some(kind) => parts.extend(Part::context(typed, Some(kind))),
                    None => text::prompt(&typed, parts),
                });
            }
            pi::Message::Assistant(reply) => {
                let is_note = |it: &mut String| it == "delivery-mirror" || it == "gateway-injected";
                let by_gateway = reply.provider().as_deref() == Some("openclaw");
                let note = message.model.take_if(|model| by_gateway && is_note(model));
                if note.is_some() {
                    (message.role, message.status, message.duration_ms) =
                        (Role::System, None, None);
                }
                rewrite(message, |said, parts| match &note {
                    Some(note) => parts.extend(Part::context(said, Some(note))),
                    None => parts.extend(Part::text(text::reply(said))),
                });
                for part in message.parts.iter().filter(|_| out.wants(Detail::Full)) {
                    if let Part::ToolCall(call) = part
                        && call.name == "write"
                    {
                        let edits = edits::of_call(call, out.header.cwd.as_deref());
                        self.writes.insert(call.id.clone(), edits);
                    }
                }
            }
            pi::Message::ToolResult(result) => {
                let detail = |key| result.details()?.peek::<Str<'_>>(key);
                if let Some(key) = detail("childSessionKey") {
                    let call = out.spawned_by(result.tool_call_id().as_deref());
                    if call.tool_call_id.is_some() {
                        self.spawns.offer(hash(&*key), || call);
                    }
                }
                let is_new = result.details().and_then(|it| it.peek("created")) == Some(true);
                if let Some(Part::ToolResult(result)) = message.parts.first_mut() {
                    if let Some(mut edits) = self.writes.remove(&result.call_id).filter(|_| is_new)
                    {
                        edits.iter_mut().for_each(|edit| edit.op = EditOp::Create);
                        out.expect_edits(&result.call_id, edits);
                    }
                    result.status = match detail("status").as_deref() {
                        Some("failed") => Some(ToolStatus::Error),
                        Some("forbidden") => Some(ToolStatus::Denied),
                        _ => result.status,
                    };
                }
            }
            _ => {}
        }
    }

    pub(super) fn finish(mut self, out: &mut Sink<'_>) -> Result<()> {
        self.transcript.move_leaf(self.leaf.as_deref());
        self.transcript.finish(out)
    }
}

/// Replaces each text of a message with what `add` makes of it.
fn rewrite(message: &mut Message, add: impl Fn(String, &mut Vec<Part>)) {
    for part in std::mem::take(&mut message.parts) {
        match part {
            Part::Text { text } => add(text, &mut message.parts),
            other => message.parts.push(other),
        }
    }
}
