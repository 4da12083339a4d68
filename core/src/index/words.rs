//! Text to tokens, the same for passages and for queries.

use std::ops::Range;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A longer token is cut, in bytes.
const TOKEN: usize = 64;

/// A longer word is data, not an identifier.
const IDENTIFIER: usize = 128;

/// A token that no query has, so that no phrase reaches across it.
const GAP: &str = "· ";

/// The words of a text, each followed by a space, and then the parts of those that are identifiers.
/// `note` is told where each token comes from.
pub(super) fn tokens(text: &str, mut note: impl FnMut(Range<usize>)) -> String {
    let (mut out, mut identifiers) = (String::with_capacity(text.len() + 1), Vec::new());
    for word in words(text) {
        if is_identifier(&text[word.clone()]) {
            identifiers.push(word.clone());
        }
        if push(&text[word.clone()], &mut out) {
            note(word);
        }
    }
    for Range { start, end } in identifiers {
        out.push_str(GAP);
        note(start..start);
        for part in parts(&text[start..end]).map(|part| start + part.start..start + part.end) {
            if push(&text[part.clone()], &mut out) {
                note(part);
            }
        }
    }
    out
}

/// The tokens that a text is searched by: its words, and the same with identifiers in parts.
pub(super) fn phrases(text: &str, most: usize) -> [Vec<String>; 2] {
    let (mut whole, mut split) = (String::new(), String::new());
    for word in words(text).take(most).map(|word| &text[word]) {
        push(word, &mut whole);
        match is_identifier(word) {
            true => parts(word).for_each(|part| _ = push(&word[part], &mut split)),
            false => _ = push(word, &mut split),
        }
    }
    [whole, split].map(|tokens| tokens.split_terminator(' ').map(str::to_owned).collect())
}

/// Runs of letters and digits, with the underscores between them. In a script without spaces each
/// character is a word, so a word of any length is found as a phrase.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let is_letter = |c: &char| c.is_alphanumeric() && !is_mark(*c);
        let (skipped, first) = text[at..].char_indices().find(|(_, c)| is_letter(c))?;
        let (start, is_alone) = (at + skipped, is_unspaced(first));
        at = start + first.len_utf8();
        let goes_on = |c: char| match c.is_ascii() {
            true => !is_alone && (c.is_ascii_alphanumeric() || c == '_'),
            false => is_mark(c) || (!is_alone && c.is_alphanumeric() && !is_unspaced(c)),
        };
        at += text[at..].find(|c| !goes_on(c)).unwrap_or(text.len() - at);
        Some(start..start + text[start..at].trim_end_matches('_').len())
    })
}

/// Also the vowels and finals of decomposed Hangul, and half-width voicing marks.
fn is_mark(c: char) -> bool {
    !c.is_ascii()
        && (is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}'))
}

/// Thai, Lao, Myanmar, Khmer, Han, kana, and Hangul, whose particles cling to their words.
fn is_unspaced(c: char) -> bool {
    matches!(
        c as u32,
        0xe00..=0xeff | 0x1000..=0x109f | 0x1100..=0x11ff | 0x1780..=0x17ff | 0x2e80..=0x9fff
            | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0xff66..=0xffdc | 0x20000..=0x3ffff
    )
}

fn is_identifier(word: &str) -> bool {
    let may_split = |byte: u8| !byte.is_ascii_lowercase() && !byte.is_ascii_digit();
    word.len() <= IDENTIFIER && word.bytes().skip(1).any(may_split) && parts(word).nth(1).is_some()
}

/// `HTTPServer_poolSize` has four.
fn parts(word: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + word[at..].find(|c| c != '_')?;
        let rest = &word[start..];
        let is_end = |(before, (offset, c)): &(char, (usize, char))| {
            let next = || rest[offset + c.len_utf8()..].chars().next();
            *c == '_'
                || c.is_uppercase()
                    && (!before.is_uppercase() || next().is_some_and(char::is_lowercase))
        };
        let end = rest.chars().zip(rest.char_indices().skip(1)).find(is_end);
        at = start + end.map_or(rest.len(), |(_, (offset, _))| offset);
        Some(start..at)
    })
}

/// Adds a word without its case and accents, and a space. False if nothing is left of it.
fn push(word: &str, out: &mut String) -> bool {
    let start = out.len();
    if word.is_ascii() {
        out.push_str(&word[..word.len().min(TOKEN)]);
        out[start..].make_ascii_lowercase();
    } else if word.len() == 3 && word.starts_with(|c| matches!(c, '\u{3041}'..='\u{9fff}')) {
        out.extend(word.nfkc().filter(|c| !c.is_ascii()));
    } else {
        let letters = word.chars().take(TOKEN).nfkd().flat_map(char::to_lowercase);
        for c in letters.filter(|c| !is_accent(*c)).nfc() {
            match c {
                'ß' => out.push_str("ss"),
                'æ' => out.push_str("ae"),
                'œ' => out.push_str("oe"),
                'ς' => out.push('σ'),
                'ø' => out.push('o'),
                'ł' => out.push('l'),
                'đ' => out.push('d'),
                'ı' => out.push('i'),
                _ if c.is_alphanumeric() || c == '_' || is_mark(c) => out.push(c),
                _ => {}
            }
        }
        out.truncate(out.floor_char_boundary(start + TOKEN));
    }
    out.extend((out.len() > start).then_some(' '));
    out.len() > start
}

/// Accents, the points of Hebrew and Arabic, and variation selectors. Other marks make letters.
fn is_accent(c: char) -> bool {
    matches!(
        c as u32,
        0x300..=0x36f | 0x591..=0x5c7 | 0x64b..=0x65f | 0xfe00..=0xfe0f | 0xe0100..=0xe01ef
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_of_texts() {
        for (text, expected) in [
            ("The pool, src/db.rs!", "the pool src db rs "),
            ("__init__ pool_size", "init pool_size · pool size "),
            ("HTTPServer utf8Text SQL", "httpserver utf8text sql · http server · utf8 text "),
            ("Crème Cre\u{300}me Straße İş", "creme creme strasse is "),
            ("连接pool数 ｶﾞス か\u{3099}", "连 接 pool 数 ガ ス が "),
            ("ＡＢ ⑴ \u{1112}\u{1161}\u{11ab}글", "ab 1 한 글 "),
            ("\u{301} \0 \"*- 🙂", ""),
        ] {
            let mut count = 0;
            assert_eq!(tokens(text, |_| count += 1), expected);
            assert_eq!(count, expected.matches(' ').count());
        }
    }
}
