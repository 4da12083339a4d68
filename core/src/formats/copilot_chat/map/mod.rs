//! Requests to messages. Each request maps on its own, so a large file uses all threads.
//!
//! A request becomes a user message, then an assistant message for each model call that used
//! tools, with a tool message for each result, and last an assistant message that ends the turn.

mod answer;
mod edits;
mod ending;
mod join;
pub(super) mod names;
mod plan;
mod prompt;
mod prose;
mod survey;
mod tools;
mod turn;

use super::debug_log::{self, ModelCalls, Period};
use super::loader::{Loader, Pool};
use super::stored::{REQUEST, Stored, Turn};
use super::{CopilotChatSession, EXPORT, LOG, Request, Resource, workspace};
use crate::container::json::{LARGE, Shape};
use crate::container::parallel;
use crate::formats::support::{
    ChatNo, MAIN, Resumable, Sink, Store, digest_at, fallback_id, is_uuid, stem,
};
use crate::model::{Chat, Detail, Diagnostic, Git, Message, Result, Session, Timestamp};
use std::borrow::Cow;
use std::ops::Range;

/// What mapping a request gives.
pub(super) enum Output {
    Message(Message),
    /// A summary, whose call a debug log that covers the turn has too.
    Compaction(Message, Option<Period>),
    /// A message whose own counts a debug log may have in more detail.
    Paid(Message, Option<Period>),
    /// The messages up to the matching `Leave` belong to a subagent. Its id is its call's.
    Enter(Chat),
    Leave,
    /// The turn has not ended, so the next one bears on it.
    Running,
    ExtensionVersion(String),
    TerminalCwd(String),
    Diagnostics(Vec<Diagnostic>),
}

pub(super) fn session(stored: Stored, format: &str, store: &mut Store<'_>) -> Result<()> {
    let mut diagnostics = stored.diagnostics.clone().into_vec();
    let turns = stored.turns()?;
    let mut pool = Pool::default();
    let mut loader = Loader::new(&stored, &mut pool);
    const WANTED: [&str; 7] = [
        "sessionId",
        "creationDate",
        "lastMessageDate",
        "customTitle",
        "computedTitle",
        "workingDirectory",
        "repoData",
    ];
    let mut header = Session::new("", "", "", Detail::Summary);
    loader.load(&stored.header(|key| WANTED.contains(&key)), &Shape::Object(&[]), |_, json| {
        read_header(json.into(), &mut header);
        Ok(())
    })?;
    diagnostics.append(&mut loader.diagnostics);
    let id = if header.id.is_empty() {
        missing_id(&turns, format, &mut loader)?
    } else {
        header.id.clone()
    };
    store.session(format, &id, |out| {
        let Session { title, cwd, git, created_at, updated_at, .. } = header;
        out.header =
            Session { cwd, git, created_at, interactive: Some(true), ..out.header.clone() };
        out.source(&stored.input);
        out.report(diagnostics);
        let mut emitter = Emitter {
            calls: ModelCalls::beside(&stored.input, out)?,
            chats: Vec::new(),
            terminal_cwd: None,
            is_running: false,
        };
        (out.header.title, out.header.updated_at) = (title, updated_at);
        let map = |emitter: &mut Emitter, out: &mut Sink<'_>, range| {
            emitter.is_running = false;
            map_turns(&stored, &turns, range, emitter, out)
        };
        match format {
            LOG => out.steps(
                &stored.input,
                (),
                turns.iter().map(|turn| turn.digest(&stored)),
                &mut emitter,
                map,
            )?,
            _ => map(&mut emitter, out, 0..turns.len())?,
        }
        stored.check_unchanged()?;
        emitter.calls.finish(out)?;
        stored
            .input
            .path()
            .map_or(Ok(()), |path| workspace::describe(path, emitter.terminal_cwd.as_deref(), out))
    })?;
    store.bookmarks().map_or(Ok(()), |bookmarks| stored.keep(bookmarks))
}

fn read_header(session: CopilotChatSession<'_>, header: &mut Session) {
    header.id = session.session_id().unwrap_or_default().into();
    header.title = session
        .custom_title()
        .filter(|title| !title.is_empty())
        .or(session.computed_title())
        .map(Cow::into_owned);
    header.cwd = session.working_directory().and_then(Resource::to_path);
    header.git = session.repo_data().and_then(|repo| {
        Git::known(repo.local_branch(), repo.local_head_commit(), repo.remote_url())
    });
    (header.created_at, header.updated_at) =
        (real(session.creation_date()), real(session.last_message_date()));
}

/// The editor writes -1 for a time that it does not know.
fn real(time: Option<Timestamp>) -> Option<Timestamp> {
    time.filter(|time| time.as_millis() > 0)
}

