//! Messages of every version.

use super::tools::Tools;
use crate::container::json::{Json, List, Map, Text};
use crate::formats::support::{ChatNo, Sink, media, paths};
use crate::formats::zed::{self, Content, LegacyMessage, Mention, MentionUri, Segment, ToolResult};
use crate::model::{Attachment, ChatParent, Detail, DiagnosticCode, Message, Part, Result, Role};
use std::collections::HashMap;

pub(super) struct Mapper<'a> {
    pub chat: ChatNo,
    /// Keeps the ids of a subagent's messages apart from those of other threads.
    pub prefix: String,
    pub model: Option<String>,
    pub spawns: &'a mut HashMap<String, ChatParent>,
    pub tools: Tools,
}

impl Mapper<'_> {
    /// Emits a message, and the results that are stored in it as a second one.
    pub(super) fn map(
        &mut self,
        stored: zed::Message<'_>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut message = Message::new(Role::System, format!("{}{number}", self.prefix), None);
        message.refs.extend(out.reference(stored.json()));
        let mut results = Vec::new();
        match stored {
            zed::Message::Legacy(it) => {
                results.extend(List::each(it.tool_results()));
                self.legacy(it, !results.is_empty(), &mut message, out);
            }
            zed::Message::Tagged(it) => {
                if let Some(user) = it.user() {
                    (message.role, message.native_id) = (Role::User, user.id().map(String::from));
                    self.content(user.content(), &mut message, out);
                } else if let Some(agent) = it.agent() {
                    message.role = Role::Assistant;
                    self.content(agent.content(), &mut message, out);
                    results.extend(
                        agent.tool_results().into_iter().flat_map(Map::iter).map(|it| it.1),
                    );
                } else if let Some(compaction) = it.compaction() {
                    let summary = compaction.summary().filter(|_| out.wants(Detail::Full));
                    message.parts.push(Part::compaction(summary.map(Text::get)));
                } else {
                    message.parts.push(unknown("message", it.json()));
                }
            }
            zed::Message::Bare(name) if name.undecoded() == b"Resume" => {
                message.role = Role::User;
                message.parts.extend(Part::context("Resume", Some("resume")));
            }
            _ => message.parts.push(unknown("message", stored.json())),
        }
        if message.role == Role::Assistant {
            message.model.clone_from(&self.model);
            if !results.is_empty() {
                let id = format!("{}/results", message.id);
                let next =
                    Message { refs: message.refs.clone(), ..Message::new(Role::Tool, id, None) };
                out.message(self.chat, std::mem::replace(&mut message, next))?;
            }
        }
        for result in results {
            self.result(result, &mut message.parts, out);
        }
        out.message(self.chat, message)
    }

    fn legacy(
        &mut self,
        stored: LegacyMessage<'_>,
        has_results: bool,
        message: &mut Message,
        out: &mut Sink<'_>,
    ) {
        message.native_id = stored.id().map(|id| id.to_string());
        message.role = match stored.role().as_deref() {
            Some("assistant") => Role::Assistant,
            Some("user") if has_results => Role::Tool,
            Some("user") => Role::User,
            _ => Role::System,
        };
        let is_said = matches!(message.role, Role::User | Role::Assistant)
            && stored.is_hidden() != Some(true);
        let is_wanted = message.role == Role::User || out.wants(Detail::Text);
        let parts = &mut message.parts;
        let context = stored.context().filter(|_| out.wants(Detail::Full));
        parts.extend(context.and_then(|text| Part::context(text.get(), Some("attached"))));
        let say = |text: Option<Text<'_>>, parts: &mut Vec<Part>| match text.filter(|_| is_wanted) {
            Some(text) if is_said => append(text, parts),
            text => parts.extend(text.and_then(|text| Part::context(text.get(), None))),
        };
        say(stored.text(), parts);
        for segment in List::each(stored.segments()) {
            match segment {
                Segment::Text(it) => say(it.text(), parts),
                Segment::Thinking(it) if is_wanted => {
                    parts.extend(it.text().and_then(|text| Part::reasoning(text.get())));
                }
                Segment::Unknown(json) => parts.push(json.to_other(segment.note_unknown())),
                _ => {}
            }
        }
        parts.extend(List::each(stored.tool_uses()).filter_map(|call| self.tools.call(call, out)));
    }

    fn content(
        &mut self,
        content: Option<List<'_, Content<'_>>>,
        message: &mut Message,
        out: &mut Sink<'_>,
    ) {
        let is_wanted = message.role == Role::User || out.wants(Detail::Text);
        // Mentions stand inside the words, which are to be one part.
        let (parts, mut attached) = (&mut message.parts, Vec::new());
        for piece in List::each(content) {
            if let Some(text) = piece.text() {
                is_wanted.then(|| append(text, parts));
            } else if let Some(thinking) = piece.thinking() {
                let text = thinking.text().filter(|_| is_wanted);
                parts.extend(text.and_then(|text| Part::reasoning(text.get())));
            } else if let Some(call) = piece.tool_use() {
                parts.extend(self.tools.call(call, out));
            } else {
                attach(piece, out.wants(Detail::Full), &mut attached);
            }
        }
        parts.append(&mut attached);
    }

    fn result(&mut self, result: ToolResult<'_>, parts: &mut Vec<Part>, out: &Sink<'_>) {
        let output = result.output();
        let places = [output, output.and_then(|output| output.get("session_info"))];
        let child = places.into_iter().find_map(|place| place?.get("session_id")?.as_str());
        if let Some(child) = child {
            let call = out.spawned_by(result.tool_use_id().as_deref());
            if call.tool_call_id.is_some() {
                self.spawns.entry(child.into()).or_insert(call);
            }
        }
        let (mut texts, mut attached, is_full) = (Vec::new(), Vec::new(), out.wants(Detail::Full));
        let mut add = |piece: Content<'_>| match piece.text() {
            Some(text) => texts.extend(is_full.then(|| text.get().into_owned())),
            None => attach(piece, is_full, &mut attached),
        };
        match result.content() {
            Some(zed::ResultContent::Text(text)) => {
                texts.extend(is_full.then(|| text.get().into()))
            }
            Some(zed::ResultContent::One(piece)) => add(piece),
            Some(zed::ResultContent::Several(pieces)) => pieces.iter().for_each(add),
            None => {}
        }
        if is_full {
            self.tools.result(result, texts.join("\n"), &out.header.folders, parts);
            parts.append(&mut attached);
        }
    }
}

