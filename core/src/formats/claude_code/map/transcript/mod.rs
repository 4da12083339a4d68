//! One file's lines: their place in the tree, and the chat that each belongs to.

mod notice;
mod response;
pub(super) mod snapshots;
mod user;

use super::header::Header;
use super::lane::{Held, Lane, Waiting};
use super::subagents::Subagents;
use super::tools::Edits;
use super::tree::{Kind, Node, NodeNo, Tree};
use crate::container::json::{Json, List, Text};
use crate::container::{Hashes, Input, hash};
use crate::formats::claude_code::{Envelope, Record, layout};
use crate::formats::support::{MAIN, Resumable, Sink, origin_key_by};
use crate::model::{DiagnosticCode, Message, Result, Role, Timestamp};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

const MAIN_LANE: usize = 0;

#[derive(Clone)]
pub(super) struct Transcript {
    file: Option<PathBuf>,
    /// From the name of a subagent's file.
    file_agent: Option<String>,
    header: Header,
    /// Those that this file tells of, and those of the files before.
    subagents: Subagents,
    earlier: Arc<Subagents>,
    tree: Tree,
    /// The main chat, then each subagent's. In 1.0 they interleave in one file.
    lanes: Vec<Lane>,
    lanes_by_agent: HashMap<String, u32>,
    edits: Edits,
    /// The lines whose words a queued command has already given.
    queued: Hashes,
    /// The lines of a response may be states of it, and not only its blocks.
    has_snapshots: bool,
}

/// A line of the tree, placed.
#[derive(Clone, Copy)]
struct Line<'a> {
    envelope: Envelope<'a>,
    uuid: Option<Text<'a>>,
    number: u64,
    time: Option<Timestamp>,
    node: NodeNo,
    lane: usize,
    /// An explicit fork copied it.
    copied: bool,
    /// Its parent is null, not merely missing.
    root: bool,
}

impl Resumable for Transcript {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.earlier = Arc::clone(&fresh.earlier);
        true
    }
}

impl Transcript {
    pub(super) fn read(
        input: &Input,
        header: &mut Header,
        subagents: &mut Arc<Subagents>,
        out: &mut Sink<'_>,
    ) -> Result<Tree> {
        // Lines have 2 kB on average.
        let lines = (input.size >> 11).min(1 << 14) as usize;
        out.reserve(lines);
        let mut this = Self {
            file: input.path().map(PathBuf::from),
            file_agent: input.path().and_then(layout::agent_id).map(String::from),
            header: std::mem::take(header),
            subagents: Subagents::default(),
            earlier: std::mem::take(subagents),
            tree: Tree::with_room(lines),
            lanes: vec![Lane::new(MAIN)],
            lanes_by_agent: HashMap::new(),
            edits: Edits::default(),
            queued: Hashes::default(),
            has_snapshots: out.cx.agent == "cherry-studio",
        };
        let given = this.header.has_main_line;
        let outcome = out.log::<Record, _>(input, given, &mut this, |this, out, record, number| {
            this.record(record, number, out)
        });
        (*header, *subagents) = (this.header, this.earlier);
        Arc::make_mut(subagents).append(this.subagents);
        outcome?;
        let superseded = this.tree.superseded(this.lanes.len());
        for mut lane in this.lanes {
            lane.flush(out)?;
            let gone = lane.emitted.iter().filter(|(node, _)| superseded[*node as usize]);
            out.supersede(lane.chat, gone.map(|(_, message)| *message).collect())?;
        }
        Ok(this.tree)
    }

