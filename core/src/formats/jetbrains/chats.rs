//! The chats of a workspace file. A field is an `option` inside the element of its class.

use super::xml::{self, At, Tag};
use super::{Chat, ChatMessage};
use crate::container::Input;
use crate::model::{Diagnostic, DiagnosticCode, Result, Timestamp};
use quick_xml::events::BytesStart;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

const CHAT: &str = "SerializedChat";
const MESSAGE: &str = "SerializedChatMessage";

/// Gives the chats of a workspace file to `visit`, one at a time, and returns what was damaged.
///
/// ```no_run
/// use agentscroll::formats::jetbrains::read_chats;
///
/// read_chats("workspace.xml", |chat| println!("{:?}", chat.title))?;
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn read_chats(path: impl AsRef<Path>, visit: impl FnMut(Chat)) -> Result<Vec<Diagnostic>> {
    all(&Input::open(path.as_ref(), &Arc::default())?.unpacked()?, visit)
}

pub(super) fn all(input: &Input, mut visit: impl FnMut(Chat)) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    let rest = each(input, |chat, problems| {
        found.extend(problems);
        visit(chat);
        Ok(())
    })?;
    Ok([found, rest].concat())
}

/// Gives each chat and its problems to `visit`, and returns the problems that belong to none.
pub(super) fn each(
    input: &Input,
    mut visit: impl FnMut(Chat, Vec<Diagnostic>) -> Result<()>,
) -> Result<Vec<Diagnostic>> {
    let mut open = Open::default();
    let (mut inside, mut problems) = (false, Vec::new());
    let mut finish = |open: &mut Open, at: &mut At<'_>| match take(open).chat {
        Some(chat) => visit(chat, take(&mut at.problems).into_vec()),
        None => Ok(()),
    };
    let mut end = xml::tags(input, |tag, at| {
        match tag {
            Tag::Open(tag) => match tag.name().0 {
                "component" if open.chat.is_none() => {
                    inside = at.value(&tag, "name").is_some_and(|it| it == "ChatSessionStateTemp");
                }
                CHAT => {
                    finish(&mut open, at)?;
                    (open.chat, inside) = (Some(Chat::default()), true);
                }
                _ => open.start(&tag, at),
            },
            Tag::Empty(tag) => open.option(&tag, at),
            Tag::Close(CHAT) => finish(&mut open, at)?,
            Tag::Close("component") if take(&mut inside) => {
                problems.extend(take(&mut at.problems).into_vec())
            }
            Tag::Close(name) => open.end(name, at),
        }
        Ok(())
    })?;
    // Damage to the IDE's other state is no loss of history.
    if inside || open.chat.is_some() {
        end.report(DiagnosticCode::TornTail, "the file ends inside the chats");
        finish(&mut open, &mut end)?;
        problems.extend(end.problems.into_vec());
    } else {
        // Unless it ended the read, for chats may follow.
        let others = end.problems.into_vec().into_iter();
        problems.extend(others.filter(|it| it.code == DiagnosticCode::LimitExceeded));
    }
    Ok(problems)
}

#[derive(Default)]
struct Open {
    chat: Option<Chat>,
    message: Option<ChatMessage>,
    /// The classes that are open inside the chat or its message.
    classes: Vec<String>,
}

fn is_class(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn bare(uid: &str) -> String {
    uid.strip_prefix("UUID(uuid=").and_then(|it| it.strip_suffix(')')).unwrap_or(uid).to_owned()
}

impl Open {
    fn start(&mut self, tag: &BytesStart<'_>, at: &mut At<'_>) {
        match tag.name().0 {
            _ if self.chat.is_none() => {}
            MESSAGE => {
                self.end(MESSAGE, at);
                self.message = Some(ChatMessage { span: at.span, ..ChatMessage::default() });
            }
            name if is_class(name) => self.classes.push(name.to_owned()),
            _ => self.option(tag, at),
        }
    }

    fn end(&mut self, name: &str, at: &At<'_>) {
        if name == MESSAGE {
            self.classes.clear();
            if let Some((chat, mut message)) = self.chat.as_mut().zip(self.message.take()) {
                message.span.end = at.span.end;
                chat.messages.push(message);
            }
        } else if is_class(name) {
            self.classes.pop();
        }
    }

    fn option(&mut self, tag: &BytesStart<'_>, at: &mut At<'_>) {
        let Some(chat) = &mut self.chat else { return };
        let Some(name) = at.value(tag, "name").filter(|_| tag.name().0 == "option") else { return };
        let Some(value) = at.value(tag, "value") else { return };
        let mut time = || {
            let time = value.parse().ok().and_then(Timestamp::from_millis);
            if time.is_none() {
                at.report(DiagnosticCode::BadField, "a chat's time is no number");
            }
            time
        };
        match (&mut self.message, self.classes.last().map(String::as_str), &*name) {
            (Some(message), None, "uid") => message.uid = Some(bare(&value)),
            (Some(message), None, "author") => message.author = Some(value),
            (Some(message), None, "displayContent") => message.display_content = Some(value),
            (Some(message), None, "internalContent") => message.internal_content = Some(value),
            (Some(message), _, "text") => message.attachments.push(value),
            (None, None, "uid") => chat.uid = Some(bare(&value)),
            (None, None, "chatModelId") => chat.chat_model_id = Some(value),
            (None, None, "modifiedAt") => chat.modified_at = time(),
            (None, Some("ChatStatisticInformation"), "timestamp") => chat.timestamp = time(),
            (None, Some("SerializedChatTitle"), "text") => chat.title = Some(value),
            _ => {}
        }
    }
}
