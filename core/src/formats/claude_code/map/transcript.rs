//! One file's lines.

use super::header::Header;
use super::lane::{Held, Lane, Waiting};
use super::prompt::Prompt;
use super::subagents::Subagents;
use super::tools::Edits;
use super::tree::{Kind, Node, NodeNo, Tree};
use crate::container::json::{Json, List, Str, Text};
use crate::container::{Hashes, Input, hash};
use crate::formats::anthropic::{self, Block, Content, map::push_parts};
use crate::formats::claude_code::{
    Assistant, AttachmentLine, Envelope, Record, System, User, layout,
};
use crate::formats::support::{MAIN, Sink, origin_key};
use crate::model::{
    Cost, Detail, Fork, Message, MessageStatus, Part, Result, Role, Timestamp, ToolCategory, Usage,
};
use std::borrow::Cow;
use std::collections::HashMap;

pub(super) struct Transcript<'a> {
    input: &'a Input,
    /// From the name of a subagent's file.
    file_agent: Option<&'a str>,
    header: &'a mut Header,
    subagents: &'a mut Subagents,
    tree: Tree,
    /// The main chat, then each subagent's. In 1.0 they interleave in one file.
    lanes: Vec<Lane>,
    lanes_by_agent: HashMap<String, u32>,
    edits: Edits,
    /// The lines whose words a queued command has already given.
    queued: Hashes,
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
    copied: bool,
    /// Its parent is null on purpose.
    root: bool,
}

