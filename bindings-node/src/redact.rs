//! Removal of secrets.

use crate::failure::Result;
use crate::quick::{answer, frame, on_own_stack};
use agentscroll::{Event, Redactions, Session};
use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Pattern(String, String),
    Text(String),
    Header(Box<Session>),
    Events(Vec<Box<RawValue>>),
}

/// See [`agentscroll::Redactor`].
#[napi]
#[derive(Default)]
pub struct Redactor(agentscroll::Redactor);

#[napi]
impl Redactor {
    /// One with the built-in rules.
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Answers a call.
    #[napi]
    pub fn quick(&mut self, call: String) -> String {
        answer(|| on_own_stack(|| self.run(serde_json::from_str(&call)?)))
    }
}

impl Redactor {
    fn run(&mut self, call: Call) -> Result<String> {
        match call {
            Call::Pattern(kind, regex) => {
                self.0 = self.0.clone().pattern(&kind, &regex)?;
                frame("item", ())
            }
            Call::Text(text) => {
                let (text, found) = self.0.text(&text);
                counted(text, &found)
            }
            Call::Header(mut session) => {
                let found = self.0.session(&mut session);
                counted(session, &found)
            }
            Call::Events(texts) => {
                let events = texts.iter().map(|it| it.get().parse());
                let mut events = events.collect::<agentscroll::Result<Vec<Event>>>()?;
                let mut found = Redactions::default();
                events.iter_mut().for_each(|event| found += self.0.event(event));
                counted(events, &found)
            }
        }
    }
}

/// The counts go as pairs, so that the kinds keep their spelling.
fn counted(value: impl Serialize, found: &Redactions) -> Result<String> {
    frame("item", (value, found.iter().collect::<Vec<_>>()))
}
