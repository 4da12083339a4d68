//! What a request says of its turn as a whole: model, status, time, usage, compactions.

use super::plan::{Plan, metadata};
use super::real;
use super::turn::Stamp;
use crate::container::json::List;
use crate::formats::copilot_chat::{Request, Summary};
use crate::model::{
    Cost, Message, MessageStatus, Part, Role, Timestamp, Tokens, Usage, UsageScope,
};
use std::borrow::Cow;
use std::ops::Bound;

/// The provider and the model that the person picked.
fn picked(request: Request<'_>) -> (Option<String>, Option<String>) {
    match request.model_id() {
        Some(id) => match id.split_once('/') {
            Some((provider, model)) => (Some(provider.to_owned()), Some(model.to_owned())),
            None => (None, Some(id.into())),
        },
        None => (None, None),
    }
}

fn resolved(request: Request<'_>) -> Option<String> {
    metadata(request)?.resolved_model().map(Cow::into_owned)
}

/// The picked model. For "Auto", the one it chose, whose name may be an internal one.
pub(super) fn model(request: Request<'_>, plan: &Plan<'_>) -> Option<String> {
    let (_, picked) = picked(request);
    let chosen = || {
        plan.rounds
            .iter()
            .rev()
            .find_map(|round| round.model.clone())
            .or(plan.auto_model.clone())
            .or(resolved(request))
    };
    let labelled = || Some(request.result()?.details()?.split_once(" • ")?.0.to_owned());
    picked.clone().filter(|model| model != "auto").or_else(chosen).or_else(labelled).or(picked)
}

/// Whether the request has any answer at all.
pub(super) fn is_answered(request: Request<'_>, plan: &Plan<'_>) -> bool {
    let keys =
        ["result", "modelState", "responseErrorDetails", "completionTokens", "copilotCredits"];
    !plan.parts.is_empty()
        || keys.iter().any(|key| request.json().has(key))
        || request.is_canceled() == Some(true)
}

/// Completes the turn's last message, and gives the time in which its model calls began.
pub(super) fn finish(
    message: &mut Message,
    request: Request<'_>,
    plan: &Plan<'_>,
    stamp: &Stamp,
) -> Option<(Bound<Timestamp>, Bound<Timestamp>)> {
    let (result, state) = (request.result(), request.model_state());
    let error =
        result.and_then(|result| result.error_details()).or(request.response_error_details());
    let cancelled = request.is_canceled() == Some(true)
        || error.is_some_and(|error| {
            error.code().is_some_and(|code| code == "canceled")
                || error.message().is_some_and(|text| text == "Canceled")
        });
    message.status = match state.and_then(|state| state.value()) {
        Some(2) => Some(MessageStatus::Cancelled),
        _ if cancelled => Some(MessageStatus::Cancelled),
        _ if error.is_some() => Some(MessageStatus::Error),
        Some(3) => Some(MessageStatus::Error),
        Some(0 | 4) => Some(MessageStatus::InProgress),
        value => (value == Some(1) || result.is_some()).then_some(MessageStatus::Complete),
    };
    if message.status == Some(MessageStatus::Error) {
        message.error = error.and_then(|error| error.message()).map(Cow::into_owned);
    }
    let elapsed = result.and_then(|result| result.timings()?.total_elapsed()).map(|ms| ms as u64);
    let computed =
        || Timestamp::from_millis(stamp.time?.as_millis().checked_add_unsigned(elapsed?)?);
    let end = real(state.and_then(|state| state.completed_at())).or_else(computed);
    message.timestamp =
        end.or(real(request.response_timestamp())).or(message.timestamp).or(stamp.time);
    message.duration_ms = elapsed.or(request.elapsed_ms().map(|ms| ms as u64));
    message.native_id = request.response_id().map(Cow::into_owned);
    message.origin_key = stamp.end_key();
    message.usage.extend(usage(request, plan, stamp));
    let running = message.status == Some(MessageStatus::InProgress);
    Some((
        Bound::Included(stamp.time?),
        end.map(Bound::Included).or(running.then_some(Bound::Unbounded))?,
    ))
}

/// The input is only that of the turn's last call, cached or not, so the counts are partial.
fn usage(request: Request<'_>, plan: &Plan<'_>, stamp: &Stamp) -> Option<Usage> {
    let (metadata, last) = (metadata(request), request.result().and_then(|result| result.usage()));
    let input = request
        .prompt_tokens()
        .or_else(|| metadata?.prompt_tokens())
        .or_else(|| last?.prompt_tokens());
    let whole = request.completion_tokens();
    let reasoning =
        plan.rounds.iter().filter_map(|round| round.reasoning_tokens).reduce(u64::saturating_add);
    let tokens = Tokens {
        input,
        output: whole.or_else(|| metadata?.output_tokens()).or_else(|| last?.completion_tokens()),
        reasoning: reasoning.filter(|reasoning| Some(*reasoning) <= whole),
        costs: request
            .copilot_credits()
            .map(|credits| Cost::new(credits, "credits"))
            .into_iter()
            .collect(),
        partial: true,
        ..Tokens::default()
    };
    (!tokens.is_empty()).then(|| Usage {
        model: resolved(request).or(stamp.model.clone()),
        provider: picked(request).0,
        context_tokens: input,
        ..Usage::new(UsageScope::Turn, tokens)
    })
}

pub(super) fn summaries(request: Request<'_>) -> Vec<Summary<'_>> {
    let Some(metadata) = metadata(request) else { return Vec::new() };
    let mut summaries: Vec<_> = List::each(metadata.summaries()).collect();
    let is_new = |lone: &Summary<'_>| {
        summaries.iter().all(|it| it.tool_call_round_id() != lone.tool_call_round_id())
    };
    summaries.extend(metadata.summary().filter(is_new));
    summaries
}

pub(super) fn compaction(summary: Summary<'_>, number: usize, stamp: &Stamp) -> Message {
    let mut message = stamp.message(Role::System, &format!(":summary:{number}"), None);
    message.parts.push(Part::compaction(summary.text().map(|text| text.get())));
    message.usage.extend(summary.usage().map(|usage| {
        let tokens = Tokens {
            input: usage.prompt_tokens(),
            cache_read: usage.prompt_tokens_details().and_then(|details| details.cached_tokens()),
            output: usage.completion_tokens(),
            ..Tokens::default()
        };
        Usage {
            model: summary.model().map(Cow::into_owned),
            ..Usage::new(UsageScope::Call, tokens.without_cached_input())
        }
    }));
    message
}
