//! Puts a response together from its entry, those of its tools, and the next history.

use super::{Mapper, Ran, history};
use crate::container::{Hashes, hash};
use crate::formats::support::Sink;
use crate::model::{Message, Part, Result, Role, ToolCall};

pub(super) fn calls(message: &Message) -> impl Iterator<Item = &ToolCall> {
    message.parts.iter().filter_map(|part| match part {
        Part::ToolCall(call) => Some(call),
        _ => None,
    })
}

/// The key that a response will have in a history.
pub(super) fn key_of(response: &Message) -> u64 {
    let said = calls(response).next().map_or_else(|| response.text(), |call| call.id.clone());
    history::key(Role::Assistant, &said)
}

/// Adds to a response what it lacks of another account of it.
fn complete(response: &mut Message, parts: impl IntoIterator<Item = Part>) {
    let has_reasoning = response.parts.iter().any(|it| matches!(it, Part::Reasoning { .. }));
    let (has_text, mut reasonings) = (response.parts.iter().any(|it| it.as_text().is_some()), 0);
    for part in parts {
        match part {
            Part::Reasoning { .. } if !has_reasoning => {
                response.parts.insert(reasonings, part);
                reasonings += 1;
            }
            Part::Reasoning { .. } => {}
            Part::Text { .. } if has_text => {}
            Part::ToolCall(new) => {
                let old = response.parts.iter_mut().find_map(|part| match part {
                    Part::ToolCall(old) if old.id == new.id => Some(old),
                    _ => None,
                });
                match old {
                    Some(old) => old.native_id = old.native_id.take().or(new.native_id),
                    None => response.parts.push(Part::ToolCall(new)),
                }
            }
            part => response.parts.push(part),
        }
    }
}

impl Mapper {
    /// Puts in what the entries of its tools add to a message from a history.
    pub(super) fn enrich(&mut self, message: &mut Message) {
        let own = |ran: &&Ran| calls(message).any(|call| call.id == ran.call.id);
        let told = self.waiting.iter().filter(own);
        let told: Vec<_> = told.map(|it| (it.reasoning.clone(), it.call.clone())).collect();
        for (reasoning, call) in told {
            complete(message, reasoning.into_iter().chain([Part::ToolCall(call)]));
        }
        let Some(Part::ToolResult(result)) = message.parts.first() else { return };
        match self.waiting.iter().position(|ran| ran.call.id == result.call_id) {
            Some(at) => *message = self.waiting.remove(at).result,
            None => drop(self.answered.insert(hash(&result.call_id))),
        }
    }

    /// Emits the response that a thread holds, as its `echo` in a history completes it, and the
    /// results that no history brings. `called` has the calls that the history does bring.
    pub(super) fn settle(
        &mut self,
        at: usize,
        echo: Option<(u64, Message)>,
        called: &Hashes,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let is_left = |ran: &mut Ran| ran.thread == at && !called.contains(&hash(&ran.call.id));
        let left: Vec<_> = self.waiting.extract_if(.., is_left).collect();
        let unasked = |ran: &Ran| Message {
            refs: ran.result.refs.clone(),
            ..Message::new(Role::Assistant, format!("{}/call", ran.result.id), None)
        };
        let Some(mut response) =
            self.threads[at].response.take().or_else(|| left.first().map(unasked))
        else {
            return Ok(());
        };
        let key = echo.map(|(key, echo)| {
            complete(&mut response, echo.parts);
            key
        });
        self.enrich(&mut response);
        let mut results = Vec::new();
        for Ran { call, reasoning, result, .. } in left {
            self.see(at, history::key(Role::Tool, &call.id));
            complete(&mut response, reasoning.into_iter().chain([Part::ToolCall(call)]));
            results.push(result);
        }
        self.see(at, key.unwrap_or_else(|| key_of(&response)));
        [response].into_iter().chain(results).try_for_each(|message| self.emit(at, message, out))
    }
}
