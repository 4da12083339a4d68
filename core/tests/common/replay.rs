//! The editor's algorithm for Copilot's mutation log, on a whole tree in memory.

use serde_json::Value;

/// Absent for an entry that does not fit the state.
pub fn apply(state: &mut Value, entry: &Value) -> Option<()> {
    let kind = entry["kind"].as_u64().filter(|kind| *kind <= 3)?;
    if kind == 0 {
        *state = entry.get("v").filter(|it| it.is_object())?.clone();
        return Some(());
    }
    let Some((last, parents)) = entry["k"].as_array()?.split_last() else { return Some(()) };
    let parent = parents.iter().try_fold(state, child)?;
    match (kind, entry.get("v")) {
        (1, Some(value)) => *child(parent, last)? = value.clone(),
        (2, more) => {
            let target = child(parent, last)?;
            let mut array = if target.is_null() { Vec::new() } else { target.as_array()?.clone() };
            if let Some(length) = entry.get("i") {
                array.resize(length.as_u64().filter(|it| *it < 1000)? as usize, Value::Null);
            }
            if let Some(more) = more {
                array.extend_from_slice(more.as_array()?);
            }
            *target = array.into();
        }
        _ => drop(parent.as_object_mut()?.remove(last.as_str()?)),
    }
    Some(())
}

fn child<'a>(value: &'a mut Value, key: &Value) -> Option<&'a mut Value> {
    match key.as_str() {
        Some(name) => Some(value.as_object_mut()?.entry(name).or_insert(Value::Null)),
        None => value.get_mut(key.as_u64()? as usize),
    }
}

/// One entry a line, with its members in this order.
pub fn write(entries: &[Value], keys: [&str; 4]) -> String {
    let line = |entry: &Value| {
        let member = |key: &&str| Some(format!("\"{key}\":{}", entry.get(key)?));
        format!("{{{}}}\n", keys.iter().filter_map(member).collect::<Vec<_>>().join(","))
    };
    entries.iter().map(line).collect()
}
