//! Tokens, which a thread may have on its messages, in its ledger, or in both.

use super::schema::{self, LedgerEvent};
use crate::formats::support::{ChatNo, Sink, origin_key};
use crate::model::{Cost, Message, Result, Role, Tokens, Usage, UsageScope};
use std::collections::VecDeque;

/// The events that no message has claimed.
#[derive(Default)]
pub(super) struct Unclaimed {
    /// Each with the id of the message that it names.
    responses: VecDeque<(Option<u64>, Usage, Message)>,
    /// Titles and tools. They name a message too, but are calls of their own.
    errands: Vec<(Usage, Message)>,
}

impl Unclaimed {
    pub(super) fn push(&mut self, out: &Sink<'_>, event: LedgerEvent<'_>, id: String) {
        let tokens = Tokens {
            input: event.tokens().and_then(|tokens| tokens.input()),
            output: event.tokens().and_then(|tokens| tokens.output()),
            costs: credits(event.credits()),
            ..Tokens::default()
        };
        let usage =
            Usage { model: event.model().map(Into::into), ..Usage::new(UsageScope::Call, tokens) };
        let mut message = Message::new(Role::System, id, event.timestamp());
        message.origin_key = event.id().and_then(|id| origin_key(&id, message.timestamp));
        message.refs.extend(out.reference(event.json()));
        if event.operation_type().is_none_or(|kind| kind == "inference") {
            self.responses.push_back((event.to_message_id(), usage, message));
        } else {
            self.errands.push((usage, message));
        }
    }

    /// Gives a response its usage, with what the ledger knows of the same call.
    pub(super) fn bill(
        &mut self,
        id: Option<u64>,
        own: Option<schema::Usage<'_>>,
        message: &mut Message,
    ) {
        let mut usage = own.map(of_message);
        let alike = |billed: &Usage| {
            usage.as_ref().is_some_and(|own| {
                (own.tokens.input, own.tokens.output) == (billed.tokens.input, billed.tokens.output)
                    && (own.model.is_none() || own.model == billed.model)
            })
        };
        let find = |fits: &dyn Fn(Option<u64>, &Usage) -> bool| {
            self.responses.iter().position(|(to, billed, _)| fits(*to, billed))
        };
        let found = find(&|to, billed| to == id && alike(billed))
            .or_else(|| find(&|to, _| to.is_some() && to == id))
            // An event that names a later message is left for it.
            .or_else(|| find(&|to, billed| (id.is_none() || to < id) && alike(billed)));
        if let Some((_, billed, event)) = found.and_then(|at| self.responses.remove(at)) {
            message.timestamp = message.timestamp.or(event.timestamp);
            message.refs.extend(event.refs);
            usage = Some(match usage.filter(|own| !own.tokens.is_empty()) {
                Some(mut own) => {
                    own.model = own.model.or(billed.model);
                    if !billed.tokens.costs.is_empty() {
                        own.tokens.costs = billed.tokens.costs;
                    }
                    own
                }
                None => billed,
            });
        }
        let Some(mut usage) = usage else { return };
        message.model.clone_from(&usage.model);
        // OpenAI has no cache writes: Amp files the uncached input under that name.
        if usage.model.as_ref().is_some_and(|model| model.starts_with("gpt-"))
            && let Some(uncached) = usage.tokens.cache_write.take()
        {
            usage.tokens.input = Some(uncached.saturating_add(usage.tokens.input.unwrap_or(0)));
        }
        message.usage.extend((!usage.tokens.is_empty()).then_some(usage));
    }

    pub(super) fn emit(self, chat: ChatNo, out: &mut Sink<'_>) -> Result<()> {
        let all =
            self.responses.into_iter().map(|(_, usage, event)| (usage, event)).chain(self.errands);
        all.filter(|(usage, _)| !usage.tokens.is_empty()).try_for_each(|(usage, event)| {
            out.message(chat, Message { usage: vec![usage], ..event })
        })
    }
}

fn credits(amount: Option<f64>) -> Vec<Cost> {
    amount.map(|amount| Cost::new(amount, "credits")).into_iter().collect()
}

fn of_message(usage: schema::Usage<'_>) -> Usage {
    let tokens = Tokens {
        input: usage.input_tokens(),
        cache_read: usage.cache_read_input_tokens(),
        cache_write: usage.cache_creation_input_tokens(),
        output: usage.output_tokens(),
        costs: credits(usage.credits()),
        ..Tokens::default()
    };
    Usage {
        model: usage.model().map(Into::into),
        context_tokens: usage.total_input_tokens(),
        ..Usage::new(UsageScope::Call, tokens)
    }
}
