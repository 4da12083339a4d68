//! The times of prompts, which only the input history has.

use crate::container::{Input, TextLines, hash};
use crate::model::{Result, Timestamp};

/// How many inputs may lie between two of the log: the answers to questions.
const GAP: usize = 32;

#[derive(Default)]
pub(super) struct Times {
    inputs: Vec<(Timestamp, u64)>,
    next: usize,
    last: u64,
}

/// Stands for a text, whatever became of its white space.
pub(super) fn digest(text: &str) -> u64 {
    hash(text.split_whitespace().collect::<String>())
}

impl Times {
    pub(super) fn load(input: &Input) -> Result<Self> {
        let (mut inputs, mut time, mut text) = (Vec::new(), None, String::new());
        let (mut lines, mut line) = (TextLines::new(&input.without_progress())?, Vec::new());
        while let Some(held) = lines.next(&mut line)? {
            held.map_err(|fault| fault.error("a line").at(input.path()))?;
            match line.strip_suffix(b"\n").unwrap_or(&line) {
                [b'+', typed @ ..] => text.push_str(&String::from_utf8_lossy(typed)),
                [b'#', stamp @ ..] => {
                    inputs.extend(time.map(|time| (time, digest(&text))));
                    time = Timestamp::from_text(stamp.trim_ascii());
                    text.clear();
                }
                _ => {}
            }
        }
        inputs.extend(time.map(|time| (time, digest(&text))));
        Ok(Self { inputs, ..Self::default() })
    }

    pub(super) fn start_run(&mut self, start: Option<Timestamp>) {
        self.next = self.inputs.partition_point(|(time, _)| Some(*time) < start);
    }

    pub(super) fn of(&mut self, text: &str) -> Option<Timestamp> {
        let wanted = digest(text);
        // The history may not store an input that repeats the last; a later one is another.
        let reach = if std::mem::replace(&mut self.last, wanted) == wanted { 1 } else { GAP };
        let mut ahead = self.inputs.iter().enumerate().skip(self.next).take(reach);
        let (at, (time, _)) = ahead.find(|(_, (_, typed))| *typed == wanted)?;
        self.next = at + 1;
        Some(*time)
    }
}
