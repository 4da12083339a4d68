//! What the answering extension recorded of a turn.

use super::Pieces;
use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

record! {
    /// The `result` of a request.
    pub struct ChatResult {
        timings: Timings<'a>,
        error_details: ErrorDetails<'a> = "errorDetails",
        /// A label, such as the model's name and rate.
        details: Str<'a>,
        /// As Copilot writes it. Another extension may put anything here.
        metadata: ResultMetadata<'a>,
        /// Only in February 2026.
        usage: ResultUsage<'a>,
        next_question: Json<'a> = "nextQuestion",
    }

    /// Milliseconds, with the time spent waiting for approvals.
    pub struct Timings {
        first_progress: f64 = "firstProgress",
        total_elapsed: f64 = "totalElapsed",
    }

    /// Why a turn failed.
    pub struct ErrorDetails {
        message: Str<'a>,
        code: Str<'a>,
        level: i64,
        response_is_incomplete: bool = "responseIsIncomplete",
        response_is_filtered: bool = "responseIsFiltered",
        response_is_redacted: bool = "responseIsRedacted",
        is_quota_exceeded: bool = "isQuotaExceeded",
        is_rate_limited: bool = "isRateLimited",
    }

    /// The counts of the last model call.
    pub struct ResultUsage {
        prompt_tokens: u64 = "promptTokens",
        completion_tokens: u64 = "completionTokens",
    }

    /// Copilot's record of the model calls.
    pub struct ResultMetadata {
        session_id: Str<'a> = "sessionId",
        /// The service's id, not the request's member of that name.
        response_id: Str<'a> = "responseId",
        model_message_id: Str<'a> = "modelMessageId",
        agent_id: Str<'a> = "agentId",
        command: Str<'a>,
        tool_call_rounds: List<'a, Round<'a>> = "toolCallRounds",
        /// By the full id of the call.
        tool_call_results: Map<'a, ToolCallResult<'a>> = "toolCallResults",
        rendered_user_message: List<'a, RenderedPart<'a>> = "renderedUserMessage",
        rendered_global_context: List<'a, RenderedPart<'a>> = "renderedGlobalContext",
        /// Copies of the answer's code.
        code_blocks: List<'a, CodeBlock<'a>> = "codeBlocks",
        summary: Summary<'a>,
        summaries: List<'a, Summary<'a>>,
        /// It can be the name of an internal deployment.
        resolved_model: Str<'a> = "resolvedModel",
        /// Of the last call only.
        prompt_tokens: u64 = "promptTokens",
        /// Of the last call only.
        output_tokens: u64 = "outputTokens",
        /// The last round's calls have not run. They do if the person presses Continue.
        max_tool_calls_exceeded: bool = "maxToolCallsExceeded",
        messages: Json<'a>,
        edits: Json<'a>,
    }

    /// One model call.
    pub struct Round {
        id: Str<'a>,
        response: Text<'a>,
        tool_calls: List<'a, RoundCall<'a>> = "toolCalls",
        tool_input_retry: u64 = "toolInputRetry",
        thinking: RoundThinking<'a>,
        timestamp: Timestamp,
        model_id: Str<'a> = "modelId",
        phase: Str<'a>,
        summary: Text<'a>,
    }

    /// A tool call as the model made it.
    pub struct RoundCall {
        /// The provider's id, with `__vscode-<n>` after it.
        id: Str<'a>,
        name: Str<'a>,
        /// JSON inside a string, and not always valid.
        arguments: Json<'a>,
    }

    /// The reasoning of one model call.
    pub struct RoundThinking {
        id: Text<'a>,
        text: Pieces<'a>,
        tokens: u64,
        encrypted: Text<'a>,
    }

    /// What the model was told of a call.
    pub struct ToolCallResult {
        content: List<'a, ResultContent<'a>>,
    }

    /// One piece of a result. Tell its kind by shape: the numbers in `$mid` have shifted.
    pub struct ResultContent {
        value: ResultValue<'a>,
        mime_type: Str<'a> = "mimeType",
        /// Base64.
        data: Json<'a>,
    }

    /// A prompt-tsx tree.
    pub struct PromptTree {
        node: PromptNode<'a>,
    }

    /// A node of a prompt-tsx tree.
    pub struct PromptNode {
        /// 1 element, 2 text, 3 opaque.
        kind: i64 = "type",
        /// Of an element: 1 message, 2 other, 3 image, 4 document.
        ctor: i64,
        children: List<'a, PromptNode<'a>>,
        props: Json<'a>,
        text: Text<'a>,
        line_break_before: bool = "lineBreakBefore",
        priority: f64,
        references: Json<'a>,
    }

    /// A piece of the prompt as it was sent.
    pub struct RenderedPart {
        /// 0 image, 1 text, 2 opaque, 3 cache marker, 4 document.
        kind: i64 = "type",
        text: Text<'a>,
        image_url: Json<'a> = "imageUrl",
    }

    /// A block of code in the answer.
    pub struct CodeBlock {
        code: Text<'a>,
        language: Str<'a>,
        markdown_before_block: Text<'a> = "markdownBeforeBlock",
    }

    /// A compaction.
    pub struct Summary {
        /// The last round that it covers.
        tool_call_round_id: Str<'a> = "toolCallRoundId",
        text: Text<'a>,
        model: Str<'a>,
        usage: SummaryUsage<'a>,
        duration_ms: f64 = "durationMs",
    }

    /// The counts of the call that wrote a summary.
    pub struct SummaryUsage {
        prompt_tokens: u64,
        completion_tokens: u64,
        prompt_tokens_details: CachedShare<'a>,
    }

    /// The share of the input that came from the cache.
    pub struct CachedShare {
        cached_tokens: u64,
    }
}

either! {
    /// The `value` of a [`ResultContent`].
    pub enum ResultValue("a string, an array or an object") {
        /// Text.
        Text(Pieces<'a>),
        /// A tree.
        Tree(PromptTree<'a>),
    }
}

impl<'a> PromptNode<'a> {
    /// This node and all under it, depth first.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut open = Vec::new();
        std::iter::successors(Some(self), move |node| {
            open.extend(node.children().map(List::iter));
            loop {
                match open.last_mut()?.next() {
                    Some(next) => return Some(next),
                    None => open.pop(),
                };
            }
        })
    }

    /// Appends this node's own text.
    pub(crate) fn write_text(self, out: &mut String) {
        let Some(text) = self.text() else { return };
        if !out.is_empty() && !out.ends_with('\n') && self.line_break_before() == Some(true) {
            out.push('\n');
        }
        out.push_str(&text.get());
    }
}

impl PromptTree<'_> {
    /// The text of all its nodes.
    pub fn text(self) -> String {
        let mut text = String::new();
        self.node()
            .into_iter()
            .flat_map(PromptNode::descendants)
            .for_each(|node| node.write_text(&mut text));
        text
    }
}
