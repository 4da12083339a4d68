//! What the properties of damage and of fields do not hold for, and why.

use super::Exception;

pub const LINKS: Exception = (
    "Text in another record or file is reached only through the damaged one.",
    &[
        // Indexes of messages, and of the files or rows that hold them.
        "kiro.kiroagent/workspace-sessions/*b04.json:",
        "cursorDiskKV.value 14: other type",
        "cursorDiskKV.value 2:",
        "store.db blobs.data 12:",
        "agent-host.db chats_v2.provider_data",
        "session.db local_turns.payload",
        // Headers that name what a file belongs to.
        "kiro.kiroagent/a72e*baf93e:",
        ".codewhale/state/subagents.v1.json",
        ".prime/agent/sessions/*.jsonl:",
        "0000c0de0003.jsonl: corrupt first record",
        "0000c0de0003.jsonl: cut",
        // The last entry of a journal, which tells its branches apart.
        ".codewhale/sessions/*d001.json*: cut",
        ".codewhale/sessions/*d001.json*: corrupt record",
        // A log, and the files that add to its records.
        ".grok/*0001/",
    ],
);

pub const ALIKE: Exception = (
    "Without this record, nothing tells this file from other agents' when it is alone.",
    &[
        "e002.jsonl alone",
        "transcripts/c0de0004*.jsonl alone",
        ".hermes/sessions/*.jsonl alone",
        "000000000007.txt alone",
        "task-a41d-zcode.json alone: corrupt first record",
        "task-a41d-zcode.json alone: detection",
        "d001.json alone: detection",
        "amp/threads/* alone: detection",
        "amp/threads/* alone: corrupt record",
        "b04.json alone: cut",
        "kilo-code/*api_conversation_history.json alone",
    ],
);

pub const UNPLACED: Exception = (
    "The damage is reported further off, or not if it lies in what is not read.",
    &[
        "recentProjects.xml: place",
        "c0de0003*.json*: place",
        "amp/threads/*: place",
        ".kiro/sessions/cli/*.json: place",
        "6e3141b0.json*: place of a cut",
        "logs.json alone: place",
        ".hermes/sessions/*.json: place of a cut",
        "hatSessions/*.jsonl*: place",
        "2kiln5c1e.xml*: place",
        "history-session-state*: place",
    ],
);
