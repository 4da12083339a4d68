use crate::model::{Error, ErrorCode, Result};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

const SCHEME: &str = "ccreq:";

string_set! {
    /// The documents that there are of an [`Entry`](super::Entry).
    #[derive(Default)]
    pub enum Format {
        /// `.copilotmd`: for reading.
        #[default]
        Markdown = "markdown",
        /// `.json`: the entry's fields.
        Json = "json",
        /// `.request.json`: the [`Body`](super::Body) that was sent to the model.
        RawRequest = "rawrequest",
    }
}

impl Format {
    /// In the order in which the editor tries them.
    const ALL: [Self; 3] = [Self::Markdown, Self::RawRequest, Self::Json];

    /// The end of a URI or a file name, dot included.
    pub const fn suffix(self) -> &'static str {
        match self {
            Self::Markdown => ".copilotmd",
            Self::Json => ".json",
            Self::RawRequest => ".request.json",
        }
    }
}

/// The address of a document: an entry, or the latest, in some format.
///
/// It parses as the editor does, which passes over anything before and after the URI.
///
/// ```
/// use agentscroll::formats::ccreq::{Format, Uri};
///
/// let uri: Uri = "ccreq:4e5f6a7b.request.json".parse()?;
/// assert_eq!(uri, Uri::new("4e5f6a7b", Format::RawRequest)?);
/// assert_eq!(Uri::latest(Format::Markdown).to_string(), "ccreq:latest.copilotmd");
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uri {
    id: Option<String>,
    format: Format,
}

model! {
    /// A URI in a text.
    #[derive(Eq)]
    pub struct Link {
        /// What it leads to.
        pub uri: Uri,
        /// Where it stands, in bytes.
        pub range: Range<usize>,
        /// The same in UTF-16 code units, as the editor counts.
        pub utf16_range: Range<usize>,
    }
}

impl Uri {
    /// The URI of an entry. URIs have no escapes, so this fails with `invalid_uri` for an id that
    /// would not be read back, such as `latest` or one with a space.
    pub fn new(id: impl Into<String>, format: Format) -> Result<Self> {
        let uri = Self { id: Some(id.into()), format };
        let is_sound = Self::parse(&uri.to_string()).is_some_and(|parsed| parsed == uri);
        let refusal = || Error::new(ErrorCode::InvalidUri, "a `ccreq:` URI cannot hold this id");
        is_sound.then_some(uri).ok_or_else(refusal)
    }

    /// The URI of whichever entry came last.
    pub const fn latest(format: Format) -> Self {
        Self { id: None, format }
    }

    /// The entry's id; absent for the latest.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The format of the document.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The URIs in a text, as the editor underlines them.
    ///
    /// ```
    /// use agentscroll::formats::ccreq::Uri;
    ///
    /// let link = Uri::find_all("🏺 (ccreq:ab.json)").next().unwrap();
    /// assert_eq!((link.uri.id(), link.range, link.utf16_range), (Some("ab"), 6..19, 4..17));
    /// ```
    pub fn find_all(text: &str) -> impl Iterator<Item = Link> {
        let (mut counted, mut units) = (0, 0);
        let mut utf16 = move |at: usize| {
            units += text[std::mem::replace(&mut counted, at)..at].encode_utf16().count();
            units
        };
        words(text).filter_map(move |(start, word)| {
            let end = |it: &Format| Some(id_in(word, *it)?.len() + it.suffix().len());
            let range = start..start + SCHEME.len() + Format::ALL.iter().filter_map(end).max()?;
            let uri = Self::parse(&text[range.clone()])?;
            Some(Link { uri, utf16_range: utf16(range.start)..utf16(range.end), range })
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let alias = text.strip_prefix("ccreq:latest");
        let latest = Format::ALL.into_iter().find(|format| Some(format.suffix()) == alias);
        latest.map(Self::latest).or_else(|| {
            Format::ALL.into_iter().find_map(|format| {
                let id = words(text).find_map(|(_, word)| id_in(word, format))?;
                Some(Self { id: Some(id.to_owned()), format })
            })
        })
    }
}

/// Where each scheme stands, and what follows it up to a blank.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // JavaScript's idea of a blank.
    let is_blank = |c: char| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}');
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text[next..].find(SCHEME)?;
        let word = text[start + SCHEME.len()..].split(is_blank).next()?;
        next = start + SCHEME.len() + word.len();
        Some((start, word))
    })
}

fn id_in(word: &str, format: Format) -> Option<&str> {
    word.rsplit_once(format.suffix()).map(|(id, _)| id).filter(|id| !id.is_empty())
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}{}", self.id().unwrap_or("latest"), self.format.suffix())
    }
}

impl FromStr for Uri {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let message = "expected a URI such as ccreq:latest.copilotmd";
        Self::parse(text).ok_or_else(|| Error::new(ErrorCode::InvalidUri, message))
    }
}

as_string!(Uri, { "type": "string", "pattern": "^ccreq:" });
