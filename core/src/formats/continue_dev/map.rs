use super::schema::{
    self, Block, Body, Content, ContextItem, EditorState, Item, Session, ToolCallState,
};
use super::usage::Account;
use super::{ITEMS, origins};
use crate::container::json::{List, Text};
use crate::formats::openai_chat;
use crate::formats::support::{Listed, MAIN, Sink, media, origin_key, paths, tools};
use crate::model::{
    Attachment, Detail, DiagnosticCode, Message, Part, Result, Role, ToolCategory, ToolResult,
    ToolStatus,
};
use std::collections::VecDeque;

struct Mapper {
    account: Account,
    /// A response that so far has only reasoning.
    open: Option<Message>,
    /// The last response's results, until it is known whether `tool` items repeat them.
    results: VecDeque<(Message, ToolResult)>,
    model_title: Option<String>,
    digests: Vec<u64>,
}

pub(super) fn items(listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
    let session = Session::from(listed.head());
    let mut mapper = Mapper {
        account: Account::new(session.usage()),
        open: None,
        results: VecDeque::new(),
        digests: origins::digests(listed)?,
        model_title: session.chat_model_title().map(Into::into),
    };
    out.derive_edits();
    out.elements::<Item>(listed, ITEMS, |out, item, number| mapper.item(out, item, number))?;
    mapper.flush(out)?;
    let Some(rest) = mapper.account.rest() else { return Ok(()) };
    out.message(MAIN, Message { usage: vec![rest], ..Message::new(Role::System, "usage", None) })
}

impl Mapper {
    fn item(&mut self, out: &mut Sink<'_>, item: Item<'_>, number: u64) -> Result<()> {
        let Some(stored) = item.message() else {
            item.json().note(DiagnosticCode::BadField, "a history item has no message");
            return Ok(());
        };
        let body = Body::from(stored.json());
        let mut message = Message::new(Role::System, number.to_string(), None);
        message.native_id = body.id().map(Into::into);
        message.origin_key = match self.digests.get(number as usize - 1) {
            Some(digest) => Some(format!("{digest:016x}-{number}")),
            None => message.native_id.as_deref().and_then(|id| origin_key(id, None)),
        };
        let origin = message.origin_key.clone();
        message.refs.extend(out.reference(item.json()));
        let summary = item.conversation_summary();
        // The CLI puts the summary in place of all that it stands for, as if it were a reply.
        let is_summary =
            summary.is_some_and(|it| texts(body).map(Text::undecoded).eq([it.undecoded()]));
        match stored {
            _ if is_summary => {}
            schema::Message::Assistant(_) => self.response(out, item, body, false, message)?,
            schema::Message::Thinking(_) => self.response(out, item, body, true, message)?,
            schema::Message::Tool(_) => self.tool(out, body, message)?,
            schema::Message::User(_) => {
                self.flush(out)?;
                out.message(
                    MAIN,
                    Message { role: Role::User, parts: prompt(item, body), ..message },
                )?;
            }
            schema::Message::System(_) => {
                self.flush(out)?;
                message.parts.extend(Part::context(text(body), None));
                out.message(MAIN, message)?;
            }
            schema::Message::Unknown(_) => drop(stored.note_unknown()),
        }
        let Some(summary) = summary else { return Ok(()) };
        self.flush(out)?;
        let mut message = Message::new(Role::System, format!("{number}-summary"), None);
        message.origin_key = origin.map(|key| format!("{key}-summary"));
        message.parts.push(Part::compaction(Some(summary.get())));
        message.refs.extend(out.reference(summary.json()));
        out.message(MAIN, message)
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        self.open.take().map_or(Ok(()), |open| out.message(MAIN, open))?;
        self.results.drain(..).try_for_each(|(message, result)| answer(out, message, result))
    }

