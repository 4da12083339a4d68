//! The prices of one model, from its entry in LiteLLM's layout.

use crate::model::{Usage, UsageScope};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

pub(super) type Entry = BTreeMap<String, Member>;

/// Prices are in the names of members, among many others of any type.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Member {
    Number(f64),
    Text(String),
    List(Vec<Member>),
    Object(Entry),
    Other(IgnoredAny),
}

impl Member {
    fn price(&self) -> Option<f64> {
        match *self {
            Self::Number(price) if price >= 0.0 => Some(price),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Input,
    CacheRead,
    CacheWrite,
    CacheWrite1h,
    Output,
    Reasoning,
}

const KINDS: [(&str, Kind); 7] = [
    ("input_cost_per_token_cache_hit", Kind::CacheRead),
    ("input_cost_per_token", Kind::Input),
    ("cache_read_input_token_cost", Kind::CacheRead),
    ("cache_creation_input_token_cost_above_1hr", Kind::CacheWrite1h),
    ("cache_creation_input_token_cost", Kind::CacheWrite),
    ("output_cost_per_token", Kind::Output),
    ("output_cost_per_reasoning_token", Kind::Reasoning),
];

#[derive(Debug, PartialEq)]
struct Rate {
    kind: Kind,
    /// It holds for prompts of more tokens than this.
    above: u64,
    /// Empty for the standard tier.
    tier: String,
    price: f64,
}

impl Rate {
    /// From a name such as `input_cost_per_token_above_200k_tokens_priority`.
    fn parse(name: &str, price: f64, floor: u64) -> Option<Self> {
        let (kind, rest) =
            KINDS.iter().find_map(|(start, kind)| Some((*kind, name.strip_prefix(start)?)))?;
        let (above, tier) = match rest.strip_prefix("_above_") {
            Some(rest) => {
                let (thousands, tier) = rest.split_once("k_tokens")?;
                (thousands.parse::<u64>().ok()?.checked_mul(1000)?, tier)
            }
            None => (floor, rest),
        };
        Some(Self { kind, above, tier: tier.trim_start_matches('_').to_owned(), price })
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Rates {
    /// From the general to the special.
    rates: Vec<Rate>,
    /// What Anthropic's fast mode multiplies every price by.
    fast: Option<f64>,
}

impl Rates {
    /// Absent if the entry has no price for input tokens or none for output tokens.
    pub(super) fn new(entry: &Entry) -> Option<Self> {
        let mut rates = Vec::new();
        let mut add = |entry: &Entry, floor: u64| {
            let parse = |(name, it): (&String, &Member)| Rate::parse(name, it.price()?, floor);
            rates.extend(entry.iter().filter_map(parse));
        };
        add(entry, 0);
        if let Some(Member::List(ranges)) = entry.get("tiered_pricing") {
            for range in ranges {
                if let Member::Object(range) = range
                    && let Some(Member::List(bounds)) = range.get("range")
                    && let Some(floor) = bounds.first().and_then(Member::price)
                {
                    add(range, floor as u64);
                }
            }
        }
        let fast = match entry.get("provider_specific_entry") {
            Some(Member::Object(factors)) => factors.get("fast").and_then(Member::price),
            _ => None,
        };
        rates.sort_by_key(|rate| (rate.above, rate.tier.len()));
        let rates = Self { rates, fast };
        let prices = rates.prices(0, "");
        prices[Kind::Input as usize].and(prices[Kind::Output as usize]).map(|_| rates)
    }

    /// By `Kind`. Of the rates that fit, the last one counts.
    fn prices(&self, prompt: u64, tier: &str) -> [Option<f64>; 6] {
        let mut prices = [None; 6];
        for rate in self.rates.iter().take_while(|rate| rate.above < prompt.max(1)) {
            if rate.tier.is_empty() || rate.tier == tier {
                prices[rate.kind as usize] = Some(rate.price);
            }
        }
        prices
    }

    /// In US dollars. Absent if no tokens are recorded.
    pub(super) fn cost(&self, usage: &Usage) -> Option<f64> {
        let counts = usage.tokens.counts();
        counts.iter().flatten().next()?;
        let [input, read, written, output, reasoning] = counts.map(|count| count.unwrap_or(0));
        let for_an_hour = usage.cache_write_1h.unwrap_or(0).min(written);
        // The sum over several calls does not tell how long any prompt was.
        let prompt = match usage.scope {
            UsageScope::Call => input.saturating_add(read).saturating_add(written),
            _ => 0,
        };
        let (tier, factor) = match (usage.service_tier.as_deref().unwrap_or(""), self.fast) {
            ("fast", Some(factor)) => ("", factor),
            ("fast", None) => ("priority", 1.0),
            ("batch", _) => ("batches", 1.0),
            (tier, _) => (tier, 1.0),
        };
        let prices = self.prices(prompt, tier);
        let price = |kind| prices[kind as usize];
        let (input_price, output_price) = (price(Kind::Input)?, price(Kind::Output)?);
        let write_price = price(Kind::CacheWrite).unwrap_or(input_price);
        let terms = [
            (input, input_price),
            (read, price(Kind::CacheRead).unwrap_or(input_price)),
            (written - for_an_hour, write_price),
            (for_an_hour, price(Kind::CacheWrite1h).unwrap_or(write_price)),
            (output.saturating_sub(reasoning), output_price),
            (reasoning, price(Kind::Reasoning).unwrap_or(output_price)),
        ];
        Some(factor * terms.iter().map(|(count, price)| *count as f64 * price).sum::<f64>())
    }
}
