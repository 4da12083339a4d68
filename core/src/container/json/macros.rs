//! Declares native records. One declaration gives the accessors, validation and JSON Schema.

/// Objects. A field is `name: Type`, with `= "key"` where the JSON spells it otherwise.
/// `extends name: Type` shares the fields of another record. One that no public call can
/// reach is `pub(crate)`.
macro_rules! record {
    ($(
        $(#[doc = $doc:literal])+
        $vis:vis struct $name:ident $(extends $base:ident: $base_type:ty)? {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty $(= $key:literal)?,)*
        }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, serde::Serialize)]
        $vis struct $name<'a>($crate::container::json::Json<'a>);

        #[allow(dead_code, reason = "a record that only a mapping uses has its accessors too")]
        impl<'a> $name<'a> {
            $(
                $(#[doc = $field_doc])*
                #[doc = concat!("\n\nThe member `", key!($field $($key)?), "`.")]
                #[inline]
                pub fn $field(self) -> Option<$type> {
                    let what = concat!(stringify!($name), ".", key!($field $($key)?));
                    self.0.get(key!($field $($key)?))?.expect(what)
                }
            )*

            $(
                /// The members that it shares with other records.
                #[inline]
                pub fn $base(self) -> $base_type {
                    self.0.into()
                }
            )?

            /// The undecoded object, for members that have no accessor.
            #[inline]
            pub fn json(self) -> $crate::container::json::Json<'a> {
                self.0
            }
        }

        /// Sees any value as this record. A member that it lacks is absent.
        impl<'a> From<$crate::container::json::Json<'a>> for $name<'a> {
            fn from(json: $crate::container::json::Json<'a>) -> Self {
                Self(json)
            }
        }

        impl<'a> $crate::container::json::Decode<'a> for $name<'a> {
            const EXPECTED: &'static str = "an object";

            #[inline]
            fn decode(json: $crate::container::json::Json<'a>) -> Option<Self> {
                json.is_object().then_some(Self(json))
            }

            fn check(&self, _checker: &mut $crate::container::json::Checker) {
                $(self.$base().check(_checker);)?
                $(_checker.member::<$type>(key!($field $($key)?), self.0);)*
            }

            by_reference!();
        }

        named_schema!($name, |_generator| $crate::container::json::schema::record(
            &[$($doc),+],
            &[$(schema_of!($base_type, _generator))?],
            vec![$((key!($field $($key)?), &[$($field_doc),*], schema_of!($type, _generator))),*],
        ));
    )+};
}

