//! The steps that the Python server of 2023 kept.

use super::map::attachment;
use super::schema::Node;
use crate::container::json::List;
use crate::formats::support::{MAIN, Sink};
use crate::model::{Message, MessageStatus, Part, Result, Role};

pub(super) fn node(out: &mut Sink<'_>, node: Node<'_>, number: u64) -> Result<()> {
    let Some(step) = node.step() else {
        node.json().note_unknown("timeline node", "type");
        return Ok(());
    };
    let (name, class) = (step.name().unwrap_or_default(), step.class_name().unwrap_or_default());
    let shown = step.description().map(|text| text.get());
    let mut message = Message::new(Role::Assistant, number.to_string(), None);
    if class == "UserInputStep" || name == "User Input" {
        let typed = step.user_input().or_else(|| node.observation()?.user_input());
        message.role = Role::User;
        message.parts.extend(typed.map(|text| text.get()).or(shown).and_then(Part::text));
        message.parts.extend(List::each(node.context_used()).map(attachment));
    } else if let Some(error) = node.observation().and_then(|it| it.error()) {
        (message.status, message.error) = (Some(MessageStatus::Error), Some(error.into()));
    } else if step.hide() == Some(true) {
        return Ok(());
    } else if class == "MessageStep" || name == "Welcome to Continue" {
        message.role = Role::System;
        message.parts.extend(shown.and_then(|text| Part::context(text, Some(&name))));
    } else {
        message.parts.extend(shown.and_then(Part::text));
    }
    message.superseded = node.deleted() == Some(true);
    message.refs.extend(out.reference(node.json()));
    out.message(MAIN, message)
}
