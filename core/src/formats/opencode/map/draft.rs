//! A message while its parts are being added.

use super::Transcript;
use super::usage::Call;
use crate::container::json::{Json, List, Text};
use crate::formats::opencode::{self as native, Failure, File, MessageInfo, Reply, Summary, Times};
use crate::formats::support::{Sink, media, paths};
use crate::model::{Detail, Message, MessageStatus, Part, Role, Tokens, Usage, UsageScope};

pub(crate) struct Draft {
    pub message: Message,
    pub provider: Option<String>,
    /// The sessions that its calls started, each with the call's id.
    pub spawns: Vec<(String, String)>,
    pub asks_for_summary: bool,
    pub is_summary: bool,
    pub(super) agent: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) root: Option<String>,
    /// The usage on the message, which repeats its last step.
    pub(super) own: Option<Call>,
    steps: Vec<Call>,
}

impl Draft {
    pub(super) fn new(
        role: Role,
        id: &str,
        time: Option<Times<'_>>,
        json: Json<'_>,
        out: &Sink<'_>,
    ) -> Self {
        let mut draft = Self::bare(role, id);
        draft.message.timestamp = time.and_then(Times::created);
        draft.message.refs.extend(out.reference(json));
        draft
    }

    /// Also for a message whose own record is damaged, since its parts are records too.
    pub(crate) fn bare(role: Role, id: &str) -> Self {
        let message = Message::new(role, id, None);
        Self {
            message,
            provider: None,
            spawns: Vec::new(),
            asks_for_summary: false,
            is_summary: false,
            agent: None,
            cwd: None,
            root: None,
            own: None,
            steps: Vec::new(),
        }
    }

    pub(super) fn end(
        &mut self,
        time: Option<Times<'_>>,
        has_finish: bool,
        error: Option<Failure<'_>>,
    ) {
        let (message, end) = (&mut self.message, time.and_then(Times::completed));
        message.duration_ms = end.zip(message.timestamp).and_then(|(end, start)| end.since(start));
        message.first_token_ms = time.and_then(|time| time.first_token()?.since(time.created()?));
        message.error = error.and_then(Failure::text);
        message.status = match error {
            Some(error) if error.is_abort() => Some(MessageStatus::Cancelled),
            Some(_) => Some(MessageStatus::Error),
            None if end.is_some() || has_finish => Some(MessageStatus::Complete),
            None => time.map(|_| MessageStatus::InProgress),
        };
    }

    fn add_reply(&mut self, reply: Reply<'_>) {
        self.message.model = reply.model_id().map(Into::into);
        self.provider = reply.provider_id().map(Into::into);
        self.own = Call::new(reply.tokens(), reply.cost());
        self.is_summary = matches!(reply.summary(), Some(Summary::Flag(true)));
        if let Some(path) = reply.path() {
            self.cwd = path.cwd().map(Into::into);
            self.root = path.root().filter(|root| root.len() > 1).map(Into::into);
        }
    }

    pub(crate) fn take_calls(&mut self) -> Vec<Call> {
        let own = self.own.take().filter(|_| self.steps.is_empty());
        self.steps.drain(..).chain(own).collect()
    }

    pub(crate) fn usage(&self, tokens: Tokens) -> Usage {
        let input = [tokens.input, tokens.cache_read, tokens.cache_write];
        Usage {
            model: self.message.model.clone(),
            provider: self.provider.clone(),
            context_tokens: input.into_iter().flatten().reduce(u64::saturating_add),
            ..Usage::new(UsageScope::Call, tokens)
        }
    }
}

impl Failure<'_> {
    pub(super) fn text(self) -> Option<String> {
        let text = self.message().or_else(|| self.data()?.message());
        text.or_else(|| self.name()).or_else(|| self.kind()).map(Into::into)
    }

    pub(super) fn is_abort(self) -> bool {
        let kind = self.name().or_else(|| self.kind());
        matches!(kind.as_deref(), Some("MessageAbortedError" | "aborted" | "tool.interrupted"))
    }
}

impl Transcript<'_> {
    /// Begins a message up to version 1, with the parts that it holds itself.
    pub(crate) fn draft(&self, id: &str, info: MessageInfo<'_>, out: &Sink<'_>) -> Draft {
        let role = match info.role().as_deref() {
            Some("user") => Role::User,
            Some("assistant") => Role::Assistant,
            _ => {
                info.json().note_unknown("message", "role");
                Role::System
            }
        };
        let old = info.parts().and_then(|_| info.metadata());
        let time = info.time().or_else(|| old?.time());
        let mut draft = Draft::new(role, id, time, info.json(), out);
        draft.agent = info.agent().or_else(|| info.mode()).map(Into::into);
        if role == Role::Assistant {
            draft.add_reply(old.and_then(|old| old.assistant()).unwrap_or(info.reply()));
            draft.end(time, info.finish().is_some(), info.error().or_else(|| old?.error()));
        }
        for part in List::each(info.parts()) {
            match part {
                native::Part::Invocation(part) => {
                    self.invocation(&mut draft, part, old.and_then(|old| old.tool()), out);
                }
                part => self.add(&mut draft, part, out),
            }
        }
        draft
    }

    /// Adds a part that is a record of its own.
    pub(crate) fn add_record(&self, draft: &mut Draft, part: native::Part<'_>, out: &Sink<'_>) {
        draft.message.refs.extend(out.reference(part.json()));
        self.add(draft, part, out);
    }

    pub(crate) fn add(&self, draft: &mut Draft, part: native::Part<'_>, out: &Sink<'_>) {
        let is_read = draft.message.role == Role::User || out.wants(Detail::Text);
        let read = |text: Option<Text<'_>>| Some(text.filter(|_| is_read)?.get().into_owned());
        let mapped = match part {
            native::Part::Text(it) => read(it.text()).and_then(|text| match () {
                () if it.synthetic() == Some(true) => Part::context(text, Some("synthetic")),
                () if it.ignored() == Some(true) => Part::context(text, Some("ignored")),
                () => Part::text(text),
            }),
            native::Part::Reasoning(it) => read(it.text()).and_then(Part::reasoning),
            native::Part::Subtask(it) => read(it.prompt()).and_then(Part::text),
            native::Part::File(it) => out.wants(Detail::Full).then(|| attachment(it)),
            native::Part::Tool(it) => return self.tool(draft, it, out),
            native::Part::Invocation(it) => return self.invocation(draft, it, None, out),
            native::Part::Step(it) => return draft.steps.extend(Call::new(it.tokens(), it.cost())),
            native::Part::Compaction(_) => {
                draft.asks_for_summary = true;
                None
            }
            native::Part::Agent(_) | native::Part::Snapshot(_) | native::Part::Retry(_) => None,
            native::Part::Unknown(json) => {
                let kind = part.note_unknown();
                out.wants(Detail::Full).then(|| json.to_other(kind))
            }
        };
        draft.message.parts.extend(mapped);
    }
}

pub(super) fn attachment(file: File<'_>) -> Part {
    let stored = file.data().map(|data| media::from_base64(data, None::<String>));
    let linked = || file.url().or_else(|| file.uri()).map(media::from_url);
    let mut it = stored.or_else(linked).unwrap_or_default();
    let uri = it.uri.take().or_else(|| file.source()?.uri().map(Into::into));
    it.uri = uri.map(|uri| if uri.starts_with("file:") { paths::from_uri(&uri) } else { uri });
    it.name = file.filename().or_else(|| file.name()).map(Into::into);
    it.media_type = file.mime().or_else(|| file.media_type()).map(Into::into).or(it.media_type);
    Part::Attachment(it)
}
