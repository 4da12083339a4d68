//! Steps, from a database or a transcript, to messages.

use super::Arguments;
use crate::container::json::{Document, List};
use crate::container::{Hashes, hash};
use crate::formats::support::{ChatNo, Resumable, Sink, is_uuid, paths};
use crate::model::{
    ChatParent, Detail, EditOp, FileEdit, Message, MessageStatus, Part, Result, Role, Timestamp,
    ToolCall, ToolCategory, ToolResult, ToolStatus,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Prompt,
    Reply,
    Result,
    Error,
    Injected,
    Checkpoint,
    Unknown,
}

pub(super) struct Step {
    pub kind: Kind,
    pub message: Message,
    /// For a result or an error.
    pub outcome: ToolResult,
    pub asked: Asked,
    pub title: Option<String>,
    /// The conversations that it started.
    pub children: Vec<String>,
}

/// What a result tells of its call.
pub(super) enum Asked {
    Exactly(ToolCall),
    /// The oldest that is open, preferably of this category.
    Likely(Option<ToolCategory>),
    /// The person did it.
    Nothing,
}

impl Step {
    pub(super) fn new(kind: Kind, number: i64, time: Option<Timestamp>) -> Self {
        let role = match kind {
            Kind::Prompt => Role::User,
            Kind::Reply => Role::Assistant,
            _ => Role::System,
        };
        Self {
            kind,
            message: Message::new(role, number.to_string(), time),
            outcome: ToolResult::default(),
            asked: Asked::Likely(None),
            title: None,
            children: Vec::new(),
        }
    }
}

/// The ids in the text with which `invoke_subagent` answers.
pub(super) fn children_in(text: &str) -> Vec<String> {
    let ids = text.split("\"conversationId\":").skip(1).filter_map(|it| it.split('"').nth(1));
    ids.filter(|id| is_uuid(id)).map(str::to_owned).collect()
}

#[derive(Clone)]
struct Open {
    id: String,
    category: ToolCategory,
    edits: Vec<FileEdit>,
}

/// One conversation being emitted, and what is learnt on the way.
#[derive(Clone)]
pub(super) struct Mapper {
    chat: ChatNo,
    prefix: String,
    open: Vec<Open>,
    calls: Hashes,
    /// The one that the last prompt of a transcript has chosen.
    pub model: Option<String>,
    pub title: Option<String>,
    /// The hash of the first prompt, and its time.
    pub opening: Option<(u64, Timestamp)>,
    /// Where the first command ran.
    pub cwd: Option<String>,
    pub children: Vec<(String, ChatParent)>,
}

impl Resumable for Mapper {}

impl Mapper {
    pub(super) fn new(chat: ChatNo, prefix: String) -> Self {
        let (open, calls, children) = Default::default();
        Self {
            chat,
            prefix,
            open,
            calls,
            children,
            model: None,
            title: None,
            opening: None,
            cwd: None,
        }
    }

    pub(super) fn step(&mut self, mut step: Step, out: &mut Sink<'_>) -> Result<()> {
        step.message.id.insert_str(0, &self.prefix);
        self.title = self.title.take().or(step.title.take());
        let message = &mut step.message;
        match step.kind {
            Kind::Prompt => {
                let typed = message.parts.iter().find_map(Part::as_text).map(|it| hash(it.trim()));
                self.opening = self.opening.or(typed.zip(message.timestamp));
            }
            Kind::Reply => {
                // A call that was refused or dropped leaves no step.
                self.open.clear();
                self.note_calls(message, out);
            }
            Kind::Result | Kind::Error => return self.answer(step, out),
            Kind::Unknown if message.usage.is_empty() => return Ok(()),
            Kind::Injected | Kind::Checkpoint | Kind::Unknown => {}
        }
        out.tracked(self.chat, step.message).map(drop)
    }

