//! Removal of secrets. A job gives the value, and then the counts.

use crate::error::Result;
use crate::job::{Job, on_own_stack};
use agentscroll::{Event, Session};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// The built-in rules, and patterns by their kind.
#[pyclass(frozen, module = "agentscroll._native")]
pub struct Redactor(pub agentscroll::Redactor);

#[pymethods]
impl Redactor {
    #[new]
    fn new(py: Python<'_>, patterns: Vec<(String, String)>) -> Result<Self> {
        let add = |redactor: agentscroll::Redactor, (kind, regex): &(String, String)| {
            redactor.pattern(kind, regex)
        };
        let compile = || Ok(patterns.iter().try_fold(Default::default(), add)?);
        py.detach(|| on_own_stack(compile)).map(Self)
    }

    fn text(&self, py: Python<'_>, text: PyBackedStr) -> (String, BTreeMap<String, u64>) {
        let (text, found) = py.detach(|| self.0.text(&text));
        (text.into_owned(), found.iter().map(|(kind, count)| (kind.to_owned(), count)).collect())
    }

    fn session(&self, header: PyBackedBytes, messages: Vec<PyBackedBytes>) -> Result<Job> {
        let redactor = self.0.clone();
        Job::start(move |out| {
            let mut session: Session = serde_json::from_slice(&header)?;
            for (chat, json) in session.chats.iter_mut().zip(messages) {
                let texts: Vec<&RawValue> = serde_json::from_slice(&json)?;
                let messages = texts.iter().map(|it| it.get().parse());
                chat.messages = messages.collect::<agentscroll::Result<_>>()?;
            }
            let found = redactor.session(&mut session);
            out.session(session)?;
            out.value(&found)
        })
    }

    fn event(&self, json: String) -> Result<Job> {
        let redactor = self.0.clone();
        Job::start(move |out| {
            let mut event: Event = json.parse()?;
            let found = redactor.event(&mut event);
            out.value(&event)?;
            out.value(&found)
        })
    }
}
