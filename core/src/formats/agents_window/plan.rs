//! From the databases of an editor to plans.

use super::catalog::{self, Catalog, Listed};
use super::chats::{Entry, Origin};
use super::notes::{Value, tolerate, unknown};
use super::overlay::{Annotations, Spliced};
use super::store::Store;
use super::uri::{Parts, is_key_of_chat};
use super::{ChatUri, GitState, Installation, NAME, PROVIDERS, ProviderData};
use crate::container::json::{Decode, List, Str};
use crate::container::parallel;
use crate::formats::support::{Context, Diagnostics, Plan, PlannedChat, Skipped, TurnIds, paths};
use crate::model::{
    Chat, ChatKind, ChatParent, Detail, Diagnostic, Git, Result, Session, SourceFile,
};
use std::collections::HashMap;
use std::path::Path;

/// The sessions of `agents`. `exists` tells whether there is a transcript with a key.
///
/// What is not understood gives no plan but a diagnostic, so its transcripts stay as they are.
pub(crate) fn plans(
    installation: &Installation,
    agents: &[&str],
    exists: &(dyn Fn(&str) -> bool + Sync),
    cx: &Context,
    loose: &mut Diagnostics,
) -> Result<Vec<Plan>> {
    let cx = &Context { skipped: Skipped::default(), ..cx.clone() };
    let catalog = installation.has_catalog.then(|| catalog::read(&installation.catalog, cx));
    let Some(catalog) = tolerate(catalog.transpose(), loose)? else { return Ok(Vec::new()) };
    let Catalog { mut sessions, keys } = catalog.unwrap_or_default();
    let others = installation.stores.keys().filter(|it| !keys.contains(*it) && !is_key_of_chat(it));
    sessions.extend(others.map(|key| Listed { uri: format!("_:/{key}"), ..Listed::default() }));
    let planner = Planner { installation, agents, exists, cx };
    let outcomes = parallel::map(&sessions, cx.control.threads, |session| {
        let mut notes = session.notes.clone();
        (planner.plan(session, &mut notes), notes)
    });
    let mut plans = Vec::new();
    for (session, (outcome, mut notes)) in sessions.iter().zip(outcomes) {
        match tolerate(outcome, &mut notes)?.flatten() {
            Some(mut plan) => {
                plan.header.diagnostics = notes.into_vec();
                let is_own = |it: &PlannedChat| it.transcript.as_ref() == Some(&plan.header.key);
                plans.push((session.catalog.is_none() && plan.members.iter().all(is_own), plan));
            }
            None => loose.extend(notes.into_vec()),
        }
    }
    loose.extend(cx.skipped.take([].into_iter()).iter().map(Diagnostic::aside));
    // A folder that is named after its transcript may only serve another folder's session.
    plans.sort_by_key(|(is_doubtful, _)| *is_doubtful);
    Ok(plans.into_iter().map(|(_, plan)| plan).collect())
}

struct Planner<'a> {
    installation: &'a Installation,
    agents: &'a [&'a str],
    exists: &'a (dyn Fn(&str) -> bool + Sync),
    cx: &'a Context,
}

/// A chat with its databases.
struct Opened {
    entry: Entry,
    id: Option<String>,
    /// Absent for a chat that uses the session's.
    own: Option<Store>,
    /// The one that is named after the agent's session. Of Codex, it names the thread.
    runtime: Store,
    transcript: Option<String>,
}

impl Opened {
    /// Those that may know its turns and edits. `session` is the main chat's too.
    fn stores<'a>(&'a self, session: &'a Store) -> impl Iterator<Item = &'a Store> {
        self.own.iter().chain([&self.runtime]).chain(self.id.is_none().then_some(session))
    }

    /// A local turn stands for the one that it follows.
    fn ids_of(&self, turn: &str, session: &Store) -> TurnIds {
        let local = session.local_turns.iter().find(|local| local.id == turn);
        let Some(turn) = local.map_or(Some(turn), |local| local.anchor.as_deref()) else {
            return Vec::new();
        };
        let events = self.stores(session).filter_map(|store| store.turns.get(turn)?.clone());
        events.chain([turn.to_owned()]).collect()
    }
}

