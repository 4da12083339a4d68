//! One request, from its prompt to its last message.

use super::join::Entry;
use super::plan::{self, Plan};
use super::{Output, answer::Answer, ending, prompt, real};
use crate::container::json::Shape;
use crate::formats::copilot_chat::Request;
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::stored::{REQUEST, Turn};
use crate::formats::support::origin_key;
use crate::model::{Detail, Message, Result, Role, Timestamp};
use std::fmt::{Display, Write};

/// What all messages of a turn share.
pub(super) struct Stamp {
    pub id: String,
    origin: Option<String>,
    pub time: Option<Timestamp>,
    /// When the next turn began, if this one never ended.
    pub abandoned_at: Option<Timestamp>,
    pub model: Option<String>,
    /// Set from the point at which the turn was undone.
    pub superseded: bool,
}

impl Stamp {
    pub(super) fn message(
        &self,
        role: Role,
        suffix: impl Display,
        time: Option<Timestamp>,
    ) -> Message {
        let mut id = String::with_capacity(self.id.len() + 16);
        id.push_str(&self.id);
        // Writing to a `String` cannot fail.
        write!(id, "{suffix}").ok();
        let origin_key = self.origin.as_ref().map(|origin| [origin, &id[self.id.len()..]].concat());
        let mut message = Message { origin_key, ..Message::new(role, id, time) };
        if role == Role::Assistant {
            message.model.clone_from(&self.model);
        }
        message.superseded = self.superseded;
        message
    }

    /// For the message that holds the usage, which a copy of the turn must know at any length.
    pub(super) fn end_key(&self) -> Option<String> {
        self.origin.as_ref().map(|origin| format!("{origin}:end"))
    }
}

pub(super) fn map(
    turns: &[Turn<'_>],
    index: usize,
    detail: Detail,
    loader: &mut Loader<'_>,
    emit: &mut dyn FnMut(Output) -> Result<()>,
) -> Result<()> {
    let (turn, earlier) = (&turns[index], &turns[..index]);
    loader.load(turn.outline, &REQUEST, |loader, json| {
        let Some(request) = json.expect::<Request<'_>>("a request") else { return Ok(()) };
        let carried = carried(request, turn, earlier, loader)?;
        let mut plan = Plan::new(request, carried, detail, loader)?;

        let (id, time) =
            (request.request_id().or(request.provider_request_id()), real(request.timestamp()));
        let undone = request.should_be_removed_on_send().is_some() && plan.undo_stop.is_none();
        let by_position =
            || format!("{}-{}", if turn.removed { "removed" } else { "request" }, turn.position);
        let stamp = Stamp {
            origin: id.as_deref().and_then(|id| origin_key(id, time)),
            id: id.map_or_else(by_position, Into::into),
            time,
            abandoned_at: abandoned_at(request, turns.get(index + 1), loader)?,
            model: ending::model(request, &plan, loader)?,
            superseded: turn.removed || undone || request.is_hidden() == Some(true),
        };
        if ending::is_running(request) {
            emit(Output::Running)?;
        }
        if let Some(version) = request.agent().and_then(|agent| agent.extension_version()) {
            emit(Output::ExtensionVersion(version.into()))?;
        }
        if let Some(cwd) = plan.terminal_cwd.take() {
            emit(Output::TerminalCwd(cwd))?;
        }
        if let Some(message) = prompt::message(request, &stamp, detail, loader)? {
            emit(Output::Message(message))?;
        }
        let wants_results = match detail {
            Detail::Full => true,
            Detail::Text => plan.calls.iter().any(|call| call.is_subagent),
            Detail::Summary => false,
        };
        let mut answer = Answer::new(request, &plan, stamp, detail, emit);
        let mapped = match plan.results.filter(|_| wants_results) {
            Some(results) => loader
                .with(results, &Shape::List, |loader, results| answer.map(Some(results), loader))?,
            None => None,
        };
        // Results that are damaged cost only themselves.
        mapped.map_or_else(|| answer.map(None, loader), Ok)
    })?;
    let diagnostics = std::mem::take(&mut loader.diagnostics);
    if diagnostics.is_empty() { Ok(()) } else { emit(Output::Diagnostics(diagnostics)) }
}

/// Pressing Continue runs the calls that the turn before had to leave.
fn carried(
    request: Request<'_>,
    turn: &Turn<'_>,
    earlier: &[Turn<'_>],
    loader: &mut Loader<'_>,
) -> Result<Vec<Entry>> {
    if request.confirmation().is_none() {
        return Ok(Vec::new());
    }
    // A turn that stands never continues a removed one.
    let is_before = |before: &&Turn<'_>| turn.removed || !before.removed;
    let Some(before) = earlier.iter().rfind(is_before) else { return Ok(Vec::new()) };
    let unrun = neighbour(before, loader, plan::unrun)?;
    Ok(unrun.unwrap_or_default())
}

/// A crash or a retry leaves a turn in progress for good.
fn abandoned_at(
    request: Request<'_>,
    next: Option<&Turn<'_>>,
    loader: &mut Loader<'_>,
) -> Result<Option<Timestamp>> {
    let Some(next) = next.filter(|_| ending::is_running(request)) else { return Ok(None) };
    Ok(neighbour(next, loader, |next, _| Ok(real(next.timestamp())))?.flatten())
}

/// Runs `work` on another turn, which reports its own faults.
fn neighbour<R>(
    turn: &Turn<'_>,
    loader: &mut Loader<'_>,
    work: impl FnOnce(Request<'_>, &mut Loader<'_>) -> Result<R>,
) -> Result<Option<R>> {
    let reported = loader.diagnostics.len();
    let outcome =
        loader.load_abridged(turn.outline, &REQUEST, |loader, json| work(json.into(), loader));
    loader.diagnostics.truncate(reported);
    outcome
}
