//! Usage summed by day, model, project or agent.

use super::prices::{Estimator, Prices};
use crate::history::History;
use crate::model::{Diagnostic, Result, Session, Timestamp, Tokens, Usage};
use jiff::tz::TimeZone;
use std::collections::BTreeMap;

string_set! {
    /// What a [`UsageReport`] sums by.
    #[derive(Default)]
    pub enum GroupBy {
        /// The date of the call in the local time zone, such as `2026-03-01`.
        #[default]
        Day = "day",
        /// The model, as the store spells it.
        Model = "model",
        /// The session's project.
        Project = "project",
        /// The agent's id.
        Agent = "agent",
    }
}

model! {
    /// Sums over model calls.
    #[derive(Default)]
    pub struct UsageTotals {
        /// The tokens, and the costs that the stores recorded.
        pub usage: Tokens,
        /// US dollars at list prices, for the calls that have one. Absent if none has.
        pub estimated_cost: Option<f64>,
        /// The models whose tokens the estimate leaves out; `unknown` where the store names none.
        pub unpriced_models: Vec<String>,
    }

    /// The totals of one day, model, project or agent.
    pub struct UsageGroup {
        /// Which one. Absent for the calls of which the store does not say.
        pub key: Option<String>,
        /// The sums.
        #[serde(flatten)]
        pub totals: UsageTotals,
    }

    /// The usage of a history. Each model call counts once.
    pub struct UsageReport {
        /// What the groups are.
        pub by: GroupBy,
        /// Over all groups.
        #[serde(flatten)]
        pub totals: UsageTotals,
        /// In the order of their keys. The one without a key is last.
        pub groups: Vec<UsageGroup>,
        /// The published table that the built-in prices are from.
        pub prices_source: String,
        /// The day on which they were taken from it.
        pub prices_date: String,
        /// The warnings and errors, as in a [`Scan`](crate::Scan).
        pub diagnostics: Vec<Diagnostic>,
    }
}

impl UsageTotals {
    pub(crate) fn add(&mut self, usage: &Usage, estimate: Option<f64>) {
        self.usage += &usage.tokens;
        if let Some(estimate) = estimate {
            *self.estimated_cost.get_or_insert(0.0) += estimate;
        } else if usage.tokens.counts().into_iter().any(|count| count > Some(0)) {
            let model = usage.model.as_deref().unwrap_or("unknown");
            if let Err(at) = self.unpriced_models.binary_search_by(|it| it.as_str().cmp(model)) {
                self.unpriced_models.insert(at, model.to_owned());
            }
        }
    }
}

impl History {
    /// Tokens and costs, summed by day, model, project or agent. It takes as long as a `scan`.
    ///
    /// ```
    /// use agentscroll::{GroupBy, History, Prices};
    ///
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// for day in History::at(home).usage(GroupBy::Day, &Prices::new())?.groups {
    ///     println!("{:?}: {:?} USD", day.key, day.totals.estimated_cost);
    /// }
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn usage(&self, by: GroupBy, prices: &Prices) -> Result<UsageReport> {
        let ledger = self.ledger(false)?;
        let (mut estimator, zone) = (Estimator::new(prices), TimeZone::system());
        let mut totals = UsageTotals::default();
        let mut groups: BTreeMap<Option<String>, UsageTotals> = BTreeMap::new();
        for (session, calls) in ledger.sessions {
            calls.each(|paid| -> Result<()> {
                let key = match by {
                    GroupBy::Day => day(paid.timestamp, &session, &zone),
                    GroupBy::Model => paid.usage.model.clone(),
                    GroupBy::Project => session.project.clone(),
                    GroupBy::Agent => Some(session.agent.clone()),
                };
                let estimate = estimator.estimate(paid.usage);
                groups.entry(key).or_default().add(paid.usage, estimate);
                totals.add(paid.usage, estimate);
                Ok(())
            })?;
        }
        let mut groups: Vec<_> =
            groups.into_iter().map(|(key, totals)| UsageGroup { key, totals }).collect();
        groups.sort_by_key(|group| group.key.is_none());
        Ok(UsageReport {
            by,
            totals,
            groups,
            prices_source: Prices::source().to_owned(),
            prices_date: Prices::date().to_owned(),
            diagnostics: ledger.diagnostics,
        })
    }
}

/// A call without a time has a day only if its whole session lies in one.
fn day(time: Option<Timestamp>, session: &Session, zone: &TimeZone) -> Option<String> {
    let date = |time: Option<Timestamp>| {
        let instant = jiff::Timestamp::from_millisecond(time?.as_millis()).ok()?;
        Some(instant.to_zoned_datetime(zone.clone()).date())
    };
    let only = || date(session.created_at).filter(|day| Some(*day) == date(session.updated_at));
    date(time).or_else(only).map(|date| date.to_string())
}
