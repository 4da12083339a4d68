//! A call, and the message with its result and edits.

use super::{Answer, Results};
use crate::container::hash;
use crate::container::json::Json;
use crate::formats::copilot_chat::loader::{Loader, typed};
use crate::formats::copilot_chat::map::plan::Call;
use crate::formats::copilot_chat::map::tools::{self, Outcome};
use crate::formats::copilot_chat::map::{Output, edits};
use crate::formats::support;
use crate::model::{Detail, Message, Part, RawJson, Result, Role, ToolCall, ToolCategory};

impl Answer<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, loader: &mut Loader<'_>) -> Result<ToolCall> {
        let mut mapped = match self.detail {
            // Only the id matters: it must take the same suffix as at the other levels.
            Detail::Summary => ToolCall::new(&*call.id, "", ToolCategory::Other, RawJson::null()),
            _ => self.whole_call(call, loader)?,
        };
        if call.is_subagent {
            mapped.category = ToolCategory::Agent;
        }
        Ok(mapped)
    }

    fn whole_call(&mut self, call: &Call, loader: &mut Loader<'_>) -> Result<ToolCall> {
        let (mut reference, mut server) = (None, None);
        let mut input = self.plan.round_call(call, loader, |entry| {
            reference = entry.json().reference();
            entry.arguments().map(Json::to_arguments)
        })?;
        self.plan.invocation(call, loader, |part| {
            input = input.take().or_else(|| tools::input(part));
            reference = reference.take().or_else(|| part.json().reference());
            server = tools::mcp_server(part);
            Some(())
        })?;
        self.refs.extend(reference);
        let input = input.unwrap_or_else(RawJson::null);
        let mut mapped = support::tools::call(&*call.id, &call.name, input);
        mapped.native_id =
            call.entry.as_ref().map(|entry| &entry.full_id).filter(|id| **id != call.id).cloned();
        if server.is_some() {
            (mapped.mcp_server, mapped.category) = (server, ToolCategory::Mcp);
        }
        Ok(mapped)
    }

    /// Emits what came of a call: its subagent's chat, then its result and edits.
    pub(super) fn outcome(
        &mut self,
        index: usize,
        results: &Results<'_>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let (plan, call) = (self.plan, &self.plan.calls[index]);
        let has_result = plan.has_result(call);
        // The stop lies between a call and its edit, so the call stands and the edit is undone.
        self.stamp.superseded |= call.edits.iter().any(|part| plan.is_undone(*part));
        let mut message =
            self.stamp.message(Role::Tool, format_args!(":result:{}", index + 1), None);
        let mut outcome = Outcome::default();
        // A subagent's result is also the text of its answer.
        if self.detail >= if call.is_subagent { Detail::Text } else { Detail::Full } {
            if let Some(stored) = call.entry.as_ref().and_then(|it| results.get(&hash(&it.full_id)))
            {
                loader.look(*stored, |json| {
                    message.refs.extend(json.reference());
                    typed(json).map(|stored| outcome.told(stored))
                })?;
            }
            plan.invocation(call, loader, |part| {
                message.refs.extend(part.json().reference());
                outcome.shown(part);
                Some(())
            })?;
        }
        if call.is_subagent && !plan.is_unrun(call) {
            self.subagent(index, has_result.then_some(&outcome.result.text), results, loader)?;
        }
        if !has_result && call.edits.is_empty() {
            return Ok(());
        }
        if self.detail == Detail::Full {
            outcome.result.call_id.clone_from(&call.id);
            message.parts.extend(has_result.then_some(Part::ToolResult(outcome.result)));
            message.parts.extend(outcome.attachments);
            self.add_edits(call, &mut message, loader)?;
        }
        (self.emit)(Output::Message(message))
    }

    fn add_edits(&self, call: &Call, message: &mut Message, loader: &mut Loader<'_>) -> Result<()> {
        if call.edits.is_empty() {
            return Ok(());
        }
        let arguments = self.plan.round_call(call, loader, tools::arguments)?;
        for &part in &call.edits {
            let found = loader.look(self.plan.parts[part], |json| {
                message.refs.extend(json.reference());
                typed(json).map(edits::of)
            })?;
            for mut edit in found.into_iter().flatten() {
                edit.call_id = Some(call.id.clone());
                edits::complete(&mut edit, &call.name, arguments.as_ref().map(|it| it.root()));
                message.parts.push(Part::FileEdit(edit));
            }
        }
        Ok(())
    }
}
