//! The model calls in `session-store.db`. For many versions, nothing else has a call's input.

use super::map::{Bill, Spend};
use crate::container::sqlite::Table;
use crate::formats::support::{Context, Sink, file_name};
use crate::model::{Diagnostic, ErrorCode, Result, Timestamp};
use std::collections::{HashMap, VecDeque};
use std::path::Path;

/// The calls of one session that no event has claimed yet, oldest first.
#[derive(Clone, Default)]
pub(super) struct Rows {
    left: VecDeque<(Option<Timestamp>, Bill)>,
    /// What a followed log has asked for, and was given.
    answered: Option<Vec<(Question, Vec<Bill>)>>,
}

#[derive(Clone, Copy)]
enum Question {
    Claim(Option<u64>, Option<Timestamp>),
    Until(Option<Timestamp>),
}

type Index = Result<HashMap<String, Rows>>;

impl Rows {
    pub(super) fn of(log: Option<&Path>, out: &mut Sink<'_>) -> Self {
        Self { answered: out.is_followed().then(Vec::new), ..Self::stored(log, out) }
    }

    /// Takes over the rows that are there now, if they answer all earlier questions alike.
    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        self.left.clone_from(&fresh.left);
        let answered = self.answered.take();
        let holds =
            answered.iter().flatten().all(|(question, bills)| self.ask(*question) == *bills);
        self.answered = answered;
        holds
    }

    fn ask(&mut self, question: Question) -> Vec<Bill> {
        let due = match question {
            Question::Claim(output, time) => self.find(output, time).map_or(0..0, |at| at..at + 1),
            Question::Until(until) => {
                0..self
                    .left
                    .iter()
                    .take_while(|(time, _)| until.is_none() || *time <= until)
                    .count()
            }
        };
        let bills: Vec<_> = self.left.drain(due).map(|(_, bill)| bill).collect();
        self.answered.iter_mut().for_each(|answered| answered.push((question, bills.clone())));
        bills
    }

    fn stored(log: Option<&Path>, out: &mut Sink<'_>) -> Self {
        let mut folders = log.into_iter().flat_map(Path::ancestors).take(3);
        let state = folders.find(|folder| file_name(folder) == "session-state");
        let path = state.map(|state| state.with_file_name("session-store.db"));
        let Some(path) = path.filter(|path| out.cx.companions && out.cx.has_file(path)) else {
            return Self::default();
        };
        match &*out.cx.shared(&path, || load(&path, out.cx)) {
            Ok(index) => return index.get(&out.header.id).cloned().unwrap_or_default(),
            Err(error) if error.code() == ErrorCode::FeatureDisabled => {}
            Err(error) => out.report([Diagnostic::aside(error)]),
        }
        Self::default()
    }

    pub(super) fn claim(&mut self, output: Option<u64>, time: Option<Timestamp>) -> Option<Bill> {
        self.ask(Question::Claim(output, time)).pop()
    }

    /// A row names no event. It is known by its output, and by being written at about the same time.
    fn find(&self, output: Option<u64>, time: Option<Timestamp>) -> Option<usize> {
        let slack = if output.is_some() { 600_000 } else { 2_000 };
        let fits = |(written, bill): &(Option<Timestamp>, Bill)| {
            let gap = written.zip(time).map(|(a, b)| a.as_millis().abs_diff(b.as_millis()));
            gap.is_none_or(|gap| gap <= slack)
                && (output.is_none() || bill.spend.output() == output)
        };
        self.left.iter().position(fits)
    }

    /// The rows up to a time, or all.
    pub(super) fn drain(&mut self, until: Option<Timestamp>) -> impl Iterator<Item = Bill> {
        self.ask(Question::Until(until)).into_iter()
    }
}

/// In the order of a `Spend`, after the first four.
const COLUMNS: &[&str] = &[
    "id",
    "session_id",
    "created_at",
    "model",
    "input_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "reasoning_tokens",
    "total_nano_aiu",
];

fn load(path: &Path, cx: &Context) -> Index {
    static CALLS: Table = Table::new("assistant_usage_events", COLUMNS);
    let mut index = HashMap::<_, Rows>::new();
    for row in cx.database(path)?.select(&CALLS).rows()? {
        let count = |counter: usize| row.integer(COLUMNS.get(4 + counter)?)?.try_into().ok();
        let bill = Bill {
            model: row.text("model").map(String::from),
            spend: Spend(std::array::from_fn(count)),
        };
        let rows = index.entry(row.text("session_id").unwrap_or_default().into()).or_default();
        rows.left.push_back((row.time("created_at"), bill));
    }
    Ok(index)
}