/// Exports and the oldest sessions have no id, and a cut file may have lost it.
fn missing_id(turns: &[Turn<'_>], format: &str, loader: &mut Loader<'_>) -> Result<String> {
    let input = &loader.stored.input;
    let name = input.path().map(stem).filter(|name| is_uuid(name) && format != EXPORT);
    if let Some(name) = name {
        return Ok(name.to_owned());
    }
    let mut first_request = None;
    for turn in turns.iter().take(8) {
        let hint = loader.load(turn.outline, &REQUEST, |_, json| {
            let request = Request::from(json);
            first_request = first_request.take().or_else(|| {
                request.request_id().or(request.provider_request_id()).map(Cow::into_owned)
            });
            Ok(request
                .result()
                .and_then(|result| result.metadata()?.session_id())
                .map(Cow::into_owned))
        })?;
        if let Some(id) = hint.flatten().filter(|id| !id.is_empty()) {
            return Ok(id);
        }
    }
    // Exports share one default name, and the rows of a database share its name.
    let start = turns.first().and_then(|turn| turn.outline.start());
    first_request.map_or_else(
        || start.map_or_else(|| fallback_id(input), |start| digest_at(input, start)),
        Ok,
    )
}

fn map_turns(
    stored: &Stored,
    turns: &[Turn<'_>],
    range: Range<usize>,
    emitter: &mut Emitter,
    out: &mut Sink<'_>,
) -> Result<()> {
    let (detail, control) = (out.cx.detail, &stored.input.control);
    let run =
        |batch: &Range<usize>, pool: &mut Pool, emit: &mut dyn FnMut(Output) -> Result<()>| {
            let mut loader = Loader::new(stored, pool);
            batch.clone().try_for_each(|index| turn::map(turns, index, detail, &mut loader, emit))
        };
    // Runs of requests that are worth a thread. One whose messages are too many to hold is mapped
    // where they can be emitted at once.
    let mut batches: Vec<(Range<usize>, u64)> = Vec::new();
    for (index, size) in range.map(|index| (index, turns[index].outline.size())) {
        match batches.last_mut() {
            Some((batch, total)) if *total + size < 4 * control.buffer as u64 => {
                (batch.end, *total) = (index + 1, *total + size)
            }
            _ => batches.push((index..index + 1, size)),
        }
    }
    out.set_parallel(control.threads > 1 && batches.len() > 2)?;
    let outcome = parallel::pipe(
        &batches,
        control.threads,
        |pool, (batch, size)| {
            let mut outputs = Vec::new();
            let mut hold = |output| {
                outputs.push(output);
                Ok(())
            };
            (control.threads > 1 && *size <= 2 * LARGE)
                .then(|| run(batch, pool, &mut hold))
                .map(|outcome| outcome.map(|()| outputs))
        },
        |pool, (batch, _), held| match held {
            Some(outputs) => outputs?.into_iter().try_for_each(|output| emitter.emit(output, out)),
            None => run(batch, pool, &mut |output| emitter.emit(output, out)),
        },
    );
    out.set_parallel(false).and(outcome)
}

#[derive(Clone)]
struct Emitter {
    calls: ModelCalls,
    /// The subagents that have been entered.
    chats: Vec<ChatNo>,
    terminal_cwd: Option<String>,
    is_running: bool,
}

impl Resumable for Emitter {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.calls.carry_over(&fresh.calls)
    }

    fn is_settled(&self) -> bool {
        !self.is_running
    }
}

impl Emitter {
    fn emit(&mut self, output: Output, out: &mut Sink<'_>) -> Result<()> {
        let chat = self.chats.last().copied().unwrap_or(MAIN);
        match output {
            Output::Message(message) => out.message(chat, message)?,
            Output::Compaction(mut message, period) => {
                if period.is_some_and(|period| self.calls.covers(period)) {
                    message.usage.clear();
                }
                out.message(chat, message)?;
            }
            Output::Paid(mut message, period) => {
                debug_log::refine(
                    &mut message.usage,
                    period.map(|period| self.calls.claim(period)).unwrap_or_default(),
                );
                out.message(chat, message)?;
            }
            Output::Enter(mut chat) => {
                chat.parent = Some(out.spawned_by(Some(&chat.id)));
                if chat.id.is_empty() {
                    chat.id.push_str("subagent");
                }
                self.chats.push(out.chat(chat)?);
            }
            Output::Running => self.is_running = true,
            Output::Leave => drop(self.chats.pop()),
            Output::ExtensionVersion(version) => out.header.agent_version = Some(version),
            Output::TerminalCwd(cwd) => drop(self.terminal_cwd.get_or_insert(cwd)),
            Output::Diagnostics(diagnostics) => out.report(diagnostics),
        }
        Ok(())
    }
}