fn append(more: Text<'_>, parts: &mut Vec<Part>) {
    match parts.last_mut() {
        Some(Part::Text { text }) => text.push_str(&more.get()),
        _ => parts.extend(Part::text(more.get())),
    }
}

/// Adds a piece that is neither words nor a call.
fn attach(piece: Content<'_>, is_wanted: bool, parts: &mut Vec<Part>) {
    if let Some(image) = piece.image() {
        let source = image.source().filter(|_| is_wanted);
        parts.extend(source.map(|it| Part::Attachment(media::from_base64(it, Some("image/png")))));
    } else if let Some(it) = piece.mention() {
        is_wanted.then(|| mention(it, parts));
    } else if piece.redacted_thinking().is_none() {
        parts.push(unknown("content", piece.json()));
    }
}

fn mention(mention: Mention<'_>, parts: &mut Vec<Part>) {
    let (kind, target) = match mention.uri() {
        Some(MentionUri::Bare(kind)) => (Some(kind.get()), None),
        Some(MentionUri::Tagged(kinds)) => kinds.iter().next().unzip(),
        None => (None, None),
    };
    let uri = target.and_then(|it| it.abs_path().or_else(|| it.path()).or_else(|| it.url()));
    let name = target.and_then(|it| it.name());
    let name = name.as_deref().or(uri.as_deref().map(paths::base_name)).or(kind.as_deref());
    let (name, uri) = (name.map(String::from), uri.as_deref().map(String::from));
    parts.push(Part::Attachment(Attachment { name, uri, ..Attachment::default() }));
    parts.extend(mention.content().and_then(|text| Part::context(text.get(), Some("mention"))));
}

/// Counts a value whose kind, which is its only key or the value itself, is not known.
fn unknown(what: &str, json: Json<'_>) -> Part {
    let kind = json.as_str().or_else(|| json.children().next().map(Json::key));
    let kind = kind.filter(|it| it.len() <= 64 && it.bytes().all(|it| it.is_ascii_alphabetic()));
    let kind = kind.as_deref().unwrap_or("?");
    json.note(DiagnosticCode::UnknownRecord, format!("unknown {what} `{kind}`"));
    json.to_other(kind)
}