    fn response(
        &mut self,
        out: &mut Sink<'_>,
        item: Item<'_>,
        body: Body<'_>,
        is_thought: bool,
        new: Message,
    ) -> Result<()> {
        let open = self.open.take();
        self.flush(out)?;
        let mut message = match open {
            Some(mut open) => {
                open.refs.extend(new.refs);
                open
            }
            None => Message { role: Role::Assistant, ..new },
        };
        let log = List::each(item.prompt_logs()).last();
        let model = (body.usage().and_then(|usage| usage.model()))
            .or_else(|| log?.completion_options()?.model())
            .or_else(|| log?.model_title());
        message.model =
            model.map(Into::into).or(message.model).or_else(|| self.model_title.clone());
        let usage = body.usage().and_then(|usage| self.account.call(usage, message.model.clone()));
        message.usage.extend(usage.map(|mut usage| {
            usage.provider = log.and_then(|log| log.model_provider()).map(Into::into);
            usage
        }));
        let states = List::each(item.tool_call_states());
        let states: Vec<_> = states
            .chain(item.tool_call_state().filter(|_| item.tool_call_states().is_none()))
            .collect();
        if out.wants(Detail::Text) {
            let inline = item.reasoning().and_then(|it| it.text());
            message.parts.extend(inline.and_then(|text| Part::reasoning(text.get())));
            message.parts.extend(if is_thought {
                Part::reasoning(text(body))
            } else {
                Part::text(text(body))
            });
            push_calls(body, &states, &mut message.parts);
        }
        for (number, state) in (1..).zip(&states) {
            let Some(result) = result(*state, out.wants(Detail::Full)) else { continue };
            let mut answer = Message::new(Role::Tool, format!("{}-{number}", message.id), None);
            answer.origin_key = message.origin_key.as_ref().map(|key| format!("{key}-{number}"));
            answer.refs.extend(out.reference(state.json()));
            self.results.push_back((answer, result));
        }
        // An editor adds an empty reply as soon as a prompt is sent, before any reasoning.
        let is_empty = texts(body).all(|text| text.undecoded().is_empty());
        let calls = !states.is_empty() || body.tool_calls().is_some_and(|calls| !calls.is_empty());
        if (is_thought || is_empty) && !calls {
            self.open = Some(message);
            return Ok(());
        }
        out.message(MAIN, message)
    }

    fn tool(&mut self, out: &mut Sink<'_>, body: Body<'_>, new: Message) -> Result<()> {
        self.open.take().map_or(Ok(()), |open| out.message(MAIN, open))?;
        let id = body.tool_call_id().unwrap_or_default();
        let twin = self.results.iter().position(|(_, result)| result.call_id == id);
        let twin = twin.and_then(|at| self.results.remove(at));
        let mut result = twin.map_or_else(|| ToolResult::new(id, "", None), |(_, result)| result);
        if out.wants(Detail::Full) {
            result.text = Some(text(body)).filter(|text| !text.is_empty()).unwrap_or(result.text);
        }
        answer(out, Message { role: Role::Tool, ..new }, result)
    }
}

fn answer(out: &mut Sink<'_>, message: Message, result: ToolResult) -> Result<()> {
    out.message(MAIN, Message { parts: vec![Part::ToolResult(result)], ..message })
}

/// A call stands in the message, in its state, or in both.
fn push_calls(body: Body<'_>, states: &[ToolCallState<'_>], parts: &mut Vec<Part>) {
    let is_listed = |id| List::each(body.tool_calls()).any(|call| call.id() == id);
    let others = states.iter().filter_map(|it| it.tool_call()).filter(|it| !is_listed(it.id()));
    for stored in List::each(body.tool_calls()).chain(others) {
        let Some(mut call) = openai_chat::map::call(stored, Detail::Text) else { continue };
        if let Some(name) = call.name.strip_prefix("builtin_") {
            call.category = tools::category(name);
        }
        let tool =
            states.iter().find(|it| it.tool_call_id() == stored.id()).and_then(|it| it.tool());
        match tool.filter(|tool| tool.uri().is_some_and(|uri| uri.starts_with("mcp://"))) {
            Some(tool) => {
                (call.category, call.mcp_server) = (ToolCategory::Mcp, tool.group().map(Into::into))
            }
            None if matches!(&*call.name, "List" | "Search") => {
                call.category = ToolCategory::Search
            }
            None => {}
        }
        parts.push(Part::ToolCall(call));
    }
}

