//! An index and the files that it lists to messages.

use super::{Block, Body, Content, Entry, Extra, Request, ToolBlock, Workspace};
use crate::container::json::{Json, List, Native, Owned, Str};
use crate::container::{HashedMap, hash};
use crate::formats::codebuddy::prompt;
use crate::formats::support::{ChatNo, Listed, Loader, MAIN, Sink, media, stem, tags, tools};
use crate::model::{
    Attachment, Chat, ChatKind, Detail, Diagnostic, DiagnosticCode, Message, MessageStatus, Part,
    RawJson, Result, Role, Timestamp, Tokens, ToolResult, ToolStatus, Usage, UsageScope,
};
use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

pub(super) fn conversation(
    index: &Listed,
    folder: Option<&Path>,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.derive_edits();
    out.header.client = Some("ide".to_owned());
    if index.head().has("message") {
        out.source(&index.input);
        let message = message(index.head().into(), "message", out);
        out.report(index.diagnostics());
        return out.message(MAIN, message);
    }
    let folder = folder.filter(|_| out.cx.companions);
    let chat = folder.map_or(Ok(MAIN), |folder| listing(folder, out))?;
    // A request's time goes to its first message, and its usage to its last.
    let (mut starts, mut costs) = (HashedMap::<Timestamp>::default(), Vec::new());
    let mut ends = HashedMap::default();
    let mut loader = Loader::new(&index.input);
    for span in index.spans("requests") {
        out.record_at::<Request, _>(&mut loader, *span, |_, request| {
            let ids = List::each(request.messages()).map(|id| hash(&*id));
            starts.extend(ids.clone().next().zip(request.started_at()));
            ends.extend(ids.last().map(|id| (id, costs.len())));
            costs.push(request.usage().and_then(usage).map(|it| (it, request.started_at())));
            Ok(())
        })?;
    }
    let (mut missing, mut model) = (0, None);
    for (id, is_complete) in entries(index, folder, out)? {
        let is_name = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        let path =
            folder.filter(|_| is_name).map(|it| it.join("messages").join(format!("{id}.json")));
        let file = path.as_deref().map(|path| out.document::<super::Message>(path)).transpose()?;
        let Some(file) = file.flatten() else {
            missing += u64::from(folder.is_some() && !path.is_some_and(|path| path.exists()));
            continue;
        };
        let mut message = message(file.get(), &id, out);
        out.report(file.get().json().take_notes());
        message.timestamp = message.timestamp.or(starts.get(&hash(&*id)).copied());
        if message.parts.iter().any(|part| matches!(part, Part::Compaction { .. })) {
            // It has deleted the files before it.
            missing = 0;
        }
        if message.role == Role::Assistant {
            model.clone_from(&message.model);
            let status =
                |done| if done { MessageStatus::Complete } else { MessageStatus::InProgress };
            message.status = is_complete.map(status);
        }
        let cost = ends.get(&hash(&*id)).and_then(|at| costs.get_mut(*at)?.take());
        message.usage.extend(cost.map(|(usage, _)| Usage { model: model.clone(), ..usage }));
        out.message(chat, message)?;
    }
    if missing > 0 {
        let lost = Diagnostic::new(DiagnosticCode::MissingSource, "the file of a message is gone");
        out.report([Diagnostic { count: missing, ..lost.at(index.input.path(), None) }]);
    }
    let mut unclaimed = (1..).zip(costs).filter_map(|(number, cost)| Some((number, cost?)));
    unclaimed.try_for_each(|(number, (usage, time))| {
        let message = Message::new(Role::System, format!("request-{number}"), time);
        out.message(chat, Message { usage: vec![usage], ..message })
    })
}

