use super::STEPS;
use super::schema::{self, Content, Metrics, Step, Trajectory};
use crate::container::json::List;
use crate::formats::support::{ChatNo, Listed, MAIN, Sink, media, tags, tools};
use crate::model::{
    Attachment, Cost, Detail, Message, Part, RawJson, Result, Role, Tokens, ToolCall, ToolCategory,
    ToolResult, Usage, UsageScope,
};

/// Maps a whole trajectory, opened with [`STEPS`], as the main chat.
pub(crate) fn trajectory(listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
    let agent = Trajectory::from(listed.head()).agent();
    out.header.client = agent.and_then(|it| it.name()).map(Into::into);
    // Copilot writes a constant here.
    let version = agent.and_then(|it| it.version()).filter(|version| version != "1.0.0");
    out.header.agent_version = version.map(Into::into);
    out.derive_edits();
    steps(listed, MAIN, out)
}

pub(super) fn steps(listed: &Listed, chat: ChatNo, out: &mut Sink<'_>) -> Result<()> {
    let head = Trajectory::from(listed.head());
    let prefix = match chat {
        MAIN => String::new(),
        _ => format!("{}/", out.chat_mut(chat).id),
    };
    let mut is_billed = false;
    out.elements::<Step>(listed, STEPS, |out, it, number| {
        let id = format!("{prefix}{}", it.step_id().unwrap_or(number));
        let Some(message) = message(it, id, out) else { return Ok(()) };
        is_billed |= !message.usage.is_empty();
        let answer = answer(it, &message, out.cx.detail);
        [Some(message), answer].into_iter().flatten().try_for_each(|it| out.message(chat, it))
    })?;
    let Some(totals) = head.final_metrics().filter(|_| !is_billed) else { return Ok(()) };
    let tokens = Tokens {
        input: totals.total_prompt_tokens(),
        cache_read: totals.total_cached_tokens(),
        output: totals.total_completion_tokens(),
        costs: totals.total_cost_usd().map(Cost::usd).into_iter().collect(),
        ..Tokens::default()
    };
    if tokens.counts().iter().flatten().all(|count| *count == 0) && tokens.costs.is_empty() {
        return Ok(());
    }
    let usage = vec![Usage::new(UsageScope::Run, tokens.without_cached_input())];
    out.message(chat, Message { usage, ..Message::new(Role::System, prefix + "usage", None) })
}

fn message(step: Step<'_>, id: String, out: &Sink<'_>) -> Option<Message> {
    let notes = || [step.extra(), step.metadata()].into_iter().flatten();
    let is_typed = notes().find_map(|it| it.is_user_input());
    let role = match (step.source().as_deref(), is_typed) {
        (Some("user"), _) | (None, Some(true)) => Role::User,
        (Some("agent" | "assistant") | None, _) => Role::Assistant,
        (Some("system"), _) => Role::System,
        _ => {
            step.json().note_unknown("step", "source");
            return None;
        }
    };
    let time = step.timestamp().or_else(|| notes().find_map(|it| it.created_at()));
    let mut message = Message::new(role, id, time);
    message.inherited = step.is_copied_context() == Some(true);
    message.refs.extend(out.reference(step.json()));
    let parts = &mut message.parts;
    if role == Role::User || out.wants(Detail::Text) {
        parts.extend(step.reasoning_content().and_then(|it| Part::reasoning(it.get())));
        let text = step.message().map(Content::text).unwrap_or_default();
        match role {
            Role::Assistant => parts.extend(Part::text(text)),
            Role::User if is_typed != Some(false) => {
                if !tags::unwrap(&text, "userRequest", parts) {
                    parts.extend(Part::text(text));
                }
            }
            _ => parts.extend(Part::context(text, None)),
        }
        parts.extend(step.message().into_iter().flat_map(Content::attachments));
    }
    parts.extend(List::each(step.tool_calls()).filter_map(|it| call(it, step, out.cx.detail)));
    if role == Role::Assistant {
        let model = notes().find_map(|it| it.generation_model()).or_else(|| step.model_name());
        message.model = model.map(Into::into);
    }
    let metrics = step.metrics().or_else(|| notes().find_map(|it| it.metrics()));
    message.duration_ms = metrics.and_then(|it| it.duration_ms()).map(|ms| ms as u64);
    message.first_token_ms = metrics.and_then(|it| it.time_to_first_token_ms()).map(|ms| ms as u64);
    let mut tokens = metrics.map(tokens).unwrap_or_default();
    let units = notes().find_map(|it| it.committed_acu_cost()).filter(|units| *units > 0.0);
    tokens.costs.extend(units.map(|units| Cost::new(units, "ACU")));
    message.usage.extend((!tokens.is_empty()).then(|| Usage {
        model: message.model.clone(),
        context_tokens: metrics.and_then(|it| it.prompt_tokens()),
        ..Usage::new(UsageScope::Call, tokens)
    }));
    Some(message)
}

