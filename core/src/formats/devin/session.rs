//! The rows of one session to its header and chats.

use super::database::{CALLS, HEADS, NODES, SESSIONS};
use super::forest::{Forest, Lane, Slot};
use super::map::{Entry, Subagent};
use super::{SessionMetadata, ToolCallUpdate, fork};
use crate::container::sqlite::{Database, Row};
use crate::formats::support::{MAIN, Sink, origin_key};
use crate::model::{
    Chat, ChatKind, Cost, Message, Part, Result, Role, Tokens, ToolStatus, Usage, UsageScope,
};
use std::collections::{HashMap, HashSet};

pub(super) fn read(
    database: &Database,
    id: &str,
    writers: &mut fork::Writers,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.source_database(database);
    let of = |table| database.select(table).equal("session_id", id).rows();
    let (mut row, nodes, heads) = database.snapshot(|| {
        Ok((database.select(&SESSIONS).equal("id", id).first()?, of(&NODES)?, of(&HEADS)?))
    })?;
    row.as_mut().map_or(Ok(()), |row| header(row, out))?;
    let mut forest = Forest::load(nodes, out)?;
    let head = |row: &Row| Some((row.text("agent_id")?.into(), row.integer("chain_node_id")?));
    let tip = row.as_ref().and_then(|row| row.integer("main_chain_id"));
    forest.arrange(tip, heads.iter().filter_map(head).collect());
    let Forest { mut slots, lanes, .. } = forest;
    if slots.is_empty() {
        return Ok(());
    }
    let mut subagents: HashMap<_, Vec<_>> = HashMap::new();
    for it in slots.iter_mut().filter_map(|slot| slot.entry.subagent.take()) {
        subagents.entry(it.id.clone()).or_default().push(it);
    }
    slots.sort_by_key(|slot| slot.seat.map(|seat| (seat.lane, seat.rank, seat.is_undone)));
    fork::mark_inherited(database, &mut slots, writers, out)?;
    out.derive_edits();
    let (mut requests, mut started) = (HashSet::new(), Vec::new());
    let lane_of = |slot: &Slot| slot.seat.map_or(0, |seat| seat.lane);
    for slots in slots.chunk_by_mut(|a, b| lane_of(a) == lane_of(b)) {
        let lane = &lanes[lane_of(&slots[0])];
        let chat = match lane {
            Lane::Main => MAIN,
            // A system prompt that a rebuild replaced.
            Lane::Tree(_) if slots.iter().all(|it| it.entry.message.role == Role::System) => {
                continue;
            }
            _ => out.chat(chat(lane, &subagents, out))?,
        };
        started.extend((chat != MAIN).then_some((chat, lane)));
        mark_compactions(slots, lane);
        if matches!(lane, Lane::Subagent(_)) {
            mark_tasks(slots);
        }
        for Slot { entry, seat, .. } in slots {
            let mut message = take(entry, &mut requests);
            message.superseded = seat.is_some_and(|seat| seat.is_undone);
            add_status(&mut message, database, id, out)?;
            out.message(chat, message)?;
        }
    }
    // A subagent of a subagent ends, and so comes, before the call that started it is known.
    for (number, lane) in started {
        out.chat_mut(number).parent = chat(lane, &subagents, out).parent;
    }
    row.as_mut().map_or(Ok(()), |row| costs(row, out))
}

fn header(row: &mut Row, out: &mut Sink<'_>) -> Result<()> {
    let more = row.json("workspace_dirs")?.map_err(|damage| out.report([damage])).ok().flatten();
    let header = &mut out.header;
    header.title = row.text("title").map(Into::into);
    header.cwd = row.text("working_directory").map(Into::into);
    header.archived = row.integer("hidden").map(|hidden| hidden != 0);
    (header.created_at, header.updated_at) = (row.time("created_at"), row.time("last_activity_at"));
    let more = more.iter().flat_map(|it| it.root().children()).filter_map(|it| it.as_str());
    let more = more.map(String::from).filter(|folder| Some(folder) != header.cwd.as_ref());
    header.folders = header.cwd.clone().into_iter().chain(more).collect();
    Ok(())
}

