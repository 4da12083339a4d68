//! Tokens, which the CLI keeps twice: for each call, and as a total that outlasts a compaction.

use super::schema;
use crate::model::{Cost, Tokens, Usage, UsageScope};

pub(super) struct Account {
    /// What the calls so far have left of the total.
    rest: Tokens,
    has_calls: bool,
}

impl Account {
    pub(super) fn new(total: Option<schema::Usage<'_>>) -> Self {
        let mut rest = total.map(|total| stored(total).0).unwrap_or_default();
        let cost = total.and_then(|total| total.total_cost()).filter(|cost| *cost > 0.0);
        rest.costs.extend(cost.map(Cost::usd));
        Self { rest, has_calls: false }
    }

    pub(super) fn call(
        &mut self,
        usage: schema::Usage<'_>,
        model: Option<String>,
    ) -> Option<Usage> {
        let (mut tokens, includes_cache) = stored(usage);
        for (rest, count) in self.rest.counts_mut().into_iter().zip(tokens.counts()) {
            *rest = rest.map(|rest| rest.saturating_sub(count.unwrap_or(0)));
        }
        self.has_calls = true;
        if includes_cache {
            tokens = tokens.without_cached_input();
        }
        // The total's cost is not rounded, so it stands for those of the calls.
        let cents = usage.cost_cents().filter(|cents| *cents > 0.0 && self.rest.costs.is_empty());
        tokens.costs.extend(cents.map(|cents| Cost::usd(cents / 100.0)));
        (!tokens.is_empty()).then(|| Usage { model, ..Usage::new(UsageScope::Call, tokens) })
    }

    /// What no message accounts for.
    pub(super) fn rest(mut self) -> Option<Usage> {
        if self.has_calls || self.rest.counts().iter().all(|count| count.unwrap_or(0) == 0) {
            self.rest.counts_mut().into_iter().for_each(|it| *it = it.filter(|count| *count > 0));
        }
        (!self.rest.is_empty()).then(|| Usage::new(UsageScope::Run, self.rest))
    }
}

/// The counts as they stand, and whether the input includes the cache.
fn stored(usage: schema::Usage<'_>) -> (Tokens, bool) {
    let (details, call) = (usage.prompt_details(), usage.call_prompt_details());
    let anthropic_read = call.and_then(|it| it.cache_read_tokens());
    let anthropic_write = details.and_then(|it| it.cache_write_tokens());
    let tokens = Tokens {
        input: usage.prompt_tokens().or_else(|| usage.call_prompt_tokens()),
        cache_read: anthropic_read
            .or_else(|| call?.cached_tokens())
            .or_else(|| details?.cached_tokens()),
        cache_write: anthropic_write.or_else(|| call?.cache_write_tokens()),
        output: usage.completion_tokens().or_else(|| usage.call_completion_tokens()),
        reasoning: (usage.completion_details().and_then(|it| it.reasoning_tokens()))
            .or_else(|| usage.call_completion_details()?.reasoning_tokens()),
        ..Tokens::default()
    };
    let could_include = tokens.cache_read.max(tokens.cache_write) <= tokens.input;
    (tokens, could_include && anthropic_read.or(anthropic_write).is_none())
}
