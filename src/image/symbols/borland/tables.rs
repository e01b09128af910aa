//! The tables of Borland's debug data, which follow each other behind a header with their sizes.
//!
//! Records refer to each other by numbers that count from 1. Version 4 widens most of these from 16
//! to 32 bits, and is otherwise laid out as version 3 is.

use anyhow::{Context, Result, ensure};

use crate::image::ne::Reader;
use crate::image::symbols::MAX_RECORDS;

/// These are the versions of Borland Pascal 7 and C++ 3, and of C++ 4 and Delphi 1.
const VERSIONS: [u16; 5] = [0x300, 0x310, 0x400, 0x401, 0x402];
const MAX_NAME_BYTES: usize = 255;

pub(super) struct Tables<'a> {
    pub symbols: Table<'a>,
    pub sources: Table<'a>,
    pub lines: Table<'a>,
    /// The stretches of code that each module has.
    pub ranges: Table<'a>,
    /// The lines that each source file has in each range.
    pub correlations: Table<'a>,
    pub types: Table<'a>,
    names: Vec<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    name: &'static str,
    bytes: &'a [u8],
    record_size: usize,
    index_size: usize,
}

/// What is left of a record. Its table has checked its size.
pub(super) struct Record<'a> {
    bytes: &'a [u8],
    index_size: usize,
}

impl<'a> Tables<'a> {
    /// `start` is where the version is, and `file` ends with the pool of names.
    pub fn read(file: &'a [u8], start: usize) -> Result<Self> {
        let mut data = Reader::new(file, "debug data", start, file.len());
        let version = data.u16("version")?;
        let [minor, major] = version.to_le_bytes();
        ensure!(VERSIONS.contains(&version), "its version {major:x}.{minor:02x} is not known");
        let (is_wide, pool_size) = (major == 4, data.u32("size of the names")? as usize);
        let index_size = if is_wide { 4 } else { 2 };
        let mut header = Record { bytes: data.bytes("counts", 12 * index_size)?, index_size };
        let counts: [usize; 12] = std::array::from_fn(|_| header.index());
        let [names, types, _, symbols, _, modules, _, scopes, lines, sources, ranges, correlations] =
            counts;
        ensure!(
            counts.iter().all(|&it| it <= MAX_RECORDS),
            "a table has more than the limit of {MAX_RECORDS} records"
        );
        data.bytes("flags", 14)?;
        let extension = data.u16("size of the extension")?;
        data.bytes("extension", extension.into())?;

        let mut table = |name, count: usize, sizes: [usize; 2]| -> Result<Table<'a>> {
            let record_size = sizes[usize::from(is_wide)];
            Ok(Table {
                name,
                bytes: data.bytes(name, count * record_size)?,
                record_size,
                index_size,
            })
        };
        let symbols = table("symbols", symbols, [9, 14])?;
        table("modules", modules, [16, 20])?;
        let sources = table("source files", sources, [6, 8])?;
        let lines = table("lines", lines, [4, 4])?;
        table("scopes", scopes, [12, 16])?;
        let ranges = table("ranges", ranges, [16, 16])?;
        let correlations = table("correlations", correlations, [8, 10])?;
        let types = table("types", types, [8, 12])?;

        let pool_start = file.len().checked_sub(pool_size).filter(|&it| it >= data.position());
        let pool = &file[pool_start.context("its tables overlap its names")?..];
        let pool = pool.split_inclusive(|&it| it == 0).map_while(|it| it.strip_suffix(&[0]));
        let pool: Vec<_> = pool.take(names + 1).collect();
        // One name more or fewer would give every later symbol its neighbour's.
        ensure!(pool.len() == names, "it does not have the {names} names that it announces");
        Ok(Self { symbols, sources, lines, ranges, correlations, types, names: pool })
    }

    /// The number 0 stands for the empty name.
    pub fn name(&self, number: usize) -> Result<String> {
        let Some(index) = number.checked_sub(1) else { return Ok(String::new()) };
        let name = self.names.get(index).with_context(|| format!("it has no name {number}"))?;
        let is_text = name.len() <= MAX_NAME_BYTES && !name.iter().any(u8::is_ascii_control);
        ensure!(is_text, "its name {number} is damaged");
        Ok(encoding_rs::mem::decode_latin1(name).into_owned())
    }
}

impl<'a> Table<'a> {
    pub fn count(self) -> usize {
        self.bytes.len() / self.record_size
    }

    pub fn iter(self) -> impl Iterator<Item = Record<'a>> {
        let records = self.bytes.chunks_exact(self.record_size);
        records.map(move |bytes| Record { bytes, index_size: self.index_size })
    }

    /// Some types take two records.
    pub fn get(self, number: usize, records: usize) -> Result<Record<'a>> {
        let start = number.checked_sub(1).and_then(|it| it.checked_mul(self.record_size));
        let bytes = start.and_then(|it| self.bytes.get(it..)?.get(..records * self.record_size));
        let bytes = bytes.with_context(|| format!("its {} have no number {number}", self.name))?;
        Ok(Record { bytes, index_size: self.index_size })
    }
}

impl Record<'_> {
    fn number(&mut self, size: usize) -> usize {
        let (first, rest) = self.bytes.split_at(size);
        self.bytes = rest;
        first.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    }

    pub fn byte(&mut self) -> u8 {
        self.number(1) as u8
    }

    pub fn word(&mut self) -> u16 {
        self.number(2) as u16
    }

    pub fn index(&mut self) -> usize {
        self.number(self.index_size)
    }
}
