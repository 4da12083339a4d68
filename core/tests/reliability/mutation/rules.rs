//! What holds for any input. The first line of a failure names the format and the rule.

use agentscroll::{ChatKind, Detail, Message, Part, Reader, Result, Role, Session, Tokens};
use std::collections::HashSet;

/// Reads one source in several ways, which must agree and keep the rules of the model. `pace` picks
/// a small buffer and a number of threads.
pub fn check_reads(reader: Reader, pace: usize, read: impl Fn(Reader) -> Result<Vec<Session>>) {
    let reader = reader.threads(1);
    let threads = if pace.is_multiple_of(3) { 3 } else { 1 };
    let paced = read(reader.clone().buffer_size(1 + pace % 256).threads(threads));
    let full = read(reader.clone());
    let format = full.iter().flatten().next().map_or("no format", |it| &it.format);
    let [one, other] = [&full, &paced].map(|it| it.as_ref().map_err(|error| error.code()));
    assert_eq!(one, other, "{format}: the buffer or the threads matter");
    let Ok(full) = &full else { return };
    full.iter().for_each(check_session);
    let summary = read(reader.detail(Detail::Summary)).expect("a summary fails alone");
    assert_eq!(summaries(&summary), summaries(full), "{format}: the summary differs");
}

/// What every detail level gives. A summary does not see damage in what it skips, nor that a
/// call which it skips has used a long id before.
fn summaries(sessions: &[Session]) -> Vec<Session> {
    let mut sessions = sessions.to_vec();
    for session in &mut sessions {
        (session.detail, session.diagnostics) = (Detail::Summary, Vec::new());
        let parents = session.chats.iter_mut().filter_map(|chat| chat.parent.as_mut());
        for id in parents.filter_map(|parent| parent.tool_call_id.as_mut()) {
            id.truncate(id.find('~').filter(|at| *at >= 16).unwrap_or(id.len()));
        }
        for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
            (message.parts, message.refs) = (Vec::new(), Vec::new());
        }
    }
    sessions
}

fn are_unique<'a>(mut ids: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    ids.all(|id| seen.insert(id))
}

/// The rules of the model, for a session that was read in full.
pub fn check_session(session: &Session) {
    let Session { format, chats, counts, .. } = session;
    let messages = || chats.iter().flat_map(|chat| &chat.messages);
    let calls = messages().flat_map(|it| &it.parts).filter_map(|part| match part {
        Part::ToolCall(call) => Some(&call.id),
        _ => None,
    });
    assert_eq!(chats[0].kind, ChatKind::Main, "{format}: the first chat is not the main one");
    assert!(are_unique(chats.iter().map(|it| &it.id)), "{format}: chat ids repeat");
    assert!(are_unique(messages().map(|it| &it.id)), "{format}: message ids repeat");
    assert!(are_unique(calls), "{format}: call ids repeat");

    let is_prompt = |it: &&Message| {
        it.role == Role::User && it.is_live() && it.parts.iter().any(|it| it.as_text().is_some())
    };
    let own = || messages().filter(|it| !it.inherited);
    let prompts = session.messages().iter().filter(is_prompt).count();
    assert_eq!(counts.prompts, prompts as u64, "{format}: prompts are miscounted");
    assert_eq!(counts.messages, own().count() as u64, "{format}: messages are miscounted");
    let mut sum = Tokens::default();
    own().flat_map(|it| &it.usage).for_each(|usage| sum += &usage.tokens);
    let tokens = |it: &Tokens| [it.input, it.cache_read, it.cache_write, it.output, it.reasoning];
    let total = session.usage.clone().unwrap_or_default();
    assert_eq!(tokens(&total), tokens(&sum), "{format}: usage is not the sum");

    let text = serde_json::to_string(session).expect("a session does not serialise");
    if let Err(error) = serde_json::from_str::<Session>(&text) {
        // A tool's input is kept as it was written, even past the limits of serde_json.
        let limits = ["recursion limit", "number out of range"];
        let is_limit = limits.iter().any(|it| error.to_string().starts_with(it));
        assert!(is_limit, "{format}: the output does not read back\n{error}");
    }
}
