//! Tokens and costs.

use crate::formats::pi;
use crate::model::{Cost, Tokens, Usage, UsageScope};

pub(super) fn tokens(usage: pi::Usage<'_>) -> Tokens {
    let credits = usage.credits();
    let costs = [
        (usage.cost().and_then(pi::Cost::total), "USD"),
        (usage.premium_requests().filter(|count| *count > 0.0), "premium_requests"),
        (credits.and_then(|it| it.committed_cost().or_else(|| it.cost())), "credits"),
        (credits.and_then(pi::Credits::acu_cost), "ACU"),
    ];
    Tokens {
        input: usage.input(),
        cache_read: usage.cache_read(),
        cache_write: usage.cache_write(),
        output: usage.output(),
        reasoning: usage.reasoning().or_else(|| usage.reasoning_tokens()),
        costs: costs.into_iter().filter_map(|(sum, unit)| Some(Cost::new(sum?, unit))).collect(),
        partial: false,
    }
}

pub(super) fn context(tokens: &Tokens) -> Option<u64> {
    let [input, read, write, ..] = tokens.counts();
    [input, read, write].into_iter().flatten().reduce(u64::saturating_add)
}

/// Absent if all is zero, which is how pi writes that it does not know.
pub(super) fn usage(stored: Option<pi::Usage<'_>>, scope: UsageScope) -> Option<Usage> {
    let stored = stored?;
    let mut usage = Usage::new(scope, tokens(stored));
    usage.context_tokens = context(&usage.tokens).filter(|_| scope == UsageScope::Call);
    usage.cache_write_1h = stored.cache_write_1h().or_else(|| stored.cttl()?.ephemeral_1h());
    if let Some(extra) = stored.orchestration() {
        let (input, cache_read, output) = (extra.input(), extra.cache_read(), extra.output());
        usage.tokens += &Tokens { input, cache_read, output, ..Tokens::default() };
    }
    let is_known = usage.tokens.counts().iter().any(|count| *count > Some(0))
        || usage.tokens.costs.iter().any(|cost| cost.amount != 0.0);
    is_known.then_some(usage)
}
