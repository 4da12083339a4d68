use super::stored::{REQUEST, SESSION, Stored};
use super::{Container, CopilotChatSession, Request, legacy};
use crate::container::Input;
use crate::container::json::{Checker, Document, Outline, Owned};
use crate::container::sqlite::Database;
use crate::model::{Diagnostic, Error, ErrorCode, Origin, Result};
use std::path::Path;
use std::sync::Arc;

/// Reads a flat file, an export or a mutation log as the session that the editor would load.
///
/// Opening makes one fast pass over the file. After that, one request at a time is in memory. In a
/// log, a request's [`raw`](Request::raw) bytes are put together from the entries that wrote it.
///
/// ```
/// use agentscroll::formats::copilot_chat::SessionReader;
///
/// let log = r#"{"kind":0,"v":{"version":3,"sessionId":"s1","requests":[]}}
/// {"kind":2,"k":["requests"],"v":[{"message":{"text":"Which glaze?"}}]}
/// {"kind":1,"k":["requests",0,"completionTokens"],"v":12}"#;
/// let mut reader = SessionReader::from_bytes(log)?;
/// assert_eq!(reader.header()?.get().session_id().unwrap(), "s1");
/// while let Some(request) = reader.next_record()? {
///     assert_eq!(request.completion_tokens(), Some(12));
/// }
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub struct SessionReader {
    stored: Stored,
    next: usize,
    document: Document,
    diagnostics: Vec<Diagnostic>,
}

impl std::fmt::Debug for SessionReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SessionReader").finish_non_exhaustive()
    }
}

impl SessionReader {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::detect(&Input::open(path.as_ref(), &Arc::default())?)
    }

    /// Reads the content of a file from memory.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::detect(&Input::bytes(bytes.into(), Origin::default(), &Arc::default())?)
    }

    /// The sessions that editors before 2025 kept in a `state.vscdb`.
    pub fn open_database(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let database = Database::open(path.as_ref(), &Arc::default())?;
        Ok(legacy::sessions(&database)?.into_iter().map(Self::new).collect())
    }

    fn detect(input: &Input) -> Result<Self> {
        match Container::of(input)? {
            Container::Transcript => {
                let message = "this is a transcript; read it with `Records<TranscriptEvent>`";
                Err(Error::new(ErrorCode::UnknownFormat, message).at(input.path()))
            }
            container => {
                Stored::open(input.unpacked()?, container == Container::Log).map(Self::new)
            }
        }
    }

    pub(super) fn new(mut stored: Stored) -> Self {
        let diagnostics = std::mem::take(&mut stored.diagnostics).into_vec();
        Self { stored, next: 0, document: Document::default(), diagnostics }
    }

    /// The session without its `requests`.
    pub fn header(&mut self) -> Result<Owned<CopilotChatSession<'static>>> {
        self.owned(&self.stored.header(|key| key != "requests"))
    }

    /// The whole session, in memory.
    pub fn session(&mut self) -> Result<Owned<CopilotChatSession<'static>>> {
        self.owned(&self.stored.header(|_| true))
    }

    fn owned(&mut self, outline: &Outline) -> Result<Owned<CopilotChatSession<'static>>> {
        let mut document = Document::default();
        if self.stored.load_whole(outline, &SESSION, &mut document, &mut self.diagnostics)? {
            return Owned::checked(document);
        }
        let message = "the session is too large to hold; use `next_record`";
        Err(Error::new(ErrorCode::Io, message).at(self.stored.input.path()))
    }

    /// The next request.
    pub fn next_record(&mut self) -> Result<Option<Request<'_>>> {
        while let Some(outline) = self.stored.requests().get(self.next) {
            self.next += 1;
            self.diagnostics.append(&mut self.document.take_notes());
            if self.stored.load_whole(
                outline,
                &REQUEST,
                &mut self.document,
                &mut self.diagnostics,
            )? && self.document.root().expect::<Request<'_>>("a request").is_some()
            {
                return Ok(Some(self.document.root().into()));
            }
        }
        self.stored.check_unchanged().map(|()| None)
    }

    /// What was odd since the last call: damage passed over, and members of an unexpected type.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.diagnostics.append(&mut self.document.take_notes());
        std::mem::take(&mut self.diagnostics)
    }

    pub(super) fn validate(mut self, checker: &mut Checker) -> Result<()> {
        let has_list = matches!(self.stored.root.member("requests"), Some(Outline::Array(_)));
        let header = self.owned(&self.stored.header(|key| key != "requests" || !has_list))?;
        let session = header.get();
        checker.value::<CopilotChatSession<'_>>(session.json());
        if !has_list && session.json().get("requests").is_none_or(|requests| requests.is_null()) {
            checker.reject(session.json(), "requests", "a session must have this member");
        }
        if session.json().peek::<u64>("version").is_some_and(|version| !(1..=3).contains(&version))
        {
            checker.reject(session.json(), "version", "expected 1, 2 or 3");
        }
        for (index, outline) in self.stored.requests().iter().enumerate() {
            if self.stored.load_whole(
                outline,
                &REQUEST,
                &mut self.document,
                &mut self.diagnostics,
            )? {
                let json = self.document.root();
                checker.under("requests", |checker| checker.element::<Request<'_>>(index, json));
            }
        }
        checker.found.append(&mut self.diagnostics);
        Ok(())
    }
}
