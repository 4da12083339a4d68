//! Chats to sessions. A chat's log, if it has one, stands in for its messages in the XML.

use super::{Chat, ChatMessage, EVENTS, WORKSPACE, chats, layout, log};
use crate::container::{Input, reference_to};
use crate::formats::support::{MAIN, Sink, Store, fallback_id, file_name};
use crate::model::{Detail, Fork, Message, Part, Result, Role};
use std::path::Path;

pub(super) fn workspace(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let product = input.path().and_then(layout::product);
    let (mut project, mut number) = (None, 0);
    let rest = chats::each(input, |chat, problems| {
        number += 1;
        if project.is_none() {
            project = Some(layout::project(input, store.cx)?);
        }
        let id = match &chat.uid {
            Some(uid) => uid.clone(),
            None => format!("{}-{number}", fallback_id(input)?),
        };
        store.session(WORKSPACE, &id, |out| {
            out.source(input);
            out.report(problems);
            out.header.cwd = project.clone().flatten();
            describe(&chat, out);
            let twin = link(product, out)?;
            if let Some(log) = side_file(product, "events", out)? {
                let outcome =
                    log.unpacked().and_then(|it| log::messages(&it, twin.as_deref(), out));
                if out.tolerate(outcome)? != Some(false) {
                    return Ok(());
                }
            }
            let model = chat.chat_model_id.filter(|model| !model.starts_with("agent_"));
            for (number, stored) in (1..).zip(chat.messages) {
                let span = stored.span;
                let Some(mut message) = message(stored, number) else { continue };
                message.model = model.clone().filter(|_| message.role == Role::Assistant);
                message.origin_key.clone_from(&twin);
                if out.wants(Detail::Text) {
                    message.refs.push(reference_to(input, span)?);
                }
                out.message(MAIN, message)?;
            }
            Ok(())
        })
    })?;
    store.report(rest)
}

/// A log that was asked for by name, or that no chat names.
pub(super) fn lone_log(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let product = input.path().and_then(layout::product);
    store.session(EVENTS, &fallback_id(input)?, |out| {
        let index = product.map(|product| layout::index(product, out.cx));
        if let Some((file, chat)) = index.as_ref().and_then(|index| index.get(&out.header.id)) {
            describe(chat, out);
            let project =
                |it: Option<Input>| it.map_or(Ok(None), |it| layout::project(&it, out.cx));
            let project = out.cx.companion(file).and_then(project);
            out.header.cwd = out.tolerate(project)?.flatten();
        }
        let twin = link(product, out)?;
        log::messages(input, twin.as_deref(), out).map(drop)
    })
}

fn describe(chat: &Chat, out: &mut Sink<'_>) {
    out.header.title.clone_from(&chat.title);
    (out.header.created_at, out.header.updated_at) = (chat.timestamp, chat.modified_at);
}

/// Names the IDE, and gives the key under which the chat's agent has the same conversation.
fn link(product: Option<&Path>, out: &mut Sink<'_>) -> Result<Option<String>> {
    out.header.client = product.map(|folder| file_name(folder).to_owned());
    let Some(file) = side_file(product, "agentsession", out)? else { return Ok(None) };
    let bytes = out.tolerate(file.read_all())?.unwrap_or_default();
    let twin = layout::twin(&String::from_utf8_lossy(&bytes));
    out.header.forked_from = twin.clone().map(|key| Fork { key: Some(key), message_id: None });
    Ok(twin)
}

fn side_file(product: Option<&Path>, extension: &str, out: &mut Sink<'_>) -> Result<Option<Input>> {
    let path = product.and_then(|product| layout::beside(product, &out.header.id, extension));
    let input = path.map_or(Ok(None), |path| out.cx.companion(&path));
    Ok(out.tolerate(input)?.flatten())
}

/// Absent for the empty replies of a chat with an agent.
fn message(stored: ChatMessage, number: u64) -> Option<Message> {
    let role = match stored.author.as_deref() {
        None | Some("User") => Role::User,
        Some("Assistant") => Role::Assistant,
        Some(_) => Role::System,
    };
    let id = stored.uid.unwrap_or_else(|| format!("message-{number}"));
    let mut message = Message::new(role, id, None);
    let mut texts = [stored.display_content, stored.internal_content]
        .into_iter()
        .flatten()
        .filter(|it| !it.is_empty());
    if let Some(shown) = texts.next() {
        let internal = texts.next().filter(|internal| *internal != shown);
        let part =
            if role == Role::System { Part::context(shown, None) } else { Part::text(shown) };
        message.parts.extend(part);
        message.parts.extend(internal.and_then(|text| Part::context(text, Some("internal"))));
    }
    let attached = stored.attachments.into_iter();
    message.parts.extend(attached.filter_map(|text| Part::context(text, Some("attachment"))));
    (!message.parts.is_empty()).then_some(message)
}
