use super::{Agent, Evidence, Layout, Root};
use crate::formats::atif::Atif;
use crate::formats::ccreq::Ccreq;
use crate::formats::copilot_chat::CopilotChat;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "copilot-chat",
    name: "GitHub Copilot Chat in VS Code",
    layouts: &[
        Layout::new(
            &CopilotChat,
            &[Root::editors("")],
            &[
                "workspaceStorage/*/chatSessions/*.{jsonl,json}",
                "globalStorage/{emptyWindowChatSessions,transferredChatSessions}/*.{jsonl,json}",
                "{workspaceStorage/*,globalStorage}/state.vscdb",
                "{workspaceStorage/*,globalStorage}/*.copilot-chat/transcripts/*.jsonl",
            ],
        ),
        // Exports, which are known by their content wherever they lie.
        Layout::new(&Ccreq, &[], &[]),
        Layout::new(&Atif, &[], &[]),
    ],
    generations: "flat files of versions 1 to 3, exports, the mutation log, `state.vscdb` rows, \
        transcripts, the request log, ATIF",
    evidence: Evidence::Program("VS Code 1.114.0"),
}];
