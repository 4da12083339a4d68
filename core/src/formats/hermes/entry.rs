//! A record of any generation, decoded as far as the detail level asks.

use super::copies::Trace;
use super::prompt;
use super::schema::{Calls, Record, Time};
use crate::container::hash;
use crate::container::json::{Document, Json, List, Native};
use crate::container::sqlite::Row;
use crate::formats::openai_chat::{self, Content, ToolCall};
use crate::formats::support::Sink;
use crate::model::{Detail, DiagnosticCode, Message, MessageStatus, Part, Result, Role, Timestamp};

/// The column `tool_calls`.
pub(super) struct StoredCalls;

impl crate::container::json::Sealed for StoredCalls {}

impl Native for StoredCalls {
    type At<'a> = List<'a, ToolCall<'a>>;

    fn is_known(_: &Self::At<'_>) -> bool {
        true
    }
}

/// What a row's content starts with if it is not prose.
const ENCODED: &str = "\0json:";

/// The values of `display_kind` for what nobody typed.
const NOTICES: [&str; 6] = [
    "async_delegation_complete",
    "auto_continue",
    "hidden",
    "internal_notification",
    "model_switch",
    "personality_switch",
];

pub(super) struct Entry {
    /// For a tool, without its result yet.
    pub message: Message,
    /// A tool's answer, and the id of its call.
    pub answer: Option<(String, String)>,
    /// The compaction that it is, or that was merged into it.
    pub summary: Option<String>,
    pub trace: Trace,
}

impl Entry {
    /// Absent for what is no message. `row` is the one that `record` was made from.
    pub(super) fn new(
        record: Record<'_>,
        id: String,
        mut row: Option<&mut Row>,
        out: &mut Sink<'_>,
    ) -> Result<Option<Self>> {
        let (role, stored) = match record {
            Record::User(it) => (Role::User, it),
            Record::Assistant(it) => (Role::Assistant, it),
            Record::Tool(it) => (Role::Tool, it),
            Record::System(it) => (Role::System, it),
            Record::Meta(_) => return Ok(None),
            Record::Unknown(_) => {
                record.note_unknown();
                return Ok(None);
            }
        };
        let mut message = Message::new(role, id, time(stored.timestamp(), record.json()));
        message.refs.extend(out.reference(record.json()));
        message.native_id = stored.message_uid().filter(|uid| !uid.is_empty()).map(Into::into);

        let content = stored.content().filter(|_| role != Role::Tool || out.wants(Detail::Full));
        let (mut text, mut attachments) = content.map(|it| said(it, out)).unwrap_or_default();
        if let Some(row) = row.as_deref_mut().filter(|_| text.starts_with(ENCODED)) {
            (text, attachments) = blocks(row, out)?.unwrap_or_default();
        }
        let is_set =
            |flag: Option<Json<'_>>| flag.is_some_and(|it| matches!(it.raw(), b"1" | b"true"));
        let (summary, text) = match prompt::split_summary(&text) {
            _ if role == Role::Tool => (None, &*text),
            (None, text) if is_set(stored.compressed_summary()) => (Some(text), ""),
            split => split,
        };

        let (mut ids, mut calls, detail) = (String::new(), Vec::new(), out.cx.detail);
        let mut add = |list: List<'_, ToolCall<'_>>| {
            for call in list.iter() {
                ids += &call.id().or_else(|| call.flat().name()).unwrap_or("?".into());
                calls.extend(openai_chat::map::call(call, detail).map(Part::ToolCall));
            }
        };
        match (stored.tool_calls(), row) {
            (Some(Calls::List(list)), _) => add(list),
            (Some(Calls::Encoded(_)), Some(row)) => {
                out.cell::<StoredCalls, _>(row, "tool_calls", |_, list| {
                    add(list);
                    Ok(())
                })?;
            }
            _ => {}
        }

        let call_id = stored.tool_call_id().unwrap_or_default();
        // A copy may have lost a tool's output, a call's arguments or an image.
        let identity = match role {
            Role::Tool => &*call_id,
            _ if !ids.is_empty() => &ids,
            _ => text.split("[Attached image").next().unwrap_or_default().trim(),
        };
        let is_active = stored.active() != Some(0);
        let trace = Trace {
            key: (summary.is_none() || !identity.is_empty()).then(|| (role, hash(identity))),
            uid: message.native_id.as_ref().map(hash),
            summary: summary.map(hash),
            time: message.timestamp.filter(|_| !identity.is_empty()),
            is_active,
            is_undone: !is_active && stored.compacted().unwrap_or(0) == 0,
            starts_over: false,
        };

        let parts = &mut message.parts;
        match role {
            Role::User => {
                match stored.display_kind().filter(|kind| NOTICES.contains(&&**kind)) {
                    Some(kind) => parts.extend(Part::context(text, Some(&kind))),
                    None if is_set(stored.observed()) => {
                        parts.extend(Part::context(text, Some("observed")))
                    }
                    None => prompt::push(text, parts),
                }
                if let Some(sent) = stored.api_content().filter(|_| out.wants(Detail::Full)) {
                    let added = sent.get().replacen(text, "", 1);
                    parts.extend(Part::context(added.trim(), Some("api_content")));
                }
            }
            Role::Assistant if out.wants(Detail::Text) => {
                let thoughts = [stored.reasoning(), stored.reasoning_content()];
                parts.extend(
                    thoughts.into_iter().flatten().find_map(|it| Part::reasoning(it.get())),
                );
                parts.extend(Part::text(text));
            }
            Role::System => parts.extend(Part::context(text, None)),
            _ => {}
        }
        parts.extend(attachments.into_iter().chain(calls));
        let reason = stored.finish_reason().filter(|_| role == Role::Assistant);
        message.status = reason.and_then(|reason| match &*reason {
            "stop" | "tool_calls" | "length" => Some(MessageStatus::Complete),
            "error" | "content_filter" => Some(MessageStatus::Error),
            _ => None,
        });
        let answer = (role == Role::Tool).then(|| (text.to_owned(), call_id.into()));
        Ok(Some(Self { message, answer, summary: summary.map(Into::into), trace }))
    }
}

