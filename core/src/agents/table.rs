use super::Agent;
use super::location::{Os, Root};
use crate::formats::{claude_code::ClaudeCode, codex::Codex, copilot_chat::CopilotChat};

const EDITORS: &str = "{Code,Code - Insiders,Code - Exploration,Code - OSS,VSCodium,\
    VSCodium - Insiders,Positron,Cursor,Windsurf,Trae}/User";

pub(super) static AGENTS: &[Agent] = &[
    Agent {
        id: "copilot-chat",
        name: "GitHub Copilot Chat in VS Code",
        family: &CopilotChat,
        roots: &[
            // Each of these variables moves one installation, so the others still count.
            Root::variable("VSCODE_PORTABLE", "user-data/User"),
            Root::variable("VSCODE_APPDATA", EDITORS),
            Root::config(EDITORS),
            Root::home(
                "{.vscode-server,.vscode-server-insiders,.vscode-remote,.vscodium-server}/data/User",
            ),
            Root::home(".var/app/com.visualstudio.code/config/Code/User").on(Os::Linux),
            Root::home(".var/app/com.vscodium.codium/config/VSCodium/User").on(Os::Linux),
            Root::data("code-server/User"),
        ],
        files: &[
            "workspaceStorage/*/chatSessions/*.{jsonl,json}",
            "globalStorage/{emptyWindowChatSessions,transferredChatSessions}/*.{jsonl,json}",
            "{workspaceStorage/*,globalStorage}/state.vscdb",
            "{workspaceStorage/*,globalStorage}/*.copilot-chat/transcripts/*.jsonl",
        ],
        index_variable: None,
    },
    Agent {
        id: "claude-code",
        name: "Claude Code",
        family: &ClaudeCode,
        roots: &[
            Root::variable("CLAUDE_CONFIG_DIR", ""),
            Root::home("{.claude,.config/claude}").unless("CLAUDE_CONFIG_DIR"),
        ],
        files: &["projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl"],
        index_variable: None,
    },
    Agent {
        id: "codex",
        name: "Codex",
        family: &Codex,
        roots: &[Root::variable("CODEX_HOME", ""), Root::home(".codex").unless("CODEX_HOME")],
        files: &[
            "{sessions,archived_sessions}/**/rollout-*.{jsonl,jsonl.zst,json}",
            "history.jsonl",
        ],
        index_variable: Some("CODEX_SQLITE_HOME"),
    },
];
