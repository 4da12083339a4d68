//! What a read gave, and the questions that properties ask of it.

use agentscroll::{Diagnostic, Error, Event, Message, Part, Reader, Session};
use serde_json::{Value, json};
use std::path::Path;

#[derive(Clone, Default)]
pub struct Outcome {
    pub headers: Vec<Session>,
    pub messages: Vec<Message>,
    pub diagnostics: Vec<Diagnostic>,
    pub error: Option<Error>,
}

impl Outcome {
    pub fn of(events: impl Iterator<Item = Result<Event, Error>>) -> Self {
        let mut this = Self::default();
        for event in events {
            match event {
                Ok(Event::Message { message, .. }) => this.messages.push(message),
                Ok(Event::Diagnostic { diagnostic, .. }) => this.diagnostics.push(diagnostic),
                Ok(Event::SessionEnd { header, .. }) => this.headers.push(*header),
                Ok(_) => {}
                Err(error) => this.error = Some(error),
            }
        }
        this
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::of_sessions(Reader::new().threads(1).read_all_bytes(bytes))
    }

    /// Without a store around it, a session may be named after its file or its bytes.
    pub fn of_sessions(sessions: Result<Vec<Session>, Error>) -> Self {
        let mut this = Self { error: sessions.as_ref().err().cloned(), ..Self::default() };
        for mut session in sessions.unwrap_or_default() {
            for mut message in session.chats.iter_mut().flat_map(|it| it.messages.drain(..)) {
                message.id = message.id.replace(&session.id, "");
                this.messages.push(message);
            }
            this.diagnostics.append(&mut session.diagnostics);
            (session.id, session.key) = Default::default();
            this.headers.push(session);
        }
        this
    }

    /// With the paths that it would give in another folder. A store in a project names that.
    pub fn moved(mut self, from: &Path, to: &Path) -> Self {
        let text = |path: &Path| json!(path).to_string().trim_matches('"').to_owned();
        let all = serde_json::to_string(&(&self.headers, &self.messages)).unwrap();
        (self.headers, self.messages) =
            serde_json::from_str(&all.replace(&text(from), &text(to))).unwrap();
        self
    }

    /// Some keys of origin are digests of all that a record holds.
    pub fn without_origins(mut self) -> Self {
        self.messages.iter_mut().for_each(|message| message.origin_key = None);
        self
    }

    /// Whether all but the places in files is the same.
    pub fn equals(&self, expected: &Self) -> Result<(), String> {
        same("", &expected.content(), &self.content())
    }

    /// `equals`, with no other diagnostics either.
    pub fn reads_like(&self, clean: &Self) -> Result<(), String> {
        let codes = |it: &Self| it.diagnostics.iter().map(|it| it.code).collect::<Vec<_>>();
        self.equals(clean)?;
        (codes(self) == codes(clean)).then_some(()).ok_or_else(|| self.complaints())
    }

    fn content(&self) -> Value {
        let mut all = json!({"error": self.error.as_ref().map(|it| it.code()),
            "messages": self.messages, "sessions": self.headers});
        without(&mut all, &["refs", "ref", "sources", "diagnostics", super::json::NEW]);
        all
    }

    /// Each text that was said or passed to a tool, and whether it still stands.
    fn sayings(&self) -> Vec<(String, bool)> {
        let said = |part: &Part| match part {
            Part::Text { text, .. } | Part::Reasoning { text, .. } | Part::Context { text, .. } => {
                vec![text.clone()]
            }
            Part::Compaction { summary, .. } => summary.iter().cloned().collect(),
            Part::ToolResult(result) => vec![result.text.clone()],
            Part::ToolCall(call) => {
                strings(&serde_json::from_str(call.input.as_str()).unwrap_or_default())
            }
            _ => Vec::new(),
        };
        let of = |it: &Message| -> Vec<_> {
            it.parts.iter().flat_map(said).map(|text| (text, !it.superseded)).collect()
        };
        self.messages.iter().flat_map(of).collect()
    }

    /// Whether every text of the clean read is still there, as often, and not newly superseded. A
    /// text may be gone only if each of its words was in the `lost` bytes or is now in a new text.
    pub fn keeps(&self, clean: &Self, lost: &str) -> Result<(), String> {
        let (mut new, mut gone) = (self.sayings(), clean.sayings());
        gone.sort_by_key(|(_, stands)| !stands);
        gone.retain(|(text, stood)| {
            let twin = new.iter().position(|(other, stands)| other == text && stands >= stood);
            twin.map(|at| new.swap_remove(at)).is_none()
        });
        for (text, stood) in &gone {
            let has = |word: &&str| {
                lost.contains(word)
                    || new.iter().any(|(it, stands)| it.contains(word) && stands >= stood)
            };
            if !text.split(|it: char| !it.is_alphanumeric()).all(|word| has(&word)) {
                return Err(format!("{text:.60?} is lost; {}", self.complaints()));
            }
        }
        Ok(())
    }

    /// Whether it is still taken for the same format.
    pub fn has_format_of(&self, clean: &Self) -> Result<(), String> {
        let format = |it: &Self| it.headers.first().map(|it| it.format.clone());
        same("format", &json!(format(clean)), &json!(format(self)))
    }

    /// Whether there is a diagnostic for this file that passes `is_placed`.
    pub fn reports(
        &self,
        path: Option<&Path>,
        is_placed: impl Fn(&Diagnostic) -> bool,
    ) -> Result<(), String> {
        let found = self.diagnostics.iter().any(|it| it.path.as_deref() == path && is_placed(it));
        found.then_some(()).ok_or_else(|| format!("not reported there; {}", self.complaints()))
    }

    fn complaints(&self) -> String {
        let each =
            |it: &Diagnostic| format!("{} at {:?}, line {:?}", it.message, it.offset, it.line);
        let all = self.diagnostics.iter().map(each).chain(self.error.iter().map(Error::to_string));
        format!("{:?}", all.collect::<Vec<_>>())
    }
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(all) => all.iter().flat_map(strings).collect(),
        Value::Object(all) => all.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn without(value: &mut Value, keys: &[&str]) {
    match value {
        Value::Array(all) => all.iter_mut().for_each(|it| without(it, keys)),
        Value::Object(all) => {
            all.retain(|key, _| !keys.contains(&&**key));
            all.values_mut().for_each(|it| without(it, keys));
        }
        // A structured result is given as its JSON, in the order of the file.
        Value::String(text) if text.starts_with(['{', '[']) => {
            if let Ok(inner) = serde_json::from_str(text) {
                *value = inner;
                without(value, keys);
            }
        }
        _ => {}
    }
}

/// Names the first difference.
fn same(way: &str, expected: &Value, found: &Value) -> Result<(), String> {
    match (expected, found) {
        _ if expected == found => Ok(()),
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .try_for_each(|key| same(&format!("{way}.{key}"), &expected[key], &found[key])),
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len()))
            .try_for_each(|at| same(&format!("{way}[{at}]"), &expected[at], &found[at])),
        _ => Err(format!("{way} is {:.90}, not {:.90}", found.to_string(), expected.to_string())),
    }
}
