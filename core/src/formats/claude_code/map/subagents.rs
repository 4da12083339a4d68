//! Ties each subagent's chat to the call that started it.

use crate::container::json::{Owned, Str};
use crate::container::{HashedMap, Hashes, hash};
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
    /// The positions of the first and the last call with an id.
    by_id: HashedMap<[usize; 2]>,
    by_prompt: HashedMap<Vec<usize>>,
    /// For a prompt: how many of its calls, of earlier files too, are known not to be free.
    passed: HashedMap<usize>,
    /// Call ids by the id of the agent or workflow run that their results name.
    launched: HashMap<String, String>,
    chats: Vec<(ChatNo, Clues)>,
    /// The calls that chats have been tied to, so that an equal prompt must not claim them.
    claimed: Hashes,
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
    title: Option<String>,
    agent_name: Option<String>,
}

/// The client's own errands, by the start of their agent id.
const ERRANDS: [&str; 3] = ["acompact", "aprompt_suggestion", "aside_question"];

impl Subagents {
    pub(super) fn call(&mut self, call: ToolUse<'_>) {
        let text = |key| call.input()?.peek::<Str<'_>>(key);
        // A later state of the same call.
        self.calls.pop_if(|last| !last.taken && call.id().is_some_and(|id| id == last.id));
        self.push(Call {
            id: call.id().unwrap_or_default().into(),
            prompt: text("prompt").map(|prompt| hash(prompt.trim())),
            description: text("description").map(Cow::into_owned),
            agent_type: text("subagent_type").map(Cow::into_owned),
            taken: false,
        });
    }

    fn push(&mut self, call: Call) {
        let at = self.calls.len();
        self.by_id.entry(hash(&call.id)).or_insert([at; 2])[1] = at;
        call.prompt.into_iter().for_each(|it| self.by_prompt.entry(it).or_default().push(at));
        self.calls.push(call);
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
            && let Some([_, last]) = self.by_id.get(&hash(&*id))
        {
            self.calls[*last].taken = true;
            self.launched.entry(name.into()).or_insert(id.into());
        }
    }

    /// Starts the chat that a line with this prompt opens.
    pub(super) fn start(
        &mut self,
        earlier: &Self,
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
            names: [Some(id), run].into_iter().flatten().map(str::to_owned).collect(),
            prompt: prompt.map(|prompt| hash(prompt.trim())),
            ..Clues::default()
        };
        if let Some(meta) = meta(file, out)? {
            let meta = meta.get();
            clues.call_id = meta.tool_use_id().map(Cow::into_owned);
            clues.title = meta.description().map(Cow::into_owned);
            clues.agent_name = meta.agent_type().map(Cow::into_owned);
            out.report(meta.json().take_notes());
        }
        let call_id = self.resolve(earlier, &clues, &mut chat);
        chat.parent = Some(out.spawned_by(call_id.as_deref()));
        let number = out.chat(chat)?;
        self.chats.push((number, clues));
        Ok(number)
    }

    /// Finds the call of a chat among those seen so far, and gives its id.
    fn resolve(&mut self, earlier: &Self, clues: &Clues, chat: &mut Chat) -> Option<String> {
        let mut passed = clues.prompt.and_then(|it| self.passed.remove(&it)).unwrap_or(0);
        let both = [earlier, self];
        let launched = |name| both.iter().find_map(|it| it.launched.get(name));
        let named = clues.call_id.as_ref().or_else(|| clues.names.iter().find_map(launched));
        let is_free = |call: &Call| both.iter().all(|it| !it.claimed.contains(&hash(&call.id)));
        let call = match named {
            Some(id) => both.iter().find_map(|it| Some(&it.calls[it.by_id.get(&hash(id))?[0]])),
            // In 1.0, equal prompts are the only link.
            None => {
                let mut skipped = passed;
                let mut alike = both.iter().flat_map(|it| {
                    let places = clues.prompt.and_then(|prompt| it.by_prompt.get(&prompt));
                    let places = places.map_or(&[][..], Vec::as_slice);
                    let (before, rest) = places.split_at(skipped.min(places.len()));
                    skipped -= before.len();
                    rest.iter().map(|at| &it.calls[*at])
                });
                alike.find(|call| {
                    let fits = !call.taken && call.prompt == clues.prompt && is_free(call);
                    passed += usize::from(!fits);
                    fits
                })
            }
        };
        chat.title = clues.title.clone().or_else(|| call?.description.clone());
        chat.agent_name = clues.agent_name.clone().or_else(|| call?.agent_type.clone());
        let id = named.or(call.map(|call| &call.id)).cloned();
        self.claimed.extend(id.as_ref().map(hash));
        self.passed.extend(clues.prompt.map(|prompt| (prompt, passed)));
        id
    }

    /// Adds what the next file has told.
    pub(super) fn append(&mut self, mut next: Self) {
        next.calls.into_iter().for_each(|call| self.push(call));
        self.chats.append(&mut next.chats);
        self.claimed.extend(next.claimed);
        for (name, call) in next.launched {
            self.launched.entry(name).or_insert(call);
        }
    }

    /// A call may come to light after its chat: in a later file, or in a response still held.
    pub(super) fn link_all(self, out: &mut Sink<'_>) {
        let (all, mut links) = (Self { claimed: Hashes::default(), ..self }, Self::default());
        for (number, clues) in &all.chats {
            let call_id = links.resolve(&all, clues, out.chat_mut(*number));
            let parent = out.spawned_by(call_id.as_deref());
            let chat = out.chat_mut(*number);
            if parent.chat_id != chat.id {
                chat.parent = Some(parent);
            }
        }
    }
}

fn meta(file: Option<&Path>, out: &mut Sink<'_>) -> Result<Option<Owned<SubagentMeta<'static>>>> {
    file.map_or(Ok(None), |path| out.document(&path.with_extension("meta.json")))
}