fn agent_of(provider: &str) -> Option<&'static str> {
    PROVIDERS.iter().find(|(name, _)| *name == provider).map(|(_, agent)| *agent)
}

impl Planner<'_> {
    fn plan(&self, session: &Listed, notes: &mut Diagnostics) -> Result<Option<Plan>> {
        let listed = agent_of(&session.provider);
        if let Some(catalog) = &session.catalog {
            notes.extend(listed.is_none().then(|| unknown("provider", &session.provider, catalog)));
            if session.is_backing || !listed.is_some_and(|agent| self.agents.contains(&agent)) {
                return Ok(None);
            }
        }
        let mut store = Store::open(self.installation.store_of(&session.uri), self.cx)?;
        store.values.extend(session.values.iter().cloned());
        let is_chat = listed.is_none() && store.value("agentHost.chatProviderData").is_some();
        if is_chat || store.value("peerChatBacking").is_some() {
            return Ok(None);
        }
        let entries = session.chats(&store, notes)?;
        let mut subagent_titles = Vec::new();
        let mut chats = Vec::new();
        for entry in entries {
            // A subagent has no transcript of its own.
            match entry.call().filter(|_| entry.link.is_none() && !chats.is_empty()) {
                Some(call) => subagent_titles.extend(entry.title.map(|title| (call, title))),
                None => chats.push(self.open(entry, session, &store, notes)?),
            }
        }
        chats.retain(|chat| {
            chat.id.is_none() || !chat.entry.is_private || chat.transcript.is_some()
        });
        let agent = listed.or_else(|| self.guess(&chats, &store));
        let Some(agent) = agent.filter(|agent| self.agents.contains(agent)) else {
            return Ok(None);
        };
        let mut header = describe(agent, session, &store, self.cx, notes);
        let is_foreign = session.is_external && chats.len() == 1;
        if is_foreign && store.path.is_none() && header.archived != Some(true) {
            return Ok(None);
        }
        header.client = (!is_foreign).then(|| NAME.to_owned());
        // The agent, which the host drives through its SDK, takes itself for a script's.
        let is_automatic =
            ["sessionOrigin", "agentHost.createdBySession"].map(|it| store.value(it));
        header.interactive =
            (!is_foreign && is_automatic.iter().all(Option::is_none)).then_some(true);
        header.title = header.title.or_else(|| chats.first()?.entry.title.clone());
        let stores = chats.iter().flat_map(|chat| chat.own.iter().chain([&chat.runtime]));
        let stores = [&store].into_iter().chain(stores).flat_map(|store| &store.path);
        header.sources = session.catalog.iter().chain(stores).map(|it| source(it)).collect();

        let places = chats.iter().enumerate().rev().map(|(at, chat)| (&chat.id, at)).collect();
        let member = |chat| self.member(agent, chat, (&chats, &places), session, &store);
        let members: Vec<_> = chats.iter().map(member).collect();
        let (mut activity, brief) =
            (Vec::new(), Context { detail: Detail::Summary, ..self.cx.clone() });
        for member in &members {
            // They are read again with their chat, and report their damage then.
            let turns = member.overlay.turns(&brief, &mut Diagnostics::default())?;
            activity.extend(turns.iter().filter_map(|turn| turn.messages.first()?.timestamp));
        }
        let is_workspaceless = store.flag("agentHost.workspaceless");
        let has_workspace = !is_workspaceless.unwrap_or(session.is_workspaceless);
        Ok(Some(Plan { header, has_workspace, is_foreign, members, subagent_titles, activity }))
    }

    /// Follows a chat to its databases and to the id of its transcript.
    fn open(
        &self,
        mut entry: Entry,
        session: &Listed,
        store: &Store,
        notes: &mut Diagnostics,
    ) -> Result<Opened> {
        let id = session.chat_id(&entry.uri);
        let other = |uri: &str| {
            self.installation.store_of(uri).filter(|path| Some(*path) != store.path.as_deref())
        };
        let path = other(entry.storage.as_deref().unwrap_or(&entry.uri));
        let own = path.map(|path| Store::open(Some(path), self.cx)).transpose()?;
        if let Some(own) = &own {
            let origin = |value: &Value| Origin::parse(value, notes);
            entry.origin =
                entry.origin.or_else(|| own.value("agentHost.chatOrigin").and_then(origin));
            let inherited = own.text("agentHost.chatInheritedTurnId").map(str::to_owned);
            entry.inherited_turn = entry.inherited_turn.or(inherited);
            entry.link = entry.link.or_else(|| own.value("agentHost.chatProviderData").cloned());
        }
        let default = id.is_none().then_some(store);
        let link = entry.link.as_ref().or_else(|| default?.value("defaultChatProviderData"));
        let ids = link.map(|link| {
            link.vital(notes, |json| {
                let data = ProviderData::decode(json)?;
                let ids = [data.sdk_session_id(), data.session_id()];
                Some(ids.map(|id| id.filter(|id| !id.is_empty()).map(String::from)))
            })
        });
        let [sdk_id, runtime_id] = ids.transpose()?.unwrap_or_default();
        let runtime =
            runtime_id.as_ref().or(sdk_id.as_ref()).and_then(|id| other(&format!("_:/{id}")));
        let runtime = Store::open(runtime.filter(|it| Some(*it) != path), self.cx)?;
        let stores = [Some(&runtime), own.as_ref(), default];
        let thread = stores.into_iter().find_map(|it| it?.text("codex.threadId")).map(String::from);
        let session_id = default.map(|_| Parts::of(&session.uri).id());
        let transcript = sdk_id.or(thread).or(runtime_id).or(session_id);
        Ok(Opened { entry, id, own, runtime, transcript })
    }

    /// The agent of a session that no catalog lists. A folder's name does not tell it.
    fn guess(&self, chats: &[Opened], store: &Store) -> Option<&'static str> {
        let ids = || chats.iter().flat_map(|chat| &chat.transcript);
        let has_transcript = |agent: &&str| ids().any(|id| (self.exists)(&format!("{agent}:{id}")));
        let by_uri = |chat: &Opened| {
            agent_of(Parts::of(chat.entry.uri.parse::<ChatUri>().ok()?.session()?).scheme)
        };
        let by_key = || {
            let has = |start: &str| store.values.keys().any(|key| key.starts_with(start));
            let starts = [("codex.", "codex"), ("claude.", "claude"), ("copilot.m", "copilotcli")];
            agent_of(starts.into_iter().find(|(start, _)| has(start))?.1)
        };
        // The host also leaves databases of sessions that never began.
        let has_begun = !store.turns.is_empty()
            || !store.local_turns.is_empty()
            || store.value("customTitle").is_some()
            || chats.len() > 1;
        let told = chats.iter().find_map(by_uri).or_else(by_key).filter(|_| has_begun);
        PROVIDERS.into_iter().map(|(_, agent)| agent).find(has_transcript).or(told)
    }

    fn member(
        &self,
        agent: &str,
        chat: &Opened,
        (chats, places): (&[Opened], &HashMap<&Option<String>, usize>),
        session: &Listed,
        store: &Store,
    ) -> PlannedChat {
        let Opened { entry, id, own, .. } = chat;
        let origin = entry.origin.as_ref().filter(|it| id.is_some() && it.kind != ChatKind::Peer);
        let kind = if id.is_none() { ChatKind::Main } else { ChatKind::Peer };
        let mut header =
            Chat::new(origin.map_or(kind, |it| it.kind), id.as_deref().unwrap_or("main"));
        header.title.clone_from(&entry.title);
        header.parent = origin
            .map(|origin| ChatParent { selection: origin.selection.clone(), ..Default::default() });

        let ids_in = |chat: &Opened, turn: &str| chat.ids_of(turn, store);
        let source = origin.map(|origin| {
            let source = origin.chat.as_deref().map(|uri| session.chat_id(uri));
            source.filter(|source| source != id).and_then(|source| places.get(&source).copied())
        });
        // The chat that it branched off may have been deleted.
        let parent = source.map(|source| {
            let turn = origin.and_then(|origin| origin.turn.as_deref()).zip(source);
            (source.unwrap_or(0), turn.map_or(Vec::new(), |(turn, at)| ids_in(&chats[at], turn)))
        });
        let numbered = [chat].into_iter().chain(source.flatten().map(|at| &chats[at]));
        let inherited = entry.inherited_turn.as_deref().filter(|_| id.is_some());
        let copied_through =
            inherited.map(|turn| numbered.flat_map(|it| ids_in(it, turn)).collect());

        let mut turns: Vec<Spliced> = Vec::new();
        for holder in [store].into_iter().chain(own) {
            for local in holder.local_turns.iter().filter(|it| session.chat_id(&it.chat) == *id) {
                let database =
                    holder.path.clone().filter(|_| turns.iter().all(|it| it.id != local.id));
                let after = local.anchor.as_deref().map(|anchor| ids_in(chat, anchor));
                turns.extend(database.map(|database| Spliced {
                    database,
                    id: local.id.clone(),
                    after,
                }));
            }
        }
        let databases = chat.stores(store).filter_map(|store| store.path.clone()).collect();
        // Turn rows show that a chat has begun, though nothing leads to its transcript.
        let unlinked = id.as_ref().map(|id| format!("{agent}:{id}")).filter(|key| {
            (self.exists)(key) || own.as_ref().is_some_and(|own| !own.turns.is_empty())
        });
        PlannedChat {
            chat: header,
            transcript: chat.transcript.as_ref().map(|id| format!("{agent}:{id}")).or(unlinked),
            parent,
            copied_through: copied_through.unwrap_or_default(),
            has_turns: !turns.is_empty(),
            overlay: Box::new(Annotations { is_main: id.is_none(), turns, databases }),
        }
    }
}

