//! The fields or arguments that a path with open indexes can mean.

use anyhow::{Result, bail};

use super::Subject;
use crate::spec::{Scalar, Target, path_pattern};
use crate::support::text::suggestion;

/// One number that a call is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// An index into the layout.
    Field(usize),
    /// `index` counts the scalars of all the entry's arguments.
    Argument { entry: usize, index: usize },
}

/// A target may declare single elements, so an array need not begin at 0 or be complete.
#[derive(Clone, Debug)]
pub(super) enum Inputs {
    One(Input, Scalar),
    /// The elements are in the order of their indexes, and there is at least one.
    Array(Vec<(i64, Inputs)>),
}

/// A path's indexes, and what is there.
type Element = (Vec<i64>, Input, Scalar);

impl Inputs {
    /// Finds a pattern such as `ball[*].x`. Its last indexes may be left out.
    pub fn find(pattern: &str, target: &Target, subject: Subject) -> Result<Self> {
        let fields = target.layout.fields().iter().enumerate();
        let fields = fields.map(|(index, it)| (it.name.as_str(), Input::Field(index), it.scalar));
        let root = pattern.split(['[', '.']).next().unwrap_or_default();
        let own = if let Subject::CallOf(entry) = subject { Some(entry) } else { None };
        let named = target.entry_named(root).ok().filter(|_| subject == Subject::Rows);
        let entry = own.or(named);
        let paths = entry.map(|it| target.argument_paths(it)).unwrap_or_default();
        let arguments = |skipped: usize| {
            paths.iter().enumerate().filter_map(move |(index, (path, scalar))| {
                Some((&path[skipped..], Input::Argument { entry: entry?, index }, *scalar))
            })
        };
        let prefix = own.map_or(0, |it| target.entries[it].name.len() + 1);
        let lower = pattern.to_lowercase();
        let found = Self::matching(&lower, fields.clone())
            .or_else(|| Self::matching(&lower, arguments(0)))
            .or_else(|| Self::matching(&lower, arguments(prefix)));
        let Some(found) = found else {
            let mut known: Vec<_> =
                fields.chain(arguments(prefix)).map(|it| path_pattern(it.0)).collect();
            known.dedup();
            let is_whole = !pattern.contains('[');
            let known =
                known.iter().map(|it| if is_whole { it.trim_end_matches("[*]") } else { it });
            let kind = if entry.is_some() { "field or argument" } else { "field" };
            bail!("there is no {kind} `{pattern}`{}", suggestion(pattern, known));
        };
        Ok(found)
    }

    fn matching<'a>(
        pattern: &str,
        paths: impl Iterator<Item = (&'a str, Input, Scalar)>,
    ) -> Option<Self> {
        let element = |(path, input, scalar): (&str, _, _)| {
            // Most paths are told apart by their first letter, which takes no memory.
            path.chars()
                .flat_map(char::to_lowercase)
                .next()
                .filter(|&it| pattern.starts_with(it))?;
            let own = path_pattern(path).to_lowercase();
            own.strip_prefix(pattern)?.trim_start_matches("[*]").is_empty().then_some(())?;
            let indexes = path.split('[').skip(1).map(|it| it.split(']').next()?.parse().ok());
            Some((indexes.collect::<Option<_>>()?, input, scalar))
        };
        let mut elements: Vec<Element> = paths.filter_map(element).collect();
        let depth = elements.iter().map(|it| it.0.len()).min()?;
        elements.retain(|it| it.0.len() == depth);
        elements.sort_by(|a, b| a.0.cmp(&b.0));
        Some(Self::nest(&elements, 0))
    }

    fn nest(elements: &[Element], level: usize) -> Self {
        let (indexes, input, scalar) = &elements[0];
        if level == indexes.len() {
            return Self::One(*input, *scalar);
        }
        let groups = elements.chunk_by(|a, b| a.0[level] == b.0[level]);
        Self::Array(groups.map(|it| (it[0].0[level], Self::nest(it, level + 1))).collect())
    }

    pub fn depth(&self) -> usize {
        if let Self::Array(elements) = self { 1 + elements[0].1.depth() } else { 0 }
    }

    /// The lowest and the highest index at a level of its arrays.
    pub fn extent(&self, level: usize) -> (i64, i64) {
        match (self, level) {
            (Self::One(..), _) => (i64::MAX, i64::MIN),
            (Self::Array(elements), 0) => (elements[0].0, elements[elements.len() - 1].0),
            (Self::Array(elements), _) => (elements.iter().map(|it| it.1.extent(level - 1)))
                .fold((i64::MAX, i64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1))),
        }
    }

    pub fn all(&self) -> Vec<(Input, Scalar)> {
        match self {
            Self::One(input, scalar) => vec![(*input, *scalar)],
            Self::Array(elements) => elements.iter().flat_map(|it| it.1.all()).collect(),
        }
    }
}
