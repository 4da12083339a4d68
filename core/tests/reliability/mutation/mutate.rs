//! Random changes that keep JSON well-formed, so that they reach the mappings.

use fastrand::Rng;
use std::ops::Range;

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "null", "true", "false", "0", "1", "2", "3", "-1", "0.5", "1e308", "-1e308", "4294967296",
    "9223372036854775807", "-9223372036854775808", "18446744073709551615", "253402300800000",
    "[]", "{}", "[null]", "[{}]", "[[]]", r#""""#, r#"" ""#, r#""é""#, r#""a😀😀😀😀😀😀😀😀😀""#,
    r#""\ud83d""#, r#""main""#, r#""..""#, r#""9999-12-31T23:59:59Z""#, r#""-009999-01-02T00:00:00Z""#,
];

const PIECES: &[&str] = &[
    "\n",
    "\r\n",
    " ",
    "é",
    "😀",
    "İ",
    "\u{a0}",
    "\0",
    "\"",
    "\\",
    "<",
    ">",
    "</",
    "/",
    ":",
    "-",
    "%",
    "#",
    "~2",
    "```",
    "~~~",
    "99999999999999999999",
];

/// A value in a text.
#[derive(Clone)]
struct Spot {
    /// With its quotes. Empty, and at the value, if it is no member.
    key: Range<usize>,
    value: Range<usize>,
    is_top: bool,
}

/// The values of JSON or JSON Lines, as far as the text is that.
fn spots(text: &[u8]) -> Vec<Spot> {
    let (mut found, mut open, mut key, mut at) = (Vec::<Spot>::new(), Vec::new(), None, 0);
    while let Some(&first) = text.get(at) {
        let start = at;
        at += 1;
        match first {
            b'"' => {
                while text.get(at).is_some_and(|byte| *byte != b'"') {
                    at += 1 + usize::from(text[at] == b'\\');
                }
                at = text.len().min(at + 1);
            }
            b'-' | b'0'..=b'9' | b't' | b'f' | b'n' => {
                let goes_on = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                at += text[at..].iter().take_while(goes_on).count();
            }
            b'{' | b'[' => {}
            _ => {
                if first == b':' && found.last().is_some_and(|it| text[it.value.start] == b'"') {
                    key = found.pop().map(|it| it.value);
                } else if let Some(index) = open.pop_if(|_| first | 0x20 == b'}') {
                    let container: &mut Spot = &mut found[index];
                    container.value.end = at;
                }
                continue;
            }
        }
        let key = key.take().unwrap_or(start..start);
        found.push(Spot { key, value: start..at, is_top: open.is_empty() });
        open.extend((first | 0x20 == b'{').then_some(found.len() - 1));
    }
    found
}

/// Changes texts with pieces of themselves, odd values, and `words` that a format knows.
pub struct Mutator<'a> {
    pub random: Rng,
    pub words: &'a [String],
}

impl Mutator<'_> {
    /// Makes one change.
    pub fn mutate(&mut self, text: &mut Vec<u8>) {
        let has_records = text.split(|byte| *byte == b'\n').any(|it| it.starts_with(b"{"));
        let spots = if has_records || text.starts_with(b"[") { spots(text) } else { Vec::new() };
        let (range, new) = match spots.is_empty() || self.random.u8(..16) == 0 {
            true => self.prose(text),
            false => self.json(text, &spots),
        };
        text.splice(range, new);
    }

    fn word(&mut self) -> String {
        format!("\"{}\"", self.random.choice(self.words).map_or("id", String::as_str))
    }

    fn value(&mut self, text: &[u8], spots: &[Spot]) -> Vec<u8> {
        match self.random.u8(..8) {
            0..3 => self.random.choice(VALUES).unwrap().as_bytes().to_vec(),
            3 | 4 => self.word().into_bytes(),
            5 => [b"{", self.word().as_bytes(), b":", &self.value(text, spots), b"}"].concat(),
            _ => text[self.random.choice(spots).unwrap().value.clone()].to_vec(),
        }
    }

    fn json(&mut self, text: &[u8], spots: &[Spot]) -> (Range<usize>, Vec<u8>) {
        let records: Vec<_> = spots.iter().filter(|it| it.is_top).cloned().collect();
        let among = if records.len() > 1 && self.random.u8(..5) == 0 { &records } else { spots };
        let Spot { key, value, is_top } = self.random.choice(among).unwrap().clone();
        // Ids and kinds mean most when they come from under the same key.
        let peers = spots
            .iter()
            .filter(|it| it.is_top == is_top && text[it.key.clone()] == text[key.clone()]);
        let peer = *self.random.choice(&peers.collect::<Vec<_>>()).unwrap();
        let (old, separator) = (&text[value.clone()], if is_top { b"\n" } else { b"," });
        match (self.random.u8(..12), old[0]) {
            (0 | 1, _) => (value, text[peer.value.clone()].to_vec()),
            (2 | 3, _) => match (text.get(value.end), text[..key.start].last()) {
                (Some(b','), _) => (key.start..value.end + 1, Vec::new()),
                (_, Some(b',')) => (key.start - 1..value.end, Vec::new()),
                _ => (key.start..value.end, Vec::new()),
            },
            (4..7, _) if key.is_empty() => (key, [&text[peer.value.clone()], separator].concat()),
            (4, _) => (key, self.word().into_bytes()),
            (5 | 6, _) => {
                let (name, value) = (self.word(), self.value(text, spots));
                (key.start..key.start, [name.as_bytes(), b":", &value, b","].concat())
            }
            (7..10, b'"') => {
                let mut inner = serde_json::from_slice::<String>(old).unwrap_or_default().into();
                self.mutate(&mut inner);
                (value, serde_json::to_vec(&String::from_utf8_lossy(&inner)).unwrap())
            }
            _ => (value, self.value(text, spots)),
        }
    }

    fn prose(&mut self, text: &[u8]) -> (Range<usize>, Vec<u8>) {
        let is_by_line = self.random.bool();
        let mut stretch = || {
            let start = self.random.usize(..=text.len());
            let end = text.len().min(start + self.random.usize(..12));
            let before = text[..start].iter().rposition(|byte| *byte == b'\n');
            let after = text[end..].iter().position(|byte| *byte == b'\n');
            let lines = before.map_or(0, |at| at + 1)..after.map_or(text.len(), |at| end + at + 1);
            if is_by_line { lines } else { start..end }
        };
        let (target, source) = (stretch(), stretch());
        let piece = self.random.choice(PIECES).unwrap().as_bytes().to_vec();
        match self.random.u8(..8) {
            0 | 1 => (target, Vec::new()),
            2 | 3 => (target.start..target.start, text[source].to_vec()),
            4 => (target.start..text.len(), Vec::new()),
            // The same length keeps a binary record whole.
            5 => (target.start..text.len().min(target.start + 1), vec![self.random.u8(..128)]),
            _ => (target.start..target.start, piece),
        }
    }
}
