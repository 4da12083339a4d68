use super::{Agent, Evidence, Layout, Root};
use crate::formats::pi::Pi;

const LOGS: &[&str] = &["**/*.jsonl"];

// Several descendants obey pi's variables, so these do not hide their own folders.
const AGENT_DIR: Root = Root::variable("PI_CODING_AGENT_DIR", "sessions");
const SESSION_DIR: Root = Root::variable("PI_CODING_AGENT_SESSION_DIR", "");

pub(super) const ROWS: &[Agent] = &[
    Agent {
        id: "pi",
        name: "pi",
        layouts: &[Layout::new(
            &Pi,
            &[
                AGENT_DIR,
                SESSION_DIR,
                Root::home(".pi/agent/sessions").unless("PI_CODING_AGENT_DIR"),
            ],
            LOGS,
        )],
        generations: "versions 1 to 3, and the agent library's 4",
        evidence: Evidence::Program("1.10.0"),
    },
    Agent {
        id: "omp",
        name: "Oh My Pi",
        layouts: &[Layout::new(
            &Pi,
            &[
                AGENT_DIR,
                SESSION_DIR,
                Root::named_in_home("PI_CONFIG_DIR", "{agent,profiles/*/agent}/sessions"),
                Root::home(".omp/{agent,profiles/*/agent}/sessions"),
                Root::data("omp/{sessions,profiles/*/sessions}"),
            ],
            LOGS,
        )],
        generations: "versions 1 to 3, with and without a title line",
        evidence: Evidence::Program("18.2.3"),
    },
    Agent {
        id: "gajae-code",
        name: "gajae-code",
        layouts: &[Layout::new(
            &Pi,
            &[
                Root::variable("GJC_CODING_AGENT_DIR", "sessions"),
                AGENT_DIR.unless("GJC_CODING_AGENT_DIR"),
                Root::named_in_home("GJC_CONFIG_DIR", "agent/sessions"),
                Root::named_in_home("PI_CONFIG_DIR", "agent/sessions").unless("GJC_CONFIG_DIR"),
                Root::home(".gjc/agent/sessions").unless("GJC_CODING_AGENT_DIR"),
                Root::data("gjc/sessions"),
            ],
            LOGS,
        )],
        generations: "versions 1 to 5",
        evidence: Evidence::Descriptions,
    },
    Agent {
        id: "kimchi",
        name: "Kimchi Coding",
        layouts: &[Layout::new(
            &Pi,
            &[
                Root::home(".config/kimchi/harness/sessions"),
                Root::xdg_config("kimchi/harness/sessions"),
                Root::variable("KIMCHI_CODING_AGENT_DIR", "sessions"),
            ],
            LOGS,
        )],
        generations: "pi's version 3",
        evidence: Evidence::Descriptions,
    },
    Agent {
        id: "senpi",
        name: "Senpi",
        layouts: &[Layout::new(
            &Pi,
            &[
                Root::variable("SENPI_CODING_AGENT_DIR", "sessions"),
                Root::variable("SENPI_CODING_AGENT_SESSION_DIR", ""),
                AGENT_DIR.unless("SENPI_CODING_AGENT_DIR"),
                Root::home(".senpi/agent/sessions").unless("SENPI_CODING_AGENT_DIR"),
                Root::project(".senpi/agent/sessions"),
            ],
            LOGS,
        )],
        generations: "pi's versions 1 to 3",
        evidence: Evidence::Descriptions,
    },
    Agent {
        id: "prime-agent",
        name: "prime-agent",
        layouts: &[Layout::new(
            &Pi,
            &[
                Root::variable("PRIME_AGENT_SESSION_DIR", "{,../session-artifacts}"),
                Root::variable("PRIME_AGENT_CODING_AGENT_SESSION_DIR", "{,../session-artifacts}")
                    .unless("PRIME_AGENT_SESSION_DIR"),
                Root::variable("PRIME_AGENT_CODING_AGENT_DIR", "{sessions,session-artifacts}"),
                Root::home(".prime/agent/{sessions,session-artifacts}")
                    .unless("PRIME_AGENT_CODING_AGENT_DIR"),
            ],
            LOGS,
        )],
        generations: "pi's version 3",
        evidence: Evidence::Descriptions,
    },
];
