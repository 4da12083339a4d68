//! Goose keeps the same calls in a ledger, on messages and in a sum. Each counts once here.

use super::schema::{CallUsage, Counts, LedgerRow, ModelConfig, Session};
use crate::container::json::Document;
use crate::model::{Cost, DiagnosticCode, Message, Role, Timestamp, Tokens, Usage, UsageScope};
use std::collections::{HashMap, VecDeque};

/// The usage of one row of `sessions`. Until it is given out, `input` includes the cache.
#[derive(Clone, Default)]
pub(super) struct Account {
    /// The session's latest choice.
    pub model: Option<String>,
    provider: Option<String>,
    total: Tokens,
    last_call: Tokens,
    counted: Tokens,
    /// A row is taken out when a message shows that it is its own.
    ledger: Vec<Option<(i64, Option<Timestamp>, Usage)>>,
    by_counts: HashMap<[Option<u64>; 2], VecDeque<usize>>,
}

impl Account {
    pub(super) fn open(&mut self, session: Session<'_>) {
        let config = session.model_config_json().map(|it| Document::parse(it.as_bytes().into()));
        if let Some(Err(_)) = config {
            session.json().note(DiagnosticCode::BadField, "`model_config_json` is not valid JSON");
        }
        let config = config.and_then(Result::ok);
        self.model = config.and_then(|it| Some(ModelConfig::from(it.root()).model_name()?.into()));
        self.provider = session.provider_name().map(Into::into);
        self.last_call = Tokens { partial: true, ..tokens(counts(session.context()), None) };
        let sums = [
            session.accumulated_input_tokens(),
            session.accumulated_cache_read_tokens(),
            session.accumulated_cache_write_tokens(),
            session.accumulated_output_tokens(),
        ];
        self.total = tokens(sums, session.accumulated_cost());
    }

    pub(super) fn enter(&mut self, row: LedgerRow<'_>) {
        let tokens = tokens(counts(row.counts()), row.cost());
        self.counted += &tokens;
        let mut usage = if row.cost_source().is_some_and(|source| source == "carried_forward") {
            Usage::new(UsageScope::Run, tokens.without_cached_input())
        } else {
            self.by_counts
                .entry([tokens.input, tokens.output])
                .or_default()
                .push_back(self.ledger.len());
            call(tokens)
        };
        usage.model = row.model().filter(|model| !model.is_empty()).map(Into::into);
        self.ledger.push(Some((row.id().unwrap_or(0), row.created_timestamp(), usage)));
    }

    /// What a message paid. Where there is a ledger, a call that it lacks was paid by the session
    /// that this one is a copy of, or is in a sum.
    pub(super) fn claim(&mut self, it: CallUsage<'_>) -> Option<Usage> {
        let stored = [
            it.input_tokens(),
            it.cache_read_tokens(),
            it.cache_write_tokens(),
            it.output_tokens(),
        ];
        let tokens = tokens(stored, it.cost());
        if self.ledger.is_empty() {
            self.counted += &tokens;
            return (!tokens.is_empty()).then(|| call(tokens));
        }
        let row = self.by_counts.get_mut(&[tokens.input, tokens.output])?.pop_front()?;
        self.ledger[row].take().map(|(_, _, usage)| usage)
    }

    /// Messages for the usage that belongs to none. `last` is the time of the last message.
    pub(super) fn close(self, id: &str, last: Option<Timestamp>) -> Vec<Message> {
        let message = |name: String, time, usage| Message {
            usage: vec![usage],
            ..Message::new(Role::System, format!("{id}-usage{name}"), time)
        };
        let rows = self.ledger.into_iter().flatten();
        let mut all: Vec<_> =
            rows.map(|(row, time, it)| message(format!("-{row}"), time, it)).collect();
        let is_whole = self.counted.is_empty();
        let rest = match is_whole && self.total.is_empty() {
            true => self.last_call,
            false => self.total.beyond(&self.counted),
        };
        if !rest.is_zero() {
            let (model, provider) =
                if is_whole { (self.model, self.provider) } else { (None, None) };
            let usage = Usage::new(UsageScope::Run, rest.without_cached_input());
            all.push(message(String::new(), last, Usage { model, provider, ..usage }));
        }
        all
    }
}

fn counts(it: Counts<'_>) -> [Option<u64>; 4] {
    [it.input_tokens(), it.cache_read_tokens(), it.cache_write_tokens(), it.output_tokens()]
}

fn tokens([input, cache_read, cache_write, output]: [Option<u64>; 4], cost: Option<f64>) -> Tokens {
    let costs = Vec::from_iter(cost.map(Cost::usd));
    Tokens { input, cache_read, cache_write, output, costs, ..Tokens::default() }
}

fn call(tokens: Tokens) -> Usage {
    Usage::of_prompt(tokens)
}
