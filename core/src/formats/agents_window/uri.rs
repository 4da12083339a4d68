//! The addresses of chats, and the folders that they stand for.

use crate::model::{Error, ErrorCode, Result};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha1::{Digest, Sha1};
use std::fmt;
use std::str::FromStr;

const SCHEME: &str = "ahp-chat";
const DEFAULT: &str = "default";
const SUBAGENT: &str = "subagent";

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// An `ahp-chat:` URI, which names one chat of a session.
///
/// Whatever is built prints as a text that parses to the same value. A part that is empty is an
/// `invalid_uri`.
///
/// ```
/// use agentscroll::formats::agents_window::ChatUri;
///
/// let uri = ChatUri::peer("claude:/s1", "c2")?;
/// assert_eq!(uri.to_string(), "ahp-chat://c2/Y2xhdWRlOi9zMQ");
///
/// let uri: ChatUri = "ahp-chat://subagent/Y2xhdWRlOi9zMQ/call%2F7".parse()?;
/// assert_eq!((uri.session(), uri.tool_call_id()), (Some("claude:/s1"), Some("call/7")));
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChatUri(Form);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Form {
    Default { session: String, generation: Option<String> },
    Peer { session: String, id: String },
    Subagent { session: String, call: String },
    Opaque { id: String },
}

fn invalid(why: &str) -> Error {
    Error::new(ErrorCode::InvalidUri, format!("not a chat URI: {why}"))
}

fn part(text: &str) -> Result<String> {
    if text.is_empty() { Err(invalid("a part is empty")) } else { Ok(text.to_owned()) }
}

impl ChatUri {
    /// The main chat of the session with this URI. It has a generation if the session's id was
    /// used before.
    pub fn default_chat(session: &str, generation: Option<&str>) -> Result<Self> {
        let generation = generation.map(part).transpose()?;
        Ok(Self(Form::Default { session: part(session)?, generation }))
    }

    /// Another chat of a session. Its id is kept in lower case, and cannot be `default` or
    /// `subagent`.
    pub fn peer(session: &str, chat_id: &str) -> Result<Self> {
        let id = part(chat_id)?.to_ascii_lowercase();
        if id == DEFAULT || id == SUBAGENT {
            return Err(invalid("this id is reserved"));
        }
        Ok(Self(Form::Peer { session: part(session)?, id }))
    }

    /// The subagent that a tool call has started.
    pub fn subagent(session: &str, tool_call_id: &str) -> Result<Self> {
        Ok(Self(Form::Subagent { session: part(session)?, call: part(tool_call_id)? }))
    }

    /// A chat of the newer form, whose session only the catalog knows.
    pub fn opaque(id: &str) -> Result<Self> {
        Ok(Self(Form::Opaque { id: part(id)? }))
    }

    /// A subagent of the newer form. Its id is a digest of its root chat and its tool call.
    pub fn opaque_subagent(root: &Self, tool_call_id: &str) -> Result<Self> {
        let mut digest = Sha1::digest(format!("{root}\0{}", part(tool_call_id)?));
        digest[6] = digest[6] & 0x0f | 0x50;
        digest[8] = digest[8] & 0x3f | 0x80;
        let hex = |at: usize| format!("{:02x}", digest[at]);
        let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|it| it.map(hex).collect::<String>());
        Self::opaque(&groups.join("-"))
    }

    /// The URI of its session. An opaque chat does not tell.
    pub fn session(&self) -> Option<&str> {
        match &self.0 {
            Form::Default { session, .. }
            | Form::Peer { session, .. }
            | Form::Subagent { session, .. } => Some(session),
            Form::Opaque { .. } => None,
        }
    }

    /// Its id in the session: `default`, `subagent/<tool call id>`, or its own.
    pub fn chat_id(&self) -> String {
        match &self.0 {
            Form::Default { .. } => DEFAULT.to_owned(),
            Form::Subagent { call, .. } => format!("{SUBAGENT}/{call}"),
            Form::Peer { id, .. } | Form::Opaque { id } => id.clone(),
        }
    }

    /// Whether it has the form of a main chat. An opaque chat may be one too.
    pub fn is_default(&self) -> bool {
        matches!(self.0, Form::Default { .. })
    }

    /// What tells a main chat from that of a deleted session with the same id.
    pub fn generation(&self) -> Option<&str> {
        if let Form::Default { generation, .. } = &self.0 { generation.as_deref() } else { None }
    }

    /// The call that started a subagent. An opaque chat does not tell.
    pub fn tool_call_id(&self) -> Option<&str> {
        if let Form::Subagent { call, .. } = &self.0 { Some(call) } else { None }
    }
}

