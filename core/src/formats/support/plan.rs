//! What a host says of its sessions. A host runs other agents, and leaves the conversations in
//! their transcripts.

use super::{Context, Diagnostics};
use crate::model::{Chat, Message, Result, Session, Timestamp};

/// How transcripts make one session.
pub(crate) struct Plan {
    /// What the host knows, without chats.
    pub header: Session,
    pub has_workspace: bool,
    /// The host did not start it, but came upon its transcript.
    pub is_foreign: bool,
    /// In order, the main chat first. Never empty.
    pub members: Vec<PlannedChat>,
    /// By the vendor's id of the call that started the subagent.
    pub subagent_titles: Vec<(String, String)>,
    /// When the turns began that only the host has.
    pub activity: Vec<Timestamp>,
}

/// The ids under which a transcript may know a turn: those of any message in it.
pub(crate) type TurnIds = Vec<String>;

/// One chat of a plan.
pub(crate) struct PlannedChat {
    /// Its id need not be unique yet, and its parent has only the selection.
    pub chat: Chat,
    /// The key of the session that holds its messages. Absent before it has begun.
    pub transcript: Option<String>,
    /// The member that it branched off, and the turn in that one.
    pub parent: Option<(usize, TurnIds)>,
    /// The last turn of its own transcript that is a copy.
    pub copied_through: TurnIds,
    /// Whether [`Overlay::turns`] has any to give or to report.
    pub has_turns: bool,
    pub overlay: Box<dyn Overlay>,
}

/// A turn that the agent never saw.
pub(crate) struct HostTurn {
    /// The turn that it follows. Absent if it comes first.
    pub after: Option<TurnIds>,
    /// With all their parts, and with ids that no transcript has.
    pub messages: Vec<Message>,
}

/// Changes a message of a transcript, whose ids are still the transcript's.
pub(crate) type Amend<'a> =
    Box<dyn FnMut(&mut Message, &mut Diagnostics) -> Result<()> + Send + 'a>;

/// What a host adds to one transcript. It is loaded only while that is read.
pub(crate) trait Overlay: Send + Sync {
    /// In order.
    fn turns(&self, cx: &Context, diagnostics: &mut Diagnostics) -> Result<Vec<HostTurn>>;

    /// Whether a prompt is the first of a side chat.
    fn opens_side_chat(&self, prompt: &str) -> bool;

    fn amend<'a>(&'a self, cx: &'a Context) -> Amend<'a>;
}
