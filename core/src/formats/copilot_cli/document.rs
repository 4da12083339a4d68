//! The one document of the first versions, which holds chat completion messages.

use super::{ChatMessage, DOCUMENT, Document, WRAPPERS};
use crate::container::Input;
use crate::formats::openai_chat::map::push_response;
use crate::formats::support::{Listed, MAIN, Store, id_or_fallback, tags};
use crate::model::{Detail, Message, Part, Result, Role, ToolResult};

pub(super) const MESSAGES: &str = "chatMessages";
pub(super) const LISTS: &[&str] = &[MESSAGES, "timeline"];

pub(super) fn read(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, LISTS)?;
    let head = Document::from(listed.head());
    let id = head.session_id().filter(|id| !id.is_empty());
    let id = id_or_fallback(id, input)?;
    store.session(DOCUMENT, &id, |out| {
        out.header.created_at = head.start_time();
        out.derive_edits();
        out.elements::<ChatMessage>(&listed, MESSAGES, |out, entry, number| {
            let stored = entry.message();
            let text = || stored.content().map(|content| content.text()).unwrap_or_default();
            let mut message = Message::new(Role::System, number.to_string(), None);
            let parts = &mut message.parts;
            match stored.role().as_deref() {
                Some("user") => {
                    message.role = Role::User;
                    tags::peel(&text(), WRAPPERS, parts);
                    parts.extend(stored.content().into_iter().flat_map(|it| it.attachments()));
                }
                Some("assistant") => {
                    message.role = Role::Assistant;
                    message.model = head.selected_model().map(String::from);
                    push_response(stored, out.cx.detail, parts);
                }
                Some("tool") => {
                    message.role = Role::Tool;
                    if out.wants(Detail::Full) {
                        let call = stored.tool_call_id().unwrap_or_default();
                        parts.push(Part::ToolResult(ToolResult::new(call, text(), None)));
                    }
                }
                role @ Some("system" | "developer") => parts.extend(Part::context(text(), role)),
                _ => {
                    entry.json().note_unknown("message", "role");
                    return Ok(());
                }
            }
            message.refs.extend(out.reference(entry.json()));
            out.message(MAIN, message)
        })
    })
}
