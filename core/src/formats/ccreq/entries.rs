use super::archive::Archive;
use super::entry::check_for_failure;
use super::export::{Export, is_entry, is_export};
use super::json::read;
use super::schema::json as schema;
use super::stored::Stored;
use super::{Body, Entry, Parsed, body, markdown};
use crate::container::json::{Checker, Document, Json, Outline, Shape};
use crate::container::{Input, Probe};
use crate::formats::support::{Diagnostics, file_name, paths};
use crate::model::{Diagnostic, DiagnosticCode, Error, ErrorCode, Origin, Result, Span, Timestamp};
use std::path::Path;
use std::sync::Arc;

pub(super) const GZIP: &[u8] = &[0x1f, 0x8b];

/// The entries of an export, one at a time.
///
/// It reads a `.chatreplay.json`, a tar.gz archive or any one document, and tells them apart by
/// their content. Only one entry is in memory, and nothing is unpacked to disk.
///
/// ```
/// use agentscroll::formats::ccreq::{Entries, Entry};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/ccreq/glaze.chatreplay.json");
/// let mut entries = Entries::open(path)?;
/// for parsed in &mut entries {
///     if let Entry::Request(request) = parsed?.entry {
///         println!("{}: {:?} ms", request.name, request.metadata.duration_ms);
///     }
/// }
/// assert!(entries.take_diagnostics().is_empty());
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub struct Entries {
    input: Input,
    pub(super) form: Form,
    export: Export,
    archive: Option<Box<Archive>>,
    /// How many documents have been read.
    position: usize,
    has_ended: bool,
    diagnostics: Diagnostics,
    pub(super) with_tools: bool,
    /// The last document.
    pub(super) stored: Stored,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Export,
    Archive,
    Markdown,
    Json,
    Body,
}

