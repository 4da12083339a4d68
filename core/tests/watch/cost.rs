//! An append to a log costs its own bytes.

use super::common::{Home, fixture, jsonl};
use super::*;
use agentscroll::History;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A watch that counts the bytes it reads.
struct Meter(Fold, Arc<AtomicU64>);

impl Meter {
    fn new(history: History) -> Self {
        let read = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&read);
        let history =
            history.on_progress(move |it| counter.store(it.bytes_done, Ordering::Relaxed));
        Self(Fold::new(history.watch_with(manual()).unwrap()), read)
    }

    /// The updates since the last call, and what they have cost.
    fn refresh(&mut self) -> (Vec<String>, usize) {
        let before = self.1.load(Ordering::Relaxed);
        (self.0.refresh(), (self.1.load(Ordering::Relaxed) - before) as usize)
    }
}

/// Writes 100 turns, watches, and counts the bytes that are read for each of three more.
fn check<B: AsRef<[u8]>>(name: &str, start: &[Value], turn: impl Fn(usize, &str) -> B) {
    // Text that does not shrink much.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = || "glaze".chars().chain((0..9000).map(|_| rng.lowercase())).collect::<String>();
    let (home, mut content) = (Home::new(), jsonl(start).into_bytes());
    (0..100).for_each(|number| content.extend(turn(number, &text()).as_ref()));
    let (path, mut meter) = (home.write(name, &content), Meter::new(home.history()));
    assert!(meter.1.load(Ordering::Relaxed) > content.len() as u64);
    for number in 100..103 {
        let bytes = turn(number, &text());
        append(&path, &bytes);
        let ((updates, cost), appended) = (meter.refresh(), bytes.as_ref().len());
        assert!(updates.iter().any(|line| line.starts_with("upsert glaze")));
        // A history reads twice: in summary, and in full. Some logs take two passes each time.
        assert!(cost < 12 * appended, "{cost} bytes for {appended}");
    }
    meter.0.assert_equals(home.sessions(), name);
}

/// Each log of the fixtures gets a long blank line near its top, and is written line by line while
/// the others are whole. An update that reads so much has gone back to the top of one of them.
#[test]
fn few_lines_of_the_fixtures_cost_a_whole_log() {
    const BALLAST: usize = 160 << 10;
    let (home, mut logs) = copy(&fixture("home"));
    let ballast = [&[b' '; BALLAST][..], b"\n"].concat();
    let sessions = home.sessions();
    let agent_of = |path: &Path| {
        let has = |it: &&Session| it.sources.iter().any(|source| source.path == path);
        // Theirs are parents of whole forks, or woven into other sessions. They have tests below.
        let agent = sessions.iter().find(has).map(|session| &*session.agent);
        agent.filter(|agent| !["codex", "copilot-cli"].contains(agent))
    };
    logs.retain(|(path, content)| agent_of(path).is_some() && lines(content).len() > 2);
    assert!(logs.len() > 40);
    for (path, content) in &logs {
        let lines = lines(content);
        std::fs::write(path, [lines[0], lines[1], &ballast, &lines[2..].concat()].concat())
            .unwrap();
    }
    let mut costly = Vec::new();
    for (path, content) in &logs {
        let (lines, history) = (lines(content), home.history().agents(agent_of(path)));
        std::fs::write(path, [lines[0], lines[1], &ballast].concat()).unwrap();
        let (mut meter, mut numbers) = (Meter::new(history.clone()), Vec::new());
        for (number, line) in (1..).zip(&lines).skip(2) {
            let known = meter.0.headers.len();
            append(path, line);
            // A session that was empty is read for the first time.
            numbers.extend(
                (meter.refresh().1 >= BALLAST && meter.0.headers.len() == known).then_some(number),
            );
        }
        let fresh = history.sessions().map(Result::unwrap).collect();
        meter.0.assert_equals(fresh, &path.display().to_string());
        // A subagent that is there before its parent's first message, folder or call is read again.
        costly.extend((numbers.len() > 3.min(lines.len() / 3)).then_some((path, numbers)));
    }
    assert_eq!(costly, []);
}

