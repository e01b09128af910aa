//! The segment table, and each segment's bytes.

use super::header::Tables;
use super::reader::Reader;
use super::relocations::RelocationParser;
use super::{Header, NeError, Relocation};

const DATA: u16 = 0x0001;
const ITERATED: u16 = 0x0008;
const HAS_RELOCATIONS: u16 = 0x0100;
const WIDE: u16 = 0x2000;
const FULL_SEGMENT: usize = 0x1_0000;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Segment {
    /// The initialised bytes, expanded if iterated, before relocation. Code includes the zeros that
    /// fill it up to its size. After the first segment of a self-loading program the bytes are as
    /// stored, in a form that only that program understands.
    pub data: Vec<u8>,
    /// The size in memory: at least `data.len()` and at most 64K, without DGROUP's stack and heap.
    pub size: u32,
    pub flags: u16,
    /// The offset is 0 for a segment with no bytes in the file.
    pub file_offset: usize,
    pub file_length: usize,
    pub relocations: Vec<Relocation>,
}

impl Segment {
    pub(super) fn without_bytes((size, is_data): (u32, bool)) -> Self {
        let (data, relocations, flags) = (Vec::new(), Vec::new(), if is_data { DATA } else { 0 });
        Self { data, size, flags, file_offset: 0, file_length: 0, relocations }
    }

    pub fn is_data(&self) -> bool {
        self.flags & DATA != 0
    }

    /// The default width of operands and addresses in its code: 16 or 32.
    pub fn bitness(&self) -> u32 {
        if self.flags & WIDE != 0 && !self.is_data() { 32 } else { 16 }
    }

    pub fn is_iterated(&self) -> bool {
        self.flags & ITERATED != 0
    }
}

pub(super) fn parse(
    file: &[u8],
    header: &Header,
    tables: &Tables,
    mut relocations: RelocationParser,
) -> Result<Vec<Segment>, NeError> {
    let length = usize::from(tables.segment_count) * 8;
    let mut table = Reader::whole(file, "segment table", tables.segments, length)?;
    let mut segments = Vec::new();
    for number in 1..=tables.segment_count {
        let mut segment = parse_row(&mut table, tables)?;
        let (start, length) = (segment.file_offset, segment.file_length);
        let mut stored = Reader::whole(file, format!("segment {number}"), start, length)?;
        let standard_form = number == 1 || !header.is_self_loading();
        segment.data = if standard_form && segment.is_iterated() {
            expand(stored)?
        } else {
            stored.bytes("data", length)?.to_vec()
        };
        segment.size = segment.size.max(segment.data.len() as u32);
        // A linker may leave out the zeros at the end, though they belong to the last instruction.
        if standard_form && !segment.is_data() {
            segment.data.resize(segment.size as usize, 0);
        }
        if standard_form && length > 0 && segment.flags & HAS_RELOCATIONS != 0 {
            segment.relocations = relocations.parse(number, start + length, &segment.data)?;
        }
        segments.push(segment);
    }
    Ok(segments)
}

fn parse_row(table: &mut Reader, tables: &Tables) -> Result<Segment, NeError> {
    let sector = table.u16("sector")?;
    let length = table.u16("length")?;
    let flags = table.u16("flags")?;
    let size = match table.u16("size in memory")? {
        0 => FULL_SEGMENT,
        size => size.into(),
    };
    Ok(Segment {
        data: Vec::new(),
        size: size as u32,
        flags,
        file_offset: usize::from(sector) << tables.alignment_shift,
        file_length: match (sector, length) {
            (0, _) => 0,
            (_, 0) => size,
            _ => length.into(),
        },
        relocations: Vec::new(),
    })
}

/// Delphi 1 stores DGROUP as runs: a repeat count, a length, and that many bytes.
fn expand(mut runs: Reader) -> Result<Vec<u8>, NeError> {
    let mut data = Vec::new();
    while !runs.at_end() {
        let repeats = usize::from(runs.u16("repeat count")?);
        let length = usize::from(runs.u16("run length")?);
        if repeats * length > FULL_SEGMENT - data.len() {
            return Err(runs.invalid("expands the segment past 64K"));
        }
        data.extend(runs.bytes("run", length)?.repeat(repeats));
    }
    Ok(data)
}
