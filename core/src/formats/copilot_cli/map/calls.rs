//! Responses, and the model calls that paid for them.

use super::{Bill, Log, Spend};
use crate::container::hash;
use crate::container::json::{Json, List, Text};
use crate::formats::copilot_cli::{self, AssistantMessage, Compaction};
use crate::formats::support::{ChatNo, MAIN, Sink};
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role, Usage, UsageScope};

/// A response that more events may add to.
#[derive(Clone)]
pub(super) struct Response {
    pub lane: usize,
    pub message: Message,
    /// Whether more than its reasoning has come.
    answered: bool,
    api_call: Option<u64>,
    output: Option<u64>,
}

/// A usage record that waits for its response.
#[derive(Clone)]
pub(super) struct Recorded {
    api_call: Option<u64>,
    message: Message,
}

impl Log {
    /// The response at hand, or a new one if that is of another call.
    fn response(
        &mut self,
        json: Json<'_>,
        lane: usize,
        api_call: Option<u64>,
        out: &mut Sink<'_>,
    ) -> Result<&mut Response> {
        let goes_on = |held: &Response| {
            held.lane == lane
                && (!held.answered || (api_call.is_some() && held.api_call == api_call))
        };
        match self.held.as_mut().filter(|held| goes_on(held)) {
            Some(held) => held.message.refs.extend(out.reference(json)),
            None => self.flush(out)?,
        }
        let held = self.held.take().unwrap_or_else(|| {
            let message = self.message(Role::Assistant, json, out);
            Response { lane, message, answered: false, api_call: None, output: None }
        });
        Ok(self.held.insert(held))
    }

    /// Reasoning in an event of its own, which stands before or after its response.
    pub(super) fn reasoning(
        &mut self,
        json: Json<'_>,
        text: Option<Text<'_>>,
        lane: usize,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let held = match &mut self.held {
            Some(held) if held.lane == lane => held,
            _ => self.response(json, lane, None, out)?,
        };
        think(text.filter(|_| out.wants(Detail::Text)), &mut held.message.parts);
        Ok(())
    }

    pub(super) fn answer(
        &mut self,
        json: Json<'_>,
        data: AssistantMessage<'_>,
        lane: usize,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let requests = List::each(data.tool_requests());
        let calls: Vec<_> = requests.filter_map(|it| self.parts.announce(it, out)).collect();
        let api_call = data.api_call_id().map(|id| hash(&*id));
        let held = self.response(json, lane, api_call, out)?;
        (held.answered, held.api_call) = (true, api_call);
        held.output = held.output.max(data.output_tokens());
        let Message { parts, native_id, model, .. } = &mut held.message;
        *native_id = native_id.take().or_else(|| data.message_id().map(String::from));
        *model = data.model().map(String::from).or(model.take());
        if out.wants(Detail::Text) {
            think(data.reasoning_text(), parts);
            parts.extend(data.content().and_then(|text| Part::text(text.get())));
        }
        parts.extend(calls);
        Ok(())
    }