    fn record(&mut self, record: Record<'_>, number: u64, out: &mut Sink<'_>) -> Result<()> {
        use Record::{Assistant, Attachment, Progress, System, Unknown, User};
        if let Unknown(_) = record {
            record.note_unknown();
        }
        let in_tree =
            matches!(record, User(_) | Assistant(_) | Attachment(_) | System(_) | Progress(_));
        if !in_tree && !record.json().has("parentUuid") {
            // A subagent's name and worktree are not the session's.
            if self.file_agent.is_none() {
                self.header.metadata(record, out);
            }
            return Ok(());
        }
        match (record, self.place(record, number, out)?) {
            (User(user), Some(line)) => self.user(user, line, out),
            (Assistant(assistant), Some(line)) => self.assistant(assistant, line, out),
            (Attachment(attachment), Some(line)) => self.attachment(attachment, line, out),
            (System(system), Some(line)) => self.system(system, line, out),
            (Assistant(assistant), None) => {
                self.repeated(assistant);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Adds a line to the tree, unless the file has written it before.
    fn place<'r>(
        &mut self,
        record: Record<'r>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Result<Option<Line<'r>>> {
        let envelope = Envelope::from(record.json());
        let (uuid, time) = (envelope.uuid(), envelope.timestamp());
        let key = uuid.map(|uuid| hash(uuid.undecoded()));
        let earlier = key.and_then(|key| self.tree.find(key));
        if earlier.is_some_and(|earlier| self.tree.nodes[earlier as usize].time == time) {
            return Ok(None);
        }
        let named = envelope.parent_uuid().or_else(|| envelope.logical_parent_uuid());
        let parent = named.and_then(|uuid| self.tree.find(hash(uuid.undecoded())));
        let root =
            named.is_none() && record.json().get("parentUuid").is_some_and(|it| it.is_null());
        let lane = self.lane(record, parent, root, number, out)?;

        // A missing parent must not cut the chain, or all before it would look abandoned.
        let last = self.lanes[lane].last;
        let parent = parent.filter(|at| self.tree.nodes[*at as usize].lane == lane as u32).or(last);
        let message = parent.and_then(|parent| self.tree.nodes[parent as usize].message);
        let node =
            Node { parent, message, time, lane: lane as u32, kind: Kind::Other, retracted: false };
        let node = self.tree.push(key, node);
        self.lanes[lane].last = Some(node);

        if last.is_none() {
            self.header.envelope(envelope, lane == MAIN_LANE, out);
        }
        let original = envelope.forked_from();
        match original {
            Some(original) if lane == MAIN_LANE => Header::forked(original, out),
            _ => out.header.created_at = out.header.created_at.or(time),
        }
        let copied = original.is_some();
        Ok(Some(Line { envelope, uuid, number, time, node, lane, copied, root }))
    }

    /// The lane of a line. The first line of a subagent starts its chat.
    fn lane(
        &mut self,
        record: Record<'_>,
        parent: Option<NodeNo>,
        root: bool,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Result<usize> {
        let envelope = Envelope::from(record.json());
        if self.file_agent.is_none() && envelope.is_sidechain() != Some(true) {
            return Ok(MAIN_LANE);
        }
        let agent = self.file_agent.as_deref().map(Cow::Borrowed).or_else(|| envelope.agent_id());
        let known = match (&agent, parent) {
            (Some(agent), _) => self.lanes_by_agent.get(&**agent).copied(),
            (None, Some(parent)) => Some(self.tree.nodes[parent as usize].lane),
            (None, None) => (!root).then(|| self.lanes.len() as u32 - 1),
        };
        if let Some(lane) = known.map(|lane| lane as usize).filter(|lane| *lane != MAIN_LANE) {
            return Ok(lane);
        }
        let id = agent
            .or_else(|| Some(envelope.uuid()?.get()))
            .unwrap_or_else(|| format!("line-{number}").into());
        let prompt = match record {
            Record::User(user) => user.message().and_then(|message| message.content()),
            _ => None,
        };
        let prompt = prompt.map(|content| content.text());
        let chat = self.subagents.start(
            &self.earlier,
            &id,
            prompt.as_deref(),
            self.file.as_deref(),
            out,
        )?;
        self.lanes_by_agent.insert(id.into(), self.lanes.len() as u32);
        self.lanes.push(Lane::new(chat));
        Ok(self.lanes.len() - 1)
    }

    #[inline(always)]
    fn message(role: Role, line: Line<'_>, out: &mut Sink<'_>) -> Message {
        Self::keyed(role, line, None, out)
    }

    /// Its origin is the `response`, or else the line.
    #[inline(always)]
    fn keyed(role: Role, line: Line<'_>, response: Option<&str>, out: &mut Sink<'_>) -> Message {
        let id = line.uuid.map(|uuid| out.spare.copy(&uuid.get()));
        let mut key = |id| origin_key_by(id, line.time, |id| out.spare.copy(id));
        let origin_key = response.and_then(&mut key).or_else(|| key(id.as_deref()?));
        let id = id.unwrap_or_else(|| format!("line-{}", line.number));
        let mut message = Message::new(role, id, line.time);
        message.origin_key = origin_key;
        message.inherited = line.copied;
        message.refs.extend(out.reference(line.envelope.json()));
        message
    }

    /// Emits a message, or holds it behind one that waits.
    #[inline(always)]
    fn push(&mut self, message: Message, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let parent = self.tree.nodes[line.node as usize].message.replace(line.node);
        self.lanes[line.lane].push(Held { node: line.node, parent, message }, out)
    }

    /// Ends what the lane waited for, and starts afresh with `message`.
    #[inline(always)]
    fn begin(
        &mut self,
        message: Message,
        waiting: Option<Waiting>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let lane = &mut self.lanes[line.lane];
        lane.flush(out)?;
        lane.waiting = waiting;
        self.push(message, line, out)
    }

    /// Adds a line to the message that waits, and gives that.
    fn join(&mut self, line: Line<'_>, out: &Sink<'_>) -> Option<&mut Message> {
        let held = self.lanes[line.lane].first()?;
        self.tree.nodes[line.node as usize].message = Some(held.node);
        held.message.refs.extend(out.reference(line.envelope.json()));
        Some(&mut held.message)
    }

    /// Withdraws the messages that these lines went into.
    fn retract(&mut self, uuids: Option<List<'_, Text<'_>>>) {
        for uuid in List::each(uuids) {
            if let Some(node) = self.tree.find(hash(uuid.undecoded())) {
                self.tree.retract(node);
            }
        }
    }
}

/// Reports a line that lacks the member it is there for. An accessor reports only a wrong type.
fn note_if_absent(object: Json<'_>, key: &str) {
    if object.get(key).is_none_or(Json::is_null) {
        object.note(DiagnosticCode::BadRecord, format!("a line without `{key}`"));
    }
}
