//! Reads a session a page at a time: from its source, or else from the index.

use super::Server;
use super::reply::{self, ROOM, Refusal, Reply, fitting, labels, shortened};
use crate::commands::{attachment_label, edit_body, edit_label, result_label};
use agentscroll::{
    Detail, ErrorCode, Event, Index, IndexedSession, Message, Part, PassageKind, Query, Redactor,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::ops::ControlFlow;

pub const READ: &str = "Reads one past session in order, a page of about 5,000 tokens at a time. \
    Prompts and replies come whole, and tool calls, their output and edits in brief. Give \
    `message_id` to begin at a search hit instead of the start. While a reply has `next_cursor` \
    there is more: call again with the same `key` and that `cursor`. A long message goes on over \
    pages, marked `continued`; one marked `superseded` was rewound or retried. If the agent has \
    deleted the session, you get the text that the index kept, and a `note` says so.";

/// The bytes of a tool's input or output that a page has, unless it is expanded.
const BRIEF: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// The session's `key`, from search_sessions or list_sessions.
    key: String,
    /// Begin at this message: the `message_id` of a hit, or of a message on an earlier page.
    message_id: Option<String>,
    /// The `next_cursor` of the previous page. It takes the place of `message_id` and `expand`.
    cursor: Option<String>,
    /// Give tool calls, output and edits whole, and add reasoning and injected context. It is long, so use it with `message_id`.
    expand: Option<bool>,
}

/// The items that a cursor counts, and how their text is made.
#[derive(Clone, Copy, PartialEq)]
enum View {
    Brief,
    Expanded,
    Indexed,
}

const VIEWS: [(View, &str); 3] = [(View::Brief, "b"), (View::Expanded, "e"), (View::Indexed, "i")];

/// A byte in the redacted text of an item.
#[derive(Clone, Copy)]
struct Cursor {
    view: View,
    item: usize,
    byte: usize,
}

impl Cursor {
    fn start(view: View) -> Self {
        Self { view, item: 0, byte: 0 }
    }

    fn parse(text: &str) -> Option<Self> {
        let (view, rest) =
            VIEWS.iter().find_map(|(view, mark)| Some((*view, text.strip_prefix(mark)?)))?;
        let (item, byte) = rest.split_once('.')?;
        Some(Self { view, item: item.parse().ok()?, byte: byte.parse().ok()? })
    }

    fn text(self) -> String {
        format!("{}{}.{}", VIEWS[self.view as usize].1, self.item, self.byte)
    }
}

struct Page<'a> {
    start: Cursor,
    /// The message to begin at, until it has come.
    sought: Option<&'a str>,
    items: Vec<Value>,
    used: usize,
    next: Option<Cursor>,
    note: Option<String>,
}

impl<'a> Page<'a> {
    fn new(start: Cursor, sought: Option<&'a str>) -> Self {
        Self { start, sought, items: Vec::new(), used: 0, next: None, note: None }
    }

    fn wants(&mut self, item: usize, id: Option<&str>) -> bool {
        self.sought.take_if(|sought| Some(*sought) == id);
        self.sought.is_none() && item >= self.start.item
    }

    /// Takes redacted text, and breaks when the page is full.
    fn add(&mut self, item: usize, facts: Value, text: &str) -> ControlFlow<()> {
        let byte =
            if item == self.start.item { text.floor_char_boundary(self.start.byte) } else { 0 };
        let (rest, mut facts) = (&text[byte..], labels(facts));
        if byte > 0 {
            facts["continued"] = true.into();
        }
        let around = facts.to_string().len() + r#","text":"","#.len();
        let mut piece = fitting(rest, ROOM.saturating_sub(self.used + around));
        // Only what would leave half a page empty is split.
        if piece.len() < rest.len() && self.used > ROOM / 2 {
            piece = "";
        }
        if !piece.is_empty() {
            facts["text"] = piece.into();
            self.used += facts.to_string().len() + 1;
            self.items.push(facts);
        }
        if piece.len() == rest.len() {
            return ControlFlow::Continue(());
        }
        self.next = Some(Cursor { item, byte: byte + piece.len(), ..self.start });
        ControlFlow::Break(())
    }

    fn fill_from_source(mut self, server: &Server, key: &str) -> agentscroll::Result<Self> {
        let mut count = 0;
        for event in server.history.clone().detail(Detail::Full).stream_session(key) {
            let mut event = event?;
            match &event {
                Event::Message { message, .. } => {
                    count += 1;
                    if !self.wants(count - 1, Some(&message.id)) {
                        continue;
                    }
                }
                Event::Diagnostic { diagnostic, .. } if diagnostic.is_problem() => {
                    self.note = Some(format!("Not everything could be read: {diagnostic}"));
                }
                _ => continue,
            }
            Redactor::new().event(&mut event);
            let Event::Message { chat, message, .. } = event else { continue };
            let facts = json!({
                "message_id": message.id,
                "chat_id": Some(chat).filter(|chat| &**chat != "main"),
                "role": message.role,
                "timestamp": message.timestamp,
                "superseded": message.superseded,
                "inherited": message.inherited,
            });
            if self.add(count - 1, facts, &text(&message, self.start.view)).is_break() {
                break;
            }
        }
        Ok(self)
    }

