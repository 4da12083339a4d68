//! Tables of prices, and finding a model in them.

use super::names::Name;
use super::rates::{Entry, Member, Rates};
use crate::model::{Error, ErrorCode, Result, Usage};
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

static BUILT_IN: LazyLock<Table> =
    LazyLock::new(|| Table::parse(include_bytes!("prices.json")).unwrap_or_default());

/// The list prices of models, in US dollars: a small built-in table, and the caller's on top of it.
///
/// ```
/// let prices = agentscroll::Prices::from_json(
///     r#"{"kiln-1": {"input_cost_per_token": 0.25, "output_cost_per_token": 0.5}}"#,
/// )?;
/// let usage = r#"{"model": "acme/Kiln-1", "input": 8, "output": 2,
///                 "scope": "call", "costs": [], "partial": false}"#;
/// assert_eq!(prices.estimate(&serde_json::from_str(usage).unwrap()), Some(3.0));
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Prices(Option<Arc<Table>>);

impl Prices {
    /// The built-in prices alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Prices in the layout of LiteLLM's `model_prices_and_context_window.json`. A model that they
    /// lack keeps its built-in price.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self(Some(Arc::new(Table::parse(json.as_ref())?))))
    }

    /// [`from_json`](Self::from_json) for a file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        // Opening a FIFO would block.
        if path.as_ref().metadata().is_ok_and(|it| !it.is_file()) {
            let error = Error::new(ErrorCode::InvalidArgument, "prices need a regular file");
            return Err(error.at(path.as_ref()));
        }
        let json = std::fs::read(&path).map_err(|error| Error::io(&error));
        json.and_then(Self::from_json).map_err(|error| error.at(path.as_ref()))
    }

    /// The published table that the built-in prices are from.
    pub(super) fn source() -> &'static str {
        &BUILT_IN.source
    }

    /// The day on which they were taken from it, such as `2026-03-01`.
    pub(super) fn date() -> &'static str {
        &BUILT_IN.date
    }

    /// What this usage costs. Absent if its model has no price, or if it has no token counts.
    pub fn estimate(&self, usage: &Usage) -> Option<f64> {
        self.find(usage.model.as_deref()?)?.cost(usage)
    }

    fn find(&self, model: &str) -> Option<&Arc<Rates>> {
        self.0.as_ref().and_then(|table| table.find(model)).or_else(|| BUILT_IN.find(model))
    }
}

impl fmt::Debug for Prices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prices").finish_non_exhaustive()
    }
}

/// `Prices::estimate` for many calls of few models.
pub(crate) struct Estimator {
    prices: Prices,
    found: BTreeMap<String, Option<Arc<Rates>>>,
}

impl Estimator {
    pub(crate) fn new(prices: &Prices) -> Self {
        Self { prices: prices.clone(), found: BTreeMap::new() }
    }

    pub(crate) fn estimate(&mut self, usage: &Usage) -> Option<f64> {
        let model = usage.model.as_ref()?;
        if let Some(rates) = self.found.get(model) {
            return rates.as_ref()?.cost(usage);
        }
        let rates = self.found.entry(model.clone()).or_insert(self.prices.find(model).cloned());
        rates.as_ref()?.cost(usage)
    }
}

struct Listed {
    key: String,
    name: Name,
    rates: Arc<Rates>,
}

#[derive(Default)]
struct Table {
    source: String,
    date: String,
    /// By `Name::model`.
    models: HashMap<String, Vec<Listed>>,
}

impl Table {
    fn parse(json: &[u8]) -> Result<Self> {
        let invalid = |why: &dyn fmt::Display| {
            let message = format!("not a table of prices in LiteLLM's layout: {why}");
            Error::new(ErrorCode::InvalidArgument, message)
        };
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let entries: Entry = serde_json::from_slice(json).map_err(|error| invalid(&error))?;
        let mut table = Self::default();
        for (key, entry) in entries {
            let Member::Object(entry) = entry else { continue };
            if let Some(rates) = Rates::new(&entry) {
                let name = Name::parse(&key);
                let spellings = table.models.entry(name.model.clone()).or_default();
                spellings.push(Listed { key, name, rates: Arc::new(rates) });
            } else if let [Some(Member::Text(source)), Some(Member::Text(date))] =
                [entry.get("source"), entry.get("date")]
            {
                (table.source, table.date) = (source.clone(), date.clone());
            }
        }
        if table.models.is_empty() {
            return Err(invalid(&"no model has input_cost_per_token and output_cost_per_token"));
        }
        Ok(table)
    }

    /// The entry spelt so, or else the nearest ones if they agree. Another snapshot is never near.
    fn find(&self, model: &str) -> Option<&Arc<Rates>> {
        let name = Name::parse(model);
        let spellings = self.models.get(&name.model)?;
        let distance = |it: &Listed| {
            let is_near =
                name.date.is_none() || it.name.date.is_none() || it.name.date == name.date;
            let is_resold = it.name.distance > 1;
            let is_exact = it.key.eq_ignore_ascii_case(model);
            is_near.then_some((!is_exact, is_resold, it.name.date != name.date, it.name.distance))
        };
        let least = spellings.iter().filter_map(distance).min()?;
        let mut nearest = spellings.iter().filter(|it| distance(it) == Some(least));
        let first = &nearest.next()?.rates;
        nearest.all(|it| it.rates == *first).then_some(first)
    }
}
