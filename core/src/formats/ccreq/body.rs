//! `.request.json`: what was sent, in the dialect of one of three APIs.

use super::entry::check_for_failure;
use super::json::read::call;
use super::schema::{Body, InputItem};
use super::{Call, Image, Media, Message, Metadata, Part, Request, Thinking};
use crate::container::json::{Checker, Decode, Json, List, Owned, Str, Text};
use crate::formats::{anthropic, openai_chat, openai_responses};
use crate::model::{Error, ErrorCode, Result, Role};

/// The conversation in a [`Body`], by the API that it was sent to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Dialect<'a> {
    /// OpenAI's chat completions. A body with nothing but text counts as this.
    ChatCompletions(List<'a, openai_chat::Message<'a>>),
    /// OpenAI's Responses.
    Responses(List<'a, InputItem<'a>>),
    /// Anthropic's Messages.
    Messages(List<'a, anthropic::Message<'a>>),
}

impl<'a> Body<'a> {
    /// Reads the text of a `.request.json`. It fails as [`Entry::parse`](super::Entry::parse) does,
    /// which gives the messages in one shape for all dialects.
    ///
    /// ```
    /// use agentscroll::formats::ccreq::{Body, Dialect};
    ///
    /// let body = Body::parse(r#"{"model": "m", "input": [{"role": "user", "content": "Cone 6?"}]}"#)?;
    /// assert!(matches!(body.get().dialect(), Some(Dialect::Responses(input)) if input.len() == 1));
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Owned<Body<'static>>> {
        check_for_failure(text)?;
        let body = Owned::<Body>::parse(text)?;
        let is_body = body.get().dialect().is_some();
        let unknown = || Error::new(ErrorCode::UnknownFormat, "expected `messages` or `input`");
        is_body.then_some(body).ok_or_else(unknown)
    }

    /// The conversation; absent if there is none.
    pub fn dialect(self) -> Option<Dialect<'a>> {
        let Some(messages) = self.json().get("messages") else {
            return self.json().peek("input").map(Dialect::Responses);
        };
        let blocks =
            messages.children().filter_map(|it| it.get("content")).flat_map(Json::children);
        let marks = ["tool_use_id", "input", "source", "thinking", "data", "cache_control"];
        let is_anthropic = self.json().has("system")
            || List::each(self.tools()).any(|tool| tool.has("input_schema"))
            || blocks.into_iter().any(|block| block.has_any(&marks));
        match is_anthropic {
            true => List::decode(messages).map(Dialect::Messages),
            false => List::decode(messages).map(Dialect::ChatCompletions),
        }
    }

    pub(super) fn validate(self, checker: &mut Checker) {
        self.check(checker);
        match self.dialect() {
            Some(Dialect::ChatCompletions(it)) => checker.under("messages", |to| it.check(to)),
            Some(Dialect::Responses(it)) => checker.under("input", |to| it.check(to)),
            Some(Dialect::Messages(it)) => checker.under("messages", |to| it.check(to)),
            None => {}
        }
    }
}

/// Other agents keep `messages` too, but beside ids, titles or times.
pub(super) fn is_body(json: Json<'_>) -> bool {
    const KEYS: &str = "model messages input system tools tool_choice temperature top_p n stream \
        max_tokens max_completion_tokens max_output_tokens stream_options prediction store include \
        thinking thinking_budget output_config context_management previous_response_id truncation \
        reasoning reasoning_effort text prompt_cache_key top_logprobs stop";
    let Some(list) = json.get("messages").or_else(|| json.get("input")).filter(|it| it.is_array())
    else {
        return false;
    };
    let is_known = |member: Json<'_>| KEYS.split(' ').any(|key| key.as_bytes() == member.raw_key());
    if json.peek::<Text>("model").is_some() {
        let has_id = json.has_any(&["id", "sessionId", "session_id", "type"]);
        return json.children().all(is_known) || (json.peek::<bool>("stream").is_some() && !has_id);
    }
    // The model may come after more messages than a look at the start shows.
    let has = |word: &str| memchr::memmem::find(list.raw(), word.as_bytes()).is_some();
    json.children().all(is_known) && (has("\"copilot_cache_control\"") || has("GitHub Copilot"))
}

