//! What each message adds to the counts of its session. With that, a fork is counted again without
//! being read again.

use crate::container::hash;
use crate::formats::support::Verdict;
use crate::model::{Cost, Message, Session, Tokens};

/// The messages of a session that its own files do not show to be inherited, by the hash of their
/// origin key.
#[derive(Clone, Default)]
pub(super) struct Tally {
    messages: Vec<u64>,
    /// Each with the hash of its id.
    prompts: Vec<(u64, u64)>,
    shares: Vec<Share>,
    costs: Vec<(u64, Cost)>,
    /// It cannot stand in for a read.
    spoilt: bool,
}

#[derive(Clone)]
struct Share {
    /// Zero without a key.
    origin: u64,
    /// One more than each count, and zero if that is unknown.
    counts: [u32; 5],
    partial: bool,
}

/// Makes a tally for each session, by key.
#[derive(Clone, Default)]
pub(super) struct Tallier {
    pub finished: Vec<(String, Tally)>,
    open: Tally,
}

impl Tallier {
    pub(super) fn prompt(&mut self, message: &Message) {
        let origin = message.origin_key.as_ref().map(hash);
        self.open.prompts.extend(origin.map(|origin| (origin, hash(&message.id))));
    }

    /// Takes in a message that is not inherited, and the hash of its origin key.
    pub(super) fn add(&mut self, origin: Option<u64>, message: &Message) {
        let Tally { messages, shares, costs, spoilt, .. } = &mut self.open;
        messages.extend(origin);
        let origin = origin.unwrap_or(0);
        for tokens in message.usage.iter().map(|usage| &usage.tokens) {
            let counts = tokens.counts();
            *spoilt |= counts.iter().flatten().any(|count| *count >= u32::MAX.into());
            let counts =
                counts.map(|count| count.map_or(0, |count| (count as u32).wrapping_add(1)));
            shares.push(Share { origin, counts, partial: tokens.partial });
            costs.extend(tokens.costs.iter().map(|cost| (origin, cost.clone())));
        }
    }

    pub(super) fn finish(&mut self, key: &str) {
        self.open.messages.shrink_to_fit();
        self.open.shares.shrink_to_fit();
        self.open.prompts.shrink_to_fit();
        self.finished.reserve_exact(self.finished.is_empty().into());
        self.finished.push((key.to_owned(), std::mem::take(&mut self.open)));
    }
}

impl Tally {
    pub(super) fn spoil(&mut self) {
        self.spoilt = true;
    }

    /// Takes what `verdict` calls inherited out of the counts. False if only a read can do that.
    pub(super) fn recount(&self, header: &mut Session, verdict: &Verdict) -> bool {
        // A chat does not hang on an inherited call, and only its mapping knows where else.
        let mut parents = header.chats.iter().filter_map(|chat| chat.parent.as_ref());
        if self.spoilt || parents.any(|it| it.message_id.is_some() || it.tool_call_id.is_some()) {
            return false;
        }
        let copies = &verdict.inherited;
        let was_counted =
            |(origin, id): &&_| copies.contains(origin) && !verdict.superseded.contains(id);
        header.counts.prompts -= self.prompts.iter().filter(was_counted).count() as u64;
        header.counts.messages -=
            self.messages.iter().filter(|it| copies.contains(it)).count() as u64;
        header.usage = None;
        for share in self.shares.iter().filter(|share| !copies.contains(&share.origin)) {
            let mut tokens = Tokens { partial: share.partial, ..Tokens::default() };
            for (count, stored) in tokens.counts_mut().into_iter().zip(share.counts) {
                *count = stored.checked_sub(1).map(u64::from);
            }
            *header.usage.get_or_insert_default() += &tokens;
        }
        let own = self.costs.iter().filter(|(origin, _)| !copies.contains(origin));
        let costs =
            Tokens { costs: own.map(|(_, cost)| cost.clone()).collect(), ..Tokens::default() };
        header.usage.iter_mut().for_each(|usage| *usage += &costs);
        true
    }
}