#[test]
fn a_log_costs_the_others_of_its_session_nothing() {
    let (home, text) = (Home::new(), "glaze ".repeat(1500));
    let log = |first: usize| -> String {
        (first..first + 10).map(|n| claude("a", n, (n > first).then(|| n - 1), &text)).collect()
    };
    let name = |number| CLAUDE.replace(".jsonl", &format!("/subagents/agent-{number}.jsonl"));
    let main = home.write(CLAUDE, log(0));
    let subagents: Vec<_> = (20..50).map(|it| home.write(&name(it), log(it * 100))).collect();
    let mut meter = Meter::new(home.history());
    // The last starts a subagent, whose file sorts before the others.
    let first = home.write(&name(10), "");
    let steps =
        [(&main, 10), (&subagents[0], 2010), (&main, 11), (&subagents[29], 4910), (&first, 1000)];
    for (path, number) in steps {
        append(path, claude("a", number, Some(number - 1), "Cone 6?"));
        let (updates, cost) = meter.refresh();
        assert_eq!(updates, ["upsert Cone 6?", "header"]);
        // Not one of the long lines.
        assert!(cost < text.len(), "{cost} bytes for line {number}");
    }
    meter.0.assert_equals(home.sessions(), "subagents");
}

const TIME: &str = "2026-03-02T09:00:00.000Z";
const ID: &str = "019cd6f9-7a80-7000-8000-000000000001";

#[test]
fn claude_code() {
    check(CLAUDE, &[], |n, text| {
        claude("a", 2 * n, (2 * n).checked_sub(1), text)
            + &claude("a", 2 * n + 1, Some(2 * n), text)
    });
}

#[test]
fn copilot_chat() {
    check(COPILOT, &[copilot_start(&[])], |n, text| {
        jsonl(&[
            json!({ "kind": 2, "k": ["requests"], "v": [copilot_request(n, text)] }),
            json!({ "kind": 2, "k": ["requests", n, "response"], "v": [{ "value": text }] }),
            json!({ "kind": 1, "k": ["requests", n, "modelState"], "v": { "value": 1 } }),
            json!({ "kind": 1, "k": ["customTitle"], "v": format!("Firing {n}") }),
        ])
    });
}

#[test]
fn codex() {
    let start = json!({ "timestamp": TIME, "type": "session_meta", "payload": { "id": ID, "timestamp": TIME } });
    let name = format!(".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-{ID}.jsonl");
    check(&name, &[start], |_, text| {
        jsonl(&[("user", "input_text"), ("assistant", "output_text")].map(|(role, kind)| {
            let item = json!({ "type": "message", "role": role, "content": [{ "type": kind, "text": text }] });
            json!({ "timestamp": TIME, "type": "response_item", "payload": item })
        }))
    });
}

#[test]
fn copilot_cli() {
    let start = json!({ "type": "session.start", "id": "s", "timestamp": TIME, "data": { "sessionId": ID } });
    check(&format!(".copilot/session-state/{ID}/events.jsonl"), &[start], |n, text| {
        jsonl(&["user.message", "assistant.message"].map(|kind| {
            json!({ "type": kind, "id": format!("{kind}{n}"), "timestamp": TIME, "data": { "content": text } })
        }))
    });
}

#[test]
fn pi() {
    let start =
        json!({ "type": "session", "version": 3, "id": ID, "timestamp": TIME, "cwd": "/kiln" });
    check(
        &format!(".pi/agent/sessions/--kiln--/2026-03-02T09-00-00-000Z_{ID}.jsonl"),
        &[start],
        |n, text| {
            jsonl(&[(2 * n, "user"), (2 * n + 1, "assistant")].map(|(n, role)| {
            let message = json!({ "role": role, "content": [{ "type": "text", "text": text }] });
            let parent = n.checked_sub(1).map(|n| n.to_string());
            json!({ "type": "message", "id": n.to_string(), "parentId": parent, "timestamp": TIME, "message": message })
        }))
        },
    );
}

#[test]
fn gemini_writes_a_reply_again_with_its_calls() {
    let start = json!({ "sessionId": ID, "projectHash": "a7", "startTime": TIME });
    check(".gemini/tmp/kiln/chats/session-2026-03-02T09-00-019cd6f9.jsonl", &[start], |n, text| {
        let calls = json!([{ "id": format!("c{n}"), "name": "read_file", "status": "success" }]);
        jsonl(&[
            json!({ "id": format!("r{n}"), "type": "gemini", "content": text, "toolCalls": calls }),
            json!({ "id": format!("p{n}"), "type": "user", "content": text }),
            json!({ "id": format!("r{}", n + 1), "type": "gemini", "content": text }),
            json!({ "$set": { "lastUpdated": TIME } }),
        ])
    });
}

