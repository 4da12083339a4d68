//! What model calls cost: prices, and usage summed by group. Needs no Arrow.

mod names;
mod prices;
mod rates;
mod report;

#[cfg(feature = "tables")]
pub(crate) use prices::Estimator;
pub use prices::Prices;
pub use report::{GroupBy, UsageGroup, UsageReport, UsageTotals};
