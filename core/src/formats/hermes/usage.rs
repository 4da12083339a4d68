//! Hermes keeps sums for each session and model, and nothing for a message.

use super::entry::time;
use super::schema::{SessionRow, Totals, UsageRow};
use crate::container::sqlite::Row;
use crate::formats::support::{Member, Sink};
use crate::model::{Cost, Message, Result, Role, Timestamp, Tokens, Usage, UsageScope};

/// What one row of `sessions` paid for.
#[derive(Default)]
pub(super) struct Paid {
    pub messages: Vec<Message>,
    /// The model of its responses, if there was only one.
    pub model: Option<String>,
}

/// `last` is the time of the member's last message.
pub(super) fn paid(
    member: Member<'_>,
    rows: &[Row],
    last: Option<Timestamp>,
    out: &mut Sink<'_>,
) -> Result<Paid> {
    let (mut sums, mut explained, mut models) = (Vec::new(), Tokens::default(), Vec::new());
    for (number, row) in (1..).zip(rows) {
        out.row::<UsageRow, _>(row, |_, row| {
            let usage = usage(row.totals());
            if row.task().is_none_or(|task| task.is_empty()) {
                explained += &usage.tokens;
                models.extend(usage.model.clone());
            }
            sums.push((number, time(row.last_seen(), row.json()), usage));
            Ok(())
        })?;
    }
    let total = member.row.map(|row| out.row::<SessionRow, _>(row, |_, it| Ok(usage(it.totals()))));
    // A session may be older than the table of models.
    if let Some(total) = total.transpose()?.flatten() {
        if models.is_empty() {
            models.extend(total.model.clone());
        }
        sums.push((0, last, Usage { tokens: total.tokens.clone().beyond(&explained), ..total }));
    }
    sums.retain(|(_, _, usage)| !usage.tokens.is_zero());
    let message = |(number, time, usage): (u64, _, _)| Message {
        usage: vec![usage],
        ..Message::new(Role::System, format!("{}-usage-{number}", member.id), time)
    };
    models.dedup();
    let model = models.pop().filter(|_| models.is_empty());
    Ok(Paid { messages: sums.into_iter().map(message).collect(), model })
}

fn usage(totals: Totals<'_>) -> Usage {
    // Zero is what these columns hold when nothing is known.
    let costs = [totals.actual_cost_usd(), totals.estimated_cost_usd()];
    let cost = costs.into_iter().flatten().find(|cost| *cost > 0.0);
    let tokens = Tokens {
        input: totals.input_tokens(),
        cache_read: totals.cache_read_tokens(),
        cache_write: totals.cache_write_tokens(),
        output: totals.output_tokens(),
        reasoning: totals.reasoning_tokens().filter(|count| *count > 0),
        costs: Vec::from_iter(cost.map(Cost::usd)),
        partial: false,
    };
    let [model, provider] = [totals.model(), totals.billing_provider()].map(|name| {
        name.filter(|name| !matches!(&**name, "" | "unknown" | "auto")).map(Into::into)
    });
    Usage { model, provider, ..Usage::new(UsageScope::Run, tokens) }
}
