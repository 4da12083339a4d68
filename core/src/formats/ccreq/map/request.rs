//! What a request adds to the thread that it goes on with.

use super::history::Sent;
use super::response::{calls, key_of};
use super::{Mapper, Thread, history, parts};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::ccreq::Request;
use crate::formats::ccreq::stored::Stored;
use crate::formats::support::Sink;
use crate::model::{ChatKind, Message, MessageStatus, Result, Role};

impl Mapper {
    pub(super) fn request(
        &mut self,
        request: &Request,
        label: Option<&str>,
        template: &Message,
        stored: &Stored,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let (kind, (name, _)) = (history::kind(request), history::purpose(&request.name));
        let history = history::read(request, label.filter(|_| kind != ChatKind::Side));
        let at = match (kind, self.find(kind, request, &history)) {
            (ChatKind::Side, _) => self.side(name, out)?,
            (_, Some(at)) => at,
            (_, None) => self.start(kind, &request.id, name, out)?,
        };
        self.recent.retain(|other| *other != at);
        self.recent.push(at);
        let (mut fresh, opening) = self.news(at, request, &history);
        let message = |index: usize, sent: &Sent<'_>| Message {
            id: format!("{}/{index}", request.id).trim_start_matches('/').to_owned(),
            role: sent.message.role,
            parts: parts::sent(sent, stored),
            ..template.clone()
        };

