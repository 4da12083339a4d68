//! Finds the entries of a `.chatreplay.json` without decoding them.

use super::Prompt;
use super::json::read;
use super::schema::json as schema;
use crate::container::Input;
use crate::container::json::{Document, Fault, Json, Outline, Step, Stop, Text, Walker};
use crate::model::{Diagnostic, DiagnosticCode, Result, Span, Timestamp};

#[derive(Default)]
pub(super) struct Export {
    pub exported_at: Option<Timestamp>,
    pub prompts: Vec<Prompt>,
    /// Each entry, with the number of its prompt.
    pub entries: Vec<(Span, usize)>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) fn is_export(json: Json<'_>) -> bool {
    let has_logs = |json: Json<'_>| {
        json.get("logs").filter(|logs| logs.is_array()).is_some_and(|logs| {
            (json.peek::<Text>("prompt").is_some() && json.has("logCount"))
                || logs.children().next().is_some_and(is_entry)
        })
    };
    let prompts = json.get("prompts").filter(|prompts| prompts.is_array());
    has_logs(json)
        || prompts.is_some_and(|it| json.has("totalLogEntries") || it.children().any(has_logs))
}

pub(super) fn is_entry(json: Json<'_>) -> bool {
    let text = |key| json.get(key).and_then(Json::raw_str).unwrap_or_default();
    json.has("id")
        && match text("kind") {
            b"request" => {
                [&b"ChatML"[..], b"MarkdownContent", b"Completion"]
                    .iter()
                    .any(|it| text("type").starts_with(it))
                    || json.has("requestMessages")
            }
            b"toolCall" => json.has("args") && (json.has("tool") || json.has("time")),
            b"element" => json.has("maxTokens"),
            b"error" => json.has("error") && json.has("timestamp") && json.children().count() == 4,
            _ => false,
        }
}

impl Export {
    pub(super) fn open(input: &Input) -> Result<Self> {
        let mut this = Self::default();
        let mut walker = Walker::new(input, Span { start: 0, end: input.size });
        walker.gap(drop)?;
        match this.prompt(&mut walker, true) {
            Ok(()) if walker.gap(drop)?.is_some() => this.damaged(Fault::Syntax, &walker),
            Ok(()) => {}
            Err(Stop::Damage(fault)) => this.damaged(fault, &walker),
            Err(Stop::Failed(error)) => return Err(error),
        }
        if this.diagnostics.iter().all(|it| it.code == DiagnosticCode::BadField) {
            return Ok(this);
        }
        // The walk stops at damage outside the entries.
        let whole = Span { start: 0, end: input.size };
        let (outline, diagnostics) = Outline::mend(input, whole, &["prompts"])?;
        let mut mended = Self { diagnostics, ..Self::default() };
        mended.outlined(input, outline, true)?;
        Ok(if mended.entries.len() > this.entries.len() { mended } else { this })
    }

    /// `prompt`, for what is left of a damaged document.
    fn outlined(&mut self, input: &Input, outline: Outline, is_root: bool) -> Result<()> {
        let Outline::Object(all) = outline else { return Ok(()) };
        let (number, mut members) = (self.prompts.len(), Vec::new());
        self.prompts.push(Prompt::default());
        for (key, value) in all {
            match (&*key, value) {
                ("logs", Outline::Array(logs)) => {
                    self.entries.extend(logs.iter().filter_map(|it| {
                        if let Outline::Stored(span) = it { Some((*span, number)) } else { None }
                    }))
                }
                ("prompts", Outline::Array(prompts)) if is_root => {
                    prompts.into_iter().try_for_each(|it| self.outlined(input, it, false))?;
                }
                ("mcpServers", _) => {}
                (_, value) => members.push((key, value)),
            }
        }
        if let Ok(head) = Document::assemble(input, &Outline::Object(members)) {
            self.describe(number, &head);
        }
        Ok(())
    }

    fn describe(&mut self, prompt: usize, head: &Document) {
        let export = schema::Export::from(head.root());
        self.prompts[prompt] = read::prompt(export.one());
        self.exported_at = export.exported_at();
        // Arrays are left out of the head, so these two only report other values.
        let _ = (export.prompts(), export.one().logs());
        self.diagnostics.extend(head.take_notes());
    }

    fn damaged(&mut self, fault: Fault, walker: &Walker<'_>) {
        let place = Some(walker.offset());
        self.diagnostics.push(fault.diagnostic(true).at(walker.input.path(), place));
    }

    /// The document itself is a prompt too, if it has `logs`.
    fn prompt(&mut self, walker: &mut Walker<'_>, is_root: bool) -> Step<()> {
        let (number, mut members) = (self.prompts.len(), Vec::new());
        self.prompts.push(Prompt::default());
        let walked = walker.members(|walker, key| match (key, walker.peek()?) {
            ("logs", b'[') => self.logs(walker, number),
            ("prompts", b'[') if is_root => walker.elements(|it| self.prompt(it, false)).map(drop),
            // The arguments of a server may hold a key.
            ("mcpServers", _) => walker.skip().map(drop),
            _ => walker.skip().map(|span| members.push((key.into(), Outline::Stored(span)))),
        });
        match Document::assemble(walker.input, &Outline::Object(members)) {
            Ok(head) => self.describe(number, &head),
            Err(Stop::Damage(fault)) => self.damaged(fault, walker),
            Err(failure) => return Err(failure),
        }
        walked.map(drop)
    }

    fn logs(&mut self, walker: &mut Walker<'_>, prompt: usize) -> Step<()> {
        walker.require(b'[')?;
        while !walker.take(b']')? {
            let start = walker.offset();
            let skipped = walker.skip().and_then(|span| match walker.peek() {
                Ok(b',' | b']') | Err(Stop::Damage(_)) => Ok(span),
                Ok(_) => Err(Stop::Damage(Fault::Syntax)),
                Err(failure) => Err(failure),
            });
            let end = match skipped {
                Ok(span) => span.end,
                // It runs up to the next entry. Loading it reports the damage.
                Err(Stop::Damage(_)) => {
                    let seam = seam_before(walker.input, start)?;
                    walker.seek(start + 1);
                    if seam.is_empty() || !walker.find(&seam)? {
                        walker.seek(walker.end());
                    }
                    walker.offset()
                }
                Err(failure) => return Err(failure),
            };
            self.entries.push((Span { start, end }, prompt));
            walker.take(b',')?;
        }
        Ok(())
    }
}

/// The line break and indentation before an entry, with its brace. No inner object has the same.
fn seam_before(input: &Input, start: u64) -> Result<Vec<u8>> {
    let mut before = Vec::new();
    input.append(Span { start: start.saturating_sub(32), end: start + 1 }, &mut before)?;
    let seam = before.split_off(memchr::memrchr(b'\n', &before).unwrap_or(before.len()));
    Ok(if seam.trim_ascii_start() == b"{" { seam } else { Vec::new() })
}
