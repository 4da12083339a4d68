//! The messages that a root blob leads to.

use super::super::tables::{self, BLOB, BLOBS, VALUES};
use super::super::{CursorOptions, ModelMessage, ProviderOptions, ToolOutcome, proto};
use super::turns::Turns;
use super::{classify, filled, prompt};
use crate::container::json::{Json, List, Str};
use crate::container::sqlite::{Database, Row};
use crate::formats::ai_sdk::{self, Block, Content};
use crate::formats::support::{ChatNo, MAIN, Sink, is_uuid};
use crate::model::{Detail, Diagnostic, DiagnosticCode, Message, Part, Result, Role, ToolStatus};
use std::collections::{BTreeMap, HashSet};

/// Blobs by their digests, in a store or in the editor's database.
#[derive(Clone, Copy)]
pub(super) struct Blobs<'a> {
    database: &'a Database,
    column: &'static str,
}

fn hex(id: &[u8]) -> String {
    let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

impl<'a> Blobs<'a> {
    pub(super) fn of_store(database: &'a Database) -> Self {
        Self { database, column: "data" }
    }

    pub(super) fn of_editor(database: &'a Database) -> Self {
        Self { database, column: "value" }
    }

    fn find(self, id: &str) -> Result<Option<Row>> {
        let row = match self.column {
            "data" => self.database.select(&BLOBS).equal("id", id).first()?,
            _ => self.database.select(&VALUES).equal("key", &*format!("{BLOB}{id}")).first()?,
        };
        Ok(row.filter(|row| row.cell(self.column).bytes().is_some()))
    }

    fn row(self, id: &str, out: &mut Sink<'_>) -> Result<Option<Row>> {
        let row = self.find(id)?;
        out.report(row.is_none().then(|| tables::missing(self.database, "a blob")));
        Ok(row)
    }

    pub(super) fn text(self, id: &[u8], out: &mut Sink<'_>) -> Result<Option<String>> {
        Ok(self.row(&hex(id), out)?.and_then(|row| filled(row.text(self.column))))
    }

    /// An empty id names nothing.
    pub(super) fn load<T: prost::Message + Default>(
        self,
        id: &[u8],
        out: &mut Sink<'_>,
    ) -> Result<Option<T>> {
        if id.is_empty() { Ok(None) } else { self.load_hex(&hex(id), out) }
    }

    pub(super) fn load_hex<T: prost::Message + Default>(
        self,
        id: &str,
        out: &mut Sink<'_>,
    ) -> Result<Option<T>> {
        let Some(row) = self.row(id, out)? else { return Ok(None) };
        let decoded = T::decode(row.cell(self.column).bytes().unwrap_or_default());
        Ok(decoded.map_err(|error| out.report([row.damage(&error.to_string())])).ok())
    }

    pub(super) fn decode<T: prost::Message + Default>(
        self,
        bytes: &[u8],
        out: &mut Sink<'_>,
    ) -> Option<T> {
        let damage = |error| Diagnostic::new(DiagnosticCode::BadRecord, format!("a blob: {error}"));
        let report = |error| out.report([damage(error).at(Some(self.database.path()), None)]);
        T::decode(bytes).map_err(report).ok()
    }

    /// For a look ahead. Faults are left for the real read to report.
    fn role(self, id: &str) -> Option<String> {
        let document = self.find(id).ok()??.json(self.column).ok()?.ok()??;
        filled(ModelMessage::from(document.root()).role())
    }
}

/// What a root says of its subagents.
pub(super) struct Links {
    pub subagents: BTreeMap<String, proto::Subagent>,
    pub stored_subagents: BTreeMap<String, Vec<u8>>,
    pub runs: BTreeMap<String, proto::Run>,
}

/// Emits the messages that compactions put away, and then the current ones. `last_model` is known
/// to have answered only the last prompt.
pub(super) fn read(
    blobs: Blobs<'_>,
    root: proto::Root,
    chat: ChatNo,
    last_model: Option<String>,
    out: &mut Sink<'_>,
) -> Result<Links> {
    let (mut ids, mut summaries, mut seen) = (Vec::new(), BTreeMap::new(), HashSet::new());
    let single = root.archive.iter().filter(|_| root.archives.is_empty());
    for id in root.archives.iter().chain(single).filter(|id| seen.insert(*id)) {
        let Some(archive) = blobs.load::<proto::Archive>(id, out)? else { continue };
        ids.extend(archive.messages.iter().map(|id| hex(id)));
        if archive.summary.is_empty() && !archive.summary_message.is_empty() {
            ids.push(hex(&archive.summary_message));
        } else {
            summaries.insert(ids.len(), archive.summary);
            ids.push(hex(id));
        }
    }
    ids.extend(root.messages.iter().map(|id| hex(id)));
    if ids.is_empty() && !root.turns.is_empty() {
        out.report([tables::missing(blobs.database, "every message of the turns")]);
    }
    let roles = || ids.iter().enumerate().filter_map(|(at, id)| Some((at, blobs.role(id)?)));
    let mut said = roles().filter(|(_, role)| role != "system");
    let preamble = said.next().zip(said.next()).filter(|(a, b)| a.1 == "user" && b.1 == "user");
    let preamble = preamble.and_then(|((at, _), _)| ids.get(at));
    let last_turn = last_model.as_ref().map(|_| roles().rfind(|(_, role)| role == "user"));
    let last_turn = last_turn.flatten().map_or(0, |(at, _)| at);

    out.derive_edits();
    let prefix = if chat == MAIN { String::new() } else { format!("{}/", out.chat_mut(chat).id) };
    let mut turns = Turns::new(blobs, &root.turns, chat, root.runs, out)?;
    // A summary is in its archive, and again among the messages after it.
    let mut is_compacted = false;
    for (at, id) in ids.iter().enumerate() {
        let mut message = Message::new(Role::System, format!("{prefix}{id:.16}"), None);
        if let Some(summary) = summaries.remove(&at) {
            message.parts.push(Part::compaction(Some(summary)));
            is_compacted = true;
            out.message(chat, message)?;
            continue;
        }
        let Some(mut row) = blobs.row(id, out)? else { continue };
        out.cell::<ModelMessage, _>(&mut row, blobs.column, |out, stored| {
            let options = options(stored.json());
            let is_summary = options.and_then(CursorOptions::is_summary) == Some(true);
            match stored.role().as_deref() {
                _ if is_summary && std::mem::replace(&mut is_compacted, true) => return Ok(()),
                _ if is_summary => message.parts.push(Part::compaction(Some(prose(stored)))),
                Some("system") if !out.wants(Detail::Full) => {}
                Some("system") => message.parts.extend(Part::context(prose(stored), None)),
                Some("user") => {
                    user(stored, preamble == Some(id), &mut message, out);
                    turns.prompt(
                        filled(options.and_then(|it| it.request_id())),
                        &mut message,
                        out,
                    )?;
                }
                Some("assistant") => {
                    is_compacted = false;
                    assistant(stored, &mut message, &turns, out);
                    let fallback = last_model.clone().filter(|_| at >= last_turn);
                    message.model = message.model.take().or(turns.model.clone()).or(fallback);
                }
                Some("tool") => tool(stored, &mut message, &mut turns, out),
                _ => {
                    stored.json().note_unknown("role", "role");
                    return Ok(());
                }
            }
            // Equal messages share a blob, so its id alone does not show a copy.
            let request = turns.request.as_ref().filter(|request| is_uuid(request));
            message.origin_key = request.map(|request| format!("{request}/{id:.16}"));
            message.native_id = Some(id.clone());
            message.refs.extend(out.reference(stored.json()));
            out.message(chat, message)
        })?;
    }
    let runs = turns.finish(out)?;
    Ok(Links { subagents: root.subagents, stored_subagents: root.stored_subagents, runs })
}

fn options(json: Json<'_>) -> Option<CursorOptions<'_>> {
    json.peek::<ProviderOptions<'_>>("providerOptions")?.cursor()
}

fn blocks(message: ModelMessage<'_>) -> impl Iterator<Item = Block<'_>> {
    List::each(match message.content() {
        Some(Content::Blocks(blocks)) => Some(blocks),
        _ => None,
    })
}

fn texts(message: ModelMessage<'_>) -> impl Iterator<Item = Str<'_>> {
    let whole = match message.content() {
        Some(Content::Text(text)) => Some(text),
        _ => None,
    };
    let pieces = blocks(message).filter_map(|block| match block {
        Block::Text(block) => block.text(),
        _ => None,
    });
    whole.into_iter().chain(pieces).map(|text| text.get())
}

fn prose(message: ModelMessage<'_>) -> String {
    texts(message).collect::<Vec<_>>().join("\n")
}

fn user(stored: ModelMessage<'_>, is_preamble: bool, message: &mut Message, out: &Sink<'_>) {
    message.role = Role::User;
    if !prompt::push(&prose(stored), message) && is_preamble {
        prompt::disown(message);
    }
    for block in blocks(stored).filter(|block| !matches!(block, Block::Text(_))) {
        ai_sdk::map::push_parts(block, out.cx.detail, &mut message.parts);
    }
}

fn assistant(stored: ModelMessage<'_>, message: &mut Message, turns: &Turns<'_>, out: &Sink<'_>) {
    message.role = Role::Assistant;
    if let Some(Content::Text(text)) = stored.content().filter(|_| out.wants(Detail::Text)) {
        message.parts.extend(Part::text(text.get()));
    }
    blocks(stored).for_each(|it| ai_sdk::map::push_parts(it, out.cx.detail, &mut message.parts));
    for part in &mut message.parts {
        if let Part::ToolCall(call) = part {
            classify(call);
        }
    }
    let mut places = [stored.json()].into_iter().chain(blocks(stored).map(Block::json));
    message.model = places.find_map(|json| filled(options(json)?.model_name()));
    message.timestamp = turns.time_of(texts(stored)).or_else(|| {
        blocks(stored).find_map(|block| match block {
            Block::ToolCall(call) => turns.calls.get(&*call.tool_call_id()?)?.started,
            _ => None,
        })
    });
}

fn tool(stored: ModelMessage<'_>, message: &mut Message, turns: &mut Turns<'_>, out: &Sink<'_>) {
    message.role = Role::Tool;
    for block in blocks(stored) {
        let (first, parts) = (message.parts.len(), &mut message.parts);
        ai_sdk::map::push_parts(block, out.cx.detail, parts);
        let Block::ToolResult(block) = block else { continue };
        let step = block.tool_call_id().and_then(|id| turns.calls.remove(&*id)).unwrap_or_default();
        message.timestamp = message.timestamp.max(step.completed);
        let Some(Part::ToolResult(result)) = parts.get_mut(first) else { continue };
        let outcome = [block.json(), stored.json()]
            .into_iter()
            .find_map(|json| options(json)?.high_level_tool_call_result());
        let printed = || result.text.strip_prefix("Exit code: ")?.lines().next()?.parse().ok();
        let is_shell = block.tool_name().is_none_or(|name| name.eq_ignore_ascii_case("shell"));
        let code = step.exit_code.or_else(|| exit_code(outcome?));
        let code = code.or_else(|| is_shell.then(printed)?);
        result.status = step.status.or_else(|| status(outcome?)).or(result.status);
        result.exited(code);
        result.duration_ms = step.completed.and_then(|end| end.since(step.started?));
        parts.extend(step.edit.map(Part::FileEdit));
    }
}

fn exit_code(outcome: ToolOutcome<'_>) -> Option<i64> {
    outcome.output()?.children().find_map(|end| end.peek("exitCode"))
}

fn status(outcome: ToolOutcome<'_>) -> Option<ToolStatus> {
    let has = |key: &&str| outcome.output().is_some_and(|output| output.has(key));
    if ["rejected", "permissionDenied"].iter().any(has) {
        return Some(ToolStatus::Denied);
    }
    (outcome.is_error() == Some(true) || ["error", "failure", "timeout"].iter().any(has))
        .then_some(ToolStatus::Error)
}
