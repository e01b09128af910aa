//! The comment above a recording's header, which says how the game began and how it ended.

use std::fmt;

use anyhow::{Context, Result, ensure};
use pinball::Rules;

use super::entry::integer;

const TITLE: &str = "pinball recording";
const VERSION: &str = "1";

pub(super) struct Label {
    pub rules: Rules,
    pub seed: u32,
    pub speed: i16,
    pub steps: usize,
    /// The checksum of the last state's summary.
    pub end: u64,
}

impl Label {
    /// Takes a comment's parts, in lower case. Gives `None` for any other comment.
    pub fn parse(parts: &[String]) -> Result<Option<Self>> {
        let Some(version) = parts.first().and_then(|it| it.strip_prefix(TITLE)) else {
            return Ok(None);
        };
        let version = version.trim();
        ensure!(
            version == VERSION,
            "this pinball reads recordings of version {VERSION}, not `{}`",
            version.escape_debug()
        );
        let value = |key: &str| {
            let mut pairs = parts.iter().filter_map(|part| part.split_once(' '));
            let found = pairs.find(|(name, _)| *name == key).map(|(_, value)| value.trim());
            found.with_context(|| format!("`{key}` is missing"))
        };
        let rules = value("rules")?;
        let label = Self {
            rules: Rules::from_name(rules).with_context(|| {
                format!("the rules are `original` or `modern`, not `{}`", rules.escape_debug())
            })?,
            seed: integer(value("seed")?).context("`seed`")?,
            speed: integer(value("speed")?).context("`speed`")?,
            steps: integer(value("steps")?).context("`steps`")?,
            end: integer(value("end")?).context("`end`")?,
        };
        ensure!(parts.len() == 6, "expected only `rules`, `seed`, `speed`, `steps` and `end`");
        Ok(Some(label))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, speed, steps, end, .. } = self;
        let rules = self.rules.name();
        write!(f, "{TITLE} {VERSION}; rules {rules}; seed {seed}; speed {speed}; ")?;
        write!(f, "steps {steps}; end {end:#018x}")
    }
}
