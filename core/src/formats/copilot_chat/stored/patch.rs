//! Applies the entries of the mutation log to an outline.
//!
//! The editor gives up on a whole session at the first entry that does not fit. Here it costs only
//! itself, and a missing parent is made.

use super::Stored;
use super::log::Entry;
use crate::container::json::Outline;
use crate::container::{Input, Limit};
use crate::model::{Diagnostic, DiagnosticCode, Error, Result};

pub(super) enum Key {
    Name(Box<str>),
    Index(u64),
}

#[derive(Default)]
pub(super) struct Patcher {
    /// How many empty elements the indexes have called into being.
    holes: u64,
    /// The number of requests when an entry was lost, which may have added more.
    lost_at: Option<usize>,
}

struct Edit {
    kind: i64,
    length: Option<u64>,
    value: Option<Outline>,
}

/// Why an entry was not applied.
enum Refusal {
    /// It has an index where the session has an object, or a name where it has an array.
    Misfit,
    TooManyHoles,
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

fn is_requests(key: &Key) -> bool {
    matches!(key, Key::Name(name) if &**name == "requests")
}

impl Stored {
    fn requests_mut(&mut self) -> Result<Option<&mut Vec<Outline>>> {
        let Outline::Object(members) = &mut self.root else { return Ok(None) };
        let Some((_, requests)) = members.iter_mut().find(|(key, _)| &**key == "requests") else {
            return Ok(None);
        };
        Ok(if let Outline::Array(requests) = requests.open(&self.input)? {
            Some(requests)
        } else {
            None
        })
    }

    /// Sets aside the requests from `length` on. They were paid for.
    pub(super) fn cut_requests(&mut self, length: usize) -> Result<()> {
        self.digests.truncate(length);
        let cut =
            self.requests_mut()?.map(|requests| requests.split_off(length.min(requests.len())));
        self.removed.extend(cut.into_iter().flatten());
        Ok(())
    }
}

impl Patcher {
    pub(super) fn lost_an_entry(&mut self, stored: &Stored) {
        self.lost_at = self.lost_at.or(Some(stored.requests().len()));
    }

    pub(super) fn apply(
        &mut self,
        stored: &mut Stored,
        entry: Entry,
    ) -> Result<Option<Diagnostic>> {
        let bad = |message| Some(Diagnostic::new(DiagnosticCode::BadRecord, message));
        let (kind, path) = match (entry.kind, entry.path) {
            (Some(0), _) => return Ok(None),
            (Some(kind @ 1..=3), Some(path)) => (kind, path),
            (Some(1..=3) | None, _) => return Ok(bad("a log entry has no kind or no path")),
            (Some(kind), _) => {
                return Ok(Some(Diagnostic::new(
                    DiagnosticCode::UnknownRecord,
                    format!("unknown log entry `{kind}`"),
                )));
            }
        };
        let Some((last, parents)) = path.split_last() else { return Ok(None) };
        if kind == 2 && !matches!(entry.value, None | Some(Outline::Array(_))) {
            return Ok(bad("a log entry appends something that is no array"));
        }
        let mut problem = (kind == 2 && entry.has_bad_length).then(|| {
            Diagnostic::new(
                DiagnosticCode::BadField,
                "a log entry's `i` is no index, so it appends",
            )
        });
        if matches!(stored.root, Outline::Null) {
            let lack = self.lost_at.is_none().then(|| bad("the log lacks its first entry"));
            problem = lack.flatten().or(problem);
            self.lost_at = Some(0);
        }
        let length = entry.length.filter(|_| kind == 2);
        let wanted = path
            .iter()
            .filter_map(|key| if let Key::Index(index) = key { Some(*index) } else { None });
        if wanted.chain(length).any(|index| index > u64::from(u32::MAX)) {
            return Ok(Some(over_the_limit()));
        }
        match (&path[..], kind) {
            ([list], 2) if is_requests(list) => {
                stored.cut_requests(length.map_or(usize::MAX, |length| length as usize))?
            }
            ([list], _) if is_requests(list) => stored.cut_requests(0)?,
            ([list, Key::Index(index), rest @ ..], _) if is_requests(list) => {
                let index = *index as usize;
                stored.digests.truncate(index);
                if !rest.is_empty()
                    && index >= stored.requests().len()
                    && !self.realign(stored, index)?
                {
                    problem = problem.or(bad("a log entry changes a request that is missing"));
                }
                let replaced = stored.requests().get(index).filter(|_| rest.is_empty()).cloned();
                stored.removed.extend(replaced);
            }
            _ => {}
        }
        let edit = Edit { kind, length, value: entry.value };
        match self.edit(&mut stored.root, parents, last, edit, &stored.input) {
            Ok(()) => Ok(problem),
            Err(Refusal::Misfit) => Ok(bad("a log entry's path does not fit the session")),
            Err(Refusal::TooManyHoles) => Ok(Some(over_the_limit())),
            Err(Refusal::Failed(error)) => Err(error),
        }
    }

