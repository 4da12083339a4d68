//! Homes in which each of many prompts names a parent, in every format that has such links. The
//! tests of reliability and the benchmark of growth share them.
//!
//! In a template, `$I` is the prompt's id, `$P` its parent's, `$J` that as JSON or null, and `$S`
//! as SQL. `$N` and `$M` are their numbers. `$,` is a comma except the first time in a file. What
//! stands in `«»` is left out where there is no parent, and what stands in `‹›` where there is one.

use std::collections::BTreeMap;
use std::path::Path;

pub struct Store {
    pub name: &'static str,
    pub agent: &'static str,
    /// Whether the links join sessions, and not the messages of one.
    pub joins_sessions: bool,
    /// A path, how the file starts, what each prompt adds, and how it ends.
    files: &'static [[&'static str; 4]],
}

fn id(number: usize) -> String {
    format!("0a0a0a0a-0000-4000-8000-{number:012}")
}

fn fill(template: &str, number: usize, parent: Option<usize>) -> String {
    let (kept, left_out) = (['«', '»'], ['‹', '›']);
    let (kept, left_out) = if parent.is_some() { (kept, left_out) } else { (left_out, kept) };
    let pieces = template.split(left_out).step_by(2).flat_map(|it| it.split(kept));
    let quoted = |quote| parent.map_or("null".to_owned(), |it| format!("{quote}{}{quote}", id(it)));
    let values = [
        ("$I", id(number)),
        ("$P", parent.map(id).unwrap_or_default()),
        ("$J", quoted('"')),
        ("$S", quoted('\'')),
        ("$N", number.to_string()),
        ("$M", parent.map_or("null".to_owned(), |it| it.to_string())),
    ];
    values.iter().fold(pieces.collect(), |text: String, (name, value)| text.replace(name, value))
}

impl Store {
    /// Writes a prompt `Fire N` for each of `parents`.
    pub fn write(&self, home: &Path, parents: &[Option<usize>]) {
        let mut files = BTreeMap::new();
        for [path, start, each, end] in self.files {
            for (number, &parent) in parents.iter().enumerate() {
                let path = fill(path, number, parent);
                let comma = if files.contains_key(&path) { "," } else { "" };
                let new = || (fill(start, number, parent), end);
                let text = &mut files.entry(path).or_insert_with(new).0;
                *text += &(fill(each, number, parent).replace("$,", comma) + "\n");
            }
        }
        for (name, (text, end)) in files.iter().filter(|(name, _)| !name.is_empty()) {
            let path = home.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            if name.ends_with("db") || name.ends_with(".sqlite") {
                let sql = format!("PRAGMA synchronous = OFF; BEGIN; {text} {end} COMMIT");
                let database = rusqlite::Connection::open(path).unwrap();
                // SQLite copies the rest of a batch for each of its statements.
                sql.split_inclusive(";\n").for_each(|it| database.execute_batch(it).unwrap());
            } else {
                std::fs::write(path, [text, **end].concat()).unwrap();
            }
        }
    }
}

