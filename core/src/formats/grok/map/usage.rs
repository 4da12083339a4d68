//! Usage is stored for each prompt, and a later record for the same prompt replaces an earlier one.

use crate::container::{HashedMap, hash};
use crate::formats::grok;
use crate::model::{Cost, Tokens, Usage, UsageScope};

/// What has been counted, by prompt and model.
#[derive(Clone, Default)]
pub(super) struct Counted(HashedMap<[u64; 6]>);

impl Counted {
    /// What a record adds to those before it.
    pub(super) fn add(
        &mut self,
        prompt: Option<&str>,
        total: grok::Usage<'_>,
        model: Option<&str>,
    ) -> Vec<Usage> {
        let partial = total.usage_is_incomplete() == Some(true);
        let is_priced = !partial && total.cost_is_partial() != Some(true);
        let mut shares: Vec<_> = total.model_usage().into_iter().flat_map(|it| it.iter()).collect();
        if shares.is_empty() {
            shares.push((model.unwrap_or_default().into(), total));
        }
        let mut whole_cost = total
            .cost_usd_ticks()
            .filter(|_| shares.iter().all(|it| it.1.cost_usd_ticks().is_none()));
        let usage = |(model, share): (std::borrow::Cow<'_, str>, grok::Usage<'_>)| {
            let mut counts = [
                share.input_tokens(),
                share.cached_read_tokens(),
                share.cache_creation_tokens(),
                share.output_tokens(),
                share.reasoning_tokens(),
                share.cost_usd_ticks().or(whole_cost.take()).filter(|_| is_priced),
            ];
            if let Some(prompt) = prompt {
                let before = self.0.entry(hash(format!("{prompt} {model}"))).or_default();
                for (count, before) in counts.iter_mut().zip(before) {
                    *count = count.map(|count| count.saturating_sub(*before));
                    *before += count.unwrap_or(0);
                }
            }
            let [input, cache_read, cache_write, output, reasoning, ticks] = counts;
            let costs = ticks.map(|it| Cost::usd(it as f64 / 1e10)).into_iter().collect();
            let tokens =
                Tokens { input, cache_read, cache_write, output, reasoning, costs, partial };
            (partial || counts.iter().flatten().any(|count| *count > 0)).then(|| Usage {
                model: Some(model.into_owned()).filter(|model| !model.is_empty()),
                ..Usage::new(UsageScope::Turn, tokens.without_cached_input())
            })
        };
        shares.into_iter().filter_map(usage).collect()
    }
}
