//! A conversation as messages. The same database holds login tokens, in tables not named here.

use super::schema::{Conversation, Exchange, Request};
use crate::container::Input;
use crate::container::json::{Checker, List};
use crate::container::sqlite::{Database, Table};
use crate::formats::kiro::{CLASSIC, map};
use crate::formats::support::{Listed, MAIN, Sink, Store, id_or_fallback};
use crate::model::{Detail, Message, Part, Result, Role, Timestamp, ToolStatus};
use std::collections::BTreeMap;

/// `key` is the working directory.
pub(in crate::formats::kiro) const CURRENT: Table = Table::new(
    "conversations_v2",
    &["key", "conversation_id", "value", "created_at", "updated_at"],
)
.keyed_by(2);
pub(in crate::formats::kiro) const OLDER: Table = Table::new("conversations", &["key", "value"]);

pub(in crate::formats::kiro) fn database(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let rows = database.select(&CURRENT).columns(&["created_at", "updated_at"]);
    let rows = rows.order(&["updated_at"]).rows()?;
    // Of a conversation that moved to another folder, the latest row counts.
    let latest: BTreeMap<_, _> =
        rows.iter().map(|row| (row.text("conversation_id").unwrap_or_default(), row)).collect();
    for (id, row) in &latest {
        store.session(CLASSIC, id, |out| {
            out.source_database(database);
            out.header.cwd = row.text("key").map(Into::into);
            (out.header.created_at, out.header.updated_at) =
                (row.time("created_at"), row.time("updated_at"));
            let query = database.select(&CURRENT).equal("key", row.cell("key").clone());
            let body =
                query.equal("conversation_id", row.cell("conversation_id").clone()).first()?;
            let Some(input) = body.map(|mut row| row.take("value")).transpose()?.flatten() else {
                return Ok(());
            };
            conversation(&Listed::open(&input, &["history"])?, out)
        })?;
    }
    for row in database.select(&OLDER).columns(&[]).order(&["key"]).rows()? {
        let cwd = row.text("key").unwrap_or_default();
        let Some(input) = database.value(&OLDER, &cwd)? else { continue };
        let listed = Listed::open(&input, &["history"])?;
        let id = Conversation::from(listed.head()).conversation_id().unwrap_or(cwd.clone());
        if !latest.contains_key(&id) {
            store.session(CLASSIC, &id, |out| {
                out.source_database(database);
                out.header.cwd = Some(cwd.into());
                conversation(&listed, out)
            })?;
        }
    }
    Ok(())
}

pub(in crate::formats::kiro) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for row in database.select(&CURRENT).columns(&[]).rows()? {
        let query = database.select(&CURRENT).equal("key", row.cell("key").clone());
        let body = query.equal("conversation_id", row.cell("conversation_id").clone()).first()?;
        body.map_or(Ok(()), |mut row| checker.cell::<Conversation>(&mut row, "value"))?;
    }
    let mut older = database.select(&OLDER).rows()?;
    older.iter_mut().try_for_each(|row| checker.cell::<Conversation>(row, "value"))
}

pub(in crate::formats::kiro) fn file(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, &["history"])?;
    let id = Conversation::from(listed.head()).conversation_id();
    let id = id_or_fallback(id, input)?;
    store.session(CLASSIC, &id, |out| conversation(&listed, out))
}

fn conversation(listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
    if let Some(summary) = List::each(Conversation::from(listed.head()).latest_summary()).next() {
        let parts = vec![Part::compaction(summary.as_str())];
        out.message(MAIN, Message { parts, ..Message::new(Role::System, "summary", None) })?;
    }
    out.elements::<Exchange>(listed, "history", |out, exchange, number| {
        let about = exchange.request_metadata();
        let start = about.and_then(|it| it.request_start_timestamp_ms());
        let end = about.and_then(|it| it.stream_end_timestamp_ms());
        let reply = exchange.assistant().and_then(|it| it.prose().or_else(|| it.calls()));
        let id = reply.and_then(|it| it.message_id());
        let mut message =
            map::message(out, Role::Assistant, (id.as_deref(), number), end, exchange.json());
        if let Some(user) = exchange.user() {
            request(out, user, user.timestamp().or(start), &message)?;
        }
        let Some(reply) = reply else {
            exchange.assistant().map(|it| it.json().note_unknown("response", ""));
            return Ok(());
        };
        message.model = about.and_then(|it| it.model_id()).map(Into::into);
        message.duration_ms = end.zip(start).and_then(|(end, start)| end.since(start));
        let text = reply.content().filter(|_| out.wants(Detail::Text));
        message.parts.extend(text.and_then(|text| Part::text(text.get())));
        for call in List::each(reply.tool_uses()) {
            let [id, name] = [call.id(), call.name()].map(Option::unwrap_or_default);
            message.parts.extend(map::call(out, &id, &name, call.args()));
        }
        out.message(MAIN, message)
    })
}

/// A request has no id, and goes by that of its `reply`.
fn request(
    out: &mut Sink<'_>,
    user: Request<'_>,
    time: Option<Timestamp>,
    reply: &Message,
) -> Result<()> {
    if out.header.cwd.is_none() {
        let cwd = user.env_context().and_then(|it| it.env_state()?.current_working_directory());
        out.header.cwd = cwd.map(Into::into);
    }
    let Some(content) = user.content() else { return Ok(()) };
    let Some(input) = content.prompt().or(content.results()).or(content.cancelled()) else {
        content.json().note_unknown("request", "");
        return Ok(());
    };
    let new = |role: Role| Message {
        origin_key: reply.origin_key.as_ref().map(|key| format!("{key}-{role}")),
        refs: reply.refs.clone(),
        ..Message::new(role, format!("{}-{role}", reply.id), time)
    };
    let is_full = out.wants(Detail::Full);
    let mut images = List::each(user.images().filter(|_| is_full)).map(map::image);
    if let Some(answers) = input.tool_use_results() {
        let mut message = new(Role::Tool);
        for answer in answers.iter().filter(|_| is_full) {
            let pieces = List::each(answer.content());
            let pieces = pieces.filter_map(|it| it.text().map(|it| it.json()).or(it.value()));
            let id = answer.tool_use_id().unwrap_or_default();
            let mut part = map::result(&id, answer.status().as_deref(), pieces);
            if let (Part::ToolResult(result), Some(_)) = (&mut part, content.cancelled()) {
                result.status = Some(ToolStatus::Cancelled);
            }
            message.parts.push(part);
        }
        if input.prompt().is_none() {
            message.parts.extend(&mut images);
        }
        out.message(MAIN, message)?;
    }
    let Some(prompt) = input.prompt().map(|text| text.get()) else { return Ok(()) };
    let context = user.additional_context().filter(|_| is_full);
    let context = context.and_then(|text| Part::context(text.get(), Some("additional_context")));
    let is_notice = content.cancelled().is_some() && prompt.starts_with("The user interrupted");
    let said = if is_notice { Part::context(prompt, None) } else { Part::text(prompt) };
    let parts = context.into_iter().chain(said).chain(images).collect();
    out.message(MAIN, Message { parts, ..new(Role::User) })
}
