//! Bubbles to messages. A response is a run of bubbles: reasoning, then text, then calls.

use super::super::tables::CONTEXT;
use super::super::{Bubble, RequestContext, Selection, Selections, Speaker, ToolData};
use super::{calls, editor, filled, inner, prompt, to_text};
use crate::container::json::{Decode, Json, List, Str, Text};
use crate::container::sqlite::Database;
use crate::formats::support::{ChatNo, MAIN, Sink, Thread, is_uuid, media, paths};
use crate::model::{
    Attachment, Detail, Git, Message, MessageStatus, Part, Result, Role, Timestamp, Tokens,
    ToolCategory, Usage, UsageScope,
};

const COMPACTION: i64 = 22;

/// A call that started a subagent.
pub(super) struct Spawn {
    pub call: String,
    pub child: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Piece {
    Reasoning,
    Text,
    /// With the id of its response.
    Call(Option<String>),
}

impl Piece {
    /// Nothing continues it.
    const END: Self = Self::Call(None);

    fn continues(&self, last: &Self) -> bool {
        match last {
            Self::Reasoning => true,
            Self::Text => matches!(self, Self::Call(_)),
            Self::Call(response) => response.is_some() && self == last,
        }
    }
}

pub(super) struct Bubbles<'a> {
    pub database: &'a Database,
    pub conversation: &'a str,
    thread: Thread,
    /// The last piece of the open response.
    last: Option<Piece>,
    model: Option<String>,
    turn_ms: Option<u64>,
    has_prompt: bool,
    superseded: bool,
    spawns: Vec<Spawn>,
}

fn role(bubble: Bubble<'_>) -> Option<Role> {
    match bubble.speaker()? {
        Speaker::Number(1) => Some(Role::User),
        Speaker::Number(2) => Some(Role::Assistant),
        Speaker::Name(name) if name.undecoded() == b"user" => Some(Role::User),
        Speaker::Name(name) if name.undecoded() == b"ai" => Some(Role::Assistant),
        _ => None,
    }
}

pub(super) fn is_prompt(bubble: Bubble<'_>) -> bool {
    role(bubble) == Some(Role::User)
}

pub(super) fn time(bubble: Bubble<'_>) -> Option<Timestamp> {
    bubble.created_at().or_else(|| started(bubble))
}

fn started(bubble: Bubble<'_>) -> Option<Timestamp> {
    let timing = bubble.timing_info()?;
    let since_epoch = || timing.client_start_time().filter(|millis| *millis >= 1e12);
    timing.client_rpc_send_time().or_else(|| Timestamp::from_fractional(since_epoch()?))
}

fn text(bubble: Bubble<'_>) -> Option<Text<'_>> {
    let is_blank = |text: &Text<'_>| match text.undecoded().trim_ascii_start() {
        [b'\\', ..] => text.get().trim_start().is_empty(),
        rest => rest.is_empty(),
    };
    [bubble.text(), bubble.raw_text()].into_iter().flatten().find(|text| !is_blank(text))
}

impl<'a> Bubbles<'a> {
    pub(super) fn new(database: &'a Database, conversation: &'a str, chat: ChatNo) -> Self {
        Self {
            database,
            conversation,
            thread: Thread::new(chat),
            last: None,
            model: None,
            turn_ms: None,
            has_prompt: false,
            superseded: false,
            spawns: Vec::new(),
        }
    }

    pub(super) fn chat(&self) -> ChatNo {
        self.thread.chat
    }

