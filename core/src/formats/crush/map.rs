//! Rows to messages.

use super::database::{Blocks, MESSAGES};
use super::schema::{Answer, Block, Call, Finish, MessageRow, Metadata, SessionRow};
use crate::container::json::{Document, List};
use crate::container::sqlite::{Database, Row};
use crate::formats::support::{ChatNo, MAIN, Member, Sink, edits, media, paths, tools};
use crate::model::{
    Attachment, Chat, ChatKind, ChatParent, Cost, Detail, EditOp, FileEdit, Message, MessageStatus,
    Part, RawJson, Result, Role, Tokens, ToolCall, ToolCategory, ToolResult, ToolStatus, Usage,
    UsageScope,
};
use std::collections::HashMap;

/// How the prompts start that Crush sends in the person's place.
const INJECTED: [(&str, &str); 4] = [
    ("The previous session was interrupted because it got too long", "resume"),
    ("Analyze this codebase and create/update **", "initialize"),
    ("Please analyze this codebase and create a **CRUSH.md** file containing:", "initialize"),
    ("Please analyze this codebase and create a CRUSH.md file containing:", "initialize"),
];

/// A tool's row without its output.
const LEAN: &[&str] = &["rowid", "role", "created_at"];

#[derive(Default)]
struct Mapper {
    /// The calls that start subagents, by each id that the subagent may have.
    spawns: HashMap<String, ChatParent>,
    /// The calls without an answer yet, and their edits. An old answer does not name its tool.
    open: HashMap<String, (ToolCategory, Vec<FileEdit>)>,
}