    fn note_calls(&mut self, message: &mut Message, out: &Sink<'_>) {
        let calls = message.parts.iter_mut().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        });
        for (number, call) in (1..).zip(calls) {
            if call.id.is_empty() {
                call.id = format!("{}.{number}", message.id);
            }
            let is_wanted = match call.category {
                ToolCategory::Shell => self.cwd.is_none(),
                category => category == ToolCategory::Edit && out.wants(Detail::Full),
            };
            let input = is_wanted.then(|| Document::parse(call.input.as_str().into()).ok());
            let arguments = input.iter().flatten().next().map(|it| Arguments::from(it.root()));
            // Without a workspace, commands run in the store's own scratch folder.
            let is_own = |cwd: &str| cwd.replace('\\', "/").contains("/.gemini/antigravity");
            let cwd = arguments.and_then(Arguments::cwd).filter(|it| it.len() > 1 && !is_own(it));
            self.cwd = self.cwd.take().or(cwd.map(Into::into));
            self.calls.insert(hash(&call.id));
            let edits = arguments.map(edits).unwrap_or_default();
            self.open.push(Open { id: call.id.clone(), category: call.category, edits });
        }
    }

    fn answer(&mut self, step: Step, out: &mut Sink<'_>) -> Result<()> {
        let Step { kind, mut message, mut outcome, asked, children, .. } = step;
        let Some(call) = self.close(asked, &message, out)? else {
            if kind == Kind::Error {
                message.status = Some(MessageStatus::Error);
                message.error = Some(outcome.text).filter(|text| !text.is_empty());
            } else {
                message.parts.extend(Part::context(outcome.text, Some("action")));
            }
            self.children.extend(children.into_iter().map(|id| (id, out.spawned_by(None))));
            return out.tracked(self.chat, message).map(drop);
        };
        if call.category == ToolCategory::Agent {
            let parent = out.spawned_by(Some(&call.id));
            self.children.extend(children.into_iter().map(|id| (id, parent.clone())));
        }
        if call.category == ToolCategory::Shell
            && let Some(code) = outcome.exit_code.or_else(|| exit_code(&outcome.text))
        {
            outcome.exited(Some(code));
        }
        let is_done = outcome.status == Some(ToolStatus::Ok);
        let mut edits = if is_done { call.edits } else { Vec::new() };
        if let Some(first) = edits.first_mut() {
            let diff = outcome.text.split_once("[diff_block_start]\n").map(|(_, rest)| rest);
            first.diff =
                diff.and_then(|it| it.rsplit_once("[diff_block_end]")).map(|it| it.0.into());
            if outcome.text.starts_with("Created file") {
                first.op = EditOp::Create;
            }
        }
        message.role = Role::Tool;
        if outcome.status.is_some() || !outcome.text.is_empty() {
            message
                .parts
                .push(Part::ToolResult(ToolResult { call_id: call.id.clone(), ..outcome }));
        }
        let part = |edit| Part::FileEdit(FileEdit { call_id: Some(call.id.clone()), ..edit });
        message.parts.extend(edits.into_iter().map(part));
        out.tracked(self.chat, message).map(drop)
    }

    /// The call that a result answers. One that no reply showed is emitted first.
    fn close(
        &mut self,
        asked: Asked,
        result: &Message,
        out: &mut Sink<'_>,
    ) -> Result<Option<Open>> {
        let place = match asked {
            Asked::Nothing => None,
            Asked::Likely(category) => {
                let fitting = self.open.iter().position(|it| Some(it.category) == category);
                fitting.or((!self.open.is_empty()).then_some(0))
            }
            Asked::Exactly(call) => {
                let late = Open { id: call.id.clone(), category: call.category, edits: Vec::new() };
                if !self.calls.contains(&hash(&call.id)) {
                    let id = format!("{}/call", result.id);
                    let mut message = Message::new(Role::Assistant, id, result.timestamp);
                    message.origin_key =
                        result.origin_key.as_ref().map(|key| format!("{key}/call"));
                    message.parts.push(Part::ToolCall(call));
                    self.note_calls(&mut message, out);
                    out.tracked(self.chat, message)?;
                }
                let place = self.open.iter().position(|it| it.id == late.id);
                return Ok(Some(place.map_or(late, |place| self.open.remove(place))));
            }
        };
        Ok(place.map(|place| self.open.remove(place)))
    }
}

fn edits(arguments: Arguments<'_>) -> Vec<FileEdit> {
    let Some(path) = arguments.target_file() else { return Vec::new() };
    let edit = |it: Arguments<'_>| {
        let is_new = it.code_content().is_some() && it.overwrite() != Some(true);
        FileEdit {
            path: paths::from_uri(&path),
            op: if is_new { EditOp::Create } else { EditOp::Update },
            old: it.target_content().map(Into::into),
            new: it.replacement_content().or_else(|| it.code_content()).map(Into::into),
            ..FileEdit::default()
        }
    };
    let chunks: Vec<_> = List::each(arguments.replacement_chunks()).map(edit).collect();
    if chunks.is_empty() { vec![edit(arguments)] } else { chunks }
}

/// From the sentence before a command's output.
fn exit_code(text: &str) -> Option<i64> {
    let line = text.trim_start().lines().next()?.trim_end().trim_end_matches('.');
    if line == "The command completed successfully" {
        return Some(0);
    }
    let signs = ["failed with exit code:", "exited with code"];
    signs.iter().find_map(|sign| line.split_once(sign))?.1.trim().parse().ok()
}
