//! Makes one session of several that were surveyed, where a host's plan says so.

use super::Location;
use super::survey::{Body, Entry, Origins};
use super::walk::Walk;
use crate::formats::agents_window::{self, Installation};
use crate::formats::support::{Context, Diagnostics, Plan, PlannedChat, Verdict, kin};
use crate::model::{Chat, ChatKind, Diagnostic, DiagnosticCode, Result, Session};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The hosts that were found.
#[derive(Default)]
pub(super) struct Hosts {
    /// Those that a host can run, of the agents that are asked for.
    agents: Vec<&'static str>,
    installations: Vec<Installation>,
    searched: HashSet<PathBuf>,
}

/// A session that is read from several.
pub(super) struct Composite {
    pub plan: Plan,
    /// For each member of the plan.
    pub transcripts: Vec<Option<Transcript>>,
    pub cx: Context,
}

pub(super) struct Transcript {
    pub key: String,
    pub unit: usize,
    pub verdict: Verdict,
}

impl Hosts {
    pub(super) fn new(is_wanted: impl Fn(&str) -> bool) -> Self {
        let agents = agents_window::PROVIDERS.into_iter().map(|(_, agent)| agent);
        Self { agents: agents.filter(|agent| is_wanted(agent)).collect(), ..Self::default() }
    }

    /// Looks in editors' folders of user data, and says where.
    pub(super) fn search<'a>(
        &mut self,
        folders: impl Iterator<Item = &'a Path>,
        walk: &mut Walk,
        cx: &Context,
    ) -> Vec<Location> {
        let mut locations = [Vec::new(), Vec::new()];
        for folder in folders.filter(|_| !self.agents.is_empty()) {
            let is_there = !walk.is_missing(folder);
            let installation =
                if is_there { Installation::at(folder, cx) } else { Installation::empty(folder) };
            let real = || folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
            let is_new = !installation.is_empty() && self.searched.insert(real());
            for (alike, (path, files)) in locations.iter_mut().zip(installation.places()) {
                alike.push(Location {
                    agent: Some(agents_window::NAME.to_owned()),
                    path: path.to_owned(),
                    exists: is_there && path.exists(),
                    files: if is_new { files as u64 } else { 0 },
                    passed_over: 0,
                });
            }
            self.installations.extend(is_new.then_some(installation));
        }
        locations.concat()
    }

    /// The same for a folder that the caller gave, which has these files.
    pub(super) fn search_given(
        &mut self,
        folder: &Path,
        files: &[PathBuf],
        walk: &mut Walk,
        cx: &Context,
    ) -> Vec<Location> {
        let mut folders: Vec<_> = files.iter().filter_map(|it| Installation::around(it)).collect();
        folders.push(folder);
        folders.sort();
        folders.dedup();
        self.search(folders.into_iter(), walk, cx).into_iter().filter(|it| it.files > 0).collect()
    }

    /// Replaces the transcripts that a host has a plan for by its sessions. `is_whole` says that
    /// every agent's store was searched, so that a transcript which was not found is missing.
    pub(super) fn compose(
        &self,
        sessions: &mut Vec<(Entry, Origins)>,
        is_whole: bool,
        cx: &Context,
        loose: &mut Diagnostics,
    ) -> Result<()> {
        if self.installations.is_empty() {
            return Ok(());
        }
        let mut plain: HashMap<_, _> =
            sessions.drain(..).map(|session| (session.0.header.key.clone(), session)).collect();
        let (mut plans, exists) = (Vec::new(), |key: &str| plain.contains_key(key));
        for installation in &self.installations {
            plans.extend(agents_window::plans(installation, &self.agents, &exists, cx, loose)?);
        }
        // A host may also list the transcript of a chat as a session.
        plans.sort_by_key(|plan| (plan.members.len() == 1, plan.is_foreign));
        let mut owners: HashMap<String, String> = HashMap::new();
        for mut plan in plans {
            let keys: Vec<_> = plan.members.iter().flat_map(|it| it.transcript.clone()).collect();
            let is_found = keys.iter().any(|key| plain.contains_key(key));
            let main = keys.first().filter(|key| !owners.contains_key(*key));
            let Some(main) = main.filter(|_| is_found || (is_whole && !plan.is_foreign)) else {
                loose.extend(plan.header.diagnostics);
                continue;
            };
            let own = &plan.header.key;
            if owners.contains_key(own) || (plain.contains_key(own) && !keys.contains(own)) {
                plan.header.id = main.split_once(':').map_or("", |(_, id)| id).to_owned();
                plan.header.key.clone_from(main);
            }
            for member in &mut plan.members {
                member.transcript = member.transcript.take().filter(|it| !owners.contains_key(it));
                owners.extend(member.transcript.clone().map(|key| (key, plan.header.key.clone())));
            }
            owners.insert(plan.header.key.clone(), plan.header.key.clone());
            sessions.push(join(plan, &mut plain, cx));
        }
        sessions.extend(plain.into_values());
        for (Entry { header, verdict, .. }, _) in sessions {
            let parent = header.forked_from.as_ref().and_then(|fork| fork.key.as_ref());
            verdict.parent_in = parent.and_then(|key| owners.get(key)).cloned();
        }
        Ok(())
    }
}

