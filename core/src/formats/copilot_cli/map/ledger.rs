//! Usage comes per call, in full or only its output, and again as totals. The ledger finds what the
//! totals add to the calls.

use crate::container::hash;
use crate::formats::copilot_cli::{self, ModelMetric, Totals};
use crate::model::{Cost, Tokens, Usage, UsageScope};
use std::collections::BTreeMap;

/// Input with cache, cache reads, cache writes, output, reasoning; then billionths of a credit and
/// of a premium request.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in super::super) struct Spend(pub [Option<u64>; 7]);

const OUTPUT: usize = 3;
const COSTS: usize = 5;

impl Spend {
    pub(in super::super) fn output(self) -> Option<u64> {
        self.0[OUTPUT]
    }

    pub(super) fn of_output(output: Option<u64>) -> Self {
        Self([None, None, None, output, None, None, None])
    }

    pub(super) fn of(usage: copilot_cli::Usage<'_>) -> Self {
        Self([
            usage.input_tokens(),
            usage.cache_read_tokens(),
            usage.cache_write_tokens(),
            usage.output_tokens(),
            usage.reasoning_tokens(),
            None,
            None,
        ])
        .costing(usage.copilot_usage().and_then(Totals::total_nano_aiu), None)
    }

    fn of_model(metric: ModelMetric<'_>) -> Self {
        let tokens = metric.usage().map(Self::of).unwrap_or_default();
        tokens.costing(metric.total_nano_aiu(), metric.requests().and_then(|it| it.cost()))
    }

    fn costing(mut self, nano_aiu: Option<f64>, requests: Option<f64>) -> Self {
        self.0[COSTS] = nano_aiu.map(|amount| amount.round() as u64);
        self.0[COSTS + 1] = requests.map(|amount| (amount * 1e9).round() as u64);
        self
    }

    pub(super) fn costs(mut self) -> Self {
        self.0[..COSTS].fill(None);
        self
    }

    /// Enough to know one call in two records.
    pub(super) fn mark(self) -> u64 {
        hash(
            [self.0[0], self.output()].map(|count| count.unwrap_or(0).to_le_bytes()).as_flattened(),
        )
    }

    fn zip(self, other: Self, each: impl Fn(Option<u64>, Option<u64>) -> Option<u64>) -> Self {
        Self(std::array::from_fn(|counter| each(self.0[counter], other.0[counter])))
    }

    fn plus(self, other: Self) -> Self {
        self.zip(other, |a, b| a.zip(b).map(|(a, b)| a.saturating_add(b)).or(a).or(b))
    }

    fn minus(self, other: Self) -> Self {
        self.zip(other, |a, b| Some(a?.saturating_sub(b.unwrap_or(0))))
    }

    fn is_zero(self) -> bool {
        self.0.iter().flatten().all(|count| *count == 0)
    }
}

#[derive(Clone, PartialEq)]
pub(in super::super) struct Bill {
    pub model: Option<String>,
    pub spend: Spend,
}

impl Bill {
    pub(super) fn usage(self, scope: UsageScope) -> Usage {
        let [input, cache_read, cache_write, output, reasoning, costs @ ..] = self.spend.0;
        let cost = |(amount, unit): (Option<u64>, _)| {
            amount.filter(|amount| *amount > 0).map(|amount| Cost::new(amount as f64 / 1e9, unit))
        };
        let costs =
            costs.into_iter().zip(["credits", "premium_requests"]).filter_map(cost).collect();
        let tokens =
            Tokens { input, cache_read, cache_write, output, reasoning, costs, partial: false };
        Usage {
            model: self.model,
            context_tokens: input.filter(|_| scope == UsageScope::Call),
            ..Usage::new(scope, tokens.without_cached_input())
        }
    }
}

type ByModel = BTreeMap<String, Spend>;

fn sum(models: &ByModel) -> Spend {
    models.values().fold(Spend::default(), |sum, spend| sum.plus(*spend))
}

#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// What the last shutdown said, and how many calls it stood for.
    previous: (ByModel, u64),
    /// What messages have been given since, and how many responses there were.
    counted: ByModel,
    responses: u64,
    /// How many of those lack their input.
    unbilled: u64,
    /// The running costs as last read, and their growth since the last shutdown.
    reading: Spend,
    grown: Spend,
    has_checkpoints: bool,
}

impl Ledger {
    pub(super) fn count(&mut self, model: Option<&str>, spend: Spend) {
        let counted = self.counted.entry(model.unwrap_or_default().to_owned()).or_default();
        *counted = counted.plus(spend);
    }

