//! The messages of one file.

use super::{Shared, Spawn};
use crate::container::json::{List, Str};
use crate::container::{Hashes, hash};
use crate::formats::gemini::calls::{Calls, Outcome};
use crate::formats::gemini::replay::{Kind, Replay, Slot};
use crate::formats::gemini::{self, Thought, ToolCall, project, prompt};
use crate::formats::gemini_parts::map::{Counters, push_rest, push_said};
use crate::formats::gemini_parts::{Content, FunctionResponse, Parts};
use crate::formats::support::{ChatNo, Facts, Loader, MAIN, Resumable, Sink, origin_key};
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role, Span, ToolCategory};
use std::borrow::Cow;

#[derive(Clone)]
pub(super) struct Mapper {
    chat: ChatNo,
    /// What this file adds to that.
    pub shared: Shared,
    /// The replay's `calls` and `patched`.
    recorded: Facts<()>,
    patched: Facts<Span>,
    calls: Calls,
    /// The calls whose results are out, for the user messages that repeat them.
    answered: Hashes,
    /// How many paths have been tried for the project's.
    guesses: u8,
}

impl Resumable for Mapper {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        let seen = self.shared.seen.as_mut().zip(fresh.shared.seen.as_ref());
        seen.is_none_or(|(old, fresh)| old.carry_over(fresh))
            && self.recorded.carry_over(&fresh.recorded)
            && self.patched.carry_over(&fresh.patched)
    }
}

impl Mapper {
    pub(super) fn new(chat: ChatNo, shared: Shared, replay: Replay) -> Self {
        let (calls, answered) = Default::default();
        let recorded = Facts::from_iter(replay.calls.into_iter().map(|id| (id, ()))).traced();
        let patched = Facts::from(replay.patched).traced();
        Self { chat, shared, recorded, patched, calls, answered, guesses: 0 }
    }

    pub(super) fn message(
        &mut self,
        stored: gemini::Message<'_>,
        slot: Slot,
        revisions: &mut Loader<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let (id, time) = (stored.id().unwrap_or("message".into()), stored.timestamp());
        if self.shared.seen.as_mut().is_some_and(|it| it.insert(hash(&*id), ()).is_some()) {
            return Ok(());
        }
        let mut message = Message::new(Role::System, &*id, time);
        (message.origin_key, message.superseded) = (origin_key(&id, time), slot.superseded);
        message.native_id = Some(id.into());
        message.refs.extend(out.reference(stored.json()));
        let revised =
            slot.content.map(|span| revisions.load(span)).transpose()?.and_then(Result::ok);
        message.refs.extend(revised.and_then(|json| out.reference(json)));
        let content = revised.and_then(|json| json.expect("content")).or_else(|| stored.content());
        let kind = stored.kind().unwrap_or_default();
        let is_reply = matches!(&*kind, "gemini" | "qwen");
        match &*kind {
            _ if is_reply => self.reply(message, stored, content, out)?,
            _ if slot.kind == Kind::Summary => self.summary(message, content, out)?,
            "user" => self.user(message, content, stored.display_content(), out)?,
            "info" | "warning" | "error" => self.notice(message, &kind, content, out)?,
            _ => drop(stored.json().note_unknown("message", "type")),
        }
        out.report(revised.into_iter().flat_map(|json| json.take_notes()));
        if is_reply { self.results(stored, slot, revisions, out) } else { Ok(()) }
    }

    /// A message of a checkpoint, in which only their words give away the client's own.
    pub(super) fn saved(&mut self, it: Content<'_>, number: u64, out: &mut Sink<'_>) -> Result<()> {
        let mut message = Message::new(Role::System, format!("message-{number}"), None);
        message.refs.extend(out.reference(it.json()));
        let text = Parts::prose(it.parts()).next().map_or(&[][..], |text| text.undecoded());
        match (it.role().is_some_and(|role| role == "model"), text) {
            (true, b"Got it. Thanks for the context!")
            | (true, b"Got it. Thanks for the additional context!") => Ok(()),
            (true, _) => self.reply(message, it.json().into(), it.parts(), out),
            _ if text.trim_ascii_end().ends_with(b"</state_snapshot>") => {
                self.summary(message, it.parts(), out)
            }
            _ => self.user(message, it.parts(), None, out),
        }
    }