/// Objects whose kind a string member names. Variants after `else` are for values without that
/// member; the first whose type and `if` member fit is taken. `via` names a function that
/// cuts a kind down to the part that counts.
macro_rules! tagged {
    ($(
        $(#[doc = $doc:literal])+
        pub enum $name:ident($what:literal) by $tag:literal $(via $shorten:ident)? {
            $($(#[doc = $variant_doc:literal])* $variant:ident($type:ty) = $($kind:literal)|+,)+
        } $(else {
            $($(#[doc = $bare_doc:literal])+ $bare:ident($bare_type:ty) $(if $has:literal)?,)+
        })?
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, serde::Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum $name<'a> {
            $(
                $(#[doc = $variant_doc])*
                #[doc = concat!("\n\n`", $tag, "`:", $(" `", $kind, "`"),+)]
                $variant($type),
            )+
            $($($(#[doc = $bare_doc])+ $bare($bare_type),)+)?
            /// A kind that this version does not know.
            Unknown($crate::container::json::Json<'a>),
        }

        impl<'a> $name<'a> {
            /// The undecoded value.
            pub fn json(self) -> $crate::container::json::Json<'a> {
                match self {
                    $(Self::$variant(inner) => inner.json(),)+
                    $($(Self::$bare(inner) => inner.json(),)+)?
                    Self::Unknown(json) => json,
                }
            }

            /// The kind, as the vendor names it.
            pub fn tag(self) -> Option<std::borrow::Cow<'a, str>> {
                self.json().get($tag)?.as_str()
            }

            /// Counts it as an unknown record, and gives a name for its kind.
            pub(crate) fn note_unknown(self) -> String {
                self.json().note_unknown($what, $tag)
            }
        }

        impl<'a> $crate::container::json::Decode<'a> for $name<'a> {
            const EXPECTED: &'static str = "an object";

            fn decode(json: $crate::container::json::Json<'a>) -> Option<Self> {
                use $crate::container::json::{Decode, Json};
                match json.get($tag).and_then(Json::raw_str)$(.map($shorten))? {
                    $(Some(kind) if $(kind == $kind.as_bytes())||+ => {
                        return Decode::decode(json).map(Self::$variant);
                    })+
                    Some(_) => {}
                    None => {$($(
                        if true $(&& json.has($has))? && let Some(inner) = Decode::decode(json) {
                            return Some(Self::$bare(inner));
                        }
                    )+)?}
                }
                json.is_object().then_some(Self::Unknown(json))
            }

            fn check(&self, checker: &mut $crate::container::json::Checker) {
                match self {
                    $(Self::$variant(inner) => inner.check(checker),)+
                    $($(Self::$bare(inner) => inner.check(checker),)+)?
                    Self::Unknown(_) => drop(self.note_unknown()),
                }
            }

            by_reference!();
        }

        named_schema!($name, |generator| $crate::container::json::schema::tagged(
            &[$($doc),+],
            $tag,
            vec![$((&[$($kind),+], schema_of!($type, generator))),+],
            vec![$($(schema_of!($bare_type, generator)),+)?],
        ));
    )+};
}

/// Fields that vendors write in several shapes. The first variant that fits is taken.
macro_rules! either {
    ($(
        $(#[doc = $doc:literal])+
        pub enum $name:ident($expected:literal) {
            $($(#[doc = $variant_doc:literal])+ $variant:ident($type:ty) $(if $has:literal)?,)+
        }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum $name<'a> {
            $($(#[doc = $variant_doc])+ $variant($type),)+
        }

        impl<'a> $crate::container::json::Decode<'a> for $name<'a> {
            const EXPECTED: &'static str = $expected;

            fn decode(json: $crate::container::json::Json<'a>) -> Option<Self> {
                use $crate::container::json::Decode;
                $(if true $(&& json.has($has))? && let Some(inner) = Decode::decode(json) {
                    return Some(Self::$variant(inner));
                })+
                None
            }

            fn check(&self, checker: &mut $crate::container::json::Checker) {
                match self {
                    $(Self::$variant(inner) => inner.check(checker),)+
                }
            }

            by_reference!();
        }

        named_schema!($name, |generator| $crate::container::json::schema::either(
            &[$($doc),+],
            vec![$(schema_of!($type, generator)),+],
        ));
    )+};
}

/// Marks the types that readers lend, and that can be kept. `known` tells a record from any other
/// object.
macro_rules! native {
    ($name:ident, known: |$record:ident| $known:expr) => {
        impl $crate::container::json::Sealed for $name<'_> {}

        impl $crate::container::json::Native for $name<'_> {
            type At<'a> = $name<'a>;

            fn is_known($record: &$name<'_>) -> bool {
                $known
            }
        }

        impl<'a> $name<'a> {
            /// The exact bytes, unknown members and all.
            pub fn raw(self) -> &'a [u8] {
                self.json().raw()
            }

            /// A copy that outlives the reader's buffer.
            pub fn into_owned(self) -> $crate::container::json::Owned<$name<'static>> {
                $crate::container::json::Owned::copy_of(self.json())
            }
        }
    };
}

/// `Family::schemas`, from the name of each file and its record.
macro_rules! schemas {
    ($($file:literal => $record:ty,)+) => {
        #[cfg(feature = "schema")]
        fn schemas(&self) -> Vec<(&'static str, schemars::Schema)> {
            vec![$(($file, schemars::schema_for!($record))),+]
        }
    };
}

macro_rules! key {
    ($field:ident) => {
        stringify!($field)
    };
    ($field:ident $key:literal) => {
        $key
    };
}

macro_rules! by_reference {
    () => {
        #[cfg(feature = "schema")]
        fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
            generator.subschema_for::<Self>()
        }
    };
}

#[cfg(feature = "schema")]
macro_rules! schema_of {
    ($type:ty, $generator:ident) => {
        <$type as $crate::container::json::Decode<'a>>::schema($generator)
    };
}

macro_rules! named_schema {
    ($name:ident, |$generator:ident| $schema:expr) => {
        #[cfg(feature = "schema")]
        #[allow(clippy::needless_lifetimes)]
        impl<'a> schemars::JsonSchema for $name<'a> {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}
