use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// A JSON value kept as compact, valid text, so that only those who look into it pay for parsing.
///
/// ```
/// let input: agentscroll::RawJson = serde_json::from_str(r#"{"command": "ls", "args": [1, null]}"#)?;
/// assert_eq!(input.as_str(), r#"{"command":"ls","args":[1,null]}"#);
/// assert_eq!(input.parse::<serde_json::Value>()?["command"], "ls");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone)]
pub struct RawJson(Cow<'static, str>);

impl RawJson {
    /// `text` must be valid JSON on one line.
    pub(crate) fn from_valid(text: String) -> Self {
        Self(text.into())
    }

    pub(crate) fn null() -> Self {
        Self("null".into())
    }

    pub(crate) fn string(text: &str) -> Self {
        Self(Value::from(text).to_string().into())
    }

    /// An object with one member.
    pub(crate) fn member(key: &str, value: &Self) -> Self {
        Self(format!("{{{}:{value}}}", Self::string(key)).into())
    }

    pub(crate) fn object<K: AsRef<str>>(members: impl IntoIterator<Item = (K, Self)>) -> Self {
        let member = |(key, value): (K, Self)| format!("{}:{value}", Self::string(key.as_ref()));
        Self(
            format!("{{{}}}", members.into_iter().map(member).collect::<Vec<_>>().join(",")).into(),
        )
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Parses the value into a type of yours, or into a [`serde_json::Value`].
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }
}

/// Values are equal whatever the order of their keys or the spelling of their strings.
impl PartialEq for RawJson {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
            || matches!((self.parse::<Value>(), other.parse::<Value>()), (Ok(a), Ok(b)) if a == b)
    }
}

impl fmt::Debug for RawJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for RawJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Serialize for RawJson {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(&self.0).map_err(serde::ser::Error::custom)?;
        raw.serialize(out)
    }
}

impl<'de> Deserialize<'de> for RawJson {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // `RawValue` cannot be read inside a tagged enum, which `Part` is.
        input.deserialize_any(Writer)
    }
}

/// Writes what it visits. Unlike a `Value`, it keeps the order of the keys.
struct Writer;

macro_rules! scalars {
    ($($visit:ident: $type:ty),+) => {$(
        fn $visit<E>(self, value: $type) -> Result<RawJson, E> {
            Ok(RawJson::from_valid(Value::from(value).to_string()))
        }
    )+};
}

impl<'de> Visitor<'de> for Writer {
    type Value = RawJson;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<RawJson, E> {
        Ok(RawJson::null())
    }

    fn visit_none<E>(self) -> Result<RawJson, E> {
        Ok(RawJson::null())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<RawJson, A::Error> {
        let items = std::iter::from_fn(|| items.next_element::<RawJson>().transpose());
        let texts = items.map(|item| item.map(|it| it.0)).collect::<Result<Vec<_>, _>>()?;
        Ok(RawJson::from_valid(format!("[{}]", texts.join(","))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<RawJson, A::Error> {
        let members = std::iter::from_fn(|| members.next_entry::<String, _>().transpose());
        Ok(RawJson::object(members.collect::<Result<Vec<_>, _>>()?))
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for RawJson {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "Any JSON value." })
    }
}
