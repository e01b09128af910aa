//! The file of start values beside a target, which stands in for the program where that is absent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::source::Source;
use super::{Callee, Scalar, State, StopAt, Target, Value, schema};
use crate::image::Outline;
use crate::support::limits::read_file;
use crate::support::text::decode;

const VERSION: i64 = 1;
const MAX_BYTES: usize = 32 << 20;
const TITLE: &str = "# parity16 start values";
const PURPOSE: &str = "They let a port be checked where the program is absent.
# Commit this file, and do not edit it: `parity16 start-values` renews it.";

/// The values that are not zero, each by its field's name. One that only a trace's description
/// has a field for goes by `TYPE@ADDRESS`.
pub type ValueTexts = IndexMap<String, String>;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StartValues {
    version: i64,
    /// A hash of what the target says about the original.
    target: String,
    /// Where the traces are looked for, from the target's folder.
    pub covers: Vec<String>,
    /// The name of the target's own start, unless its snapshot was missing.
    pub start: Option<String>,
    program: Outline,
    #[serde(default)]
    pub starts: BTreeMap<String, ValueTexts>,
    /// The checksum of each trace that the emulator has reproduced, and that states all of it.
    #[serde(default)]
    pub traces: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub refused: BTreeMap<String, Refused>,
}

/// A trace that cannot be judged without the emulator.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Refused {
    pub checksum: String,
    pub cause: String,
    /// Whether it will do for one who asks for no check of blind spots.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_blind_spots: bool,
}

impl StartValues {
    pub const RENEWAL: &str =
        "run `parity16 start-values` where the program is, and commit the file that it writes";

    /// It has no start and no trace yet. `target` has to be freshly read from `text`.
    pub fn new(target: &Target, text: &str) -> Result<Self> {
        let stubbed = target.intercepts.iter().filter_map(|it| match &it.callee {
            Callee::Import(import) => Some(import),
            _ => None,
        });
        let stop = match &target.stop_at {
            Some(StopAt::Import(import)) => Some(import),
            _ => None,
        };
        Ok(Self {
            version: VERSION,
            target: hash_of_target(text)?,
            covers: Vec::new(),
            start: None,
            program: Outline::of(&target.program, stubbed.chain(stop)),
            starts: BTreeMap::new(),
            traces: BTreeMap::new(),
            refused: BTreeMap::new(),
        })
    }

    pub fn path_for(target: &Path) -> PathBuf {
        target.with_extension("start.toml")
    }

    pub fn open(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let source = Source { path, text: &text };
        require_version(&source)?;
        source.deserialize()
    }

    /// Reads a file that is about to be replaced. A damaged one, as after a merge, is no loss, but
    /// a file of another kind or version would be.
    pub fn open_to_replace(path: &Path) -> Result<Option<Self>> {
        if !crate::support::whole_file::has_content(path) {
            return Ok(None);
        }
        let text = read_text(path)?;
        let source = Source { path, text: &text };
        let old = source.deserialize().ok();
        ensure!(
            old.is_some() || text.lines().any(|line| line.starts_with(TITLE)),
            "{} is kept: it is no file of start values. Give it another name",
            path.display()
        );
        if source.deserialize::<schema::Versioned>().is_ok() {
            require_version(&source)?;
        }
        Ok(old)
    }

    pub fn to_text(&self) -> Result<String> {
        let text = format!("{TITLE}. {PURPOSE}\n{}", toml::to_string(self)?);
        let limit = MAX_BYTES >> 20;
        ensure!(text.len() <= MAX_BYTES, "the start values pass the limit of {limit} MB");
        Ok(text)
    }

    /// Whether both were written for the same target and program.
    pub fn has_basis_of(&self, other: &Self) -> bool {
        self.target == other.target && self.program == other.program
    }

    /// A hash that has taken in the target and the program, for a trace's checksum to go on from.
    pub fn hasher(&self) -> Result<Sha256> {
        Ok(Sha256::new_with_prefix(&self.target).chain_update(serde_json::to_vec(&self.program)?))
    }
}

/// One start of a target whose program is absent.
#[derive(Clone, Debug)]
pub(crate) struct KeptStart {
    pub name: String,
    values: Arc<ValueTexts>,
}

