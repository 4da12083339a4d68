//! Text that needs no decoding, as most ids, names and keys are.

#![allow(unsafe_code)]

/// The bytes as text, if they are ASCII and have no backslash. For short text this is several times
/// as fast as `from_utf8` and a search.
#[inline]
pub(in super::super) fn plain(bytes: &[u8]) -> Option<&str> {
    const ONES: u64 = u64::MAX / 255;
    // Sets the top bit of a byte that has it or is a backslash, and then perhaps of later ones.
    let odd = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        (word | (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES)) & (ONES << 7) != 0
    };
    let is_plain = match bytes.last_chunk() {
        Some(last) => !odd(last) && !bytes.as_chunks().0.iter().any(odd),
        None => bytes.iter().all(|byte| byte.is_ascii() && *byte != b'\\'),
    };
    // SAFETY: every byte has been found to be ASCII, which is UTF-8.
    is_plain.then(|| unsafe { std::str::from_utf8_unchecked(bytes) })
}
