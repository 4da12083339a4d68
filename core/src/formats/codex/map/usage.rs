//! Counts each model call once, although its usage is written several times.

use crate::container::{Hashes, hash};
use crate::formats::codex::{TokenCount, TokenUsage, UsageRecord};
use crate::model::{Tokens, Usage, UsageScope};

#[derive(Default)]
pub(super) struct Meter {
    total: Option<Tokens>,
    /// Response ids, and pairs of a total and a last call.
    seen: Hashes,
    /// Exact records make the events of their turn redundant.
    exact: bool,
}

impl Meter {
    pub(super) fn start_turn(&mut self) {
        self.exact = false;
    }

    pub(super) fn record(&mut self, record: UsageRecord<'_>) -> Option<Usage> {
        let tokens = tokens(record.usage()?);
        self.exact = true;
        // Gateways can give every response the same id.
        let id = record.response_id().map(|id| hash(&*id) ^ digest(&tokens));
        let model = record.model().map(Into::into);
        id.is_none_or(|id| self.seen.insert(id)).then(|| Usage { model, ..usage(tokens) })
    }

    pub(super) fn event(&mut self, event: TokenCount<'_>) -> Option<Usage> {
        let Some(info) = event.info() else {
            // The first builds with this event put one call's counts directly in it.
            return Some(tokens(event.json().into()))
                .filter(|tokens| !tokens.is_empty())
                .map(usage);
        };
        let total = info.total_token_usage().map(tokens);
        let before = std::mem::replace(&mut self.total, total.clone());
        let last = info
            .last_token_usage()
            .map(tokens)
            .or_else(|| Some(growth(total.clone()?, before.as_ref())))?;
        let changed = total.as_ref().is_none_or(|total| {
            self.seen.insert(digest(total) ^ digest(&last).rotate_left(1))
                && Some(total) != before.as_ref()
        });
        // After a compaction, an event with neither gives an estimate of the context.
        let is_call = last.input > Some(0) || last.output > Some(0);
        (changed && is_call && !self.exact).then(|| usage(last))
    }
}

/// As Codex counts: the input includes the cached shares.
fn tokens(usage: TokenUsage<'_>) -> Tokens {
    Tokens {
        input: usage.input_tokens(),
        cache_read: usage.cached_input_tokens(),
        cache_write: usage.cache_write_input_tokens(),
        output: usage.output_tokens(),
        reasoning: usage.reasoning_output_tokens(),
        ..Tokens::default()
    }
}

fn usage(tokens: Tokens) -> Usage {
    Usage {
        context_tokens: tokens.input,
        ..Usage::new(UsageScope::Call, tokens.without_cached_input())
    }
}

fn growth(mut total: Tokens, before: Option<&Tokens>) -> Tokens {
    if let Some(before) = before.filter(|before| before.input <= total.input) {
        for (count, before) in total.counts_mut().into_iter().zip(before.counts()) {
            *count = count.map(|count| count.saturating_sub(before.unwrap_or(0)));
        }
    }
    total
}

fn digest(tokens: &Tokens) -> u64 {
    hash(tokens.counts().map(|count| count.unwrap_or(0).to_le_bytes()).as_flattened())
}
