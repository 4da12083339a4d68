use crate::container::json::{Json, List, Text};
use crate::formats::junie::{AgentEvent, Resource, simple_name};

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
