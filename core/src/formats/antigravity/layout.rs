//! Which files are one conversation, and which conversations are one session.

use super::{database, transcript};
use crate::container::parallel;
use crate::formats::support::{Context, file_name, is_uuid, kin, stem};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub(super) struct Conversation {
    /// The store that it lies in.
    pub root: Option<PathBuf>,
    pub id: String,
    pub database: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub encrypted: Option<PathBuf>,
}

impl Conversation {
    pub(super) fn of(path: &Path) -> Self {
        let names: Vec<_> = path.ancestors().take(5).map(file_name).collect();
        let (depth, id) = match names[..] {
            [_, "logs", ".system_generated", id, "brain"] => (Some(5), id),
            [_, "conversations" | "implicit", ..] => (Some(2), stem(path)),
            _ => (None, stem(path)),
        };
        let root = depth.and_then(|depth| path.ancestors().nth(depth)).map(Path::to_owned);
        let mut this = Self { root, id: id.to_owned(), ..Self::default() };
        *match path.extension().and_then(|it| it.to_str()) {
            Some("db") => &mut this.database,
            Some("pb") => &mut this.encrypted,
            _ => &mut this.transcript,
        } = Some(path.to_owned());
        this
    }

    /// Another conversation of the store, with no file yet.
    pub(super) fn beside(&self, id: &str) -> Self {
        let root = self.root.clone().filter(|_| is_uuid(id));
        Self { root, id: id.to_owned(), ..Self::default() }
    }

    pub(super) fn generated(&self, name: &str) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join("brain").join(&self.id).join(".system_generated").join(name))
    }

    /// With the best files that the store has for it.
    pub(super) fn completed(mut self, cx: &Context) -> Self {
        let (Some(root), Some(logs)) = (&self.root, self.generated("logs")) else { return self };
        let database = root.join("conversations").join(format!("{}.db", self.id));
        self.database = self.database.or_else(|| cx.has_file(&database).then_some(database));
        let transcripts = ["transcript_full.jsonl", "transcript.jsonl"].map(|it| logs.join(it));
        let is_filled =
            |path: &PathBuf| cx.has_file(path) && path.metadata().is_ok_and(|it| it.len() > 0);
        self.transcript = transcripts.into_iter().find(is_filled).or(self.transcript);
        self
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.database, &self.transcript, &self.encrypted].into_iter().flatten()
    }

    /// The files that describe its subagents.
    pub(super) fn subagents(&self, cx: &Context) -> impl Iterator<Item = PathBuf> + use<> {
        let files = self.generated("subagents").map(|it| cx.list(&it)).unwrap_or_default();
        files.into_iter().filter(|file| file.extension().is_some_and(|it| it == "json"))
    }

    /// Its parent and its children, as far as it names them. Faults are left for the read.
    fn links(&self, cx: &Context) -> (Option<String>, Vec<String>) {
        let stored = self.database.as_ref().and_then(|path| database::links(path, cx).ok());
        let (parent, mut children) = stored.unwrap_or_else(|| match &self.transcript {
            Some(path) => (transcript::parent(path, cx), transcript::children(path, cx)),
            None => Default::default(),
        });
        children.extend(self.subagents(cx).map(|file| stem(&file).to_owned()));
        (parent, children)
    }
}

/// The conversations that files belong to, in the order of their first files.
pub(super) fn conversations<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Vec<Conversation> {
    let (mut found, mut places) = (Vec::<Conversation>::new(), HashMap::new());
    for file in files {
        let new = Conversation::of(file);
        let key = (new.root.clone().unwrap_or_else(|| file.clone()), new.id.clone());
        let place = *places.entry(key).or_insert(found.len());
        let Some(old) = found.get_mut(place) else {
            found.push(new);
            continue;
        };
        old.database = old.database.take().or(new.database);
        old.encrypted = old.encrypted.take().or(new.encrypted);
        // The name of the full transcript sorts last.
        old.transcript = old.transcript.take().max(new.transcript);
    }
    found
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    Conversation::of(path).completed(cx).files().cloned().collect()
}

pub(super) fn group(files: &[PathBuf], cx: &Context) -> Vec<Vec<PathBuf>> {
    let found = conversations(files);
    let links = match found.len() {
        0 | 1 => Vec::new(),
        _ => parallel::map(&found, cx.control.threads, |it| it.links(cx)),
    };
    let mut parents = HashMap::new();
    for (it, (parent, children)) in found.iter().zip(&links) {
        parents.extend(parent.iter().map(|parent| ((&it.root, &it.id), parent)));
        for child in children {
            parents.entry((&it.root, child)).or_insert(&it.id);
        }
    }
    let mut units: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let ids = found.iter().map(|it| (&it.root, &it.id));
    let tops = kin::tops(ids, |key| Some((key.0, *parents.get(key)?)));
    for (it, ((_, top), depth)) in found.iter().zip(tops) {
        let unit = units.entry((it.root.as_ref().or(it.files().next()), top)).or_default();
        unit.push((depth, it));
    }
    let files = |mut unit: Vec<(usize, &Conversation)>| {
        unit.sort_by_key(|(depth, _)| *depth);
        unit.into_iter().flat_map(|(_, it)| it.files().cloned()).collect()
    };
    units.into_values().map(files).collect()
}
