//! The conversations of a `state.vscdb`, and how they hang together.

use super::super::tables::{self, BUBBLE, ITEMS, VALUES};
use super::super::{COMPOSER, ChatPanel, Composer, ComposerIndex, PANEL};
use super::bubbles::Bubbles;
use super::conversation::{conversation, inline};
use super::{filled, workspace};
use crate::container::json::{Document, List};
use crate::container::sqlite::{Database, Table};
use crate::formats::support::{ChatNo, MAIN, Sink, Store};
use crate::model::{Chat, ChatKind, ChatParent, Diagnostic, Result};
use std::collections::{HashMap, HashSet, VecDeque};

/// Some builds name a subagent so, followed by the id of its call.
const TASK: &str = "task-";

pub(crate) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    workspace_chats(database, store)?;
    // Only a conversation's own row tells whether it is a session. Parents go first, and take
    // their children.
    let (mut wanted, mut listed) = (Vec::new(), HashSet::new());
    for id in tables::keys(database, tables::COMPOSER)? {
        let Some(verdict) = store.select(&id) else { continue };
        let document = tables::peek(database, &VALUES, &key(&id));
        let composer = document.as_ref().map(|document| Composer::from(document.root()));
        let own = composer.into_iter().flat_map(children).map(|(child, _)| child);
        listed.extend(own.filter(|child| *child != id));
        let is_deleted = composer.is_none()
            && matches!(tables::row(database, &VALUES, &key(&id)), Ok(None))
            && tables::keys(database, &format!("{BUBBLE}{id}:")).is_ok_and(|it| it.is_empty());
        if !is_deleted {
            wanted.push((is_subagent(&id, composer), id, verdict));
        }
    }
    wanted.sort_by_key(|(is_subagent, id, _)| (listed.contains(id), *is_subagent));
    let mut taken = HashSet::new();
    for (_, id, verdict) in wanted {
        if !taken.contains(&id) {
            let mut seen = HashSet::from([id.clone()]);
            store.selected(verdict, COMPOSER, &id, |out| session(database, &id, &mut seen, out))?;
            taken.extend(seen);
        }
    }
    Ok(())
}

pub(super) fn key(id: &str) -> String {
    format!("{}{id}", tables::COMPOSER)
}

fn parent_of(composer: Composer<'_>) -> Option<String> {
    filled(composer.subagent_info()?.parent_composer_id())
}

fn is_subagent(id: &str, composer: Option<Composer<'_>>) -> bool {
    id.starts_with(TASK) || composer.and_then(parent_of).is_some()
}

fn children(composer: Composer<'_>) -> impl Iterator<Item = (String, ChatKind)> {
    let of = |ids, kind| List::each(ids).map(move |id| (String::from(id), kind));
    of(composer.subagent_composer_ids(), ChatKind::Subagent)
        .chain(of(composer.sub_composer_ids(), ChatKind::Fork))
}

pub(super) fn load(
    database: &Database,
    table: &'static Table,
    key: &str,
) -> Result<Result<Option<Document>, Diagnostic>> {
    tables::row(database, table, key)?.map_or(Ok(Ok(None)), |mut row| row.json("value"))
}

/// The JSON under a key. Damage is reported.
pub(super) fn value(
    database: &Database,
    key: &str,
    out: &mut Sink<'_>,
) -> Result<Option<Document>> {
    Ok(load(database, &VALUES, key)?.map_err(|damage| out.report([damage])).unwrap_or_default())
}

/// The chats that early versions kept whole in the database of their workspace.
fn workspace_chats(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let mut item = |key| match load(database, &ITEMS, key)? {
        Ok(document) => Ok(document),
        Err(damage) => store.report(vec![damage]).map(|()| None),
    };
    let (panel, index) = (item(tables::PANEL)?, item(tables::WORKSPACE_INDEX)?);
    let tabs = List::each(panel.as_ref().and_then(|it| ChatPanel::from(it.root()).tabs()));
    for (number, tab) in (1..).zip(tabs) {
        let unnamed = || format!("{}-{number}", workspace::name(database));
        let id = filled(tab.tab_id()).unwrap_or_else(unnamed);
        store.session(PANEL, &id, |out| {
            workspace::describe(database, None, out)?;
            (out.header.title, out.header.updated_at) =
                (filled(tab.chat_title()), tab.last_send_time());
            let mut bubbles = Bubbles::new(database, &id, MAIN);
            inline(tab.bubbles(), None, &mut bubbles, out)?;
            out.report(tab.json().take_notes());
            bubbles.finish(out).map(drop)
        })?;
    }
    let composers = index.as_ref().and_then(|it| ComposerIndex::from(it.root()).all_composers());
    for composer in List::each(composers) {
        let is_inline = composer.conversation().is_some_and(|bubbles| !bubbles.is_empty());
        let Some(id) = composer.composer_id().filter(|_| is_inline) else { continue };
        store.session(COMPOSER, &id, |out| {
            workspace::describe(database, Some(composer), out)?;
            conversation(database, &id, Some(composer), MAIN, out).map(drop)
        })?;
    }
    store.report(panel.iter().chain(&index).flat_map(Document::take_notes).collect())
}

