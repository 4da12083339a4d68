//! Calls on one file, or on bytes.

use crate::error::{Error, Result};
use crate::job::Job;
use agentscroll::{Agent, Reader, Ref};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;

#[derive(FromPyObject)]
pub enum Source {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

/// Starts one of the calls of a `Reader`.
#[pyfunction]
pub fn file(
    call: String,
    source: Source,
    agent: Option<String>,
    detail: &str,
    companions: bool,
    threads: usize,
) -> Result<Job> {
    let reader = Reader::new().detail(detail.parse()?).companions(companions).threads(threads);
    let reader = agent.into_iter().fold(reader, Reader::agent);
    Job::start(move |out| {
        let reader = reader.cancel_on(out.cancel.clone());
        macro_rules! either {
            ($of_path:ident, $of_bytes:ident) => {
                match &source {
                    Source::Path(path) => reader.$of_path(path),
                    Source::Bytes(bytes) => reader.$of_bytes(&**bytes),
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
pub fn fetch(
    py: Python<'_>,
    reference: &str,
    content: Option<&[u8]>,
    decode: bool,
) -> Result<Vec<u8>> {
    let reference: Ref = reference.parse()?;
    Ok(py.detach(|| match (content, decode) {
        (None, false) => agentscroll::raw(&reference),
        (None, true) => agentscroll::attachment_bytes(&reference),
        (Some(bytes), false) => agentscroll::raw_in(bytes, &reference),
        (Some(bytes), true) => agentscroll::attachment_bytes_in(bytes, &reference),
    })?)
}

/// The id and the name of each agent.
#[pyfunction]
pub fn agents() -> Vec<(&'static str, &'static str)> {
    Agent::all().iter().map(|agent| (agent.id(), agent.name())).collect()
}
