//! Databases that give each subagent a row of its own among the sessions.
//!
//! Sessions have `id` and `parent_session_id`; messages have `session_id` and `role`.

use super::{ChatNo, Sink, Store, kin};
use crate::container::sqlite::{Database, Row, Table};
use crate::model::{Chat, ChatParent, Result};
use std::collections::HashMap;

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
        let parent = |id: &str| {
            let cell = self.rows.get(id).filter(|row| joins(row))?.cell("parent_session_id");
            str::from_utf8(cell.bytes()?).ok().filter(|id| !id.is_empty())
        };
        let links = self.ids.iter().map(|id| (&**id, parent(id)));
        let families = kin::families_by_id(links, |id| self.rows.contains_key(id));
        families.into_iter().map(|family| self.by_generation(family)).collect()
    }

    fn by_generation<'a>(&'a self, mut family: Vec<kin::Kin<'a>>) -> Vec<Member<'a>> {
        let mut depths = HashMap::<_, usize>::new();
        for it in &family {
            depths.insert(it.id, it.parent.map_or(0, |parent| depths[parent] + 1));
        }
        family.sort_by_key(|it| depths[it.id]);
        let positions: HashMap<_, _> = family.iter().map(|it| it.id).zip(0..).collect();
        let member = |it: &kin::Kin<'a>| Member {
            id: it.id,
            row: self.rows.get(it.id),
            parent: it.parent.map(|id| positions[id]),
        };
        family.iter().map(member).collect()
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
