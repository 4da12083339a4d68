//! Where the values of valid JSON lie, so that a test can change one and leave all else as it is.

use std::ops::Range;

/// A name that no format knows.
pub const NEW: &str = "x_novel";

pub struct Node {
    /// With its quotes. Empty if it is no member.
    pub key: Range<usize>,
    pub span: Range<usize>,
    pub children: Vec<Node>,
}

impl Node {
    /// All that lies below it, each with its parent.
    pub fn descendants(&self) -> Vec<(&Self, &Self)> {
        let below = self.children.iter().flat_map(Self::descendants);
        self.children.iter().map(|child| (self, child)).chain(below).collect()
    }
}

pub fn is_valid(bytes: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok()
}

/// The values that follow one another in `bytes`.
pub fn nodes(bytes: &[u8]) -> Vec<Node> {
    sequence(bytes, &mut 0)
}

fn sequence(bytes: &[u8], at: &mut usize) -> Vec<Node> {
    let (mut nodes, mut key) = (Vec::<Node>::new(), 0..0);
    while let Some(&byte) = bytes.get(*at) {
        let (start, mut children) = (*at, Vec::new());
        *at += 1;
        match byte {
            b'}' | b']' => break,
            b'{' | b'[' => children = sequence(bytes, at),
            b':' => {
                key = nodes.pop().unwrap().span;
                continue;
            }
            b',' | ..=b' ' => continue,
            b'"' => {
                while bytes[*at] != b'"' {
                    *at += 1 + usize::from(bytes[*at] == b'\\');
                }
                *at += 1;
            }
            _ => *at += bytes[*at..].iter().take_while(|it| !b",]} \r\n".contains(it)).count(),
        }
        nodes.push(Node { key: std::mem::take(&mut key), span: start..*at, children });
    }
    nodes
}

/// The text without its escapes, however often it was escaped. Good enough to find words in.
pub fn unescaped(text: &str) -> String {
    let mut pieces = text.split('\\');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let code =
            piece.strip_prefix('u').and_then(|it| u32::from_str_radix(it.get(..4)?, 16).ok());
        match code.and_then(char::from_u32) {
            Some(letter) => format!("{text}{letter}{}", &piece[5..]),
            // The first letter may be an escape, or follow an escaped backslash.
            None => format!("{text} {piece} {}", piece.get(1..).unwrap_or_default()),
        }
    })
}

pub fn spliced(bytes: &[u8], range: Range<usize>, new: impl AsRef<[u8]>) -> Vec<u8> {
    [&bytes[..range.start], new.as_ref(), &bytes[range.end..]].concat()
}
