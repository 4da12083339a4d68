//! Transcripts: text and calls, without results, ids, models or usage.

use super::super::{
    DOCUMENT, LINES, LineBlock, TEXT, Transcript, TranscriptLine, TranscriptMessage, TurnEnd,
    layout,
};
use super::{classify, filled, find_title, prompt, text};
use crate::container::json::{Checker, Json, List, Str, Text};
use crate::container::{Input, Probe, hash};
use crate::formats::Records;
use crate::formats::support::{
    ChatNo, Facts, Listed, MAIN, Place, Resumable, Sink, Store, Thread, edits, fallback_id,
    file_name, stem, tools,
};
use crate::model::{
    Attachment, Chat, ChatKind, Detail, FileEdit, Message, MessageStatus, Part, RawJson, Ref,
    Result, Role, ToolCategory,
};
use std::path::{Path, PathBuf};

const REDACTED: &str = "[REDACTED]";

fn format_of(input: &Input) -> Result<&'static str> {
    Ok(
        match input.is_document(&["role", "message", "type"], &["mode", "messages", "turnEnded"])? {
            Some(true) => DOCUMENT,
            Some(false) => LINES,
            None if input.path().is_some_and(|path| file_name(path).ends_with(".txt")) => TEXT,
            None if text::starts(Probe::new(input)?.start()) => TEXT,
            None => LINES,
        },
    )
}

pub(crate) fn validate(input: &Input, checker: &mut Checker) -> Result<()> {
    match format_of(input)? {
        LINES => Records::<TranscriptLine>::validate(input, checker),
        DOCUMENT => Listed::open(input, &["messages"])?
            .validate::<Transcript, TranscriptMessage>("messages", checker),
        _ => Ok(()),
    }
}

pub(crate) fn read(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let input = store.cx.open(first)?;
    let orphan = first.path().filter(|path| layout::is_subagent(path));
    let id = match orphan {
        Some(path) => file_name(&layout::session_folder(path)).to_owned(),
        None => fallback_id(&input)?,
    };
    store.session(format_of(&input)?, &id, |out| {
        first.path().into_iter().for_each(|path| find_title(path, "projects", out));
        let mut tasks = Tasks::default();
        if orphan.is_none() {
            Talk::read(&input, MAIN, String::new(), &mut tasks, out)?;
        }
        let children = orphan.into_iter().chain(others.iter().map(PathBuf::as_path));
        children.into_iter().try_for_each(|path| {
            let outcome = subagent(path, &mut tasks, out);
            out.tolerate(outcome).map(drop)
        })
    })
}

fn subagent(path: &Path, tasks: &mut Tasks, out: &mut Sink<'_>) -> Result<()> {
    let input = out.cx.open_file(path)?;
    let parent = Some(out.spawned_by(None));
    let chat = out.chat(Chat { parent, ..Chat::new(ChatKind::Subagent, stem(path)) })?;
    Talk::read(&input, chat, format!("{}/", stem(path)), tasks, out)
}

/// The calls that started subagents, by the hash of their prompts. Nothing else links the two.
type Tasks = Facts<Vec<Task>>;

#[derive(Clone, PartialEq)]
struct Task {
    call: String,
    title: Option<String>,
    agent: Option<String>,
}

/// A message, in whatever form it was stored.
#[derive(Default)]
pub(super) struct Said {
    pub text: String,
    pub thinking: String,
    pub calls: Vec<(String, RawJson)>,
    pub reference: Option<Ref>,
}

/// One transcript being read. A reply is held, because the end of its turn may follow.
#[derive(Clone)]
pub(super) struct Talk {
    thread: Thread,
    prefix: String,
    tasks: Tasks,
    count: u64,
}

impl Resumable for Talk {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.tasks.carry_over(&fresh.tasks)
    }
}

impl Talk {
    fn read(
        input: &Input,
        chat: ChatNo,
        prefix: String,
        shared: &mut Tasks,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let format = format_of(input)?;
        let tasks = std::mem::take(shared).traced();
        let mut this = Self { thread: Thread::new(chat), prefix, tasks, count: 0 };
        let outcome = match format {
            LINES => out.log::<TranscriptLine, _>(input, (), &mut this, |this, out, line, _| {
                this.line(line, out)
            }),
            DOCUMENT => Listed::open(input, &["messages"]).and_then(|it| this.document(&it, out)),
            _ => input.unpacked().and_then(|it| text::read(&it, &mut this, out)),
        };
        *shared = this.tasks;
        outcome.and_then(|()| this.thread.flush(out))
    }

    fn line(&mut self, line: TranscriptLine<'_>, out: &mut Sink<'_>) -> Result<()> {
        match line {
            TranscriptLine::Message(line) => {
                let mut said = Said::default();
                for block in List::each(line.message().and_then(|body| body.content())) {
                    match block {
                        LineBlock::Text(block) => {
                            said.text.extend((!said.text.is_empty()).then_some('\n'));
                            said.text.extend(block.text().map(Text::get));
                        }
                        LineBlock::ToolUse(it) => {
                            said.calls.extend(call(it.name(), it.input(), out))
                        }
                        LineBlock::Unknown(_) => drop(block.note_unknown()),
                    }
                }
                return self.record(line.json(), line.role(), said, out);
            }
            TranscriptLine::TurnEnded(end) => self.turn_ended(end),
            TranscriptLine::Error(end) => self.end("error", filled(end.error())),
            TranscriptLine::Metadata(_) => {}
            TranscriptLine::Unknown(_) => drop(line.note_unknown()),
        }
        Ok(())
    }