pub(super) fn request(json: Json<'_>) -> Option<Request> {
    let (body, mut messages) = (Body::decode(json)?, Vec::new());
    match body.dialect()? {
        Dialect::ChatCompletions(list) => messages.extend(list.iter().filter_map(chat_message)),
        Dialect::Responses(list) => list.iter().for_each(|item| push_item(item, &mut messages)),
        Dialect::Messages(list) => {
            if let Some(system) = body.system() {
                push_blocks(Role::System, system, &mut messages);
            }
            for it in list.iter() {
                if let Some((role, content)) = role(it.json()).zip(it.content()) {
                    push_blocks(role, content, &mut messages);
                }
            }
        }
    }
    let limit = body.max_tokens().or(body.max_output_tokens()).or(body.max_completion_tokens());
    let metadata = Metadata {
        model: body.model().map(Into::into),
        max_response_tokens: limit,
        reasoning: body.reasoning().map(Json::to_raw_json),
        tools: body.tools().map(|tools| tools.json().to_raw_json()),
        ..Metadata::default()
    };
    let prediction = body.prediction().and_then(|it| it.peek::<Str>("content")).map(Into::into);
    let body = Some(json.to_raw_json());
    Some(Request { metadata, messages, prediction, body, ..Request::default() })
}

fn role(message: Json<'_>) -> Option<Role> {
    let role = message.peek::<Str>("role").and_then(|role| match &*role {
        "developer" => Some(Role::System),
        role => role.parse().ok(),
    });
    if role.is_none() {
        message.note_unknown("message", "role");
    }
    role
}

fn image(url: impl Into<String>, detail: Option<Str<'_>>) -> Part {
    Part::Image(Image { url: url.into(), detail: detail.map(Into::into) })
}

fn chat_message(it: openai_chat::Message<'_>) -> Option<Message> {
    let (json, mut message) = (it.json(), Message::new(role(it.json())?, ""));
    let member =
        |keys: &[&str]| keys.iter().find_map(|key| json.peek::<Str>(key)).map(String::from);
    let thinking = Thinking {
        id: member(&["cot_id"]),
        text: member(&["reasoning_text", "cot_summary", "reasoning_content"]).unwrap_or_default(),
        encrypted: member(&["reasoning_opaque"]),
        ..Thinking::default()
    };
    let parts = &mut message.content;
    parts.extend((thinking != Thinking::default()).then_some(Part::Thinking(thinking)));
    if let Some(openai_chat::Content::Text(text)) = it.content() {
        parts.extend(Some(text.get()).filter(|it| !it.is_empty()).map(|it| Part::Text(it.into())));
    }
    for block in it.content().into_iter().flat_map(openai_chat::Content::blocks) {
        parts.push(match (block.text().or_else(|| block.refusal()), block.image_url()) {
            (Some(text), _) => Part::Text(text.get().into()),
            (_, Some(openai_chat::Url::Bare(url))) => image(url.get(), None),
            (_, Some(openai_chat::Url::Wrapped(it))) => {
                image(it.url().map(Text::get).unwrap_or_default(), it.json().peek("detail"))
            }
            _ => unknown(block.json()),
        });
    }
    parts.extend(json.has("copilot_cache_control").then_some(Part::CacheBreakpoint));
    message.name = it.name().map(Into::into);
    message.calls = List::each(it.tool_calls()).map(call).collect();
    message.call_id = it.tool_call_id().map(Into::into);
    Some(message)
}

fn unknown(block: Json<'_>) -> Part {
    block.note_unknown("content block", "type");
    Part::Other(block.to_raw_json())
}