    fn summary(
        &self,
        mut message: Message,
        content: Option<Parts<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        message.parts.push(Part::compaction(out.wants(Detail::Full).then(|| Parts::text(content))));
        out.message(self.chat, message)
    }

    fn notice(
        &self,
        mut message: Message,
        kind: &str,
        content: Option<Parts<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let text = Parts::text(content);
        if kind == "error" {
            (message.status, message.error) = (Some(MessageStatus::Error), Some(text.clone()));
        } else if text == "Request cancelled." {
            message.status = Some(MessageStatus::Cancelled);
        }
        message.parts.extend(Part::context(text, Some(kind)));
        Parts::each(content).for_each(|piece| push_rest(piece, Detail::Full, &mut message.parts));
        if message.parts.is_empty() { Ok(()) } else { out.message(self.chat, message) }
    }

    fn user(
        &mut self,
        mut message: Message,
        content: Option<Parts<'_>>,
        shown: Option<Parts<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut parts = prompt::parts(content, Some(&Parts::text(shown)), out.cx.detail);
        message.role = Role::User;
        if Parts::responses(content).next().is_some() {
            let mut is_new = Parts::prose(content).next().is_some();
            for response in Parts::responses(content) {
                let key = response.id().or_else(|| response.name()).unwrap_or_default();
                if !self.answered.contains(&hash(&*key)) {
                    self.answered.extend(response.id().map(|id| hash(&*id)));
                    self.calls.result(response.into(), out, &mut message.parts);
                    is_new = true;
                }
            }
            if !is_new {
                return Ok(());
            }
            prompt::demote(&mut parts, "tool_output");
            message.role = Role::Tool;
        }
        let is_task = |text: &str| prompt::TASKS.iter().any(|task| text.starts_with(task));
        match parts.first() {
            Some(Part::Text { text }) if self.chat == MAIN && is_task(text) => {
                prompt::demote(&mut parts, "subagent_task");
            }
            Some(Part::Context { text, label })
                if label.as_deref() == Some(prompt::SESSION_CONTEXT) =>
            {
                // Every session has this message under the same id.
                message.origin_key = None;
                let named = || project::in_context(text).map(str::to_owned);
                out.header.cwd = out.header.cwd.take().or_else(named);
            }
            _ => {}
        }
        message.parts.append(&mut parts);
        out.message(self.chat, message)
    }

    fn reply(
        &mut self,
        mut message: Message,
        stored: gemini::Message<'_>,
        content: Option<Parts<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let detail = out.cx.detail;
        (message.role, message.model) = (Role::Assistant, stored.model().map(Cow::into_owned));
        let usage = stored.tokens().and_then(|tokens| {
            let (prompt, cached, candidates) = (tokens.input(), tokens.cached(), tokens.output());
            let (thoughts, tool_prompt, total) = (tokens.thoughts(), tokens.tool(), tokens.total());
            Counters { prompt, cached, candidates, thoughts, tool_prompt, total }.usage(true)
        });
        message.usage.extend(usage);
        message.usage.iter_mut().for_each(|usage| usage.model.clone_from(&message.model));
        let parts = &mut message.parts;
        if detail >= Detail::Text {
            let steps: Vec<_> = List::each(stored.thoughts()).map(step).collect();
            parts.extend(Part::reasoning(steps.join("\n\n")));
        }
        let (has_thoughts, recorded) = (!parts.is_empty(), List::each(stored.tool_calls()));
        for piece in Parts::each(content) {
            if piece.prose().is_some() || !has_thoughts {
                push_said(piece, detail, parts);
            }
            push_rest(piece, detail, parts);
            let Some(call) = piece.part().and_then(|part| part.function_call()) else { continue };
            let key = call.id().or_else(|| call.name()).map(|key| hash(&*key));
            let is_same = |it: ToolCall<'_>| match call.id() {
                Some(id) => it.call().id() == Some(id),
                None => it.call().name() == call.name(),
            };
            if key.is_none_or(|key| self.recorded.get(key).is_none())
                && !recorded.clone().any(is_same)
            {
                self.answered.remove(&key.unwrap_or_default());
                parts.extend(self.calls.call(call, false, out));
            }
        }
        let mut spawns = Vec::new();
        for call in recorded {
            self.answered.remove(&hash(&*call.call().id().unwrap_or_default()));
            self.guess_project(call, out);
            let part = self.calls.call(call.call(), call.agent_id().is_some(), out);
            if let Some(Part::ToolCall(it)) = &part
                && it.category == ToolCategory::Agent
            {
                spawns.push((it.id.clone(), call));
            }
            parts.extend(part);
        }
        out.message(self.chat, message)?;
        self.shared.spawns.extend(spawns.into_iter().map(|(id, call)| {
            let named = call.call().args().and_then(|args| args.peek::<Str<'_>>("agent_name"));
            Spawn {
                parent: out.spawned_by(Some(&id)),
                agent_id: call.agent_id().map(Cow::into_owned),
                agent_name: named.or(call.call().name()).map(Cow::into_owned),
                ended: call.timestamp(),
            }
        }));
        Ok(())
    }

