use super::{Agent, Evidence, Layout, Root};
use crate::formats::cursor::Cursor;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "cursor",
    name: "Cursor",
    layouts: &[Layout::new(
        &Cursor,
        // The variables move only a part of what `.cursor` holds, so it is searched in any case.
        &[
            Root::config("Cursor/User"),
            Root::home(".cursor"),
            Root::xdg_config("cursor"),
            Root::variable("CURSOR_CONFIG_DIR", ""),
            Root::variable("CURSOR_DATA_DIR", ""),
        ],
        &[
            "{workspaceStorage/*,globalStorage}/state.vscdb",
            "{chats/*,acp-sessions,projects/*/sdk-agent-store/*/agents}/*/store.db",
            "projects/*/agent-transcripts/{*,*/*,*/subagents/*}.{jsonl,json,txt}",
        ],
    )],
    generations: "the editor's chat panel and composers, the command line's `store.db`, \
        transcripts in three forms",
    evidence: Evidence::PublicFiles,
}];
