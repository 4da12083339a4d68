//! Vendors add fields and kinds, and change types. The rest of the record survives.

use crate::trial::exceptions::{ALIKE, LINKS};
use crate::trial::json::{self, NEW, Node, spliced};
use crate::trial::{Exception, Trial, each_piece};

/// The members that say what kind of thing their object is.
const TAGS: [&str; 8] =
    ["type", "kind", "role", "say", "ask", "sessionUpdate", "payload_type", "$case"];

fn key<'a>(trial: &Trial<'a>, node: &Node) -> &'a str {
    str::from_utf8(&trial.piece.bytes[node.key.clone()]).unwrap().trim_matches('"')
}

fn each_json(exceptions: &[Exception], property: impl Fn(&mut Trial<'_>, &[Node])) {
    each_piece(exceptions, |trial| {
        if trial.piece.is_json() {
            property(trial, &json::nodes(&trial.piece.bytes));
        }
    });
}

const FIELD: &[Exception] = &[
    (
        "Its keys are data: paths, ids, indexes, or a tool's arguments.",
        &[
            "in `changes`",
            "antigravity*in `args`",
            "threads.db*in `input`",
            "threads.db*in `tool_results`",
            "threads.db*in `uri`",
            "c0de0003*in `value`",
        ],
    ),
    ("Alone, it is known only by having no other members.", &["CodeBuddyIDE*alone"]),
];

/// Logs whose later records count, patch or undo earlier ones, and so miss the changed one.
const REVISED: Exception = (
    "Other records build on this one.",
    &[
        "hatSessions/*.jsonl",
        ".gemini/tmp/kiln/chats/session-",
        ".gjc/*a1b8.jsonl",
        ".kimi-code/*main/wire.jsonl",
        ".reasonix/*.events.jsonl",
        ".continue/sessions/c047",
        ".zcode/cli/db/db.sqlite message.data 7:",
        ".zcode/cli/db/db.sqlite session.revert",
        "0000c0de0003.jsonl:",
    ],
);

#[test]
fn an_unknown_field_changes_nothing() {
    each_json(FIELD, |trial, roots| {
        let bytes = &trial.piece.bytes;
        let clean = trial.clean.clone().without_origins();
        let inner = roots.iter().flat_map(Node::descendants).map(|(_, node)| node);
        let is_object = |node: &&Node| bytes[node.span.start] == b'{' && !node.children.is_empty();
        let mut objects = trial.draw(roots.iter().skip(1).chain(inner).filter(is_object));
        objects.extend(roots.first().filter(is_object));
        for object in objects {
            let (first, last) = (object.span.start + 1, object.span.end - 1);
            let value = r#"{"type":"user","text":["?"]}"#;
            let places =
                [(first, format!("\"{NEW}\":{value},")), (last, format!(",\"{NEW}\":{value}"))];
            for (at, member) in trial.draw(places) {
                let verdict =
                    trial.read(&spliced(bytes, at..at, member)).without_origins().equals(&clean);
                trial.note(&format!("new field in `{}`", key(trial, object)), at, verdict);
            }
        }
    });
}

const KIND: &[Exception] = &[LINKS, ALIKE, REVISED];

#[test]
fn an_unknown_kind_costs_only_itself() {
    each_json(KIND, |trial, roots| {
        let (piece, bytes) = (trial.piece, &trial.piece.bytes);
        let all = roots.iter().flat_map(Node::descendants);
        let tags: Vec<_> = all.filter(|(_, node)| TAGS.contains(&key(trial, node))).collect();
        for (object, tag) in trial.draw(tags) {
            let new =
                if bytes[tag.span.start] == b'"' { format!("\"{NEW}\"") } else { "97".into() };
            let outcome = trial.read(&spliced(bytes, tag.span.clone(), new));
            let verdict = outcome.keeps(trial.clean, &piece.text(object.span.clone()));
            let case = format!("new kind for {}", piece.text(tag.span.clone()));
            trial.note(&case, tag.span.start, verdict);
        }
    });
}

const TYPE: &[Exception] = &[
    LINKS,
    ALIKE,
    REVISED,
    (
        "The member says what a text belongs to, or whether it stands.",
        &[
            "0-events.jsonl*`actionToExecute`",
            ".claude/projects*`isSidechain`",
            "d215.jsonl:*`content`",
            "agent_5e0c*`result`",
            ".codewhale/sessions",
            "api_conversation_history*`name`",
            "cursorDiskKV.value 1:",
            "Trae CN*`toolName`",
            ".dsh/*`surfaceOp`",
            "antigravity*`step_index`",
            "logs.json*`sessionId`",
            ".kimi/*`payload`",
            ".kiro/*`subSessionId`",
            "opencode.db*`completed`",
            ".qwen/*`subtype`",
        ],
    ),
    (
        "Alone, the file is known by this member.",
        &["task-0.json alone*`id`", "amp/threads*alone*`id`", "zcode.json alone*`meta`"],
    ),
];

#[test]
fn a_field_of_another_type_costs_only_itself() {
    each_json(TYPE, |trial, roots| {
        let (piece, bytes) = (trial.piece, &trial.piece.bytes);
        for (parent, node) in trial.draw(roots.iter().flat_map(Node::descendants)) {
            let others = ["\"?\"", "7", "true", "[[]]", "{\"a\":1}"].into_iter();
            let class = |byte: u8| match byte {
                b'f' => b't',
                b'-' | b'0'..=b'9' => b'7',
                _ => byte,
            };
            let others = others.filter(|it| it.as_bytes()[0] != class(bytes[node.span.start]));
            let other = trial.random.choice(others.collect::<Vec<_>>()).unwrap();
            let outcome = trial.read(&spliced(bytes, node.span.clone(), other));
            let name = key(trial, node);
            let lost = if TAGS.contains(&name) { parent } else { node };
            let verdict = outcome.keeps(trial.clean, &piece.text(lost.span.clone()));
            let case = format!("{other} at {}", node.span.start);
            trial.note(&format!("other type in `{name}`"), case, verdict);
        }
    });
}
