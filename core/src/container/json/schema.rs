//! The pieces from which the record macros build JSON Schema.

use schemars::{Schema, json_schema};
use serde_json::{Map, Value};

/// Readers take null as absent.
pub(crate) fn nullable(mut schema: Schema) -> Schema {
    let takes_anything = schema.as_object().is_some_and(Map::is_empty);
    match schema.get_mut("type") {
        Some(Value::Array(types)) => types.push("null".into()),
        Some(only) => *only = vec![only.take(), "null".into()].into(),
        None if takes_anything => {}
        None => return json_schema!({ "anyOf": [schema, { "type": "null" }] }),
    }
    schema
}

fn described(mut schema: Schema, doc: &[&str]) -> Schema {
    if !doc.is_empty() {
        schema.insert("description".into(), doc.concat().trim().into());
    }
    schema
}

/// No member is required, and unknown ones are allowed.
pub(crate) fn record(
    doc: &[&str],
    base: &[Schema],
    fields: Vec<(&str, &[&str], Schema)>,
) -> Schema {
    let property = |(key, doc, schema): (&str, _, _)| {
        (key.to_owned(), described(nullable(schema), doc).into())
    };
    let properties: Map<String, Value> = fields.into_iter().map(property).collect();
    let mut schema = json_schema!({ "type": "object", "properties": properties });
    if !base.is_empty() {
        schema.insert("allOf".into(), base.iter().cloned().collect());
    }
    described(schema, doc)
}

/// An object of a known kind must fit that kind; one of any other kind passes.
pub(crate) fn tagged(
    doc: &[&str],
    tag: &str,
    kinds: Vec<(&[&str], Schema)>,
    mut untagged: Vec<Schema>,
) -> Schema {
    let case = |(names, schema): (&[&str], Schema)| {
        let test = json_schema!({ "properties": { tag: { "enum": names } } });
        json_schema!({ "if": test, "then": schema })
    };
    let cases: Vec<Schema> = kinds.into_iter().map(case).collect();
    if untagged.is_empty() {
        untagged.push(json_schema!({ "type": "object" }));
    }
    let schema = json_schema!({
        "if": { "type": "object", "required": [tag], "properties": { tag: { "type": "string" } } },
        "then": { "allOf": cases },
        "else": { "anyOf": untagged },
    });
    described(schema, doc)
}

pub(crate) fn either(doc: &[&str], shapes: Vec<Schema>) -> Schema {
    described(json_schema!({ "anyOf": shapes }), doc)
}
