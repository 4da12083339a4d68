//! Counts each model call once, although its usage is written several times.

use crate::container::{Hashes, hash};
use crate::formats::codex::{TokenCount, TokenUsage, UsageRecord};
use crate::model::{Tokens, Usage};

#[derive(Clone, Default)]
pub(super) struct Meter {
    total: Option<Tokens>,
    /// Response ids, and pairs of a total and a last call.
    seen: Hashes,
    /// Exact records make the events of their turn redundant.
    exact: bool,
    /// The call that an event has just counted, in case its record comes second.
    counted: Option<u64>,
    /// The thread starts from another's total.
    pub continues: bool,
}

impl Meter {
    pub(super) fn start_turn(&mut self) {
        (self.exact, self.counted) = (false, None);
    }

    pub(super) fn record(&mut self, record: UsageRecord<'_>) -> Option<Usage> {
        let tokens = tokens(record.usage()?);
        self.exact = true;
        // Gateways can give every response the same id.
        let id = record.response_id().map(|id| hash(&*id) ^ digest(&tokens));
        let model = record.model().map(Into::into);
        let is_new = id.is_none_or(|id| self.seen.insert(id));
        (is_new && self.counted.take() != Some(digest(&tokens)))
            .then(|| Usage { model, ..usage(tokens) })
    }

    /// `awaited`: the model has answered, and that answer has no usage yet.
    pub(super) fn event(&mut self, event: TokenCount<'_>, awaited: bool) -> Option<Usage> {
        let Some(info) = event.info() else {
            // The first builds with this event put one call's counts directly in it.
            let tokens = tokens(event.json().into());
            return (!tokens.is_empty()).then(|| usage(tokens));
        };
        let total = info.total_token_usage().map(tokens);
        let last = match info.last_token_usage() {
            Some(last) => tokens(last),
            None => growth(total.clone()?, self.total.as_ref()),
        };
        let is_new = total.is_none_or(|total| self.advance(total, &last, awaited));
        // After a compaction, an event with neither gives an estimate of the context.
        let is_call = last.input > Some(0) || last.output > Some(0);
        (is_new && is_call && !self.exact).then(|| {
            self.counted = Some(digest(&last));
            usage(last)
        })
    }

    /// Whether a running total tells of a new call.
    fn advance(&mut self, total: Tokens, last: &Tokens, awaited: bool) -> bool {
        // After a revert or a fork, the total at the cut is sent again before the model answers.
        let was_sent = !self.seen.insert(digest(&total) ^ digest(last).rotate_left(1));
        let is_parents = self.continues && self.total.is_none() && total != *last;
        let changed = self.total.as_ref() != Some(&total);
        self.total = Some(total);
        changed && (awaited || !(was_sent || is_parents))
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
    Usage::of_prompt(tokens)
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
