//! A conversation and those of its subagents as one session.

use super::database::{self, Stored};
use super::index::Index;
use super::layout::{self, Conversation};
use super::map::Mapper;
use super::transcript::{self, Transcript};
use super::{DATABASE, Subagent, TRANSCRIPT};
use crate::container::Input;
use crate::formats::support::{ChatNo, Context, MAIN, Place, Sink, Store, digest_at, paths, stem};
use crate::model::{Chat, ChatKind, ChatParent, Diagnostic, Error, ErrorCode, Git, Result};
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;

/// A conversation whose files are open.
struct Source {
    files: Conversation,
    stored: Option<Stored>,
    transcript: Option<Input>,
    faults: Vec<Error>,
}

impl Source {
    fn open(files: Conversation, cx: &Context) -> Self {
        let files = if cx.companions { files.completed(cx) } else { files };
        let mut faults = Vec::new();
        let stored = files.database.as_ref().map(|path| Stored::open(path, cx));
        let stored = stored.and_then(|it| it.map_err(|error| faults.push(error)).ok());
        let transcript = files.transcript.clone().map(|path| cx.open(&Place::File(path)));
        let transcript = transcript.and_then(|it| it.map_err(|error| faults.push(error)).ok());
        if let Some(path) = files.encrypted.as_deref().filter(|_| stored.is_none()) {
            let message = "Antigravity encrypts this conversation";
            faults.push(Error::new(ErrorCode::UnknownFormat, message).at(path));
        }
        Self { files, stored, transcript, faults }
    }

    fn is_readable(&self) -> bool {
        self.stored.is_some() || self.transcript.is_some()
    }

    fn parent(&self, cx: &Context) -> Option<String> {
        match &self.stored {
            Some(stored) => stored.parent(),
            None => transcript::parent(self.files.transcript.as_ref()?, cx),
        }
    }

    fn id(&self) -> Result<String> {
        let is_unnamed = self.files.id.is_empty() || self.files.id.starts_with("transcript");
        match (self.stored.as_ref().and_then(|it| it.id.clone()), &self.transcript) {
            (Some(id), _) => Ok(id),
            (None, Some(input)) if is_unnamed => digest_at(input, 0),
            _ => Ok(self.files.id.clone()),
        }
    }

    fn map(&self, chat: ChatNo, prefix: String, out: &mut Sink<'_>) -> Result<Mapper> {
        let mut mapper = Mapper::new(chat, prefix);
        out.report(self.faults.iter().map(Diagnostic::aside));
        self.stored.iter().for_each(|stored| stored.announce(out));
        let transcript = self.transcript.as_ref().map(|it| Transcript::open(it, out)).transpose();
        let transcript = out.tolerate(transcript)?.flatten();
        let outcome = match (self.stored.as_ref().filter(|it| it.has_steps), transcript) {
            (Some(stored), mirror) => stored.map(mirror.as_ref(), &mut mapper, out),
            (None, Some(transcript)) => transcript.map_all(&mut mapper, out),
            (None, None) => Ok(()),
        };
        outcome.map(|()| mapper)
    }
}

pub(super) fn read(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let cx = store.cx;
    let (Place::File(path) | Place::Database(path)) = first else {
        let (files, transcript) = (Conversation::default(), Some(cx.open(first)?));
        let top = Source { files, stored: None, transcript, faults: Vec::new() };
        return store.session(TRANSCRIPT, &top.id()?, |out| {
            top.map(MAIN, String::new(), out).map(|it| header(&top, &it, out))
        });
    };
    let mut given = layout::conversations([path].into_iter().chain(others));
    let mut own = given.remove(0);
    if first.database().is_some() && own.database.is_none() {
        own.database = own.transcript.take();
    }
    let (mut top, mut below) = (Source::open(own, cx), Vec::new());
    let mut seen = HashSet::from([top.files.id.clone()]);
    while let Some(parent) = top.parent(cx).filter(|id| seen.insert(id.clone())) {
        let above = Source::open(top.files.beside(&parent), cx);
        let id = top.id()?;
        below.push(Conversation { id, ..std::mem::replace(&mut top, above).files });
    }
    below.reverse();
    below.append(&mut given);
    if !top.is_readable() && below.is_empty() {
        return match top.faults.iter().find(|it| it.code() != ErrorCode::UnknownFormat) {
            Some(error) => Err(error.clone()),
            None => store.report(top.faults.iter().map(Diagnostic::aside).collect()),
        };
    }
    let is_stored = top.stored.as_ref().is_some_and(|it| it.has_steps) || top.transcript.is_none();
    store.session(if is_stored { DATABASE } else { TRANSCRIPT }, &top.id()?, |out| {
        let mapper = top.map(MAIN, String::new(), out)?;
        header(&top, &mapper, out);
        subagents(&top.files, mapper, below, out)
    })
}

