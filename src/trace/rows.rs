//! A trace as cases of consecutive steps, read without a target.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::sheet::Sheet;
use super::{Digest, Origin, Role};
use crate::engine::Outcome;
use crate::target::{RESERVED_COLUMNS, parse_integer};

/// Bounds the memory for noticing that a case's name is used twice.
const REMEMBERED_CASES: usize = 200_000;

/// Where each kind of column is.
pub struct Columns {
    pub case: usize,
    pub step: usize,
    pub entry: usize,
    pub result: Option<usize>,
    pub calls: Option<usize>,
    pub digest: Option<usize>,
    /// All the others.
    pub fields: Vec<usize>,
}

impl Columns {
    fn find(header: &[String]) -> Result<Self> {
        let find = |name: &str| header.iter().position(|it| it.eq_ignore_ascii_case(name));
        let reserved = RESERVED_COLUMNS.map(find);
        let fields: Vec<_> =
            (0..header.len()).filter(|&it| !reserved.contains(&Some(it))).collect();
        let require =
            |name| find(name).with_context(|| format!("the header has no column `{name}`"));
        Ok(Self {
            case: require("case")?,
            step: require("step")?,
            entry: require("entry")?,
            result: find("result"),
            calls: find("calls"),
            digest: find("digest"),
            fields,
        })
    }
}

pub struct Rows {
    sheet: Sheet,
    role: Role,
    pub columns: Columns,
    pub case: String,
    pub step: u64,
    /// The entry with its arguments. Empty at step 0.
    pub entry: String,
    /// Whether the row's result is a runtime error or a fault.
    pub ends_case: bool,
    seen_cases: HashSet<u64>,
    hasher: RandomState,
}

impl Rows {
    pub fn open(path: &Path, role: Role) -> Result<Self> {
        let sheet = Sheet::open(path)?;
        Ok(Self {
            columns: Columns::find(&sheet.header).with_context(|| sheet.place())?,
            sheet,
            role,
            case: String::new(),
            step: 0,
            entry: String::new(),
            ends_case: false,
            seen_cases: HashSet::new(),
            hasher: RandomState::new(),
        })
    }

    pub fn advance(&mut self) -> Result<bool> {
        if !self.sheet.advance()? {
            return Ok(false);
        }
        match self.parse(self.columns.step, parse_integer)? {
            0 => self.begin_case()?,
            step => self.continue_case(step)?,
        }
        Ok(true)
    }

    fn begin_case(&mut self) -> Result<()> {
        let Columns { case, entry, result, calls, .. } = self.columns;
        let name = case_name(self.sheet.text(case)?);
        ensure!(!name.is_empty(), "{}: step 0 has to name its case", self.place_of(case));
        let hash = self.hasher.hash_one(name);
        let is_new = !self.seen_cases.contains(&hash);
        ensure!(is_new, "{}: there is already a case `{name}`", self.place_of(case));
        if self.seen_cases.len() < REMEMBERED_CASES {
            self.seen_cases.insert(hash);
        }
        for column in [Some(entry), result, calls].into_iter().flatten() {
            let is_empty = self.cell(column).is_empty();
            ensure!(is_empty, "{}: step 0 calls nothing, so leave it empty", self.place_of(column));
        }
        name.clone_into(&mut self.case);
        self.entry.clear();
        (self.step, self.ends_case) = (0, false);
        Ok(())
    }

    fn continue_case(&mut self, step: i64) -> Result<()> {
        let columns = &self.columns;
        let name = case_name(self.sheet.text(columns.case)?);
        let place = || self.place_of(columns.step);
        if self.case.is_empty() || !(name.is_empty() || name == self.case) {
            bail!("{}: case `{name}` begins with step {step}, not with step 0", place());
        }
        let follows = u64::try_from(step) == Ok(self.step + 1);
        ensure!(follows, "{}: step {step} comes after step {}", place(), self.step);
        ensure!(!self.ends_case, "{}: case `{}` has ended with an error", place(), self.case);
        let entry = self.sheet.cell(columns.entry);
        if !entry.is_empty() && entry != self.entry.as_bytes() {
            self.sheet.text(columns.entry)?.clone_into(&mut self.entry);
        }
        ensure!(!self.entry.is_empty(), "{}: no entry is named", self.place_of(columns.entry));
        if let (Some(column), Role::Recording) = (columns.result, self.role) {
            self.ends_case = matches!(self.cell(column), [b'E' | b'e', ..])
                && Outcome::parse_error(self.sheet.text(column)?).is_some();
        }
        self.step += 1;
        Ok(())
    }

    /// The row's digest, if it has one.
    pub fn digest(&self) -> Result<Option<Digest>> {
        let column = self.columns.digest.filter(|&column| !self.cell(column).is_empty());
        let parse =
            |column| Digest::parse(self.cell(column)).with_context(|| self.place_of(column));
        column.map(parse).transpose()
    }

    /// Runs `read` on a cell, and puts the cell's place in front of any error.
    pub fn parse<T>(&self, column: usize, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        read(self.sheet.text(column)?).with_context(|| self.place_of(column))
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.sheet.cell(column)
    }

    /// Whether these cells have not even a space.
    #[inline]
    pub fn is_blank(&self, columns: &RangeInclusive<usize>) -> bool {
        self.sheet.is_blank(columns)
    }

    pub fn name(&self) -> &str {
        &self.sheet.name
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.sheet.origin.as_ref()
    }

    pub fn header(&self) -> &[String] {
        &self.sheet.header
    }

    pub fn line(&self) -> u64 {
        self.sheet.line()
    }

    pub fn place_of(&self, column: usize) -> String {
        self.sheet.place_of(column)
    }
}

/// A spreadsheet could take a name for a formula, a date or another number, unless an apostrophe
/// is in front.
pub(super) fn case_cell(name: &str) -> String {
    let is_plain_number = name.parse::<u32>().is_ok_and(|number| number.to_string() == name);
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    if is_plain_number || is_word { name.to_owned() } else { format!("'{name}") }
}

fn case_name(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}
