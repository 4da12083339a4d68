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
/// ```
/// use agentscroll::formats::jetbrains::read_chats;
///
/// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
/// let path = format!("{home}/.config/JetBrains/PyCharm2026.1/workspace/2kiln5c1e.xml");
/// read_chats(path, |chat| println!("{:?}", chat.title))?;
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
    let mut finish = |open: &mut Open, at: &mut At<'_>| {
        open.end_message(at.span.start);
        take(open).chat.map_or(Ok(()), |chat| visit(chat, take(&mut at.problems).into_vec()))
    };
    let mut end = xml::tags(input, |tag, at| {
        match tag {
            Tag::Open(tag) if tag.name().0 == "component" => {
                finish(&mut open, at)?;
                if inside {
                    problems.extend(take(&mut at.problems).into_vec());
                }
                inside = at.value(&tag, "name").is_some_and(|it| it == "ChatSessionStateTemp");
            }
            Tag::Open(tag) if tag.name().0 == CHAT => {
                finish(&mut open, at)?;
                (open.chat, inside) = (Some(Chat::default()), true);
            }
            Tag::Open(ref element) | Tag::Empty(ref element) => {
                let name = element.name().0;
                let is_option = name == "option" && (inside || open.chat.is_some());
                let field = is_option.then(|| at.value(element, "name")).flatten();
                // Damage may have cost the tags that stand between two chats.
                if field.as_deref().is_some_and(|it| open.is_of_next_chat(it)) {
                    finish(&mut open, at)?;
                    open.chat = Some(Chat::default());
                }
                if name == MESSAGE {
                    open.start_message(at);
                } else if open.chat.is_some() {
                    field.iter().for_each(|field| open.option(field, element, at));
                    open.elements.extend(matches!(tag, Tag::Open(_)).then(|| name.to_owned()));
                }
            }
            Tag::Close(CHAT) => finish(&mut open, at)?,
            Tag::Close("component") if take(&mut inside) || open.chat.is_some() => {
                finish(&mut open, at)?;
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
    /// The elements that are open inside the chat.
    elements: Vec<String>,
    /// The position of the message among them.
    depth: usize,
}

/// How far up an element is looked for, which is more than a chat nests.
const REACH: usize = 16;

fn bare(uid: &str) -> String {
    uid.strip_prefix("UUID(uuid=").and_then(|it| it.strip_suffix(')')).unwrap_or(uid).to_owned()
}

impl Open {
    /// The innermost open class inside the chat or its message.
    fn class(&self) -> Option<&str> {
        let mut above = self.elements.iter().rev().take(REACH).map(String::as_str);
        above.find(|name| name.starts_with(char::is_uppercase)).filter(|name| *name != MESSAGE)
    }

    /// These fields come first in a chat.
    fn is_of_next_chat(&self, field: &str) -> bool {
        matches!(field, "chatModelId" | "messages")
            && self.chat.as_ref().is_none_or(|chat| chat.uid.is_some() && !chat.messages.is_empty())
    }

    fn start_message(&mut self, at: &At<'_>) {
        self.end_message(at.span.start);
        self.chat.get_or_insert_default();
        self.message = Some(ChatMessage { span: at.span, ..ChatMessage::default() });
        self.depth = self.elements.len();
        self.elements.push(MESSAGE.to_owned());
    }

    fn end_message(&mut self, end: u64) {
        if let Some((chat, mut message)) = self.chat.as_mut().zip(self.message.take()) {
            self.elements.truncate(self.depth);
            message.span.end = end;
            chat.messages.push(message);
        }
    }

    /// An end tag also closes what has lost its own.
    fn end(&mut self, name: &str, at: &At<'_>) {
        if let Some(up) = self.elements.iter().rev().take(REACH).position(|it| it == name) {
            self.elements.truncate(self.elements.len() - 1 - up);
        }
        if name == MESSAGE || self.elements.len() <= self.depth {
            self.end_message(at.span.end);
        }
    }

    fn option(&mut self, name: &str, tag: &BytesStart<'_>, at: &mut At<'_>) {
        // A text without a message, or a second one, shows that a message has lost its start tag.
        let is_full =
            self.message.as_ref().is_none_or(|it| it.display_content.is_some() && it.uid.is_some());
        let is_repeated = name == "displayContent" || self.message.is_none() && name == "author";
        if is_full && is_repeated && self.class().is_none() {
            self.start_message(at);
        }
        let Some(value) = at.value(tag, "value") else { return };
        let mut time = || {
            let time = value.parse().ok().and_then(Timestamp::from_millis);
            if time.is_none() {
                at.report(DiagnosticCode::BadField, "a chat's time is no number");
            }
            time
        };
        let class = self.class().map(str::to_owned);
        let Some(chat) = &mut self.chat else { return };
        match (&mut self.message, class.as_deref(), name) {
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