    pub(super) fn call(&mut self, bill: Bill) -> Usage {
        self.count(bill.model.as_deref(), bill.spend);
        bill.usage(UsageScope::Call)
    }

    pub(super) fn response(&mut self, is_billed: bool) {
        self.responses += 1;
        self.unbilled += u64::from(!is_billed);
    }

    pub(super) fn checkpoint(&mut self, totals: Totals<'_>) {
        self.has_checkpoints = true;
        self.read_costs(totals, Spend::default());
    }

    /// A cost that falls has started again.
    fn read_costs(&mut self, totals: Totals<'_>, fallback: Spend) {
        let now =
            Spend::default().costing(totals.total_nano_aiu(), totals.total_premium_requests());
        let now = now.zip(fallback.costs(), Option::or);
        let growth = now.zip(self.reading, |now, last| now?.checked_sub(last.unwrap_or(0)).or(now));
        self.grown = self.grown.plus(growth);
        self.reading = now.zip(self.reading, Option::or);
    }

    /// What a shutdown adds.
    pub(super) fn shutdown(&mut self, totals: Totals<'_>) -> Vec<Usage> {
        let (mut models, mut calls) = (ByModel::new(), 0_u64);
        for (model, metric) in totals.model_metrics().into_iter().flat_map(|it| it.iter()) {
            calls = calls.saturating_add(metric.requests().and_then(|it| it.count()).unwrap_or(0));
            models.insert(model.into(), Spend::of_model(metric));
        }
        let continues = self.continues(&models, calls);
        if !continues && !self.has_checkpoints {
            self.reading = Spend::default();
        }
        self.read_costs(totals, sum(&models));
        let (previous, _) = std::mem::replace(&mut self.previous, (models.clone(), calls));
        for (model, spend) in models.iter_mut().filter(|_| continues) {
            *spend = spend.minus(previous.get(model).copied().unwrap_or_default());
        }
        // After a crash or a rewind, the totals miss the calls before it.
        let (total, counted) = (sum(&models).output(), sum(&self.counted).output());
        let partial = self.unbilled > 0 && (total.is_none() || total < counted);
        self.settle(models, partial)
    }

    /// What is left where the events end without a shutdown, or a fork's copy does.
    pub(super) fn close(&mut self) -> Vec<Usage> {
        let partial = self.unbilled > 0 && sum(&self.counted).output().is_some();
        // A fork's totals can go on from its parent's.
        for (model, spend) in &self.counted {
            let previous = self.previous.0.entry(model.clone()).or_default();
            *previous = previous.plus(*spend);
        }
        self.previous.1 = self.previous.1.saturating_add(self.responses);
        self.settle(ByModel::new(), partial)
    }

    /// Whether totals include the earlier runs. No member says so, and versions differ, so this takes
    /// the reading that agrees better with the responses in between.
    fn continues(&self, models: &ByModel, calls: u64) -> bool {
        let (previous, previous_calls) = &self.previous;
        let fallen = sum(previous).minus(sum(models));
        let (now, before, seen) = match [models, previous, &self.counted].map(|it| sum(it).output())
        {
            [Some(now), Some(before), Some(seen)] => (now, before, seen),
            _ => (calls, *previous_calls, self.responses),
        };
        fallen.minus(fallen.costs()).is_zero()
            && now.abs_diff(before.saturating_add(seen)) <= now.abs_diff(seen)
    }

    fn settle(&mut self, models: ByModel, partial: bool) -> Vec<Usage> {
        let (counted, grown) = (std::mem::take(&mut self.counted), std::mem::take(&mut self.grown));
        (self.responses, self.unbilled) = (0, 0);
        // Responses may name their model otherwise than the totals do, so the sum sets the limit.
        let mut left = grown.zip(sum(&models), Option::or).minus(sum(&counted));
        let mut bills = Vec::new();
        for (model, spend) in models {
            let spend = spend.minus(counted.get(&model).copied().unwrap_or_default());
            let spend = spend.zip(left, Option::min);
            left = left.minus(spend);
            bills.push(Bill { model: Some(model), spend });
        }
        bills.push(Bill { model: None, spend: left.costs() });
        bills.retain(|bill| !bill.spend.is_zero());
        let mut usage: Vec<_> = bills.into_iter().map(|bill| bill.usage(UsageScope::Run)).collect();
        if partial && usage.is_empty() {
            usage.push(Usage::new(UsageScope::Run, Tokens::default()));
        }
        usage.iter_mut().for_each(|usage| usage.tokens.partial = partial);
        usage
    }
}
