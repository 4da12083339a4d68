use super::{Detail, Part, Ref, Timestamp, Usage};

string_set! {
    /// Who a [`Message`] is from.
    pub enum Role {
        /// The person, the client speaking in their place, or a parent agent giving a task.
        User = "user",
        /// The model.
        Assistant = "assistant",
        /// A tool, answering a call.
        Tool = "tool",
        /// The client: instructions, notices, compaction.
        System = "system",
    } else Unknown
}

string_set! {
    /// How a response ended.
    pub enum MessageStatus {
        /// It ran to its end.
        Complete = "complete",
        /// The person stopped it.
        Cancelled = "cancelled",
        /// It failed; [`Message::error`] may say why.
        Error = "error",
        /// It was still running when the store was written.
        InProgress = "in_progress",
    } else Unknown
}

model! {
    /// One message of a chat.
    pub struct Message {
        /// Unique in the session, and the same in every read.
        pub id: String,
        /// The vendor's id, which may repeat.
        pub native_id: Option<String>,
        /// The vendor's key for the model call or record. Copies in other files have the same.
        pub origin_key: Option<String>,
        /// The message this one follows, where the store keeps a tree.
        pub parent_id: Option<String>,
        /// Who it is from.
        pub role: Role,
        /// When it was written.
        pub timestamp: Option<Timestamp>,
        /// How long the response, or the turn it ends, took.
        pub duration_ms: Option<u64>,
        /// How long it took until the first token came.
        pub first_token_ms: Option<u64>,
        /// The model that answered.
        pub model: Option<String>,
        /// The most tokens that the model was allowed to be sent.
        pub max_input_tokens: Option<u64>,
        /// The most tokens that it was allowed to answer with.
        pub max_output_tokens: Option<u64>,
        /// How the response ended.
        pub status: Option<MessageStatus>,
        /// The client's words for the failure.
        pub error: Option<String>,
        /// Rewound, retried or edited away. Its usage still counts.
        pub superseded: bool,
        /// Copied from the session or chat this one was forked from. Its usage does not count again.
        pub inherited: bool,
        /// The model calls paid for.
        pub usage: Vec<Usage>,
        /// The content, as far as the detail level asks for it.
        #[serde(deserialize_with = "super::part::of_any_version")]
        pub parts: Vec<Part>,
        /// The records it was made from, for `raw`. Empty at the `summary` level.
        pub refs: Vec<Ref>,
    }
}

impl Message {
    pub(crate) fn new(role: Role, id: impl Into<String>, timestamp: Option<Timestamp>) -> Self {
        Self {
            id: id.into(),
            native_id: None,
            origin_key: None,
            parent_id: None,
            role,
            timestamp,
            duration_ms: None,
            first_token_ms: None,
            model: None,
            max_input_tokens: None,
            max_output_tokens: None,
            status: None,
            error: None,
            superseded: false,
            inherited: false,
            usage: Vec::new(),
            parts: Vec::new(),
            refs: Vec::new(),
        }
    }

    /// Drops what a level does not have.
    pub(crate) fn reduce_to(&mut self, detail: Detail) {
        match detail {
            Detail::Summary => (self.parts, self.refs) = (Vec::new(), Vec::new()),
            Detail::Text => self.parts.retain(|part| {
                matches!(part, Part::Text { .. } | Part::Reasoning { .. } | Part::ToolCall(_))
            }),
            Detail::Full => {}
        }
    }

    /// The `text` parts, with a line break between them.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n")
    }

    /// Whether it is part of the conversation as it stands: neither superseded nor inherited.
    pub fn is_live(&self) -> bool {
        !self.superseded && !self.inherited
    }
}
