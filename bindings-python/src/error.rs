//! Failures, on their way to the exceptions of `agentscroll._errors`.

use agentscroll::ErrorCode;
use pyo3::prelude::*;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

pub struct Error {
    code: &'static str,
    message: String,
    path: Option<PathBuf>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code: code.as_str(), message: message.to_string(), path: None }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self { code: "internal", message: message.to_string(), path: None }
    }
}

impl From<agentscroll::Error> for Error {
    fn from(error: agentscroll::Error) -> Self {
        let (code, message) = (error.code().as_str(), error.message().to_owned());
        Self { code, message, path: error.path().map(PathBuf::from) }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        // The place is in JSON that the caller never saw.
        let message = error.to_string();
        Self::invalid(message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason))
    }
}

impl From<Error> for PyErr {
    fn from(Error { code, message, path }: Error) -> Self {
        let arguments = (code, message, path.map(PathBuf::into_os_string));
        Python::attach(|py| {
            let made = py.import("agentscroll._errors");
            let made = made.and_then(|module| module.call_method1("error", arguments));
            made.map_or_else(|failure| failure, Self::from_value)
        })
    }
}
