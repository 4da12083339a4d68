//! Content blocks to parts.

use super::schema::{Block, Item, Output, Request, Response};
use crate::container::json::{Json, List, Str};
use crate::container::{Hashes, hash};
use crate::formats::support::{Sink, edits, media, tools};
use crate::model::{
    Attachment, ChatParent, Detail, FileEdit, Message, MessageStatus, Part, RawJson, Role,
    ToolCall, ToolCategory, ToolResult, ToolStatus,
};

/// The extensions that are part of Goose. Any other is an MCP server.
#[rustfmt::skip]
const BUILT_IN: [&str; 12] = [
    "analyze", "chatrecall", "code_execution", "developer", "dynamic_task", "extensionmanager",
    "platform", "router", "skills", "subagent", "summon", "todo",
];

#[derive(Clone, Default)]
pub(super) struct Tools {
    /// The calls that started subagents, by the subagents' ids.
    pub spawns: Vec<(String, ChatParent)>,
    /// The ids of commands that have no answer yet.
    commands: Hashes,
}

/// All prose of a message.
pub(super) fn text(content: Option<List<'_, Block<'_>>>) -> String {
    let texts = List::each(content).filter_map(|block| match block {
        Block::Text(item) if is_for(item, "user") => item.text(),
        _ => None,
    });
    texts.map(|text| text.get()).collect::<Vec<_>>().join("\n")
}

fn is_for(item: Item<'_>, reader: &str) -> bool {
    let audience = item.annotations().and_then(|it| it.audience());
    audience.is_none_or(|audience| audience.iter().any(|name| name == reader))
}

fn attachment(item: Item<'_>) -> Option<Part> {
    let stored = media::from_base64(item.data()?, item.mime_type());
    Some(Part::Attachment(Attachment { name: item.name().map(Into::into), ..stored }))
}

impl Tools {
    pub(super) fn block(
        &mut self,
        block: Block<'_>,
        message: &mut Message,
        out: &mut Sink<'_>,
    ) -> Option<()> {
        let (is_said, is_full) = (out.wants(Detail::Text), out.wants(Detail::Full));
        let part = match block {
            Block::Text(item) if is_said || message.role == Role::User => {
                let text = item.text()?.get();
                match (message.role, message.parts.last_mut()) {
                    _ if !is_for(item, "user") => Part::context(text, None)?,
                    // A streamed response may be stored in its pieces.
                    (Role::Assistant, Some(Part::Text { text: before })) => {
                        *before += &text;
                        return None;
                    }
                    (Role::User | Role::Assistant, _) => Part::text(text)?,
                    _ => Part::context(text, None)?,
                }
            }
            Block::Thinking(it) if is_said => Part::reasoning(it.thinking().or(it.text())?.get())?,
            Block::Media(item) if is_full => attachment(item)?,
            Block::Request(request) => Part::ToolCall(self.call(request, out)?),
            Block::Response(response) => return self.result(response, &mut message.parts, out),
            Block::Notice(it) if is_full => Part::context(it.msg()?.get(), block.tag().as_deref())?,
            Block::Compacted(_) => Part::compaction(None::<&str>),
            Block::Action(json) if is_full => json.to_other(block.tag()?),
            Block::Error(failure) => {
                message.status = Some(MessageStatus::Error);
                message.error = failure.message().map(Into::into);
                return None;
            }
            Block::Unknown(json) => json.to_other(block.note_unknown()),
            _ => return None,
        };
        message.parts.push(part);
        Some(())
    }

    /// A call that Goose could not parse has no name, and its answer says why.
    fn call(&mut self, request: Request<'_>, out: &mut Sink<'_>) -> Option<ToolCall> {
        let stored = request.tool_call().and_then(|call| call.value());
        let name = stored.and_then(|call| call.name()).unwrap_or_default();
        let arguments = stored.and_then(|call| call.arguments());
        let argument = |key| arguments?.peek::<Str<'_>>(key);
        let (extension, tool) = name.split_once("__").unwrap_or(("developer", &name));
        let server = (!BUILT_IN.contains(&extension)).then(|| extension.to_owned());
        let category = match (extension, tool) {
            _ if server.is_some() => ToolCategory::Mcp,
            ("subagent", _) | (_, "delegate") => ToolCategory::Agent,
            (_, "text_editor") if argument("command").is_some_and(|it| it == "view") => {
                ToolCategory::Read
            }
            (_, "text_editor") => ToolCategory::Edit,
            ("developer", tool) => tools::category(tool),
            _ => ToolCategory::Other,
        };
        if !tools::is_kept(out.cx.detail, category, request.id().as_deref()) {
            return None;
        }
        let input = arguments.map_or_else(RawJson::null, Json::to_raw_json);
        let call = ToolCall::new(request.id().unwrap_or_default(), &*name, category, input);
        if out.wants(Detail::Full) && category == ToolCategory::Edit {
            let [old, new] = ["before", "after"].map(|key| argument(key).map(String::from));
            let complete = |it: FileEdit| FileEdit {
                old: it.old.or(old.clone()),
                new: it.new.or(new.clone()),
                ..it
            };
            let edits = edits::of_call(&call, out.header.cwd.as_deref());
            out.expect_edits(&call.id, edits.into_iter().map(complete).collect());
        } else if out.wants(Detail::Full) && category == ToolCategory::Shell {
            self.commands.insert(hash(&call.id));
        }
        Some(ToolCall { mcp_server: server, ..call })
    }

    fn result(
        &mut self,
        response: Response<'_>,
        parts: &mut Vec<Part>,
        out: &Sink<'_>,
    ) -> Option<()> {
        let (id, outcome) = (response.id().unwrap_or_default(), response.tool_result()?);
        let (items, whole) = match outcome.value() {
            Some(Output::Result(result)) => (result.content(), Some(result)),
            Some(Output::Content(items)) => (Some(items), None),
            None => (None, None),
        };
        if let Some(child) = whole.and_then(|it| it.meta()?.subagent_session_id()) {
            let call = out.spawned_by(Some(&id));
            self.spawns.extend(call.tool_call_id.is_some().then(|| (child.into(), call)));
        }
        out.wants(Detail::Full).then_some(())?;

        // The same output may be there twice, for the model and for the person.
        let has_own = List::each(items).any(|item| is_for(item, "assistant"));
        let items = List::each(items).filter(|item| !has_own || is_for(*item, "assistant"));
        let texts = items.clone().filter_map(|item| item.resource().unwrap_or(item).text());
        let text = texts.chain(outcome.error()).map(|it| it.get()).collect::<Vec<_>>().join("\n");
        let failed = outcome.status().is_some_and(|status| status == "error")
            || whole.and_then(|it| it.is_error()) == Some(true);
        let mut result = ToolResult::new(&*id, text, Some(failed));
        let is_command = self.commands.remove(&hash(&*id));
        if result.text.starts_with("The user has declined to run this tool") {
            result.status = Some(ToolStatus::Denied);
        } else if is_command {
            let last = result.text.lines().next_back().filter(|_| failed).unwrap_or_default();
            let told =
                last.strip_prefix("Command exited with code ").and_then(|it| it.parse().ok());
            let code = whole.and_then(|it| it.structured_content()?.peek("exit_code")).or(told);
            result.exited(code);
        }
        parts.push(Part::ToolResult(result));
        parts.extend(items.filter_map(attachment));
        Some(())
    }
}
