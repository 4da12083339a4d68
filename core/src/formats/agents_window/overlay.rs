//! What the host adds to a transcript while that is read.

use super::edits::Snapshots;
use super::notes::{tolerate, unknown};
use super::store::LOCAL_TURNS;
use super::{Turn, turn};
use crate::container::sqlite::{Database, Table};
use crate::formats::support::{Amend, Context, Diagnostics, HostTurn, Overlay, TurnIds};
use crate::model::{Detail, Message, Part, Result, Role};
use std::path::PathBuf;

const OUTPUTS: Table = Table::new("terminal_outputs", &["tool_call_id", "output"]);

const OPENING: &str = "<side-chat-context>";
const CLOSING: &str = "</side-chat-context>";

pub(super) struct Annotations {
    pub is_main: bool,
    pub turns: Vec<Spliced>,
    /// Those that may have the chat's file edits.
    pub databases: Vec<PathBuf>,
}

/// Where a local turn is kept, and where it belongs.
pub(super) struct Spliced {
    pub database: PathBuf,
    pub id: String,
    pub after: Option<TurnIds>,
}

impl Overlay for Annotations {
    fn turns(&self, cx: &Context, notes: &mut Diagnostics) -> Result<Vec<HostTurn>> {
        let mut turns = Vec::new();
        for group in self.turns.chunk_by(|a, b| a.database == b.database) {
            // The plan has reported a cut.
            let database = Database::open(&group[0].database, &cx.control);
            let Some(database) = tolerate(database, notes)? else {
                continue;
            };
            for Spliced { id, after, .. } in group {
                let messages = local_turn(&database, id, cx, notes);
                let messages = tolerate(messages, notes)?.flatten();
                turns.extend(messages.map(|messages| HostTurn { after: after.clone(), messages }));
            }
        }
        Ok(turns)
    }

    fn opens_side_chat(&self, prompt: &str) -> bool {
        wrapper_len(prompt).is_some()
    }

    fn amend<'a>(&'a self, cx: &'a Context) -> Amend<'a> {
        let mut snapshots = Snapshots::new(&self.databases, cx);
        Box::new(move |message, notes| {
            if message.role == Role::User && !self.is_main {
                unwrap_prompt(&mut message.parts);
            }
            if cx.detail == Detail::Full {
                snapshots.add(&mut message.parts, notes)
            } else {
                Ok(())
            }
        })
    }
}

fn local_turn(
    database: &Database,
    id: &str,
    cx: &Context,
    notes: &mut Diagnostics,
) -> Result<Option<Vec<Message>>> {
    let row = database.select(&LOCAL_TURNS).equal("turn_id", id).first()?;
    let Some(mut row) = row else { return Ok(None) };
    if let Some(kind) = row.text("kind").filter(|kind| kind != "local") {
        notes.push(unknown("kind of turn", &kind, database.path()));
        return Ok(None);
    }
    let document = row.json("payload")?.and_then(|it| it.ok_or_else(|| row.damage("no payload")));
    let Ok(document) = document.map_err(|damage| notes.push(damage)) else { return Ok(None) };
    let output = |call: &str| {
        let query = (cx.detail == Detail::Full).then(|| database.select(&OUTPUTS));
        let row = query.map(|query| query.equal("tool_call_id", call).first()).transpose()?;
        Ok(row.flatten().and_then(|row| row.text("output").map(String::from)))
    };
    let turn = document.root().expect::<Turn<'_>>("a turn");
    let messages = turn.map(|turn| turn::messages(id, turn, &output)).transpose();
    notes.extend(document.take_notes());
    messages
}

/// The host puts its guidance, the selection and the source's turns before a side chat's first
/// prompt.
fn unwrap_prompt(parts: &mut Vec<Part>) {
    let Some(at) = parts.iter().position(|part| part.as_text().is_some()) else { return };
    let text = parts[at].as_text().unwrap_or_default();
    if let Some((wrapper, typed)) = wrapper_len(text).map(|len| text.split_at(len)) {
        let context = Part::context(wrapper, Some("side-chat-context"));
        let split = [context, Part::text(typed.trim_start())];
        parts.splice(at..=at, split.into_iter().flatten());
    }
}

/// Both the wrapper and the prompt may quote the closing tag, so a line gives the length of what
/// is wrapped, in UTF-16. Early versions lack it.
fn wrapper_len(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(OPENING)?;
    let counted = || {
        let (length, body) = rest.strip_prefix("\nlength=")?.split_once('\n')?;
        let (length, mut units) = (length.parse::<usize>().ok()?, 0);
        let (end, _) = body.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > length
        })?;
        Some(text.len() - body[end..].strip_prefix('\n')?.strip_prefix(CLOSING)?.len())
    };
    counted().or_else(|| Some(text.rfind(CLOSING)? + CLOSING.len()))
}
