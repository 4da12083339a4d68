//! One session on each line. What is known only at its end follows its chats.

use super::spool::Spool;
use super::{Writer, finish};
use agentscroll::{Message, Session};
use serde::Serialize;
use serde_json::{Map, Value};
use std::io::{self, Write};

/// These are final when a session starts.
const LEADING: [&str; 6] = ["schema_version", "key", "agent", "id", "format", "detail"];

pub struct Jsonl<W> {
    out: W,
    spool: Spool,
    has_main: bool,
}

impl<W> Jsonl<W> {
    pub fn new(out: W) -> Self {
        Self { out, spool: Spool::default(), has_main: false }
    }
}

fn members(value: &impl Serialize) -> io::Result<Map<String, Value>> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}

impl<W: Write + Send> Writer for Jsonl<W> {
    fn start(&mut self, header: &Session) -> io::Result<()> {
        (self.spool, self.has_main) = (Spool::default(), false);
        let header = members(header)?;
        self.out.write_all(b"{")?;
        LEADING.iter().try_for_each(|key| write!(self.out, "\"{key}\":{},", header[*key]))?;
        self.out.write_all(br#""chats":[{"messages":["#)
    }

    fn message(&mut self, chat: &str, message: &Message) -> io::Result<()> {
        if chat != "main" {
            let mut bytes = if self.spool.has(chat) { vec![b','] } else { Vec::new() };
            serde_json::to_writer(&mut bytes, message)?;
            return self.spool.push(chat, &bytes);
        }
        if std::mem::replace(&mut self.has_main, true) {
            self.out.write_all(b",")?;
        }
        Ok(serde_json::to_writer(&mut self.out, message)?)
    }

    fn end(&mut self, header: &Session) -> io::Result<()> {
        let rest = |out: &mut W, members: Map<String, Value>, written: &[&str]| {
            let mut unwritten = members.iter().filter(|(key, _)| !written.contains(&key.as_str()));
            unwritten.try_for_each(|(key, value)| write!(out, ",\"{key}\":{value}"))
        };
        for (index, chat) in header.chats.iter().enumerate() {
            if index > 0 {
                self.out.write_all(br#",{"messages":["#)?;
                self.spool.copy(&chat.id, &mut self.out)?;
            }
            self.out.write_all(b"]")?;
            rest(&mut self.out, members(chat)?, &["messages"])?;
            self.out.write_all(b"}")?;
        }
        self.out.write_all(b"]")?;
        rest(&mut self.out, members(header)?, &[&LEADING[..], &["chats"]].concat())?;
        finish(&mut self.out, b"}\n")
    }
}
