#[cfg(feature = "sqlite")]
mod editor;
#[cfg(feature = "sqlite")]
mod store;
mod transcripts;

use agentscroll::{Chat, Session};

fn fixture(number: u8) -> Session {
    let key = format!("cursor:c0450a11-5e1f-4a6b-9c01-{number:012}");
    crate::common::fixture_home().get(&key).unwrap()
}

/// Each chat after the main one: its kind and id, and the chat and call that started it.
fn links(session: &Session) -> Vec<String> {
    let link = |chat: &Chat| {
        let parent = chat.parent.as_ref().unwrap();
        let call = parent.tool_call_id.as_deref().unwrap_or("-");
        format!("{} {} < {} {call}", chat.kind, chat.id, parent.chat_id)
    };
    session.chats[1..].iter().map(link).collect()
}
