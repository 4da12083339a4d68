//! Tokens, which a thread may have on its messages, in its ledger, or in both.

use super::schema::{self, LedgerEvent};
use crate::formats::support::{ChatNo, Sink, origin_key};
use crate::model::{Cost, Message, Result, Role, Tokens, Usage, UsageScope};
use std::collections::{BTreeSet, HashMap};

/// The events that no message has claimed.
#[derive(Default)]
pub(super) struct Unclaimed {
    /// Each with the id of the message that it names.
    responses: Vec<Option<(Option<u64>, Usage, Message)>>,
    /// The positions of those that are left: by that id, and by their input and output.
    by_message: HashMap<Option<u64>, BTreeSet<usize>>,
    by_tokens: HashMap<[Option<u64>; 2], BTreeSet<usize>>,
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
            let (to, at) = (event.to_message_id(), self.responses.len());
            self.by_message.entry(to).or_default().insert(at);
            self.by_tokens.entry(counts(&usage)).or_default().insert(at);
            self.responses.push(Some((to, usage, message)));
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
                counts(own) == counts(billed) && (own.model.is_none() || own.model == billed.model)
            })
        };
        let find = |among: Option<&BTreeSet<usize>>, fits: &dyn Fn(Option<u64>, &Usage) -> bool| {
            let fits =
                |at: &usize| self.responses[*at].as_ref().is_some_and(|it| fits(it.0, &it.1));
            among?.iter().copied().find(fits)
        };
        let named = id.and_then(|_| self.by_message.get(&id));
        let same = usage.as_ref().and_then(|own| self.by_tokens.get(&counts(own)));
        let found = find(if id.is_some() { named } else { same }, &|to, it| to == id && alike(it))
            .or_else(|| find(named, &|_, _| true))
            // An event that names a later message is left for it.
            .or_else(|| find(same, &|to, billed| (id.is_none() || to < id) && alike(billed)));
        if let Some((billed, event)) = found.and_then(|at| self.take(at)) {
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

    fn take(&mut self, at: usize) -> Option<(Usage, Message)> {
        let (to, usage, event) = self.responses[at].take()?;
        self.by_message.get_mut(&to)?.remove(&at);
        self.by_tokens.get_mut(&counts(&usage))?.remove(&at);
        Some((usage, event))
    }

    pub(super) fn emit(self, chat: ChatNo, out: &mut Sink<'_>) -> Result<()> {
        let all = self
            .responses
            .into_iter()
            .flatten()
            .map(|(_, usage, event)| (usage, event))
            .chain(self.errands);
        all.filter(|(usage, _)| !usage.tokens.is_empty()).try_for_each(|(usage, event)| {
            out.message(chat, Message { usage: vec![usage], ..event })
        })
    }
}

fn counts(usage: &Usage) -> [Option<u64>; 2] {
    [usage.tokens.input, usage.tokens.output]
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