fn said(content: Content<'_>, out: &Sink<'_>) -> (String, Vec<Part>) {
    let attachments = out.wants(Detail::Full).then(|| content.attachments().collect());
    (content.text(), attachments.unwrap_or_default())
}

/// Parses encoded content where it lies in its column, so that references lead to its images.
fn blocks(row: &mut Row, out: &mut Sink<'_>) -> Result<Option<(String, Vec<Part>)>> {
    let Some(input) = row.take("content")? else { return Ok(None) };
    let json = input.read_all()?.get(ENCODED.len()..).unwrap_or_default().to_vec();
    let Ok(document) = Document::parse_at(json, &input, ENCODED.len() as u64) else {
        out.report([row.damage("`content` is not valid JSON")]);
        return Ok(None);
    };
    // A tool that answers with an image wraps its blocks in an object.
    let json = document.root().get("content").unwrap_or(document.root());
    let found = match json.is_object() {
        true => Some((json.to_raw_json().to_string(), Vec::new())),
        false => json.expect("content").map(|content| said(content, out)),
    };
    out.report(document.take_notes());
    Ok(found)
}

/// Damaged rows have any text or number here, which is noted on `record`.
pub(super) fn time(time: Option<Time<'_>>, record: Json<'_>) -> Option<Timestamp> {
    let found = match time? {
        Time::Seconds(seconds) if (0.0..1e10).contains(&seconds) => {
            Timestamp::from_millis((seconds * 1e3).round() as i64)
        }
        Time::Seconds(_) => None,
        Time::Text(text) => Timestamp::from_text(text.undecoded()),
    };
    if found.is_none() {
        record.note(DiagnosticCode::BadField, "expected a time");
    }
    found
}
