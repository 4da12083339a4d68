use super::{Agent, Evidence, Layout, Root};
use crate::formats::codex::Codex;
use crate::formats::trae_ide::TraeIde;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "trae",
    name: "TRAE",
    layouts: &[
        Layout::new(
            &Codex,
            &[
                Root::variable("TRAECLI_HOME", ""),
                Root::variable("TRAE_HOME", "cli").unless("TRAECLI_HOME"),
                Root::home(".trae/cli").unless("TRAECLI_HOME TRAE_HOME"),
            ],
            &["{sessions,archived_sessions}/**/rollout-*.{jsonl,jsonl.zst}", "history.jsonl"],
        ),
        Layout::new(
            &TraeIde,
            &[Root::config("{Trae,Trae CN}")],
            &[
                "User/{workspaceStorage/*,globalStorage}/state.vscdb",
                "ModularData/ai-agent/database.db",
            ],
        ),
    ],
    generations: "rollouts of CLI 0.200 to 0.208, the older editor's `state.vscdb` row",
    evidence: Evidence::PublicFiles,
}];
