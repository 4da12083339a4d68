use std::ops::AddAssign;

string_set! {
    /// How much work a [`Usage`] covers.
    pub enum UsageScope {
        /// One model call.
        Call = "call",
        /// All calls that answered one prompt.
        Turn = "turn",
        /// A whole run of the agent.
        Run = "run",
    } else Unknown
}

model! {
    /// Token counts and recorded costs. An absent count is unknown, not zero.
    #[derive(Default)]
    pub struct Tokens {
        /// Input tokens, without cache reads and writes.
        pub input: Option<u64>,
        /// Input tokens read from the cache.
        pub cache_read: Option<u64>,
        /// Input tokens written to the cache.
        pub cache_write: Option<u64>,
        /// Output tokens, reasoning included.
        pub output: Option<u64>,
        /// The share of `output` spent on reasoning.
        pub reasoning: Option<u64>,
        /// What the store recorded as the cost, one entry per unit. Never estimated.
        pub costs: Vec<Cost>,
        /// The counts are lower bounds.
        pub partial: bool,
    }

    /// An amount in some unit.
    pub struct Cost {
        /// How much.
        pub amount: f64,
        /// `USD`, or a vendor's own unit such as `credits`.
        pub unit: String,
    }

    /// What a message paid for.
    pub struct Usage {
        /// The counts.
        #[serde(flatten)]
        pub tokens: Tokens,
        /// The model that was billed.
        pub model: Option<String>,
        /// Who served it.
        pub provider: Option<String>,
        /// How much work this covers.
        pub scope: UsageScope,
        /// The share of `cache_write` kept for an hour, which costs more.
        pub cache_write_1h: Option<u64>,
        /// The provider's tier or speed, where it sets the price.
        pub service_tier: Option<String>,
        /// The size of the last prompt sent, cached or not.
        pub context_tokens: Option<u64>,
    }
}

/// Amounts saturate, as counts do: JSON has no infinity.
fn finite(amount: f64) -> f64 {
    amount.clamp(f64::MIN, f64::MAX)
}

impl Cost {
    pub(crate) fn new(amount: f64, unit: &str) -> Self {
        Self { amount: finite(amount), unit: unit.to_owned() }
    }

    pub(crate) fn add(&mut self, amount: f64) {
        self.amount = finite(self.amount + amount);
    }

    pub(crate) fn usd(amount: f64) -> Self {
        Self::new(amount, "USD")
    }
}

impl Usage {
    pub(crate) fn new(scope: UsageScope, tokens: Tokens) -> Self {
        Self {
            tokens,
            model: None,
            provider: None,
            scope,
            cache_write_1h: None,
            service_tier: None,
            context_tokens: None,
        }
    }

    /// Of one call, from counts whose `input` is the whole prompt, cached or not.
    pub(crate) fn of_prompt(tokens: Tokens) -> Self {
        let context_tokens = tokens.input;
        Self { context_tokens, ..Self::new(UsageScope::Call, tokens.without_cached_input()) }
    }
}

impl Tokens {
    pub(crate) fn counts(&self) -> [Option<u64>; 5] {
        [self.input, self.cache_read, self.cache_write, self.output, self.reasoning]
    }

    pub(crate) fn counts_mut(&mut self) -> [&mut Option<u64>; 5] {
        let Self { input, cache_read, cache_write, output, reasoning, .. } = self;
        [input, cache_read, cache_write, output, reasoning]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.costs.is_empty() && self.counts().iter().all(Option::is_none)
    }

    /// Whether nothing is known to have been used or paid.
    pub(crate) fn is_zero(&self) -> bool {
        self.counts().iter().flatten().all(|count| *count == 0)
            && self.costs.iter().all(|cost| cost.amount == 0.0)
    }

    /// What a total has beyond the `known` part of it.
    pub(crate) fn beyond(mut self, known: &Self) -> Self {
        for (total, known) in self.counts_mut().into_iter().zip(known.counts()) {
            *total = total.map(|total| total.saturating_sub(known.unwrap_or(0)));
        }
        self.costs.retain_mut(|cost| {
            let known = known.costs.iter().find(|known| known.unit == cost.unit);
            cost.add(known.map_or(0.0, |known| -known.amount));
            // Sums in another order differ in their last digits.
            cost.amount > 1e-9
        });
        self
    }

    /// Takes the cached shares out of an `input` that includes them.
    pub(crate) fn without_cached_input(mut self) -> Self {
        let cached = self.cache_read.unwrap_or(0).saturating_add(self.cache_write.unwrap_or(0));
        self.input = self.input.map(|input| input.saturating_sub(cached));
        self
    }
}

/// A count stays unknown until some term knows it, and the sum is partial if any term is.
impl AddAssign<&Tokens> for Tokens {
    fn add_assign(&mut self, other: &Tokens) {
        let add = |sum: &mut Option<u64>, term: Option<u64>| {
            *sum = term.map(|term| sum.unwrap_or(0).saturating_add(term)).or(*sum);
        };
        add(&mut self.input, other.input);
        add(&mut self.cache_read, other.cache_read);
        add(&mut self.cache_write, other.cache_write);
        add(&mut self.output, other.output);
        add(&mut self.reasoning, other.reasoning);
        for cost in &other.costs {
            match self.costs.iter_mut().find(|sum| sum.unit == cost.unit) {
                Some(sum) => sum.add(cost.amount),
                None => self.costs.push(cost.clone()),
            }
        }
        self.partial = self.partial || other.partial;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_stay_finite() {
        let spent = |amount| Tokens { costs: vec![Cost::usd(amount)], ..Tokens::default() };
        let mut sum = spent(-1e308);
        sum += &spent(-1e308);
        assert_eq!(sum.costs[0].amount, f64::MIN);
        assert_eq!(spent(1e308).beyond(&sum).costs[0].amount, f64::MAX);
        assert_eq!(Cost::usd(f64::INFINITY).amount, f64::MAX);
    }
}
