//! The NE header: what kind of module this is, and where its tables are.

use std::fmt;

use super::NeError;
use super::reader::Reader;
use crate::image::{Location, SegmentNumber};

const HEADER_SIZE: usize = 0x40;
const SELF_LOADING: u16 = 0x0800;
const LIBRARY: u16 = 0x8000;
/// Relocations and entry points name a segment in one byte, and 0xff has another meaning.
pub(super) const MAX_SEGMENTS: u16 = 254;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    pub flags: u16,
    /// The automatic data segment, to which the loader adds the stack and the local heap.
    pub dgroup: Option<SegmentNumber>,
    pub heap_size: u16,
    pub stack_size: u16,
    /// The first CS:IP.
    pub start: Option<Location>,
    /// The first SS:SP. An offset of 0 in DGROUP means the top of the stack that the loader adds.
    pub stack: Option<Location>,
    pub target_os: TargetOs,
    pub linker_version: Version,
    pub windows_version: Version,
}

impl Header {
    pub fn is_library(&self) -> bool {
        self.flags & LIBRARY != 0
    }

    /// Whether only the program's own code can load the segments after the first.
    pub fn is_self_loading(&self) -> bool {
        // For OS/2 the same flag marks a bound program, such as the help compiler HC31.EXE.
        self.flags & SELF_LOADING != 0 && self.target_os != TargetOs::Os2
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetOs {
    /// Linkers wrote this before the field existed.
    #[default]
    Unspecified,
    /// Borland Pascal's DOS protected-mode programs say this too.
    Os2,
    Windows,
    Other(u8),
}

impl From<u8> for TargetOs {
    fn from(byte: u8) -> Self {
        match byte {
            0 => Self::Unspecified,
            1 => Self::Os2,
            2 => Self::Windows,
            other => Self::Other(other),
        }
    }
}

impl fmt::Display for TargetOs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unspecified => f.write_str("unspecified"),
            Self::Os2 => f.write_str("OS/2 or DOS protected mode"),
            Self::Windows => f.write_str("Windows"),
            Self::Other(byte) => write!(f, "system {byte:#04x}"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The tables' offsets from the start of the file, and their sizes.
pub(super) struct Tables {
    pub segments: usize,
    pub segment_count: u16,
    pub alignment_shift: u16,
    pub resources: usize,
    pub resource_segment_count: u16,
    pub resident_names: usize,
    pub modules: usize,
    pub module_count: u16,
    pub imported_names: usize,
    pub entries: usize,
    pub entries_length: usize,
    pub nonresident_names: usize,
    pub nonresident_names_length: usize,
}

impl Tables {
    /// Checks a segment number that `source` has just read.
    pub fn segment(&self, number: u16, source: &Reader) -> Result<SegmentNumber, NeError> {
        let count = self.segment_count;
        if (1..=count).contains(&number) {
            Ok(SegmentNumber(number))
        } else {
            Err(source.invalid(format!("names segment {number}, but the file has {count}")))
        }
    }
}

pub(super) fn parse(file: &[u8], start: usize) -> Result<(Header, Tables), NeError> {
    let fields = Reader::whole(file, "NE header", start, HEADER_SIZE)?;
    let tables = parse_tables(&fields, start)?;
    let word = |at, name| fields.ahead(at).u16(name);
    let byte = |at, name| fields.ahead(at).u8(name);
    let segment = |at, name| {
        let mut field = fields.ahead(at);
        match field.u16(name)? {
            0 => Ok(None),
            number => tables.segment(number, &field).map(Some),
        }
    };
    let location = |at, name| {
        let offset = word(at, name)?;
        Ok(segment(at + 2, name)?.map(|segment| Location { segment, offset }))
    };
    let header = Header {
        linker_version: Version {
            major: byte(0x02, "linker version")?,
            minor: byte(0x03, "linker revision")?,
        },
        flags: word(0x0c, "flags")?,
        dgroup: segment(0x0e, "automatic data segment")?,
        heap_size: word(0x10, "heap size")?,
        stack_size: word(0x12, "stack size")?,
        start: location(0x14, "initial CS:IP")?,
        stack: location(0x18, "initial SS:SP")?,
        target_os: byte(0x36, "target system")?.into(),
        windows_version: Version {
            minor: byte(0x3e, "Windows revision")?,
            major: byte(0x3f, "Windows version")?,
        },
    };
    Ok((header, tables))
}

fn parse_tables(fields: &Reader, start: usize) -> Result<Tables, NeError> {
    let word = |at, name| fields.ahead(at).u16(name);
    let table = |at, name| word(at, name).map(|offset| start + usize::from(offset));
    let mut count_field = fields.ahead(0x1c);
    let segment_count = count_field.u16("segment count")?;
    if segment_count > MAX_SEGMENTS {
        return Err(count_field.invalid(format!("is {segment_count}, more than {MAX_SEGMENTS}")));
    }
    Ok(Tables {
        entries: table(0x04, "entry table offset")?,
        entries_length: word(0x06, "entry table length")?.into(),
        segment_count,
        module_count: word(0x1e, "module count")?,
        nonresident_names_length: word(0x20, "non-resident name table length")?.into(),
        segments: table(0x22, "segment table offset")?,
        resources: table(0x24, "resource table offset")?,
        resident_names: table(0x26, "resident name table offset")?,
        modules: table(0x28, "module table offset")?,
        imported_names: table(0x2a, "imported name table offset")?,
        nonresident_names: fields.ahead(0x2c).u32("non-resident name table offset")? as usize,
        alignment_shift: fields.ahead(0x32).alignment_shift()?,
        resource_segment_count: word(0x34, "resource segment count")?,
    })
}
