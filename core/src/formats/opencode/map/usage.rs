//! Token counts, whose meaning has changed over time.

use super::super::{CacheCounts, TokenCounts};
use super::Head;
use crate::formats::support::Context;
use crate::model::{Cost, Timestamp, Tokens};

/// The release that took reasoning out of `output`, and about when it came: 6 April 2026.
const SPLIT: ([u64; 3], i64) = ([1, 3, 16], 1_775_433_600_000);

/// One model call, as stored.
pub(crate) struct Call {
    pub tokens: Tokens,
    pub total: Option<u64>,
}

/// A cost of zero stands for a model without a price, too.
fn costs(amount: Option<f64>) -> Vec<Cost> {
    amount.filter(|it| *it > 1e-12).map(Cost::usd).into_iter().collect()
}

impl Call {
    /// A reply starts with counts of zero, and keeps them if no call ends.
    pub(super) fn new(counts: Option<TokenCounts<'_>>, cost: Option<f64>) -> Option<Self> {
        let (counts, cache) = (counts?, counts?.cache());
        let tokens = Tokens {
            input: counts.input(),
            cache_read: cache.and_then(CacheCounts::read),
            cache_write: cache.and_then(CacheCounts::write),
            output: counts.output(),
            reasoning: counts.reasoning(),
            costs: costs(cost),
            partial: false,
        };
        tokens
            .counts()
            .iter()
            .any(|it| *it > Some(0))
            .then(|| Self { tokens, total: counts.total() })
    }

    /// `is_apart` tells whether `output` lacks the reasoning, for counts that do not show it.
    pub(crate) fn unified(self, is_apart: bool) -> Tokens {
        let Self { mut tokens, total } = self;
        let all = tokens.counts().into_iter().flatten().fold(0, u64::saturating_add);
        let reasoning = tokens.reasoning.unwrap_or(0);
        let is_apart = match total {
            Some(total) if total == all => true,
            Some(total) if total == all - reasoning => false,
            _ => is_apart || tokens.reasoning > tokens.output,
        };
        if is_apart && reasoning > 0 {
            tokens.output = Some(reasoning.saturating_add(tokens.output.unwrap_or(0)));
        }
        tokens
    }
}

/// A session that an older release created may have been continued by a newer one.
pub(super) fn counts_reasoning_apart(head: &Head, time: Option<Timestamp>, cx: &Context) -> bool {
    let is_recent =
        |version: &str| version.split('.').map_while(|it| it.parse::<u64>().ok()).ge(SPLIT.0);
    time.is_some_and(|time| time.as_millis() >= SPLIT.1)
        || (cx.agent == "opencode" && head.version.as_deref().is_some_and(is_recent))
}

/// What `totals` has beyond `spent`, unless it is no sum of that and more.
pub(super) fn excess(mut totals: Tokens, spent: &Tokens) -> Option<Tokens> {
    for (total, spent) in totals.counts_mut().into_iter().zip(spent.counts()) {
        if let Some(total) = total {
            *total = total.checked_sub(spent.unwrap_or(0))?;
        }
    }
    let paid = spent.costs.first().map_or(0.0, |cost| cost.amount);
    totals.costs = costs(totals.costs.first().map(|cost| cost.amount - paid));
    let is_more = totals.counts().iter().any(|it| *it > Some(0));
    is_more.then(|| Call { tokens: totals, total: None }.unified(true))
}
