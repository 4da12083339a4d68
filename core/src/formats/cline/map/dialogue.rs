//! Takes apart the texts of a task, and pairs results with calls.

use super::reply;
use super::request::{self, Environment};
use crate::container::{HashedMap, hash};
use crate::formats::support::{ChatNo, Sink};
use crate::model::{
    ChatParent, Detail, Message, Part, Result, ToolCategory, ToolResult, ToolStatus,
};
use std::collections::VecDeque;

/// The calls that start subagents, by the hash of the prompt that they gave.
#[derive(Default)]
pub(crate) struct Spawns(HashedMap<VecDeque<ChatParent>>);

impl Spawns {
    /// Emits a message, and notes such calls in it.
    pub(crate) fn emit(
        &mut self,
        chat: ChatNo,
        message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let spawn = |part: &Part| match part {
            Part::ToolCall(call) if call.category == ToolCategory::Agent => {
                let keys = ["message", "task", "content"];
                let prompt = call.argument(&keys)?;
                Some((hash(prompt.trim()), call.id.clone()))
            }
            _ => None,
        };
        let calls: Vec<_> = message.parts.iter().filter_map(spawn).collect();
        match message.origin_key {
            Some(_) => drop(out.tracked(chat, message)?),
            None => out.message(chat, message)?,
        }
        for (prompt, id) in calls {
            let parent = out.spawned_by(Some(&id));
            if parent.tool_call_id.is_some() {
                self.0.entry(prompt).or_default().push_back(parent);
            }
        }
        Ok(())
    }

    pub(crate) fn take(&mut self, prompt: u64) -> Option<ChatParent> {
        self.0.get_mut(&prompt)?.pop_front()
    }
}

struct Call {
    id: String,
    name: String,
    is_answered: bool,
    /// Its result among the parts of the message at hand.
    result: Option<usize>,
}

/// A message to the model, taken apart.
#[derive(Default)]
pub(crate) struct Sent {
    pub typed: Vec<String>,
    pub parts: Vec<Part>,
    pub has_results: bool,
}

#[derive(Default)]
pub(crate) struct Dialogue {
    /// Those of the last reply.
    calls: Vec<Call>,
    has_begun: bool,
    /// As the last `<environment_details>` named it.
    pub(super) model: Option<String>,
}

impl Dialogue {
    /// Finds the calls in the texts of a reply, and the answers in its calls.
    pub(crate) fn reply(&mut self, message: &mut Message, out: &mut Sink<'_>) {
        let mut parts = Vec::new();
        for part in std::mem::take(&mut message.parts) {
            match part {
                Part::Text { text } => reply::split(&text, &mut parts),
                part => parts.push(part),
            }
        }
        self.calls.clear();
        for part in parts {
            let Part::ToolCall(mut call) = part else {
                reply::append(&mut message.parts, part);
                continue;
            };
            if call.id.is_empty() {
                call.id = format!("{}.{}", message.id, self.calls.len() + 1);
            }
            let mut told = None;
            match &*call.name {
                "attempt_completion" => told = call.argument(&["result"]).and_then(Part::text),
                "plan_mode_respond" | "plan_mode_response" | "act_mode_respond" => {
                    told = call.argument(&["response"]).and_then(Part::text);
                }
                "summarize_task" | "condense" => {
                    told = Some(Part::compaction(call.argument(&["context"])));
                }
                "use_mcp_tool" | "access_mcp_resource" => {
                    call.mcp_server = call.argument(&["server_name"]);
                }
                "fast_edit_file" | "new_rule" => call.category = ToolCategory::Edit,
                name => {
                    if let Some(rest) = name.strip_prefix("mcp--") {
                        call.mcp_server = rest.split("--").next().map(Into::into);
                        call.category = ToolCategory::Mcp;
                    }
                }
            }
            if call.category == ToolCategory::Edit && out.wants(Detail::Full) {
                let edits = reply::file_edits(&call, out.header.cwd.as_deref());
                out.expect_edits(&call.id, edits);
            }
            let (id, name) = (call.id.clone(), call.name.clone());
            self.calls.push(Call { id, name, is_answered: false, result: None });
            message.parts.extend([Part::ToolCall(call)].into_iter().chain(told));
        }
    }

