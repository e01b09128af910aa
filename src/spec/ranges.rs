//! `[ranges]`: the values that a field or an argument may legally have.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};

use super::schema::Table;
use super::source::Source;
use super::{Scalar, Target};
use crate::support::text::suggestion;

/// Both ends are legal. For an `f80`, an end stands for its shortest decimal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    /// Gives the finite values of a type up to the largest `f64`, or `None` if the type is no number.
    pub fn of_type(scalar: Scalar) -> Option<Self> {
        let high = match scalar {
            Scalar::Real48 => borland::Real48::from_bytes([255, 255, 255, 255, 255, 127]).to_f64(),
            Scalar::F32 => f32::MAX.into(),
            Scalar::F64 | Scalar::F80 => f64::MAX,
            _ => {
                let (low, high) = scalar.integer_range()?;
                return Some(Self { low: low as f64, high: high as f64 });
            }
        };
        Some(Self { low: -high, high })
    }

    pub fn contains(self, number: f64) -> bool {
        (self.low..=self.high).contains(&number)
    }

    fn parse(value: &toml::Value, scalar: Scalar) -> Result<Self> {
        let widest = Self::of_type(scalar).with_context(|| format!("a {scalar} has no range"))?;
        let Some([low, high]) = value.as_array().map(Vec::as_slice) else {
            bail!("write a range as [LOWEST, HIGHEST]");
        };
        let end = |value: &toml::Value| {
            let number = match value {
                toml::Value::Integer(number) => {
                    let is_kept = scalar != Scalar::Comp || *number as f64 as i64 == *number;
                    ensure!(
                        is_kept,
                        "{value} has more than the 53 bits that a range's end may have"
                    );
                    *number as f64
                }
                toml::Value::Float(number) if scalar.integer_range().is_none() => *number,
                _ => bail!("{value} is not a value of type {scalar}"),
            };
            ensure!(widest.contains(number), "{value} is outside the range of {scalar}");
            Ok(number)
        };
        let bounds = Self { low: end(low)?, high: end(high)? };
        ensure!(bounds.low <= bounds.high, "the range is empty: {low} is above {high}");
        Ok(bounds)
    }
}

/// The bounds for each path of a field, or of an argument under its entry's name: `substep.slot`.
#[derive(Clone, Debug, Default)]
pub struct Ranges(HashMap<String, Bounds>);

impl Ranges {
    /// Gives the legal values at a path, or `None` if its type is no number.
    pub fn of(&self, path: &str, scalar: Scalar) -> Option<Bounds> {
        let truth = (scalar == Scalar::Bool).then_some(Bounds { low: 0.0, high: 1.0 });
        self.0.get(path).copied().or(truth).or_else(|| Bounds::of_type(scalar))
    }

    /// The paths, without their indexes, whose range holds one value only.
    pub fn fixed(&self) -> BTreeSet<String> {
        self.0.iter().filter(|it| it.1.low == it.1.high).map(|it| path_pattern(it.0)).collect()
    }
}

/// A path without its indexes: `ball[*].x`.
pub fn path_pattern(path: &str) -> String {
    let mut parts = path.split('[');
    let name = parts.next().unwrap_or_default().to_owned();
    parts.fold(name, |text, part| text + "[*" + part.trim_start_matches(|it| it != ']'))
}

fn matches(key: &str, path: &str) -> bool {
    let (wanted, parts) = (key.split(['[', ']']), path.split(['[', ']']));
    let is_index = |part: &str| part.parse::<usize>().is_ok();
    wanted.clone().count() == parts.clone().count()
        && wanted.zip(parts).all(|(a, b)| a.eq_ignore_ascii_case(b) || (a == "*" && is_index(b)))
}

impl Target {
    /// The path and type of each scalar in an entry's arguments.
    pub fn argument_paths(&self, entry: usize) -> Vec<(String, Scalar)> {
        let entry = &self.entries[entry];
        let parameters = entry.signature.open_parameters();
        let scalars =
            parameters.flat_map(|it| it.kind.scalars(&format!("{}.{}", entry.name, it.name)));
        scalars.map(|(path, scalar, _)| (path, scalar)).collect()
    }

    /// The path and type of each field and then of each argument, with a key that no renaming changes.
    pub fn placed_paths(&self) -> Vec<(String, Scalar, String)> {
        let fields = self.layout.fields().iter().enumerate().map(|(index, field)| {
            let place = match (
                field.address(),
                self.entries.iter().find(|it| it.locals.contains(&index)),
            ) {
                (Some(address), _) => address.spelled(&self.program.file),
                (_, entry) => format!(
                    "{} of {}",
                    field.place,
                    entry.map(|it| it.at.to_string()).unwrap_or_default()
                ),
            };
            (field.name.clone(), field.scalar, place)
        });
        let arguments = self.entries.iter().enumerate().flat_map(|(index, entry)| {
            let numbered = self.argument_paths(index).into_iter().zip(1..);
            numbered.map(|((path, scalar), number)| {
                (path, scalar, format!("argument {number} of {}", entry.at))
            })
        });
        fields
            .chain(arguments)
            .map(|(path, scalar, place)| (path, scalar, format!("{scalar}@{place}")))
            .collect()
    }

    /// A later line takes the place of an earlier one.
    pub(super) fn load_ranges(
        &mut self,
        source: &Source,
        ranges: &Table<toml::Spanned<toml::Value>>,
    ) -> Result<()> {
        if ranges.is_empty() {
            return Ok(());
        }
        let paths = self.placed_paths();
        let patterns: HashMap<_, _> =
            paths.iter().map(|it| (it.2.to_ascii_lowercase(), path_pattern(&it.0))).collect();
        // Each path is listed under itself and under its pattern, in lower case.
        let mut listed: HashMap<_, Vec<_>> = HashMap::new();
        for path in &paths {
            let own = path.0.to_ascii_lowercase();
            let pattern = Some(path_pattern(&own)).filter(|it| *it != own);
            pattern
                .into_iter()
                .chain([own])
                .for_each(|it| listed.entry(it).or_default().push(path));
        }
        for (key, value) in ranges {
            let lower = key.get_ref().to_ascii_lowercase();
            let lower = match patterns.get(&lower) {
                Some(pattern) => pattern.to_ascii_lowercase(),
                // What was there has been retyped or removed, so its range says nothing any more.
                None if lower.contains('@') => continue,
                None => lower,
            };
            let near =
                listed.get(&if lower.contains('*') { path_pattern(&lower) } else { lower.clone() });
            let named: Vec<_> =
                near.into_iter().flatten().filter(|it| matches(&lower, &it.0)).collect();
            source.at(key, |key| {
                let is_table = value.get_ref().is_table();
                ensure!(!is_table, "write a path with dots in quotes: \"{key}.NAME\" = [0, 9]");
                if named.is_empty() {
                    ensure!(
                        key != "legal",
                        "`legal` belongs under an entry, or above the first table"
                    );
                    let known: Vec<_> = paths.iter().map(|it| path_pattern(&it.0)).collect();
                    let hint = suggestion(key, known.iter().map(String::as_str));
                    bail!("there is no field or argument `{key}`{hint}");
                }
                Ok(())
            })?;
            for (path, scalar, _) in named {
                let bounds = source.at(value, |value| Bounds::parse(value, *scalar))?;
                self.ranges.0.insert(path.clone(), bounds);
            }
        }
        Ok(())
    }
}
