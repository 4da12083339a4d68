//! A subagent has no record of its own: only its task, its calls, and its answer.

use super::{Answer, Results};
use crate::container::json::{Str, Text};
use crate::formats::copilot_chat::ToolData;
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::map::plan::Call;
use crate::formats::copilot_chat::map::{Output, tools};
use crate::model::{Chat, ChatKind, Detail, Message, Part, Result, Role};
use std::borrow::Cow;

/// At the summary level `task` and `answer` are left empty.
#[derive(Default)]
struct Facts {
    title: Option<String>,
    agent_name: Option<String>,
    model: Option<String>,
    task: Option<String>,
    answer: Option<String>,
}

impl Answer<'_, '_> {
    /// Emits the chat of the subagent that a call started. `result` is that call's, if it ended.
    pub(super) fn subagent(
        &mut self,
        index: usize,
        result: Option<&str>,
        results: &Results<'_>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let (plan, call) = (self.plan, &self.plan.calls[index]);
        let Facts { title, agent_name, model, task, answer } = self.facts(call, loader)?;
        let chat = Chat::new(ChatKind::Subagent, call.id.as_str());
        (self.emit)(Output::Enter(Chat { title, agent_name, ..chat }))?;
        let say = |this: &mut Self, role, what: &str, call: usize, part: Option<Part>| {
            let message = Message {
                parts: part.into_iter().collect(),
                model: if role == Role::Assistant { model.clone() } else { None },
                refs: std::mem::take(&mut this.refs),
                ..this.stamp.message(role, format_args!(":{what}:{}", call + 1), None)
            };
            (this.emit)(Output::Message(message))
        };
        if let Some(task) = task {
            say(self, Role::User, "task", index, Part::text(task))?;
        }
        for &child in &call.children {
            self.stamp.superseded |= plan.is_undone(plan.calls[child].position);
            let mapped = self.call(&plan.calls[child], loader)?;
            say(self, Role::Assistant, "call", child, Some(Part::ToolCall(mapped)))?;
            self.outcome(child, results, loader)?;
        }
        if let Some(result) = result {
            let text = Part::text(answer.as_deref().unwrap_or(result));
            say(self, Role::Assistant, "answer", index, text)?;
        }
        (self.emit)(Output::Leave)
    }

    /// From the call's part, and what that lacks from its arguments.
    fn facts(&self, call: &Call, loader: &mut Loader<'_>) -> Result<Facts> {
        let decode = |text: Text<'_>| match self.detail {
            Detail::Summary => String::new(),
            _ => text.get().into_owned(),
        };
        let shown = self.plan.invocation(call, loader, |part| {
            let ToolData::Subagent(data) = part.data()? else { return None };
            Some(Facts {
                title: data.description().map(Cow::into_owned),
                agent_name: data.agent_name().map(Cow::into_owned),
                model: data.model_name().map(Cow::into_owned),
                task: data.prompt().map(decode),
                answer: data.result().map(decode),
            })
        })?;
        let mut facts = shown.unwrap_or_default();
        if (facts.title.is_none() || facts.task.is_none())
            && let Some(arguments) = self.plan.round_call(call, loader, tools::arguments)?
        {
            let arguments = arguments.root();
            let name = |key| arguments.peek::<Str<'_>>(key).map(Cow::into_owned);
            let task = || arguments.peek("prompt").or_else(|| arguments.peek("query"));
            facts.title = facts.title.or_else(|| name("description"));
            facts.agent_name = facts.agent_name.or_else(|| name("agentName"));
            facts.task = facts.task.or_else(|| task().map(decode));
        }
        Ok(facts)
    }
}
