//! Ties each subagent's file to the call that started it, and stands in for files that are gone.

use super::usage::usage;
use crate::container::hash;
use crate::container::json::{Json, Str};
use crate::formats::pi::{self, Record, layout};
use crate::formats::support::{ChatNo, Facts, Sink, file_name};
use crate::model::{Chat, ChatKind, ChatParent, Message, Result, UsageScope};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Subagents go by the names of their files.
#[derive(Clone, Default)]
pub(super) struct Subagents {
    /// Those whose usage is counted, from their file or from a result, and `ANY_FILE`.
    counted: Facts<()>,
    launched: Facts<Launch>,
    chat_ids: HashMap<String, String>,
}

/// Stands among the names if a subagent has a file.
const ANY_FILE: u64 = 0;

#[derive(Clone, Default, PartialEq)]
struct Launch {
    parent: Option<ChatParent>,
    title: Option<String>,
    agent_name: Option<String>,
}

fn name_of(path: &Path) -> &str {
    layout::name(file_name(path))
}

impl Subagents {
    pub(super) fn new(files: &[PathBuf]) -> Self {
        let names = files.iter().flat_map(|file| [hash(name_of(file)), ANY_FILE]);
        let counted = names.map(|name| (name, ())).collect();
        Self { counted, launched: Facts::default(), chat_ids: HashMap::new() }
    }

    /// For the state of the next log.
    pub(super) fn traced(self) -> Self {
        let Self { counted, launched, chat_ids } = self;
        Self { counted: counted.traced(), launched: launched.traced(), chat_ids }
    }

    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        self.chat_ids.clone_from(&fresh.chat_ids);
        self.counted.carry_over(&fresh.counted) && self.launched.carry_over(&fresh.launched)
    }

    fn have_files(&self) -> bool {
        self.counted.get(ANY_FILE).is_some()
    }

    /// Takes note of the subagents that a record tells of. `message` is what it was mapped to.
    pub(super) fn note(
        &mut self,
        record: Record<'_>,
        message: &mut Option<Message>,
        out: &Sink<'_>,
    ) {
        match (record, &mut *message) {
            (Record::ChildUsage(_), _) if self.have_files() => *message = None,
            (Record::Custom(it), _) if it.custom_type().as_deref() == Some("subagents:record") => {
                if let Some(data) = it.data()
                    && let Some(name) = layout::launched_file(data)
                {
                    self.launch(name, data, None);
                }
            }
            (Record::Message(entry), Some(message)) => {
                if let Some(pi::Message::ToolResult(result)) = entry.message()
                    && let Some(details) = result.details()
                {
                    self.result(result, details, message, out);
                }
            }
            _ => {}
        }
    }

    fn result(
        &mut self,
        result: pi::ToolResultMessage<'_>,
        details: Json<'_>,
        message: &mut Message,
        out: &Sink<'_>,
    ) {
        let is_task = result.tool_name().is_some_and(|name| name == "task");
        let lists = ["results", "progress"].into_iter().filter(|_| is_task);
        let tasks = lists.filter_map(|key| details.get(key)).flat_map(Json::children);
        let tasks = tasks.filter_map(|it| Some((it.peek::<Str<'_>>("id")?.into_owned(), it)));
        let (mut is_itemised, has_own) = (false, !message.usage.is_empty());
        for (name, note) in tasks.chain(layout::launched_file(details).map(|it| (it, details))) {
            let spent = note.peek("usage").or_else(|| note.peek("tokenUsage"));
            let spent = usage(spent, UsageScope::Run);
            is_itemised |= spent.is_some();
            if let Some(spent) = spent.filter(|_| !has_own) {
                self.counted.offer(hash(&name), || message.usage.push(spent));
            }
            self.launch(name, note, Some(out.spawned_by(result.tool_call_id().as_deref())));
        }
        if !is_itemised && !has_own {
            let total = details.peek(if is_task { "usage" } else { "tokenUsage" });
            let is_agent = is_task || details.has("subagentType");
            message
                .usage
                .extend(usage(total.filter(|_| is_agent && !self.have_files()), UsageScope::Run));
        }
    }

    fn launch(&mut self, name: String, note: Json<'_>, parent: Option<ChatParent>) {
        let text = |key| note.peek::<Str<'_>>(key).map(String::from);
        let mut launch = self.launched.remove(hash(&name)).unwrap_or_default();
        launch.parent = launch.parent.take().or(parent);
        launch.title = launch.title.take().or_else(|| text("description"));
        let agent = || ["agent", "subagentType", "type"].into_iter().find_map(text);
        launch.agent_name = launch.agent_name.take().or_else(agent);
        self.launched.insert(hash(name), launch);
    }

    /// Starts the chat of a file whose header names `parent`.
    pub(super) fn start(
        &mut self,
        file: &Path,
        parent: Option<&str>,
        out: &mut Sink<'_>,
    ) -> Result<ChatNo> {
        let name = name_of(file);
        let Launch { parent: call, title, agent_name } =
            self.launched.remove(hash(name)).unwrap_or_default();
        let above = || {
            let names = [parent.map(layout::name), file.parent().map(file_name)];
            let chat_id = names.into_iter().find_map(|name| self.chat_ids.get(name?))?.clone();
            Some(ChatParent { chat_id, ..ChatParent::default() })
        };
        let parent = call.or_else(above).or_else(|| Some(out.spawned_by(None)));
        let kind = if name.starts_with("__advisor") { ChatKind::Side } else { ChatKind::Subagent };
        let chat = Chat { parent, title, agent_name, ..Chat::new(kind, layout::id_in_name(name)) };
        let chat = out.chat(chat)?;
        self.chat_ids.insert(name.to_owned(), out.chat_mut(chat).id.clone());
        self.counted.insert(hash(name), ());
        Ok(chat)
    }
}
