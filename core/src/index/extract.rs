//! Events to passages: what is chosen, redacted and cut, and which of them the index lacks.

use super::PassageKind;
use super::plan::{Job, Mode};
use super::rows::{Id, PASSAGE, TITLE};
use super::store::{Outcome, Store};
use super::write::{Batch, End, NewRow};
use crate::container::{Hashes, hash};
use crate::formats::support::Consumer;
use crate::model::{
    Error, Event, Message, Part, RawJson, Result, Role, Session, Severity, ToolCategory, ToolStatus,
};
use crate::redact::Redactor;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::mpsc::SyncSender;

/// The bytes that are kept of a failed tool's output.
const HEAD: usize = 1000;

/// The bytes that go to the writer at a time.
const BATCH: usize = 256 << 10;

pub(super) struct Extractor<'a> {
    /// Not the writer's connection.
    store: Store,
    jobs: HashMap<&'a str, (usize, &'a Job<'a>)>,
    sender: SyncSender<Batch>,
    redactor: Redactor,
    draft: Option<Draft<'a>>,
}

/// The session at hand.
struct Draft<'a> {
    job: &'a Job<'a>,
    batch: Batch,
    /// The hashes of the stored passages, by position, and of the title.
    stored: Vec<u64>,
    title: Option<u64>,
    /// In the mode `Add`: the contents that are stored, and those of them that have not come yet.
    contents: Hashes,
    unseen: Hashes,
    position: usize,
    has_message: bool,
    /// Absent until it has come, and then if it has no secret.
    first_prompt: Option<Option<Opening>>,
}

/// The start of a first prompt. A title is often that, cut off perhaps inside a secret.
struct Opening {
    typed: String,
    redacted: String,
}

impl<'a> Extractor<'a> {
    pub(super) fn new(store: Store, jobs: &'a [Job<'a>], sender: SyncSender<Batch>) -> Self {
        let jobs = jobs.iter().enumerate().map(|it| (&*it.1.session.header().key, it)).collect();
        Self { store, jobs, sender, redactor: Redactor::new(), draft: None }
    }

    fn start(&mut self, key: &str) -> Outcome<()> {
        let Some((number, job)) = self.jobs.remove(key) else { return Ok(()) };
        let (mut stored, mut title) = (Vec::new(), None);
        if let Some(known) = job.known {
            let sql = "SELECT hash FROM passages WHERE id BETWEEN ? AND ?";
            let hashes = |positions| -> Outcome<Vec<u64>> {
                let span = Id::span(known.id, positions);
                self.store.rows(sql, span, |row| Ok(row.get::<_, i64>(0)? as u64))
            };
            (stored, title) = (hashes(0..TITLE)?, hashes(TITLE..TITLE + 1)?.pop());
        }
        let kept = if job.mode == Mode::Replace { &[] } else { &stored[..] };
        let contents: Hashes = kept.iter().copied().map(content).collect();
        self.draft = Some(Draft {
            job,
            batch: Batch::new(number),
            position: kept.len(),
            unseen: contents.clone(),
            contents,
            stored,
            title,
            has_message: false,
            first_prompt: None,
        });
        Ok(())
    }

    fn message(&mut self, draft: &mut Draft<'a>, chat: &str, message: &Message) -> Result<()> {
        draft.has_message = true;
        let is_wanted = !message.inherited || (draft.job.is_orphan && chat == "main");
        for (kind, raw) in message.parts.iter().flat_map(texts) {
            let is_prompt =
                kind == PassageKind::Text && message.role == Role::User && chat == "main";
            let is_first = is_prompt && draft.first_prompt.is_none();
            if !is_wanted && !is_first {
                continue;
            }
            let text = self.redactor.text(&raw).0;
            if is_first {
                let [typed, redacted] = [&raw, &text].map(|it| head(it.trim(), PASSAGE).to_owned());
                draft.first_prompt = Some((text != raw).then_some(Opening { typed, redacted }));
            }
            let mut rest =
                if kind == PassageKind::Failure { head(text.trim(), HEAD) } else { text.trim() };
            while is_wanted && !rest.is_empty() && draft.position < TITLE {
                let piece = head(rest, PASSAGE);
                rest = rest[piece.len()..].trim_start();
                self.passage(draft, kind, piece.trim_end(), chat, message)?;
            }
        }
        Ok(())
    }

    fn passage(
        &mut self,
        draft: &mut Draft<'a>,
        kind: PassageKind,
        text: &str,
        chat: &str,
        message: &Message,
    ) -> Result<()> {
        let id = Id::new(draft.position, kind, message.role, message.superseded);
        let time = message.timestamp.map(|time| time.as_millis());
        let own = hash(text);
        let all = hash(format!("{own} {} {time:?} {chat} {}", id.0, message.id));
        let digest = own & !0xffff_ffff | all >> 32;
        if draft.contents.contains(&content(digest)) {
            draft.unseen.remove(&content(digest));
            return Ok(());
        }
        let stored = draft.stored.get(draft.position);
        draft.position += 1;
        if stored != Some(&digest) {
            let [chat, message] =
                [chat, &message.id].map(|id| Some(self.redactor.text(id).0.into()));
            draft.batch.push(NewRow {
                chat,
                message,
                time,
                ..NewRow::new(id, digest, stored.is_some(), text)
            });
        }
        if draft.batch.bytes >= BATCH {
            let next = Batch::new(draft.batch.job);
            self.send(std::mem::replace(&mut draft.batch, next))?;
        }
        Ok(())
    }

    /// Ends the session at hand, if any. Without a header, its read has broken off.
    pub(super) fn end(&mut self, header: Option<Session>) -> Result<()> {
        let Some(mut draft) = self.draft.take() else { return Ok(()) };
        let surveyed = draft.job.session.header();
        let errors = |it: &Session| it.diagnostics.iter().any(|it| it.severity == Severity::Error);
        let is_finished = draft.has_message
            && header.as_ref().is_some_and(|header| errors(surveyed) || !errors(header));
        let mut header = header.unwrap_or_else(|| surveyed.clone());
        if let Some((title, opening)) = header.title.as_mut().zip(draft.first_prompt.flatten()) {
            opening.mend(title);
        }
        self.redactor.session(&mut header);
        let is_whole = draft.unseen.is_empty();
        let takes_header = draft.job.known.is_none() || (is_finished && is_whole);
        if takes_header {
            let title = head(header.title.as_deref().unwrap_or_default(), PASSAGE);
            if draft.title != Some(hash(title)) {
                let id = Id::new(TITLE, PassageKind::Title, Role::User, false);
                draft.batch.push(NewRow::new(id, hash(title), draft.title.is_some(), title));
            }
        }
        let passages =
            if is_finished { draft.position } else { draft.position.max(draft.stored.len()) };
        draft.batch.end =
            Some(Box::new(End { header, passages, is_finished, is_whole, takes_header }));
        self.send(draft.batch)
    }

    /// It fails if the writer has, which knows why.
    fn send(&self, batch: Batch) -> Result<()> {
        self.sender.send(batch).map_err(|_| Error::cancelled())
    }
}

