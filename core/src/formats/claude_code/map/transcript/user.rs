//! User lines: prompts, tool results, compaction summaries, and text sent in the person's name.

use super::{Line, MAIN_LANE, Transcript, note_if_absent};
use crate::container::hash;
use crate::formats::anthropic::{Block, Content, map::push_parts};
use crate::formats::claude_code::User;
use crate::formats::claude_code::map::lane::Waiting;
use crate::formats::claude_code::map::prompt::{Prompt, Signal};
use crate::formats::claude_code::map::tree::Kind;
use crate::formats::support::Sink;
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role};
use std::borrow::Cow;

impl Transcript {
    pub(super) fn user(
        &mut self,
        user: User<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(message) = user.message() else {
            note_if_absent(user.json(), "message");
            return Ok(());
        };
        let Some(content) = message.content() else {
            note_if_absent(message.json(), "content");
            return Ok(());
        };
        let has_results = content.blocks().any(is_result);
        if has_results {
            self.results(user, content, line, out)?;
            if content.blocks().all(is_result) {
                return Ok(());
            }
        } else if user.is_compact_summary() == Some(true) {
            return self.summary(content, line, out);
        }

        let prompt = Prompt::new(content, self.sender(user, line).as_deref(), out.cx.detail);
        // Words beside a result go on with the turn, so they cannot start a branch.
        if prompt.by_person && !has_results {
            return self.prompt(prompt, line, out);
        }
        self.heed(prompt.signal, line, out)?;
        self.push(
            Message { parts: prompt.parts, ..Self::message(Role::User, line, out) },
            line,
            out,
        )
    }

    /// Who is behind a line, if it is marked as not the person's.
    fn sender<'r>(&self, user: User<'r>, line: Line<'_>) -> Option<Cow<'r, str>> {
        let origin = user.origin().and_then(|origin| origin.kind());
        origin.filter(|kind| kind != "human").or_else(|| {
            let by_client = user.is_meta() == Some(true)
                || user.prompt_source().is_some_and(|source| source == "system")
                || line.uuid.is_some_and(|uuid| self.queued.contains(&hash(uuid.undecoded())));
            by_client.then_some(Prompt::META.into())
        })
    }

    fn prompt(&mut self, prompt: Prompt, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let main = line.lane == MAIN_LANE;
        let node = &mut self.tree.nodes[line.node as usize];
        node.kind = Kind::Prompt;
        if line.root && main {
            // The first prompt was edited.
            (node.parent, node.message) = (None, None);
        }
        self.header.envelope(line.envelope, main, out);
        if prompt.signal == Signal::Interruption {
            self.heed(prompt.signal, line, out)?;
        }
        let waiting = self.lanes[line.lane].wait_for_command(prompt.command());
        let message = Message { parts: prompt.parts, ..Self::message(Role::User, line, out) };
        self.begin(message, waiting, line, out)?;
        if prompt.signal == Signal::LocalOutput {
            self.heed(prompt.signal, line, out)?;
        }
        Ok(())
    }

    /// Applies what an injected line tells about the response or command before it.
    fn heed(&mut self, signal: Signal, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let lane = &mut self.lanes[line.lane];
        match signal {
            Signal::None => lane.command_expanded(out),
            Signal::Interruption => {
                if let Some(response) = lane.response() {
                    response.status.get_or_insert(MessageStatus::Cancelled);
                }
                lane.command_expanded(out)
            }
            Signal::LocalOutput => lane.command_printed(out),
            Signal::Caveat => {
                lane.after_caveat = true;
                lane.drop_command(out)
            }
            Signal::Notification => lane.drop_command(out),
        }
    }

    fn results(
        &mut self,
        user: User<'_>,
        content: Content<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut message = Self::message(Role::Tool, line, out);
        if out.wants(Detail::Full) {
            for block in content.blocks().filter(|block| is_result(*block)) {
                push_parts(block, Detail::Full, &mut message.parts);
            }
            self.edits.results(user, &mut message.parts);
        }
        self.subagents.result(user, content);
        self.lanes[line.lane].drop_command(out)?;
        self.push(message, line, out)
    }

    /// A summary makes one message with the boundary before it.
    fn summary(&mut self, content: Content<'_>, line: Line<'_>, out: &mut Sink<'_>) -> Result<()> {
        let parts = vec![Part::compaction(out.wants(Detail::Full).then(|| content.text()))];
        if self.lanes[line.lane].waiting == Some(Waiting::Summary)
            && let Some(boundary) = self.join(line, out)
        {
            boundary.parts = parts;
            return self.lanes[line.lane].flush(out);
        }
        self.tree.nodes[line.node as usize].kind = Kind::Reply;
        self.begin(Message { parts, ..Self::message(Role::System, line, out) }, None, line, out)
    }
}

fn is_result(block: Block<'_>) -> bool {
    matches!(block, Block::ToolResult(_))
}
