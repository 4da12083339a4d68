//! The files of a session to its chats. `Transcript` maps the entries of one.

mod content;
mod results;
mod revisions;
mod subagents;
mod transcript;
mod usage;

pub(crate) use transcript::Transcript;

use super::{Record, layout};
use crate::container::Input;
use crate::formats::support::{Loader, MAIN, Place, Resumable, Sink, file_name};
use crate::model::Result;
use revisions::Revisions;
use std::path::PathBuf;
use subagents::Subagents;

pub(super) fn session(
    first: &Input,
    is_main: bool,
    others: &[PathBuf],
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut subagents = Subagents::new(others);
    let mut forked_at = None;
    if is_main {
        let mut main = Transcript::new(MAIN, out);
        main.path = first.path().map(PathBuf::from);
        let head = layout::head(&Place::Bytes(first.clone()), out.cx).unwrap_or_default();
        feed(first, head.revises, &mut main, &mut subagents, out)?;
        forked_at = main.forked_at;
        main.finish(out)?;
    }
    let orphan = first.path().filter(|_| !is_main);
    for path in orphan.into_iter().chain(others.iter().map(PathBuf::as_path)) {
        let place = Place::File(path.to_owned());
        let outcome = out.cx.open(&place).and_then(|input| {
            let head = layout::head(&place, out.cx).unwrap_or_default();
            let chat = subagents.start(path, head.parent.as_deref(), out)?;
            let mut transcript = Transcript::new(chat, out);
            transcript.prefix = format!("{}/", layout::name(file_name(path)));
            // A fork can take copies of the subagents' files along.
            transcript.forked_at = forked_at;
            feed(&input, head.revises, &mut transcript, &mut subagents, out)?;
            transcript.finish(out)
        });
        out.tolerate(outcome)?;
    }
    Ok(())
}

/// What the lines of one file carry along.
#[derive(Clone)]
struct Reading {
    transcript: Transcript,
    subagents: Subagents,
    revisions: Option<Revisions>,
}

impl Resumable for Reading {
    fn is_revised(&self) -> bool {
        self.revisions.is_some()
    }

    fn carries_over(&mut self, fresh: &Self) -> bool {
        let revisions = self.revisions.as_mut().zip(fresh.revisions.as_ref());
        self.subagents.carry_over(&fresh.subagents)
            && revisions.is_none_or(|(old, fresh)| old.carry_over(fresh))
    }
}

fn feed(
    input: &Input,
    revises: bool,
    transcript: &mut Transcript,
    subagents: &mut Subagents,
    out: &mut Sink<'_>,
) -> Result<()> {
    let revises = revises || matches!(out.cx.agent, "gajae-code" | "prime-agent");
    let input = &if revises { input.unpacked()? } else { input.clone() };
    let revisions = revises.then(|| Revisions::find(input, out)).transpose()?;
    let (mut loader, given) = (Loader::new(input), (revises, transcript.forked_at));
    let mut reading = Reading {
        transcript: transcript.clone(),
        subagents: std::mem::take(subagents).traced(),
        revisions,
    };
    let outcome =
        out.log::<Record, _>(input, given, &mut reading, |reading, out, record, number| {
            let Reading { transcript, subagents, revisions } = reading;
            let mut message = None;
            if let Some(span) = revisions.as_ref().and_then(|it| it.patch(record)) {
                let patched = out.record_at::<Record, _>(&mut loader, span, |out, patch| {
                    Ok(transcript.map(record, Some(patch), number, out))
                })?;
                message = patched.flatten();
            }
            let mut message = message.or_else(|| transcript.map(record, None, number, out));
            subagents.note(record, &mut message, out);
            let Some(mut message) = message else { return Ok(()) };
            revisions.iter_mut().for_each(|it| it.restore_usage(&mut message));
            transcript.emit(message, out)
        });
    (*transcript, *subagents) = (reading.transcript, reading.subagents);
    outcome
}
