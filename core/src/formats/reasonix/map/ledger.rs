//! Usage that is kept apart from the messages: `usage.jsonl` of 0.x, and the daily `stats`.

use super::message::{Mapper, route};
use crate::container::Input;
use crate::formats::Records;
use crate::formats::reasonix::{Record, Stats, layout};
use crate::formats::support::{Context, MAIN, Sink};
use crate::model::{Cost, Message, Result, Role, Timestamp, Tokens, Usage, UsageScope};
use std::collections::HashMap;
use std::path::Path;

type Rows = Vec<(Option<Timestamp>, Usage)>;

/// The rows of `usage.jsonl`, by session.
struct Ledger(HashMap<String, Rows>);

fn usage(row: Stats<'_>) -> Option<Usage> {
    // A row that marks a turn is no request.
    if row.json().peek("turn") == Some(true) {
        return None;
    }
    let priced = || {
        Some(Cost::new(
            row.cost_amount()?.parse().ok().filter(|it: &f64| it.is_finite())?,
            &row.cost_currency()?,
        ))
    };
    let tokens = Tokens {
        input: row.prompt().or(row.prompt_tokens()),
        cache_read: row.cache_hit().or(row.cache_hit_tokens()),
        output: row.completion().or(row.completion_tokens()),
        reasoning: row.reasoning(),
        costs: Vec::from_iter(row.cost_usd().map(Cost::usd).or_else(priced)),
        ..Tokens::default()
    };
    let scope =
        if row.kind().as_deref() == Some("subagent") { UsageScope::Run } else { UsageScope::Call };
    let model = row.model();
    let (provider, model) = model.as_deref().map(route).unzip();
    (!tokens.is_empty()).then(|| Usage {
        provider: provider.flatten().map(str::to_owned),
        model: model.map(str::to_owned),
        ..Usage::new(scope, tokens.without_cached_input())
    })
}

fn paid(number: u64, time: Option<Timestamp>, usage: Usage) -> Message {
    Message { usage: vec![usage], ..Message::new(Role::System, format!("usage-{number}"), time) }
}

/// A file of usage as a session of its own.
pub(super) fn whole(input: &Input, out: &mut Sink<'_>) -> Result<()> {
    out.log::<Record, _>(input, (), &mut (), |(), out, record, number| {
        let Record::Stats(row) = record else {
            record.note_unknown();
            return Ok(());
        };
        usage(row).map_or(Ok(()), |usage| out.message(MAIN, paid(number, row.ts(), usage)))
    })
}

pub(super) fn rows_of(transcript: &Path, cx: &Context) -> Option<Rows> {
    let path = layout::root(transcript)?.join("usage.jsonl");
    let ledger = cx.shared(&path, || {
        let mut sessions: HashMap<_, Rows> = HashMap::new();
        let input = cx.optional(&path);
        let mut records = input.and_then(|input| Records::<Record>::new(&input).ok());
        while let Some(Ok(Some(record))) = records.as_mut().map(Records::next_record) {
            let row = Stats::from(record.json());
            if let Some((session, usage)) = row.session().zip(usage(row)) {
                sessions.entry(session.into()).or_default().push((row.ts(), usage));
            }
        }
        Ledger(sessions)
    });
    ledger.0.get(layout::name(transcript)).cloned()
}

/// Emits what no response has paid for. The ledger, the sidecar and the session's total cost
/// cover the same calls, so the first that there is counts.
pub(super) fn settle(
    rows: Option<Rows>,
    total: Option<f64>,
    mapper: Mapper,
    out: &mut Sink<'_>,
) -> Result<()> {
    let total = total.filter(|_| rows.is_none() && !mapper.sidecar.has_usage);
    let tokens = |cost| Tokens { costs: vec![Cost::usd(cost)], ..Tokens::default() };
    let total = total.map(|cost| (None, Usage::new(UsageScope::Run, tokens(cost))));
    let rows = rows.unwrap_or_else(|| mapper.sidecar.unclaimed()).into_iter().chain(total);
    (1..)
        .zip(rows)
        .try_for_each(|(number, (time, usage))| out.message(mapper.chat, paid(number, time, usage)))
}
