//! The editor's own value types.

use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::support::paths;

record! {
    /// A URI as components. `path` is decoded.
    pub struct Uri {
        scheme: Str<'a>,
        authority: Str<'a>,
        path: Str<'a>,
        query: Str<'a>,
        fragment: Str<'a>,
    }

    /// A stretch of a file.
    pub struct Location {
        uri: Resource<'a>,
        range: Range<'a>,
    }

    /// Lines and columns, from 1.
    pub struct Range {
        start_line_number: u64 = "startLineNumber",
        start_column: u64 = "startColumn",
        end_line_number: u64 = "endLineNumber",
        end_column: u64 = "endColumn",
    }

    /// A symbol of a program.
    pub struct Symbol {
        name: Str<'a>,
        kind: i64,
        container_name: Str<'a> = "containerName",
        location: Location<'a>,
    }

    /// Markdown and the means to show it.
    pub struct Markdown {
        value: Text<'a>,
        /// A boolean, or the commands that are allowed.
        is_trusted: Json<'a> = "isTrusted",
        support_theme_icons: bool = "supportThemeIcons",
        support_html: bool = "supportHtml",
        base_uri: Uri<'a> = "baseUri",
        uris: Map<'a, Uri<'a>>,
    }
}

either! {
    /// Something that has an address.
    pub enum Resource("a URI, a location or a symbol") {
        /// A symbol.
        Symbol(Symbol<'a>) if "location",
        /// A stretch of a file.
        Location(Location<'a>) if "uri",
        /// A URI as components.
        Uri(Uri<'a>),
        /// A URI in its encoded form.
        Encoded(Text<'a>),
    }

    /// Words for the interface.
    pub enum Label("a string or Markdown") {
        /// Plain text.
        Plain(Text<'a>),
        /// Markdown.
        Markdown(Markdown<'a>),
    }

    /// Text that may come in pieces.
    pub enum Pieces("a string or an array of strings") {
        /// All of it.
        Whole(Text<'a>),
        /// The pieces.
        Split(List<'a, Text<'a>>),
    }
}

impl Uri<'_> {
    /// The path in the style of the machine that wrote it, or the URI if it names no file.
    pub fn to_path(self) -> Option<String> {
        let [scheme, authority] = [self.scheme(), self.authority()].map(Option::unwrap_or_default);
        Some(paths::from_components(
            &scheme,
            &authority,
            &self.path().or_else(|| (!authority.is_empty()).then_some("".into()))?,
        ))
    }
}

impl Resource<'_> {
    /// See [`Uri::to_path`].
    pub fn to_path(self) -> Option<String> {
        match self {
            Self::Symbol(symbol) => symbol.location()?.uri()?.to_path(),
            Self::Location(location) => location.uri()?.to_path(),
            Self::Uri(uri) => uri.to_path(),
            Self::Encoded(uri) => Some(paths::from_uri(&uri.get())),
        }
    }
}

impl<'a> Label<'a> {
    /// The text, in either form.
    pub fn text(self) -> Option<Text<'a>> {
        match self {
            Self::Plain(text) => Some(text),
            Self::Markdown(markdown) => markdown.value(),
        }
    }
}

impl<'a> Pieces<'a> {
    /// The pieces, in order.
    pub fn iter(self) -> impl Iterator<Item = Text<'a>> {
        let (whole, split) = match self {
            Self::Whole(text) => (Some(text), None),
            Self::Split(list) => (None, Some(list)),
        };
        whole.into_iter().chain(List::each(split))
    }
}
