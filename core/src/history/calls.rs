//! What a [`History`] can be asked.

use super::fold::Collector;
use super::survey::{Entry, Survey};
use super::{Diagnosis, History, Listing, Location, Scan, Sessions, Source, Stream, discover};
use crate::agents::Agent;
use crate::model::{Detail, Error, ErrorCode, Result, Session};
use std::time::Instant;

impl History {
    /// The files that were found, without reading their conversations.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let sources = agentscroll::History::at(home).agents(["codex"]).sources()?;
    /// assert!(sources[0].path.is_file());
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn sources(&self) -> Result<Vec<Source>> {
        let found = discover::find(self)?;
        let files = found
            .units
            .iter()
            .flat_map(|unit| unit.files.iter().map(|file| Source::new(unit.owner.agent, file)));
        Ok(files.collect())
    }

    /// The header of each session, oldest first. Its chats have no messages.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let listing = agentscroll::History::at(home).agents(["codex"]).list()?;
    /// assert!(listing.sessions[0].key.starts_with("codex:"));
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn list(&self) -> Result<Listing> {
        let survey = Survey::counted(self, Detail::Summary)?;
        Ok(Listing {
            diagnostics: survey.diagnostics,
            sessions: survey.entries.into_iter().map(|entry| *entry.header).collect(),
        })
    }

    /// Totals, overall and for each agent.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let scan = agentscroll::History::at(home).agents(["codex"]).scan()?;
    /// assert_eq!(scan.agents[0].totals.prompts, scan.totals.prompts);
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn scan(&self) -> Result<Scan> {
        let start = Instant::now();
        Ok(Scan::new(&Survey::counted(self, Detail::Summary)?, start))
    }

    /// Where it looked, what it found, and everything that was odd. By default every part is decoded.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let diagnosis = agentscroll::History::at(home).agents(["codex"]).diagnose()?;
    /// diagnosis.notes.iter().for_each(|note| println!("{note}"));
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn diagnose(&self) -> Result<Diagnosis> {
        let start = Instant::now();
        Ok(Diagnosis::new(Survey::counted(self, Detail::Full)?, start))
    }

    /// The places that are searched, and what is in each. No conversation is read.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let locations = agentscroll::History::at(home).agents(["codex"]).locations()?;
    /// assert!(locations.iter().any(|it| it.exists && it.files > 0));
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn locations(&self) -> Result<Vec<Location>> {
        Ok(discover::find(self)?.locations)
    }

    /// The session with this key or id, or with one that starts so if there is only one. A session
    /// of VS Code's Agents window also goes by the keys and ids of its transcripts.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let session = agentscroll::History::at(home).get("claude-code:3f6c")?;
    /// assert_eq!(session.title.unwrap(), "Slow the first bisque ramp");
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn get(&self, key: &str) -> Result<Session> {
        let (history, survey) = self.aim(key)?;
        let mut found = None;
        let mut collector = Collector::new(|session| {
            found = Some(session);
            Ok(())
        });
        survey.replay(&history, &mut collector, |_, error| Err(error))?;
        found.ok_or_else(Error::changed)
    }

    /// The events of the session that [`get`](Self::get) would give, in bounded memory. Messages
    /// come with their flags final.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let history = agentscroll::History::at(home).agents(["codex"]);
    /// let key = &history.list()?.sessions[0].key;
    /// for message in history.stream_session(key).messages().take(2) {
    ///     println!("{}", message?.text());
    /// }
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn stream_session(&self, key: &str) -> Stream {
        let (history, key) = (self.clone(), key.to_owned());
        Stream::new(move |consumer, cancel, _| {
            let (history, survey) = history.clone().cancel_on(cancel).aim(&key)?;
            survey.replay(&history, consumer, |_, error| Err(error))
        })
    }

    /// A survey whose one entry is the session that `key` means.
    fn aim(&self, key: &str) -> Result<(Self, Survey)> {
        let agent = key.split_once(':').and_then(|(agent, _)| Agent::by_id(agent).ok());
        let agent = agent.filter(|_| self.agents.is_empty()).map(Agent::id);
        let history = Self { include_empty: true, ..self.clone() }.agents(agent);
        let mut survey = Survey::aimed(&history, key)?;
        let has_exact = survey.entries.iter().flat_map(Entry::names).any(|name| name == key);
        let fits = |name: &str| if has_exact { name == key } else { name.starts_with(key) };
        survey.entries.retain(|entry| entry.names().any(fits));
        if survey.entries.is_empty() {
            let failed = survey
                .failures
                .first()
                .map(|error| format!(", unless it is in a source that failed: {error}"));
            let message = format!("no session has the key `{key}`{}", failed.unwrap_or_default());
            return Err(Error::new(ErrorCode::NoSession, message));
        }
        if let count @ 2.. = survey.entries.len() {
            return Err(Error::new(
                ErrorCode::ManySessions,
                format!("{count} sessions have a key that starts with `{key}`"),
            ));
        }
        Ok((history, survey))
    }

    /// Each session with its messages, one at a time, oldest first. Those that share a file or a
    /// database come together, at the place of their oldest.
    ///
    /// A source that fails gives an `Err` item, and the iteration goes on. Damage that belongs to
    /// no session is not seen here; `list` and `scan` report it.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// for session in agentscroll::History::at(home).agents(["codex"]).sessions() {
    ///     match session {
    ///         Ok(session) => println!("{}: {} messages", session.key, session.messages().len()),
    ///         Err(error) => eprintln!("{error}"),
    ///     }
    /// }
    /// ```
    pub fn sessions(&self) -> Sessions {
        let history = self.clone();
        Sessions::new(move |send, cancel| {
            let history = history.cancel_on(cancel);
            let survey = Survey::planned(&history)?;
            survey.failures.iter().try_for_each(|error| send(Err(error.clone())))?;
            survey.replay(&history, &mut Collector::new(|session| send(Ok(session))), |_, error| {
                send(Err(error))
            })
        })
    }

    /// The events of all sessions, in the order of `sessions` and in bounded memory. Messages come
    /// with their flags final. A source that fails gives a diagnostic.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// for event in agentscroll::History::at(home).agents(["codex"]).stream() {
    ///     if let agentscroll::Event::Message { session, message, .. } = event? {
    ///         println!("{session}: {}", message.text());
    ///     }
    /// }
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn stream(&self) -> Stream {
        let history = self.clone();
        Stream::new(move |consumer, cancel, _| {
            let history = history.clone().cancel_on(cancel);
            Survey::planned(&history)?.stream(&history, consumer)
        })
    }
}