const fn messages(name: &'static str, files: &'static [[&'static str; 4]]) -> Store {
    Store { name, agent: name, joins_sessions: false, files }
}

const fn sessions(name: &'static str, files: &'static [[&'static str; 4]]) -> Store {
    Store { joins_sessions: true, ..messages(name, files) }
}

const PI_START: &str = "{\"type\":\"session\",\"version\":3,\"id\":\"$I\",\"timestamp\":\"2026-03-02T09:00:00Z\",\"cwd\":\"/w\"}\n";
const PI_ENTRY: &str = r#"{"type":"message","id":"$I","parentId":$J,"timestamp":"2026-03-02T09:00:00Z","message":{"role":"user","content":[{"type":"text","text":"Fire $N"}]}}"#;
const OPENCODE: &str = "CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, task_type, directory, time_created);
    CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created, data);
    CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, data);
    CREATE INDEX a ON message (session_id); CREATE INDEX b ON part (session_id); CREATE INDEX c ON part (message_id);";
const OPENCODE_ROWS: &str = r#"INSERT INTO session VALUES ('$I', $S, NULL, '/w', $N);
    INSERT INTO message VALUES ('m$I', '$I', $N, '{"role":"user","time":{"created":1773133200010}}');
    INSERT INTO part VALUES ('p$I', 'm$I', '$I', '{"type":"text","text":"Fire $N"}');"#;

#[rustfmt::skip]
pub const STORES: &[Store] = &[
    messages("claude-code", &[[".claude/projects/-w/0c0c0c0c-0000-4000-8000-000000000000.jsonl", "",
        r#"{"type":"user","uuid":"$I","parentUuid":$J,"sessionId":"s","timestamp":"2026-03-02T09:00:00Z","message":{"role":"user","content":"Fire $N"}}"#, ""]]),
    messages("pi", &[[".pi/agent/sessions/--w--/2026-03-02T09-00-00-000Z_s.jsonl", PI_START, PI_ENTRY, ""]]),
    messages("openclaw", &[[".openclaw/agents/main/sessions/s.jsonl", PI_START, PI_ENTRY, ""]]),
    messages("command-code", &[[".commandcode/projects/w/s.jsonl", PI_START, PI_ENTRY, ""]]),
    messages("qwen", &[[".qwen/projects/-w/chats/s.jsonl", "",
        r#"{"type":"user","uuid":"$I","parentUuid":$J,"sessionId":"s","message":{"role":"user","parts":[{"text":"Fire $N"}]}}"#, ""]]),
    messages("codebuddy", &[[".codebuddy/projects/w/s.jsonl", "",
        r#"{"type":"message","id":"$I","parentId":$J,"sessionId":"s","role":"user","content":[{"type":"input_text","text":"Fire $N"}]}"#, ""]]),
    messages("reasonix", &[[".reasonix/sessions/s.events.jsonl", "",
        r#"{"type":"message","id":"$I","parent":$J,"head":"main","msgs":[{"role":"user","content":"Fire $N"}]}"#, ""]]),
    messages("codewhale", &[[".codewhale/sessions/s.json", r#"{"metadata":{"id":"s"},"messages":[],"journal":{"entries":["#,
        r#"$,{"id":"$I","parent_id":$J,"kind":"user","text":"Fire $N"}"#, "]}}"]]),
    messages("devin", &[[".local/share/devin/cli/sessions.db",
        "CREATE TABLE sessions (id, working_directory, main_chain_id); INSERT INTO sessions VALUES ('s', '/w', NULL);
        CREATE TABLE message_nodes (row_id INTEGER PRIMARY KEY, session_id, node_id, parent_node_id, chat_message, UNIQUE (session_id, node_id));",
        r#"INSERT INTO message_nodes VALUES (NULL, 's', $N, $M, '{"message_id":"$I","role":"user","content":"Fire $N","metadata":{"is_user_input":true}}');"#, ""]]),
    // Its links join the subagents of one request.
    Store { agent: "copilot-chat", ..messages("copilot-subagents", &[[".config/Code/User/workspaceStorage/w/chatSessions/s.json",
        r#"{"version":3,"sessionId":"s","requests":[{"message":"Go","response":["#,
        r#"$,{"kind":"toolInvocationSerialized","toolCallId":"$I","toolId":"runSubagent","subAgentInvocationId":$J,"toolSpecificData":{"kind":"subagent","prompt":"Fire $N"}}"#, "]}]}"]]) },
    sessions("kimchi", &[
        [".config/kimchi/harness/sessions/--w--/2026-03-02T09-00-00-000Z_$I.jsonl",
        "{\"type\":\"session\",\"version\":3,\"id\":\"$I\",\"cwd\":\"/w\"«,\"parentSession\":\"/2026-03-02T09-00-00-000Z_$P.jsonl\"»}\n",
        r#"{"type":"message","id":"$I","parentId":null,"message":{"role":"user","content":[{"type":"text","text":"Fire $N"}]}}"#, ""],
        ["«.config/kimchi/harness/sessions/--w--/2026-03-02T09-00-00-000Z_$P.jsonl»", "",
        r#"{"type":"custom","id":"c$I","parentId":"$P","customType":"subagents:record","data":{"sessionFile":"/2026-03-02T09-00-00-000Z_$I.jsonl"}}"#, ""]]),
    sessions("gemini", &[[".gemini/tmp/w/chats/«$P/»‹session-›$I.jsonl", "",
        r#"{"sessionId":"$I","projectHash":"w","startTime":"2026-03-02T09:00:00Z"«,"kind":"subagent"»}
{"id":"$I","timestamp":"2026-03-02T09:00:00Z","type":"user","content":[{"text":"Fire $N"}]}"#, ""]]),
    sessions("kimi", &[
        [".kimi-code/sessions/w/«s»‹$I›/agents/«$I»‹main›/wire.jsonl", "",
        r#"{"type":"metadata","protocol_version":"1.5","created_at":1772442000000}
{"type":"context.append_message","message":{"role":"user","content":[{"type":"text","text":"Fire $N"}],"origin":{"kind":"user"}},"time":1772442011000}"#, ""],
        ["«.kimi-code/sessions/w/s/state.json»", r#"{"agents":{"#, r#"$,"$I":{"type":"sub","parentAgentId":"$P"}"#, "}}"]]),
    // Each chat is a fork of its parent. The URIs end in `copilotcli:/s`, in base64.
    Store { agent: "copilot-cli", ..sessions("agents-window", &[
        ["«.config/Code/User/globalStorage/agent-host.db»",
        "CREATE TABLE sessions_v2 (session_uri, provider); INSERT INTO sessions_v2 VALUES ('copilotcli:/s', 'copilotcli');
        CREATE TABLE session_chat_catalogs (session_uri, authority_version); INSERT INTO session_chat_catalogs VALUES ('copilotcli:/s', 2);
        CREATE TABLE chats_v2 (chat_uri, owner_session_uri, chat_order, provider_data, origin);",
        r#"INSERT INTO chats_v2 VALUES ('ahp-chat://$I/Y29waWxvdGNsaTovcw', 'copilotcli:/s', $N, '{"sdkSessionId":"$I"}',
        '{"kind":"fork","chat":"ahp-chat://$P/Y29waWxvdGNsaTovcw","turnId":"m$P"}');"#, ""],
        [".copilot/session-state/$I/events.jsonl", "",
        r#"{"type":"session.start","data":{"sessionId":"$I","version":1,"producer":"copilot-agent"},"id":"s$I","timestamp":"2026-03-02T09:00:00Z"}
{"type":"user.message","data":{"content":"Fire $N"},"id":"m$I","timestamp":"2026-03-02T09:00:01Z"}"#, ""]]) },
    sessions("codex", &[[".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-$I.jsonl", "",
        r#"{"timestamp":"2026-03-02T09:00:00Z","type":"session_meta","payload":{"id":"$I","cwd":"/w"«,"parent_thread_id":"$P"»}}
{"timestamp":"2026-03-02T09:00:01Z","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"Fire $N"}]}}"#, ""]]),
    sessions("deepseek", &[[".dsh/sessions/--w--/$I/session.v4.jsonl", "",
        r#"{"type":"session","version":4,"id":"$I","createdAt":1773133210200«,"parentSession":"$P","origin":"subagent"»}
{"type":"user/message","seq":1,"time":1773133212200,"data":{"id":"m$I","role":"user","content":[{"type":"text","text":"Fire $N"}],"source":{"kind":"user"}},"surfaceOp":"append"}"#, ""]]),
    sessions("amp", &[[".local/share/amp/threads/T-$I.json", "",
        r#"{"v":1,"id":"T-$I","created":1772442000000«,"mainThreadID":"T-$P"»,"messages":[{"role":"user","messageId":0,"content":[{"type":"text","text":"Fire $N"}]}]}"#, ""]]),
    sessions("roo", &[
        [".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/$I/history_item.json", "", r#"{"id":"$I","parentTaskId":$J}"#, ""],
        [".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/$I/api_conversation_history.json", "",
        r#"[{"role":"user","content":[{"type":"text","text":"<task>\nFire $N\n</task>"}]}]"#, ""]]),
    sessions("kiro", &[
        [".kiro/sessions/cli/$I.json", "", r#"{"session_id":"$I","session_created_reason":"subagent","parent_session_id":$J}"#, ""],
        [".kiro/sessions/cli/$I.jsonl", "", r#"{"version":"v1","kind":"Prompt","data":{"message_id":"$I","content":[{"kind":"text","data":"Fire $N"}]}}"#, ""]]),
    sessions("grok", &[
        ["«.grok/sessions/%2Fw/$P/subagents/$I/meta.json»", "", r#"{"child_session_id":"$I"}"#, ""],
        [".grok/sessions/%2Fw/$I/summary.json", "", r#"{«"session_kind":"subagent"»}"#, ""],
        [".grok/sessions/%2Fw/$I/updates.jsonl", "",
        r#"{"timestamp":1773738000,"method":"session/update","params":{"sessionId":"$I","update":{"sessionUpdate":"user_message_chunk","content":{"type":"text","text":"Fire $N"}}}}"#, ""]]),
    sessions("antigravity", &[[".gemini/antigravity-cli/brain/$I/.system_generated/logs/transcript.jsonl", "",
        r#"«{"step_index":0,"source":"SYSTEM","type":"SYSTEM_MESSAGE","content":"[Message] sender=$P content=Go"}
»{"step_index":1,"source":"USER_EXPLICIT","type":"USER_INPUT","content":"<USER_REQUEST>\nFire $N\n</USER_REQUEST>"}"#, ""]]),
    // Here a file names its child.
    Store { agent: "devin", ..sessions("atif", &[[".local/share/devin/cli/transcripts/$I.trajectory.json", "",
        r#"{"schema_version":"ATIF-v1.7","session_id":"$I","agent":{"name":"devin"},"steps":[{"step_id":1,"source":"user","message":"Fire $N"}«,{"step_id":2,"source":"agent","observation":{"results":[{"subagent_trajectory_ref":[{"session_id":"$P"}]}]}}»]}"#, ""]]) },
    Store { agent: "cursor", ..sessions("cursor-store", &[[".cursor/chats/0a/$I/store.db",
        "CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key, value);",
        r#"INSERT INTO meta VALUES ('0', hex('{"agentId":"$I","latestRootBlobId":"f0"«,"subagentInfo":{"parentAgentId":"$P"}»}'));
        INSERT INTO blobs VALUES ('f0', x'0a0101'), ('01', '{"role":"user","content":"<user_query>\nFire $N\n</user_query>"}');"#, ""]]) },
    sessions("cursor", &[[".config/Cursor/User/globalStorage/state.vscdb",
        "CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB); CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);",
        r#"INSERT INTO cursorDiskKV VALUES ('composerData:$I', '{"conversation":[{"type":1,"bubbleId":"$I","text":"Fire $N"}]«,"subagentInfo":{"parentComposerId":"$P"}»}');"#, ""]]),
    sessions("opencode", &[[".local/share/opencode/opencode.db", OPENCODE, OPENCODE_ROWS, ""]]),
    sessions("zcode", &[[".zcode/cli/db/db.sqlite", OPENCODE, OPENCODE_ROWS, ""]]),
    sessions("zed", &[[".local/share/zed/threads/threads.db", "CREATE TABLE threads (id TEXT PRIMARY KEY, summary, data_type, data, parent_id);",
        r#"INSERT INTO threads VALUES ('$I', '', 'json', '{"version":"0.3.0","messages":[{"User":{"id":"$I","content":[{"Text":"Fire $N"}]}}]}', $S);"#, ""]]),
    sessions("goose", &[[".local/share/goose/sessions/sessions.db",
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, session_type, working_dir, parent_session_id);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role, content_json); CREATE INDEX a ON messages (session_id);",
        r#"INSERT INTO sessions VALUES ('$I', '«sub_agent»', '/w', $S); INSERT INTO messages VALUES ($N, '$I', 'user', '[{"type":"text","text":"Fire $N"}]');"#, ""]]),
    sessions("hermes", &[[".hermes/state.db",
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, source, started_at, parent_session_id);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role, content); CREATE INDEX a ON messages (session_id);",
        "INSERT INTO sessions VALUES ('$I', 'cli', 1773133200, $S); INSERT INTO messages VALUES ($N, '$I', 'user', 'Fire $N');", ""]]),
    sessions("crush", &[["w/.crush/crush.db",
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, parent_session_id);
        CREATE TABLE messages (id TEXT PRIMARY KEY, session_id TEXT, role, parts); CREATE INDEX a ON messages (session_id);",
        r#"INSERT INTO sessions VALUES ('$I', $S); INSERT INTO messages VALUES ('$I', '$I', 'user', '[{"type":"text","data":{"text":"Fire $N"}}]');"#, ""]]),
];
