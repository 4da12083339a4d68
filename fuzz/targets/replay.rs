//! Copilot's mutation log against a naive replay.

#![no_main]

use agentscroll::Reader;
use agentscroll::formats::copilot_chat::SessionReader;
use agentscroll_fuzz::{mutated, replay, rules, run, store};
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use serde_json::Value;

fn check(log: &[u8]) {
    let entries = serde_json::Deserializer::from_slice(log).into_iter::<Value>();
    let (mut entries, mut state) = (entries.map_while(Result::ok).collect::<Vec<_>>(), Value::Null);
    let fitting = entries.iter().map_while(|entry| replay::apply(&mut state, entry)).count();
    entries.truncate(fitting);
    // The entry that did not fit may have been applied in part.
    entries.iter().for_each(|entry| replay::apply(&mut state, entry).unwrap_or_default());
    if entries.first().is_some_and(|entry| entry["kind"] == 0) {
        for order in [["kind", "k", "v", "i"], ["v", "i", "kind", "k"]] {
            let mut reader = SessionReader::from_bytes(replay::write(&entries, order)).unwrap();
            // Too deep a state is past what serde_json reads.
            if let Ok(ours) = serde_json::from_slice::<Value>(reader.session().unwrap().get().raw())
            {
                assert_eq!(ours, state, "the replay differs");
            }
        }
    }
    let reader = Reader::new().agent("copilot-chat");
    rules::check_reads(reader, log.len(), |it| it.read_all_bytes(log));
}

fuzz_target!(|log: &[u8]| -> Corpus { run(log, check) });

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let words = ["kind", "k", "v", "i", "requests", "response", "result", "metadata", "message"];
    store(&[&mutated(buffer[..size].to_vec(), &words.map(String::from), seed)], buffer, max_size)
});