        // The last response comes first, with the results of its calls.
        let echo = self.threads[at].echo(&history, &fresh);
        let called = history.iter().zip(&fresh).filter(|(_, is_fresh)| **is_fresh);
        let called = called
            .flat_map(|(sent, _)| &sent.message.calls)
            .map(|it| parts::call(&it.id, "", None));
        let called: Hashes = called.map(|call| hash(call.id)).collect();
        self.settle(
            at,
            echo.map(|index| (history[index].key, message(index, &history[index]))),
            &called,
            out,
        )?;
        let results = echo.map_or(0..0, |index| {
            fresh[index] = false;
            let results =
                history[index + 1..].iter().take_while(|it| it.message.role == Role::Tool);
            index + 1..index + 1 + results.count()
        });
        let turn = &request.metadata.our_request_id;
        let goes_on = turn.is_some() && *turn == self.threads[at].turn_id;
        if let Some(index) = opening.filter(|_| kind == ChatKind::Main && !goes_on) {
            self.rewind(at, &history[..index], out)?;
        }
        let last_prompt = history.iter().rposition(|sent| sent.typed.is_some());
        for index in results.chain(0..history.len()) {
            if !std::mem::take(&mut fresh[index]) {
                continue;
            }
            let (sent, mut message) = (&history[index], message(index, &history[index]));
            self.see(at, sent.key);
            if sent.typed.is_some() {
                self.threads[at].turns.push((sent.key, Vec::new()));
            }
            if Some(index) == last_prompt && kind == ChatKind::Main {
                let turn = turn.as_ref().filter(|id| id.len() >= 16);
                message.origin_key = turn.map(|turn| format!("{turn}/{:x}", sent.key));
            }
            message.timestamp = request.metadata.start_time.filter(|_| Some(index) == opening);
            self.enrich(&mut message);
            self.emit(at, message, out)?;
        }
        let thread = &mut self.threads[at];
        thread.turn_id.clone_from(&request.metadata.our_request_id);
        thread.end = (history.len(), history.last().map_or(0, |sent| sent.key));
        thread.response =
            parts::response(request).map(|it| Message { refs: template.refs.clone(), ..it });
        thread.response_key = thread.response.as_ref().map_or(0, key_of);
        Ok(())
    }

    /// The thread that a request goes on with.
    fn find(&self, kind: ChatKind, request: &Request, history: &[Sent<'_>]) -> Option<usize> {
        let is_summarised = history.iter().any(|sent| sent.summary().is_some());
        let last_prompt = history.iter().rposition(|sent| sent.typed.is_some());
        // Two conversations may open alike, so a first prompt alone proves nothing.
        let telling = history.iter().enumerate().filter(|(at, sent)| match sent.message.role {
            Role::User => sent.typed.is_some() && *at + 1 < history.len(),
            role => role != Role::System,
        });
        let telling: Vec<_> = telling.map(|(_, sent)| sent.key).collect();
        let fit = |thread: &Thread| {
            let held = thread.response.as_ref().map(|_| thread.response_key);
            let has = |key: u64| thread.seen.contains_key(&key) || held == Some(key);
            let repeats = last_prompt.is_some_and(|at| has(history[at].key));
            let failed = thread
                .response
                .as_ref()
                .is_some_and(|it| it.status != Some(MessageStatus::Complete));
            let same_turn =
                thread.turn_id.is_some() && thread.turn_id == request.metadata.our_request_id;
            (
                same_turn && (repeats || kind == ChatKind::Main),
                telling.iter().filter(|key| has(**key)).count(),
                (repeats && failed) || is_summarised || thread.seen.is_empty(),
            )
        };
        let threads = self.recent.iter().filter(|at| self.threads[**at].kind == kind);
        let fits = threads.map(|at| (fit(&self.threads[*at]), *at));
        fits.filter(|(fit, _)| *fit != (false, 0, false)).max_by_key(|(fit, _)| *fit).map(|it| it.1)
    }

    /// Which messages have not been emitted, and the prompt if the request opens a turn.
    fn news(
        &self,
        at: usize,
        request: &Request,
        history: &[Sent<'_>],
    ) -> (Vec<bool>, Option<usize>) {
        let (thread, mut counts) = (&self.threads[at], HashedMap::<u32>::default());
        let is_elsewhere = |key: &u64| thread.kind == ChatKind::Side && self.shown.contains(key);
        let mut fresh: Vec<_> = (history.iter())
            .map(|sent| {
                let count = counts.entry(sent.key).or_default();
                *count += 1;
                thread.seen.get(&sent.key).is_none_or(|seen| *count > *seen)
                    && !is_elsewhere(&sent.key)
            })
            .collect();
        let is_asking = |sent: &&Sent<'_>| matches!(sent.message.role, Role::User | Role::System);
        let tail = history.len() - history.iter().rev().take_while(is_asking).count();
        let prompt = history.iter().rposition(|sent| sent.typed.is_some()).filter(|at| *at >= tail);
        // The same words in another turn are another prompt.
        let turn = &request.metadata.our_request_id;
        if let Some(prompt) = prompt.filter(|_| turn.is_some() && *turn != thread.turn_id) {
            fresh[prompt] |= !is_elsewhere(&history[prompt].key);
        }
        let opening = prompt.filter(|at| fresh[*at]);
        (fresh, opening)
    }

    /// Flags the last turns if the history before a new prompt has dropped them.
    fn rewind(&mut self, at: usize, history: &[Sent<'_>], out: &mut Sink<'_>) -> Result<()> {
        let thread = &mut self.threads[at];
        let kept: Vec<_> =
            history.iter().filter(|it| it.typed.is_some()).map(|it| it.key).collect();
        let is_start = thread.turns.iter().map(|(key, _)| key).take(kept.len()).eq(&kept);
        if !is_start || history.iter().any(|sent| sent.summary().is_some()) {
            return Ok(());
        }
        let dropped = thread.turns.drain(kept.len()..).flat_map(|(_, messages)| messages);
        out.supersede(thread.chat, dropped.collect())
    }
}

impl Thread {
    /// Where a history repeats the response that is held.
    fn echo(&self, history: &[Sent<'_>], fresh: &[bool]) -> Option<usize> {
        let response = self.response.as_ref()?;
        let (text, call) = (response.text(), calls(response).next());
        let answered = response.status == Some(MessageStatus::Complete);
        let is_new = |at: &usize| {
            fresh.get(*at) == Some(&true) && history[*at].message.role == Role::Assistant
        };
        let (length, last) = self.end;
        let follows =
            |at: &usize| answered && history[..*at].last().is_some_and(|it| it.key == last);
        let is_alike = |at: &usize| match call {
            Some(call) => history[*at].key == history::key(Role::Assistant, &call.id),
            None => history[*at].text.trim() == text.trim() && (answered || !text.is_empty()),
        };
        let next = Some(length).filter(is_new).filter(follows);
        next.or_else(|| (0..history.len()).filter(is_new).find(is_alike))
    }
}
