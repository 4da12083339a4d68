//! The types that fields of native records have.

use super::{Checker, Document, Json};
use crate::model::{Diagnostic, DiagnosticCode, Error, ErrorCode, Result, Timestamp};
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

pub(crate) type Str<'a> = Cow<'a, str>;

/// A type that a JSON value can be seen as. It cannot be named outside the crate.
pub trait Decode<'a>: Sized {
    /// Completes "expected …".
    const EXPECTED: &'static str;

    /// Looks only at the value's own shape; what is inside waits until it is asked for.
    fn decode(json: Json<'a>) -> Option<Self>;

    /// Checks everything inside.
    fn check(&self, _: &mut Checker) {}

    #[cfg(feature = "schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema;
}

macro_rules! scalars {
    ($($type:ty, $expected:literal, $schema:tt, $decode:expr;)+) => {$(
        impl<'a> Decode<'a> for $type {
            const EXPECTED: &'static str = $expected;

            #[inline]
            fn decode(json: Json<'a>) -> Option<Self> {
                $decode(json)
            }

            #[cfg(feature = "schema")]
            fn schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    )+};
}

scalars! {
    Json<'a>, "any value", {}, Some;
    Str<'a>, "a string", { "type": "string" }, Json::as_str;
    Text<'a>, "a string", { "type": "string" }, |json: Json<'a>| json.raw_str().map(|_| Text(json));
    bool, "a boolean", { "type": "boolean" }, Json::as_bool;
    f64, "a number", { "type": "number" }, Json::as_f64;
    i64, "an integer", { "type": "integer" }, Json::as_i64;
    u64, "a count", { "type": "integer", "minimum": 0 }, |json: Json<'a>| json.as_i64()?.try_into().ok();
    Timestamp, "a time", { "type": ["string", "number"] }, timestamp;
}

/// See `Timestamp::from_text` and `Timestamp::from_epoch`.
fn timestamp(json: Json<'_>) -> Option<Timestamp> {
    match json.raw_str() {
        Some(text) => Timestamp::from_text(text),
        None => json
            .as_i64()
            .map_or_else(|| Timestamp::from_fractional(json.as_f64()?), Timestamp::from_epoch),
    }
}

/// A string that may be long, and so is not decoded until [`get`](Self::get) is called.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Text<'a>(Json<'a>);

impl<'a> Text<'a> {
    /// The text, borrowed unless it has escapes.
    pub fn get(self) -> Cow<'a, str> {
        self.0.as_str().unwrap_or_default()
    }

    /// The undecoded value.
    pub fn json(self) -> Json<'a> {
        self.0
    }

    /// What stands between the quotes: enough to compare with plain ASCII, or to hash.
    pub(crate) fn undecoded(self) -> &'a [u8] {
        self.0.raw_str().unwrap_or_default()
    }
}

macro_rules! collections {
    ($($(#[$meta:meta])* $name:ident, $expected:literal, $is:ident, $type:literal, $inner:literal;)+) => {$(
        $(#[$meta])*
        pub struct $name<'a, T>(Json<'a>, PhantomData<T>);

        impl<'a, T> $name<'a, T> {
            /// The undecoded value.
            pub fn json(self) -> Json<'a> {
                self.0
            }

            /// How many values it stores, of any type.
            pub fn len(self) -> usize {
                self.0.children().count()
            }

            /// Whether it stores no value.
            pub fn is_empty(self) -> bool {
                self.0.children().next().is_none()
            }
        }

        impl<'a, T: Decode<'a>> Decode<'a> for $name<'a, T> {
            const EXPECTED: &'static str = $expected;

            fn decode(json: Json<'a>) -> Option<Self> {
                json.$is().then_some(Self(json, PhantomData)).inspect(|_| {
                    // NUL bytes pass for blanks.
                    if json.raw().get(1) == Some(&0) {
                        json.note(DiagnosticCode::NulBytes, Diagnostic::nul_bytes().message);
                    }
                })
            }

            fn check(&self, checker: &mut Checker) {
                for (index, child) in self.0.children().enumerate() {
                    checker.element::<T>(index, child);
                }
            }

            #[cfg(feature = "schema")]
            fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": $type, $inner: super::schema::nullable(T::schema(generator)) })
            }
        }

        impl<T> Clone for $name<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<'_, T> {}

        impl<T> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

collections! {
    /// An array of `T`. An element of another type is reported and passed over.
    List, "an array", is_array, "array", "items";
    /// An object whose values are `T`. A value of another type is reported and passed over.
    Map, "an object", is_object, "object", "additionalProperties";
}

impl<'a, T: Decode<'a>> List<'a, T> {
    /// The elements.
    pub fn iter(self) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        self.0.children().filter_map(|child| child.expect("an element"))
    }

    /// The elements of a list that may be absent.
    pub(crate) fn each(list: Option<Self>) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        list.into_iter().flat_map(Self::iter)
    }
}

impl<'a, T: Decode<'a>> Map<'a, T> {
    /// The keys and values.
    pub fn iter(self) -> impl Iterator<Item = (Cow<'a, str>, T)> + use<'a, T> {
        self.0.children().filter_map(|child| Some((child.key(), child.expect("a value")?)))
    }

    /// The value under a key.
    pub fn get(self, key: &str) -> Option<T> {
        self.0.children().find(|child| child.key() == key)?.expect("a value")
    }
}

/// Keeps other crates from implementing [`Native`], as they cannot name it.
pub trait Sealed {}

/// A native record type, whatever buffer it borrows from: what [`Owned`] can hold, and
/// [`Records`](crate::formats::Records) can read. Only this crate implements it.
pub trait Native: Sealed {
    /// The type when it borrows for `'a`.
    type At<'a>: Decode<'a>;

    /// Tells a record from any other object. It is no part of the public API.
    #[doc(hidden)]
    fn is_known(record: &Self::At<'_>) -> bool;
}

impl<T: Native> Sealed for List<'_, T> {}

impl<T: Native> Native for List<'_, T> {
    type At<'a> = List<'a, T::At<'a>>;

    fn is_known(list: &Self::At<'_>) -> bool {
        list.iter().all(|element| T::is_known(&element))
    }
}

/// A native record that owns its bytes.
///
/// ```
/// use agentscroll::formats::{Owned, copilot_chat::CopilotChatSession};
///
/// let session = Owned::<CopilotChatSession>::parse(r#"{"version": 3, "requests": []}"#)?;
/// assert_eq!(session.get().version(), Some(3));
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub struct Owned<T>(Document, PhantomData<fn() -> T>);

impl<T: Native> Owned<T> {
    /// Indexes one JSON value, which must have the record's shape.
    pub fn parse(json: impl Into<Vec<u8>>) -> Result<Self> {
        let document = Document::parse(json.into()).map_err(|fault| {
            Error::new(ErrorCode::UnknownFormat, fault.diagnostic(false).message)
        })?;
        Self::checked(document)
    }

    pub(crate) fn checked(document: Document) -> Result<Self> {
        if T::At::decode(document.root()).is_none() {
            let message = format!("expected {}", T::At::EXPECTED);
            return Err(Error::new(ErrorCode::UnknownFormat, message));
        }
        Ok(Self(document, PhantomData))
    }

    /// `json` must have been decoded as a `T`.
    pub(crate) fn copy_of(json: Json<'_>) -> Self {
        Self(json.to_document(), PhantomData)
    }

    /// The record.
    pub fn get(&self) -> T::At<'_> {
        T::At::decode(self.0.root()).expect("the shape was checked when this was made")
    }
}

impl<T> fmt::Debug for Owned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.root().fmt(f)
    }
}