fn chat(lane: &Lane, subagents: &HashMap<String, Vec<Subagent>>, out: &Sink<'_>) -> Chat {
    let (kind, id) = match lane {
        Lane::Subagent(id) => (ChatKind::Subagent, id.clone()),
        Lane::Tree(root) => (ChatKind::Side, format!("tree-{root}")),
        Lane::Main | Lane::Errands => (ChatKind::Side, "errands".to_owned()),
    };
    let mentions = || subagents.get(&id).into_iter().flatten();
    let agent_name = mentions().find_map(|it| it.name.clone());
    let parent = Some(out.spawned_by(mentions().find_map(|it| it.call.as_deref())));
    Chat { agent_name, parent, ..Chat::new(kind, id) }
}

/// A summary is stored twice: as the summariser's answer, and inside a `system` message.
fn mark_compactions(slots: &mut [Slot], lane: &Lane) {
    let is_wrapper = |it: &Slot| {
        it.entry.message.role == Role::System && (it.entry.is_summary || it.replaces.is_some())
    };
    let wrapped: HashSet<_> =
        slots.iter().filter(|it| is_wrapper(it)).map(|it| it.replaces).collect();
    for slot in slots {
        let is_answer = slot.entry.message.role == Role::Assistant && slot.replaces.is_some();
        let is_answer = is_answer && matches!(lane, Lane::Main | Lane::Subagent(_));
        if is_wrapper(slot) || is_answer {
            let message = &mut slot.entry.message;
            let summary = message.parts.drain(..).find_map(|part| match part {
                Part::Text { text } | Part::Context { text, .. } => Some(text),
                _ => None,
            });
            let is_repeated = is_answer && wrapped.contains(&slot.replaces);
            message.parts.extend((!is_repeated).then(|| Part::compaction(summary)));
            message.role = Role::System;
        }
    }
}

/// What the lead agent asks of a subagent is that chat's prompt.
fn mark_tasks(slots: &mut [Slot]) {
    let asked = slots.iter_mut().map(|it| &mut it.entry).filter(|it| it.message.role == Role::User);
    for (_, entry) in asked.enumerate().filter(|(at, entry)| *at == 0 || entry.is_handoff) {
        if let Some(part) = entry.message.parts.first_mut()
            && let Part::Context { text, .. } = part
        {
            *part = Part::Text { text: std::mem::take(text) };
        }
    }
}

/// The message, with its usage unless another of the same request has had that.
fn take(entry: &mut Entry, requests: &mut HashSet<String>) -> Message {
    let mut message = std::mem::replace(&mut entry.message, Message::new(Role::System, "", None));
    if let Some(request) = entry.request.take().filter(|_| !message.usage.is_empty()) {
        let key = origin_key(&request, entry.written);
        match requests.insert(request) {
            true => message.origin_key = key.or(message.origin_key),
            false => message.usage.clear(),
        }
    }
    message
}

/// For a result that does not say how it ended.
fn add_status(
    message: &mut Message,
    database: &Database,
    id: &str,
    out: &mut Sink<'_>,
) -> Result<()> {
    if let Some(Part::ToolResult(result)) = message.parts.first_mut()
        && result.status.is_none()
        && let query = database.select(&CALLS).equal("session_id", id)
        && let Some(mut row) = query.equal("tool_call_id", &*result.call_id).first()?
    {
        out.cell::<ToolCallUpdate, _>(&mut row, "tool_call_update_json", |_, update| {
            result.status = match update.status().as_deref() {
                Some("completed") => Some(ToolStatus::Ok),
                Some("failed") => Some(ToolStatus::Error),
                _ => None,
            };
            Ok(())
        })?;
    }
    Ok(())
}

fn costs(row: &mut Row, out: &mut Sink<'_>) -> Result<()> {
    let totals = out.cell::<SessionMetadata, _>(row, "metadata", |_, it| {
        Ok([(it.total_credit_cost(), "credits"), (it.total_acu_cost(), "ACU")])
    })?;
    let cost =
        |(amount, unit): (Option<f64>, _)| Some(Cost::new(amount.filter(|it| *it > 0.0)?, unit));
    let costs: Vec<_> = totals.into_iter().flatten().filter_map(cost).collect();
    if costs.is_empty() {
        return Ok(());
    }
    let usage = vec![Usage::new(UsageScope::Run, Tokens { costs, ..Tokens::default() })];
    out.message(MAIN, Message { usage, ..Message::new(Role::System, "usage", None) })
}
