//! The search for a place where reading can go on.

use super::{Mender, Open, sound};
use crate::container::json::{Fault, Step, Walker};
use crate::model::{Result, Span};

/// What follows a place where reading might go on.
enum Rest {
    /// The end of the document, after these closing brackets.
    Closes(Vec<u8>),
    /// More closing brackets than containers are open. The first of them is here.
    Deeper(u64),
    Broken,
}

impl Mender<'_> {
    /// Moves to the next child of an open container. False if there is none.
    pub(super) fn resume(&mut self, mut at: u64, fault: Fault) -> Result<bool> {
        // A cut leaves no more to find, and what is inside the cut child must not pass for that.
        let needle = (fault == Fault::Torn).then(|| self.open[self.open.len() - 1].seam.clone());
        while self.budget > 0 {
            self.walker.seek(at);
            if let Some(needle) = &needle
                && (needle.is_empty() || !self.walker.find(needle)?)
            {
                break;
            }
            let Some(first) = self.walker.gap(drop)? else { break };
            let start = self.walker.offset();
            (at, self.budget) = (start + 1, self.budget - 1);
            if let Some(depth) = self.depth_of(first, &mut at, needle.is_some())? {
                self.drop_overrun(start);
                while self.open.len() > depth {
                    self.close();
                }
                self.walker.seek(start);
                self.child = (start, false);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How many containers stay open if a child begins ahead. It may move `next` past places that
    /// need not be tried.
    fn depth_of(&mut self, first: u8, next: &mut u64, is_torn: bool) -> Result<Option<usize>> {
        let start = self.walker.offset();
        let closer = match first {
            b'"' if sound(self.key())?.is_some() => b'}',
            b'"' if self.byte_at(start.saturating_sub(1)) != b',' => return Ok(None),
            b'"' | b'{' => b']',
            _ => return Ok(None),
        };
        self.walker.seek(start);
        self.budget = self.budget.saturating_sub(16);
        if closer == b']' && sound(self.value())?.is_none() {
            return Ok(None);
        }
        let seam = self.seam_at(start, closer)?;
        let alike = self.open.iter().rposition(|open| !seam.is_empty() && open.seam == seam);
        let alike = alike.map(|at| at + 1);
        let is_indented = |seam: &[u8]| seam.starts_with(b"\n");
        // What is indented further than the damaged child lies inside it.
        let own = &self.open[self.open.len() - 1].seam;
        if is_indented(&seam) && is_indented(own) && seam.len() > own.len() {
            return Ok(None);
        }
        if is_indented(&seam)
            && (alike.is_some() || self.open.iter().all(|it| it.is_sure && is_indented(&it.seam)))
        {
            return Ok(alike);
        }
        let mut before =
            self.walker.input.backwards(Span { start: start.saturating_sub(2), end: start });
        let is_value =
            first == b'{' && alike.is_none() && before.find(|byte| *byte > b' ') == Some(b':');
        if is_value || closer == b'}' && self.swallows_elements()? {
            return Ok(None);
        }
        self.walker.seek(start);
        Ok(match sound(self.rest())?.unwrap_or(Rest::Broken) {
            Rest::Closes(closers)
                if closers.first() == Some(&closer) && self.are_open(&closers) =>
            {
                Some(closers.len())
            }
            // Only elements have been checked on the way. A member's value may have run over others.
            Rest::Deeper(offset) => {
                *next = if closer == b']' { offset } else { *next };
                None
            }
            _ => alike.filter(|_| !is_torn),
        })
    }

    /// Whether the member ahead is an inner array that has lost its end, and runs on into the
    /// elements of the open one.
    fn swallows_elements(&mut self) -> Result<bool> {
        let seam = self.open[self.open.len() - 1].seam.clone();
        if !seam.contains(&b'{')
            || sound(self.key())?.is_none()
            || self.walker.gap(drop)? != Some(b'[')
        {
            return Ok(false);
        }
        let Some(array) = sound(self.skip())? else { return Ok(false) };
        let mut inside = Walker::new(self.walker.input, array);
        Ok(inside.find(&seam)? && inside.offset() > array.start + 1)
    }

    fn are_open(&self, closers: &[u8]) -> bool {
        self.open.iter().map(Open::closer).take(closers.len()).eq(closers.iter().rev().copied())
    }

    fn rest(&mut self) -> Step<Rest> {
        let (mut closers, mut first_closer) = (Vec::new(), None);
        loop {
            self.value()?;
            if self.walker.take(b':')? {
                self.skip()?;
            }
            while let Some(closer @ (b'}' | b']')) = self.walker.gap(drop)? {
                let first = *first_closer.get_or_insert(self.walker.offset());
                if closers.len() == self.open.len() {
                    return Ok(Rest::Deeper(first));
                }
                closers.push(closer);
                self.walker.require(closer)?;
            }
            if self.walker.gap(drop)?.is_none() {
                return Ok(Rest::Closes(closers));
            }
            self.walker.require(b',')?;
            self.walker.peek()?;
        }
    }
}