fn join(
    mut plan: Plan,
    plain: &mut HashMap<String, (Entry, Origins)>,
    cx: &Context,
) -> (Entry, Origins) {
    let (mut origins, mut is_empty) = (Origins::default(), true);
    let (mut headers, mut transcripts, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
    for member in &mut plan.members {
        while !ids.insert(member.chat.id.clone()) {
            member.chat.id.push('~');
        }
        is_empty &= !member.has_turns;
        let (mut header, mut transcript) = (None, None);
        let key = member.transcript.as_ref();
        if let Some((entry, [main, others])) = key.and_then(|key| plain.remove(key))
            && let Entry { header: mut own, body: Body::Unit(unit), verdict, .. } = entry
        {
            is_empty &= entry.is_empty;
            // What a branch shares with another session, it has copied.
            origins[usize::from(member.parent.is_some())].extend(main);
            origins[1].extend(others);
            if headers.is_empty() {
                ids.extend(own.chats.iter().map(|chat| chat.id.clone()));
            }
            verdict.complete(&mut own);
            transcript = Some(Transcript { key: own.key.clone(), unit, verdict });
            header = Some(*own);
        } else if let Some(key) = key {
            // It may only be out of reach, so the session stays.
            is_empty = false;
            let message = format!("no transcript `{key}` was found for chat `{}`", member.chat.id);
            let host = plan.header.sources.first().map(|source| &*source.path);
            let missing = Diagnostic::new(DiagnosticCode::MissingSource, message);
            plan.header.diagnostics.push(missing.at(host, None));
        }
        headers.push(header);
        transcripts.push(transcript);
    }
    let composite = Composite { plan, transcripts, cx: cx.clone() };
    let header = Session { detail: cx.detail, ..composite.describe(composite.chats(), &headers) };
    let body = Body::Composite(Box::new(composite));
    (Entry { header: Box::new(header), body, is_empty, verdict: Verdict::default() }, origins)
}

impl Composite {
    /// Whether its counts are those of its one transcript.
    pub(super) fn is_simple(&self) -> bool {
        matches!(&self.plan.members[..], [only] if !only.has_turns)
    }

    /// The members' chats.
    pub(super) fn chats(&self) -> Vec<Chat> {
        let members = &self.plan.members;
        let chat = |member: &PlannedChat| {
            let mut chat = member.chat.clone();
            if let Some((parent, (index, _))) = chat.parent.as_mut().zip(member.parent.as_ref()) {
                parent.chat_id.clone_from(&members[*index].chat.id);
            }
            chat
        };
        members.iter().map(chat).collect()
    }

    /// Makes an id of a member's transcript one of the session. Those of the main chat's stay, and
    /// none depends on another member.
    pub(super) fn qualify(&self, member: usize, id: &mut String) {
        if member > 0 {
            *id = format!("{}/{id}", self.plan.members[member].chat.id);
        }
    }

    pub(super) fn chat_id(&self, member: usize, id: &str) -> String {
        if id == "main" {
            return self.plan.members[member].chat.id.clone();
        }
        let mut id = id.to_owned();
        self.qualify(member, &mut id);
        id
    }

    /// A chat beside the main one in a member's transcript, as one of the session.
    pub(super) fn adopt(&self, member: usize, mut chat: Chat) -> Chat {
        self.qualify(member, &mut chat.id);
        if let Some(parent) = &mut chat.parent {
            let mut titles = self.plan.subagent_titles.iter();
            let title = titles.find(|(call, _)| Some(call) == parent.tool_call_id.as_ref());
            chat.title = title.map(|(_, title)| title.clone()).or(chat.title);
            parent.chat_id = self.chat_id(member, &parent.chat_id);
            let ids = parent.message_id.iter_mut().chain(&mut parent.tool_call_id);
            ids.for_each(|id| self.qualify(member, id));
        }
        chat
    }

    /// The header, from those of the members' transcripts. Counts and usage are the main one's.
    pub(super) fn describe(&self, mut chats: Vec<Chat>, headers: &[Option<Session>]) -> Session {
        kin::cut_circles(&mut chats);
        let (plan, host) = (&self.plan, &self.plan.header);
        let (main, all) = (headers.first().and_then(Option::as_ref), || headers.iter().flatten());
        let mut header = main.unwrap_or(host).clone();
        (header.key, header.id, header.chats) = (host.key.clone(), host.id.clone(), chats);
        header.client = host.client.clone().or(header.client);
        header.interactive = host.interactive.or(header.interactive);
        header.title = host.title.clone().or(header.title);
        header.archived = host.archived.max(header.archived);
        header.git = header.git.or_else(|| host.git.clone());
        let is_member = |key: &String| self.transcripts.iter().flatten().any(|it| it.key == *key);
        header.forked_from.take_if(|fork| fork.key.as_ref().is_some_and(is_member));

        (header.project, header.folders) = (None, Vec::new());
        if plan.has_workspace {
            let projects = [host].into_iter().chain(all()).flat_map(|it| &it.project);
            header.project = projects.chain(&host.folders).next().cloned();
            for folder in all().chain([host]).flat_map(|it| &it.folders) {
                header.folders.extend((!header.folders.contains(folder)).then(|| folder.clone()));
            }
        }

        // The host's times also move when a session is only opened.
        let mut members = plan.members.iter().zip(headers);
        let lacks = members.any(|(member, header)| member.transcript.is_some() && header.is_none());
        let told = all().chain(lacks.then_some(host)).flat_map(|it| [it.created_at, it.updated_at]);
        let times: Vec<_> = told.flatten().chain(plan.activity.iter().copied()).collect();
        header.created_at = times.iter().copied().min().or(host.created_at);
        header.updated_at = times.into_iter().max().or(host.updated_at).max(header.created_at);

        let (mut diagnostics, mut paths) = (Diagnostics::default(), HashSet::new());
        header.sources.clear();
        for part in all().chain([host]) {
            diagnostics.extend(part.diagnostics.iter().cloned());
            header.sources.extend(part.sources.iter().filter(|it| paths.insert(&it.path)).cloned());
        }
        header.diagnostics = diagnostics.into_vec();

        for (member, transcript) in headers.iter().enumerate() {
            let Some(transcript) = transcript else { continue };
            // A branch's transcript is named after what it has copied.
            if let Some(chat) = header.chats.get_mut(member).filter(|it| it.kind == ChatKind::Peer)
            {
                chat.title = chat.title.take().or_else(|| transcript.title.clone());
            }
            let others = transcript.chats.iter().skip(1);
            header.chats.extend(others.map(|chat| self.adopt(member, chat.clone())));
        }
        header
    }
}
