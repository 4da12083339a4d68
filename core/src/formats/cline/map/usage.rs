//! Token counts, whose meaning depends on who wrote them and when.

use crate::container::json::Str;
use crate::formats::cline::{Counters, Metrics};
use crate::model::{Cost, Timestamp, Tokens, Usage, UsageScope};

/// 31 October 2025, from when Roo includes the cache in the input of every provider.
const ROO_INCLUDES_CACHE: i64 = 1_761_868_800_000;

#[derive(Clone, Default)]
pub(super) struct Model {
    pub id: Option<String>,
    pub provider: Option<String>,
}

impl Model {
    pub(super) fn new(id: Option<Str<'_>>, provider: Option<Str<'_>>) -> Self {
        let [id, provider] =
            [id, provider].map(|it| it.filter(|it| !it.is_empty()).map(Into::into));
        Self { id, provider }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self { id: self.id.or(other.id), provider: self.provider.or(other.provider) }
    }
}

/// Counts as they are stored.
#[derive(Clone, Default)]
pub(in crate::formats::cline) struct Counted {
    tokens: Tokens,
    pub is_anthropic: bool,
}

impl Counted {
    pub(in crate::formats::cline) fn new(counters: Counters<'_>, cost: Option<f64>) -> Self {
        let tokens = Tokens {
            input: counters.tokens_in(),
            cache_read: counters.cache_reads(),
            cache_write: counters.cache_writes(),
            output: counters.tokens_out(),
            ..Self::cost(cost).tokens
        };
        Self { tokens, is_anthropic: false }
    }

    pub(super) fn cost(cost: Option<f64>) -> Self {
        let costs = cost.map(Cost::usd).into_iter().collect();
        Self { tokens: Tokens { costs, ..Tokens::default() }, is_anthropic: false }
    }

    /// These do not tell cache reads from writes, so the cache is left out.
    pub(super) fn of_metrics(metrics: Metrics<'_>) -> Self {
        let mut this = Self::cost(metrics.cost());
        if let Some(tokens) = metrics.tokens() {
            (this.tokens.input, this.tokens.output) = (tokens.prompt(), tokens.completion());
            this.tokens.partial = tokens.cached() > Some(0);
        }
        this
    }

    /// Zeros are what the client starts with, and say that the provider reported nothing.
    pub(super) fn is_known(&self) -> bool {
        self.tokens.counts().iter().any(|count| *count > Some(0))
            || self.tokens.costs.iter().any(|cost| cost.amount > 0.0)
    }

    /// Whether the input is too small to include the cache.
    pub(super) fn excludes_cache(&self) -> bool {
        let Tokens { input, cache_read, cache_write, .. } = self.tokens;
        let cached = cache_read.unwrap_or(0).saturating_add(cache_write.unwrap_or(0));
        input.is_some_and(|input| input < cached)
    }

    pub(super) fn usage(
        self,
        scope: UsageScope,
        style: Style,
        model: Model,
        time: Option<Timestamp>,
    ) -> Option<Usage> {
        let is_late = time.is_some_and(|time| time.as_millis() >= ROO_INCLUDES_CACHE);
        let includes_cache = !self.excludes_cache()
            && match style {
                Style::Cline => model.provider.as_deref() == Some("openai"),
                Style::Roo => is_late || !self.is_anthropic,
                Style::Exclusive => false,
            };
        self.is_known().then(|| {
            let tokens =
                if includes_cache { self.tokens.without_cached_input() } else { self.tokens };
            Usage { model: model.id, provider: model.provider, ..Usage::new(scope, tokens) }
        })
    }
}

/// How a task counts input.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Cline,
    Roo,
    /// A task of Roo's in which some request shows that the cache is not included.
    Exclusive,
}
