//! Ties each subagent's chat to the call that started it.

use crate::container::hash;
use crate::container::json::{Owned, Str};
use crate::formats::anthropic::{Block, Content, ToolUse};
use crate::formats::claude_code::{SubagentMeta, User};
use crate::formats::support::{ChatNo, Sink, file_name};
use crate::model::{Chat, ChatKind, Result};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

#[derive(Clone, Default)]
pub(super) struct Subagents {
    calls: Vec<Call>,
    /// Call ids by the id of the agent or workflow run that their results name.
    launched: HashMap<String, String>,
    chats: Vec<(ChatNo, Clues)>,
}

#[derive(Clone)]
struct Call {
    id: String,
    prompt: Option<u64>,
    description: Option<String>,
    agent_type: Option<String>,
    /// Its agent is known, so an equal prompt must not claim it.
    taken: bool,
}

#[derive(Clone, Default)]
struct Clues {
    call_id: Option<String>,
    /// The agent's id, and its workflow run's.
    names: Vec<String>,
    prompt: Option<u64>,
}

/// The client's own errands, by the start of their agent id.
const ERRANDS: [&str; 3] = ["acompact", "aprompt_suggestion", "aside_question"];

impl Subagents {
    pub(super) fn call(&mut self, call: ToolUse<'_>) {
        let text = |key| call.input()?.peek::<Str<'_>>(key);
        // A later state of the same call.
        self.calls.pop_if(|last| !last.taken && call.id().is_some_and(|id| id == last.id));
        self.calls.push(Call {
            id: call.id().unwrap_or_default().into(),
            prompt: text("prompt").map(|prompt| hash(prompt.trim())),
            description: text("description").map(Cow::into_owned),
            agent_type: text("subagent_type").map(Cow::into_owned),
            taken: false,
        });
    }

    /// Notes which agent or workflow run a result says that its call launched.
    pub(super) fn result(&mut self, line: User<'_>, content: Content<'_>) {
        if self.calls.is_empty() {
            return;
        }
        if let Some(twin) = line.tool_use_result()
            && let Some(name) = twin.peek::<Str<'_>>("agentId").or_else(|| twin.peek("runId"))
            && let Some(Block::ToolResult(result)) = content.blocks().next()
            && let Some(id) = result.tool_use_id()
            && let Some(call) = self.calls.iter_mut().rfind(|call| call.id == id)
        {
            call.taken = true;
            self.launched.entry(name.into()).or_insert(id.into());
        }
    }

    /// Starts the chat that a line with this prompt opens.
    pub(super) fn start(
        &mut self,
        id: &str,
        prompt: Option<&str>,
        file: Option<&Path>,
        out: &mut Sink<'_>,
    ) -> Result<ChatNo> {
        let errand = prompt == Some("Warmup") || ERRANDS.iter().any(|start| id.starts_with(start));
        let mut chat = Chat::new(if errand { ChatKind::Side } else { ChatKind::Subagent }, id);
        if errand {
            return out.chat(chat);
        }
        let run = file.and_then(Path::parent).map(file_name);
        let mut clues = Clues {
            call_id: None,
            names: [Some(id), run].into_iter().flatten().map(str::to_owned).collect(),
            prompt: prompt.map(|prompt| hash(prompt.trim())),
        };
        if let Some(meta) = meta(file, out)? {
            let meta = meta.get();
            clues.call_id = meta.tool_use_id().map(Cow::into_owned);
            chat.title = meta.description().map(Cow::into_owned);
            chat.agent_name = meta.agent_type().map(Cow::into_owned);
            out.report(meta.json().take_notes());
        }
        self.resolve(&mut clues, &mut chat);
        chat.parent = Some(out.spawned_by(clues.call_id.as_deref()));
        let number = out.chat(chat)?;
        self.chats.push((number, clues));
        Ok(number)
    }

    /// Finds the call of a chat among those seen so far.
    fn resolve(&mut self, clues: &mut Clues, chat: &mut Chat) {
        let launched = || clues.names.iter().find_map(|name| self.launched.get(name)).cloned();
        clues.call_id = clues.call_id.take().or_else(launched);
        // In 1.0, equal prompts are the only link.
        let fits = |call: &&mut Call| match &clues.call_id {
            Some(id) => call.id == *id,
            None => !call.taken && call.prompt.is_some() && call.prompt == clues.prompt,
        };
        if let Some(call) = self.calls.iter_mut().find(fits) {
            call.taken = true;
            clues.call_id = Some(call.id.clone());
            chat.title = chat.title.take().or(call.description.clone());
            chat.agent_name = chat.agent_name.take().or(call.agent_type.clone());
        }
    }

    /// A call may come to light after its chat: in a later file, or in a response still held.
    pub(super) fn link_all(mut self, out: &mut Sink<'_>) {
        for (number, mut clues) in std::mem::take(&mut self.chats) {
            self.resolve(&mut clues, out.chat_mut(number));
            let parent = out.spawned_by(clues.call_id.as_deref());
            let chat = out.chat_mut(number);
            if parent.chat_id != chat.id {
                chat.parent = Some(parent);
            }
        }
    }
}

fn meta(file: Option<&Path>, out: &mut Sink<'_>) -> Result<Option<Owned<SubagentMeta<'static>>>> {
    file.map_or(Ok(None), |path| out.document(&path.with_extension("meta.json")))
}