    fn fill_from_index(mut self, index: &Index, key: &str) -> agentscroll::Result<Self> {
        const BATCH: usize = 200;
        for offset in (self.start.item..usize::MAX).step_by(BATCH) {
            let passages = index.passages(key, offset as u64, BATCH)?;
            for passage in &passages {
                let item = passage.position as usize;
                if !self.wants(item, passage.message_id.as_deref()) {
                    continue;
                }
                let facts = json!({
                    "message_id": passage.message_id,
                    "chat_id": passage.chat_id.as_ref().filter(|chat| *chat != "main"),
                    "role": passage.role,
                    "timestamp": passage.timestamp,
                    "superseded": passage.superseded,
                    "kind": Some(passage.kind).filter(|kind| *kind != PassageKind::Text),
                });
                if self.add(item, facts, &Redactor::new().text(&passage.text).0).is_break() {
                    return Ok(self);
                }
            }
            if passages.is_empty() {
                break;
            }
        }
        Ok(self)
    }
}

pub fn read(server: &Server, Read { key, message_id, cursor, expand }: Read) -> Reply {
    let cursor = cursor.filter(|it| !it.is_empty());
    let cursor =
        cursor.map(|it| Cursor::parse(&it).ok_or("that is no `next_cursor`")).transpose()?;
    let sought = message_id.as_deref().filter(|it| cursor.is_none() && !it.is_empty());
    let start = cursor.unwrap_or(Cursor::start(if expand == Some(true) {
        View::Expanded
    } else {
        View::Brief
    }));
    let session = offered(&server.index, key.trim_end_matches('…'))?;
    let from_source = match start.view {
        _ if session.missing => Err("The agent has deleted this session, or part of it".to_owned()),
        View::Indexed => Err("This cursor belongs to the index".to_owned()),
        _ => (Page::new(start, sought).fill_from_source(server, &session.key))
            .map_err(|error| format!("The session's source cannot be read ({})", error.code())),
    };
    let page = match from_source {
        Ok(page) => page,
        Err(reason) if cursor.is_some() && start.view != View::Indexed => {
            return Err(
                format!("{reason}. Call again without `cursor` for what the index kept.").into()
            );
        }
        Err(reason) => {
            let note = format!(
                "{reason}. This is what the index kept: prompts, replies, commands, edited paths \
                 and the start of failed output."
            );
            let page = Page::new(Cursor { view: View::Indexed, ..start }, sought);
            Page { note: Some(note), ..page.fill_from_index(&server.index, &session.key)? }
        }
    };
    if let Some(id) = page.sought {
        return Err(format!("the session has no message `{id}`").into());
    }
    Ok(labels(json!({
        "session": reply::session(&session),
        "messages": page.items,
        "next_cursor": page.next.map(Cursor::text),
        "note": page.note,
    })))
}

/// The session as a listing would show it now, so never one that is forgotten, or that the
/// server's filters leave out.
fn offered(index: &Index, key: &str) -> Result<IndexedSession, Refusal> {
    let unknown =
        || format!("no session has the key `{key}`; search_sessions and list_sessions give keys");
    index.search(&Query::new("").limit(1))?;
    let session = match index.get(key) {
        Err(error) if error.code() == ErrorCode::NoSession => return Err(unknown().into()),
        other => other?,
    };
    let mut query = Query::new("").refresh(false).limit(usize::MAX);
    if let Some(time) = session.updated_at {
        query = query.since(time);
    }
    let mut listed = index.search(&query)?.sessions.into_iter().map(|it| it.session);
    Ok(listed.find(|it| it.key == session.key).ok_or_else(unknown)?)
}

/// Of a message that is redacted already.
fn text(message: &Message, view: View) -> String {
    let is_brief = view == View::Brief;
    let labelled = |label: &str, body: &str| {
        let body = shortened(body.trim_end(), if is_brief { BRIEF } else { usize::MAX });
        Some(format!("[{label}] {body}").trim_end().to_owned())
    };
    let part = |part: &Part| match part {
        Part::Text { text, .. } => Some(text.clone()),
        Part::ToolCall(call) => labelled(&format!("call {}", call.name), call.input.as_str()),
        Part::ToolResult(result) => labelled(&result_label(result), &result.text),
        Part::FileEdit(edit) => labelled(&edit_label(edit), &edit_body(edit)),
        Part::Attachment(attachment) => labelled("attachment", &attachment_label(attachment)),
        Part::Compaction { summary, .. } => {
            labelled("compaction", summary.as_deref().unwrap_or(""))
        }
        _ if is_brief => None,
        Part::Reasoning { text, .. } => labelled("reasoning", text),
        Part::Context { text, .. } => labelled("context", text),
        Part::Other { kind, raw, .. } => labelled(kind, raw.as_str()),
        _ => None,
    };
    let error = message.error.iter().filter_map(|error| labelled("error", error));
    message.parts.iter().filter_map(part).chain(error).collect::<Vec<_>>().join("\n")
}
