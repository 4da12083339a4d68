//! An event log: a header, then a line of base64 for each JSON record.

use super::Record;
use crate::container::json::{BOM, Checker, Decode, Document, Fault, Json};
use crate::container::{Input, Limits, TextLines, reference_to};
use crate::formats::junie::blocks::{self, Plan, Slot};
use crate::formats::junie::{AgentEvent, Words};
use crate::formats::support::{Diagnostics, MAIN, Resumable, Sink};
use crate::model::{Detail, Diagnostic, Error, Message, Part, Result, Role, Span};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const HEADER: &[u8] = b"AUI_EVENTS_V1";

pub(super) fn starts(head: &[u8]) -> bool {
    let mut lines = head.split(|byte| *byte == b'\n').take(3).map(trimmed);
    let known = |it: Document| {
        Record::decode(it.root()).is_some_and(|it| !matches!(it, Record::Unknown(_)))
    };
    lines.any(|it| {
        it == HEADER || it.starts_with(b"ey") && decode(it, Limits::new()).is_ok_and(known)
    })
}

fn decode(line: &[u8], limits: Limits) -> Result<Document, Fault> {
    let end = line.iter().rposition(|byte| *byte != b'=').map_or(0, |last| last + 1);
    let json = STANDARD_NO_PAD.decode(&line[..end]).map_err(|_| Fault::Syntax)?;
    Document::parse_from(json, &Default::default(), 0, limits)
}

/// A number of lines, and the offset after them.
type Place = (u64, u64);

/// Gives each record from `place` on, its line's number and its span to `visit`. Returns what was
/// wrong, and where a later read can go on.
fn lines(
    input: &Input,
    place: Place,
    mut visit: impl FnMut(Json<'_>, u64, Span),
) -> Result<(Vec<Diagnostic>, Option<Place>)> {
    let (mut reader, mut line) = (TextLines::after(input, place.1)?, Vec::new());
    let (mut problems, mut end) = (Diagnostics::default(), Some(place));
    for number in place.0 + 1.. {
        let start = reader.offset;
        let Some(held) = reader.next(&mut line)? else { break };
        end = line.ends_with(b"\n").then_some((number, reader.offset));
        let span = Span { start, end: start + line.trim_ascii_end().len() as u64 };
        let text = trimmed(&line);
        if held.is_ok() && (text.is_empty() || text == HEADER) {
            continue;
        }
        let found = match held.and_then(|()| decode(text, input.control.limits)) {
            Ok(document) => {
                visit(document.root(), number, span);
                document.take_notes()
            }
            Err(_) if held.is_ok() && !line.ends_with(b"\n") => vec![Fault::Torn.diagnostic(true)],
            Err(fault) => vec![fault.diagnostic(false)],
        };
        let place = |it: Diagnostic| it.at(input.path(), Some(span.start)).on_line(Some(number));
        problems.extend(found.into_iter().map(place));
    }
    Ok((problems.into_vec(), end))
}

fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line).trim_ascii()
}

pub(super) fn validate(input: &Input, checker: &mut Checker) -> Result<()> {
    let (damage, _) = lines(input, (0, 0), |json, number, span| {
        let before = checker.found.len();
        checker.line = Some(number);
        checker.value::<Record<'_>>(json);
        for found in checker.found.iter_mut().skip(before) {
            *found = found.clone().at(input.path(), Some(span.start));
        }
    })?;
    checker.found.extend(damage);
    Ok(())
}

/// Emits the messages of a log, each with the origin key `twin`. False if it has none.
pub(super) fn messages(input: &Input, twin: Option<&str>, out: &mut Sink<'_>) -> Result<bool> {
    out.source(input);
    let mut plan = Plan::default();
    out.pass(input, (), &mut plan, |plan, out, place| {
        let (damage, end) =
            lines(input, place, |json, number, span| match json.expect("a record") {
                Some(Record::Prompt(_)) => {
                    plan.turn += 1;
                    plan.slot(None, number, None, span);
                }
                // Step ids can be counters that start again in each turn.
                Some(Record::Block(line)) => match line.event() {
                    None | Some(AgentEvent::Usage(_)) => {}
                    Some(event) => plan.event(event, plan.turn, number, None, span),
                },
                Some(unknown) => drop(unknown.note_unknown()),
                None => {}
            })?;
        out.report(damage);
        Ok(end)
    })?;
    out.steps(input, twin, plan.steps(), &mut (), |(), out, range| {
        emit(input, &plan.slots[range], twin, out)
    })?;
    Ok(!plan.slots.is_empty())
}

impl Resumable for Plan {}

fn emit(input: &Input, slots: &[Slot], twin: Option<&str>, out: &mut Sink<'_>) -> Result<()> {
    let load = |span| -> Result<Document> {
        let mut line = Vec::new();
        input.append(span, &mut line)?;
        decode(trimmed(&line), input.control.limits).map_err(|_| Error::changed().at(input.path()))
    };
    for slot in slots {
        let mut text = String::new();
        for span in slot.earlier.iter().filter(|_| out.wants(Detail::Text)) {
            let document = load(*span)?;
            text.extend(document.root().peek::<Words<'_>>("event").map(blocks::said));
        }
        let document = load(slot.span)?;
        let (message, result) = match Record::decode(document.root()) {
            Some(Record::Prompt(prompt)) => {
                let typed = prompt.prompt().and_then(|text| Part::text(text.get()));
                let parts = typed.into_iter().chain(blocks::attachments(prompt.attachments()));
                (Message { parts: parts.collect(), ..slot.message(Role::User) }, None)
            }
            Some(Record::Block(line)) => match line.event() {
                Some(event) => slot.messages(event, text, out),
                None => continue,
            },
            _ => continue,
        };
        let place = |it: Diagnostic| it.at(input.path(), Some(slot.span.start));
        out.report(document.take_notes().into_iter().map(place));
        let reference =
            out.wants(Detail::Text).then(|| reference_to(input, slot.span)).transpose()?;
        for mut message in std::iter::once(message).chain(result) {
            message.origin_key = twin.map(str::to_owned);
            message.refs.extend(reference.clone());
            out.message(MAIN, message)?;
        }
    }
    Ok(())
}