fn push_item(item: InputItem<'_>, messages: &mut Vec<Message>) {
    use openai_responses::Item;
    let mut new = Message::new(Role::Assistant, "");
    match item {
        InputItem::Message(it) | InputItem::Item(Item::Message(it)) => {
            let Some(role) = role(it.json()) else { return };
            (new.role, new.content) = (role, responses_parts(it.content()));
        }
        InputItem::Item(Item::Reasoning(it)) => new.content.push(Part::Thinking(Thinking {
            id: it.id().map(Into::into),
            text: it.summary().map(|summary| summary.join("\n")).unwrap_or_default(),
            encrypted: it.encrypted_content().map(|text| text.get().into()),
            ..Thinking::default()
        })),
        InputItem::Item(Item::Call(it)) => {
            let it = openai_responses::map::call(it, crate::model::Detail::Full);
            new.calls.push(Call { id: it.id, name: it.name, arguments: Some(it.input) });
        }
        InputItem::Item(Item::Output(it)) => {
            (new.role, new.content) = (Role::Tool, responses_parts(it.output()));
            new.call_id = it.call_id().map(Into::into);
        }
        InputItem::Item(Item::Unknown(json)) => new.content.push(unknown(json)),
        InputItem::Item(other) => new.content.push(Part::Other(other.json().to_raw_json())),
    }
    // One response is several items.
    match messages.last_mut().filter(|last| [last.role, new.role] == [Role::Assistant; 2]) {
        Some(last) => {
            last.content.append(&mut new.content);
            last.calls.append(&mut new.calls);
        }
        None => messages.push(new),
    }
}

fn responses_parts(content: Option<openai_responses::Content<'_>>) -> Vec<Part> {
    if let Some(openai_responses::Content::Text(text)) = content {
        return vec![Part::Text(text.get().into())];
    }
    let part = |block: openai_responses::Block<'_>| {
        let file = || {
            let url = block.json().peek::<Str>("file_data")?;
            let (media_type, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
            Some(Part::Document(Media { data: data.into(), media_type: Some(media_type.into()) }))
        };
        (block.text().or_else(|| block.refusal()).map(|text| Part::Text(text.get().into())))
            .or_else(|| Some(image(block.image_url()?.get(), block.json().peek("detail"))))
            .or_else(file)
            .unwrap_or_else(|| unknown(block.json()))
    };
    content.into_iter().flat_map(openai_responses::Content::blocks).map(part).collect()
}

/// The results in a user's message become messages of their own, as in the other dialects.
fn push_blocks(role: Role, content: anthropic::Content<'_>, messages: &mut Vec<Message>) {
    let mut message = Message::new(role, "");
    for block in content.blocks() {
        match block {
            anthropic::Block::ToolUse(it) => message.calls.push(Call {
                id: it.id().unwrap_or_default().into(),
                name: it.name().unwrap_or_default().into(),
                arguments: it.input().map(Json::to_raw_json),
            }),
            anthropic::Block::ToolResult(it) => messages.push(Message {
                content: it.content().map(anthropic_parts).unwrap_or_default(),
                call_id: it.tool_use_id().map(Into::into),
                ..Message::new(Role::Tool, "")
            }),
            _ => {}
        }
    }
    message.content = anthropic_parts(content);
    if !message.content.is_empty() || !message.calls.is_empty() {
        messages.push(message);
    }
}

fn anthropic_parts(content: anthropic::Content<'_>) -> Vec<Part> {
    use anthropic::Block;
    let string = |text: Option<Text<'_>>| text.map(|text| text.get().into_owned());
    if let anthropic::Content::Text(text) = content {
        return vec![Part::Text(text.get().into())];
    }
    let mut parts = Vec::new();
    for block in content.blocks() {
        parts.push(match block {
            Block::ToolUse(_) | Block::ToolResult(_) => continue,
            Block::Text(it) => Part::Text(string(it.text()).unwrap_or_default()),
            Block::Thinking(it) => Part::Thinking(Thinking {
                text: string(it.thinking()).unwrap_or_default(),
                encrypted: string(it.signature().or_else(|| it.data())),
                ..Thinking::default()
            }),
            Block::Media(it) => {
                let source = it.source();
                let data = string(source.and_then(|it| it.data())).unwrap_or_default();
                let media_type = source.and_then(|it| it.media_type());
                match source.and_then(|it| it.url()) {
                    Some(url) => image(url, None),
                    None if block.tag().as_deref() == Some("image") => image(
                        format!("data:{};base64,{data}", media_type.unwrap_or_default()),
                        None,
                    ),
                    None => Part::Document(Media { data, media_type: media_type.map(Into::into) }),
                }
            }
            Block::Unknown(json) => unknown(json),
            _ => Part::Other(block.json().to_raw_json()),
        });
        parts.extend(block.json().has("cache_control").then_some(Part::CacheBreakpoint));
    }
    parts
}
