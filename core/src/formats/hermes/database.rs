//! `state.db`: which rows make a session, and which of their messages count.

use super::copies::{self, Trace};
use super::entry::{Entry, time};
use super::map::{self, Mapper};
use super::schema::{Record, SessionRow};
use super::{DATABASE, usage};
use crate::container::Hashes;
use crate::container::json::Document;
use crate::container::sqlite::{Database, Row, Table};
use crate::formats::support::{ChatNo, Context, Lineage, MAIN, Member, Sink, Store};
use crate::model::{Chat, ChatKind, Detail, Fork, Git, Result};
use std::collections::{HashMap, HashSet};
use std::path::Path;

#[rustfmt::skip]
pub(super) const SESSIONS: Table = Table::new("sessions", &[
    "id", "source", "title", "parent_session_id", "session_key", "model", "model_config",
    "started_at", "ended_at", "end_reason", "last_activity_at", "cwd", "git_branch", "git_repo_root",
    "archived", "billing_provider", "input_tokens", "output_tokens", "cache_read_tokens",
    "cache_write_tokens", "reasoning_tokens", "estimated_cost_usd", "actual_cost_usd", "rowid",
]);

#[rustfmt::skip]
pub(super) const MESSAGES: Table = Table::new("messages", &[
    "id", "session_id", "role", "content", "api_content", "tool_calls", "tool_call_id", "tool_name",
    "reasoning", "reasoning_content", "finish_reason", "timestamp", "active", "compacted",
    "observed", "display_kind", "message_uid", "rowid", "_compressed_summary",
]);

#[rustfmt::skip]
pub(super) const USAGE: Table = Table::new("session_model_usage", &[
    "rowid", "session_id", "task", "last_seen", "model", "billing_provider", "input_tokens",
    "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens",
    "estimated_cost_usd", "actual_cost_usd",
]);

/// A tool's row without its output.
const LEAN: &[&str] =
    &["role", "tool_call_id", "tool_calls", "timestamp", "active", "compacted", "message_uid"];

const RESETS: [&str; 6] =
    ["session_reset", "session_switch", "idle", "daily", "suspended", "resume_pending_expired"];

/// What a row of `sessions` is to its parent.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    None,
    Subagent,
    Branch,
    Continuation,
}

fn tie(row: &Row, lineage: &Lineage) -> Tie {
    let Some(id) = row.text("parent_session_id") else { return Tie::None };
    let config = row.cell("model_config").bytes().and_then(|it| Document::parse(it.into()).ok());
    // A continuation inherits the markers, which then name another row.
    let marks =
        |key| config.as_ref().and_then(|it| it.root().get(key)?.as_str()) == Some(id.clone());
    let parent = lineage.parent(row);
    let reason = parent.and_then(|it| it.text("end_reason")).unwrap_or_default();
    let follows = parent.is_some_and(|it| it.time("ended_at") <= row.time("started_at"));
    let is_over =
        parent.zip(row.time("ended_at")).is_some_and(|(it, end)| Some(end) < it.time("ended_at"));
    let is_tool = matches!(row.text("source").as_deref(), Some("tool" | "subagent"));
    let key = row.text("session_key");
    let is_same_chat = key.is_some() && key == parent.and_then(|it| it.text("session_key"));
    match &*reason {
        _ if marks("_delegate_from") => Tie::Subagent,
        _ if marks("_branched_from") => Tie::Branch,
        "branched" if follows => Tie::Branch,
        _ if marks("_reset_from") || is_same_chat && RESETS.contains(&&*reason) => Tie::None,
        // What ended before the compaction is an old subagent, which has no marker.
        "compression" if !is_tool && !is_over => Tie::Continuation,
        _ if parent.is_none() && !is_tool => Tie::None,
        _ => Tie::Subagent,
    }
}