    fn edit(
        &mut self,
        root: &mut Outline,
        parents: &[Key],
        last: &Key,
        edit: Edit,
        input: &Input,
    ) -> Result<(), Refusal> {
        let parent = parents.iter().try_fold(root, |parent, key| self.child(parent, key, input))?;
        if let (Key::Name(name), 3, _) | (Key::Name(name), 1, None) = (last, edit.kind, &edit.value)
        {
            if let Outline::Object(members) = parent.open(input)? {
                members.retain(|(key, _)| key != name);
            }
            return Ok(());
        }
        let target = self.child(parent, last, input)?;
        if edit.kind != 2 {
            *target = edit.value.filter(|_| edit.kind == 1).unwrap_or_default();
            return Ok(());
        }
        let elements = self.array(target, edit.length.unwrap_or(0), input)?;
        elements.truncate(edit.length.map_or(usize::MAX, |length| length as usize));
        if let Some(Outline::Array(mut more)) = edit.value {
            elements.append(&mut more);
        }
        Ok(())
    }

    /// Requests pushed after a lost entry may stand too early. A patch is for the newest one, so
    /// its index tells how many are missing before them.
    fn realign(&mut self, stored: &mut Stored, index: usize) -> Result<bool> {
        let most = stored.input.control.limits.get(Limit::ArrayIndex);
        let Some(requests) = stored.requests_mut()? else { return Ok(false) };
        let missing = index + 1 - requests.len().min(index);
        let at = self
            .lost_at
            .take()
            .filter(|at| *at < requests.len() && self.holes + missing as u64 <= most);
        if let Some(at) = at {
            self.holes += missing as u64;
            requests.splice(at..at, std::iter::repeat_n(Outline::Null, missing));
            stored.digests.truncate(at);
        }
        Ok(at.is_some())
    }

    /// The elements of `outline`, at least `length` of them.
    fn array<'a>(
        &mut self,
        outline: &'a mut Outline,
        length: u64,
        input: &Input,
    ) -> Result<&'a mut Vec<Outline>, Refusal> {
        let Outline::Array(elements) = container(outline, Outline::Array(Vec::new()), input)?
        else {
            return Err(Refusal::Misfit);
        };
        let holes = length.saturating_sub(elements.len() as u64);
        if self.holes + holes > input.control.limits.get(Limit::ArrayIndex) {
            return Err(Refusal::TooManyHoles);
        }
        self.holes += holes;
        elements.extend(std::iter::repeat_n(Outline::Null, holes as usize));
        Ok(elements)
    }

    fn child<'a>(
        &mut self,
        parent: &'a mut Outline,
        key: &Key,
        input: &Input,
    ) -> Result<&'a mut Outline, Refusal> {
        let name = match key {
            Key::Index(index) => {
                return Ok(&mut self.array(parent, index + 1, input)?[*index as usize]);
            }
            Key::Name(name) => name,
        };
        let Outline::Object(members) = container(parent, Outline::Object(Vec::new()), input)?
        else {
            return Err(Refusal::Misfit);
        };
        let at = members.iter().position(|(key, _)| key == name).unwrap_or(members.len());
        if at == members.len() {
            members.push((name.clone(), Outline::Null));
        }
        Ok(&mut members[at].1)
    }
}

/// Opens a container, or puts `empty` in the place of a value that is none.
fn container<'a>(
    outline: &'a mut Outline,
    empty: Outline,
    input: &Input,
) -> Result<&'a mut Outline> {
    if !matches!(outline.open(input)?, Outline::Object(_) | Outline::Array(_)) {
        *outline = empty;
    }
    Ok(outline)
}

fn over_the_limit() -> Diagnostic {
    let message = Limit::ArrayIndex.passed_by("an index in a log entry");
    Diagnostic::new(DiagnosticCode::LimitExceeded, message)
}