pub(super) fn session(
    database: &Database,
    family: &[Member<'_>],
    out: &mut Sink<'_>,
) -> Result<()> {
    out.source_database(database);
    let (mut mapper, mut chats, mut cost) = (Mapper::default(), Vec::new(), 0.0);
    for member in family {
        let text = |column| member.row.and_then(|row| row.text(column));
        let title = text("title").filter(|it| !matches!(&**it, "New Session" | "Untitled Session"));
        let title = title.map(String::from);
        // A parent's cost has that of its subagents in it.
        if let Some(row) =
            member.row.filter(|_| member.parent.is_none_or(|it| family[it].row.is_none()))
        {
            out.row::<SessionRow, _>(row, |out, row| {
                cost += row.cost().unwrap_or(0.0);
                out.header.created_at = out.header.created_at.or(row.created_at());
                out.header.updated_at = out.header.updated_at.max(row.updated_at());
                Ok(())
            })?;
        }
        let mut rows =
            member.messages(database, &MESSAGES, (!out.wants(Detail::Full)).then_some(LEAN))?;
        // Ids are random, and seconds tie.
        rows.sort_by_cached_key(|row| (row.integer("created_at"), row.integer("rowid")));
        let is_errand = member.id.starts_with("title-");
        let chat = match member.parent {
            None => {
                out.header.title = title;
                MAIN
            }
            Some(_) if is_errand && rows.is_empty() => MAIN,
            Some(parent) => {
                let kind = if is_errand { ChatKind::Side } else { ChatKind::Subagent };
                let chat = Chat { title, ..Chat::new(kind, member.id) };
                out.chat_under(chats[parent], mapper.spawns.remove(member.id), chat)?
            }
        };
        chats.push(chat);
        let summary = text("summary_message_id");
        rows.into_iter().try_for_each(|row| mapper.row(row, summary.as_deref(), chat, out))?;
    }
    if cost > 0.0 {
        let tokens = Tokens { costs: vec![Cost::usd(cost)], ..Tokens::default() };
        let usage = vec![Usage::new(UsageScope::Run, tokens)];
        let message = Message::new(Role::System, "cost", out.header.updated_at);
        out.message(MAIN, Message { usage, ..message })?;
    }
    Ok(())
}

impl Mapper {
    fn row(
        &mut self,
        mut row: Row,
        summary: Option<&str>,
        chat: ChatNo,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        // With the parts moved out, the record is small.
        let parts = row.json("parts")?;
        let header = out.row::<MessageRow, _>(&row, |_, row| Ok(header(row, summary)))?;
        let Some((mut message, is_summary)) = header.flatten() else { return Ok(()) };
        match parts {
            Ok(Some(parts)) => drop(out.decoded::<Blocks, _>(parts.root(), |out, blocks| {
                message.refs.extend(out.reference(blocks.json()));
                for block in blocks.iter() {
                    self.block(block, &mut message, out);
                }
                Ok(())
            })?),
            Ok(None) => {}
            Err(damage) => out.report([damage]),
        }
        if is_summary {
            message.parts = vec![Part::compaction(Some(message.text()))];
            message.role = Role::System;
        }
        let spawns = message.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) if call.category == ToolCategory::Agent => Some(call.id.clone()),
            _ => None,
        });
        let spawns: Vec<_> = spawns.map(|call| (format!("{}$${call}", message.id), call)).collect();
        out.message(chat, message)?;
        for (full, call) in spawns {
            let parent = out.spawned_by(Some(&call));
            self.spawns.extend([(full, parent.clone()), (call, parent)]);
        }
        Ok(())
    }

    fn block(&mut self, block: Block<'_>, message: &mut Message, out: &mut Sink<'_>) -> Option<()> {
        let (is_said, is_full) = (out.wants(Detail::Text), out.wants(Detail::Full));
        let part = match block {
            Block::Text(it) if message.role == Role::User => {
                let text = it.data()?.text()?.get();
                // One release kept a backtick before its prompt.
                let bare = text.trim_start_matches('`');
                match INJECTED.iter().find(|(start, _)| bare.starts_with(start)) {
                    Some((_, label)) => Part::context(text, Some(label))?,
                    None => Part::text(text)?,
                }
            }
            Block::Text(it) if is_said => match (message.role, it.data()?.text()?.get()) {
                (Role::Assistant, text) => Part::text(text)?,
                (_, text) => Part::context(text, None)?,
            },
            Block::Reasoning(it) if is_said => Part::reasoning(it.data()?.thinking()?.get())?,
            Block::Call(it) => Part::ToolCall(self.call(it.data()?, out)?),
            Block::Answer(it) if is_full => {
                let answer = it.data()?;
                message.parts.push(Part::ToolResult(self.result(answer, out)));
                let data = answer.data().filter(|data| !data.undecoded().is_empty())?;
                Part::Attachment(media::from_base64(data, answer.mime_type()))
            }
            Block::Binary(it) if is_full => {
                let file = it.data()?;
                let name = file.path().map(|path| paths::base_name(&path).to_owned());
                let stored = file.data().map(|data| media::from_base64(data, file.mime_type()));
                let uri = file.path().filter(|path| !path.is_empty()).map(Into::into);
                Part::Attachment(Attachment { name, uri, ..stored.unwrap_or_default() })
            }
            Block::ImageUrl(it) if is_full => Part::Attachment(media::from_url(it.data()?.url()?)),
            Block::ShellCommand(it) if is_full => {
                let run = it.data()?;
                let [command, output] = [run.command(), run.output()]
                    .map(|it| it.map(|it| it.get()).unwrap_or_default());
                Part::context(format!("$ {command}\n{output}"), Some("shell_command"))?
            }
            Block::Finish(it) if message.role == Role::Assistant => {
                finish(it.data()?, message);
                return None;
            }
            Block::Unknown(json) => json.to_other(block.note_unknown()),
            _ => return None,
        };
        message.parts.push(part);
        Some(())
    }

    fn call(&mut self, stored: Call<'_>, out: &Sink<'_>) -> Option<ToolCall> {
        let name = stored.name().unwrap_or_default();
        let category = match &*name {
            "agentic_fetch" => ToolCategory::Agent,
            "download" | "sourcegraph" => ToolCategory::Web,
            "list_mcp_resources" | "read_mcp_resource" => ToolCategory::Mcp,
            name => tools::category(name),
        };
        if !tools::is_kept(out.cx.detail, category, stored.id().as_deref()) {
            return None;
        }
        let input = stored.input().filter(|input| !input.undecoded().is_empty());
        let input = input.map_or_else(RawJson::null, |input| input.json().to_arguments());
        let call = ToolCall::new(stored.id().unwrap_or_default(), name, category, input);
        if out.wants(Detail::Full) {
            let edits = (category == ToolCategory::Edit)
                .then(|| edits::of_call(&call, out.header.cwd.as_deref()));
            self.open.insert(call.id.clone(), (category, edits.unwrap_or_default()));
        }
        Some(call)
    }

    fn result(&mut self, answer: Answer<'_>, out: &mut Sink<'_>) -> ToolResult {
        let id = answer.tool_call_id().unwrap_or_default();
        let unpaired = || (tools::category(&answer.name().unwrap_or_default()), Vec::new());
        let (category, edits) = self.open.remove(&*id).unwrap_or_else(unpaired);
        let text = answer.content().map(|text| text.get()).unwrap_or_default();
        let mut result = ToolResult::new(&*id, text, answer.is_error());
        match &*result.text {
            _ if answer.is_error() != Some(true) => {}
            "User denied permission" | "Permission denied" | "permission denied" => {
                result.status = Some(ToolStatus::Denied)
            }
            "Tool execution canceled by user" | "Error: user cancelled assistant tool calling" => {
                result.status = Some(ToolStatus::Cancelled)
            }
            _ => {}
        }
        let metadata =
            answer.metadata().filter(|_| category == ToolCategory::Shell || !edits.is_empty());
        let metadata =
            metadata.and_then(|json| Document::parse(json.get().into_owned().into()).ok());
        let metadata = metadata.as_ref().map(|document| Metadata::from(document.root()));
        if category == ToolCategory::Shell {
            result.duration_ms = metadata.and_then(|it| it.end_time()?.since(it.start_time()?));
            command(&mut result);
        } else if !edits.is_empty() {
            out.expect_edits(&id, made(edits, metadata));
        }
        result
    }
}

