//! The transcripts of a session to its chats.

mod chat;
mod text;

pub(super) use text::is_task;

use super::database::{self, Rows};
use super::log::Log;
use super::{ColdRecord, Record, index};
use crate::container::hash;
use crate::container::json::Document;
use crate::container::sqlite::Database;
use crate::formats::support::{MAIN, Sink};
use crate::model::{Chat, ChatKind, ChatParent, Fork, Git, Result};
use chat::{Mapper, Spawns};
use std::collections::HashMap;

pub(super) fn session(
    logs: &[&Log],
    database: Option<&Database>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let (mut spawns, mut chat_ids) = (Spawns::default(), HashMap::new());
    database.inspect(|database| out.source_database(database));
    for (at, log) in logs.iter().enumerate() {
        let about = database.map(|database| database::about(database, log, out)).transpose();
        let about = out.tolerate(about)?.flatten().unwrap_or_else(|| log.about.clone());
        let chat = if at == 0 && !log.is_subagent() {
            MAIN
        } else {
            let above = chat_ids.get(&log.spawned_by).filter(|_| log.spawned_by.is_some()).cloned();
            let above = above.map(|chat_id| ChatParent { chat_id, ..ChatParent::default() });
            let call = log.key.as_ref().and_then(|key| spawns.get(hash(key))).cloned();
            let parent = call.or(above).or_else(|| Some(out.spawned_by(None)));
            chat_ids.insert(&log.key, log.id.clone());
            let title = about.title.clone();
            out.chat(Chat { parent, title, ..Chat::new(ChatKind::Subagent, &log.id) })?
        };
        if at == 0 {
            let header = &mut out.header;
            (header.title, header.client, header.cwd) = (about.title, about.channel, about.cwd);
            header.project = about.repository;
            header.archived = about.is_archived.then_some(true);
            header.interactive =
                (log.is_of_kind("cron") || log.is_of_kind("hook")).then_some(false);
            header.forked_from = about.original.as_ref().map(|id| Fork::of(out.cx.agent, id));
        }
        let mut mapper = Mapper::new(chat, &log.id, about.original, spawns, out);
        for place in &log.files {
            let outcome = out.cx.open(place).and_then(|input| mapper.lines(&input, out));
            out.tolerate(outcome)?;
        }
        if let Some(database) = database {
            let outcome = rows(database, &log.id, &mut mapper, out);
            out.tolerate(outcome)?;
        }
        spawns = std::mem::take(&mut mapper.spawns);
        mapper.finish(out)?;
        if at == 0 {
            out.header.git = Git::known(about.branch, None, None);
            if let Some(path) = log.files.first().and_then(|place| place.path()) {
                out.report(index::of(path, out.cx).damage.iter().cloned());
            }
        }
    }
    Ok(())
}

fn rows(database: &Database, id: &str, mapper: &mut Mapper, out: &mut Sink<'_>) -> Result<()> {
    let Rows { archives, cold, events } = database::rows(database, id)?;
    if id == out.header.id && (events.is_empty() || !cold.is_empty()) {
        out.header.archived = Some(true);
    }
    for mut row in archives {
        let Some(blob) = row.take("archive_blob")? else { continue };
        let outcome = mapper.lines(&blob, out);
        out.tolerate(outcome)?;
    }
    mapper.next_copy();
    for mut row in cold {
        let outcome = database::cold(database, &mut row, out).and_then(|input| {
            let Some(input) = input else { return Ok(()) };
            out.records::<ColdRecord>(&input, |out, record, _| thaw(record, mapper, out))
        });
        out.tolerate(outcome)?;
    }
    mapper.next_copy();
    for mut row in events {
        let column = database::body(&row);
        if row.cell(column).bytes().is_none_or(<[u8]>::is_empty) {
            out.report([row.damage("it holds no event")]);
        }
        out.cell::<Record, _>(&mut row, column, |out, record| mapper.record(record, None, out))?;
    }
    Ok(())
}

/// A cold archive has each event as a string.
fn thaw(line: ColdRecord<'_>, mapper: &mut Mapper, out: &mut Sink<'_>) -> Result<()> {
    let event = match line {
        ColdRecord::Event(event) => event.row().and_then(|row| row.event_json()),
        ColdRecord::Unknown(_) => {
            line.note_unknown();
            return Ok(());
        }
        _ => return Ok(()),
    };
    match Document::parse(event.map(|it| it.get().into_owned().into()).unwrap_or_default()) {
        Ok(event) => {
            let map =
                |out: &mut Sink<'_>, it: Record<'_>| mapper.record(it, Some(line.json()), out);
            out.decoded::<Record, _>(event.root(), map)?;
        }
        Err(fault) => {
            let damage = fault.diagnostic(false);
            line.json().note(damage.code, damage.message);
        }
    }
    Ok(())
}
