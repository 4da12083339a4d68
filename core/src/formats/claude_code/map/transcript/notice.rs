//! Attachment and system lines: what the client adds between the messages.

use super::{Line, Transcript, note_if_absent};
use crate::container::hash;
use crate::container::json::{Json, List, Str};
use crate::formats::anthropic::Content;
use crate::formats::claude_code::map::lane::Waiting;
use crate::formats::claude_code::map::prompt::Prompt;
use crate::formats::claude_code::map::tree::Kind;
use crate::formats::claude_code::{Attachment, AttachmentLine, System};
use crate::formats::support::Sink;
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role};
use std::borrow::Cow;

const QUEUED: &str = "queued_command";

impl Transcript {
    pub(super) fn attachment(
        &mut self,
        record: AttachmentLine<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(attachment) = record.attachment() else {
            note_if_absent(record.json(), "attachment");
            return Ok(());
        };
        let kind = attachment.kind().unwrap_or("attachment".into());
        if kind == QUEUED
            && let Some(content) = attachment.prompt()
        {
            return self.queued_command(attachment, content, line, out);
        }
        let mut message = Self::message(Role::System, line, out);
        if out.wants(Detail::Full) {
            message.parts = attachment_parts(record, attachment, &kind);
        }
        self.push(message, line, out)
    }

    /// Words typed during a turn, or a task's notice. A user line may hold the same words, before
    /// or after it, and then the first of the two is the prompt.
    fn queued_command(
        &mut self,
        attachment: Attachment<'_>,
        content: Content<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let source = attachment.source_uuid().map(|uuid| hash(uuid.undecoded()));
        let given = source.and_then(|uuid| self.tree.find(uuid)).is_some_and(|at| at != line.node);
        let origin = attachment.origin().and_then(|origin| origin.kind());
        let typed = !given
            && attachment.command_mode().is_none_or(|mode| mode == "prompt")
            && origin.is_none_or(|kind| kind == "human")
            && attachment.is_meta() != Some(true);
        if typed {
            self.queued.extend(source);
        }
        let parts = Prompt::new(content, (!typed).then_some(QUEUED), out.cx.detail).parts;
        self.push(Message { parts, ..Self::message(Role::User, line, out) }, line, out)
    }

    pub(super) fn system(
        &mut self,
        system: System<'_>,
        line: Line<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.retract(system.retracted_message_uuids());
        let subtype = system.subtype().unwrap_or("system".into());
        let mut message = Self::message(Role::System, line, out);
        match (&*subtype, system.content()) {
            ("compact_boundary", _) => {
                self.tree.nodes[line.node as usize].kind = Kind::Reply;
                message.parts.push(Part::Compaction { summary: None });
                return self.begin(message, Some(Waiting::Summary), line, out);
            }
            ("turn_duration", _) => {
                if let Some(response) = self.lanes[line.lane].response() {
                    response.duration_ms =
                        system.duration_ms().map(|ms| ms as u64).or(response.duration_ms);
                }
                return Ok(());
            }
            ("stop_hook_summary" | "session_start", _) => return Ok(()),
            ("api_error" | "error", _) => {
                message.status = Some(MessageStatus::Error);
                message.error = system.error().and_then(error_text);
            }
            (_, Some(text)) => message.parts.extend(Part::context(text.get(), Some(&subtype))),
            (_, None) => {
                let kind = system.json().note_unknown("notice", "subtype");
                message.parts.push(system.json().to_other(kind));
            }
        }
        if subtype == "local_command" {
            self.lanes[line.lane].drop_command(out)?;
        }
        self.push(message, line, out)
    }
}

/// The text that the model got, else the attachment's own text, else all of it raw.
fn attachment_parts(
    record: AttachmentLine<'_>,
    attachment: Attachment<'_>,
    kind: &str,
) -> Vec<Part> {
    let rendered = List::each(record.rendered()).filter_map(|message| message.content());
    let mut parts: Vec<_> =
        rendered.filter_map(|content| Part::context(content.text(), Some(kind))).collect();
    if parts.is_empty() {
        let own = attachment.content().or(attachment.text()).or(attachment.snippet());
        let context = own.and_then(Json::as_str).and_then(|text| Part::context(text, Some(kind)));
        parts.push(context.unwrap_or_else(|| attachment.json().to_other(kind)));
    }
    parts
}

/// The message lies at some depth of nested `error` members.
fn error_text(error: Json<'_>) -> Option<String> {
    let mut nested = std::iter::successors(Some(error), |json| json.get("error"));
    nested
        .find_map(|json| json.as_str().or_else(|| json.peek::<Str<'_>>("message")))
        .map(Cow::into_owned)
}