impl Entries {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(&Input::open(path.as_ref(), &Arc::default())?)
    }

    /// Reads text or bytes from memory.
    ///
    /// ```
    /// use agentscroll::formats::ccreq::Entries;
    ///
    /// let text = r#"{"prompt": "Cone 6?", "logCount": 1, "logs": [{"id": "e1", "kind": "element"}]}"#;
    /// let first = Entries::from_bytes(text)?.next().unwrap()?;
    /// assert_eq!((first.entry.id(), &*first.prompt.unwrap().label), ("e1", "Cone 6?"));
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::new(&Input::bytes(bytes.into(), Origin::default(), &Arc::default())?)
    }

    pub(super) fn new(input: &Input) -> Result<Self> {
        let input = input.unpacked()?;
        let form = form(&input.without_progress()).map_err(|it| it.at(input.path()))?;
        let mut export =
            if form == Form::Export { Export::open(&input)? } else { Export::default() };
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(std::mem::take(&mut export.diagnostics));
        Ok(Self {
            archive: (form == Form::Archive)
                .then(|| Archive::open(&input).map(Box::new))
                .transpose()?,
            input,
            form,
            export,
            position: 0,
            has_ended: false,
            diagnostics,
            with_tools: true,
            stored: Stored::default(),
        })
    }

    /// When the editor wrote the file, which only an export of all prompts says.
    pub fn exported_at(&self) -> Option<Timestamp> {
        self.export.exported_at
    }

    /// What was odd outside the entries that were given, such as an entry that could not be read.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics).into_vec()
    }

    /// Reads one document, which may prove to be no entry.
    fn step(&mut self) -> Result<Option<Parsed>> {
        self.position += 1;
        self.stored = Stored::default();
        self.has_ended = !matches!(self.form, Form::Export | Form::Archive);
        match self.form {
            Form::Export => {
                let Some(&(span, prompt)) = self.export.entries.get(self.position - 1) else {
                    self.has_ended = true;
                    return Ok(None);
                };
                let prompt = self.export.prompts.get(prompt).cloned();
                Ok(self.json(span)?.map(|parsed| Parsed { prompt, ..parsed }))
            }
            Form::Json | Form::Body => self.json(Span { start: 0, end: self.input.size }),
            Form::Markdown => {
                let (bytes, name) = (self.input.read_all()?, self.input.path().map(file_name));
                let parsed = self.markdown(name.unwrap_or_default(), &bytes);
                let place = Some((Arc::clone(&self.input.origin), 0));
                self.stored = Stored { json: None, markdown: bytes, place };
                Ok(Some(parsed))
            }
            Form::Archive => self.member(),
        }
    }

    fn json(&mut self, span: Span) -> Result<Option<Parsed>> {
        let (input, mut bytes) = (&self.input, Vec::new());
        let loaded = match input.control.limits.admit(span.len()) {
            Err(fault) => Err(fault),
            Ok(()) => {
                input.append(span, &mut bytes)?;
                Document::parse_at(bytes, input, span.start)
            }
        };
        let place = loaded.is_ok().then(|| (Arc::clone(&input.origin), span.start));
        let document = match loaded {
            Ok(document) => document,
            Err(fault) => {
                let damage = fault.diagnostic(span.end == input.size);
                self.diagnostics.push(damage.at(input.path(), Some(span.start)));
                let sound = Outline::salvage(input, span, &Shape::Any(3))?;
                let sound = sound.and_then(|it| Document::assemble(input, &it).ok());
                let Some(document) =
                    sound.filter(|it| self.form == Form::Body || it.root().has("kind"))
                else {
                    return Ok(None);
                };
                document
            }
        };
        let entry = match self.form {
            Form::Body => body::request(document.root()).map(Entry::Request),
            _ => read::entry(document.root(), self.with_tools),
        };
        let diagnostics = document.take_notes();
        self.stored = Stored { json: Some(document), markdown: Vec::new(), place };
        let Some(entry) = entry else {
            self.diagnostics.extend(diagnostics);
            return Ok(None);
        };
        Ok(Some(Parsed { entry, prompt: None, diagnostics }))
    }

    fn markdown(&self, file_name: &str, bytes: &[u8]) -> Parsed {
        let text = String::from_utf8_lossy(bytes);
        let mut parsed = markdown::parse(&text);
        if let std::borrow::Cow::Owned(_) = text {
            let message = "invalid UTF-8 became U+FFFD";
            parsed.diagnostics.push(Diagnostic::new(DiagnosticCode::RepairedText, message));
        }
        for diagnostic in &mut parsed.diagnostics {
            diagnostic.path = self.input.path().map(Path::to_owned);
            if self.form == Form::Archive {
                diagnostic.message = format!("file {}: {}", self.position, diagnostic.message);
            }
        }
        // Only its file's name says which note this is.
        let named = file_name.strip_suffix(".copilotmd").and_then(|stem| stem.rsplit_once('_'));
        if let (Entry::Note(note), Some((name, id))) = (&mut parsed.entry, named) {
            (note.name, note.id) = (name.to_owned(), id.to_owned());
        }
        parsed
    }

    fn member(&mut self) -> Result<Option<Parsed>> {
        let (code, message) = match self.archive.as_mut().map_or(Ok(None), |it| it.next_file()) {
            Ok(None) => {
                self.has_ended = true;
                return Ok(None);
            }
            Ok(Some((_, Err(fault)))) => {
                let error = fault.error("a file in the archive").at(self.input.path());
                self.diagnostics.push(Diagnostic::aside(&error));
                return Ok(None);
            }
            Ok(Some((path, Ok(bytes)))) => match paths::base_name(&path) {
                // What macOS adds to an archive.
                name if name.starts_with("._") => return Ok(None),
                name if !name.ends_with(".copilotmd") => {
                    (DiagnosticCode::UnknownRecord, "a file in the archive is no `.copilotmd`")
                }
                _ if fails(&bytes).is_err() => {
                    (DiagnosticCode::BadRecord, "a file in the archive holds the editor's failure")
                }
                name => return Ok(Some(self.markdown(name, &bytes))),
            },
            Err(error) if error.get_ref().is_some_and(|inner| inner.is::<Error>()) => {
                let error = self.input.error(&error);
                if error.code() != ErrorCode::LimitExceeded {
                    return Err(error);
                }
                self.has_ended = true;
                self.diagnostics.push(Diagnostic::from(&error));
                return Ok(None);
            }
            Err(error) => {
                self.has_ended = true;
                match error.kind() {
                    std::io::ErrorKind::UnexpectedEof => {
                        (DiagnosticCode::TornTail, "the archive ends inside a file")
                    }
                    _ => (DiagnosticCode::BadRecord, "the rest of the archive is damaged"),
                }
            }
        };
        self.diagnostics.push(Diagnostic::new(code, message).at(self.input.path(), None));
        Ok(None)
    }

    pub(super) fn validate(mut self, checker: &mut Checker) -> Result<()> {
        checker.found.extend(self.take_diagnostics());
        while !self.has_ended {
            let noted = self.step()?.map(|parsed| parsed.diagnostics).unwrap_or_default();
            let between = self.take_diagnostics();
            let Some(json) = self.stored.json() else {
                checker.found.extend(between.into_iter().chain(noted));
                continue;
            };
            // The checker finds wrong types and kinds again, and says where.
            let is_damage =
                |it: &Diagnostic| it.is_problem() && it.code != DiagnosticCode::BadField;
            checker.found.extend(between.into_iter().filter(is_damage));
            match self.form {
                Form::Body => Body::from(json).validate(checker),
                Form::Export => checker
                    .under("logs", |it| it.element::<schema::LogEntry>(self.position - 1, json)),
                _ => checker.value::<schema::LogEntry>(json),
            }
        }
        Ok(())
    }
}

impl Iterator for Entries {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            if let Some(outcome) = self.step().transpose() {
                self.has_ended |= outcome.is_err();
                return Some(outcome);
            }
        }
        None
    }
}

impl std::fmt::Debug for Entries {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Entries").field("path", &self.input.path()).finish_non_exhaustive()
    }
}

/// Fails if these bytes are one of the editor's failures, which are short.
pub(super) fn fails(bytes: &[u8]) -> Result<()> {
    let text = (bytes.len() < 4096).then(|| std::str::from_utf8(bytes).ok()).flatten();
    text.map_or(Ok(()), check_for_failure)
}

fn form(input: &Input) -> Result<Form> {
    let probe = Probe::new(input)?;
    let start = probe.start();
    fails(start)?;
    if start.starts_with(GZIP) {
        return Ok(Form::Archive);
    }
    let of_json = |json: Json<'_>| match () {
        () if is_export(json) || json.has("logs") => Some(Form::Export),
        () if is_entry(json) || (json.has("kind") && json.has("id")) => Some(Form::Json),
        () => Body::from(json).dialect().map(|_| Form::Body),
    };
    if !start.starts_with(b"{")
        && !start.is_empty()
        && (!start.contains(&0) || markdown::starts(start))
    {
        // A note or a code fence may stand above an export.
        let below = probe.records().find_map(of_json).filter(|_| !markdown::starts(start));
        return Ok(below.unwrap_or(Form::Markdown));
    }
    Probe::search(input, |probe| probe.records().find_map(of_json))?.ok_or_else(|| {
        let message = format!("this is nothing from the request log: it is {}", probe.describe());
        Error::new(ErrorCode::UnknownFormat, message)
    })
}
