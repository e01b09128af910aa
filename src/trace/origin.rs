//! The first line of a trace, which says where it came from.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::Digester;
use crate::spec::Target;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Origin {
    pub engine: Option<String>,
    pub program: Option<String>,
    pub start: Option<String>,
    /// A hash of the names and types of the fields that the digests cover.
    pub fields: Option<String>,
}

impl Origin {
    /// How the engine of a learned trace begins. What ran the watched program follows.
    pub const LEARNED: &str = "emulator-replaying-run-of-";

    /// What any trace of this target has, whichever engine made it.
    pub fn of(target: &Target) -> Self {
        Self {
            engine: None,
            program: Some(Self::program_of(target)),
            start: Some(target.start_name()),
            fields: Some(format!("{:016x}", Digester::hash_of_fields(&target.layout))),
        }
    }

    pub fn program_of(target: &Target) -> String {
        format!("sha256:{}", target.program.sha256)
    }

    pub(super) fn is_announced_by(comment: &str) -> bool {
        !matches!(Self::parse(comment), Ok(None))
    }

    /// Gives `None` for any other comment.
    pub(crate) fn parse(comment: &str) -> Result<Option<Self>> {
        // A spreadsheet pads the line with empty cells.
        let comment = comment.trim_start_matches('#').trim_end_matches(',');
        let mut parts = comment.split(';').map(str::trim);
        let title = parts.next().unwrap_or_default().to_lowercase();
        let Some(version) = title.strip_prefix("parity16 trace").map(str::trim) else {
            return Ok(None);
        };
        ensure!(
            version.parse() == Ok(VERSION),
            "this parity16 reads traces of version {VERSION}, not `{version}`"
        );
        let mut origin = Self::default();
        for part in parts.filter(|part| !part.is_empty()) {
            let (key, value) =
                part.split_once(' ').with_context(|| format!("`{part}` has no value"))?;
            let slot = match key.to_lowercase().as_str() {
                "engine" => &mut origin.engine,
                "program" => &mut origin.program,
                "start" => &mut origin.start,
                "fields" => &mut origin.fields,
                _ => bail!("`{key}` is not `engine`, `program`, `start` or `fields`"),
            };
            ensure!(slot.replace(value.trim().to_owned()).is_none(), "`{key}` is given twice");
        }
        Ok(Some(origin))
    }

    pub fn is_wine(&self) -> bool {
        self.engine.as_deref().is_some_and(|name| name == "wine" || name.starts_with("wine-"))
    }

    /// Whether its values were captured under Wine, though it may be only a piece of that capture.
    pub fn is_from_wine(&self) -> bool {
        let source = self.engine.as_deref().filter(|it| !it.ends_with("-completed-by-emulator"));
        let source = source.map(|it| it.trim_start_matches("excerpt-of-").to_owned());
        Self { engine: source, ..Self::default() }.is_wine()
    }

    /// Whether a case with this name is a part of real play, and not of somebody's script. Only
    /// its name marks a case that was watched.
    pub fn is_real_play(&self, case: &str) -> bool {
        let is_watched = case.strip_prefix("watch-").is_some_and(|it| it.parse::<u64>().is_ok());
        self.engine.as_deref().is_some_and(|it| it.starts_with(Self::LEARNED))
            || (is_watched && self.is_wine())
    }

    pub fn is_from_port(&self) -> bool {
        self.engine.as_ref().is_some_and(|it| it.split('-').any(|word| word == "port"))
    }

    /// Fails if the two name different programs or starts. `owner` is whom `other` belongs to.
    pub fn check_against(&self, other: &Self, owner: &str) -> Result<()> {
        let pairs =
            [("program", &self.program, &other.program), ("start", &self.start, &other.start)];
        for (what, ours, theirs) in pairs {
            if let Some((ours, theirs)) = conflict(ours, theirs) {
                bail!("it was recorded with another {what}: {ours}, but {owner} has {theirs}");
            }
        }
        Ok(())
    }

    pub fn has_other_fields_than(&self, other: &Self) -> bool {
        conflict(&self.fields, &other.fields).is_some()
    }
}

fn conflict<'a>(a: &'a Option<String>, b: &'a Option<String>) -> Option<(&'a str, &'a str)> {
    a.as_deref().zip(b.as_deref()).filter(|(a, b)| !a.eq_ignore_ascii_case(b))
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "# parity16 trace {VERSION}")?;
        let Self { engine, program, start, fields } = self;
        let parts =
            [("engine", engine), ("program", program), ("start", start), ("fields", fields)];
        for (key, value) in parts {
            if let Some(value) = value {
                // These would end the part, the cell or the line.
                write!(
                    f,
                    "; {key} {}",
                    crate::support::escape::escaped(value).replace([';', ',', '"'], "_")
                )?;
            }
        }
        Ok(())
    }
}
