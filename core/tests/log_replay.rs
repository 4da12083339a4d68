//! Copilot's mutation log against a naive replay, on seeded random logs.

mod common;
#[path = "common/replay.rs"]
mod replay;

use agentscroll::formats::copilot_chat::SessionReader;
use agentscroll::{Detail, Message, Part, Reader, Session};
use common::jsonl;
use fastrand::Rng;
use serde_json::{Value, json};

struct Writer {
    random: Rng,
    state: Value,
    entries: Vec<Value>,
    serial: u64,
}

impl Writer {
    fn text(&mut self) -> String {
        let pieces =
            ["glaze ", "\"", "\\", "\n", "}]", "é😀", r#",{"requestId":"#, r#"{"kind":1,"k":"#];
        let text: String =
            (0..self.random.usize(1..6)).map(|_| *self.random.choice(&pieces).unwrap()).collect();
        // Now and then enough that the reader leaves the value in the file.
        text.repeat(if self.random.u8(..12) == 0 { 600 } else { 1 })
    }

    fn id(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{:016}", self.serial)
    }

    fn parts(&mut self) -> Vec<Value> {
        let part = |this: &mut Self| match this.random.u8(..4) {
            0 => json!({"kind": "thinking", "value": this.text()}),
            1 => {
                json!({"kind": "toolInvocationSerialized", "toolId": "copilot_readFile", "toolCallId": this.id("c")})
            }
            _ => json!({"value": this.text()}),
        };
        (0..self.random.usize(..4)).map(|_| part(self)).collect()
    }

    fn result(&mut self) -> Value {
        let (id, arguments) = (self.id("call"), json!({"filePath": self.text()}).to_string());
        json!({"metadata": {
            "toolCallRounds": [{"toolCalls": [{"id": id, "name": "read_file", "arguments": arguments}]}],
            "toolCallResults": {id: {"content": [{"value": self.text()}]}},
        }})
    }

    fn request(&mut self) -> Value {
        let mut request = json!({"requestId": self.id("r"), "message": {"text": self.text()}, "response": self.parts()});
        if self.random.bool() {
            request["result"] = self.result();
        }
        request
    }

    fn entry(&mut self) -> Value {
        let count = self.state["requests"].as_array().map_or(0, Vec::len);
        let n = self.random.usize(..count.max(1));
        let parts = self.state["requests"][n]["response"].as_array().map_or(0, Vec::len);
        match if count == 0 { 0 } else { self.random.u8(..16) } {
            0..=2 => json!({"kind": 2, "k": ["requests"], "v": [self.request()]}),
            3 => {
                json!({"kind": 2, "k": ["requests"], "v": [self.request(), self.request()], "i": n})
            }
            4 => {
                json!({"kind": 2, "k": ["requests"], "v": self.state["requests"].as_array().unwrap()[n..], "i": n})
            }
            5 => json!({"kind": 2, "k": ["requests"], "i": n}),
            6 => json!({"kind": 2, "k": ["requests", n, "response"], "v": self.parts()}),
            7 | 8 => {
                json!({"kind": 2, "k": ["requests", n, "response"], "v": self.parts(), "i": self.random.usize(..parts + 2)})
            }
            9 => json!({"kind": 1, "k": ["requests", n, "result"], "v": self.result()}),
            10 => json!({"kind": 1, "k": ["requests", n, "message", "text"], "v": self.text()}),
            11 => {
                json!({"kind": 1, "k": ["requests", n, "completionTokens"], "v": self.random.u16(..)})
            }
            12 => {
                json!({"kind": self.random.choice([1, 3]), "k": ["requests", n, self.random.choice(["result", "response"])]})
            }
            13 => {
                json!({"kind": 1, "k": ["customTitle"], "v": self.random.bool().then(|| self.text())})
            }
            14 => json!({"kind": 1, "k": ["requests", n], "v": self.request()}),
            _ if self.random.bool() => json!({"kind": 1, "k": [], "v": 1}),
            _ => json!({"kind": 0, "v": self.state}),
        }
    }

    fn write(seed: u64) -> Self {
        let mut writer = Self {
            random: Rng::with_seed(seed),
            state: Value::Null,
            entries: Vec::new(),
            serial: 0,
        };
        let requests: Vec<_> = (0..writer.random.usize(..4)).map(|_| writer.request()).collect();
        let mut entry = json!({"kind": 0, "v": {"version": 3, "sessionId": "s", "creationDate": 1, "requests": requests}});
        for _ in 0..writer.random.usize(1..40) {
            replay::apply(&mut writer.state, &entry).unwrap();
            writer.entries.push(entry);
            entry = writer.entry();
        }
        writer
    }

    /// The editor's own key order, sorted keys, the value first, or indented.
    fn log(&mut self) -> String {
        let in_order = |keys| replay::write(&self.entries, keys);
        match self.random.u8(..5) {
            0 => jsonl(&self.entries),
            1 => in_order(["v", "i", "kind", "k"]),
            2 => self.entries.iter().map(|entry| format!("{entry:#}\r\n")).collect(),
            _ => in_order(["kind", "k", "v", "i"]),
        }
    }
}

fn standing(session: &Session) -> Vec<Message> {
    let live = session.messages().iter().filter(|message| !message.superseded);
    live.cloned()
        .map(|mut message| {
            message.refs.clear();
            message
        })
        .collect()
}

#[test]
fn replay_equals_the_naive_one() {
    for seed in 0..400 {
        let mut writer = Writer::write(seed);
        let log = writer.log();
        let mut reader = SessionReader::from_bytes(log.as_str()).unwrap();
        let replayed: Value =
            serde_json::from_slice(reader.session().unwrap().get().raw()).unwrap();
        assert_eq!(replayed, writer.state, "seed {seed}");
        assert_eq!(reader.take_diagnostics(), [], "seed {seed}");

        let from_log = agentscroll::read_bytes(log).unwrap();
        let from_state = agentscroll::read_bytes(writer.state.to_string()).unwrap();
        assert_eq!(standing(&from_log), standing(&from_state), "seed {seed}");
    }
}

#[test]
fn every_request_that_was_ever_written_comes_once() {
    for seed in 400..600 {
        let mut writer = Writer::write(seed);
        let (mut state, mut ever) = (Value::Null, std::collections::BTreeSet::new());
        let ids = |state: &Value| -> Vec<String> {
            state["requests"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["requestId"].as_str().unwrap().to_owned())
                .collect()
        };
        for entry in &writer.entries {
            replay::apply(&mut state, entry).unwrap();
            ever.extend(ids(&state));
        }
        let expected: Vec<_> =
            ever.iter().map(|id| (id.clone(), !ids(&state).contains(id))).collect();
        let session = agentscroll::read_bytes(writer.log()).unwrap();
        let prompts =
            session.messages().iter().filter(|message| message.role == agentscroll::Role::User);
        let mut seen: Vec<_> =
            prompts.map(|message| (message.id.clone(), message.superseded)).collect();
        seen.sort();
        assert_eq!(seen, expected, "seed {seed}");
    }
}

#[test]
fn neither_buffer_size_nor_threads_change_the_result() {
    for seed in 600..750 {
        let mut writer = Writer::write(seed);
        let mut bytes =
            if seed % 4 == 0 { format!("{:#}", writer.state) } else { writer.log() }.into_bytes();
        if seed % 3 == 0 {
            let start = writer.random.usize(bytes.len() / 2..bytes.len());
            bytes.drain(start..bytes.len().min(start + writer.random.usize(..300)));
        }
        let detail = *writer.random.choice(&[Detail::Summary, Detail::Full, Detail::Full]).unwrap();
        let reader = Reader::new().agent("copilot-chat").detail(detail);
        let expected = reader.clone().threads(1).read_bytes(bytes.clone()).unwrap();
        for (buffer, threads) in [(1, 1), (65, 4), (writer.random.usize(1..5000), 2), (1 << 20, 3)]
        {
            let session = reader
                .clone()
                .buffer_size(buffer)
                .threads(threads)
                .read_bytes(bytes.clone())
                .unwrap();
            assert_eq!(session, expected, "seed {seed}, buffer {buffer}, {threads} threads");
        }
    }
}

/// The turn before a Continue is read only in part, in a way that depends on its size.
#[test]
fn a_call_left_by_a_turn_of_any_size_runs_in_the_next() {
    for padding in [0, 5000, 1 << 20] {
        let round = |id: &str| json!({"toolCalls": [{"id": id, "name": "read_file", "arguments": "{}"}], "pad": "]}\"".repeat(padding)});
        let part = |id: &str| json!({"kind": "toolInvocationSerialized", "toolId": "copilot_readFile", "toolCallId": id, "resultDetails": []});
        let metadata =
            json!({"maxToolCallsExceeded": true, "toolCallRounds": [round("ran"), round("left")]});
        let requests = json!([
            {"requestId": "a", "message": "Read.", "response": [part("ran")], "result": {"metadata": metadata}},
            {"requestId": "b", "message": "Continue", "confirmation": "Continue", "response": [part("shown")]},
        ]);
        let session = agentscroll::read_bytes(format!(
            "{:#}",
            json!({"responderUsername": "", "requests": requests})
        ))
        .unwrap();
        let parts = session.messages().iter().flat_map(|message| &message.parts);
        let steps = parts.filter_map(|part| match part {
            Part::ToolCall(call) => Some(format!("call {}", call.id)),
            Part::ToolResult(result) => Some(format!("result {}", result.call_id)),
            _ => None,
        });
        assert_eq!(
            steps.collect::<Vec<_>>(),
            ["call ran", "result ran", "call left", "result left"]
        );
        assert_eq!(session.diagnostics, []);
    }
}

/// Past 2 MiB, the lists of a request are read element by element.
#[test]
fn a_request_too_large_to_hold_reads_like_a_small_one() {
    let read = |padding: usize, as_log: bool| {
        let pad = "x".repeat(padding);
        let (mut parts, mut rounds, mut results) = (Vec::new(), Vec::new(), serde_json::Map::new());
        for n in 0..30 {
            parts.push(json!({"value": format!("Step {n}."), "pad": pad}));
            parts.push(json!({"kind": "toolInvocationSerialized", "toolId": "copilot_readFile", "toolCallId": format!("c{n}")}));
            rounds.push(json!({"toolCalls": [{"id": format!("c{n}__vscode-1"), "name": "read_file", "arguments": format!("[{n}]")}], "pad": pad}));
            results.insert(
                format!("c{n}__vscode-1"),
                json!({"content": [{"value": format!("file {n}")}], "pad": pad}),
            );
        }
        let result = json!({"metadata": {"toolCallRounds": rounds, "toolCallResults": results}});
        let request = json!({"requestId": "r", "message": {"text": "Read."}, "response": parts, "result": result});
        let session = |requests| json!({"version": 3, "sessionId": "s", "creationDate": 1, "requests": requests});
        let bytes = match as_log {
            true => jsonl(&[
                json!({"kind": 0, "v": session(json!([]))}),
                json!({"kind": 2, "k": ["requests"], "v": [request]}),
            ]),
            false => session(json!([request])).to_string(),
        };
        standing(&agentscroll::read_bytes(bytes).unwrap())
    };
    let small = read(0, false);
    assert_eq!(small.len(), 1 + 2 * 30 + 1);
    assert_eq!(read(100_000, false), small);
    assert_eq!(read(100_000, true), small);
}

#[test]
fn threads_that_walk_ahead_change_nothing_even_in_a_damaged_file() {
    for seed in 0..40 {
        let mut writer = Writer::write(seed);
        let requests: Vec<_> = (0..30).map(|_| as_written(writer.request())).collect();
        let flat =
            format!(r#"{{"version":3,"sessionId":"s","requests":[{}]}}"#, requests.join(",\n "));
        let compacted = format!("{{\"kind\":0,\"v\":{}}}\n", flat.replace('\n', ""));
        for text in [writer.log(), compacted + &writer.log(), flat] {
            let mut bytes = text.into_bytes();
            for _ in 0..writer.random.usize(..3) {
                let at = writer.random.usize(..bytes.len());
                bytes[at] = *writer.random.choice(b"\"\n\0{}],").unwrap();
            }
            let read = |threads| {
                let reader = Reader::new().agent("copilot-chat").buffer_size(64).threads(threads);
                reader.read_bytes(bytes.clone()).map_err(|error| error.code())
            };
            assert_eq!(read(3), read(1), "seed {seed}");
        }
    }
}

/// With the id first, as the editor writes it.
fn as_written(mut request: Value) -> String {
    let id = request.as_object_mut().unwrap().remove("requestId").unwrap();
    format!(r#"{{"requestId":{id},{}"#, &request.to_string()[1..])
}