/// Takes what the workspace's index says, and gives the chat for the messages.
fn listing(folder: &Path, out: &mut Sink<'_>) -> Result<ChatNo> {
    let Some(workspace) = out.document::<Workspace>(&folder.with_file_name("index.json"))? else {
        return Ok(MAIN);
    };
    let mut listed = List::each(workspace.get().conversations());
    let Some(it) = listed.find(|it| it.id().is_some_and(|id| id == out.header.id)) else {
        return Ok(MAIN);
    };
    out.header.title = it.name().map(Cow::into_owned);
    (out.header.created_at, out.header.updated_at) = (it.created_at(), it.last_message_at());
    out.report(it.json().take_notes());
    if it.kind().is_none_or(|kind| kind != "team-member") {
        return Ok(MAIN);
    }
    let (title, parent) = (out.header.title.clone(), Some(out.spawned_by(None)));
    out.chat(Chat { title, parent, ..Chat::new(ChatKind::Subagent, &out.header.id) })
}

fn usage(usage: super::Usage<'_>) -> Option<Usage> {
    let (input, cache_read, output) =
        (usage.input_tokens(), usage.cache_tokens(), usage.output_tokens());
    let tokens = Tokens { input, cache_read, output, ..Tokens::default() }.without_cached_input();
    let context_tokens = usage.last_tokens();
    (!tokens.is_empty()).then(|| Usage { context_tokens, ..Usage::new(UsageScope::Turn, tokens) })
}

/// An object that may be written inside a string.
fn inner<T: Native>(json: Option<Json<'_>>) -> Option<Owned<T>> {
    Owned::parse(json?.as_str().map_or(json?.raw().to_vec(), |text| text.into_owned().into())).ok()
}

fn message(stored: super::Message<'_>, id: &str, out: &mut Sink<'_>) -> Message {
    let (body, extra) = (inner::<Body>(stored.message()), inner::<Extra>(stored.extra()));
    let (body, extra) = (body.as_ref().map(Owned::get), extra.as_ref().map(Owned::get));
    let role = match stored.role().as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("tool") => Role::Tool,
        _ => Role::System,
    };
    let time = stored.created_at().or_else(|| body?.created_at());
    let mut message = Message { native_id: Some(id.to_owned()), ..Message::new(role, id, time) };
    message.refs.extend(out.reference(stored.json()));
    if role == Role::Assistant {
        message.model =
            extra.and_then(Extra::model_id).or_else(|| body?.model()).map(Cow::into_owned);
    }
    let content = body
        .and_then(Body::content)
        .or_else(|| stored.json().peek("message").filter(|_| body.is_none()));
    let (text, blocks) = match content {
        Some(Content::Text(text)) => (Some(text), None),
        Some(Content::Blocks(blocks)) => (None, Some(blocks)),
        None => (None, None),
    };
    let is_set = |flag: fn(Extra<'_>) -> Option<bool>| extra.and_then(flag) == Some(true);
    let compacts = is_set(|it| it.is_summary())
        || is_set(|it| it.is_compacted())
        || is_set(|it| it.is_max_token_limit_summary());
    let is_helper = is_set(|it| it.is_helper_message());
    let (parts, wants_all) = (&mut message.parts, out.wants(Detail::Full));
    let mut say = |text: Str<'_>, parts: &mut Vec<Part>| {
        if role == Role::User && out.header.cwd.is_none() {
            out.header.cwd = workspace(&text).map(str::to_owned);
        }
        match role {
            _ if compacts => {
                parts.push(Part::compaction(Some(
                    tags::inner(&text, "cb_summary").unwrap_or(&text),
                )));
                let rest = text.rsplit_once("</cb_summary>").map(|(_, rest)| rest);
                parts.extend(
                    rest.and_then(|it| tags::inner(it, "user_query"))
                        .and_then(|it| Part::text(it.trim())),
                );
            }
            Role::User if !is_helper => prompt::push(&text, parts),
            Role::Assistant => parts.extend(Part::text(text)),
            _ => parts.extend(Part::context(text, None)),
        }
    };
    text.into_iter().for_each(|text| say(text.get(), parts));
    for block in List::each(blocks) {
        match block {
            Block::Text(it) => it.text().into_iter().for_each(|text| say(text.get(), parts)),
            Block::Reasoning(it) => {
                parts.extend(it.text().and_then(|it| Part::reasoning(it.get())))
            }
            Block::Call(it) => {
                let input = it.args().map_or_else(RawJson::null, Json::to_arguments);
                let (id, name) =
                    (it.tool_call_id().unwrap_or_default(), it.tool_name().unwrap_or_default());
                parts.push(Part::ToolCall(tools::call(id, &name, input)));
            }
            Block::Result(it) => parts.extend(wants_all.then(|| Part::ToolResult(result(it)))),
            // Its bytes lie inside a string, where no reference can point.
            Block::Image(it) => parts.push(Part::Attachment(Attachment {
                reference: None,
                ..it.image().map(media::from_url).unwrap_or_default()
            })),
            Block::Unknown(json) => parts.push(json.to_other(block.note_unknown())),
        }
    }
    if compacts && parts.iter().all(|part| part.as_text().is_none()) {
        message.role = Role::System;
    }
    let notes = [body.map(Body::json), extra.map(Extra::json)].into_iter().flatten();
    notes.flat_map(Json::take_notes).for_each(|note| stored.json().note(note.code, note.message));
    message
}

