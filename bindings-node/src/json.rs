//! JSON as Node wants it: camelCase keys, and nothing but ASCII, which V8 takes in without decoding.

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, Write};

/// A vendor's JSON is written as a raw fragment, and so keeps its keys.
pub fn write(out: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    value.serialize(&mut Serializer::with_formatter(out, Camel { in_key: false }))
}

struct Camel {
    in_key: bool,
}

impl Formatter for Camel {
    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.in_key = true;
        out.write_all(if first { b"" } else { b"," })
    }

    fn end_object_key<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.in_key = false;
        Ok(())
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if !self.in_key {
            return write_ascii(out, text);
        }
        let mut words = text.as_bytes().split(|byte| *byte == b'_');
        out.write_all(words.next().unwrap_or_default())?;
        words.filter_map(<[u8]>::split_first).try_for_each(|(first, rest)| {
            out.write_all(&[first.to_ascii_uppercase()])?;
            out.write_all(rest)
        })
    }

    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        write_ascii(out, json)
    }
}

fn write_ascii<W: ?Sized + Write>(out: &mut W, text: &str) -> io::Result<()> {
    if text.is_ascii() {
        return out.write_all(text.as_bytes());
    }
    let mut written = 0;
    for (at, wide) in text.match_indices(|char: char| !char.is_ascii()) {
        out.write_all(&text.as_bytes()[written..at])?;
        wide.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        written = at + wide.len();
    }
    out.write_all(&text.as_bytes()[written..])
}
