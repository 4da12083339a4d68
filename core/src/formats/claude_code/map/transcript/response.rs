//! Assistant lines. Those of one response make one message.

use super::snapshots::{self, Ids};
use super::{Line, Transcript, note_if_absent};
use crate::container::hash;
use crate::formats::anthropic::{self, Block, Content, ToolUse, map::push_parts};
use crate::formats::claude_code::Assistant;
use crate::formats::claude_code::map::lane::Waiting;
use crate::formats::claude_code::map::tree::Kind;
use crate::formats::support::{Sink, push_text};
use crate::model::{Cost, Detail, Message, MessageStatus, Part, Result, Role, ToolCategory};
use std::borrow::Cow;

/// The model name under which the client writes errors, filler, and the words of a reply that was
/// interrupted.
const SYNTHETIC: &str = "<synthetic>";
const FILLER: [&str; 2] = ["No response requested.", "(no content)"];

impl Transcript {
    pub(super) fn assistant(
        &mut self,
        assistant: Assistant<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(response) = assistant.message() else {
            note_if_absent(assistant.json(), "message");
            return Ok(());
        };
        self.tree.nodes[line.node as usize].kind = Kind::Reply;
        self.retract(assistant.supersedes_uuids());
        let id = response.id().filter(|id| !id.is_empty());
        let model = response.model();
        let synthetic = model.as_deref() == Some(SYNTHETIC);
        let failed = assistant.is_api_error_message() == Some(true);

        let waiting = Some(Waiting::Response(id.as_deref().map(hash)));
        let lane = &self.lanes[line.lane];
        let mut ids = self
            .has_snapshots
            .then(|| Ids::new([assistant.request_id().as_deref(), id.as_deref()]));
        let goes_on = match ids {
            Some(ids) => lane.ids.is_some_and(|earlier| earlier.matches(ids)),
            None => id.is_some() && lane.waiting == waiting,
        };
        if goes_on {
            ids = ids.zip(lane.ids).map(|(ids, earlier)| ids.or(earlier));
            self.join(line, out);
        } else {
            let mut message = Self::keyed(Role::Assistant, line, id.as_deref(), out);
            message.native_id = id.map(|id| out.spare.copy(&id));
            message.model = model.filter(|_| !synthetic).map(|model| out.spare.copy(&model));
            if !synthetic || failed {
                self.lanes[line.lane].command_starts_turn();
            }
            self.begin(message, waiting, line, out)?;
        }

        let lane = &mut self.lanes[line.lane];
        if let Some(ids) = ids {
            (lane.ids, lane.waiting) = (Some(ids), Some(Waiting::Response(ids.key())));
        }
        let usage = response.usage().filter(|_| !synthetic).map(|it| hash(it.json().raw()));
        let is_new = std::mem::replace(&mut lane.usage, usage) != usage;
        let Some(message) = lane.response() else { return Ok(()) };
        if !synthetic {
            let lacked_model = message.model.is_none();
            if lacked_model {
                message.model = response.model().map(Cow::into_owned);
            }
            if is_new || lacked_model || assistant.json().has("costUSD") {
                merge_usage(message, assistant, response);
            }
        }
        if failed {
            message.status = Some(MessageStatus::Error);
            message.error = response.content().map(Content::text);
            return Ok(());
        }
        if assistant.is_aborted_mid_stream() == Some(true) {
            message.status = Some(MessageStatus::Cancelled);
        } else if !synthetic && response.stop_reason().is_some() {
            message.status = Some(MessageStatus::Complete);
        }
        match response.content() {
            Some(content) if synthetic && FILLER.contains(&&*content.text()) => {
                message.parts.extend(Part::context(content.text(), Some("filler")));
            }
            Some(content) => self.content(content, line, out.cx.detail),
            None => {}
        }
        Ok(())
    }

    /// A line that is written again adds nothing, but its counts may have grown.
    pub(super) fn repeated(&mut self, assistant: Assistant<'_>) {
        let Some(response) = assistant.message() else { return };
        let Some(id) = response.id() else { return };
        let waiting = Some(Waiting::Response(Some(hash(&*id))));
        let ids = || Ids::new([assistant.request_id().as_deref(), Some(&id)]);
        let lane = self.lanes.iter_mut().find(|lane| {
            lane.waiting == waiting || lane.ids.is_some_and(|earlier| earlier.matches(ids()))
        });
        if let Some(message) = lane.and_then(|lane| lane.response())
            && response.model().as_deref() != Some(SYNTHETIC)
        {
            merge_usage(message, assistant, response);
        }
    }

    fn content(&mut self, content: Content<'_>, line: Line<'_>, detail: Detail) {
        let Some(Message { parts, .. }) = self.lanes[line.lane].response() else { return };
        let earlier = self.has_snapshots.then(|| std::mem::take(parts));
        if let Content::Text(text) = content {
            push_text(Some(text.get()), parts);
        }
        for block in content.blocks() {
            match block {
                Block::ToolUse(tool) if has_call(parts, tool) => {}
                Block::ToolUse(tool) => {
                    let before = parts.len();
                    push_parts(block, detail, parts);
                    match parts.get(before) {
                        Some(Part::ToolCall(call)) if call.category == ToolCategory::Agent => {
                            self.subagents.call(tool);
                        }
                        _ if detail == Detail::Full => self.edits.call(tool),
                        _ => {}
                    }
                }
                _ => push_parts(block, detail, parts),
            }
        }
        if let Some(earlier) = earlier {
            for part in std::mem::replace(parts, earlier) {
                snapshots::revise(parts, part);
            }
        }
    }
}

/// Whether an earlier line of the response has given this very call.
fn has_call(parts: &[Part], tool: ToolUse<'_>) -> bool {
    parts.iter().any(|part| match part {
        Part::ToolCall(call) => {
            tool.id().is_some_and(|id| id == call.id)
                && tool.input().is_some_and(|input| input.to_raw_json() == call.input)
        }
        _ => false,
    })
}

/// Each line of a response repeats its usage, and a count can grow from one to the next.
fn merge_usage(message: &mut Message, line: Assistant<'_>, response: anthropic::Message<'_>) {
    let Some(mut usage) = response.usage().and_then(anthropic::map::usage) else { return };
    if let Some(cost) = line.cost_usd() {
        // The builds that store a cost store the call's duration too.
        usage.tokens.costs.push(Cost::usd(cost));
        message.duration_ms = line.duration_ms().map(|ms| ms as u64).or(message.duration_ms);
    }
    if let Some(before) = message.usage.pop() {
        for (count, before) in usage.tokens.counts_mut().into_iter().zip(before.tokens.counts()) {
            *count = before.max(*count);
        }
        usage.model = before.model;
        usage.cache_write_1h = usage.cache_write_1h.max(before.cache_write_1h);
        usage.service_tier = usage.service_tier.or(before.service_tier);
        if usage.tokens.costs.is_empty() {
            usage.tokens.costs = before.tokens.costs;
        }
    }
    let [input, read, write, ..] = usage.tokens.counts();
    usage.context_tokens = [input, read, write].into_iter().flatten().reduce(u64::saturating_add);
    usage.model.clone_from(&message.model);
    message.usage.reserve_exact(1);
    message.usage.push(usage);
}