fn workspace(prompt: &str) -> Option<&str> {
    let (_, rest) = tags::inner(prompt, "user_info")?.split_once("Workspace Folder:")?;
    rest.lines().next().map(str::trim)
}

fn result(block: ToolBlock<'_>) -> ToolResult {
    let outer = block.result();
    let own = outer.and_then(|it| it.get("result")).or(outer);
    let members = [(own, "stdout"), (own, "stderr"), (own, "content"), (outer, "errorMessage")];
    let texts = members.into_iter().filter_map(|(json, key)| json?.peek::<Str<'_>>(key));
    let mut texts: Vec<_> = texts.collect();
    if texts.is_empty() {
        texts.extend(
            own.map(|it| it.as_str().unwrap_or_else(|| it.to_raw_json().to_string().into())),
        );
    }
    texts.retain(|text| !text.is_empty());
    let failed =
        block.is_error().max(outer.and_then(|it| it.peek::<bool>("success")).map(|ok| !ok));
    let mut result =
        ToolResult::new(block.tool_call_id().unwrap_or_default(), texts.join("\n"), failed);
    result.status = match outer.and_then(|it| it.peek::<Str<'_>>("status")).as_deref() {
        Some("cancelled") => Some(ToolStatus::Cancelled),
        Some("skipped") => Some(ToolStatus::Denied),
        Some("error" | "failed") => Some(ToolStatus::Error),
        Some("success") => result.status.or(Some(ToolStatus::Ok)),
        _ => result.status,
    };
    result.exited(own.and_then(|it| it.peek("exitCode")));
    result
}

/// The id of each message, and whether it is complete. Where the index is damaged, all files count,
/// in the order of their times.
fn entries(
    index: &Listed,
    folder: Option<&Path>,
    out: &mut Sink<'_>,
) -> Result<Vec<(String, Option<bool>)>> {
    let mut entries = Vec::new();
    out.elements::<Entry>(index, "messages", |_, entry, _| {
        entries.extend(entry.id().map(|id| (String::from(id), entry.is_complete())));
        Ok(())
    })?;
    let is_damaged = index.is_damaged()
        || entries.len() < index.spans("messages").len()
        || !index.head().get("messages").is_some_and(|list| list.is_array());
    if let Some(folder) = folder.filter(|_| is_damaged).map(|it| it.join("messages")) {
        let (listed, files): (HashSet<_>, _) =
            (entries.iter().map(|it| it.0.clone()).collect(), out.cx.list(&folder));
        let others = files.iter().map(|file| stem(file)).filter(|id| !listed.contains(*id));
        entries.extend(others.map(|id| (id.to_owned(), None)));
        let time = |file: &Path| out.cx.json::<super::Message>(file)?.get().created_at();
        let times: HashedMap<_> = files.iter().map(|it| (hash(stem(it)), time(it))).collect();
        entries.sort_by_key(|(id, _)| times.get(&hash(id)).copied().flatten());
    }
    Ok(entries)
}
