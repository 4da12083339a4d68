//! Any bytes, with no hint of whose they are.

#![no_main]

use agentscroll::Reader;
use agentscroll_fuzz::{rules, run};
use libfuzzer_sys::{Corpus, fuzz_target};
use serde::de::IgnoredAny;

fn check(bytes: &[u8]) {
    rules::check_reads(Reader::new(), bytes.len(), |it| it.read_all_bytes(bytes));
    drop(agentscroll::validate_bytes(bytes));
    for record in agentscroll::records_bytes(bytes).into_iter().flatten().flatten() {
        record.parse::<IgnoredAny>().expect("a record is not strict JSON");
    }
}

fuzz_target!(|bytes: &[u8]| -> Corpus { run(bytes, check) });
