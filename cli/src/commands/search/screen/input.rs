//! The line that is being typed.

use crate::text;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;

/// In bytes. A paste of a whole file is cut here.
const LONGEST: usize = 1000;

#[derive(Default)]
pub struct Input {
    pub text: String,
    /// A byte offset.
    pub cursor: usize,
}

impl Input {
    pub fn insert(&mut self, typed: &str) {
        let typed = &typed[..typed.floor_char_boundary(LONGEST.saturating_sub(self.text.len()))];
        let typed = typed.replace(text::is_unsafe, " ");
        self.text.insert_str(self.cursor, &typed);
        self.cursor += typed.len();
    }

    pub fn key(&mut self, key: KeyEvent) {
        let (before, after) = self.text.split_at(self.cursor);
        let left = self.cursor - before.graphemes(true).next_back().map_or(0, str::len);
        let right = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let word = before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
        let [control, alt] =
            [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|it| key.modifiers.contains(it));
        let gone = match (key.code, control, alt) {
            // Windows reports AltGr as both.
            (KeyCode::Char(c), ..) if control == alt => return self.insert(&c.to_string()),
            (KeyCode::Char('w'), true, _) | (KeyCode::Backspace, _, true) => word..self.cursor,
            (KeyCode::Backspace, ..) | (KeyCode::Char('h'), true, _) => left..self.cursor,
            (KeyCode::Delete, ..) => self.cursor..right,
            (KeyCode::Char('u'), true, _) => 0..self.cursor,
            (KeyCode::Char('k'), true, _) => self.cursor..self.text.len(),
            (KeyCode::Left, ..) => left..left,
            (KeyCode::Right, ..) => right..right,
            (KeyCode::Home, ..) | (KeyCode::Char('a'), true, _) => 0..0,
            (KeyCode::End, ..) | (KeyCode::Char('e'), true, _) => self.text.len()..self.text.len(),
            _ => return,
        };
        self.cursor = gone.start;
        self.text.replace_range(gone, "");
    }
}