impl fmt::Display for ChatUri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |text| utf8_percent_encode(text, RESERVED);
        let session = URL_SAFE_NO_PAD.encode(self.session().unwrap_or_default());
        match &self.0 {
            Form::Default { generation: None, .. } => write!(f, "{SCHEME}://{DEFAULT}/{session}"),
            Form::Default { generation: Some(it), .. } => {
                write!(f, "{SCHEME}://{DEFAULT}/{session}?generation={}", escaped(it))
            }
            Form::Peer { id, .. } => write!(f, "{SCHEME}://{}/{session}", escaped(id)),
            Form::Subagent { call, .. } => {
                write!(f, "{SCHEME}://{SUBAGENT}/{session}/{}", escaped(call))
            }
            Form::Opaque { id } => write!(f, "{SCHEME}:/{}", escaped(id)),
        }
    }
}

impl FromStr for ChatUri {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Parts { scheme, authority, path, query } = Parts::of(text);
        let path = path.strip_prefix('/').filter(|_| scheme.eq_ignore_ascii_case(SCHEME));
        let path = path.ok_or_else(|| invalid("it must start with `ahp-chat:/`"))?;
        let plain = |text| {
            percent_decode_str(text).decode_utf8().map_err(|_| invalid("an escape is not UTF-8"))
        };
        let session = |text| {
            let bytes = URL_SAFE_NO_PAD.decode(plain(text)?.trim_end_matches('=')).ok();
            let session = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            session.ok_or_else(|| invalid("its session is not text in base64"))
        };
        let Some(authority) = authority else { return Self::opaque(&plain(path)?) };
        match &*plain(authority)?.to_ascii_lowercase() {
            DEFAULT => {
                // VS Code also writes the `=` of a query as an escape.
                let generation = query.split('&').find_map(|pair| {
                    ["generation=", "generation%3D"].iter().find_map(|it| pair.strip_prefix(it))
                });
                Self::default_chat(&session(path)?, generation.map(plain).transpose()?.as_deref())
            }
            SUBAGENT => {
                let (owner, call) = path.split_once('/').unwrap_or((path, ""));
                Self::subagent(&session(owner)?, &plain(call)?)
            }
            id => Self::peer(&session(path)?, id),
        }
    }
}

/// The components of any URI, undecoded.
pub(super) struct Parts<'a> {
    pub scheme: &'a str,
    authority: Option<&'a str>,
    path: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    pub(super) fn of(uri: &'a str) -> Self {
        let (uri, _fragment) = uri.split_once('#').unwrap_or((uri, ""));
        let (uri, query) = uri.split_once('?').unwrap_or((uri, ""));
        let (scheme, path) = uri.split_once(':').unwrap_or(("", uri));
        let split = |rest: &'a str| rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (authority, rest) = path.strip_prefix("//").map(split).unzip();
        Self { scheme, authority, path: rest.unwrap_or(path), query }
    }

    /// The path without its first slash: of a session's URI, the id.
    pub(super) fn id(&self) -> String {
        let path = self.path.strip_prefix('/').unwrap_or(self.path);
        percent_decode_str(path).decode_utf8_lossy().into_owned()
    }
}

/// The name of the folder with the database of a session or a chat.
pub(super) fn storage_key(uri: &str) -> String {
    let chat = uri.parse().ok().filter(ChatUri::is_default);
    let parts = Parts::of(chat.as_ref().and_then(ChatUri::session).unwrap_or(uri));
    let name = match parts.authority.filter(|it| !it.is_empty()) {
        Some(it) => format!("{}-{}", percent_decode_str(it).decode_utf8_lossy(), parts.id()),
        None => parts.id(),
    };
    let plain = |unit: u16| {
        u8::try_from(unit).ok().filter(|it| it.is_ascii_alphanumeric() || b"_.-".contains(it))
    };
    name.encode_utf16().map(|unit| plain(unit).map_or('-', char::from)).collect()
}

/// Whether a folder is named after a chat, and not a session.
pub(super) fn is_key_of_chat(key: &str) -> bool {
    let is_session = |text: &str| {
        let uri = URL_SAFE_NO_PAD.decode(text).ok().and_then(|it| String::from_utf8(it).ok());
        uri.is_some_and(|uri| uri.contains(":/"))
    };
    key.starts_with("subagent-") || key.match_indices('-').any(|(at, _)| is_session(&key[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_named_after_its_uri() {
        for (uri, key, is_chat) in [
            ("claude:/s1", "s1", false),
            ("ahp-chat://default/Y2xhdWRlOi9zMQ?generation=2", "s1", false),
            ("ahp-chat://c-2/Y2xhdWRlOi9zMQ", "c-2-Y2xhdWRlOi9zMQ", true),
            ("ahp-chat://subagent/Y2xhdWRlOi9zMQ/a%2Fb", "subagent-Y2xhdWRlOi9zMQ-a-b", true),
            ("codex:/a b/é🏺", "a-b----", false),
        ] {
            assert_eq!((&*storage_key(uri), is_key_of_chat(key)), (key, is_chat), "{uri}");
        }
    }
}
