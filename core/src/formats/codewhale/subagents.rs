//! Subagents, which are kept in the workspace and not with their session.

use super::TRANSCRIPT;
use super::message::Mapper;
use super::schema::{Subagent, TranscriptRecord};
use crate::container::Input;
use crate::formats::support::{Context, Listed, Loader, Place, Sink, Store, hex, stem};
use crate::model::{Chat, ChatKind, Diagnostic, Message, Part, Result, Role, Span};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const STATE: &str = "subagents.v1.json";
const AGENTS: &str = "agents";

/// What one workspace holds.
#[derive(Default)]
pub(super) struct Subagents {
    state: Option<Input>,
    agents: Vec<Known>,
    transcripts: HashMap<String, PathBuf>,
    damage: Vec<Diagnostic>,
}

pub(super) struct Known {
    pub id: String,
    owner: String,
    span: Span,
}

/// The subagent whose transcript this is.
pub(super) fn agent_of(place: &Place, cx: &Context) -> Option<String> {
    // A session may be one long line, which is not worth decoding for this.
    let (log, session) = (["kind", "agent_id"], ["schema_version", "metadata", "messages"]);
    (cx.open(place).ok()?.is_document(&log, &session).ok()? != Some(true)).then_some(())?;
    cx.peek::<TranscriptRecord, _>(place, |record| match record {
        TranscriptRecord::Header(header) => header.agent_id().map(Into::into),
        _ => None,
    })
}

/// A transcript that is given alone: a session with an empty main chat.
pub(super) fn alone(input: &Input, agent: &str, store: &mut Store<'_>) -> Result<()> {
    let folder = input.path().and_then(|path| path.parent()?.parent());
    let subagents = folder.map(|folder| Subagents::open(folder, store.cx)).unwrap_or_default();
    match subagents.agents.iter().find(|it| it.id == agent && !it.owner.is_empty()) {
        Some(known) => {
            store.session(TRANSCRIPT, &known.owner, |out| subagents.emit(&HashMap::new(), out))
        }
        None => store.session(TRANSCRIPT, agent, |out| {
            out.derive_edits();
            let chat =
                Chat { parent: Some(out.spawned_by(None)), ..Chat::new(ChatKind::Subagent, agent) };
            transcript(input, agent, Mapper::new(out.chat(chat)?, None), out)
        }),
    }
}

impl Subagents {
    pub(super) fn open(folder: &Path, cx: &Context) -> Arc<Self> {
        cx.shared(folder, || {
            Self::load(folder, cx).unwrap_or_else(|error| Self {
                damage: vec![Diagnostic::aside(&error)],
                ..Self::default()
            })
        })
    }

    fn load(folder: &Path, cx: &Context) -> Result<Self> {
        let Some(input) = cx.companion(&folder.join(STATE))? else { return Ok(Self::default()) };
        let listed = Listed::open(&input.without_progress(), &[AGENTS])?;
        listed.check_list(AGENTS);
        let mut this = Self { damage: listed.diagnostics(), ..Self::default() };
        let mut loader = Loader::new(&listed.input);
        for &span in listed.spans(AGENTS) {
            match loader.load(span)? {
                Ok(json) => {
                    let agent = json.expect::<Subagent<'_>>("a subagent");
                    let id = agent.and_then(Subagent::id).filter(|id| !id.is_empty());
                    let owner =
                        agent.and_then(Subagent::owner_session_id).unwrap_or_default().into();
                    this.agents.extend(id.map(|id| Known { id: id.into(), owner, span }));
                    this.damage.extend(json.take_notes());
                }
                Err(damage) => this.damage.push(damage),
            }
        }
        let files = cx.list(&folder.join("subagent-transcripts")).into_iter();
        let files = files.filter(|file| file.extension().is_some_and(|it| it == "jsonl"));
        let files = files.filter(|file| cx.optional(file).is_some());
        // Without its header, a file is known by its name, which is a digest of the id.
        let digest = |it: &Known| (hex(&Sha256::digest(&it.id)), it.id.clone());
        let named: HashMap<_, _> = this.agents.iter().map(digest).collect();
        let agent = |file: &PathBuf| {
            agent_of(&Place::File(file.clone()), cx).or_else(|| named.get(stem(file)).cloned())
        };
        this.transcripts = files.filter_map(|it| Some((agent(&it)?, it))).collect();
        Ok(Self { state: Some(listed.input.clone()), ..this })
    }

    pub(super) fn owned_by(&self, session: &str) -> impl Iterator<Item = &Known> {
        self.agents.iter().filter(move |agent| agent.owner == session)
    }

    /// `spawns` has the call that started each, by the subagent's id.
    pub(super) fn emit(&self, spawns: &HashMap<String, String>, out: &mut Sink<'_>) -> Result<()> {
        out.report(self.damage.iter().cloned());
        out.derive_edits();
        let Some(state) = &self.state else { return Ok(()) };
        let mut loader = Loader::new(state);
        for known in self.owned_by(&out.header.id.clone()) {
            out.source(state);
            let call = spawns.get(&known.id).map(String::as_str);
            let outcome = out.record_at::<Subagent, _>(&mut loader, known.span, |out, agent| {
                self.chat(&known.id, agent, call, out)
            });
            out.tolerate(outcome)?;
        }
        Ok(())
    }

    fn chat(
        &self,
        id: &str,
        agent: Subagent<'_>,
        call: Option<&str>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let chat = Chat {
            title: agent.nickname().map(Into::into),
            agent_name: agent.agent_type().and_then(|it| it.as_str()).map(Into::into),
            parent: Some(out.spawned_by(call)),
            ..Chat::new(ChatKind::Subagent, id)
        };
        let mapper = Mapper::new(out.chat(chat)?, agent.model());
        if let Some(input) =
            self.transcripts.get(id).map(|it| out.cx.companion(it)).transpose()?.flatten()
        {
            return transcript(&input, id, mapper, out);
        }
        for (role, text) in [(Role::User, agent.prompt()), (Role::Assistant, agent.result())] {
            let Some(text) = text else { continue };
            let mut message = Message::new(role, format!("{id}-{role}"), None);
            message.parts.extend(Part::text(text.get()));
            message.refs.extend(out.reference(text.json()));
            mapper.emit(out, message)?;
        }
        Ok(())
    }
}

fn transcript(input: &Input, id: &str, mut mapper: Mapper, out: &mut Sink<'_>) -> Result<()> {
    out.log::<TranscriptRecord, _>(input, (), &mut mapper, |mapper, out, record, number| {
        match record {
            TranscriptRecord::Header(_) => Ok(()),
            TranscriptRecord::Message(line) => {
                let message = Message::new(Role::System, format!("{id}-{number}"), None);
                line.message().map_or(Ok(()), |stored| mapper.message(out, stored, message))
            }
            TranscriptRecord::Unknown(_) => {
                record.note_unknown();
                Ok(())
            }
        }
    })
}
