//! The rows of a conversation's database as steps.

mod calls;
mod step;

use super::map::{Kind, Mapper, Step};
use super::proto;
use super::transcript::{self, Transcript};
use crate::container::json::Checker;
use crate::container::sqlite::{Database, Row, Table};
use crate::formats::support::{Context, Sink};
use crate::model::{Detail, Diagnostic, Result, Timestamp};
use calls::Calls;
use std::path::Path;
use step::children;

const LIGHT: &[&str] = &["step_type", "status", "metadata", "error_details"];
pub(super) const STEPS: Table = Table::new(
    "steps",
    &["idx", "step_type", "status", "metadata", "error_details", "step_payload"],
);
const GENERATIONS: Table = Table::new("gen_metadata", &["idx", "data"]);
const NAMES: Table = Table::new("trajectory_meta", &["trajectory_id", "cascade_id"]);
const TRAJECTORY: Table = Table::new("trajectory_metadata_blob", &["id", "data"]);

const PAGE: usize = 32;
const INVOKE_SUBAGENT: i64 = 127;
const FROM_USER: i32 = 4;

fn decode<T: prost::Message + Default>(row: &Row, column: &str) -> Result<Option<T>, Diagnostic> {
    let decoded = row.cell(column).bytes().filter(|it| !it.is_empty()).map(T::decode).transpose();
    decoded.map_err(|_| row.damage(&format!("`{column}` is not the expected protobuf message")))
}

fn load<T: prost::Message + Default>(row: &Row, column: &str, out: &mut Sink<'_>) -> Option<T> {
    decode(row, column).unwrap_or_else(|damage| {
        out.report([damage]);
        None
    })
}

/// Pages through a table, because a conversation's may not fit in memory.
fn each_row(
    database: &Database,
    table: &'static Table,
    columns: &[&str],
    mut visit: impl FnMut(i64, Row) -> Result<()>,
) -> Result<()> {
    let mut last = i64::MIN;
    loop {
        let (query, before) = (database.select(table).columns(columns), last);
        for row in query.after("idx", last).order(&["idx"]).limit(PAGE).rows()? {
            last = row.integer("idx").unwrap_or(last).max(last);
            visit(last, row)?;
        }
        if last == before {
            return Ok(());
        }
    }
}

/// A conversation's database, with what it says of itself.
pub(super) struct Stored {
    database: Database,
    pub id: Option<String>,
    pub head: proto::Trajectory,
    damage: Option<Diagnostic>,
    pub has_steps: bool,
}

impl Stored {
    pub(super) fn open(path: &Path, cx: &Context) -> Result<Self> {
        let database = cx.database(path)?;
        let id =
            database.select(&NAMES).first()?.and_then(|it| Some(it.text("cascade_id")?.into()));
        let head = database.select(&TRAJECTORY).first()?.map_or(Ok(None), |it| decode(&it, "data"));
        let (damage, head) =
            (head.as_ref().err().cloned(), head.ok().flatten().unwrap_or_default());
        let has_steps = database.select(&STEPS).columns(&[]).first()?.is_some();
        Ok(Self { database, id, head, damage, has_steps })
    }

    pub(super) fn parent(&self) -> Option<String> {
        Some(self.head.parent.clone()).filter(|id| !id.is_empty())
    }

    pub(super) fn announce(&self, out: &mut Sink<'_>) {
        out.source_database(&self.database);
        out.report(self.damage.clone());
    }

    /// `mirror` gives the text of the bodies that are not decoded, and steps that are newer.
    pub(super) fn map(
        &self,
        mirror: Option<&Transcript>,
        mapper: &mut Mapper,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut calls = Calls::load(&self.database, out)?;
        let mut last = (i64::MIN, None);
        each_row(&self.database, &STEPS, LIGHT, |number, row| {
            let mut step = self.step(number, &row, &mut calls, out)?;
            last = (number, step.message.timestamp.max(last.1));
            let is_wanted = match step.kind {
                Kind::Prompt => step.message.parts.is_empty(),
                Kind::Result => out.wants(Detail::Full) && step.outcome.exit_code.is_none(),
                _ => false,
            };
            if let Some(mirror) = mirror.filter(|_| is_wanted && step.outcome.text.is_empty())
                && let Some(line) = mirror.find(number, out)?.filter(|it| it.kind == step.kind)
            {
                (step.message.parts, step.outcome.text) = (line.message.parts, line.outcome.text);
            }
            mapper.step(step, out)
        })?;
        // A transcript has whole seconds.
        let second = |time: Option<Timestamp>| time.map(|time| time.as_millis() / 1000);
        let is_newer =
            |line: &transcript::Line| line.number > last.0 && second(line.time) >= second(last.1);
        mirror.map_or(Ok(()), |mirror| mirror.map(is_newer, mapper, out))?;
        for (number, call) in (0..).zip(std::mem::take(&mut calls.all)) {
            let mut rest = Step::new(Kind::Unknown, number, None);
            rest.message.id.insert_str(0, "usage/");
            call.usage.iter().for_each(|usage| calls.bill(usage, call.name(), &mut rest));
            mapper.step(rest, out)?;
        }
        Ok(())
    }
}

pub(super) fn time(time: &Option<proto::Time>) -> Option<Timestamp> {
    let proto::Time { seconds, nanos } = time.as_ref().filter(|time| time.seconds > 0)?;
    Timestamp::from_millis(seconds.checked_mul(1000)?.checked_add(i64::from(nanos / 1_000_000))?)
}

fn filled(texts: impl IntoIterator<Item = String>) -> Option<String> {
    texts.into_iter().find(|text| !text.is_empty())
}

/// The parent of a conversation, and the children that can be found by an index.
pub(super) fn links(path: &Path, cx: &Context) -> Result<(Option<String>, Vec<String>)> {
    let stored = Stored::open(path, cx)?;
    let rows = stored.database.select(&STEPS).equal("step_type", INVOKE_SUBAGENT).rows()?;
    let bodies = rows.iter().filter_map(|row| decode(row, "step_payload").ok()?);
    Ok((stored.parent(), bodies.flat_map(|body| children(&body)).collect()))
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for row in database.select(&TRAJECTORY).rows()? {
        checker.found.extend(decode::<proto::Trajectory>(&row, "data").err());
    }
    each_row(database, &GENERATIONS, &["data"], |_, row| {
        checker.found.extend(decode::<proto::Generation>(&row, "data").err());
        Ok(())
    })?;
    each_row(database, &STEPS, &["step_payload"], |_, row| {
        checker.found.extend(decode::<proto::Step>(&row, "step_payload").err());
        Ok(())
    })
}
