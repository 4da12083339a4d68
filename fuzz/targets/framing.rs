//! The formats that are not plain JSON. An input's first line names one.
//!
//! Encoded records are written as plain lines of JSON and packed here, so that changes to them get
//! past base64, zstd and digests. Any other line goes in as it is, as damage.

#![no_main]

use agentscroll::Reader;
use agentscroll::formats::ccreq::{Entry, Format};
use agentscroll_fuzz::{mutated, rules, run, split, store};
use base64::prelude::{BASE64_STANDARD, Engine};
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

fn jetbrains(line: &[u8]) -> Vec<u8> {
    let encoded = line.starts_with(b"{").then(|| BASE64_STANDARD.encode(line) + "\n");
    encoded.map_or_else(|| line.to_vec(), String::into_bytes)
}

/// An array of events becomes a batch of frames.
fn reasonix(line: &[u8]) -> Vec<u8> {
    let Ok(mut events) = serde_json::from_slice::<Vec<Value>>(line) else {
        return line.strip_suffix(b"\n").unwrap_or(line).to_vec();
    };
    for payload in events.iter_mut().filter_map(|event| event.get_mut("payload")) {
        *payload = BASE64_STANDARD.encode(payload.to_string()).into();
    }
    let codec = "reasonix.session.linear/v4";
    let begin = json!({"codec": codec, "recordType": "batch/begin", "commitId": "c"});
    let records = events.iter().map(|event| json!({"recordType": "batch/event", "event": event}));
    let mut records: Vec<_> = [begin].into_iter().chain(records).map(|it| it.to_string()).collect();
    let digest = Sha256::digest(records.join("\0") + "\0");
    let digest = digest.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat();
    let end = json!({"recordType": "batch/end", "commitId": "c", "eventCount": events.len(), "sha256": digest});
    records.push(end.to_string());
    let frame = |record: &String| {
        let packed = zstd::bulk::compress(record.as_bytes(), 1).unwrap();
        let [stored, decoded] = [packed.len(), record.len()].map(|it| (it as u32).to_be_bytes());
        [&b"RX4F"[..], &stored, &decoded, &packed].concat()
    };
    records.iter().flat_map(frame).collect()
}

/// What was read can be written, and that can be read.
fn rewrite(text: &str) {
    let Ok(parsed) = Entry::parse(text, Format::Markdown) else { return };
    for format in [Format::Markdown, Format::Json, Format::RawRequest] {
        let Ok(text) = parsed.entry.render(format) else { continue };
        let again = Entry::parse(&text, format);
        assert!(again.is_ok() || format != Format::Json, "an entry's JSON does not read back");
    }
}

fn check(input: &[u8]) {
    let Some((form, content)) = split(input) else { return };
    let lines = content.split_inclusive(|byte| *byte == b'\n');
    let (agent, bytes) = match form {
        "copilotmd" => {
            rewrite(&String::from_utf8_lossy(content));
            ("copilot-chat", content.to_vec())
        }
        "aider" => ("aider", content.to_vec()),
        "jetbrains" => ("jetbrains", lines.flat_map(jetbrains).collect()),
        "reasonix" => ("reasonix", lines.flat_map(reasonix).collect()),
        "reasonix-frames" => ("reasonix", content.to_vec()),
        _ => return,
    };
    let reader = Reader::new().agent(agent);
    drop(reader.validate_bytes(&*bytes));
    rules::check_reads(reader, input.len(), |it| it.read_all_bytes(&*bytes));
}

fuzz_target!(|input: &[u8]| -> Corpus { run(input, check) });

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let input = buffer[..size].to_vec();
    let (form, content) = match split(&input).unwrap_or(("aider", b"")) {
        // From here on, changes hit the frames themselves.
        ("reasonix", lines) if seed.is_multiple_of(8) => {
            ("reasonix-frames", lines.split(|byte| *byte == b'\n').flat_map(reasonix).collect())
        }
        (form, content) => (form, content.to_vec()),
    };
    store(&[form.as_bytes(), b"\n", &mutated(content, &[], seed)], buffer, max_size)
});