fn block(kind: &str, step: usize, text: &str) -> Value {
    json!({ "kind": format!("{kind}MarkdownBlockUpdatedEvent"), "stepId": step.to_string(), "text": text })
}

#[test]
fn junie() {
    check(".junie/sessions/session-260302-090000-kiln/events.jsonl", &[], |n, text| {
        jsonl(&[
            json!({ "kind": "UserPromptEvent", "requestId": format!("p{n}"), "prompt": text }),
            json!({ "kind": "SessionA2uxEvent", "event": { "agentEvent": block("", n, text) } }),
        ])
    });
}

#[test]
fn jetbrains() {
    use base64::Engine;
    check(
        &format!(".config/JetBrains/PyCharm2026.1/aia-task-history/{ID}.events"),
        &[],
        |n, text| {
            let kind = |name| format!("com.intellij.ml.llm.chat.shared.ChatSession{name}Event");
            let event = block("com.intellij.ml.llm.aui.events.api.", n, text);
            let records = [
                json!({ "type": kind("UserPrompt"), "prompt": text }),
                json!({ "type": kind("MessageBlock"), "event": event }),
            ];
            records
                .map(|it| base64::prelude::BASE64_STANDARD.encode(it.to_string()) + "\n")
                .concat()
        },
    );
}

#[test]
fn antigravity() {
    let name =
        format!(".gemini/antigravity-cli/brain/{ID}/.system_generated/logs/transcript.jsonl");
    check(&name, &[], |n, text| {
        let steps =
            [(2 * n, "USER_EXPLICIT", "USER_INPUT"), (2 * n + 1, "MODEL", "PLANNER_RESPONSE")];
        jsonl(&steps.map(|(n, source, kind)| {
            json!({ "step_index": n, "source": source, "type": kind, "status": "DONE", "created_at": TIME, "content": text })
        }))
    });
}

#[cfg(feature = "zstd")]
#[test]
fn reasonix_in_frames() {
    use sha2::{Digest, Sha256};
    let frame = |record: &String| {
        let packed = zstd::encode_all(record.as_bytes(), 0).unwrap();
        crate::common::frame(&packed, record.len())
    };
    check(".reasonix/projects/-kiln/sessions-v4/s/events.frames", &[], |n, text| {
        let payload =
            json!({ "message": { "role": "user", "id": n.to_string(), "content": text } });
        let event = json!({ "seq": n, "kind": "message/complete", "payload": payload });
        let begin = json!({ "codec": "reasonix.session.linear/v4", "recordType": "batch/begin", "commitId": "c" });
        let event = json!({ "recordType": "batch/event", "event": event });
        let digest = Sha256::digest(format!("{begin}\0{event}\0"));
        let digest = digest.iter().fold(String::new(), |hex, byte| format!("{hex}{byte:02x}"));
        let end = json!({ "recordType": "batch/end", "commitId": "c", "eventCount": 1, "sha256": digest });
        [begin, event, end].map(|record| frame(&record.to_string())).concat()
    });
}

#[cfg(feature = "zstd")]
#[test]
fn deepseek_in_frames() {
    check(&format!(".dsh/sessions/--kiln--/{ID}/session.v4.jsonl.zstd"), &[], |n, text| {
        let header =
            json!({ "type": "session", "version": 4, "id": ID, "createdAt": 1772442000000_u64 });
        let data = json!({ "id": n.to_string(), "role": "user", "content": [{ "type": "text", "text": text }], "source": { "kind": "user" } });
        let records = [header, json!({ "type": "user/message", "seq": n, "data": data })];
        zstd::encode_all(jsonl(&records[usize::from(n > 0)..]).as_bytes(), 0).unwrap()
    });
}

#[test]
fn aider() {
    check("projects/kiln/.aider.chat.history.md", &[], |n, text| {
        let header = format!("\n# aider chat started at 2026-03-02 09:{:02}:00\n", n / 34);
        let header = if n % 34 == 0 { &header } else { "" };
        format!("{header}\n#### {text}  \n\n{text}\n\n> Tokens: 2k sent, 2k received.  \n")
    });
}