    /// Takes apart a message to the model, given as one part for each block.
    pub(crate) fn request(&mut self, parts: Vec<Part>, out: &mut Sink<'_>) -> Sent {
        let mut sent = Sent::default();
        self.calls.iter_mut().for_each(|call| call.result = None);
        let mut parts = parts.into_iter().peekable();
        while let Some(part) = parts.next() {
            match part {
                Part::ToolResult(result) => {
                    let call = self.find(|call| call.id == result.call_id);
                    let body = request::heading(&result.text).map_or(&*result.text, |it| it.1);
                    self.answer(call, body, result.status == Some(ToolStatus::Error), &mut sent);
                }
                Part::Text { text } => match request::heading(&text) {
                    Some((name, body)) => {
                        // Older versions put the body in the next block.
                        let is_body = |text| {
                            request::label(text).is_none() && request::heading(text).is_none()
                        };
                        let follows = body.is_empty()
                            && parts.peek().and_then(Part::as_text).is_some_and(is_body);
                        let next = parts.next_if(|_| follows);
                        let body = next.as_ref().and_then(Part::as_text).unwrap_or(body);
                        self.answer(self.find(|call| call.name == name), body, false, &mut sent);
                    }
                    None => self.prose(text, &mut sent, out),
                },
                part => sent.parts.push(part),
            }
            self.has_begun = true;
        }
        sent
    }

    fn find(&self, fits: impl Fn(&Call) -> bool) -> Option<usize> {
        let open = self.calls.iter().position(|call| fits(call) && !call.is_answered);
        open.or_else(|| self.calls.iter().rposition(fits))
    }

    fn answer(&mut self, call: Option<usize>, body: &str, failed: bool, sent: &mut Sent) {
        sent.has_results = true;
        sent.typed.extend(request::feedback(body).filter(|it| !it.is_empty()).map(Into::into));
        let call = call.and_then(|at| self.calls.get_mut(at));
        // Its call was dropped from the file, or an earlier message has answered it.
        let Some(call) = call.filter(|call| !call.is_answered || call.result.is_some()) else {
            return sent.parts.extend(Part::context(body, Some("tool_result")));
        };
        call.is_answered = true;
        let at = *call.result.get_or_insert_with(|| {
            sent.parts.push(Part::ToolResult(ToolResult::new(&call.id, "", None)));
            sent.parts.len() - 1
        });
        if let Some(Part::ToolResult(result)) = sent.parts.get_mut(at) {
            request::settle(result, body, call.name == "execute_command", failed);
        }
    }

    fn prose(&mut self, text: String, sent: &mut Sent, out: &mut Sink<'_>) {
        let label = request::label(&text);
        if label == Some("environment_details") {
            let Environment { cwd, model } = Environment::of(&text);
            out.header.cwd = out.header.cwd.take().or(cwd);
            self.model = model.or(self.model.take());
            return sent.parts.extend(Part::context(text, label));
        }
        // Files that a prompt mentions can follow it in blocks of their own.
        let is_quoted = ["[read_file ", "<file_content", "<folder_content"]
            .iter()
            .any(|it| text.starts_with(it));
        match request::wrapped(&text).filter(|_| !is_quoted) {
            Some([before, typed, after]) => {
                sent.typed.extend((!typed.is_empty()).then(|| typed.to_owned()));
                sent.parts.extend(Part::context(before, label));
                sent.parts.extend(Part::context(after, None));
            }
            None if !self.has_begun && label.is_none() => sent.typed.push(text),
            None => sent.parts.extend(Part::context(text, label)),
        }
    }
}
