//! Which of the journal's entries are off the active branch.

use super::schema::{Entry, Link, Session};
use super::{ENTRIES, MESSAGES};
use crate::container::{HashedMap, hash};
use crate::formats::support::{Listed, Sink};
use crate::model::{Result, Span};

pub(super) struct Placed {
    pub span: Span,
    pub number: u64,
    /// How many entries of the active branch come before it.
    pub after: u64,
    pub is_active: bool,
}

/// The entries in their order. None if the leaf is not among them and `messages` has the
/// conversation, for then nothing tells the branches apart.
pub(super) fn place(listed: &Listed, out: &mut Sink<'_>) -> Result<Vec<Placed>> {
    let (mut entries, mut links) = (Vec::new(), HashedMap::default());
    out.elements::<Entry>(listed, ENTRIES, |_, entry, number| {
        let link = Link::from(entry.json());
        let parent = link.parent_id().map(|id| hash(&*id));
        links.extend(link.id().map(|id| (hash(&*id), (entries.len(), parent))));
        entries.push(Placed { span: entry.json().span(), number, after: 0, is_active: false });
        Ok(())
    })?;
    let session = Session::from(listed.head());
    let leaf = session.journal().and_then(|it| it.leaf_id()).or_else(|| session.leaf_id());
    let last = links.iter().max_by_key(|(_, (at, _))| *at).map(|(id, _)| *id);
    let leaf = leaf.map(|id| hash(&*id)).filter(|id| links.contains_key(id));
    let mut next = leaf.or(last.filter(|_| listed.spans(MESSAGES).is_empty()));
    while let Some((at, parent)) = next.and_then(|id| links.remove(&id)) {
        (entries[at].is_active, next) = (true, parent);
    }
    let mut active = 0;
    for entry in &mut entries {
        entry.after = active;
        active += u64::from(entry.is_active);
    }
    Ok(if active == 0 { Vec::new() } else { entries })
}
