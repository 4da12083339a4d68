//! An entry of the log, the same whichever document it was read from.

use super::{FileEdits, Format, body, json, markdown};
use crate::container::json::Document;
use crate::model::{Diagnostic, Error, ErrorCode, RawJson, Result, Role, Timestamp};
use serde::{Deserialize, Serialize};

/// One entry of the log.
///
/// To build one, start from a `default()` and set its fields. Serde gives this library's own
/// names; [`render`](Self::render) gives the editor's documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Entry {
    /// A call of a model.
    Request(Request),
    /// A tool that was run.
    ToolCall(ToolCall),
    /// Free Markdown.
    Note(Note),
    /// The size of a piece of a prompt.
    Element(Element),
    /// An entry that the editor failed to export.
    Lost(Lost),
}

/// One piece of a [`Message`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Prose. Markdown does not show where one ends and the next begins.
    Text(String),
    /// An image.
    Image(Image),
    /// A document, such as a PDF. Markdown leaves it out.
    Document(Media),
    /// The model's reasoning.
    Thinking(Thinking),
    /// The response that the provider keeps this message under.
    Marker(Marker),
    /// The provider may cache the prompt up to here.
    CacheBreakpoint,
    /// Any other part, as the editor writes it. Markdown leaves it out.
    Other(RawJson),
}

string_set! {
    /// How a request ended.
    #[derive(Default)]
    pub enum Outcome {
        /// The model answered.
        #[default]
        Success = "success",
        /// The answer ran into the limit of its length.
        Truncated = "truncated",
        /// It failed; [`Response::reason`] says why.
        Failure = "failure",
        /// It was stopped.
        Cancelled = "cancelled",
    }
}

