//! The shape of a target file. Texts keep their place in it, for error messages.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, Visitor};
use toml::Spanned;

use crate::machine::Convention;
use crate::spec::DecimalMark;

pub(super) const VERSION: i64 = 1;

pub(super) type Text = Spanned<String>;
pub(super) type Table<T> = IndexMap<Text, T>;

/// This is read first, so that a newer file is refused for its version and not for its keys.
#[derive(Deserialize)]
pub(super) struct Versioned {
    pub version: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "version")]
    _version: i64,
    pub port: Option<String>,
    #[serde(default)]
    pub legal: Vec<Text>,
    pub program: Program,
    #[serde(default)]
    pub start: Start,
    #[serde(default)]
    pub runtime: Runtime,
    #[serde(default)]
    pub objects: Table<Object>,
    #[serde(default)]
    pub structs: Table<Struct>,
    #[serde(default)]
    pub fields: Table<Text>,
    #[serde(default)]
    pub scratch: Table<Text>,
    #[serde(default)]
    pub constants: Table<Text>,
    #[serde(default)]
    pub ranges: Table<Spanned<toml::Value>>,
    #[serde(default)]
    pub entries: Table<Entry>,
    #[serde(default)]
    pub imports: Table<ImportLine>,
    #[serde(default)]
    pub functions: Table<Intercept>,
    #[serde(default)]
    pub interrupts: Table<Intercept>,
    #[serde(default)]
    pub columns: Table<Text>,
    #[serde(default)]
    pub reading: Reading,
    #[serde(default)]
    pub scene: Scene,
    #[serde(default)]
    pub left_out: Vec<LeftOut>,
    #[serde(default)]
    pub known_divergence: Vec<super::known_divergence::Declared>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reading {
    pub entry: Option<Text>,
    pub hex: Vec<Text>,
    pub decimal_mark: Option<DecimalMark>,
    pub printed_precision: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LeftOut {
    pub at: Vec<Text>,
    pub reason: Text,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Program {
    pub file: Text,
    pub sha256: Text,
    #[serde(default)]
    pub symbols: Vec<Text>,
    pub budget: Option<std::num::NonZeroU64>,
    pub heap: Option<u16>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Start {
    pub calls: Vec<Text>,
    pub stop_at: Option<Text>,
    pub snapshot: Option<Text>,
    pub libraries: Vec<Text>,
    pub files: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Runtime {
    pub seed: Option<Text>,
    pub generator: Option<Spanned<super::Generator>>,
    pub error_handlers: Vec<Spanned<toml::Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Object {
    pub size: Spanned<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Struct {
    pub size: usize,
    pub fields: Table<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub at: Text,
    pub substeps: Option<Text>,
    #[serde(default)]
    pub legal: Vec<Text>,
    #[serde(default)]
    pub until: Vec<Text>,
    pub near: Option<bool>,
    #[serde(default)]
    pub nested: bool,
    #[serde(default)]
    pub convention: Convention,
    #[serde(default)]
    pub args: Vec<Text>,
    pub result: Option<Text>,
    #[serde(default)]
    pub fields: Table<Text>,
    #[serde(default)]
    pub scratch: Table<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Intercept {
    pub near: Option<bool>,
    pub convention: Option<Convention>,
    pub args: Option<Vec<Text>>,
    pub result: Option<Text>,
    pub stub: Option<bool>,
    pub returns: Option<Spanned<toml::Value>>,
    pub recorded: Option<Text>,
    pub event: Option<Text>,
}

/// An import has a table, so a text cannot be taken for one, whatever its name.
pub(super) enum ImportLine {
    Import(Box<Intercept>),
    Text(String),
}

impl<'de> Deserialize<'de> for ImportLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ImportLineVisitor)
    }
}

/// An untagged enum would lose the places of the table's texts.
struct ImportLineVisitor;

impl<'de> Visitor<'de> for ImportLineVisitor {
    type Value = ImportLine;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a table, such as { returns = 0 }")
    }

    fn visit_str<E>(self, text: &str) -> Result<ImportLine, E> {
        Ok(ImportLine::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<ImportLine, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(ImportLine::Import)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Scene {
    pub points: Table<ScenePoint>,
    pub view: Option<Spanned<Vec<f64>>>,
    pub backdrop: Option<Text>,
    pub plot: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScenePoint {
    pub x: Text,
    pub y: Text,
    pub absent: Option<Spanned<Vec<f64>>>,
}
