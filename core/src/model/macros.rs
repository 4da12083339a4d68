/// Declares an enum that is a string in JSON. The set may grow, so its schema takes any string.
/// `else` names a variant for the values that a later version adds.
macro_rules! string_set {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }
        $(else $unknown:ident)?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
            $(
                /// A value in JSON that a later version wrote. No store is read as this.
                #[serde(other, rename = "unknown")]
                $unknown,
            )?
        }

        impl $name {
            /// The name used in JSON.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                    $(Self::$unknown => "unknown",)?
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::Error;

            fn from_str(text: &str) -> $crate::model::Result<Self> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err($crate::model::Error::new(
                        $crate::model::ErrorCode::InvalidArgument,
                        format!("expected one of: {}", [$($text),+].join(", ")),
                    )),
                }
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "examples": [$($text),+] })
            }
        }
    };
}

/// Gives model types their common derives and leaves absent values out of their JSON.
macro_rules! model {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident { $($fields:tt)* }
    )+) => {$(
        model!(@fields [$(#[$meta])*] $name [] $($fields)*);
    )+};
    (@fields $meta:tt $name:ident [$($done:tt)*]
        $(#[$field_meta:meta])* pub $field:ident: Option<$type:ty>, $($rest:tt)*
    ) => {
        model!(@fields $meta $name [
            $($done)*
            $(#[$field_meta])*
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub $field: Option<$type>,
        ] $($rest)*);
    };
    (@fields $meta:tt $name:ident [$($done:tt)*]
        $(#[$field_meta:meta])* pub $field:ident: $type:ty, $($rest:tt)*
    ) => {
        model!(@fields $meta $name [$($done)* $(#[$field_meta])* pub $field: $type,] $($rest)*);
    };
    (@fields [$(#[$meta:meta])*] $name:ident [$($done:tt)*]) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        $(#[$meta])*
        #[non_exhaustive]
        pub struct $name { $($done)* }
    };
}

/// Makes a type a string in JSON, through its `Display` and `FromStr`.
macro_rules! as_string {
    ($name:ident, $schema:tt) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
