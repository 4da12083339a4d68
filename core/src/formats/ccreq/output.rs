use super::Uri;
use crate::container::Input;
use crate::model::Result;
use std::io::{BufRead, BufReader, Read};

model! {
    /// A line of the output channel `GitHub Copilot Chat` that names an entry.
    #[derive(Eq)]
    pub struct OutputLine {
        /// `YYYY-MM-DD HH:MM:SS.mmm`, in a zone that the log does not name.
        pub local_time: Option<String>,
        /// The entry. The first line of a log names the latest, and says no more.
        pub uri: Uri,
        /// `markdown` for a note; for a request `success`, `cancelled` or the kind of failure.
        pub status: Option<String>,
        /// The model that was asked for.
        pub model: Option<String>,
        /// The model that answered, if it is another.
        pub resolved_model: Option<String>,
        /// How long the request took.
        pub duration_ms: Option<u64>,
        /// Who asked, such as `panel/editAgent`.
        pub name: Option<String>,
    }
}

impl OutputLine {
    /// Reads one line, with or without its time. Absent for the channel's other lines.
    ///
    /// ```
    /// use agentscroll::formats::ccreq::OutputLine;
    ///
    /// let log = "2026-03-02 10:00:00.000 [info] request done\n\
    ///     2026-03-02 10:00:00.004 [info] ccreq:4e5f6a7b.copilotmd | success | a -> b | 812ms | [title]";
    /// let lines: Vec<_> = log.lines().filter_map(OutputLine::parse).collect();
    /// assert_eq!((lines.len(), lines[0].uri.id(), lines[0].duration_ms), (1, Some("4e5f6a7b"), Some(812)));
    /// ```
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim_start_matches('\u{feff}').trim();
        let (time, said) = stamped(line).map_or((None, line), |(time, said)| (Some(time), said));
        let latest = said.strip_prefix("Latest entry: ");
        let mut fields = latest.unwrap_or(said).splitn(5, " | ");
        let uri = fields.next().filter(|uri| uri.starts_with("ccreq:") && !uri.contains(' '))?;
        let status = fields.next();
        latest.or(status)?;
        let models =
            fields.next().map(|it| it.split_once(" -> ").map_or((it, None), |(a, b)| (a, Some(b))));
        Some(Self {
            local_time: time.map(Into::into),
            uri: uri.parse().ok()?,
            status: status.map(Into::into),
            model: models.map(|(model, _)| model).filter(|it| *it != "undefined").map(Into::into),
            resolved_model: models.and_then(|(_, resolved)| resolved).map(Into::into),
            duration_ms: fields.next().and_then(|it| it.strip_suffix("ms")?.parse().ok()),
            name: fields
                .next()
                .and_then(|it| it.strip_prefix('[')?.strip_suffix(']'))
                .map(Into::into),
        })
    }
}

/// The time of a line, and what follows its level.
fn stamped(line: &str) -> Option<(&str, &str)> {
    let (time, rest) = line.split_at_checked(23)?;
    let fits = |(byte, form): (u8, u8)| byte == form || (form == b'0' && byte.is_ascii_digit());
    let (_, said) = rest.strip_prefix(" [")?.split_once("] ")?;
    time.bytes().zip(*b"0000-00-00 00:00:00.000").all(fits).then_some((time, said))
}

/// Whether this is the start of the channel, and not some text that quotes it.
pub(super) fn starts(head: &[u8]) -> bool {
    let first = String::from_utf8_lossy(&head[..head.len().min(64)]);
    let mut lines = head.split(|byte| *byte == b'\n').map(String::from_utf8_lossy);
    (stamped(&first).is_some()
        || ["ccreq:", "Latest entry: "].iter().any(|it| first.starts_with(it)))
        && lines.any(|line| OutputLine::parse(&line).is_some())
}

pub(super) fn lines(input: &Input) -> Result<impl Iterator<Item = Result<OutputLine>>> {
    let (mut reader, mut line) = (BufReader::new(input.reader(0)?), Vec::new());
    Ok(std::iter::from_fn(move || {
        loop {
            line.clear();
            // Other lines can be long, and are passed over in pieces.
            match reader.by_ref().take(1 << 16).read_until(b'\n', &mut line) {
                Ok(0) => return None,
                Ok(_) => {}
                Err(error) => return Some(Err(input.error(&error))),
            }
            if let Some(line) = OutputLine::parse(&String::from_utf8_lossy(&line)) {
                return Some(Ok(line));
            }
        }
    }))
}
