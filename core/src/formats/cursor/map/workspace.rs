//! A conversation's header, from its own row and the indexes around it.

use super::super::tables::{self, GLOBAL_INDEX, HEADERS, ITEMS, WORKSPACE_INDEX};
use super::super::{Composer, ComposerIndex, Workspace};
use super::{claim_project, filled};
use crate::container::json::List;
use crate::container::sqlite::Database;
use crate::formats::support::{Context, Sink, file_name};
use crate::model::{Git, Result};
use std::collections::HashMap;
use std::path::Path;

/// What a row or an index says of a conversation.
#[derive(Clone, Default)]
struct Listing {
    title: Option<String>,
    archived: Option<bool>,
    folder: Option<String>,
    /// The file of a workspace with several folders.
    file: Option<String>,
    workspace: Option<String>,
}

impl Listing {
    fn of(composer: Composer<'_>) -> Self {
        let identifier = composer.workspace_identifier();
        Self {
            title: filled(composer.name()),
            archived: composer.is_archived(),
            folder: identifier.and_then(|it| it.uri()?.to_path()),
            file: identifier.and_then(|it| it.config_path()?.to_path()),
            workspace: filled(identifier.and_then(|it| it.id())),
        }
    }

    /// Archiving changes only the index.
    fn complete(&mut self, index: Option<Self>) {
        let index = index.unwrap_or_default();
        self.title = self.title.take().or(index.title);
        self.archived = self.archived.max(index.archived);
        self.folder = self.folder.take().or(index.folder);
        self.file = self.file.take().or(index.file);
        self.workspace = self.workspace.take().or(index.workspace);
    }

    fn is_placed(&self) -> bool {
        self.folder.is_some() || self.file.is_some()
    }
}

fn listings(database: &Database, key: &str) -> HashMap<String, Listing> {
    let index = tables::peek(database, &ITEMS, key);
    let composers = index.as_ref().and_then(|it| ComposerIndex::from(it.root()).all_composers());
    List::each(composers)
        .filter_map(|it| Some((it.composer_id()?.into(), Listing::of(it))))
        .collect()
}

/// A database that fails here is reported when it is read for its own chats.
fn workspace_listings(storage: &Path, cx: &Context) -> HashMap<String, Listing> {
    let mut all = HashMap::new();
    for folder in cx.list(storage) {
        let Ok(database) = cx.database(&folder.join("state.vscdb")) else { continue };
        for (id, listing) in listings(&database, WORKSPACE_INDEX) {
            all.insert(id, Listing { workspace: Some(name(&database).to_owned()), ..listing });
        }
    }
    all
}

/// The id of the workspace that a database belongs to.
pub(super) fn name(database: &Database) -> &str {
    database.path().parent().map_or("", file_name)
}

pub(super) fn describe(
    database: &Database,
    composer: Option<Composer<'_>>,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.source_database(database);
    let (id, cx) = (out.header.id.clone(), out.cx);
    let mut listing = composer.map(Listing::of).unwrap_or_default();
    if let Some(mut row) = database.select(&HEADERS).equal("composerId", &*id).first()? {
        let archived = row.integer("isArchived").map(|flag| flag != 0);
        let workspace = filled(row.text("workspaceId"));
        listing.complete(Some(Listing { archived, workspace, ..Listing::default() }));
        listing.complete(out.cell::<Composer, _>(&mut row, "value", |_, it| Ok(Listing::of(it)))?);
    } else {
        let index = cx.shared(database.path(), || listings(database, GLOBAL_INDEX));
        listing.complete(index.get(&id).cloned());
    }
    let mut folder = database.path().parent().map(Path::to_owned);
    if let Some(global) = folder.take_if(|it| file_name(it) == "globalStorage") {
        let storage = global.with_file_name("workspaceStorage");
        if cx.companions && !listing.is_placed() && listing.workspace.is_none() {
            let index = cx.shared(&storage, || workspace_listings(&storage, cx));
            listing.complete(index.get(&id).cloned());
        }
        let is_name =
            |id: &&str| id.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c));
        folder = listing.workspace.as_deref().filter(is_name).map(|id| storage.join(id));
    }
    if let Some(folder) = folder.filter(|_| !listing.is_placed())
        && let Some(workspace) = out.document::<Workspace>(&folder.join("workspace.json"))?
    {
        listing.folder = workspace.get().folder().and_then(|it| it.to_path());
        listing.file = workspace.get().workspace().and_then(|it| it.to_path());
    }
    let header = &mut out.header;
    header.client = Some("Cursor".to_owned());
    (header.title, header.archived) = (listing.title, listing.archived);
    (header.cwd, header.project) = (listing.folder, listing.file);

    let Some(composer) = composer else { return Ok(()) };
    (header.created_at, header.updated_at) = (composer.created_at(), composer.last_updated_at());
    let repository = List::each(composer.tracked_git_repos())
        .find(|it| it.repo_path().is_some_and(|path| claim_project(&path, out)));
    let tracked = || List::each(repository?.branches()).next()?.branch_name();
    let branch = filled(composer.created_on_branch()).or_else(|| filled(tracked()));
    out.header.git = Git::known(branch, None, None);
    Ok(())
}