/// A conversation that waits to be read as a chat.
struct Child {
    id: String,
    kind: ChatKind,
    parent: ChatNo,
    call: Option<String>,
}

fn session(
    database: &Database,
    id: &str,
    seen: &mut HashSet<String>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let first = Child { id: id.to_owned(), kind: ChatKind::Main, parent: MAIN, call: None };
    let mut waiting = VecDeque::from([first]);
    while let Some(child) = waiting.pop_front() {
        let document = value(database, &key(&child.id), out)?;
        let composer: Option<Composer<'_>> =
            document.as_ref().and_then(|it| it.root().expect("a conversation"));
        if child.kind == ChatKind::Main {
            workspace::describe(database, composer, out)?;
        } else if document.is_none()
            && tables::keys(database, &format!("{BUBBLE}{}:", child.id))?.is_empty()
        {
            continue;
        }
        let chat = start(&child, composer, out)?;
        let spawns = conversation(database, &child.id, composer, chat, out)?;
        out.report(document.iter().flat_map(Document::take_notes));

        let mut found: Vec<_> = composer.into_iter().flat_map(children).collect();
        for id in spawns.iter().map(|spawn| format!("{TASK}{}", spawn.call)) {
            let row = database.select(&VALUES).columns(&[]).equal("key", &*key(&id)).first()?;
            found.extend(row.map(|_| (id, ChatKind::Subagent)));
        }
        let mut known: HashSet<_> = found.iter().map(|(id, _)| id.clone()).collect();
        for id in spawns.iter().filter_map(|spawn| spawn.child.as_ref()) {
            let is_own = || {
                let document = tables::peek(database, &VALUES, &key(id));
                document.and_then(|it| parent_of(it.root().into())).as_ref() == Some(&child.id)
            };
            if known.insert(id.clone()) && is_own() {
                found.push((id.clone(), ChatKind::Subagent));
            }
        }
        // Several calls may go to one subagent.
        let started: HashSet<_> =
            spawns.iter().map(|it| it.child.as_ref().unwrap_or(&it.call)).collect();
        if found.len() < started.len() {
            let all = out.cx.shared(database.path(), || Subagents::of(database));
            let own = all.0.get(&child.id).into_iter().flatten();
            found.extend(own.map(|id| (id.clone(), ChatKind::Subagent)));
        }
        let calls = spawns.iter().rev().filter_map(|it| Some((it.child.as_deref()?, &it.call)));
        let calls: HashMap<_, _> = calls.collect();
        for (id, kind) in found.into_iter().filter(|(id, _)| seen.insert(id.clone())) {
            waiting.push_back(Child {
                call: calls.get(&*id).map(|call| (*call).clone()),
                id,
                kind,
                parent: chat,
            });
        }
    }
    Ok(())
}

/// The subagents of each conversation. It takes a look at them all, so it is the last resort.
struct Subagents(HashMap<String, Vec<String>>);

impl Subagents {
    fn of(database: &Database) -> Self {
        let mut all: HashMap<_, Vec<_>> = HashMap::new();
        for id in tables::keys(database, tables::COMPOSER).unwrap_or_default() {
            let document = tables::peek(database, &VALUES, &key(&id));
            if let Some(parent) = document.and_then(|it| parent_of(it.root().into())) {
                all.entry(parent).or_default().push(id);
            }
        }
        Self(all)
    }
}

fn start(child: &Child, composer: Option<Composer<'_>>, out: &mut Sink<'_>) -> Result<ChatNo> {
    let kind = if is_subagent(&child.id, composer) { ChatKind::Subagent } else { child.kind };
    if kind == ChatKind::Main {
        return Ok(MAIN);
    }
    let info = composer.and_then(Composer::subagent_info);
    let call = filled(info.and_then(|info| info.tool_call_id())).or_else(|| child.call.clone());
    let mut parent = out.spawned_by(call.as_deref().or(child.id.strip_prefix(TASK)));
    if parent.tool_call_id.is_none() && child.parent != MAIN {
        parent = ChatParent { chat_id: out.chat_mut(child.parent).id.clone(), ..parent };
    }
    out.chat(Chat {
        title: filled(composer.and_then(Composer::name)),
        agent_name: filled(info.and_then(|info| info.subagent_type_name())),
        parent: Some(parent),
        ..Chat::new(kind, &child.id)
    })
}
