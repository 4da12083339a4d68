use super::entries::Place;
use super::schema::{Entry, Kind};
use super::times::{Times, digest};
use super::{Entries, LOG, LOG_NAME, edits};
use crate::container::{Input, hash, reference_to};
use crate::formats::support::{MAIN, Resumable, Sink, Store, file_name, paths};
use crate::model::{
    Attachment, Detail, Diagnostic, EditOp, ErrorCode, Message, MessageStatus, Part, Result, Role,
    Span,
};
use std::collections::HashMap;
use std::path::Path;

const THINKING: &str = "thinking-content-7bbeb8e1441453ad999a0bbba8a46d4b>";

pub(super) fn runs(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let mut times = load_times(input, store)?;
    let folder = input.path().filter(|path| file_name(path) == LOG_NAME).and_then(Path::parent);
    let place = hash(input.path().unwrap_or(Path::new("")).as_os_str().as_encoded_bytes()) as u32;
    let (mut entries, mut starts) = (Entries::new(input)?, HashMap::new());
    let (shelf, begins) = store.bookmarks().and_then(|it| it.take(input, "")).unzip();
    let mut begins: Vec<Place> = begins.flatten().unwrap_or_default();
    for number in 0.. {
        if let Some(begin) = begins.get(number) {
            entries.go_to(begin.clone());
        } else if number > 0 {
            // What is left of a run that was not wanted.
            while entries.next_in_run()?.is_some() {}
            entries.take_diagnostics();
        }
        let Some(start) = entries.next_run()? else { break };
        begins
            .extend((shelf.is_some() && number == begins.len()).then(|| entries.place()).flatten());
        let ordinal = starts.entry(start).and_modify(|count| *count += 1).or_insert(1_u64);
        let stamp = start.map_or("undated".to_owned(), |time| {
            time.to_string().chars().take(19).filter(|c| !matches!(c, '-' | ':')).collect()
        });
        times.start_run(start);
        store.session(LOG, &format!("{stamp}-{place:08x}-{ordinal}"), |out| {
            out.source(input);
            out.header.created_at = start;
            out.header.cwd = folder.map(|folder| folder.to_string_lossy().into_owned());
            let mut state = State { times: times.clone(), ..State::default() };
            out.pass(input, (), &mut state, |state, out, (_, place): (_, Option<Place>)| {
                place.into_iter().for_each(|place| entries.go_to(place));
                let end = Run { input, out, state }.settled_entries(&mut entries)?;
                Ok(end.map(|place| (0, Some(place))))
            })?;
            let mut run = Run { input, out, state: &mut state };
            while let Some(entry) = entries.next_in_run()? {
                run.entry(entry)?;
            }
            run.settle(false)?;
            times = state.times;
            out.report(entries.take_diagnostics());
            Ok(())
        })?;
    }
    if let Some((shelf, bookmarks)) = shelf.zip(store.bookmarks()) {
        bookmarks.put(shelf, begins);
    }
    store.report(entries.take_diagnostics())
}

fn load_times(log: &Input, store: &mut Store<'_>) -> Result<Times> {
    let Some(path) = log.path().map(|log| log.with_file_name(".aider.input.history")) else {
        return Ok(Times::default());
    };
    let cx = store.cx;
    match cx.companion(&path).and_then(|input| input.map(|it| Times::load(&it, store)).transpose())
    {
        Ok(times) => Ok(times.unwrap_or_default()),
        Err(error) if error.code() == ErrorCode::Cancelled => Err(error),
        Err(error) => store.report(vec![Diagnostic::aside(&error)]).map(|()| Times::default()),
    }
}

struct Run<'a, 'b> {
    input: &'a Input,
    out: &'a mut Sink<'b>,
    state: &'a mut State,
}

#[derive(Clone, Default)]
struct State {
    times: Times,
    model: Option<String>,
    editor: Option<String>,
    is_architect: bool,
    /// Whether the turn asks an architect, and whether that has answered.
    plans: bool,
    has_plan: bool,
    /// What aider will log as an input, because it passes it on to another mode.
    echo: Option<u64>,
    is_interrupted: bool,
    /// It waits for the notices after it, which say how it ended and what it changed.
    reply: Option<Entry>,
    notices: Vec<Entry>,
    /// What came before the first prompt. A run that has none is no conversation.
    preamble: Vec<Message>,
    has_begun: bool,
}

impl Resumable for State {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.times.carry_over(&fresh.times)
    }
}

impl Run<'_, '_> {
    /// Of a followed log, takes the entries that no append can change, and gives the place after them.
    fn settled_entries(&mut self, entries: &mut Entries) -> Result<Option<Place>> {
        while let Some(before) = self.out.is_followed().then(|| entries.place()).flatten() {
            match entries.next_in_run()? {
                _ if entries.has_met_end() => {
                    entries.go_to(before.clone());
                    return Ok(Some(before));
                }
                Some(entry) => self.entry(entry)?,
                None => return Ok(entries.place()),
            }
        }
        Ok(None)
    }

    fn entry(&mut self, entry: Entry) -> Result<()> {
        match entry.kind {
            Kind::Start { .. } => {}
            Kind::Input => {
                self.settle(false)?;
                self.typed(entry)?;
            }
            Kind::Reply => {
                self.settle(true)?;
                self.state.reply = Some(entry);
            }
            _ => self.state.notices.push(entry),
        }
        Ok(())
    }

    fn message(&self, role: Role, line: u64, span: Span) -> Result<Message> {
        let mut message = Message::new(role, line.to_string(), None);
        if self.out.wants(Detail::Text) {
            message.refs.push(reference_to(self.input, span)?);
        }
        Ok(message)
    }