/// The message without its content, and whether it is a summary.
fn header(row: MessageRow<'_>, summary: Option<&str>) -> Option<(Message, bool)> {
    let role = match row.role().as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("tool") => Role::Tool,
        Some("system") => Role::System,
        _ => {
            row.json().note_unknown("role", "role");
            return None;
        }
    };
    let mut message = Message::new(role, row.id().unwrap_or_default(), row.created_at());
    message.native_id = Some(message.id.clone());
    if role == Role::Assistant {
        message.model = row.model().filter(|model| !model.is_empty()).map(Into::into);
        message.status = row.finished_at().is_none().then_some(MessageStatus::InProgress);
        message.duration_ms = row.finished_at().and_then(|end| end.since(message.timestamp?));
    }
    let is_summary = row.is_summary_message() == Some(1) || summary == Some(&message.id);
    Some((message, is_summary && role == Role::Assistant))
}

fn finish(finish: Finish<'_>, message: &mut Message) {
    message.status = match finish.reason().as_deref() {
        Some("end_turn" | "tool_use" | "max_tokens") => Some(MessageStatus::Complete),
        Some("canceled" | "permission_denied") => Some(MessageStatus::Cancelled),
        Some("error" | "content_filter") => Some(MessageStatus::Error),
        _ => None,
    };
    if message.status == Some(MessageStatus::Error) {
        let words = [finish.message(), finish.details()].into_iter().flatten();
        let words: Vec<_> = words.filter(|words| !words.is_empty()).collect();
        message.error = (!words.is_empty()).then(|| words.join(": "));
    }
}

/// A command's output ends with how it failed, if it did, and then its folder.
fn command(result: &mut ToolResult) {
    let text = &mut result.text;
    if let Some(end) = text.rfind("\n\n<cwd>").filter(|_| text.ends_with("</cwd>")) {
        text.truncate(end);
    }
    let last = text.rsplit('\n').next().unwrap_or_default();
    if let Some(code) = last.strip_prefix("Exit code ").and_then(|code| code.parse().ok()) {
        result.exited(Some(code));
    } else if last == "Command was aborted before completion" {
        result.status = Some(ToolStatus::Cancelled);
    }
}

/// What came of the edits that a call asked for.
fn made(asked: Vec<FileEdit>, metadata: Option<Metadata<'_>>) -> Vec<FileEdit> {
    let failed = List::each(metadata.and_then(Metadata::edits_failed)).filter_map(|it| it.index());
    let (failed, diff) = (failed.collect::<Vec<_>>(), metadata.and_then(Metadata::diff));
    let complete = |(_, mut edit): (u64, FileEdit)| {
        edit.diff = diff.filter(|_| edit.old.is_none()).map(|diff| diff.get().into());
        let was_empty = edit.diff.as_ref().is_some_and(|diff| diff.contains("\n@@ -0,0 "));
        if edit.old.take_if(|old| old.is_empty()).is_some() || was_empty {
            edit.op = EditOp::Create;
        }
        edit
    };
    (1..).zip(asked).filter(|(index, _)| !failed.contains(index)).map(complete).collect()
}
