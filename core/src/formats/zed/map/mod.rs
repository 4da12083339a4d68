//! Threads to the chats of a session.

mod messages;
mod tools;

use super::{Message, RequestUsage, Thread, TokenUsage};
use crate::container::json::List;
use crate::container::sqlite::Row;
use crate::formats::support::{Listed, MAIN, Sink};
use crate::model::{
    self, Chat, ChatKind, ChatParent, Git, Result, Role, Tokens, Usage, UsageScope,
};
use messages::Mapper;
use std::collections::HashMap;

/// Fills in a header from the small columns.
pub(super) fn columns(row: &Row, header: &mut model::Session) {
    header.title = row.text("summary").map(String::from);
    header.created_at = row.time("created_at");
    // The folders are stored sorted, each with its place in the project beside it.
    let [folders, order] =
        ["folder_paths", "folder_paths_order"].map(|it| row.text(it).unwrap_or_default());
    let mut places = order.split(',').map(|place| place.parse::<usize>().ok());
    let mut folders: Vec<_> = folders.lines().map(|it| (places.next().flatten(), it)).collect();
    folders.sort_by_key(|(place, _)| *place);
    header.folders = folders.into_iter().map(|(_, folder)| folder.to_owned()).collect();
}

#[derive(Default)]
pub(super) struct Session {
    /// The first call that each subagent served, by the id of its thread.
    spawns: HashMap<String, ChatParent>,
}

impl Session {
    pub(super) fn thread(
        &mut self,
        listed: &Listed,
        id: &str,
        parent: Option<&str>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let thread = Thread::from(listed.head());
        let title = thread.title().or_else(|| thread.summary()).map(String::from);
        let title = title.filter(|title| !title.is_empty());
        if id == out.header.id {
            out.header.title = out.header.title.take().or(title.clone());
            project(thread, &mut out.header);
        }
        out.header.updated_at = out.header.updated_at.max(thread.updated_at());
        let named = thread.subagent_context().and_then(|context| context.parent_thread_id());
        let (chat, prefix) = match parent.or(named.as_deref()) {
            Some(parent) => {
                let chat_id = if out.has_chat(parent) { parent } else { "main" }.to_owned();
                let parent =
                    self.spawns.remove(id).or(Some(ChatParent { chat_id, ..Default::default() }));
                let chat = Chat { parent, title, ..Chat::new(ChatKind::Subagent, id) };
                (out.chat(chat)?, format!("{id}/"))
            }
            None => (MAIN, String::new()),
        };
        let model = thread.model().and_then(|it| it.model()).map(String::from);
        let provider = thread.model().and_then(|it| it.provider()).map(String::from);
        let mut bill = model::Message::new(Role::System, format!("{prefix}usage"), None);
        let named = |usage| Usage { model: model.clone(), provider: provider.clone(), ..usage };
        bill.usage = usage(thread).into_iter().map(named).collect();
        let (spawns, tools) = (&mut self.spawns, tools::Tools::default());
        let mut mapper = Mapper { chat, prefix, model, spawns, tools };
        out.elements::<Message>(listed, "messages", |out, it, number| mapper.map(it, number, out))?;
        if bill.usage.is_empty() { Ok(()) } else { out.message(chat, bill) }
    }
}

fn project(thread: Thread<'_>, header: &mut model::Session) {
    let snapshot = thread.initial_project_snapshot();
    let worktrees = List::each(snapshot.and_then(|it| it.worktree_snapshots()));
    if header.folders.is_empty() {
        header.folders.extend(worktrees.clone().filter_map(|it| Some(it.worktree_path()?.into())));
    }
    header.cwd = header.folders.first().cloned();
    let own = worktrees.clone().find(|it| it.worktree_path().as_deref() == header.cwd.as_deref());
    let git = own.or(worktrees.clone().next()).and_then(|worktree| worktree.git_state());
    header.git = git.and_then(|it| Git::known(it.current_branch(), it.head_sha(), it.remote_url()));
    // The column was added late, and filled in with the time of the last save.
    let began = snapshot.and_then(|snapshot| snapshot.timestamp());
    header.created_at = header.created_at.into_iter().chain(began).min();
}

/// Absent if all is zero, which is how Zed writes that it does not know.
fn tokens(usage: TokenUsage<'_>) -> Option<Tokens> {
    let tokens = Tokens {
        input: usage.input_tokens().or(Some(0)),
        cache_read: usage.cache_read_input_tokens().or(Some(0)),
        cache_write: usage.cache_creation_input_tokens().or(Some(0)),
        output: usage.output_tokens().or(Some(0)),
        ..Tokens::default()
    };
    (size(&tokens) > 0).then_some(tokens)
}

fn size(tokens: &Tokens) -> u64 {
    tokens.counts().into_iter().flatten().fold(0, u64::saturating_add)
}

/// The thread's total. Where that is missing or has gaps, the requests may be the better lower bound.
fn usage(thread: Thread<'_>) -> Vec<Usage> {
    let requests: Vec<_> = match thread.request_token_usage() {
        Some(RequestUsage::ByPrompt(all)) => all.iter().filter_map(|(_, it)| tokens(it)).collect(),
        Some(RequestUsage::ByPosition(all)) => {
            let mut all: Vec<_> = all.iter().filter_map(tokens).collect();
            all.dedup();
            all
        }
        None => Vec::new(),
    };
    let mut least = Tokens::default();
    requests.iter().for_each(|request| least += request);
    let total = thread.cumulative_token_usage().and_then(tokens);
    if let Some(total) = total.filter(|total| size(total) >= size(&least)) {
        let partial = total.counts().into_iter().zip(least.counts()).any(|(all, some)| all < some);
        return vec![Usage::new(UsageScope::Run, Tokens { partial, ..total })];
    }
    let turn = |tokens| Usage::new(UsageScope::Turn, Tokens { partial: true, ..tokens });
    requests.into_iter().map(turn).collect()
}