model! {
    /// An entry, and what was learnt in reading it.
    pub struct Parsed {
        /// The entry.
        pub entry: Entry,
        /// The group that a `.chatreplay.json` has it in.
        pub prompt: Option<Prompt>,
        /// What was odd or ambiguous in it.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// A group of entries in a `.chatreplay.json`.
    #[derive(Default, Eq)]
    pub struct Prompt {
        /// What the person typed, or a name such as `title`.
        pub label: String,
        /// The group's id.
        pub id: Option<String>,
        /// It goes on with the turn of an earlier group.
        pub is_continuation: bool,
    }

    /// A call of a model.
    #[derive(Default)]
    pub struct Request {
        /// Unique in the log. Empty if only a body was read.
        pub id: String,
        /// Who asked, such as `panel/editAgent` or `title`.
        pub name: String,
        /// The model, its limits, the times and the usage.
        pub metadata: Metadata,
        /// All that was sent, earlier rounds included.
        pub messages: Vec<Message>,
        /// The output that the model was told to expect.
        pub prediction: Option<String>,
        /// Absent if only a body was read, or the document is cut short.
        pub response: Option<Response>,
        /// The exact [`Body`](super::Body), which only `.request.json` holds.
        pub body: Option<RawJson>,
    }

    /// What is known about a [`Request`].
    #[derive(Default)]
    pub struct Metadata {
        /// The endpoint, if it is not Copilot's own.
        pub url: Option<String>,
        /// `ChatCompletions`, `ChatResponses` or `ChatMessages`.
        pub request_type: Option<String>,
        /// The model that was asked for.
        pub model: Option<String>,
        /// The model that answered. The editor writes it only in Markdown.
        pub resolved_model: Option<String>,
        /// The limit of the prompt.
        pub max_prompt_tokens: Option<u64>,
        /// The limit of the response.
        pub max_response_tokens: Option<u64>,
        /// Where the chat is: 1 panel, 2 terminal, 3 notebook, 4 editor, 7 agent, and others.
        pub location: Option<u64>,
        /// `temperature` and the like.
        pub options: Option<RawJson>,
        /// The settings for reasoning.
        pub reasoning: Option<RawJson>,
        /// What the request is for.
        pub intent: Option<String>,
        /// When it was sent.
        pub start_time: Option<Timestamp>,
        /// When it ended.
        pub end_time: Option<Timestamp>,
        /// How long it took.
        pub duration_ms: Option<u64>,
        /// How long it took until the first token came.
        pub first_token_ms: Option<u64>,
        /// The same in every round of a turn.
        pub our_request_id: Option<String>,
        /// The id that came back, as a rule the same.
        pub request_id: Option<String>,
        /// The server's id.
        pub server_request_id: Option<String>,
        /// The response that this request builds on.
        pub last_response: Option<Marker>,
        /// The tokens.
        pub usage: Option<Usage>,
        /// The array of tools on offer, in the dialect of the API.
        pub tools: Option<RawJson>,
        /// Any other names and values. The editor writes them only in Markdown.
        pub extra: Vec<(String, String)>,
    }

    /// The tokens of a request, as the provider counts them.
    #[derive(Default, Eq)]
    pub struct Usage {
        /// Cache reads and writes included.
        pub prompt_tokens: Option<u64>,
        /// The output.
        pub completion_tokens: Option<u64>,
        /// Prompt and output together.
        pub total_tokens: Option<u64>,
        /// The share of the prompt that was read from the cache.
        pub cached_tokens: Option<u64>,
        /// The output that was spent on reasoning.
        pub reasoning_tokens: Option<u64>,
        /// The tokens of the prediction that came true.
        pub accepted_prediction_tokens: Option<u64>,
        /// Those that did not.
        pub rejected_prediction_tokens: Option<u64>,
        /// The cost, in billionths of a credit.
        pub nano_aiu: Option<u64>,
    }

    /// A message that was sent to the model.
    pub struct Message {
        /// Who it is from.
        pub role: Role,
        /// The name of its author. Markdown leaves it out.
        pub name: Option<String>,
        /// What it says.
        pub content: Vec<Part>,
        /// The tools that an assistant message calls.
        pub calls: Vec<Call>,
        /// The call that a tool message answers.
        pub call_id: Option<String>,
    }

    /// The model asks for a tool.
    #[derive(Default)]
    pub struct Call {
        /// The model's id for the call.
        pub id: String,
        /// The tool.
        pub name: String,
        /// A string if they are not valid JSON.
        pub arguments: Option<RawJson>,
    }

    /// An image in a message.
    #[derive(Default, Eq)]
    pub struct Image {
        /// An address or a data URL.
        pub url: String,
        /// How closely the model is to look.
        pub detail: Option<String>,
    }

    /// A document in a message.
    #[derive(Default, Eq)]
    pub struct Media {
        /// Base64.
        pub data: String,
        /// Its media type.
        pub media_type: Option<String>,
    }

    /// The model's reasoning.
    #[derive(Default, Eq)]
    pub struct Thinking {
        /// The provider's id.
        pub id: Option<String>,
        /// As much as is readable.
        pub text: String,
        /// What only the provider can read. Markdown has just its length.
        pub encrypted: Option<String>,
        /// The length of that, where only the length is known.
        pub encrypted_len: Option<u64>,
        /// The tokens that it took.
        pub tokens: Option<u64>,
    }

    /// Names a response that the provider keeps.
    #[derive(Default, Eq)]
    pub struct Marker {
        /// The provider's id.
        pub id: String,
        /// The model that gave it.
        pub model: String,
    }

    /// The end of a [`Request`].
    #[derive(Default)]
    pub struct Response {
        /// How it ended.
        pub outcome: Outcome,
        /// The text of each answer; as a rule there is one.
        pub choices: Vec<String>,
        /// The tools that it calls. The editor writes them only in Markdown.
        pub calls: Vec<Call>,
        /// Why it failed.
        pub reason: Option<String>,
        /// What the provider dropped from the prompt, such as `900 tokens, 2 tool uses`.
        pub context_cleared: Option<String>,
    }

    /// A tool that was run. Markdown lacks its time, edits and metadata.
    #[derive(Default)]
    pub struct ToolCall {
        /// The id of the [`Call`], as a rule with `__vscode-` and a number after it.
        pub id: String,
        /// The tool. ` [server]` follows if the provider ran it.
        pub name: String,
        /// A string if they are not valid JSON.
        pub arguments: Option<RawJson>,
        /// When it was logged.
        pub time: Option<Timestamp>,
        /// The parts of its result. An image is a data URL.
        pub response: Vec<String>,
        /// The reasoning of the round, which each of its calls repeats.
        pub thinking: Option<Thinking>,
        /// What changed in the workspace since the call before, if that was being recorded.
        pub edits: Vec<FileEdits>,
        /// Whatever else the tool reported.
        pub metadata: Option<RawJson>,
    }

    /// Free Markdown, such as the list of models. Its own document holds nothing but `content`.
    #[derive(Default, Eq)]
    pub struct Note {
        /// Unique in the log.
        pub id: String,
        /// What it is, such as `modelList` or `contentExclusion`.
        pub name: String,
        /// When it was logged.
        pub time: Option<Timestamp>,
        /// The text, verbatim.
        pub content: String,
    }

    /// The size of a piece of a prompt. It is no usage, and has no Markdown.
    #[derive(Default, Eq)]
    pub struct Element {
        /// Unique in the log.
        pub id: String,
        /// Its class, often minified.
        pub name: String,
        /// Its size.
        pub tokens: Option<u64>,
        /// The room that it had.
        pub max_tokens: Option<u64>,
    }

    /// Stands in for an entry that the editor failed to export. It has no Markdown.
    #[derive(Default, Eq)]
    pub struct Lost {
        /// The id of that entry.
        pub id: String,
        /// The editor's words for the failure.
        pub error: String,
        /// When it failed.
        pub time: Option<Timestamp>,
    }
}

impl Entry {
    /// Reads the text of one document. [`Entries`](super::Entries) reads files and exports.
    ///
    /// Where the editor gives a failure in place of a document, this fails with `invalid_uri`,
    /// `request_not_found`, `not_available` or `render_failed`.
    ///
    /// ```
    /// use agentscroll::ErrorCode;
    /// use agentscroll::formats::ccreq::{Entry, Format};
    ///
    /// let text = "# Tool Call - c1\n\n## Request\n~~~\nid   : c1\ntool : list_dir\nargs : {}\n\
    ///             ~~~\n## Response\n~~~\nglazes.md\n~~~";
    /// let Entry::ToolCall(call) = Entry::parse(text, Format::Markdown)?.entry else { panic!() };
    /// assert_eq!(call.response, ["glazes.md"]);
    ///
    /// let error = Entry::parse("Request not found", Format::Json).unwrap_err();
    /// assert_eq!(error.code(), ErrorCode::RequestNotFound);
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn parse(text: &str, format: Format) -> Result<Parsed> {
        check_for_failure(text)?;
        if format == Format::Markdown {
            return Ok(markdown::parse(text));
        }
        let unknown = |message| Error::new(ErrorCode::UnknownFormat, message);
        let document = Document::parse(text.into());
        let document = document.map_err(|fault| unknown(fault.diagnostic(true).message))?;
        let entry = match format {
            Format::RawRequest => body::request(document.root()).map(Self::Request),
            _ => json::read::entry(document.root(), true),
        };
        let entry = entry.ok_or_else(|| unknown(format!("this is no `{format}` document")))?;
        Ok(Parsed { entry, prompt: None, diagnostics: document.take_notes() })
    }

    /// Writes a document in the editor's layout, which [`parse`](Self::parse) reads back.
    ///
    /// A request without a [`body`](Request::body) gets one in the dialect of chat completions.
    /// It fails with `not_available` for the body of any other entry, and for the Markdown of an
    /// element or a lost entry.
    ///
    /// ```
    /// use agentscroll::formats::ccreq::{Entry, Format, Message, Request};
    ///
    /// let mut request = Request::default();
    /// request.id = "4e5f6a7b".into();
    /// request.messages.push(Message::new(agentscroll::Role::User, "Cone 6?"));
    /// let entry = Entry::Request(request);
    /// assert!(entry.render(Format::Markdown)?.contains("### User\n~~~md\nCone 6?\n~~~"));
    /// assert_eq!(Entry::parse(&entry.render(Format::Json)?, Format::Json)?.entry, entry);
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn render(&self, format: Format) -> Result<String> {
        Ok(match (format, self) {
            (Format::Json, _) => json::pretty(&json::write::entry(self), 2),
            (Format::RawRequest, Self::Request(it)) => json::pretty(&json::write::body(it), 2),
            (Format::Markdown, Self::Request(it)) => markdown::write::request(it),
            (Format::Markdown, Self::ToolCall(it)) => markdown::write::tool_call(it),
            (Format::Markdown, Self::Note(it)) => it.content.clone(),
            _ => return Err(not_available()),
        })
    }

    /// What a [`Uri`](super::Uri) knows it by.
    pub fn id(&self) -> &str {
        match self {
            Self::Request(Request { id, .. })
            | Self::ToolCall(ToolCall { id, .. })
            | Self::Note(Note { id, .. })
            | Self::Element(Element { id, .. })
            | Self::Lost(Lost { id, .. }) => id,
        }
    }
}

impl Message {
    /// A message with this text, or with no content if that is empty.
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        let content = Some(text.into()).filter(|text| !text.is_empty()).map(Part::Text);
        let content = content.into_iter().collect();
        Self { role, name: None, content, calls: Vec::new(), call_id: None }
    }

    /// Its prose, with a line break between the parts.
    pub fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

fn not_available() -> Error {
    Error::new(ErrorCode::NotAvailable, "the entry has no document in this format")
}

pub(super) fn not_found() -> Error {
    Error::new(ErrorCode::RequestNotFound, "the log has no such entry")
}

/// The editor gives its failures as the text of the document.
pub(super) fn check_for_failure(text: &str) -> Result<()> {
    Err(match text.trim_start_matches('\u{feff}').trim_end() {
        "Request not found" => not_found(),
        "Not available" => not_available(),
        text if text.starts_with("Invalid URI: ") && !text.contains('\n') => {
            Error::new(ErrorCode::InvalidUri, "the editor did not understand the URI")
        }
        text if text.starts_with("Failed to render body: ") => {
            Error::new(ErrorCode::RenderFailed, "the editor could not write the request's body")
        }
        _ => return Ok(()),
    })
}