/// Absent while the call has not ended.
fn result(state: ToolCallState<'_>, with_text: bool) -> Option<ToolResult> {
    let status = match state.status().as_deref() {
        Some("done") => Some(ToolStatus::Ok),
        Some("errored") => Some(ToolStatus::Error),
        Some("canceled") => Some(ToolStatus::Cancelled),
        None if state.output().is_some_and(|output| !output.is_empty()) => None,
        _ => return None,
    };
    let id = state.tool_call_id().or_else(|| state.tool_call()?.id()).unwrap_or_default();
    let mut result = ToolResult { status, ..ToolResult::new(id, "", None) };
    let output = List::each(state.output()).filter(|_| with_text);
    let texts: Vec<_> = output.clone().filter_map(|it| Some(it.content()?.get())).collect();
    result.text = texts.join("\n\n");
    if status != Some(ToolStatus::Ok) && result.text.starts_with("Permission denied by user") {
        result.status = Some(ToolStatus::Denied);
    }
    // An editor calls a failed command `done`, and tells the failure only in its output's status.
    let failure = output.filter_map(|it| it.status()).find(|it| it.starts_with("Command failed"));
    if failure.is_some() && status == Some(ToolStatus::Ok) {
        result.status = Some(ToolStatus::Error);
    }
    let told = failure
        .as_deref()
        .or_else(|| result.text.lines().next().filter(|_| status == Some(ToolStatus::Error)));
    if let Some(code) =
        told.and_then(|it| it.split_once("exit code ")?.1.split(')').next()?.parse().ok())
    {
        result.exited(Some(code));
    }
    Some(result)
}

fn blocks(body: Body<'_>) -> impl Iterator<Item = Block<'_>> {
    List::each(match body.content() {
        Some(Content::Blocks(blocks)) => Some(blocks),
        _ => None,
    })
}

fn texts(body: Body<'_>) -> impl Iterator<Item = Text<'_>> {
    let bare = if let Some(Content::Text(text)) = body.content() { Some(text) } else { None };
    bare.into_iter().chain(blocks(body).filter_map(|block| match block {
        Block::Text(block) => block.text(),
        Block::Image(_) => None,
        Block::Unknown(_) => {
            block.note_unknown();
            None
        }
    }))
}

fn text(body: Body<'_>) -> String {
    texts(body).map(Text::get).collect::<Vec<_>>().join("\n")
}

/// An editor writes selected code into the prompt. The input box tells it from what was typed.
fn prompt(item: Item<'_>, body: Body<'_>) -> Vec<Part> {
    let (mut parts, whole) = (Vec::new(), text(body));
    let nodes = match item.editor_state() {
        Some(EditorState::Document(document)) => document.content(),
        _ => None,
    };
    let mut rest = whole.as_str();
    for selection in List::each(nodes).filter_map(|node| node.attrs()?.item()) {
        let code = selection.content().map(Text::get).unwrap_or_default();
        let Some((before, block, after)) = around_fenced(rest, &code) else { continue };
        parts.extend(Part::text(before.trim()));
        parts.extend(Part::context(block, Some("codeBlock")));
        rest = after.trim_start();
    }
    parts.extend(Part::text(rest));
    let images = blocks(body).filter_map(|block| match block {
        Block::Image(image) => image.image_url()?.url(),
        _ => None,
    });
    parts.extend(images.map(media::from_url).map(Part::Attachment));
    parts.extend(List::each(item.context_items()).map(attachment));
    parts
}

/// What stands before, in and after the fenced block that holds `code`.
fn around_fenced<'a>(text: &'a str, code: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let body = format!("\n{code}\n```");
    let at = text.find(&body)?;
    let start = text[..at].rfind("```")?;
    Some((&text[..start], &text[start..at + body.len()], &text[at + body.len()..]))
}

pub(super) fn attachment(item: ContextItem<'_>) -> Part {
    Part::Attachment(Attachment {
        name: item.name().or_else(|| item.description()?.peek("name")).map(Into::into),
        uri: item.uri().and_then(|uri| uri.value()).map(|uri| paths::from_uri(&uri)),
        ..Attachment::default()
    })
}
