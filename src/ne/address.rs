//! The two ways to say where a byte is: in the file's terms, and in a running machine's.

use std::fmt;

/// A segment's place in the NE segment table, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentNumber(pub u16);

impl SegmentNumber {
    const GHIDRA_FIRST: u16 = 0x1000;

    /// The position in [`NeFile::segments`](super::NeFile::segments).
    pub fn index(self) -> usize {
        usize::from(self.0).wrapping_sub(1)
    }

    /// The segment that Ghidra shows under this selector.
    pub fn from_ghidra(selector: u16) -> Option<Self> {
        let distance = selector.checked_sub(Self::GHIDRA_FIRST)?;
        distance.is_multiple_of(8).then_some(Self(distance / 8 + 1))
    }

    /// The selector under which Ghidra shows this segment.
    pub fn to_ghidra(self) -> u16 {
        Self::GHIDRA_FIRST.wrapping_add(self.0.wrapping_sub(1).wrapping_mul(8))
    }
}

/// A place in the program, the same in every engine. Printed as Ghidra shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub segment: SegmentNumber,
    pub offset: u16,
}

impl Location {
    pub fn new(segment: u16, offset: u16) -> Self {
        Self { segment: SegmentNumber(segment), offset }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:04x}", self.segment.to_ghidra(), self.offset)
    }
}

/// A selector and an offset, meaningful only inside one running machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FarPtr {
    pub selector: u16,
    pub offset: u16,
}

impl FarPtr {
    pub const NULL: Self = Self::new(0, 0);

    pub const fn new(selector: u16, offset: u16) -> Self {
        Self { selector, offset }
    }

    /// Moves within the segment, wrapping as 16-bit code does.
    #[must_use]
    pub fn plus(self, bytes: u16) -> Self {
        Self::new(self.selector, self.offset.wrapping_add(bytes))
    }

    /// Reads the 32-bit form that programs store: the selector is the high word.
    pub fn from_bits(bits: u32) -> Self {
        Self::new((bits >> 16) as u16, bits as u16)
    }

    pub fn to_bits(self) -> u32 {
        u32::from(self.selector) << 16 | u32::from(self.offset)
    }
}

impl fmt::Display for FarPtr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "selector {:04x} offset {:04x}", self.selector, self.offset)
    }
}