fn call(stored: schema::ToolCall<'_>, step: Step<'_>, detail: Detail) -> Option<Part> {
    let id = stored.tool_call_id();
    let name = stored.function_name().unwrap_or_default();
    let spawns =
        results(step).any(|it| it.subagent_trajectory_ref().is_some() && it.source_call_id() == id);
    let category = if spawns { ToolCategory::Agent } else { tools::category(&name) };
    tools::is_kept(detail, category, id.as_deref()).then(|| {
        let input = stored.arguments().map_or_else(RawJson::null, |it| it.to_arguments());
        Part::ToolCall(ToolCall { category, ..tools::call(id.unwrap_or_default(), &name, input) })
    })
}

pub(super) fn results(step: Step<'_>) -> impl Iterator<Item = schema::ToolResult<'_>> {
    List::each(step.observation().and_then(|it| it.results()))
}

fn answer(step: Step<'_>, asked: &Message, detail: Detail) -> Option<Message> {
    results(step).next()?;
    let mut message = Message::new(Role::Tool, format!("{}/results", asked.id), None);
    (message.inherited, message.refs) = (asked.inherited, asked.refs.clone());
    for result in results(step).filter(|_| detail == Detail::Full) {
        let text = result.content().map(Content::text).unwrap_or_default();
        message.parts.extend(match result.source_call_id() {
            Some(id) => {
                // Copilot's only sign of a failure.
                let failed = text.starts_with("ERROR while calling tool:").then_some(true);
                let code = exit_code(&text);
                let mut result = ToolResult::new(id, text, failed);
                result.exited(code);
                Some(Part::ToolResult(result))
            }
            None => Part::context(text, Some("observation")),
        });
        message.parts.extend(result.content().into_iter().flat_map(Content::attachments));
    }
    Some(message)
}

/// Devin ends a command's output with it.
fn exit_code(text: &str) -> Option<i64> {
    let output = text.strip_prefix("Output from command in shell")?;
    output.rsplit_once("Exit code: ")?.1.trim_end().parse().ok()
}

fn tokens(metrics: Metrics<'_>) -> Tokens {
    let extra = metrics.extra();
    let written = extra.and_then(|it| it.cache_creation_input_tokens());
    let tokens = Tokens {
        input: metrics.prompt_tokens(),
        cache_read: metrics.cached_tokens().or_else(|| metrics.cache_read_tokens()),
        cache_write: written.or_else(|| metrics.cache_creation_tokens()),
        output: metrics.completion_tokens().or_else(|| metrics.output_tokens()),
        reasoning: extra.and_then(|it| it.reasoning_tokens()),
        costs: metrics.cost_usd().map(Cost::usd).into_iter().collect(),
        partial: false,
    }
    .without_cached_input();
    Tokens { input: tokens.input.or_else(|| metrics.input_tokens()), ..tokens }
}

impl<'a> Content<'a> {
    fn blocks(self) -> impl Iterator<Item = schema::Block<'a>> {
        List::each(if let Self::Blocks(blocks) = self { Some(blocks) } else { None })
    }

    fn text(self) -> String {
        let bare = if let Self::Text(text) = self { Some(text) } else { None };
        let texts = bare.into_iter().chain(self.blocks().filter_map(|block| block.text()));
        texts.map(|text| text.get()).collect::<Vec<_>>().join("\n")
    }

    fn attachments(self) -> impl Iterator<Item = Part> {
        self.blocks().filter_map(|block| block.source()).map(|source| {
            let found = source.path().map(media::from_url).unwrap_or_default();
            let media_type = source.media_type().map(Into::into).or(found.media_type);
            Part::Attachment(Attachment { media_type, ..found })
        })
    }
}
