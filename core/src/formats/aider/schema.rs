use crate::model::{Span, Timestamp};
use serde::Serialize;

/// One thing that aider logged.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Entry {
    /// What it is.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its lines, without the marks that aider puts around them.
    pub text: String,
    /// Its first line in the log, from 1.
    pub line: u64,
    #[serde(skip)]
    pub(super) span: Span,
}

/// What an [`Entry`] is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A run begins.
    #[non_exhaustive]
    Start {
        /// The local time, taken as UTC.
        time: Timestamp,
    },
    /// A prompt or a command.
    Input,
    /// What the model wrote, with its reasoning and its edits.
    Reply,
    /// aider announces itself.
    #[non_exhaustive]
    Version {
        /// Such as `0.86.2`.
        version: String,
    },
    /// The model that answers from here on.
    #[non_exhaustive]
    Model {
        /// Its name.
        name: String,
        /// How it writes edits, such as `diff`.
        edit_format: Option<String>,
    },
    /// The model that turns an architect's plan into edits.
    #[non_exhaustive]
    EditorModel {
        /// Its name.
        name: String,
    },
    /// A file was added to the chat.
    #[non_exhaustive]
    Added {
        /// Relative to the project, as a rule.
        path: String,
    },
    /// The last reply's edits to a file were made.
    #[non_exhaustive]
    Applied {
        /// Relative to the project.
        path: String,
    },
    /// What a reply took. The figures are rounded, and often aider's own estimates.
    #[non_exhaustive]
    Tokens {
        /// The prompt, cached or not.
        sent: Option<u64>,
        /// Written to the cache.
        cache_write: Option<u64>,
        /// Read from the cache.
        cache_hit: Option<u64>,
        /// The reply.
        received: Option<u64>,
        /// Of this reply, in US dollars.
        cost: Option<f64>,
    },
    /// The person pressed Ctrl-C.
    Interrupt,
    /// A request failed.
    Error,
    /// Any other output, or a question with its answer.
    Notice,
}

impl Kind {
    pub(super) fn of_notice(text: &str) -> Self {
        let model = |rest: &str| rest.split(' ').next().unwrap_or_default().to_owned();
        let added = |rest: &str| {
            let (path, end) = rest.split_once(" to the chat")?;
            let is_file =
                matches!(end, "" | "." | " (read-only).") && !path.ends_with(" of output");
            is_file.then(|| Self::Added { path: path.to_owned() })
        };
        let is_error = |name: &str| {
            name.starts_with("litellm.") || matches!(name, "Unexpected error" | "BadRequestError")
        };
        match text.split_once(": ") {
            Some(("Model" | "Models" | "Main model", rest)) if rest.contains(" edit format") => {
                let format = rest.split(" edit format").next().and_then(|it| it.rsplit(' ').next());
                Self::Model { name: model(rest), edit_format: format.map(str::to_owned) }
            }
            Some(("Model", rest)) if !rest.contains(' ') => {
                Self::Model { name: model(rest), edit_format: None }
            }
            Some(("Editor model", rest)) => Self::EditorModel { name: model(rest) },
            Some(("Tokens", rest)) if rest.contains(" sent") => Self::tokens(rest),
            Some((name, _)) if is_error(name) => Self::Error,
            _ if text.contains(" prompt tokens, ")
                && text.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                Self::tokens(text)
            }
            _ if text.starts_with("^C ") => Self::Interrupt,
            _ => (text.strip_prefix("Aider v").map(|it| Self::Version { version: it.to_owned() }))
                .or_else(|| {
                    Some(Self::Applied { path: text.strip_prefix("Applied edit to ")?.to_owned() })
                })
                .or_else(|| added(text.strip_prefix("Added ")?))
                .unwrap_or(Self::Notice),
        }
    }

    fn tokens(text: &str) -> Self {
        let figure = |labels: &[&str]| {
            let (before, _) = labels.iter().find_map(|label| text.split_once(label))?;
            let digits = before.rsplit([' ', '\n']).next()?.replace([',', '$'], "");
            let (digits, scale) = digits.strip_suffix('k').map_or((&*digits, 1.0), |it| (it, 1e3));
            Some(digits.parse::<f64>().ok()? * scale).filter(|number| number.is_finite())
        };
        let count = |labels| figure(labels).map(|number| number.round() as u64);
        Self::Tokens {
            sent: count(&[" sent", " prompt tokens"]),
            cache_write: count(&[" cache write"]),
            cache_hit: count(&[" cache hit", " cached"]),
            received: count(&[" received", " completion tokens"]),
            cost: figure(&[" message", " request", " cost"]),
        }
    }
}
