//! Calls on one file, or on bytes.

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::job::{Item, Job};
use agentscroll::{Agent, Limits, Reader, Ref};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(FromPyObject)]
pub enum Source {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

/// Values by the name of their limit.
pub fn limits(values: BTreeMap<String, u64>) -> Result<Limits> {
    let set = |limits: Limits, (name, value): (String, u64)| Ok(limits.with(name.parse()?, value));
    values.into_iter().try_fold(Limits::new(), set)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ReadOptions {
    agent: Option<String>,
    detail: String,
    companions: bool,
    threads: usize,
    limits: BTreeMap<String, u64>,
}

impl ReadOptions {
    pub fn reader(self) -> Result<Reader> {
        let reader = Reader::new().detail(self.detail.parse()?).companions(self.companions);
        let reader = reader.threads(self.threads).limits(limits(self.limits)?);
        Ok(self.agent.into_iter().fold(reader, Reader::agent))
    }
}

/// Starts one of the calls of a `Reader`.
#[pyfunction]
pub fn file(call: String, source: Source, options: ReadOptions) -> Result<Job> {
    let reader = options.reader()?;
    Job::start(move |out| {
        let reader = reader.cancel_on(out.cancel.clone());
        macro_rules! either {
            ($of_path:ident, $of_bytes:ident) => {
                match &source {
                    Source::Path(path) => reader.$of_path(path),
                    Source::Bytes(bytes) => reader.$of_bytes(Buffer::copy(bytes)?),
                }
            };
        }
        match &*call {
            "read" => out.session(either!(read, read_bytes)?),
            "read_all" => {
                either!(read_all, read_all_bytes)?.into_iter().try_for_each(|it| out.session(it))
            }
            "validate" => out.value(&either!(validate, validate_bytes)?),
            "stream" => out.values(out.opened(either!(stream, stream_bytes))?),
            "messages" => out.values(out.opened(either!(stream, stream_bytes))?.messages()),
            "records" => {
                let mut records = out.opened(either!(records, records_bytes))?;
                out.values(&mut records)?;
                out.diagnostics(&records.take_diagnostics())
            }
            _ => Err(Error::invalid("no such call")),
        }
    })
}

/// The bytes behind a reference, from its file or from `content`.
#[pyfunction]
pub fn fetch(reference: &str, content: Option<PyBackedBytes>, decode: bool) -> Result<Job> {
    let reference: Ref = reference.parse()?;
    Job::start(move |out| {
        let bytes = match (content, decode) {
            (None, false) => agentscroll::raw(&reference),
            (None, true) => agentscroll::attachment_bytes(&reference),
            (Some(bytes), false) => agentscroll::raw_in(&*bytes, &reference),
            (Some(bytes), true) => agentscroll::attachment_bytes_in(&*bytes, &reference),
        };
        out.send(Item::Bytes("whole", Buffer(bytes?)))
    })
}

/// The id and the name of each agent.
#[pyfunction]
pub fn agents() -> Vec<(&'static str, &'static str)> {
    Agent::all().iter().map(|agent| (agent.id(), agent.name())).collect()
}
