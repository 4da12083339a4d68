//! What the messages of a request are, in terms that hold from one request to the next.

use crate::container::hash;
use crate::formats::ccreq::{Message, Part, Request};
use crate::formats::support::tags;
use crate::model::{ChatKind, Role};
use std::ops::Range;

/// The wrappers around what was typed, which differ by model and mode.
pub(super) const WRAPPERS: [&str; 2] = ["userRequest", "user_query"];
const SUMMARY: &str = "conversation-summary";

/// What the client asks for itself, even with the conversation in its prompt.
const ERRANDS: [&str; 8] = [
    "title",
    "progressMessages",
    "contextualProgressMessage",
    "promptCategorization",
    "copilotLanguageModelWrapper",
    "healApplyPatch",
    "healStringReplace",
    "summarize",
];

/// Conversations whose name is not `place/intent`.
const CONVERSATIONS: [&str; 4] =
    ["InlineChat2Intent", "Claude Copilot Proxy", "agentLMServer", "oaiLMServer"];

/// One message of a request.
pub(super) struct Sent<'a> {
    pub message: &'a Message,
    pub text: String,
    /// Where in the text the person's own words are.
    pub typed: Option<Range<usize>>,
    /// The same in every request, though the client trims results and moves its marks.
    pub key: u64,
}

impl Sent<'_> {
    pub(super) fn summary(&self) -> Option<&str> {
        let before = &self.text[..self.typed.as_ref().map_or(self.text.len(), |it| it.start)];
        tags::inner(before, SUMMARY).filter(|_| self.message.role == Role::User)
    }
}

/// The name of the first try, and the kind of chat that it tells, if any.
pub(super) fn purpose(name: &str) -> (&str, Option<ChatKind>) {
    let retries = ["retry-server-error-", "retry-error-", "retry-"];
    let name = retries.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let kind = match name {
        _ if ERRANDS.iter().any(|errand| name.starts_with(errand)) => Some(ChatKind::Side),
        _ if name.starts_with("tool/") || name.ends_with("SubagentTool") => {
            Some(ChatKind::Subagent)
        }
        _ if name.is_empty() || name.contains('/') => Some(ChatKind::Main),
        _ => CONVERSATIONS.contains(&name).then_some(ChatKind::Main),
    };
    (name, kind)
}

pub(super) fn kind(request: &Request) -> ChatKind {
    let is_wrapped = |it: &Message| it.role == Role::User && wrapped(&it.text()).is_some();
    let by_content = || match request.messages.iter().any(is_wrapped) {
        true => ChatKind::Main,
        false => ChatKind::Side,
    };
    purpose(&request.name).1.unwrap_or_else(by_content)
}

pub(super) fn key(role: Role, text: &str) -> u64 {
    hash(text.trim()).wrapping_add(role as u64)
}

/// An attached file may hold the tag, and so may the prompt; the real one closes last.
fn wrapped(text: &str) -> Option<Range<usize>> {
    WRAPPERS.iter().find_map(|tag| {
        let (open, end) = (format!("<{tag}>"), text.rfind(&format!("</{tag}>"))?);
        let own = ["</reminderInstructions>", "</attachments>"].iter().filter_map(|before| {
            Some(text[..end].rfind(&format!("{before}\n{open}"))? + before.len() + 1)
        });
        let start = own.max().or_else(|| text[..end].find(&open))? + open.len();
        let said = &text[start..end];
        let said = said.rsplit_once(" (See <attachments> above").map_or(said, |(said, _)| said);
        let start = start + said.len() - said.trim_start().len();
        Some(start..start + said.trim().len())
    })
}

/// `label` is the name of the request's group, which for a turn is what was typed.
pub(super) fn read<'a>(request: &'a Request, label: Option<&str>) -> Vec<Sent<'a>> {
    let sent = |message: &'a Message| {
        let text = message.text();
        let typed = (message.role == Role::User).then(|| wrapped(&text)).flatten();
        let said = typed.clone().map_or(&*text, |typed| &text[typed]);
        let id = message.calls.first().map(|call| &*call.id).or(message.call_id.as_deref());
        let image = message.content.iter().find_map(|part| match part {
            Part::Image(image) if said.trim().is_empty() => Some(&*image.url),
            _ => None,
        });
        Sent { key: key(message.role, id.or(image).unwrap_or(said)), message, text, typed }
    };
    let mut all: Vec<_> = request.messages.iter().map(sent).collect();
    let label = label.map(str::trim).filter(|label| !label.is_empty());
    let (count, mut end, mut before) = (all.len(), 0, None);
    for run in all.chunk_by_mut(|a, b| a.message.role == b.message.role) {
        end += run.len();
        let is_bare = run.iter().all(|it| it.typed.is_none());
        let Some(last) = run.last_mut() else { continue };
        let before = before.replace(last.message.role);
        if last.message.role != Role::User || !is_bare {
            continue;
        }
        // Without a wrapper, the last words before an answer are the prompt. After a result they
        // are the client's, and so are a lone element and the plea that ends an answer cut short.
        let text = last.text.trim();
        let is_clients = before == Some(Role::Tool)
            || (text.starts_with('<') && text.ends_with('>'))
            || text.starts_with("Image associated with")
            || (end == count && text == "Please continue." && request.body.is_some());
        if Some(text) == label || !(is_clients || text.is_empty()) {
            let start = last.text.len() - last.text.trim_start().len();
            last.typed = Some(start..start + text.len());
        }
    }
    if let Some((label, last)) = label.zip(all.iter_mut().rfind(|it| it.typed.is_some()))
        && let Some(typed) = &mut last.typed
    {
        let said = &last.text[typed.clone()];
        if said.starts_with(label) {
            typed.end = typed.start + label.len();
        } else if said.strip_suffix(label).is_some_and(|rest| rest.ends_with('\n')) {
            typed.start = typed.end - label.len();
        }
    }
    all
}
