use crate::container::json::{Json, List, Text};
use crate::formats::junie::{AgentEvent, Resource, simple_name};
use crate::model::{Span, Timestamp};
use serde::Serialize;

/// A `SerializedChat` of a workspace file. The IDE leaves out an option that has its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Chat {
    /// Also names the chat's log.
    pub uid: Option<String>,
    /// A model, or an agent if it starts with `agent_`.
    pub chat_model_id: Option<String>,
    /// Its name in the list of chats.
    pub title: Option<String>,
    /// When it began.
    pub timestamp: Option<Timestamp>,
    /// When it last changed.
    pub modified_at: Option<Timestamp>,
    /// In a chat with an agent, the replies are empty.
    pub messages: Vec<ChatMessage>,
}

/// A `SerializedChatMessage`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatMessage {
    /// Without the wrapper `UUID(uuid=…)`.
    pub uid: Option<String>,
    /// `Assistant`; absent for the person.
    pub author: Option<String>,
    /// What the IDE shows.
    pub display_content: Option<String>,
    /// The internal form, which can differ.
    pub internal_content: Option<String>,
    /// The texts of what is attached.
    pub attachments: Vec<String>,
    #[serde(skip)]
    pub(super) span: Span,
}

tagged! {
    /// One line of an event log, after base64. Its type has a package before it.
    pub enum Record("record") by "type" via simple_name {
        Prompt(Prompt<'a>) = "ChatSessionUserPromptEvent",
        Block(BlockLine<'a>) = "ChatSessionMessageBlockEvent",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));

record! {
    /// What lines share. Each id is bare, or inside an object under `id`.
    pub struct Envelope {
        id: Json<'a>,
        agent_id: Json<'a> = "agentId",
    }

    /// A prompt.
    pub struct Prompt extends envelope: Envelope<'a> {
        prompt: Text<'a>,
        attachments: List<'a, Resource<'a>>,
    }

    /// A version of a block of the interface.
    pub struct BlockLine extends envelope: Envelope<'a> {
        event: AgentEvent<'a>,
    }
}
