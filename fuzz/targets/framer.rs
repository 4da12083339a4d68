//! The processor's kernel against the portable one.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for one_line in [false, true] {
        agentscroll::fuzzing::compare_kernels(bytes, one_line, 1 + bytes.len() % 3);
    }
});
