//! What a request says of its turn as a whole: model, status, time, usage, compactions.

use super::plan::{Plan, metadata};
use super::real;
use super::turn::Stamp;
use crate::formats::copilot_chat::debug_log::Period;
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::{ErrorDetails, Request, Summary};
use crate::model::{
    Cost, Detail, Message, MessageStatus, Part, Result, Role, Timestamp, Tokens, Usage, UsageScope,
};
use std::borrow::Cow;
use std::ops::Bound;

/// The provider and the model in an id such as `copilot/auto`.
fn split(model_id: &str) -> (Option<&str>, &str) {
    model_id.split_once('/').map_or((None, model_id), |(provider, model)| (Some(provider), model))
}

fn resolved(request: Request<'_>) -> Option<String> {
    metadata(request)?.resolved_model().map(Cow::into_owned)
}

/// The picked model. For "Auto", the one it chose, whose name may be an internal one.
pub(super) fn model(
    request: Request<'_>,
    plan: &Plan<'_>,
    loader: &mut Loader<'_>,
) -> Result<Option<String>> {
    let picked = request.model_id().map(|id| split(&id).1.to_owned());
    if picked.as_ref().is_some_and(|model| model != "auto") {
        return Ok(picked);
    }
    let labelled = || Some(request.result()?.details()?.split_once(" • ")?.0.to_owned());
    let chosen = plan.round_model(loader)?.or_else(|| plan.auto_model.clone());
    Ok(chosen.or_else(|| resolved(request)).or_else(labelled).or(picked))
}

/// Whether the request has any answer at all.
pub(super) fn is_answered(request: Request<'_>, plan: &Plan<'_>) -> bool {
    let keys =
        ["result", "modelState", "responseErrorDetails", "completionTokens", "copilotCredits"];
    !plan.parts.is_empty() || request.json().has_any(&keys) || request.is_canceled() == Some(true)
}

fn error(request: Request<'_>) -> Option<ErrorDetails<'_>> {
    let current = request.result().and_then(|result| result.error_details());
    current.or_else(|| request.response_error_details())
}

fn status(request: Request<'_>) -> Option<MessageStatus> {
    let error = error(request);
    let cancelled = request.is_canceled() == Some(true)
        || error.is_some_and(|error| {
            error.code().is_some_and(|code| code == "canceled")
                || error.message().is_some_and(|text| text == "Canceled")
        });
    match request.model_state().and_then(|state| state.value()) {
        Some(2) => Some(MessageStatus::Cancelled),
        _ if cancelled => Some(MessageStatus::Cancelled),
        _ if error.is_some() => Some(MessageStatus::Error),
        Some(3) => Some(MessageStatus::Error),
        Some(0 | 4) => Some(MessageStatus::InProgress),
        Some(1) => Some(MessageStatus::Complete),
        _ => request.result().map(|_| MessageStatus::Complete),
    }
}

/// With the time spent waiting for approvals.
fn elapsed(request: Request<'_>) -> Option<u64> {
    request.result()?.timings()?.total_elapsed().map(|ms| ms as u64)
}

fn end(request: Request<'_>, stamp: &Stamp) -> Option<Timestamp> {
    real(request.model_state().and_then(|state| state.completed_at())).or_else(|| {
        Timestamp::from_millis(stamp.time?.as_millis().checked_add_unsigned(elapsed(request)?)?)
    })
}

pub(super) fn is_running(request: Request<'_>) -> bool {
    matches!(request.model_state().and_then(|state| state.value()), Some(0 | 4))
}

pub(super) fn period(request: Request<'_>, stamp: &Stamp) -> Option<Period> {
    let end = match end(request, stamp) {
        Some(end) => Bound::Included(end),
        None if is_running(request) => stamp.abandoned_at.map_or(Bound::Unbounded, Bound::Excluded),
        None => return None,
    };
    Some((Bound::Included(stamp.time?), end))
}

/// Completes the turn's last message.
pub(super) fn finish(message: &mut Message, request: Request<'_>, plan: &Plan<'_>, stamp: &Stamp) {
    message.status = status(request);
    if message.status == Some(MessageStatus::Error) {
        message.error = error(request).and_then(|error| error.message()).map(Cow::into_owned);
    }
    let stated = end(request, stamp).or_else(|| real(request.response_timestamp()));
    message.timestamp = stated.or(message.timestamp).or(stamp.time);
    message.duration_ms = elapsed(request).or_else(|| request.elapsed_ms().map(|ms| ms as u64));
    message.native_id = request.response_id().map(Cow::into_owned);
    message.origin_key = stamp.end_key();
    message.usage.extend(usage(request, plan, stamp));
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
        model: resolved(request).or_else(|| stamp.model.clone()),
        provider: request.model_id().and_then(|id| split(&id).0.map(str::to_owned)),
        context_tokens: input,
        ..Usage::new(UsageScope::Turn, tokens)
    })
}

pub(super) fn compaction(
    summary: Summary<'_>,
    number: usize,
    stamp: &Stamp,
    detail: Detail,
) -> Message {
    let mut message = stamp.message(Role::System, format_args!(":summary:{number}"), None);
    if detail == Detail::Full {
        message.parts.push(Part::compaction(summary.text().map(|text| text.get())));
        message.refs.extend(summary.json().reference());
    }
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
