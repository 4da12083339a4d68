//! The second view of a chat, as turns and steps. It has the times, exit codes and diffs.

use super::super::proto::{self, ShellEnd};
use super::graph::Blobs;
use super::prompt;
use crate::container::json::Str;
use crate::container::{HashedMap, hash};
use crate::formats::support::{ChatNo, Sink, paths};
use crate::model::{Detail, FileEdit, Message, Part, Result, Role, Timestamp, ToolStatus};
use std::collections::{BTreeMap, HashMap, VecDeque};

/// What a step adds to a call.
#[derive(Default)]
pub(super) struct Step {
    pub started: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    /// Absent unless it failed.
    pub status: Option<ToolStatus>,
    pub exit_code: Option<i64>,
    pub edit: Option<FileEdit>,
}

/// A turn that no message has been matched with yet.
struct Waiting {
    turn: proto::Turn,
    /// The hash of what was typed.
    text: u64,
    started: Option<Timestamp>,
    is_simulated: bool,
}

pub(super) struct Turns<'a> {
    blobs: Blobs<'a>,
    chat: ChatNo,
    waiting: VecDeque<Waiting>,
    runs: BTreeMap<String, proto::Run>,
    /// These four are of the current turn.
    pub request: Option<String>,
    pub model: Option<String>,
    pub calls: HashMap<String, Step>,
    replies: HashedMap<Timestamp>,
}

fn time(millis: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_millis(millis.filter(|millis| *millis > 0)?)
}

impl<'a> Turns<'a> {
    pub(super) fn new(
        blobs: Blobs<'a>,
        ids: &[Vec<u8>],
        chat: ChatNo,
        runs: BTreeMap<String, proto::Run>,
        out: &mut Sink<'_>,
    ) -> Result<Self> {
        let mut waiting = VecDeque::new();
        for id in ids {
            let Some(turn) = blobs.load::<proto::Turn>(id, out)? else { continue };
            let prompt = turn.agent.as_ref().map_or(&[][..], |turn| &turn.prompt);
            let prompt: proto::Prompt = blobs.load(prompt, out)?.unwrap_or_default();
            let text = match prompt.stored_text.filter(|_| prompt.text.is_empty()) {
                Some(id) => blobs.text(&id, out)?.unwrap_or_default(),
                None => prompt.text,
            };
            let (started, is_simulated) = (time(prompt.started), prompt.is_simulated);
            waiting.push_back(Waiting { turn, text: hash(text.trim()), started, is_simulated });
        }
        let (calls, replies) = Default::default();
        Ok(Self { blobs, chat, waiting, runs, request: None, model: None, calls, replies })
    }

    /// Moves on to the turn that a user's message starts, if it starts one.
    pub(super) fn prompt(
        &mut self,
        request: Option<String>,
        message: &mut Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(text) = message.parts.iter().find_map(Part::as_text) else { return Ok(()) };
        let text = hash(text.trim());
        let has_request = |it: &Waiting| {
            it.turn.agent.as_ref().is_some_and(|turn| request.is_some() && turn.request == request)
        };
        let found = self.waiting.iter().position(|it| has_request(it) || it.text == text);
        (self.request, self.model) = (request, None);
        self.replies.clear();
        let Some(found) = found else { return Ok(()) };
        self.pass(found, out)?;
        let Some(Waiting { turn, started, is_simulated, .. }) = self.waiting.pop_front() else {
            return Ok(());
        };
        message.timestamp = started.or(message.timestamp);
        if is_simulated {
            prompt::disown(message);
        }
        let turn = turn.agent.unwrap_or_default();
        (self.request, self.model) = (self.request.take().or(turn.request), turn.model);
        self.calls.clear();
        for id in &turn.steps {
            let step: proto::Step = self.blobs.load(id, out)?.unwrap_or_default();
            if let Some(reply) = step.reply
                && let Some(started) = time(reply.started)
            {
                self.replies.entry(hash(reply.text.trim())).or_insert(started);
            }
            step.call.into_iter().for_each(|call| self.call(call, out));
        }
        Ok(())
    }

    fn call(&mut self, call: proto::Call, out: &Sink<'_>) {
        let (started, completed) = (time(call.started), time(call.completed));
        let mut step = Step { started, completed, ..Step::default() };
        (step.status, step.exit_code) = match call.shell.and_then(|shell| shell.result?.end) {
            Some(ShellEnd::Success(exit)) => (None, Some(exit.code.into())),
            Some(ShellEnd::Failure(exit)) => (Some(ToolStatus::Error), Some(exit.code.into())),
            Some(ShellEnd::Timeout(())) => (Some(ToolStatus::Error), None),
            Some(ShellEnd::Rejected(())) => (Some(ToolStatus::Denied), None),
            None => (None, None),
        };
        if let Some(result) = call.edit.and_then(|edit| edit.result) {
            let denied = result.rejected.map(|()| ToolStatus::Denied);
            step.status = denied.or(result.error.map(|()| ToolStatus::Error));
            let change = result.success.filter(|it| it.diff.is_some() && out.wants(Detail::Full));
            step.edit = change.map(|change| FileEdit {
                path: paths::resolve(out.header.cwd.as_deref(), &change.path),
                call_id: Some(call.id.clone()),
                diff: change.diff,
                ..FileEdit::default()
            });
        }
        if let Some(task) = call.task.and_then(|task| task.result?.success) {
            let run = proto::Run { subagent: task.subagent, title: None };
            self.runs.entry(call.id.clone()).or_insert(run);
        }
        self.calls.insert(call.id, step);
    }

    /// When the first of these texts of a reply began.
    pub(super) fn time_of<'t>(
        &self,
        mut texts: impl Iterator<Item = Str<'t>>,
    ) -> Option<Timestamp> {
        let find = |text: Str<'_>| self.replies.get(&hash(text.trim())).copied();
        if self.replies.is_empty() { None } else { texts.find_map(find) }
    }

    /// Leaves turns behind. Those in which the person ran a command have no message of their own.
    fn pass(&mut self, count: usize, out: &mut Sink<'_>) -> Result<()> {
        for shell in self.waiting.drain(..count).filter_map(|waiting| waiting.turn.shell) {
            let id = format!("shell-{:016x}", hash(&shell.command));
            let mut message = Message::new(Role::User, id, None);
            for (id, label) in [(shell.command, "shell_command"), (shell.output, "shell_output")] {
                let text: proto::ShellText = self.blobs.load(&id, out)?.unwrap_or_default();
                message.parts.extend(Part::context(text.text + &text.errors, Some(label)));
            }
            out.message(self.chat, message)?;
        }
        Ok(())
    }

    /// The subagents' runs, by the ids of their calls.
    pub(super) fn finish(mut self, out: &mut Sink<'_>) -> Result<BTreeMap<String, proto::Run>> {
        self.pass(self.waiting.len(), out).map(|()| self.runs)
    }
}
