//! What later lines say about earlier ones, from a first pass.

use super::usage;
use crate::container::{Input, hash};
use crate::formats::pi::Record;
use crate::formats::support::{Facts, Sink};
use crate::model::{Message, Result, Span, Tokens};

/// By the hash of an entry's id.
#[derive(Clone, Default)]
pub(super) struct Revisions {
    /// gajae-code's last replacement of a message.
    patches: Facts<Span>,
    charges: Facts<Charges>,
}

/// prime-agent adds subagents' usage to a reply, and stores the sum whenever it rewrites the file.
#[derive(Clone, Default, PartialEq)]
struct Charges {
    aggregate: Tokens,
    children: Tokens,
}

impl Revisions {
    pub(super) fn find(input: &Input, out: &mut Sink<'_>) -> Result<Self> {
        let found = out.glance::<Record, Self>(input, |this, record, _| match record {
            Record::EntryPatch(it) if it.patch().is_some_and(|it| it.message().is_some()) => {
                if let Some(id) = it.entry_id() {
                    this.patches.insert(hash(&*id), it.json().span());
                }
            }
            Record::ChildUsage(it) => {
                if let (Some(id), Some(child), Some(aggregate)) =
                    (it.target_id(), it.child_usage(), it.aggregate_usage())
                {
                    this.charges.update(hash(&*id), Charges::default, |charges| {
                        charges.aggregate = usage::tokens(aggregate);
                        charges.children += &usage::tokens(child);
                    });
                }
            }
            _ => {}
        })?;
        Ok(Self { patches: found.patches.traced(), charges: found.charges.traced() })
    }

    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        self.patches.carry_over(&fresh.patches) && self.charges.carry_over(&fresh.charges)
    }

    pub(super) fn patch(&self, record: Record<'_>) -> Option<Span> {
        let Record::Message(it) = record else { return None };
        self.patches.get(hash(&*it.entry().id()?)).copied()
    }

    /// Takes the subagents' share out of a reply that was stored with it.
    pub(super) fn restore_usage(&mut self, message: &mut Message) {
        let charges = message.native_id.as_ref().and_then(|id| self.charges.remove(hash(id)));
        let (Some(Charges { aggregate, children }), [usage]) = (charges, &mut message.usage[..])
        else {
            return;
        };
        let terms = aggregate.counts().into_iter().zip(children.counts());
        let stored = usage.tokens.counts();
        for (own, (all, theirs)) in usage.tokens.counts_mut().into_iter().zip(terms) {
            *own = all.map(|all| all.saturating_sub(theirs.unwrap_or(0))).or(*own);
        }
        if usage.tokens.counts() == stored {
            return;
        }
        usage.context_tokens = usage::context(&usage.tokens);
        let amount = |tokens: &Tokens, unit: &str| {
            tokens.costs.iter().find(|cost| cost.unit == unit).map(|cost| cost.amount)
        };
        for cost in &mut usage.tokens.costs {
            let all = amount(&aggregate, &cost.unit).unwrap_or(cost.amount);
            cost.amount = (all - amount(&children, &cost.unit).unwrap_or(0.0)).clamp(0.0, f64::MAX);
        }
    }
}