    pub(super) fn set_superseded(&mut self, superseded: bool, out: &mut Sink<'_>) -> Result<()> {
        if std::mem::replace(&mut self.superseded, superseded) != superseded {
            self.end_turn(out)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self, out: &mut Sink<'_>) -> Result<Vec<Spawn>> {
        self.end_turn(out).map(|()| self.spawns)
    }

    fn end_turn(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let turn_ms = self.turn_ms.take();
        self.thread.reply.iter_mut().for_each(|reply| reply.duration_ms = turn_ms);
        self.model = None;
        self.thread.flush(out)
    }

    /// `tool` is for a bubble whose conversation keeps that apart.
    pub(super) fn add(
        &mut self,
        id: &str,
        bubble: Bubble<'_>,
        tool: Option<ToolData<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let role = role(bubble);
        if role == Some(Role::User) {
            self.end_turn(out)?;
        }
        let model = bubble.model_info().and_then(|it| it.model_name());
        self.model = filled(model.or_else(|| bubble.model_type())).or(self.model.take());
        match role {
            Some(Role::User) => self.prompt(id, bubble, out),
            Some(_) if bubble.capability_type() == Some(COMPACTION) => {
                let mut message = self.message(Role::System, id, bubble, out);
                message.parts.push(Part::compaction(text(bubble).map(Text::get)));
                message.usage.extend(self.usage(bubble));
                // The response before it may still prove to be the last of its turn.
                self.last = Some(Piece::END);
                self.thread.push(out, message)
            }
            Some(_) => self.reply(id, bubble, tool, out),
            None => {
                bubble.json().note_unknown("bubble", "type");
                Ok(())
            }
        }
    }

    fn message(&self, role: Role, id: &str, bubble: Bubble<'_>, out: &Sink<'_>) -> Message {
        let suffix = if role == Role::Tool { "/result" } else { "" };
        let mut message = Message::new(role, format!("{id}{suffix}"), time(bubble));
        message.native_id = Some(id.to_owned());
        message.origin_key = id.get(..36).is_some_and(is_uuid).then(|| {
            format!("{}@{}", message.id, message.timestamp.map_or(0, Timestamp::as_millis))
        });
        message.superseded = self.superseded;
        message.refs.extend(out.reference(bubble.json()));
        message
    }

    /// The input is that of one call, however many the turn made.
    fn usage(&self, bubble: Bubble<'_>) -> Option<Usage> {
        let count = bubble.token_count()?;
        let (input, output) = (count.input_tokens(), count.output_tokens());
        let tokens = Tokens { input, output, partial: true, ..Tokens::default() };
        (input.max(output) > Some(0))
            .then(|| Usage { model: self.model.clone(), ..Usage::new(UsageScope::Turn, tokens) })
    }

    fn prompt(&mut self, id: &str, bubble: Bubble<'_>, out: &mut Sink<'_>) -> Result<()> {
        let mut message = self.message(Role::User, id, bubble, out);
        let typed = text(bubble).map(|text| text.get().into_owned()).or_else(|| {
            let mut text = String::new();
            flatten(inner(bubble.rich_text()?)?.root().get("root")?, 32, &mut text);
            Some(text.trim_end().to_owned())
        });
        message.parts.extend(typed.and_then(Part::text));
        if bubble.is_simulated_msg() == Some(true) {
            prompt::disown(&mut message);
        }
        let is_first = !std::mem::replace(&mut self.has_prompt, true) && self.chat() == MAIN;
        let lacks_header = is_first && (out.header.git.is_none() || out.header.cwd.is_none());
        let mut sent = Vec::new();
        if (lacks_header || out.wants(Detail::Full))
            && let key = format!("{CONTEXT}{}:{id}", self.conversation)
            && let Some(document) = editor::value(self.database, &key, out)?
        {
            let context = RequestContext::from(document.root());
            if lacks_header {
                describe(context, out);
            }
            sent.extend(injected(context));
            message.refs.extend(out.reference(document.root()));
            out.report(document.take_notes());
        }
        if message.parts.is_empty() || out.wants(Detail::Full) {
            attach(bubble, out.header.cwd.as_deref(), &mut message.parts);
        }
        message.usage.extend(self.usage(bubble));
        // The chat panel keeps its empty input box as a bubble.
        if message.parts.is_empty() && message.usage.is_empty() {
            return Ok(());
        }
        message.parts.append(&mut sent);
        self.thread.push(out, message)
    }

    fn reply(
        &mut self,
        id: &str,
        bubble: Bubble<'_>,
        tool: Option<ToolData<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let (thinking, text) = (bubble.thinking(), text(bubble));
        let tool = bubble.tool_former_data().into_iter().chain(tool).find(|it| calls::is_call(*it));
        let (usage, failure) = (self.usage(bubble), bubble.error_details());
        let failure = failure.filter(|details| details.json().children().next().is_some());
        let timed = || bubble.timing_info()?.client_end_time()?.since(started(bubble)?);
        self.turn_ms =
            bubble.turn_duration_ms().map(|it| it as u64).or_else(timed).or(self.turn_ms);

        let pieces = [
            thinking.map(|_| Piece::Reasoning),
            text.map(|_| Piece::Text),
            tool.map(|tool| Piece::Call(filled(tool.model_call_id()))),
        ];
        let first = pieces.iter().flatten().next();
        if first.is_none() && usage.is_none() && failure.is_none() {
            return Ok(());
        }
        if first.zip(self.last.as_ref()).is_some_and(|(first, last)| !first.continues(last)) {
            self.thread.flush(out)?;
        }
        let mut reply = match self.thread.reply.take() {
            Some(mut reply) => {
                reply.refs.extend(out.reference(bubble.json()));
                reply
            }
            None => self.message(Role::Assistant, id, bubble, out),
        };
        self.last = pieces.into_iter().flatten().next_back().or(Some(Piece::END));
        reply.model.clone_from(&self.model);
        reply.usage.extend(usage);
        if let Some(failure) = failure {
            reply.status = Some(MessageStatus::Error);
            reply.error = filled(failure.message()).or_else(|| failure.error().map(to_text));
        }
        if out.wants(Detail::Text) {
            reply.parts.extend(thinking.and_then(|it| Part::reasoning(it.text()?.get())));
            reply.parts.extend(text.and_then(|text| Part::text(text.get())));
        }
        let mut result = None;
        if let Some(tool) = tool {
            let call = calls::call(tool, id, out);
            if call.category == ToolCategory::Agent {
                self.spawns.push(Spawn { call: call.id.clone(), child: calls::subagent(tool) });
            }
            if calls::has_ended(tool) {
                let result = result.insert(self.message(Role::Tool, id, bubble, out));
                if out.wants(Detail::Full) {
                    result.parts = calls::result(tool, &call, self.database, out)?;
                }
            }
            reply.parts.push(Part::ToolCall(call));
        }
        self.thread.reply = Some(reply);
        result.map_or(Ok(()), |result| self.thread.push(out, result))
    }
}

/// The text of a node of the input box's tree.
fn flatten(node: Json<'_>, depth: usize, text: &mut String) {
    text.extend(node.peek::<Str<'_>>("text"));
    let children = node.get("children").filter(|_| depth > 0);
    children.into_iter().flat_map(Json::children).for_each(|it| flatten(it, depth - 1, text));
    if matches!(node.peek::<Str<'_>>("type").as_deref(), Some("paragraph" | "linebreak")) {
        text.push('\n');
    }
}

/// Fills in the branch and the folder from what went with the first prompt.
fn describe(context: RequestContext<'_>, out: &mut Sink<'_>) {
    let status = context.git_status_raw().map(Text::get).unwrap_or_default();
    let branch = status.lines().next().and_then(|line| line.strip_prefix("On branch "));
    out.header.git = out.header.git.take().or_else(|| Git::known(branch, None, None));
    out.header.cwd = out.header.cwd.take().or_else(|| {
        let layout = inner(List::each(context.project_layouts()).next()?)?;
        filled(layout.root().get("listDirV2Result")?.get("directoryTreeRoot")?.peek("absPath"))
    });
}

fn injected(context: RequestContext<'_>) -> impl Iterator<Item = Part> {
    let single = [
        ("gitStatusRaw", context.git_status_raw().map(Text::json)),
        ("ideEditorsState", context.ide_editors_state()),
        ("currentFileLocationData", context.current_file_location_data()),
    ];
    let layouts = List::each(context.project_layouts()).map(|it| ("projectLayouts", Some(it)));
    let all = single.into_iter().chain(layouts);
    all.filter_map(|(label, value)| Part::context(to_text(value?), Some(label)))
}

fn attach(bubble: Bubble<'_>, cwd: Option<&str>, parts: &mut Vec<Part>) {
    let context = bubble.context().unwrap_or_else(|| Selections::from(bubble.json()));
    let lists = [
        context.file_selections(),
        context.folder_selections(),
        context.selections(),
        context.terminal_selections(),
        context.selected_images(),
        bubble.attached_code_chunks(),
        bubble.attached_files(),
        bubble.images(),
    ];
    for selection in lists.into_iter().flat_map(List::each) {
        let part = attachment(selection, cwd).map(Part::Attachment);
        parts.extend(part.filter(|part| !parts.contains(part)));
        parts.extend(selection.text().and_then(|it| Part::context(it.get(), Some("selection"))));
    }
    let rules = List::each(bubble.cursor_rules()).map(|rule| rule.get("body").unwrap_or(rule));
    parts.extend(rules.filter_map(|rule| Part::context(to_text(rule), Some("cursorRules"))));
}

fn attachment(selection: Selection<'_>, cwd: Option<&str>) -> Option<Attachment> {
    let path = selection.path().or(selection.relative_workspace_path());
    let path = filled(path.or(selection.relative_path())).map(|path| paths::resolve(cwd, &path));
    let uri = selection.uri().and_then(|uri| uri.to_path()).or(path);
    let data = selection.data().and_then(Text::decode).filter(|it| !it.undecoded().is_empty());
    let content = data.map(|data| media::from_base64(data, None::<String>));
    let name = uri.as_deref().map(|uri| paths::base_name(uri).to_owned());
    (uri.is_some() || content.is_some()).then(|| Attachment {
        name,
        uri,
        ..content.unwrap_or_default()
    })
}