impl<'a> Transcript<'a> {
    pub(super) fn read(
        input: &'a Input,
        header: &'a mut Header,
        subagents: &'a mut Subagents,
        out: &mut Sink<'_>,
    ) -> Result<Tree> {
        let mut this = Self {
            input,
            file_agent: input.path().and_then(layout::agent_id),
            header,
            subagents,
            tree: Tree::default(),
            lanes: vec![Lane::new(MAIN)],
            lanes_by_agent: HashMap::new(),
            edits: Edits::default(),
            queued: Hashes::default(),
        };
        out.records::<Record>(input, |out, record, number| this.record(record, number, out))?;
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
            self.header.metadata(record, out);
            return Ok(());
        }
        match (record, self.place(record, number, out)?) {
            (User(user), Some(line)) => self.user(user, line, out),
            (Assistant(assistant), Some(line)) => self.assistant(assistant, line, out),
            (Attachment(attachment), Some(line)) => self.attachment(attachment, line, out),
            (System(system), Some(line)) => self.system(system, line, out),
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
        let root = named.is_none() && record.json().has("parentUuid");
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
            self.header.envelope(envelope, lane == 0, out);
        }
        let original = envelope.forked_from();
        match original {
            Some(original) if lane == 0 => {
                let key = original.session_id().map(|id| format!("{}:{id}", out.header.agent));
                out.header.forked_from =
                    Some(Fork { key, message_id: original.message_uuid().map(Cow::into_owned) });
            }
            _ => out.header.created_at = out.header.created_at.or(time),
        }
        Ok(Some(Line {
            envelope,
            uuid,
            number,
            time,
            node,
            lane,
            copied: original.is_some(),
            root,
        }))
    }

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
            return Ok(0);
        }
        let agent = self.file_agent.map(Cow::Borrowed).or_else(|| envelope.agent_id());
        let known = match (&agent, parent) {
            (Some(agent), _) => self.lanes_by_agent.get(&**agent).copied(),
            (None, Some(parent)) => Some(self.tree.nodes[parent as usize].lane),
            (None, None) => (!root).then(|| self.lanes.len() as u32 - 1),
        };
        if let Some(lane) = known.filter(|lane| *lane > 0) {
            return Ok(lane as usize);
        }
        let id = agent
            .or_else(|| Some(envelope.uuid()?.get()))
            .unwrap_or_else(|| format!("line-{number}").into());
        let prompt = if let Record::User(user) = record { content(user.message()) } else { None };
        let chat =
            self.subagents.start(&id, prompt.map(Content::text).as_deref(), self.input, out)?;
        self.lanes_by_agent.insert(id.into(), self.lanes.len() as u32);
        self.lanes.push(Lane::new(chat));
        Ok(self.lanes.len() - 1)
    }

    fn message(role: Role, line: Line<'_>, out: &Sink<'_>) -> Message {
        let id =
            line.uuid.map_or_else(|| format!("line-{}", line.number), |uuid| uuid.get().into());
        let mut message = Message::new(role, id, line.time);
        message.origin_key = line.uuid.and_then(|_| origin_key(&message.id, line.time));
        message.inherited = line.copied;
        message.refs.extend(out.reference(line.envelope.json()));
        message
    }

    /// Emits a message, or holds it behind one that waits.
    fn push(&mut self, message: Message, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let parent = self.tree.nodes[line.node as usize].message.replace(line.node);
        self.lanes[line.lane].push(Held { node: line.node, parent, message }, out)
    }

    /// Ends what the lane waited for, and starts afresh with `message`.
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

    fn retract(&mut self, uuids: Option<List<'_, Text<'_>>>) {
        for uuid in List::each(uuids) {
            let node = self.tree.find(hash(uuid.undecoded()));
            if let Some(first) = node.and_then(|node| self.tree.nodes[node as usize].message) {
                self.tree.nodes[first as usize].retracted = true;
            }
        }
    }

    fn user(&mut self, user: User<'_>, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let Some(content) = content(user.message()) else { return Ok(()) };
        let results = content.blocks().filter(|block| matches!(block, Block::ToolResult(_)));
        if results.clone().next().is_some() {
            let mut message = Self::message(Role::Tool, line, out);
            if out.wants(Detail::Full) {
                results.for_each(|block| push_parts(block, Detail::Full, &mut message.parts));
                self.edits.results(user, &mut message.parts);
            }
            self.subagents.result(user, content);
            self.push(message, line, out)?;
            if content.blocks().all(|block| matches!(block, Block::ToolResult(_))) {
                return Ok(());
            }
        } else if user.is_compact_summary() == Some(true) {
            return self.summary(content, line, out);
        }

        let origin = user.origin().and_then(|origin| origin.kind()).filter(|kind| kind != "human");
        let injected = origin.or_else(|| {
            let repeated =
                line.uuid.is_some_and(|uuid| self.queued.contains(&hash(uuid.undecoded())));
            let by_client = user.is_meta() == Some(true)
                || user.prompt_source().is_some_and(|by| by == "system");
            (by_client || repeated).then_some("meta".into())
        });
        let prompt = Prompt::new(content, injected.as_deref(), out.cx.detail);
        let command = prompt.command();
        let message = Message { parts: prompt.parts, ..Self::message(Role::User, line, out) };
        let lane = &mut self.lanes[line.lane];
        if let Some(response) = lane.response().filter(|_| prompt.interrupts) {
            response.status = response.status.or(Some(MessageStatus::Cancelled));
        }
        if prompt.local_output {
            lane.flush(out)?;
        } else if !prompt.by_person {
            // What a command expands to follows it directly. A caveat comes before the next one.
            let is_caveat = |text: Cow<'_, str>| {
                text.starts_with("<local-command-caveat>") || text.starts_with("Caveat:")
            };
            if matches!(lane.waiting, Some(Waiting::Command(_))) && !content.texts().any(is_caveat)
            {
                lane.command_starts_turn();
                lane.flush(out)?;
            }
        }
        if !prompt.by_person {
            return self.push(message, line, out);
        }
        let node = &mut self.tree.nodes[line.node as usize];
        node.kind = Kind::Prompt;
        if line.root {
            // The first prompt was edited.
            (node.parent, node.message) = (None, None);
        }
        self.header.envelope(line.envelope, line.lane == 0, out);
        self.begin(message, command.map(Waiting::Command), line, out)
    }

    fn summary(&mut self, content: Content<'_>, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let parts = vec![Part::compaction(out.wants(Detail::Full).then(|| content.text()))];
        if self.lanes[line.lane].waiting == Some(Waiting::Summary)
            && let Some(boundary) = self.join(line, out)
        {
            boundary.parts = parts;
            return self.lanes[line.lane].flush(out);
        }
        self.tree.nodes[line.node as usize].kind = Kind::Reply;
        self.begin(Message { parts, ..Self::message(Role::System, line, out) }, None, line, out)
    }

    fn assistant(
        &mut self,
        assistant: Assistant<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(response) = assistant.message() else { return Ok(()) };
        self.tree.nodes[line.node as usize].kind = Kind::Reply;
        self.retract(assistant.supersedes_uuids());
        let id = response.id().filter(|id| !id.is_empty());
        let waiting = Some(Waiting::Response(id.as_deref().map(hash)));
        // The client writes errors and filler under this name.
        let model = response.model();
        let synthetic = model.as_deref() == Some("<synthetic>");
        if id.is_some() && self.lanes[line.lane].waiting == waiting {
            self.join(line, out);
        } else {
            let mut message = Self::message(Role::Assistant, line, out);
            message.origin_key =
                id.as_deref().and_then(|id| origin_key(id, line.time)).or(message.origin_key);
            message.native_id = id.map(Cow::into_owned);
            message.model = model.filter(|_| !synthetic).map(Cow::into_owned);
            if !synthetic || assistant.is_api_error_message() == Some(true) {
                self.lanes[line.lane].command_starts_turn();
            }
            self.begin(message, waiting, line, out)?;
        }
        let Some(message) = self.lanes[line.lane].response() else { return Ok(()) };
        if let Some(mut usage) =
            response.usage().filter(|_| !synthetic).and_then(anthropic::map::usage)
        {
            usage.tokens.costs.extend(assistant.cost_usd().map(|cost| Cost::new(cost, "USD")));
            merge_usage(message, usage);
        }
        if assistant.is_aborted_mid_stream() == Some(true) {
            message.status = Some(MessageStatus::Cancelled);
        } else if !synthetic && response.stop_reason().is_some() {
            message.status = Some(MessageStatus::Complete);
        }
        let Some(content) = response.content() else { return Ok(()) };
        if assistant.is_api_error_message() == Some(true) {
            (message.status, message.error) = (Some(MessageStatus::Error), Some(content.text()));
        } else if synthetic && matches!(&*content.text(), "No response requested." | "(no content)")
        {
            message.parts.extend(Part::context(content.text(), Some("filler")));
        } else if let Content::Text(text) = content {
            message.parts.extend(Part::text(text.get()));
        }
        for block in content.blocks().filter(|_| message.error.is_none()) {
            let before = message.parts.len();
            if !matches!(message.parts.last(), Some(Part::Context { .. })) {
                push_parts(block, out.cx.detail, &mut message.parts);
            }
            match (block, message.parts.get(before)) {
                (Block::ToolUse(tool), Some(Part::ToolCall(call)))
                    if call.category == ToolCategory::Agent =>
                {
                    self.subagents.call(tool);
                }
                (Block::ToolUse(tool), _) if out.wants(Detail::Full) => drop(self.edits.call(tool)),
                _ => {}
            }
        }
        Ok(())
    }

    fn attachment(
        &mut self,
        record: AttachmentLine<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(attachment) = record.attachment() else { return Ok(()) };
        let kind = attachment.kind().unwrap_or("attachment".into());
        if kind == "queued_command"
            && let Some(content) = attachment.prompt()
        {
            let source = attachment.source_uuid().map(|uuid| hash(uuid.undecoded()));
            let typed = attachment.command_mode().is_none_or(|mode| mode == "prompt")
                && attachment
                    .origin()
                    .and_then(|origin| origin.kind())
                    .is_none_or(|kind| kind == "human")
                && attachment.is_meta() != Some(true)
                && source.is_none_or(|source| {
                    self.tree.find(source).is_none_or(|node| node == line.node)
                });
            self.queued.extend(source.filter(|_| typed));
            let prompt = Prompt::new(content, (!typed).then_some(&kind), out.cx.detail);
            return self.push(
                Message { parts: prompt.parts, ..Self::message(Role::User, line, out) },
                line,
                out,
            );
        }
        let mut message = Self::message(Role::System, line, out);
        if out.wants(Detail::Full) {
            let rendered = List::each(record.rendered()).filter_map(|one| one.content());
            message
                .parts
                .extend(rendered.filter_map(|content| Part::context(content.text(), Some(&kind))));
            if message.parts.is_empty() {
                let own = attachment.content().or(attachment.text()).or(attachment.snippet());
                let context =
                    own.and_then(Json::as_str).and_then(|text| Part::context(text, Some(&kind)));
                message.parts.push(context.unwrap_or_else(|| attachment.json().to_other(kind)));
            }
        }
        self.push(message, line, out)
    }

    fn system(&mut self, system: System<'_>, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        self.retract(system.retracted_message_uuids());
        let subtype = system.subtype().unwrap_or("system".into());
        let mut message = Self::message(Role::System, line, out);
        match (&*subtype, system.content()) {
            ("compact_boundary", _) => {
                self.tree.nodes[line.node as usize].kind = Kind::Reply;
                message.parts.push(Part::Compaction { summary: None });
                return self.begin(message, Some(Waiting::Summary), line, out);
            }
            ("turn_duration", _) => {
                if let Some(response) = self.lanes[line.lane].response() {
                    response.duration_ms = system.duration_ms().map(|ms| ms as u64);
                }
                return Ok(());
            }
            ("stop_hook_summary" | "session_start", _) => return Ok(()),
            ("api_error" | "error", _) => {
                message.status = Some(MessageStatus::Error);
                message.error = system.error().and_then(error_text);
            }
            (_, Some(text)) => message.parts.extend(Part::context(text.get(), Some(&subtype))),
            (_, None) => message
                .parts
                .push(system.json().to_other(system.json().note_unknown("notice", "subtype"))),
        }
        if subtype == "local_command" {
            self.lanes[line.lane].flush(out)?;
        }
        self.push(message, line, out)
    }
}

fn content(message: Option<anthropic::Message<'_>>) -> Option<Content<'_>> {
    message?.content()
}

/// Each line of a response repeats its usage, and a count can grow from one to the next.
fn merge_usage(message: &mut Message, mut usage: Usage) {
    if let Some(before) = message.usage.pop() {
        for (count, before) in usage.tokens.counts_mut().into_iter().zip(before.tokens.counts()) {
            *count = before.max(*count);
        }
        usage.cache_write_1h = usage.cache_write_1h.max(before.cache_write_1h);
    }
    let [input, read, write, ..] = usage.tokens.counts();
    usage.context_tokens = [input, read, write].into_iter().flatten().reduce(u64::saturating_add);
    usage.model.clone_from(&message.model);
    message.usage = vec![usage];
}

/// The message lies at some depth of nested `error` members.
fn error_text(error: Json<'_>) -> Option<String> {
    let mut nested = std::iter::successors(Some(error), |json| json.get("error"));
    nested
        .find_map(|json| json.as_str().or_else(|| json.peek::<Str<'_>>("message")))
        .map(Cow::into_owned)
}