impl Consumer for Extractor<'_> {
    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::SessionStart { session, .. } => self.start(&session).map_err(|fault| fault.0),
            Event::Message { chat, message, .. } => {
                let Some(mut draft) = self.draft.take() else { return Ok(()) };
                let outcome = self.message(&mut draft, &chat, &message);
                self.draft = Some(draft);
                outcome
            }
            Event::SessionEnd { header, .. } => self.end(Some(*header)),
            _ => Ok(()),
        }
    }
}

impl Opening {
    fn mend(&self, title: &mut String) {
        let stem = squeezed(title.trim_end_matches(['…', '.']));
        if squeezed(&self.typed).contains(&stem) && !squeezed(&self.redacted).contains(&stem) {
            *title = head(self.redacted.lines().next().unwrap_or_default(), 160).to_owned();
        }
    }
}

/// The upper half of a passage's hash is of its text alone.
fn content(digest: u64) -> u64 {
    hash((digest >> 32).to_le_bytes())
}

fn texts(part: &Part) -> impl Iterator<Item = (PassageKind, Cow<'_, str>)> {
    let (kind, first, second) = match part {
        Part::Text { text } => (PassageKind::Text, Some(text.into()), None),
        Part::ToolCall(call) if call.category == ToolCategory::Shell => {
            (PassageKind::Command, command(&call.input).map(Cow::from), None)
        }
        Part::ToolResult(result) if result.status == Some(ToolStatus::Error) => {
            (PassageKind::Failure, Some((&result.text).into()), None)
        }
        Part::FileEdit(edit) => {
            (PassageKind::Path, Some((&edit.path).into()), edit.old_path.as_ref().map(Cow::from))
        }
        _ => (PassageKind::Text, None, None),
    };
    first.into_iter().chain(second).map(move |text| (kind, text))
}

/// The strings of the arguments that are named like a command. Others may be a typed password.
fn command(input: &RawJson) -> Option<String> {
    fn strings<'a>(value: &'a Value, out: &mut Vec<&'a str>) {
        let is_named =
            |name: &str| name.starts_with("command") || ["cmd", "code", "script"].contains(&name);
        match value {
            Value::String(text) => out.push(text),
            Value::Array(values) => values.iter().for_each(|value| strings(value, out)),
            Value::Object(members) => {
                let wanted = members.iter().filter(|(name, _)| is_named(&name.to_lowercase()));
                wanted.for_each(|(_, value)| strings(value, out));
            }
            _ => {}
        }
    }
    let (value, mut found) = (input.parse::<Value>().ok()?, Vec::new());
    strings(&value, &mut found);
    Some(found.join(" "))
}

/// At most so many bytes. A cut falls on a line break or a space in their second half, if any.
fn head(text: &str, most: usize) -> &str {
    if text.len() <= most {
        return text;
    }
    let (half, end) = (text.floor_char_boundary(most / 2), text.floor_char_boundary(most));
    let cut = text[half..end].rfind('\n').or_else(|| text[half..end].rfind(' '));
    &text[..cut.map_or(end, |cut| half + cut)]
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
