use super::transcript::{Sheet, Transcript};
use crate::args::Options;
use crate::report::Report;
use crate::text::{self, BOLD, DIM, paint};
use crate::{Outcome, output};
use agentscroll::{ErrorCode, History, Index, IndexedSession, Reader, Session};
use anstyle::Style;
use std::io::{self, Write};
use std::path::Path;

pub fn show(
    history: &History,
    options: &Options,
    target: &Path,
    json: bool,
    expand: bool,
    report: &mut Report,
) -> Outcome {
    let looks_like_path = target.components().count() > 1
        || (target.extension().is_some() && !target.to_string_lossy().contains(':'));
    let session = if target.exists() || looks_like_path {
        let reader = Reader::new()
            .detail(options.detail.unwrap_or_default())
            .limits(options.limits())
            .threads(options.threads.unwrap_or(0));
        options.agent.iter().fold(reader, Reader::agent).read(target)?
    } else {
        let key = target.to_string_lossy();
        match history.get(&key) {
            Err(error) if error.code() == ErrorCode::NoSession && !json => {
                let index = options.index(history.clone());
                let found = index.and_then(|index| Ok((index.get(&key)?, index)));
                let (session, index) = found.ok().filter(|it| it.0.missing).ok_or(error)?;
                return from_index(&index, &session, report);
            }
            outcome => outcome?,
        }
    };
    report.end_progress();
    report.problems(&session.diagnostics);
    if json {
        return output::json(&session);
    }
    let mut transcript = Transcript::new(Printed(output::styled()), expand);
    write(&mut transcript, &session, expand)?;
    Ok(transcript.sheet.0.flush()?)
}

/// A search still finds a session whose source is gone, so its key must lead somewhere.
fn from_index(index: &Index, session: &IndexedSession, report: &Report) -> Outcome {
    report.end_progress();
    let mut transcript = Transcript::new(Printed(output::styled()), false);
    transcript.sheet.line(
        0,
        BOLD,
        &text::line(session.title.as_ref().unwrap_or(&session.key)),
        "",
    )?;
    transcript.sheet.line(0, DIM, "source missing: this is what the search index has kept", "")?;
    for passage in index.passages(&session.key, 0, usize::MAX)? {
        transcript.passage(&passage)?;
    }
    Ok(transcript.sheet.0.flush()?)
}

fn write(
    transcript: &mut Transcript<impl Sheet>,
    session: &Session,
    expand: bool,
) -> io::Result<()> {
    transcript.sheet.line(0, BOLD, &super::title(session), "")?;
    for (name, value) in super::session_facts(session) {
        transcript.sheet.line(0, DIM, &format!("{name}: {value}"), "")?;
    }
    for (index, chat) in session.chats.iter().enumerate() {
        if index > 0 {
            transcript.chat(chat)?;
        }
        let inherited = chat.messages.iter().filter(|message| message.inherited && !expand).count();
        if inherited > 0 {
            let count = text::count(inherited as u64, "inherited message");
            transcript.sheet.heading(DIM, &format!("({count})"), "")?;
        }
        chat.messages.iter().try_for_each(|message| transcript.message(message, expand))?;
    }
    Ok(())
}

struct Printed<W>(W);

impl<W: Write> Sheet for Printed<W> {
    fn line(&mut self, indent: u8, style: Style, text: &str, note: &str) -> io::Result<()> {
        let note = if note.is_empty() { String::new() } else { format!(" {}", paint(DIM, note)) };
        writeln!(self.0, "{:indent$}{}{note}", "", paint(style, text), indent = usize::from(indent))
    }
}
