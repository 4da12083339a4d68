use crate::container::json::{Json, Str, Text};
use crate::formats::pi;
use crate::model::Timestamp;

tagged! {
    /// One line of a transcript, or one row of `transcript_events`.
    pub enum Record("record") by "type" {
        /// What OpenClaw shares with pi.
        Pi(pi::Record<'a>) = "session" | "message" | "custom_message" | "custom" | "compaction"
            | "branch_summary" | "session_info" | "model_change" | "thinking_level_change"
            | "label" | "usage" | "context_edit",
        Leaf(Leaf<'a>) = "leaf",
        Reset(Reset<'a>) = "reset",
    }

    /// One line of a cold archive.
    pub enum ColdRecord("archive record") by "kind" {
        Header(ColdHeader<'a>) = "header",
        Event(ColdEvent<'a>) = "event",
        /// A row of a table that is derived from the events.
        Derived(Json<'a>) = "identity" | "active" | "index" | "fts",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)) && record.json().has("timestamp"));
native!(ColdRecord, known: |record| !matches!(record, ColdRecord::Unknown(_)));
native!(SessionEntry, known: |entry| entry.json().has("sessionId"));

record! {
    /// What every entry of the tree may have.
    pub struct Entry extends entry: pi::Entry<'a> {
        /// `side` if it does not continue the visible conversation.
        append_mode: Str<'a> = "appendMode",
    }

    /// Moves the end of the visible conversation.
    pub struct Leaf extends entry: Entry<'a> {
        target_id: Str<'a> = "targetId",
        /// The parent that the next entry will name, if that is not the target.
        append_parent_id: Str<'a> = "appendParentId",
    }

    /// The model no longer sees what came before.
    pub struct Reset extends entry: Entry<'a> {
        /// `new`, `reset`, `idle`, `daily` or `cron-stale`.
        reason: Str<'a>,
        first_kept_entry_id: Str<'a> = "firstKeptEntryId",
    }

    /// Opens a cold archive.
    pub struct ColdHeader {
        version: u64,
        session_id: Str<'a> = "sessionId",
        generation: Str<'a>,
    }

    /// An archived event.
    pub struct ColdEvent {
        row: EventRow<'a>,
    }

    /// What was a row of `transcript_events`.
    pub struct EventRow {
        seq: i64,
        /// A [`Record`].
        event_json: Text<'a>,
        created_at: Timestamp,
    }

    /// A conversation: a value of `sessions.json`, or `entry_json` of `session_nodes`.
    pub struct SessionEntry {
        /// Its current transcript.
        session_id: Str<'a> = "sessionId",
        session_file: Str<'a> = "sessionFile",
        previous_session_id: Str<'a> = "previousSessionId",
        updated_at: Timestamp = "updatedAt",
        archived_at: Timestamp = "archivedAt",
        label: Str<'a>,
        display_name: Str<'a> = "displayName",
        chat_type: Str<'a> = "chatType",
        channel: Str<'a>,
        last_channel: Str<'a> = "lastChannel",
        model: Str<'a>,
        model_provider: Str<'a> = "modelProvider",
        thinking_level: Str<'a> = "thinkingLevel",
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        total_tokens: u64 = "totalTokens",
        context_tokens: u64 = "contextTokens",
        compaction_count: u64 = "compactionCount",
        /// The key of the conversation whose subagent this is.
        spawned_by: Str<'a> = "spawnedBy",
        spawn_depth: u64 = "spawnDepth",
        spawned_cwd: Str<'a> = "spawnedCwd",
        parent_session_key: Str<'a> = "parentSessionKey",
        parent_session_id: Str<'a> = "parentSessionId",
        fork_source: ForkSource<'a> = "forkSource",
        worktree: Worktree<'a>,
    }

    /// Where a fork was taken.
    pub struct ForkSource {
        session_key: Str<'a> = "sessionKey",
        session_id: Str<'a> = "sessionId",
        entry_id: Str<'a> = "entryId",
    }

    /// The Git worktree that OpenClaw made for a conversation.
    pub struct Worktree {
        id: Str<'a>,
        branch: Str<'a>,
        repo_root: Str<'a> = "repoRoot",
    }
}
