//! Reads for the services that make rows, which need a session's final header at its first message.

use super::History;
use super::bills::Bills;
use super::survey::{Entry, Survey};
use crate::formats::support::Diagnostics;
#[cfg(feature = "tables")]
use crate::model::{Detail, Event};
use crate::model::{Diagnostic, Result, Session};

/// The usage of a history, without what is inherited.
pub(crate) struct Ledger {
    /// Oldest first.
    pub sessions: Vec<(Session, Bills)>,
    /// As in a `Scan`.
    pub diagnostics: Vec<Diagnostic>,
}

impl History {
    /// One parallel pass. The counts in the headers are final only with `recount`, which reads
    /// forks a second time.
    pub(crate) fn ledger(&self, recount: bool) -> Result<Ledger> {
        let survey = Survey::billed(self, recount)?;
        let mut all = survey.paid.unwrap_or_default();
        let mut problems = Diagnostics::default();
        problems.extend(survey.diagnostics.into_iter().filter(Diagnostic::is_problem));
        let session = |Entry { header, verdict, .. }| {
            let mut paid = all.remove(&header.key).unwrap_or_default();
            paid.drop_copies(&verdict.inherited);
            problems.extend(header.diagnostics.iter().filter(|it| it.is_problem()).cloned());
            (*header, paid)
        };
        let sessions = survey.entries.into_iter().map(session).collect();
        Ok(Ledger { sessions, diagnostics: problems.into_vec() })
    }

    #[cfg(feature = "tables")]
    pub(crate) fn thread_count(&self) -> usize {
        self.reader.thread_count()
    }

    /// `needed`, unless the caller has asked for less.
    #[cfg(feature = "tables")]
    pub(crate) fn detail_up_to(&self, needed: Detail) -> Detail {
        needed.min(self.detail.unwrap_or_default())
    }

    /// The events of `stream`, but a session starts with the header that the first pass ended on.
    #[cfg(feature = "tables")]
    pub(crate) fn settled(&self, visit: impl FnMut(Event) -> Result<()> + Send) -> Result<()> {
        use crate::formats::support::Consumer;
        use std::collections::HashMap;

        struct Settled<F>(HashMap<String, Session>, F);

        impl<F: FnMut(Event) -> Result<()> + Send> Consumer for Settled<F> {
            fn event(&mut self, mut event: Event) -> Result<()> {
                if let Event::SessionStart { session, header } = &mut event
                    && let Some(known) = self.0.remove(&**session)
                {
                    **header = known;
                }
                (self.1)(event)
            }
        }

        let survey = Survey::planned(self)?;
        let headers = survey.entries.iter().map(|it| (it.header.key.clone(), (*it.header).clone()));
        let mut consumer = Settled(headers.collect(), visit);
        survey.stream(self, &mut consumer)
    }
}
