//! Databases that give each subagent a row of its own among the sessions.
//!
//! Sessions have `id` and `parent_session_id`; messages have `session_id` and `role`.

use super::{ChatNo, Sink, Store};
use crate::container::sqlite::{Database, Row, Table};
use crate::model::{Chat, ChatParent, Result};
use std::collections::{HashMap, HashSet};

/// Every session of a database.
pub(crate) struct Lineage {
    ids: Vec<String>,
    rows: HashMap<String, Row>,
}

/// One row of those that make a session.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub id: &'a str,
    /// Absent if it is gone, and only children or messages name it.
    pub row: Option<&'a Row>,
    /// A position in the same family, before its own.
    pub parent: Option<usize>,
}

impl Lineage {
    pub(crate) fn new(database: &Database, sessions: &'static Table) -> Result<Self> {
        let mut this = Self { ids: Vec::new(), rows: HashMap::new() };
        for row in database.select(sessions).order(&["rowid"]).rows()? {
            let id = row.text("id").unwrap_or_default().into_owned();
            this.ids.push(id.clone());
            this.rows.insert(id, row);
        }
        Ok(this)
    }

    /// Adds the sessions that only messages name.
    pub(crate) fn with_strays(
        mut self,
        database: &Database,
        messages: &'static Table,
        store: &mut Store<'_>,
    ) -> Result<Self> {
        let named = store.owners(database, messages)?;
        self.ids.extend(named.into_iter().filter(|id| !self.rows.contains_key(id)));
        Ok(self)
    }

    pub(crate) fn parent(&self, row: &Row) -> Option<&Row> {
        self.rows.get(&*row.text("parent_session_id")?)
    }

    /// Sorts the rows into sessions, each with its root first. `joins` tells whether a row is part
    /// of its parent's session. A circle is cut at its first row.
    pub(crate) fn families(&self, joins: impl Fn(&Row) -> bool) -> Vec<Vec<Member<'_>>> {
        let (mut children, mut roots) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for id in &self.ids {
            let row = self.rows.get(id).filter(|row| joins(row));
            let parent = row.and_then(|row| row.cell("parent_session_id").bytes());
            match parent.and_then(|id| str::from_utf8(id).ok()).filter(|id| !id.is_empty()) {
                Some(parent) => {
                    children.entry(parent).or_default().push(&**id);
                    roots.extend((!self.rows.contains_key(parent)).then_some(parent));
                }
                None => roots.push(id),
            }
        }
        let member = |id, parent| Member { id, row: self.rows.get(id), parent };
        let (mut families, mut seen) = (Vec::new(), HashSet::new());
        for root in roots.into_iter().chain(self.ids.iter().map(String::as_str)) {
            let mut family = Vec::from_iter(seen.insert(root).then(|| member(root, None)));
            let mut next = 0;
            while let Some(Member { id, .. }) = family.get(next) {
                let new = children.remove(id).into_iter().flatten().filter(|id| seen.insert(*id));
                family.extend(new.map(|id| member(id, Some(next))));
                next += 1;
            }
            families.extend((next > 0).then_some(family));
        }
        families
    }
}

impl Member<'_> {
    /// Its messages, in no order. With `lean`, those of the role `tool` have only these columns.
    pub(crate) fn messages(
        &self,
        database: &Database,
        table: &'static Table,
        lean: Option<&[&str]>,
    ) -> Result<Vec<Row>> {
        let all = || database.select(table).equal("session_id", self.id);
        let Some(columns) = lean else { return all().rows() };
        database.snapshot(|| {
            let mut rows = all().only("role IS NOT 'tool'").rows()?;
            rows.extend(all().equal("role", "tool").columns(columns).rows()?);
            Ok(rows)
        })
    }
}

impl Sink<'_> {
    /// Starts a chat under the call that started it, or else just under the chat `above`.
    pub(crate) fn chat_under(
        &mut self,
        above: ChatNo,
        call: Option<ChatParent>,
        chat: Chat,
    ) -> Result<ChatNo> {
        let number = self.chat(Chat { parent: call, ..chat })?;
        let chat_id = self.chat_mut(above).id.clone();
        self.chat_mut(number).parent.get_or_insert(ChatParent { chat_id, ..Default::default() });
        Ok(number)
    }
}
