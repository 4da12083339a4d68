//! Bytes on their way to or from Python. Where memory runs out, a `Vec` would end the process.

use crate::error::{Error, Result};
use agentscroll::ErrorCode;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use std::io::{self, Write};

pub struct Buffer(pub Vec<u8>);

impl Buffer {
    pub fn json(value: &impl Serialize) -> Result<Self> {
        let mut buffer = Self(Vec::with_capacity(1024));
        match serde_json::to_writer(&mut buffer, value) {
            Err(error) if error.is_io() => Err(no_room()),
            outcome => Ok(outcome.map(|()| buffer)?),
        }
    }

    pub fn copy(bytes: &[u8]) -> Result<Vec<u8>> {
        let mut buffer = Self(Vec::new());
        buffer.write_all(bytes).map_err(|_| no_room())?;
        Ok(buffer.0)
    }
}

fn no_room() -> Error {
    Error::new(ErrorCode::LimitExceeded, "the system has no memory for so much")
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.try_reserve(bytes.len())?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'py> IntoPyObject<'py> for Buffer {
    type Target = PyBytes;
    type Output = Bound<'py, PyBytes>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        // `PyBytes::new` panics in place of a `MemoryError`.
        PyBytes::new_with(py, self.0.len(), |bytes| {
            bytes.copy_from_slice(&self.0);
            Ok(())
        })
    }
}
