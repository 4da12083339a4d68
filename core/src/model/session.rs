use super::{Diagnostic, Message, Timestamp, Tokens, lossy_path};
use std::path::PathBuf;

string_set! {
    /// How much of each message to read. What is not wanted is skipped, not decoded.
    ///
    /// Every level gives the same messages, counts and usage; only parts and refs differ.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Detail {
        /// Messages without parts.
        Summary = "summary",
        /// Adds text, reasoning and tool calls.
        Text = "text",
        /// Every part.
        #[default]
        Full = "full",
    }
}

string_set! {
    /// What a [`Chat`] is to its session.
    pub enum ChatKind {
        /// The conversation with the person.
        Main = "main",
        /// Work that an agent handed to another.
        Subagent = "subagent",
        /// A branch that the agent keeps inside the session.
        Fork = "fork",
        /// An errand of the client, such as a warm-up, or a question on the side.
        Side = "side",
        /// A conversation of equal rank.
        Peer = "peer",
    } else Unknown
}

model! {
    /// One conversation, with its subagents.
    pub struct Session {
        /// The version of this model: 1.
        pub schema_version: u32,
        /// `agent:id`.
        pub key: String,
        /// The agent's id, such as `claude-code`.
        pub agent: String,
        /// The agent's id for the session.
        pub id: String,
        /// The kind of file it was read from, such as `copilot-chat-log`.
        pub format: String,
        /// The level it was read at.
        pub detail: Detail,
        /// The stored title, else the first line of the first prompt.
        pub title: Option<String>,
        /// The repository where the store names one, else `cwd`.
        pub project: Option<String>,
        /// The working directory.
        pub cwd: Option<String>,
        /// The workspace's folders.
        pub folders: Vec<String>,
        /// The state of the repository.
        pub git: Option<Git>,
        /// The program that hosted the agent.
        pub client: Option<String>,
        /// The agent's version.
        pub agent_version: Option<String>,
        /// Whether a person drove it, and not a script.
        pub interactive: Option<bool>,
        /// Whether the person has put it away.
        pub archived: Option<bool>,
        /// When it began.
        pub created_at: Option<Timestamp>,
        /// Its last activity.
        pub updated_at: Option<Timestamp>,
        /// The files that hold it, the main one first.
        pub sources: Vec<SourceFile>,
        /// The session it was forked or resumed from.
        pub forked_from: Option<Fork>,
        /// How much it holds, at any detail level.
        pub counts: Counts,
        /// The sum over all messages that are not inherited, subagents included.
        pub usage: Option<Tokens>,
        /// The chats. The first is the main chat, even when that is empty.
        pub chats: Vec<Chat>,
        /// What was odd in its sources.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// The size of a session.
    #[derive(Copy, Default, Eq)]
    pub struct Counts {
        /// What the person typed in the main chat, without superseded and inherited messages.
        pub prompts: u64,
        /// The messages of all chats, without inherited ones.
        pub messages: u64,
    }

    /// The state of a repository.
    #[derive(Default, Eq)]
    pub struct Git {
        /// The branch.
        pub branch: Option<String>,
        /// The commit.
        pub commit: Option<String>,
        /// The remote's address.
        pub remote: Option<String>,
    }

    /// A file that holds a session or a piece of it.
    #[derive(Eq)]
    pub struct SourceFile {
        /// Its absolute path.
        #[serde(serialize_with = "lossy_path::one")]
        pub path: PathBuf,
        /// Its size in bytes.
        pub size: u64,
    }

    /// Where a session branched off.
    #[derive(Default, Eq)]
    pub struct Fork {
        /// The key of the other session.
        pub key: Option<String>,
        /// The vendor's id of the last record copied from it.
        pub message_id: Option<String>,
    }

    /// One thread of messages.
    pub struct Chat {
        /// Unique in the session. The main chat's is `main`.
        pub id: String,
        /// What it is to the session.
        pub kind: ChatKind,
        /// What it is about.
        pub title: Option<String>,
        /// The name or type of the subagent.
        pub agent_name: Option<String>,
        /// What started it.
        pub parent: Option<ChatParent>,
        /// The messages, in order.
        pub messages: Vec<Message>,
    }

    /// Where a chat was started from.
    #[derive(Default, Eq)]
    pub struct ChatParent {
        /// The chat.
        pub chat_id: String,
        /// The message in it.
        pub message_id: Option<String>,
        /// The tool call in that message.
        pub tool_call_id: Option<String>,
        /// The text that the person had selected.
        pub selection: Option<String>,
    }
}

impl Session {
    pub(crate) fn key_of(agent: &str, id: &str) -> String {
        format!("{agent}:{id}")
    }

    pub(crate) fn new(agent: &str, id: &str, format: &str, detail: Detail) -> Self {
        Self {
            schema_version: 1,
            key: Self::key_of(agent, id),
            agent: agent.to_owned(),
            id: id.to_owned(),
            format: format.to_owned(),
            detail,
            title: None,
            project: None,
            cwd: None,
            folders: Vec::new(),
            git: None,
            client: None,
            agent_version: None,
            interactive: None,
            archived: None,
            created_at: None,
            updated_at: None,
            sources: Vec::new(),
            forked_from: None,
            counts: Counts::default(),
            usage: None,
            chats: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// The messages of the main chat.
    pub fn messages(&self) -> &[Message] {
        self.chats.first().map_or(&[], |chat| &chat.messages)
    }
}

impl Git {
    /// Absent when nothing is known. Agents write an empty string outside a repository.
    pub(crate) fn known<S: AsRef<str>>(
        branch: Option<S>,
        commit: Option<S>,
        remote: Option<S>,
    ) -> Option<Self> {
        let [branch, commit, remote] = [branch, commit, remote]
            .map(|text| text.map(|text| text.as_ref().to_owned()).filter(|text| !text.is_empty()));
        let remote = remote.map(|url| without_login(&url).unwrap_or(url));
        Some(Self { branch, commit, remote }).filter(|git| *git != Self::default())
    }
}

/// The user name in a web address may itself be a token.
fn without_login(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"))?;
    let login = rest.split('/').next()?.rfind('@')?;
    Some(format!("{scheme}://{}", &rest[login + 1..]))
}

impl Fork {
    /// From the agent's session with this id, at a place that is not known.
    pub(crate) fn of(agent: &str, id: &str) -> Self {
        Self { key: Some(Session::key_of(agent, id)), message_id: None }
    }
}

impl Chat {
    pub(crate) fn new(kind: ChatKind, id: impl Into<String>) -> Self {
        let id = id.into();
        Self { id, kind, title: None, agent_name: None, parent: None, messages: Vec::new() }
    }
}
