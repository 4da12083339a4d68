//! The extension's transcript, which can be the only copy of a chat.

use super::debug_log::ModelCalls;
use super::map::names::provider_id;
use super::{TRANSCRIPT, TranscriptData, TranscriptEvent, TranscriptLine, workspace};
use crate::container::json::{Json, List, Str};
use crate::container::{Hashes, Input, hash};
use crate::formats::support::{
    MAIN, Place, Resumable, Sink, Store, id_or_fallback, origin_key, paths, tools,
};
use crate::model::{
    Attachment, Detail, Message, Part, RawJson, Result, Role, ToolResult, ToolStatus,
};
use std::borrow::Cow;

pub(super) fn read(place: &Place, input: &Input, store: &mut Store<'_>) -> Result<()> {
    let id = store.cx.peek::<TranscriptEvent, _>(place, |event| {
        TranscriptLine::from(event.json()).data()?.session_id().map(String::from)
    });
    store.session(TRANSCRIPT, &id_or_fallback(id, input)?, |out| {
        let mut state = (ModelCalls::beside(input, out)?, Calls::default());
        let logs = out.header.sources.len();
        out.log::<TranscriptEvent, _>(
            input,
            (),
            &mut state,
            |(model_calls, called), out, event, number| {
                let Some(mut message) = message(event, number, called, out) else { return Ok(()) };
                if let (TranscriptEvent::AssistantMessage(_), Some(time)) =
                    (event, message.timestamp)
                {
                    message.usage = model_calls.claim(..=time);
                    message.model = message.usage.last().and_then(|usage| usage.model.clone());
                }
                out.message(MAIN, message)
            },
        )?;
        out.header.sources.rotate_left(logs);
        state.0.finish(out)?;
        input.path().map_or(Ok(()), |path| workspace::describe(path, None, out))
    })
}

impl Resumable for (ModelCalls, Calls) {
    fn is_revised(&self) -> bool {
        true
    }

    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.0.carry_over(&fresh.0)
    }
}

/// A call is announced by the answer and again when it starts, in either order.
#[derive(Clone, Default)]
struct Calls {
    seen: Hashes,
    /// Started, and not announced yet.
    early: Hashes,
}

impl Calls {
    /// False if the call has been emitted. Some servers give later calls the same id.
    fn announce(&mut self, id: &str) -> bool {
        self.seen.insert(hash(id));
        !self.early.remove(&hash(id))
    }

    /// False if the call has been emitted.
    fn start(&mut self, id: &str) -> bool {
        self.seen.insert(hash(id)) && self.early.insert(hash(id))
    }
}

fn message(
    event: TranscriptEvent<'_>,
    number: u64,
    called: &mut Calls,
    out: &mut Sink<'_>,
) -> Option<Message> {
    let line = TranscriptLine::from(event.json());
    let data = line.data().unwrap_or(TranscriptData::from(event.json()));
    let wants_text = out.wants(Detail::Text);
    let call = |id: &str, name: Option<Str<'_>>, arguments: Option<Json<'_>>| {
        let input = arguments.filter(|_| wants_text).map_or_else(RawJson::null, Json::to_arguments);
        Part::ToolCall(tools::call(id, &name.unwrap_or_default(), input))
    };
    let (role, parts) = match event {
        TranscriptEvent::UserMessage(_) => {
            let text = data.content().and_then(|text| Part::text(text.get()));
            (
                Role::User,
                text.into_iter().chain(List::each(data.attachments()).map(attachment)).collect(),
            )
        }
        TranscriptEvent::AssistantMessage(_) => {
            let mut parts = Vec::new();
            if wants_text {
                parts.extend(data.reasoning_text().and_then(|text| Part::reasoning(text.get())));
                parts.extend(data.content().and_then(|text| Part::text(text.get())));
            }
            for request in List::each(data.tool_requests()) {
                let id = request.tool_call_id().unwrap_or_default();
                if called.announce(provider_id(&id)) {
                    parts.push(call(provider_id(&id), request.name(), request.arguments()));
                }
            }
            (Role::Assistant, parts)
        }
        TranscriptEvent::ToolStart(_) => {
            let id = data.tool_call_id().unwrap_or_default();
            if !called.start(provider_id(&id)) {
                return None;
            }
            (Role::Assistant, vec![call(provider_id(&id), data.tool_name(), data.arguments())])
        }
        TranscriptEvent::ToolComplete(_) if !out.wants(Detail::Full) => (Role::Tool, Vec::new()),
        TranscriptEvent::ToolComplete(_) => {
            let result = ToolResult {
                call_id: provider_id(&data.tool_call_id().unwrap_or_default()).to_owned(),
                text: data
                    .result()
                    .and_then(|result| result.peek::<Str<'_>>("content"))
                    .unwrap_or_default()
                    .into(),
                status: data
                    .success()
                    .map(|success| if success { ToolStatus::Ok } else { ToolStatus::Error }),
                ..ToolResult::default()
            };
            (Role::Tool, vec![Part::ToolResult(result)])
        }
        TranscriptEvent::SessionStart(_) => {
            let header = &mut out.header;
            header.created_at = header.created_at.or(data.start_time());
            header.agent_version = data.copilot_version().map(Cow::into_owned);
            let cwd = data.context().and_then(|context| context.peek::<Str<'_>>("cwd"));
            header.cwd = header.cwd.take().or(cwd.map(|cwd| paths::from_uri(&cwd)));
            header.interactive = Some(true);
            return None;
        }
        TranscriptEvent::Turn(_) => return None,
        TranscriptEvent::Unknown(_) => {
            event.note_unknown();
            return None;
        }
    };
    let mut message = Message::new(
        role,
        line.id().map_or_else(|| format!("line-{number}"), Cow::into_owned),
        line.timestamp(),
    );
    message.origin_key = line.id().and_then(|id| origin_key(&id, message.timestamp));
    message.native_id = data.message_id().map(Cow::into_owned);
    message.refs.extend(out.reference(event.json()));
    Some(Message { parts, ..message })
}

fn attachment(json: Json<'_>) -> Part {
    let text = |keys: [&str; 2]| keys.into_iter().find_map(|key| json.peek::<Str<'_>>(key));
    let (name, uri) = (text(["displayName", "name"]), text(["path", "uri"]));
    Part::Attachment(Attachment {
        name: name.map(Cow::into_owned),
        uri: uri.map(|uri| paths::from_uri(&uri)),
        ..Attachment::default()
    })
}