    fn document(&mut self, listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
        out.elements::<TranscriptMessage>(listed, "messages", |out, message, _| {
            let [text, thinking] = [message.text(), message.thinking()]
                .map(|text| text.map(|text| text.get().into()).unwrap_or_default());
            let calls = List::each(message.tool_calls());
            let calls = calls.filter_map(|it| call(it.tool_name(), it.args(), out)).collect();
            let said = Said { text, thinking, calls, reference: None };
            self.record(message.json(), message.role(), said, out)
        })?;
        Transcript::from(listed.head()).turn_ended().into_iter().for_each(|it| self.turn_ended(it));
        Ok(())
    }

    fn record(
        &mut self,
        json: Json<'_>,
        role: Option<Str<'_>>,
        said: Said,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let said = Said { reference: out.reference(json), ..said };
        match role.as_deref() {
            Some("user") => return self.say(Role::User, said, out),
            Some("assistant") => return self.say(Role::Assistant, said, out),
            // A result has only the name of its tool.
            Some("tool") => {}
            _ => drop(json.note_unknown("role", "role")),
        }
        Ok(())
    }

    fn next(&mut self, role: Role) -> Message {
        self.count += 1;
        Message::new(role, format!("{}{}", self.prefix, self.count), None)
    }

    pub(super) fn say(&mut self, role: Role, said: Said, out: &mut Sink<'_>) -> Result<()> {
        self.thread.flush(out)?;
        let mut message = self.next(role);
        message.refs.extend(said.reference);
        if role == Role::User {
            self.prompt(&said.text, &mut message, out);
            return self.thread.push(out, message);
        }
        message.parts.extend(Part::reasoning(unredacted(&said.thinking)));
        message.parts.extend(match unredacted(&said.text) {
            text if text.starts_with("[Oversize transcript blob") => Part::context(text, None),
            text => Part::text(text),
        });
        let (mut spawns, mut changes) = (0, Vec::new());
        for (name, input) in said.calls {
            let mut call = tools::call("", &name, input);
            classify(&mut call);
            // Calls of other kinds are not there to be counted at every level of detail.
            if call.category == ToolCategory::Agent {
                spawns += 1;
                call.id = format!("{}.task{spawns}", message.id);
                let [prompt, title, agent] = ["prompt", "description", "subagent_type"]
                    .map(|name| call.argument(&[name]).filter(|it| !it.is_empty()));
                let task = Task { call: call.id.clone(), title, agent };
                let key = hash(prompt.unwrap_or_default().trim());
                self.tasks.update(key, Vec::new, |alike| alike.push(task));
            }
            if call.category == ToolCategory::Edit && out.wants(Detail::Full) {
                let with_call = |edit| FileEdit { call_id: Some(call.id.clone()), ..edit };
                changes.extend(edits::of_call(&call, None).into_iter().map(with_call));
            }
            message.parts.push(Part::ToolCall(call));
        }
        message.parts.extend(changes.into_iter().map(Part::FileEdit));
        self.thread.reply = Some(message);
        Ok(())
    }

    fn prompt(&mut self, text: &str, message: &mut Message, out: &mut Sink<'_>) {
        let mut lines: Vec<_> = text.split('\n').collect();
        let mut attached = Vec::new();
        while let Some(last) = lines.last().and_then(|line| placeholder(line)) {
            attached.push(last);
            lines.pop();
        }
        let leading: Vec<_> = lines.iter().map_while(|line| placeholder(line)).collect();
        prompt::push(&lines[leading.len()..].join("\n"), message);
        message.parts.extend(leading.into_iter().chain(attached.into_iter().rev()));

        let oldest = |alike: &mut Vec<Task>| (!alike.is_empty()).then(|| alike.remove(0));
        if self.count == 1
            && self.thread.chat != MAIN
            && let Some(Task { call, title, agent }) =
                self.tasks.update(hash(message.text().trim()), Vec::new, oldest)
        {
            let parent = out.spawned_by(Some(&call));
            let chat = out.chat_mut(self.thread.chat);
            (chat.parent, chat.title, chat.agent_name) = (Some(parent), title, agent);
        }
    }

    fn turn_ended(&mut self, end: TurnEnd<'_>) {
        self.end(&end.status().unwrap_or_default(), filled(end.error()));
    }

    pub(super) fn end(&mut self, status: &str, error: Option<String>) {
        let status = match status {
            "success" => MessageStatus::Complete,
            "aborted" => MessageStatus::Cancelled,
            "error" => MessageStatus::Error,
            _ => return,
        };
        // A rewrite drops the ends of earlier turns, so a reply made for one takes no number.
        let id = format!("{}{}-end", self.prefix, self.count);
        let unanswered = || Message::new(Role::Assistant, id, None);
        let reply = self.thread.reply.take();
        let reply = reply.or_else(|| (status != MessageStatus::Complete).then(unanswered));
        self.thread.reply = reply.map(|reply| Message { status: Some(status), error, ..reply });
    }
}

fn call(
    name: Option<Str<'_>>,
    input: Option<Json<'_>>,
    out: &Sink<'_>,
) -> Option<(String, RawJson)> {
    let name = name.unwrap_or_default();
    (out.wants(Detail::Text) || tools::category(&name) == ToolCategory::Agent)
        .then(|| (name.into(), input.map_or_else(RawJson::null, Json::to_arguments)))
}

/// Without the last lines that stand for hidden reasoning.
fn unredacted(mut text: &str) -> &str {
    while let Some(rest) =
        text.strip_suffix(REDACTED).filter(|it| it.is_empty() || it.ends_with('\n'))
    {
        text = rest.trim_end();
    }
    text
}

fn placeholder(line: &str) -> Option<Part> {
    let name = match line {
        "[Image]" | "[File]" => None,
        _ => Some(line.strip_prefix("[File: ")?.strip_suffix(']')?.to_owned()),
    };
    Some(Part::Attachment(Attachment { name, ..Attachment::default() }))
}
