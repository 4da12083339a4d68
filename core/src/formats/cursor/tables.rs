//! What may be read of Cursor's databases.

use super::{Bubble, ChatPanel, Composer, ComposerIndex, ModelMessage, RequestContext, StoreMeta};
use crate::container::json::{Checker, Document, Native, Owned};
use crate::container::sqlite::{Database, Row, Table};
use crate::model::{Diagnostic, DiagnosticCode, Result};

pub(super) const COMPOSER: &str = "composerData:";
pub(super) const ORDER: &str = "composerConvHeaders:";
pub(super) const BUBBLE: &str = "bubbleId:";
pub(super) const CONTEXT: &str = "messageRequestContext:";
pub(super) const CONTENT: &str = "composer.content.";
pub(super) const BLOB: &str = "agentKv:blob:";

pub(super) const VALUES: Table = Table::new("cursorDiskKV", &["key", "value"])
    .only_keys(&[COMPOSER, ORDER, BUBBLE, CONTEXT, CONTENT, BLOB])
    .without_members(KEYS);

pub(super) const PANEL: &str = "workbench.panel.aichat.view.aichat.chatdata";
pub(super) const WORKSPACE_INDEX: &str = "composer.composerData";
pub(super) const GLOBAL_INDEX: &str = "composer.composerHeaders";

pub(super) const ITEMS: Table = Table::new("ItemTable", &["key", "value"])
    .only_keys(&[PANEL, WORKSPACE_INDEX, GLOBAL_INDEX])
    .without_members(KEYS);

pub(super) const HEADERS: Table =
    Table::new("composerHeaders", &["composerId", "workspaceId", "isArchived", "value"])
        .without_members(KEYS);

pub(super) const BLOBS: Table = Table::new("blobs", &["id", "data"]);

/// Its hex hides a key from `without_members`, so no reference may lead here.
pub(super) const META: Table = Table::new("meta", &["key", "value"]);

pub(super) const TITLES: Table = Table::new("conversation_summaries", &["conversationId", "title"]);

const KEYS: &[&str] = &["blobEncryptionKey", "speculativeSummarizationEncryptionKey"];

/// The row under a key, unless its value is null or empty.
pub(super) fn row(database: &Database, table: &'static Table, key: &str) -> Result<Option<Row>> {
    let row = database.select(table).equal("key", key).first()?;
    Ok(row.filter(|row| row.cell("value").bytes().is_some_and(|value| !value.is_empty())))
}

/// The JSON under a key, for a look ahead. Faults are left for the real read to report.
pub(super) fn peek(database: &Database, table: &'static Table, key: &str) -> Option<Document> {
    row(database, table, key).ok()??.json("value").ok()?.ok()?
}

/// What follows `prefix` in the keys that start with it, in order. It reads only the index.
pub(super) fn keys(database: &Database, prefix: &str) -> Result<Vec<String>> {
    let rows = database.select(&VALUES).columns(&[]).starting("key", prefix).rows()?;
    let rest = |row: &Row| Some(row.text("key")?.strip_prefix(prefix)?.to_owned());
    let mut keys: Vec<_> = rows.iter().filter_map(rest).collect();
    keys.sort_unstable();
    Ok(keys)
}

/// A store's description of itself, which is absent before its first write.
pub(super) fn meta(
    database: &Database,
) -> Result<Result<Option<Owned<StoreMeta<'static>>>, Diagnostic>> {
    let Some(row) = row(database, &META, "0")? else { return Ok(Ok(None)) };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let pairs = row.cell("value").bytes().unwrap_or_default().as_chunks().0.iter();
    let json = pairs.map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8));
    let meta = json.collect::<Option<Vec<_>>>().and_then(|json| Owned::parse(json).ok());
    Ok(meta.map(Some).ok_or_else(|| row.damage("it is no JSON object in hex")))
}

pub(super) fn missing(database: &Database, what: &str) -> Diagnostic {
    let message = format!("{what} that the conversation names is gone");
    Diagnostic::new(DiagnosticCode::MissingSource, message).at(Some(database.path()), None)
}

pub(super) fn validate_editor(database: &Database, checker: &mut Checker) -> Result<()> {
    fn check<T: Native>(row: Option<Row>, checker: &mut Checker) -> Result<()> {
        row.map_or(Ok(()), |mut row| checker.cell::<T>(&mut row, "value"))
    }
    check::<ChatPanel>(row(database, &ITEMS, PANEL)?, checker)?;
    for key in [WORKSPACE_INDEX, GLOBAL_INDEX] {
        check::<ComposerIndex>(row(database, &ITEMS, key)?, checker)?;
    }
    let value = |prefix: &str, rest: &str| row(database, &VALUES, &format!("{prefix}{rest}"));
    for id in keys(database, COMPOSER)? {
        check::<Composer>(value(COMPOSER, &id)?, checker)?;
        let [bubbles, contexts] = [BUBBLE, CONTEXT].map(|prefix| format!("{prefix}{id}:"));
        for key in keys(database, &bubbles)? {
            check::<Bubble>(value(&bubbles, &key)?, checker)?;
        }
        for key in keys(database, &contexts)? {
            check::<RequestContext>(value(&contexts, &key)?, checker)?;
        }
    }
    Ok(())
}

pub(super) fn validate_store(database: &Database, checker: &mut Checker) -> Result<()> {
    match meta(database)? {
        Ok(meta) => meta.iter().for_each(|meta| checker.value::<StoreMeta<'_>>(meta.get().json())),
        Err(damage) => checker.found.push(damage),
    }
    // Blobs have no type. Those of files and of protobuf may start with a brace too.
    let messages = database.select(&BLOBS).columns(&[]);
    for key in messages.only(r#"CAST(substr(data, 1, 8) AS TEXT) = '{"role":'"#).rows()? {
        if let Some(mut row) =
            database.select(&BLOBS).equal("id", key.cell("id").clone()).first()?
        {
            checker.cell::<ModelMessage>(&mut row, "data")?;
        }
    }
    Ok(())
}
