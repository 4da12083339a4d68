//! Files to chats. A first pass finds what stands of a log, and a second decodes that.

mod batches;
mod calls;
mod graph;
mod header;
mod ledger;
mod message;
mod plan;
mod prompt;
mod sidecar;
mod source;

use super::{COMMITS, EVENTS, FRAMES, Record, SIDECAR, TRANSCRIPT, USAGE, format_of, layout};
use crate::container::Input;
use crate::formats::support::{self, Context, MAIN, Place, Sink, Store, fallback_id};
use crate::model::{Chat, ChatKind, ChatParent, Result};
use header::Facts;
use message::Mapper;
use plan::Plan;
use sidecar::Sidecar;
use source::Source;
use std::collections::HashSet;
use std::path::PathBuf;

pub(super) fn unit(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let (input, format) = authority(first, store.cx)?;
    let id = match first.path() {
        Some(path) if format == USAGE => format!("usage-{}", layout::name(path)),
        Some(path) => layout::session_id(path, store.cx),
        None => fallback_id(&input)?,
    };
    store.session(format, &id, |out| {
        if format == USAGE {
            return ledger::whole(&input, out);
        }
        chat(&input, format, out)?;
        let mut seen: HashSet<_> = first.path().map(layout::name).into_iter().collect();
        for path in others.iter().filter(|path| seen.insert(layout::name(path))) {
            let found = authority(&Place::File(path.clone()), out.cx);
            let outcome = found.and_then(|(input, format)| chat(&input, format, out));
            out.tolerate(outcome)?;
        }
        Ok(())
    })
}

/// Of a transcript and its log, the one to read. A log is ahead of its transcript, but the sidecar
/// of 0.x, which has the same name, only adds to it.
fn authority(place: &Place, cx: &Context) -> Result<(Input, &'static str)> {
    let format = |place: &Place| cx.peek::<Record, _>(place, format_of);
    let sibling = |suffix, wanted| {
        let path =
            place.path().filter(|it| cx.companions && it.extension() == Some("jsonl".as_ref()))?;
        let place = Place::File(layout::beside(path, suffix));
        (format(&place)? == wanted).then_some((place, wanted))
    };
    let better = match format(place) {
        Some(own @ (FRAMES | COMMITS | EVENTS | USAGE)) => Some((place.clone(), own)),
        own => sibling(".events.jsonl", EVENTS)
            .or_else(|| sibling(".jsonl", TRANSCRIPT))
            .or_else(|| Some((place.clone(), own?))),
    };
    let (place, format) = better.unwrap_or((place.clone(), TRANSCRIPT));
    let input = cx.open(&place)?;
    let format = if input.is_framed() { FRAMES } else { format };
    Ok((input, format))
}

fn chat(input: &Input, format: &str, out: &mut Sink<'_>) -> Result<()> {
    // The second pass needs random access, which only frames give without unpacking.
    let input = &if input.is_framed() { out.seamed(input) } else { input.unpacked()? };
    out.source(input);
    let path = input.path();
    let mut chat = MAIN;
    let facts = Facts::load(path, out)?;
    if let Some(name) = path.filter(|path| layout::is_subagent(path)).map(layout::name) {
        let parent = Some(out.spawned_by(facts.spawned_by.as_deref()));
        let agent_name = facts.name.clone();
        chat = out.chat(Chat { parent, agent_name, ..Chat::new(ChatKind::Subagent, name) })?;
    }
    let is_old = matches!(format, TRANSCRIPT | SIDECAR);
    let rows = path.filter(|_| is_old).and_then(|path| ledger::rows_of(path, out.cx));
    let mut mapper = Mapper::new(chat, facts.model.clone(), rows.is_none());
    if format == SIDECAR {
        sidecar::alone(input, &mut mapper, out)?;
    } else {
        if let Some(path) = path.filter(|_| is_old) {
            mapper.sidecar = Sidecar::load(&layout::beside(path, ".events.jsonl"), out)?;
        }
        let mut source = Source::new(input, facts.content.clone());
        let plan = Plan::of(input, is_old, &facts, &source, out)?;
        if chat == MAIN {
            out.header.title = plan.title.clone().or(out.header.title.take());
        }
        emit(input, plan, &mut mapper, &mut source, out)?;
    }
    if out.header.cwd.is_none() {
        let desktop = path.and_then(|path| layout::desktop(path, out.cx));
        out.header.cwd = desktop.and_then(|it| it.folders.get(&out.header.id).cloned());
    }
    ledger::settle(rows, facts.cost, mapper, out)
}

/// The open branch first, and then what each other head of a graph has of its own.
fn emit(
    input: &Input,
    plan: Plan,
    mapper: &mut Mapper,
    source: &mut Source,
    out: &mut Sink<'_>,
) -> Result<()> {
    let Plan { slots, forks, nested_calls, .. } = plan;
    mapper.nested_calls =
        nested_calls.into_iter().map(|id| (id, ())).collect::<support::Facts<_>>().traced();
    let mut order: Vec<_> = (0..slots.len()).collect();
    order.sort_by_key(|number| slots[*number].fork);
    let (home, steps) = (mapper.chat, order.iter().map(|it| (it, slots[*it].step())));
    out.steps(input, &forks, steps, mapper, |mapper, out, range| {
        mapper.places.resize(if forks.is_empty() { 0 } else { slots.len() }, None);
        for &number in &order[range] {
            let slot = &slots[number];
            let above = slot.parent.and_then(|parent| *mapper.places.get(parent)?);
            if let Some(fork) = slot.fork.filter(|fork| mapper.fork.replace(*fork) != Some(*fork)) {
                let parent = Some(ChatParent {
                    chat_id: out.chat_mut(above.map_or(home, |(chat, _)| chat)).id.clone(),
                    message_id: above.map(|(_, message)| out.id_of(message).to_owned()),
                    ..ChatParent::default()
                });
                mapper.chat = out.chat(Chat { parent, ..forks[fork].clone() })?;
            }
            let Some(mut message) = mapper.slot(slot, number, source, out)? else { continue };
            let Some(place) = mapper.places.get_mut(number) else {
                out.message(mapper.chat, message)?;
                continue;
            };
            message.parent_id = above.map(|(_, message)| out.id_of(message).to_owned());
            *place = Some((mapper.chat, out.tracked(mapper.chat, message)?));
        }
        Ok(())
    })?;
    mapper.chat = home;
    Ok(())
}
