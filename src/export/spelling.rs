//! Reads a preset's values with the parsers of the flags, so that both take the same spellings.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::Named;
use crate::source::Mesh;
use crate::{Error, Result};

/// A value as it would be typed after a flag. The parts of an array are joined by `separator`.
pub fn parse<'de, T: FromStr<Err = Error>, D: Deserializer<'de>>(from: D, separator: &str) -> Result<T, D::Error> {
    let text = spell(&toml::Value::deserialize(from)?, separator);
    text.parse().map_err(|error: Error| de::Error::custom(error.message()))
}

/// One of Rust's own types, with or without quotes; a whole number may be written `2.0`.
pub fn plain<'de, T: FromStr<Err: fmt::Display>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    let text = spell(&toml::Value::deserialize(from)?, ",");
    text.trim().parse().map(Some).map_err(|cause| de::Error::custom(format!("`{text}` cannot be used here: {cause}")))
}

pub fn spell(value: &toml::Value, separator: &str) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Float(number) => number.to_string(),
        toml::Value::Datetime(date) => date.to_string(),
        toml::Value::Array(parts) => {
            parts.iter().map(|part| spell(part, separator)).collect::<Vec<_>>().join(separator)
        }
        other => other.to_string(),
    }
}

/// Lets a preset hold a type that parses from text and displays as such text, and describes it to editors.
macro_rules! spelled {
    ($type:ty, $schema:expr) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::export::spelling::parse(from, "x")
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}
pub(super) use spelled;

/// Gives an enum its names, in any letter case.
macro_rules! named {
    ($type:ident, $noun:literal, $($name:literal => $variant:ident),+) => {
        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                match text.trim().to_ascii_lowercase().as_str() {
                    $($name => Ok(Self::$variant),)+
                    _ => Err($crate::Error::usage(format!(
                        "`{text}` is not a {}: choose from {}", $noun, [$($name),+].join(", ")
                    ))),
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(match self {
                    $(Self::$variant => $name,)+
                })
            }
        }

        $crate::export::spelling::spelled!($type, $crate::export::spelling::choice(&[$($name),+]));
    };
}
pub(super) use named;

/// Editors complete the names, and accept them in any letter case.
pub fn choice(names: &[&str]) -> Schema {
    let either_case =
        |name: &&str| name.chars().flat_map(|c| ['[', c, c.to_ascii_uppercase(), ']']).collect::<String>();
    let pattern = format!("^({})$", names.iter().map(either_case).collect::<Vec<_>>().join("|"));
    json_schema!({"type": "string", "anyOf": [{"enum": names}, {"pattern": pattern}]})
}

/// The schema of what [`list`] reads.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
#[expect(dead_code, reason = "only its schema is used")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

/// An array, or its only element.
pub fn list<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    struct List<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a value, or an array of them")
        }

        fn visit_str<E: de::Error>(self, only: &str) -> Result<Vec<T>, E> {
            Ok(vec![T::deserialize(only.into_deserializer())?])
        }

        fn visit_f64<E: de::Error>(self, only: f64) -> Result<Vec<T>, E> {
            Ok(vec![T::deserialize(only.into_deserializer())?])
        }

        fn visit_i64<E: de::Error>(self, only: i64) -> Result<Vec<T>, E> {
            Ok(vec![T::deserialize(only.into_deserializer())?])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, many: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(many))
        }
    }

    from.deserialize_any(List(PhantomData))
}

/// The schema of what [`mesh`] reads.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
#[expect(dead_code, reason = "only its schema is used")]
pub enum ShapeOrMesh {
    Shape(String),
    Mesh(Box<Mesh>),
}

pub fn default_mesh(shape: &str) -> Result<Mesh> {
    Ok(Mesh { shape: shape.into(), ..Mesh::default() })
}

/// A table, or a shape alone as the flag gives it.
pub fn mesh<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Mesh>, D::Error> {
    struct Either;

    impl<'de> Visitor<'de> for Either {
        type Value = Mesh;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a shape, an OBJ file or a table")
        }

        fn visit_str<E: de::Error>(self, shape: &str) -> Result<Mesh, E> {
            default_mesh(shape).map_err(E::custom)
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Mesh, A::Error> {
            Mesh::deserialize(MapAccessDeserializer::new(table))
        }
    }

    from.deserialize_any(Either).map(Some)
}

/// A table, as the flag `name=value` would give it when repeated.
pub fn table<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Vec<Named<T>>, D::Error> {
    Ok(BTreeMap::deserialize(from)?.into_iter().map(|(name, value)| Named { name, value }).collect())
}

/// A [`list`] of values that parse from text.
#[cfg(feature = "page")]
pub fn parsed_list<'de, T: FromStr<Err = Error>, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    struct Parsed<T>(T);

    impl<'de, T: FromStr<Err = Error>> Deserialize<'de> for Parsed<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            parse(from, ",").map(Self)
        }
    }

    Ok(list(from)?.into_iter().map(|Parsed(value)| value).collect())
}