fn families(lineage: &Lineage) -> Vec<Vec<Member<'_>>> {
    lineage.families(|row| matches!(tie(row, lineage), Tie::Subagent | Tie::Continuation))
}

/// The ids of the rows that are read as part of another's session.
pub(super) struct Parts(pub HashSet<String>);

/// A database that cannot be read has none, and its own read reports why.
pub(super) fn parts(path: &Path, cx: &Context) -> Parts {
    let lineage = cx.database(path).and_then(|database| Lineage::new(&database, &SESSIONS));
    let members = lineage.iter().flat_map(families).flatten();
    Parts(members.filter(|it| it.parent.is_some()).map(|it| it.id.to_owned()).collect())
}

pub(super) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let lineage = Lineage::new(database, &SESSIONS)?.with_strays(database, &MESSAGES, store)?;
    let (families, mut roots) = (families(&lineage), HashMap::new());
    for family in &families {
        roots.extend(family.iter().map(|member| (member.id, family[0].id)));
    }
    let reader = Reader { database, lineage: &lineage, roots };
    families
        .iter()
        .try_for_each(|it| store.session(DATABASE, it[0].id, |out| reader.session(it, out)))
}

struct Reader<'a> {
    database: &'a Database,
    lineage: &'a Lineage,
    /// The session that each row is part of.
    roots: HashMap<&'a str, &'a str>,
}

