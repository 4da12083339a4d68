//! A fork has its own start, then its parent's events as they were, then a notice that names the
//! parent.

use crate::container::Input;
use crate::formats::copilot_cli::{Envelope, Record};
use crate::formats::support::{Place, Sink, is_uuid};
use crate::model::Result;

/// The parent, if this is such a notice: `Forked from "title" (id) as "title" (id).`
pub(super) fn parent(record: Record<'_>) -> Option<String> {
    let Record::Info(line) = record else { return None };
    let message = line.data().filter(|it| it.info_type().as_deref() == Some("fork"))?.message()?;
    let rest = message.strip_prefix("Forked from ")?;
    let starts = std::iter::once(rest).chain(rest.split("\" (").skip(1));
    starts.filter_map(|text| text.get(..36)).find(|id| is_uuid(id)).map(str::to_owned)
}

/// How many events come before the session's own.
pub(super) fn copied(place: &Place, input: &Input, out: &mut Sink<'_>) -> Result<u64> {
    let mut start = None;
    let predates_start = out.cx.peek::<Record, _>(place, |record| {
        let time = Envelope::from(record.json()).timestamp()?;
        let is_early = time < *start.get_or_insert(time);
        (is_early || matches!(record, Record::UserMessage(_))).then_some(is_early)
    });
    if predates_start != Some(true) {
        return Ok(0);
    }
    out.glance::<Record, _>(input, |copied, record, number| {
        *copied = parent(record).map_or(*copied, |_| number);
    })
}