impl Target {
    /// Reads a target, with its start values in place of the program if that does not exist.
    pub fn open_with_or_without_program(path: &Path) -> Result<(Self, Option<StartValues>)> {
        let text = Self::read_text(path)?;
        let source = Source { path, text: &text };
        let declared = source.schema()?;
        let (program, file) =
            (source.resolve(declared.program.file.get_ref()), StartValues::path_for(path));
        if program.try_exists().unwrap_or(true) {
            return Ok((Self::parse(&text, path)?, None));
        }
        let (name, renewal) = (file.display(), StartValues::RENEWAL);
        source.at(&declared.program.file, |_| {
            let (program, exists) = (program.display(), file.try_exists().unwrap_or(true));
            ensure!(
                exists,
                "{program} does not exist. To check a port without it, {renewal}, which is {name}"
            );
            Ok(())
        })?;
        let damaged = |error| anyhow!("{error:#}\nto renew {name}, {renewal}");
        let values = StartValues::open(&file).map_err(damaged)?;
        ensure!(
            values.target.eq_ignore_ascii_case(&hash_of_target(&text)?),
            "{} has changed since {name} was written, and {} does not exist: {renewal}",
            path.display(),
            program.display()
        );
        let target = values.program.program(&program).with_context(|| name.to_string());
        let target = target.and_then(|it| Self::load(&source, &declared, it)).map_err(damaged)?;
        Ok((target, Some(values)))
    }

    /// The same target, with these values in place of a start that is run.
    pub fn with_kept_start(self, name: &str, values: &ValueTexts) -> Self {
        let kept = KeptStart { name: name.to_owned(), values: Arc::new(values.clone()) };
        Self { kept_start: Some(kept), ..self }
    }

    /// Gives `None` for a value that is zero.
    pub fn kept_value(&self, key: &str, scalar: Scalar) -> Result<Option<Value>> {
        let text = self.kept_start.as_ref().and_then(|it| it.values.get(key));
        let value = text.map(|text| scalar.parse(text, &self.program)).transpose();
        value.with_context(|| format!("the start value of `{key}`"))
    }

    pub fn kept_state(&self) -> Result<State> {
        let mut state = self.layout.zeroed();
        for field in self.layout.fields() {
            if let Some(value) = self.kept_value(&field.name, field.scalar)? {
                state.set(field, &value)?;
            }
        }
        Ok(state)
    }

    /// What [`kept_state`](Self::kept_state) makes `state` of.
    pub fn value_texts(&self, state: &State) -> ValueTexts {
        let fields = self.layout.fields().iter();
        let set = fields.filter(|it| state.bytes_of(it).iter().any(|&byte| byte != 0));
        set.map(|it| (it.name.clone(), state.get(it).to_string())).collect()
    }
}

fn read_text(path: &Path) -> Result<String> {
    decode(&read_file(path, MAX_BYTES)?).with_context(|| path.display().to_string())
}

fn require_version(source: &Source) -> Result<()> {
    source.at(&source.deserialize::<schema::Versioned>()?.version, |&version| {
        ensure!(
            version == VERSION,
            "this parity16 reads start values of version {VERSION}, not {version}"
        );
        Ok(())
    })
}

/// Every key counts, unless it is known to have no bearing on what the emulator makes of a trace.
/// Comments, layout and order never do.
fn hash_of_target(text: &str) -> Result<String> {
    let mut table: toml::Table = text.parse()?;
    table.retain(|key, _| !["port", "ranges", "legal", "scene", "left_out"].contains(&key));
    if let Some(entries) = table.get_mut("entries").and_then(|it| it.as_table_mut()) {
        for entry in entries.iter_mut().filter_map(|(_, it)| it.as_table_mut()) {
            entry.remove("legal");
        }
    }
    if let Some(program) = table.get_mut("program").and_then(|it| it.as_table_mut()) {
        program.retain(|key, _| !["file", "symbols"].contains(&key));
    }
    let mut marks = table.remove("known_divergence").and_then(|it| it.as_array().cloned());
    let engine = |mark: &toml::Value| Some(mark.get("engine")?.as_str()?.trim().to_lowercase());
    marks.iter_mut().for_each(|it| it.retain(|mark| engine(mark).is_some_and(|it| it != "port")));
    let mut meaning = serde_json::json!([table, marks.unwrap_or_default()]);
    meaning.sort_all_objects();
    Ok(hex::encode(&Sha256::digest(meaning.to_string())[..16]))
}