fn source(path: &Path) -> SourceFile {
    SourceFile { path: path.to_owned(), size: path.metadata().map_or(0, |it| it.len()) }
}

/// The session's database is the original, and the catalog's payload a copy that may be stale.
fn describe(
    agent: &str,
    session: &Listed,
    store: &Store,
    cx: &Context,
    notes: &mut Diagnostics,
) -> Session {
    let folder = |uri: &str| {
        let path = paths::from_uri(uri);
        (!path.is_empty() && !path.contains("://") && !cx.is_scratch(&path)).then_some(path)
    };
    let folders = store.value("agentHost.sessionWorkingDirectories").and_then(|value| {
        value.json(notes, |json| {
            Some(List::<Str<'_>>::decode(json)?.iter().map(String::from).collect())
        })
    });
    let mut folders: Vec<String> = folders.unwrap_or_else(|| session.folders.clone());
    let only = store.text("copilot.workingDirectory").or(store.text("codex.cwd"));
    folders.extend(only.filter(|_| folders.is_empty()).map(str::to_owned));
    let projects = ["copilot.worktree.repositoryRoot", "copilot.project.uri"];
    let projects = projects.into_iter().filter_map(|key| store.text(key));
    let git = store.value("agentHost.git").and_then(|value| {
        value.json(notes, |json| Some(GitState::decode(json)?.branch_name().map(String::from)))
    });
    let branch = git.flatten().or_else(|| session.branch.clone());
    let branch = branch.as_deref().or(store.text("copilot.worktree.branchName"));
    let titles = [store.text("customTitle"), session.title.as_deref()];
    let archived = store.flag("isArchived").or(store.flag("isDone"));
    Session {
        title: titles.into_iter().flatten().find(|it| !it.trim().is_empty()).map(str::to_owned),
        archived: Some(archived.unwrap_or(session.is_archived)),
        project: projects.chain(session.project.as_deref()).find_map(folder),
        folders: folders.iter().filter_map(|uri| folder(uri)).collect(),
        git: Git::known(branch, None, None),
        created_at: session.started,
        updated_at: session.modified,
        ..Session::new(agent, &Parts::of(&session.uri).id(), NAME, Detail::Summary)
    }
}
