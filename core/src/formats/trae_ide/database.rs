//! The row of `state.vscdb` that holds a workspace's sessions.

use crate::container::sqlite::Table;
use crate::formats::support::{Context, Listed, Place};
use crate::model::Result;

pub(super) const KEY: &str = "memento/icube-ai-agent-storage";

pub(super) const ITEMS: Table = Table::new("ItemTable", &["key", "value"]).only_keys(&[KEY]);

/// The row, and the way to its sessions.
pub(super) fn row(place: &Place, cx: &Context) -> Result<Option<(Listed, &'static str)>> {
    let input = match place.database() {
        Some(path) => cx.database(path)?.value(&ITEMS, KEY)?,
        None => Some(cx.open(place)?),
    };
    let listed = input.map(|input| Listed::open(&input, &["list", ""])).transpose()?;
    Ok(listed.map(|it| if it.head().is_array() { (it, "") } else { (it, "list") }))
}
