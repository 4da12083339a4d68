use crate::container::json::{Json, List, Str, Text};
use crate::formats::openai_chat;
use crate::formats::openai_responses::Content;
use crate::model::Timestamp;

tagged! {
    /// One line of a transcript.
    pub enum Record("record") by "type" {
        Message(Message<'a>) = "message",
        Reasoning(Reasoning<'a>) = "reasoning",
        Call(Call<'a>) = "function_call",
        CallResult(CallResult<'a>) = "function_call_result",
        Title(Title<'a>) = "custom-title" | "ai-title" | "topic",
        Summary(Summary<'a>) = "summary",
        Resend(Resend<'a>) = "resend-fork-notice",
        /// The client's own state.
        Bookkeeping(Envelope<'a>) = "session-meta" | "file-history-snapshot" | "turn-metrics"
            | "credit-usage" | "goal-progress" | "goal-result",
    }
}

record! {
    /// The members of a line of any kind.
    pub struct Envelope {
        /// The items of one response may share it.
        id: Str<'a>,
        parent_id: Str<'a> = "parentId",
        timestamp: Timestamp,
        session_id: Str<'a> = "sessionId",
        cwd: Str<'a>,
        status: Str<'a>,
        provider_data: ProviderData<'a> = "providerData",
    }

    /// Words of the person, the client or the model.
    pub struct Message extends envelope: Envelope<'a> {
        role: Str<'a>,
        content: Content<'a>,
    }

    /// The model's reasoning.
    pub struct Reasoning extends envelope: Envelope<'a> {
        raw_content: Content<'a> = "rawContent",
        /// Usually empty.
        content: Content<'a>,
    }

    /// A call of a tool.
    pub struct Call extends envelope: Envelope<'a> {
        call_id: Str<'a> = "callId",
        name: Str<'a>,
        /// JSON in a string.
        arguments: Json<'a>,
    }

    /// The answer to a call. A command that fails is still `completed`.
    pub struct CallResult extends envelope: Envelope<'a> {
        call_id: Str<'a> = "callId",
        name: Str<'a>,
        output: Content<'a>,
    }

    /// A name for the session, in the member that fits its kind.
    pub struct Title extends envelope: Envelope<'a> {
        custom_title: Str<'a> = "customTitle",
        ai_title: Str<'a> = "aiTitle",
        topic: Str<'a>,
    }

    /// A digest of the conversation so far.
    pub struct Summary extends envelope: Envelope<'a> {
        summary: Text<'a>,
    }

    /// A prompt was edited and sent again. The conversation goes on from `parentId`.
    pub struct Resend extends envelope: Envelope<'a> {
        edited_user_item_id: Str<'a> = "editedUserItemId",
    }

    /// What the client notes about an item.
    pub struct ProviderData {
        model: Str<'a>,
        request_model_name: Str<'a> = "requestModelName",
        /// The same on all items of one response.
        message_id: Str<'a> = "messageId",
        step_seq: u64 = "stepSeq",
        agent: Str<'a>,
        usage: Usage<'a>,
        /// The same call as `usage`, in the provider's words.
        raw_usage: RawUsage<'a> = "rawUsage",
        skip_run: bool = "skipRun",
        is_meta: bool = "isMeta",
        is_compact_internal: bool = "isCompactInternal",
        is_compacted: bool = "isCompacted",
        is_summary: bool = "isSummary",
        compact_type: Json<'a> = "compactType",
        teammate_message: Json<'a> = "teammateMessage",
    }

    /// The tokens of one call. The input includes what was cached.
    pub struct Usage {
        requests: u64,
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        total_tokens: u64 = "totalTokens",
        cache_read_input_tokens: u64 = "cacheReadInputTokens",
        input_tokens_details: List<'a, openai_chat::TokenDetails<'a>> = "inputTokensDetails",
        output_tokens_details: List<'a, openai_chat::TokenDetails<'a>> = "outputTokensDetails",
    }

    /// The tokens of one call. Of the counters for cache reads, those not in use are zero.
    pub struct RawUsage extends chat: openai_chat::Usage<'a> {
        cache_read_input_tokens: u64,
        cache_creation_input_tokens: u64,
        /// What the plan was charged.
        credit: f64,
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)) && record.json().has("timestamp"));