impl Reader<'_> {
    fn session(&self, family: &[Member<'_>], out: &mut Sink<'_>) -> Result<()> {
        out.source_database(self.database);
        // A chat is a row and its continuations. Each has the position of the chat above it.
        let (mut chats, mut places) = (Vec::<(usize, Vec<Member<'_>>)>::new(), Vec::new());
        for member in family {
            let above = member.parent.map(|parent| places[parent]);
            let continues = member.row.is_some_and(|it| tie(it, self.lineage) == Tie::Continuation);
            let place = above.filter(|_| continues).unwrap_or_else(|| {
                chats.push((above.unwrap_or(0), Vec::new()));
                chats.len() - 1
            });
            chats[place].1.push(*member);
            places.push(place);
        }
        let (mut mapper, mut numbers) = (Mapper::default(), Vec::new());
        for (above, members) in &chats {
            let above = numbers.get(*above).copied();
            numbers.push(self.chat(members, above, &mut mapper, out)?);
        }
        Ok(())
    }

    fn chat(
        &self,
        members: &[Member<'_>],
        above: Option<ChatNo>,
        mapper: &mut Mapper,
        out: &mut Sink<'_>,
    ) -> Result<ChatNo> {
        let (mut segments, mut traces) = (Vec::new(), Vec::new());
        for member in members {
            let lean = (!out.wants(Detail::Full)).then_some(LEAN);
            let sums = || self.database.select(&USAGE).equal("session_id", member.id);
            let (rows, sums) = self.database.snapshot(|| {
                let rows = member.messages(self.database, &MESSAGES, lean)?;
                Ok((rows, sums().order(&["rowid"]).rows()?))
            })?;
            let mut entries = entries(rows, out)?;
            if let Some(first) = entries.first_mut() {
                first.trace.starts_over = !traces.is_empty();
            }
            traces.extend(entries.iter().map(|entry| entry.trace));
            let last = entries.iter().filter_map(|entry| entry.message.timestamp).max();
            segments.push((entries, usage::paid(*member, &sums, last, out)?));
        }
        let (first, mut inherited) = (members[0], 0);
        let chat = match above {
            Some(above) => {
                let goal = segments[0]
                    .0
                    .iter()
                    .find(|it| it.summary.is_none())
                    .map(|it| it.message.text());
                let start = first.row.and_then(|row| row.time("started_at"));
                let call = goal.and_then(|goal| mapper.caller(&goal, start));
                let title = first.row.and_then(|row| row.text("title")).map(Into::into);
                out.chat_under(
                    above,
                    call,
                    Chat { title, ..Chat::new(ChatKind::Subagent, first.id) },
                )?
            }
            None => {
                for row in members.iter().filter_map(|member| member.row) {
                    out.row::<SessionRow, _>(row, header)?;
                }
                if let Some(row) = first.row.filter(|row| tie(row, self.lineage) == Tie::Branch) {
                    inherited = self.branch(row, &traces, out)?;
                }
                MAIN
            }
        };

        let originals = copies::originals(&traces);
        // A message is undone if its last copy is, and the model sees no other.
        let mut undone = vec![false; traces.len()];
        let mut seen = vec![false; traces.len()];
        for (&first, trace) in originals.iter().zip(&traces) {
            // The rows before a continuation stay active.
            seen[first] |= trace.is_active && members.len() == 1;
            undone[first] = trace.is_undone && !seen[first];
        }
        let (mut positions, mut summaries) = (0.., Hashes::default());
        for (entries, paid) in segments {
            mapper.model = paid.model;
            for (mut entry, at) in entries.into_iter().zip(&mut positions) {
                let Entry { message, summary, trace, .. } = &mut entry;
                (message.superseded, message.inherited) = (undone[at], at < inherited);
                summary.take_if(|_| trace.summary.is_some_and(|it| !summaries.insert(it)));
                trace.key.take_if(|_| originals[at] != at);
                mapper.entry(out, chat, entry)?;
            }
            paid.messages.into_iter().try_for_each(|message| out.message(chat, message))?;
        }
        Ok(chat)
    }

    /// Names the parent of a branch, and counts the rows that were copied from it. They have new
    /// ids and times, so only the parent's rows tell.
    fn branch(&self, row: &Row, traces: &[Trace], out: &mut Sink<'_>) -> Result<usize> {
        let id = &*row.text("parent_session_id").unwrap_or_default();
        let root = self.roots.get(id).copied().unwrap_or(id);
        out.header.forked_from = Some(Fork::of(&out.header.agent, root));
        let parent = Member { id, row: None, parent: None };
        let parent = entries(parent.messages(self.database, &MESSAGES, Some(LEAN))?, out)?;
        let parent: Vec<_> = parent.iter().map(|entry| entry.trace).collect();
        Ok(copies::inherited(traces, &parent, row.time("started_at")))
    }
}

fn entries(mut rows: Vec<Row>, out: &mut Sink<'_>) -> Result<Vec<Entry>> {
    // The clock can step back.
    rows.sort_by_cached_key(|row| row.integer("id"));
    let mut entries = Vec::with_capacity(rows.len());
    for mut row in rows {
        let id = row.text("id").unwrap_or_default().into_owned();
        match row.record() {
            Ok(document) => {
                let entry = |out: &mut _, it: Record<'_>| Entry::new(it, id, Some(&mut row), out);
                entries.extend(out.decoded::<Record, _>(document.root(), entry)?.flatten());
            }
            Err(damage) => out.report([damage]),
        }
    }
    Ok(entries)
}

/// A continuation adds what its parent lacks, and has the last word on the title.
fn header(out: &mut Sink<'_>, row: SessionRow<'_>) -> Result<()> {
    if let Some(source) = row.source().filter(|_| out.header.client.is_none()) {
        map::client(out, &source);
    }
    let [title, cwd, project] = [row.title(), row.cwd(), row.git_repo_root()]
        .map(|text| text.filter(|text| !text.is_empty()).map(String::from));
    let header = &mut out.header;
    header.title = title.or(header.title.take());
    header.cwd = header.cwd.take().or(cwd);
    header.project = header.project.take().or(project);
    header.git = header.git.take().or_else(|| Git::known(row.git_branch(), None, None));
    header.archived = row.archived().map(|flag| flag != 0);
    header.created_at = header.created_at.or(time(row.started_at(), row.json()));
    header.updated_at = header.updated_at.max(time(row.last_activity_at(), row.json()));
    Ok(())
}