fn header(top: &Source, mapper: &Mapper, out: &mut Sink<'_>) {
    let cx = out.cx;
    let root = top.files.root.as_ref().filter(|_| cx.companions);
    let index = root.map(|root| cx.shared(root, || Index::load(root, cx))).unwrap_or_default();
    out.report(index.faults.iter().cloned());
    let (entry, header) = (index.entries.get(&top.files.id), &mut out.header);
    header.title = entry.and_then(|it| it.title.clone()).or_else(|| mapper.title.clone());
    let mut own = Vec::new();
    if let Some(Stored { head, .. }) = &top.stored {
        header.created_at = database::time(&head.created);
        header.git = Git::known(head.workspaces.first().map(|it| &it.branch), None, None);
        for uri in head.workspaces.iter().map(|it| &it.folder).chain(&head.folders) {
            own.extend(Some(paths::from_uri(uri)).filter(|it| !it.is_empty() && !own.contains(it)));
        }
    }
    let typed_in = mapper.opening.and_then(|(prompt, time)| index.folder_of(prompt, time));
    let listed = entry.map(|it| it.folders.clone()).unwrap_or_default();
    let folders = [own, listed, Vec::from_iter(typed_in.or(mapper.cwd.as_ref()).cloned())];
    header.folders = folders.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
    header.cwd = header.folders.first().cloned();
    let store = top.files.root.as_deref().map(stem).filter(|it| it.starts_with("antigravity"));
    header.client = store.map(str::to_owned);
}

/// Those that a conversation names, at any depth, and then the others of the unit.
fn subagents(
    top: &Conversation,
    mapper: Mapper,
    given: Vec<Conversation>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut seen = HashSet::from([top.id.clone(), out.header.id.clone()]);
    let mut waiting = VecDeque::from(named(top, mapper, "main", out)?);
    let ids: Vec<_> = given.iter().map(|it| it.id.clone()).collect();
    let mut unnamed = ids.iter().map(|id| Chat::new(ChatKind::Subagent, id));
    let mut given: HashMap<_, _> = given.into_iter().rev().map(|it| (it.id.clone(), it)).collect();
    while let Some(mut chat) = waiting.pop_front().or_else(|| unnamed.next()) {
        let files = given.remove(&chat.id).unwrap_or_else(|| top.beside(&chat.id));
        if !seen.insert(chat.id.clone()) {
            continue;
        }
        let source = Source::open(files, out.cx);
        if !source.is_readable() {
            out.report(source.faults.iter().map(Diagnostic::aside));
            continue;
        }
        if let Some(spec) = source.stored.as_ref().and_then(|it| it.head.subagent.as_ref()) {
            let filled = |text: &String| (!text.is_empty()).then(|| text.clone());
            (chat.agent_name, chat.title) = (filled(&spec.kind), filled(&spec.role));
        }
        chat.parent.get_or_insert_with(|| {
            let known = source.parent(out.cx).filter(|id| out.has_chat(id));
            known.map_or(out.spawned_by(None), |chat_id| ChatParent {
                chat_id,
                ..ChatParent::default()
            })
        });
        let (id, number) = (chat.id.clone(), out.chat(chat)?);
        let mapper = source.map(number, format!("{id}/"), out);
        if let Some(mapper) = out.tolerate(mapper)? {
            waiting.extend(named(&source.files, mapper, &id, out)?);
        }
    }
    Ok(())
}

/// The chats that a conversation started, by its steps and by its folder of subagents.
fn named(
    files: &Conversation,
    mapper: Mapper,
    chat_id: &str,
    out: &mut Sink<'_>,
) -> Result<Vec<Chat>> {
    let chat = |(id, parent): (String, ChatParent)| Chat {
        parent: Some(ChatParent { chat_id: chat_id.to_owned(), ..parent }),
        ..Chat::new(ChatKind::Subagent, id)
    };
    let mut chats: Vec<_> = mapper.children.into_iter().map(chat).collect();
    for file in files.subagents(out.cx) {
        let Some(document) = out.document::<Subagent>(&file)? else { continue };
        let place = chats.iter().position(|it| it.id == stem(&file)).unwrap_or_else(|| {
            chats.push(chat((stem(&file).to_owned(), ChatParent::default())));
            chats.len() - 1
        });
        let descriptor = document.get().descriptor();
        chats[place].agent_name = descriptor.and_then(|it| it.type_name()).map(Into::into);
        chats[place].title = descriptor.and_then(|it| it.role()).map(Into::into);
    }
    Ok(chats)
}
