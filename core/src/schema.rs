//! JSON Schema, generated from the types.

use crate::agents::Owner;
use crate::formats::{agents_window, ccreq};
use crate::{Diagnosis, Event, Listing, Scan, Session, Source, UsageReport};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The JSON Schema of the unified model and of each native format, by relative file name.
///
/// ```
/// let schemas = agentscroll::json_schemas();
/// assert!(schemas.iter().any(|(name, _)| name == "unified/session-v1.json"));
/// ```
pub fn json_schemas() -> Vec<(String, Value)> {
    let unified = [
        ("session", output::<Session>()),
        ("event", output::<Event>()),
        #[cfg(feature = "watch")]
        ("update", output::<crate::Update>()),
        #[cfg(feature = "index")]
        ("search", output::<crate::SearchResults>()),
        #[cfg(feature = "index")]
        ("passage", output::<crate::Passage>()),
        #[cfg(feature = "index")]
        ("index-update", output::<crate::IndexUpdate>()),
        #[cfg(feature = "index")]
        ("index-status", output::<crate::IndexStatus>()),
        ("scan", output::<Scan>()),
        ("listing", output::<Listing>()),
        ("source", output::<Source>()),
        ("diagnosis", output::<Diagnosis>()),
        ("ccreq-parsed", output::<ccreq::Parsed>()),
        ("ccreq-output-line", output::<ccreq::OutputLine>()),
        ("usage", output::<UsageReport>()),
    ];
    let unified =
        unified.into_iter().map(|(name, schema)| (format!("unified/{name}-v1.json"), schema));
    let families: BTreeMap<_, _> =
        Owner::all().map(|owner| (owner.family().name(), owner.family())).collect();
    let native = families.into_iter().map(|(folder, family)| (folder, family.schemas()));
    let native = native.chain([(agents_window::NAME, agents_window::schemas())]);
    let native = native.flat_map(|(folder, schemas)| {
        schemas.into_iter().map(move |(name, schema)| (format!("{folder}/{name}.json"), schema))
    });
    unified.chain(native).map(|(name, schema)| (name, schema.to_value())).collect()
}

fn output<T: JsonSchema>() -> Schema {
    let settings =
        SchemaSettings::default().for_serialize().with_transform(RecursiveTransform(open_union));
    settings.into_generator().into_root_schema_for::<T>()
}

/// Later versions add kinds of parts and events, which must pass an older schema.
fn open_union(schema: &mut Schema) {
    let Some(Value::Array(variants)) = schema.get_mut("oneOf") else { return };
    let is_by_kind = variants.iter().all(|it| it.pointer("/properties/kind/const").is_some());
    let tag = if is_by_kind { "kind" } else { "type" };
    let pointer = format!("/properties/{tag}/const");
    let known: Vec<_> = variants.iter().filter_map(|variant| variant.pointer(&pointer)).collect();
    let later = json!({
        "description": "A kind from a later version.",
        "type": "object",
        "properties": { tag: { "type": "string", "not": { "enum": known } } },
        "required": [tag],
    });
    variants.push(later);
}