    fn emit(&mut self, message: Message, is_said: bool) -> Result<()> {
        let state = &mut *self.state;
        state.has_begun |= is_said;
        state.preamble.push(message);
        if !state.has_begun {
            return Ok(());
        }
        state.preamble.drain(..).try_for_each(|message| self.out.message(MAIN, message))
    }

    fn typed(&mut self, entry: Entry) -> Result<()> {
        let text = entry.text.trim();
        if self.state.echo.take() == Some(digest(text)) || matches!(text, "" | "<blank>") {
            return Ok(());
        }
        let mut message = self.message(Role::User, entry.line, entry.span)?;
        message.timestamp = self.state.times.of(digest(text));
        let (command, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let asks = matches!(command, "/ask" | "/code" | "/architect" | "/context" | "/help")
            && !rest.is_empty();
        let is_prompt = asks || !text.starts_with(['/', '!']);
        let state = &mut *self.state;
        state.echo = asks.then(|| digest(rest));
        state.plans = if asks { command == "/architect" } else { state.is_architect };
        (state.has_plan, state.is_interrupted) = (false, false);
        message.parts.extend(if is_prompt {
            Part::text(text)
        } else {
            Part::context(text, Some("command"))
        });
        self.emit(message, is_prompt)
    }

    /// Emits the waiting reply and the notices since.
    fn settle(&mut self, reply_follows: bool) -> Result<()> {
        let notices = std::mem::take(&mut self.state.notices);
        if let Some(reply) = self.state.reply.take() {
            let message = self.reply(&reply, &notices)?;
            self.emit(message, true)?;
        }
        self.state.is_interrupted = notices.iter().any(|it| it.kind == Kind::Interrupt);
        let (Some(first), Some(last)) = (notices.first(), notices.last()) else { return Ok(()) };
        let span = Span { start: first.span.start, end: last.span.end };
        let mut message = self.message(Role::System, first.line, span)?;
        if self.out.wants(Detail::Full) {
            let lines: Vec<_> = notices.iter().map(|notice| notice.text.as_str()).collect();
            message.parts.extend(Part::context(lines.join("\n"), Some("notice")));
        }
        for notice in &notices {
            match &notice.kind {
                Kind::Version { version } => self.out.header.agent_version = Some(version.clone()),
                Kind::Model { name, edit_format } => {
                    self.state.model = Some(name.clone());
                    self.state.is_architect = edit_format.as_deref() == Some("architect");
                }
                Kind::EditorModel { name } => self.state.editor = Some(name.clone()),
                Kind::Added { path } => message.parts.push(Part::Attachment(Attachment {
                    name: Some(paths::base_name(path).to_owned()),
                    uri: Some(paths::resolve(self.out.header.cwd.as_deref(), path)),
                    ..Attachment::default()
                })),
                _ => {}
            }
        }
        self.emit(message, false)?;
        // A request that is retried with success has not failed.
        let failure = notices.iter().rfind(|it| it.kind == Kind::Error).filter(|_| !reply_follows);
        let Some(failure) = failure else { return Ok(()) };
        let mut message = self.message(Role::Assistant, failure.line, failure.span)?;
        message.id.push_str("-error");
        (message.status, message.error) = (Some(MessageStatus::Error), Some(failure.text.clone()));
        message.model.clone_from(&self.state.model);
        self.emit(message, false)
    }

    fn reply(&mut self, reply: &Entry, notices: &[Entry]) -> Result<Message> {
        let mut message = self.message(Role::Assistant, reply.line, reply.span)?;
        let (thought, said) = match reply.text.split_once(&format!("</{THINKING}")) {
            Some(halves) => halves,
            None if reply.text.starts_with(&format!("<{THINKING}")) => (reply.text.as_str(), ""),
            None => ("", reply.text.as_str()),
        };
        let state = &mut *self.state;
        message.model =
            state.editor.clone().filter(|_| state.has_plan).or_else(|| state.model.clone());
        state.echo = state.plans.then(|| digest(said));
        state.has_plan = state.plans;
        let is_counted = notices.iter().any(|notice| matches!(notice.kind, Kind::Tokens { .. }));
        message.status = (is_counted.then_some(MessageStatus::Complete))
            .or(state.is_interrupted.then_some(MessageStatus::Cancelled));
        if self.out.wants(Detail::Text) {
            message
                .parts
                .extend(Part::reasoning(thought.replace(&format!("<{THINKING}"), "").trim()));
            message.parts.extend(Part::text(said.trim()));
        }
        let applied = notices.iter().filter_map(|notice| match &notice.kind {
            Kind::Applied { path } => Some(path.as_str()),
            _ => None,
        });
        let applied: Vec<_> = applied.collect();
        if self.out.wants(Detail::Full) && !applied.is_empty() {
            for mut edit in edits::applied(said, &applied) {
                if is_created(&edit.path, notices) && edit.old.as_deref().is_none_or(str::is_empty)
                {
                    (edit.op, edit.old) = (EditOp::Create, None);
                }
                edit.path = paths::resolve(self.out.header.cwd.as_deref(), &edit.path);
                message.parts.push(Part::FileEdit(edit));
            }
        }
        Ok(message)
    }
}

fn is_created(path: &str, notices: &[Entry]) -> bool {
    let asked =
        |pair: &[Entry]| pair[0].text == path && pair[1].text.starts_with("Create new file?");
    notices.windows(2).any(asked)
        || notices.iter().any(|it| it.text.strip_prefix("Creating empty file ") == Some(path))
}
