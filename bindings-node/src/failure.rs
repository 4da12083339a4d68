use agentscroll::ErrorCode;
use serde::Serialize;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// What JavaScript makes an `AgentscrollError` of.
#[derive(Serialize)]
pub struct Failure {
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code: code.as_str(), message: message.to_string(), path: None }
    }
}

impl From<agentscroll::Error> for Failure {
    fn from(error: agentscroll::Error) -> Self {
        let path = error.path().map(|path| path.to_string_lossy().into_owned());
        Self {
            path,
            ..Self::new(error.code(), error.to_string().replace("`read_all`", "`readAll`"))
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        // The place is in JSON that the caller never saw.
        let message = error.to_string();
        let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
        Self::new(ErrorCode::InvalidArgument, reason)
    }
}

/// Turns a panic into a failure, so that it does not end the host.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Failure { code: "internal", message: "a bug in agentscroll".into(), path: None })
    })
}