    /// Emits the response at hand, with the best usage there is for it.
    pub(super) fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let Some(Response { lane, mut message, answered, api_call, output }) = self.held.take()
        else {
            return Ok(());
        };
        let lane = &mut self.lanes[lane];
        let fits =
            |it: &mut Recorded| answered && it.api_call.zip(api_call).is_none_or(|(a, b)| a == b);
        if let Some(Recorded { message: record, .. }) = lane.recorded.take_if(fits) {
            (message.usage, message.duration_ms) = (record.usage, record.duration_ms);
            message.refs.extend(record.refs);
        }
        let billed = message.usage.first().and_then(|usage| usage.model.clone());
        message.model = message.model.or(billed).or_else(|| lane.model.clone());
        let mut is_billed = self.has_records;
        if answered && !is_billed {
            let row = (!message.inherited).then(|| self.rows.claim(output, message.timestamp));
            let row = row.flatten();
            is_billed = row.is_some();
            let own = || Bill { model: message.model.clone(), spend: Spend::of_output(output) };
            let bill = row.or_else(|| output.map(|_| own()));
            message.usage.extend(bill.map(|bill| self.ledger.call(bill)));
        }
        if answered {
            self.ledger.response(is_billed);
        }
        out.message(lane.chat, message)
    }

    pub(super) fn usage_record(
        &mut self,
        json: Json<'_>,
        usage: copilot_cli::Usage<'_>,
        lane: usize,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let api_call = usage.api_call_id().map(|id| hash(&*id));
        self.has_records = true;
        if self.held.as_ref().is_some_and(|held| held.answered && held.api_call != api_call) {
            self.flush(out)?;
        }
        let mut message = self.message(Role::System, json, out);
        let bill = self.bill(usage, &message);
        if self.summary.take_if(|summary| *summary == bill.spend.mark()).is_some() {
            return Ok(());
        }
        self.billed.insert(bill.spend.mark());
        message.usage.push(self.ledger.call(bill));
        message.duration_ms = usage.duration().map(|millis| millis as u64);
        let lane = &mut self.lanes[lane];
        emit(lane.chat, lane.recorded.replace(Recorded { api_call, message }), out)
    }

    /// Also strikes out the database's copy.
    fn bill(&mut self, usage: copilot_cli::Usage<'_>, message: &Message) -> Bill {
        let spend = Spend::of(usage);
        let row = (!message.inherited).then(|| self.rows.claim(spend.output(), message.timestamp));
        Bill { model: usage.model().map(String::from).or_else(|| row??.model), spend }
    }

    pub(super) fn compaction(
        &mut self,
        data: Compaction<'_>,
        message: &mut Message,
        out: &Sink<'_>,
    ) {
        if data.success() == Some(false) {
            message.status = Some(MessageStatus::Error);
            message.error = data.error().map(String::from);
        } else if out.wants(Detail::Full) {
            message.parts.push(Part::compaction(data.summary_content().map(Text::get)));
        }
        let is_new =
            |usage: &copilot_cli::Usage<'_>| !self.billed.contains(&Spend::of(*usage).mark());
        if let Some(usage) = data.compaction_tokens_used().filter(is_new) {
            // The totals have this call's cost, but not its tokens.
            let bill = self.bill(usage, message);
            self.summary = Some(bill.spend.mark());
            self.ledger.count(bill.model.as_deref(), bill.spend.costs());
            message.usage.push(bill.usage(UsageScope::Call));
        }
    }

    /// Ends a run. Calls without a response, and what `rest` finds beyond the calls, go on `message`.
    pub(super) fn settle(
        &mut self,
        mut message: Message,
        rest: impl FnOnce(&mut super::Ledger) -> Vec<Usage>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.flush(out)?;
        for lane in &mut self.lanes {
            emit(lane.chat, lane.recorded.take(), out)?;
        }
        if !message.inherited {
            message.usage.extend(self.rows.drain(message.timestamp).map(|it| self.ledger.call(it)));
        }
        message.usage.extend(rest(&mut self.ledger));
        message.timestamp = message.timestamp.or(out.header.updated_at);
        if message.usage.is_empty() { Ok(()) } else { out.message(MAIN, message) }
    }
}

fn emit(chat: ChatNo, unanswered: Option<Recorded>, out: &mut Sink<'_>) -> Result<()> {
    unanswered.map_or(Ok(()), |recorded| out.message(chat, recorded.message))
}

/// Some versions store the reasoning both in the response and beside it.
fn think(text: Option<Text<'_>>, parts: &mut Vec<Part>) {
    if let Some(part) =
        text.and_then(|it| Part::reasoning(it.get())).filter(|it| !parts.contains(it))
    {
        parts.insert(
            parts.iter().take_while(|it| matches!(it, Part::Reasoning { .. })).count(),
            part,
        );
    }
}