    /// The results that a response's record holds make one message after it.
    fn results(
        &mut self,
        stored: gemini::Message<'_>,
        slot: Slot,
        revisions: &mut Loader<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut found: Option<Message> = None;
        for call in List::each(stored.tool_calls()) {
            let (id, name, status) = (call.call().id(), call.call().name(), call.status());
            let key = hash(id.as_deref().unwrap_or_default());
            let result = match call.result().is_none().then(|| self.patched.get(key)).flatten() {
                Some(span) => revisions.load(*span)?.ok().and_then(|it| it.peek("result")),
                None => call.result(),
            };
            if result.is_none()
                && !matches!(status.as_deref(), Some("success" | "error" | "cancelled"))
            {
                continue;
            }
            self.answered.extend([key, hash(name.as_deref().unwrap_or_default())]);
            let message = found.get_or_insert_with(|| {
                let (reply, suffixed) =
                    (stored.id().unwrap_or_default(), |it: &str| format!("{it}-results"));
                let origin_key = origin_key(&reply, stored.timestamp()).as_deref().map(suffixed);
                let id = suffixed(&reply);
                Message {
                    origin_key,
                    superseded: slot.superseded,
                    ..Message::new(Role::Tool, id, None)
                }
            });
            message.timestamp = message.timestamp.max(call.timestamp());
            if !out.wants(Detail::Text) {
                continue;
            }
            message.refs.extend(out.reference(call.json()));
            // A rewritten result holds the answers to all calls of its turn.
            let own = Parts::responses(result).find(|it: &FunctionResponse<'_>| it.id() == id);
            let response = own.or_else(|| Parts::responses(result).next());
            let end = Outcome {
                id,
                name,
                response,
                status,
                display: call.result_display(),
                duration_ms: None,
            };
            self.calls.result(end, out, &mut message.parts);
            // The text of some tools stands beside their response, or in its place.
            if let Some(Part::ToolResult(mapped)) =
                message.parts.iter_mut().rfind(|part| matches!(part, Part::ToolResult(_)))
                && let beside = Parts::text(result)
                && !beside.is_empty()
            {
                mapped.text = match response {
                    Some(_) => format!("{}\n{beside}", mapped.text),
                    None => beside,
                };
            }
            Parts::each(result).for_each(|it| push_rest(it, out.cx.detail, &mut message.parts));
        }
        found.map_or(Ok(()), |message| out.message(self.chat, message))
    }

    /// The oldest stores name the project nowhere, but their tools take absolute paths.
    fn guess_project(&mut self, call: ToolCall<'_>, out: &mut Sink<'_>) {
        const KEYS: [&str; 4] = ["file_path", "absolute_path", "path", "dir_path"];
        if out.header.cwd.is_none()
            && self.guesses < 16
            && let Some((args, hash)) = call.call().args().zip(self.shared.project_hash.as_ref())
            && let Some(path) = KEYS.iter().find_map(|key| args.peek::<Str<'_>>(key))
        {
            self.guesses += 1;
            out.header.cwd = project::above(&path, hash).map(str::to_owned);
        }
    }
}

fn step(thought: Thought<'_>) -> String {
    let text = thought.description().map(|text| text.get()).unwrap_or_default();
    match thought.subject().filter(|subject| !subject.is_empty()) {
        Some(subject) => format!("**{subject}** {text}"),
        None => text.into(),
    }
}
