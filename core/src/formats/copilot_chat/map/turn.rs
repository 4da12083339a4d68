//! One request, from its prompt to its last message.

use super::plan::{self, Plan};
use super::{Output, answer::Answer, ending, prompt, real};
use crate::container::json::Shape;
use crate::formats::copilot_chat::Request;
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::stored::{REQUEST, Turn};
use crate::formats::support::origin_key;
use crate::model::{Detail, Message, Result, Role, Timestamp};

/// What all messages of a turn share.
pub(super) struct Stamp {
    pub id: String,
    origin: Option<String>,
    pub time: Option<Timestamp>,
    pub model: Option<String>,
    /// Set from the point at which the turn was undone.
    pub superseded: bool,
}

impl Stamp {
    pub(super) fn message(&self, role: Role, suffix: &str, time: Option<Timestamp>) -> Message {
        let mut message = Message::new(role, [&self.id, suffix].concat(), time);
        message.origin_key = self.origin.as_ref().map(|origin| [origin, suffix].concat());
        message.model = self.model.clone().filter(|_| role == Role::Assistant);
        message.superseded = self.superseded;
        message
    }

    /// For the message that holds the usage, which a copy of the turn must know at any length.
    pub(super) fn end_key(&self) -> Option<String> {
        self.origin.as_ref().map(|origin| format!("{origin}:end"))
    }
}

/// Maps the last of `turns`.
pub(super) fn map(
    turns: &[Turn<'_>],
    detail: Detail,
    loader: &mut Loader<'_>,
    emit: &mut dyn FnMut(Output) -> Result<()>,
) -> Result<()> {
    let Some((turn, earlier)) = turns.split_last() else { return Ok(()) };
    loader.load(turn.outline, &REQUEST, |loader, json| {
        let Some(request) = json.expect::<Request<'_>>("a request") else { return Ok(()) };
        // Pressing Continue runs the calls that the turn before had to leave.
        let before = earlier
            .iter()
            .rfind(|before| turn.removed || !before.removed)
            .filter(|_| json.has("confirmation"));
        let carried = before.map(|before| {
            loader.load(before.outline, &REQUEST, |loader, json| plan::unrun(json.into(), loader))
        });
        let plan = Plan::new(request, carried.transpose()?.flatten().unwrap_or_default(), loader)?;

        let (id, time) =
            (request.request_id().or(request.provider_request_id()), real(request.timestamp()));
        let undone = request.should_be_removed_on_send().is_some() && plan.undo_stop.is_none();
        let by_position =
            || format!("{}-{}", if turn.removed { "removed" } else { "request" }, turn.position);
        let stamp = Stamp {
            origin: id.as_deref().and_then(|id| origin_key(id, time)),
            id: id.map_or_else(by_position, Into::into),
            time,
            model: ending::model(request, &plan),
            superseded: turn.removed || undone || request.is_hidden() == Some(true),
        };
        let version = request.agent().and_then(|agent| agent.extension_version());
        version.map(|version| emit(Output::ExtensionVersion(version.into()))).transpose()?;
        plan.terminal_cwd.clone().map(|cwd| emit(Output::TerminalCwd(cwd))).transpose()?;
        if let Some(message) = prompt::message(request, &stamp, detail, loader)? {
            emit(Output::Message(message))?;
        }
        let results =
            plan::metadata(request).and_then(|metadata| metadata.json().get("toolCallResults"));
        let mut answer = Answer::new(request, &plan, stamp, detail, results.is_some(), emit);
        let mapped = match results.filter(|_| {
            detail == Detail::Full
                || (detail == Detail::Text && plan.calls.iter().any(|call| call.is_subagent))
        }) {
            Some(results) => loader
                .with(results, &Shape::List, |loader, results| answer.map(Some(results), loader))?,
            None => None,
        };
        mapped.map_or_else(|| answer.map(None, loader), Ok)
    })?;
    let diagnostics = std::mem::take(&mut loader.diagnostics);
    if diagnostics.is_empty() { Ok(()) } else { emit(Output::Diagnostics(diagnostics)) }
}
