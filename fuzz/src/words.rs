//! The names of members and kinds that a format knows, taken from its schemas.

use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static FAMILIES: LazyLock<Vec<BTreeSet<String>>> = LazyLock::new(|| {
    let folders = crate::project("schemas").read_dir().unwrap().map(|it| it.unwrap().path());
    let family = |folder: std::path::PathBuf| {
        let mut words = BTreeSet::new();
        for file in folder.read_dir().unwrap() {
            let schema = std::fs::read(file.unwrap().path()).unwrap();
            collect(&serde_json::from_slice(&schema).unwrap(), &mut words);
        }
        words
    };
    folders.filter(|it| !it.ends_with("unified")).map(family).collect()
});

fn collect(schema: &Value, words: &mut BTreeSet<String>) {
    let members = schema["properties"].as_object().into_iter().flat_map(|it| it.keys().cloned());
    let kinds = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
    words.extend(members.chain(kinds.filter_map(Value::as_str).map(str::to_owned)));
    match schema {
        Value::Object(members) => members.values().for_each(|it| collect(it, words)),
        Value::Array(elements) => elements.iter().for_each(|it| collect(it, words)),
        _ => {}
    }
}

/// The words of the family that shares most with `content`.
pub fn words_for(content: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(content);
    let used: BTreeSet<_> = text.split(['"', '\\']).map(str::to_owned).collect();
    let family = FAMILIES.iter().max_by_key(|words| words.intersection(&used).count());
    family.into_iter().flatten().cloned().collect()
}
