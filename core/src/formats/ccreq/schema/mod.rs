//! The records of the JSON documents.

#[allow(dead_code, reason = "some members are declared only for `validate` and the JSON Schema")]
pub(super) mod json;

use crate::container::json::{Json, List, Str};
use crate::formats::{anthropic, openai_responses};

record! {
    /// The body of a request. It has no id, no time and no response.
    pub struct Body {
        model: Str<'a>,
        /// In the dialect of the Messages API.
        system: anthropic::Content<'a>,
        tools: List<'a, Json<'a>>,
        tool_choice: Json<'a>,
        stream: bool,
        temperature: f64,
        top_p: f64,
        max_tokens: u64,
        max_completion_tokens: u64,
        max_output_tokens: u64,
        prediction: Json<'a>,
        reasoning: Json<'a>,
        thinking: Json<'a>,
        /// If it is there, the input holds only what came after that response.
        previous_response_id: Str<'a>,
        prompt_cache_key: Str<'a>,
    }
}

either! {
    /// One element of the input of the Responses API.
    pub enum InputItem("an object") {
        /// Words from a role.
        Message(openai_responses::Message<'a>) if "role",
        /// Anything else.
        Item(openai_responses::Item<'a>),
    }
}

native!(Body, known: |it| it.dialect().is_some());
