//! The emulated machine's segments: descriptors, address translation and the reset between cases.
//!
//! Unicorn does not enforce segment limits. So each segment ends on a page boundary with nothing
//! mapped behind it, and an overrun is a page fault.

use anyhow::{Context, Result, ensure};
use memmap2::MmapMut;

use crate::ne::FarPtr;

pub(super) const PAGE: usize = 0x1000;
pub(super) const ARENA_BYTES: usize = 128 << 20;
const SELECTORS: usize = 0x2000;
/// Room for 64K from anywhere in the first page, and a gap. An odd count spreads the TLB's load.
const SLOT_BYTES: usize = 19 * PAGE;
const MAX_PAGES: usize = 16;
/// Windows rounds a block's size up to this, and programs read up to there.
const GRANULE: usize = 32;

/// The descriptor tables take the first pages of the arena, and the slot after the last selector's.
pub(super) const LDT_LINEAR: usize = (SELECTORS + 1) * SLOT_BYTES;
pub(super) const LDT_BYTES: usize = 8 * SELECTORS;
const TABLE_PAGES: usize = LDT_BYTES / PAGE;
/// Below this are parity16's own selectors and, as Ghidra numbers them, the program's.
const FIRST_DYNAMIC: usize = 0x400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Execute,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    /// In the arena.
    start: usize,
    size: usize,
    is_code: bool,
    /// Another selector may have the same bytes.
    is_aliased: bool,
    /// It, or an alias of it, is code.
    holds_code: bool,
}

impl Block {
    fn pages(self) -> std::ops::Range<usize> {
        self.start / PAGE..(self.start + self.size) / PAGE
    }
}

#[derive(Clone)]
struct Mapping {
    blocks: Vec<Option<Block>>,
    next_page: usize,
    /// The first pages of freed blocks, by their length in pages.
    freed: [Vec<usize>; MAX_PAGES + 1],
}

/// What Unicorn has cached and may no longer trust.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stale {
    pub mapping: bool,
    pub code: bool,
}

pub struct Memory {
    arena: MmapMut,
    mapping: Mapping,
    saved_mapping: Mapping,
    /// Each page that was ever written since the checkpoint, as it was then.
    saved_pages: Vec<(usize, Box<[u8]>)>,
    is_saved: Vec<bool>,
    since_restore: Stale,
    pub(super) stale: Stale,
    /// If there is one, it gets the arena's bytes for each write that is not the processor's.
    pub(super) journal: Option<Vec<std::ops::Range<usize>>>,
}

impl Memory {
    pub(super) fn new() -> Result<Self> {
        let mapping = Mapping {
            blocks: vec![None; SELECTORS],
            next_page: TABLE_PAGES,
            freed: Default::default(),
        };
        Ok(Self {
            arena: MmapMut::map_anon(ARENA_BYTES).context("cannot reserve the emulated memory")?,
            saved_mapping: mapping.clone(),
            mapping,
            saved_pages: Vec::new(),
            is_saved: vec![false; ARENA_BYTES / PAGE],
            since_restore: Stale::default(),
            stale: Stale::default(),
            journal: None,
        })
    }

    pub(super) fn arena_start(&mut self) -> *mut u8 {
        self.arena.as_mut_ptr()
    }

    /// Gives `selector` a zeroed segment of 1 to 65,536 bytes, in place of any that it had.
    pub fn map(&mut self, selector: u16, size: usize, is_code: bool) -> Result<()> {
        ensure!((1..=MAX_PAGES * PAGE).contains(&size), "a segment cannot have {size} bytes");
        self.unmap(selector);
        let (size, pages) = (size.next_multiple_of(GRANULE), size.div_ceil(PAGE));
        let first = self.mapping.freed[pages].pop().unwrap_or(self.mapping.next_page);
        let end = (first + pages) * PAGE;
        ensure!(end <= ARENA_BYTES, "the emulated memory's limit of {} MB", ARENA_BYTES >> 20);
        self.mapping.next_page = self.mapping.next_page.max(first + pages);
        self.touched(first * PAGE..end).fill(0);
        let start = end - size;
        let block = Block { start, size, is_code, is_aliased: false, holds_code: is_code };
        self.set_block(selector, Some(block));
        Ok(())
    }

    /// Gives `new` the very bytes of `old`. They last until both are unmapped.
    pub fn alias(&mut self, new: u16, old: u16, is_code: bool) -> Result<()> {
        let block = self.block(old).with_context(|| format!("selector {old:04x} is not in use"))?;
        let holds_code = block.holds_code || is_code;
        for other in self.mapping.blocks.iter_mut().flatten().filter(|it| it.start == block.start) {
            (other.is_aliased, other.holds_code) = (true, holds_code);
        }
        if new | 3 != old | 3 {
            self.unmap(new);
        }
        self.set_block(new, Some(Block { is_code, is_aliased: true, holds_code, ..block }));
        Ok(())
    }

    pub fn unmap(&mut self, selector: u16) {
        if let Some(block) = self.block(selector) {
            self.set_block(selector, None);
            let mut others = self.mapping.blocks.iter().flatten();
            if !(block.is_aliased && others.any(|other| other.start == block.start)) {
                self.mapping.freed[block.pages().len()].push(block.pages().start);
            }
        }
    }

    /// The first of `count` selectors in a row that are not in use.
    pub fn free_selectors(&self, count: usize) -> Option<u16> {
        let mut runs = self.mapping.blocks[FIRST_DYNAMIC..].windows(count.max(1));
        let position = runs.position(|run| run.iter().all(Option::is_none))?;
        Some(((FIRST_DYNAMIC + position) << 3 | 7) as u16)
    }

    pub fn free_bytes(&self) -> usize {
        let freed = self.mapping.freed.iter().enumerate().map(|(pages, list)| pages * list.len());
        ARENA_BYTES - (self.mapping.next_page - freed.sum::<usize>()) * PAGE
    }

    pub fn is_code(&self, selector: u16) -> bool {
        self.block(selector).is_some_and(|block| block.is_code)
    }

    /// A segment gets another size by being mapped anew, which its aliases would not follow.
    pub fn ensure_resizable(&self, selector: u16) -> Result<()> {
        let Some(block) = self.block(selector).filter(|it| it.is_aliased || it.is_code) else {
            return Ok(());
        };
        let sharers = self.mapping.blocks.iter().flatten().filter(|it| it.start == block.start);
        let is_plain = sharers.count() == 1 && !block.is_code;
        ensure!(is_plain, "segment {selector:04x} cannot be resized: it is code or has an alias");
        Ok(())
    }

    pub fn size(&self, selector: u16) -> Option<u32> {
        self.block(selector).map(|block| block.size as u32)
    }

    pub fn bytes(&self, at: FarPtr, length: usize) -> Result<&[u8]> {
        Ok(&self.arena[self.locate(at, length)?.1])
    }

    pub fn bytes_mut(&mut self, at: FarPtr, length: usize) -> Result<&mut [u8]> {
        let (block, range) = self.locate(at, length)?;
        self.note(Stale { mapping: false, code: block.holds_code });
        self.journal.iter_mut().for_each(|journal| journal.push(range.clone()));
        Ok(self.touched(range))
    }

    pub fn write(&mut self, at: FarPtr, bytes: &[u8]) -> Result<()> {
        self.bytes_mut(at, bytes.len()).map(|room| room.copy_from_slice(bytes))
    }

    pub fn word(&self, at: FarPtr) -> Result<u16> {
        self.bytes(at, 2).map(|bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
    }

    /// Where `at` is in the arena.
    pub fn physical(&self, at: FarPtr) -> Option<usize> {
        self.locate(at, 0).ok().map(|(_, range)| range.start)
    }

    /// A pointer to a byte of the arena. It searches all selectors.
    pub fn pointer(&self, physical: usize) -> Option<FarPtr> {
        self.mapping.blocks.iter().zip(0u16..).find_map(|(block, index)| {
            let block = (*block)?;
            let offset = physical.checked_sub(block.start).filter(|&it| it < block.size)?;
            Some(FarPtr::new(index << 3 | 7, offset as u16))
        })
    }

    fn locate(&self, at: FarPtr, length: usize) -> Result<(Block, std::ops::Range<usize>)> {
        let block = self.block(at.selector).with_context(|| format!("{at} is in no segment"))?;
        let (offset, size) = (usize::from(at.offset), block.size);
        ensure!(offset + length <= size, "{length} bytes at {at} pass the segment's {size:#x}");
        Ok((block, block.start + offset..block.start + offset + length))
    }

    fn block(&self, selector: u16) -> Option<Block> {
        let is_local = selector & 4 != 0;
        self.mapping.blocks[usize::from(selector >> 3)].filter(|_| is_local)
    }

    fn set_block(&mut self, selector: u16, block: Option<Block>) {
        let index = usize::from(selector >> 3);
        let old = std::mem::replace(&mut self.mapping.blocks[index], block);
        let code = old.iter().chain(&block).any(|it| it.holds_code);
        self.note(Stale { mapping: true, code });
        let descriptor = block.map_or(0, |block| {
            // Present, ring 3 and already accessed, so that the processor never writes the table.
            let rights = if block.is_code { 0xfb } else { 0xf3 };
            descriptor(base(index, block), block.size - 1, rights)
        });
        self.touched(8 * index..8 * index + 8).copy_from_slice(&descriptor.to_le_bytes());
    }

    /// Makes a segment one of ring 0, which only the way into ring 3 needs.
    pub(super) fn make_privileged(&mut self, selector: u16) {
        let rights = usize::from(selector & !7) + 5;
        self.touched(rights..rights + 1)[0] &= !0x60;
    }

    fn note(&mut self, change: Stale) {
        for stale in [&mut self.stale, &mut self.since_restore] {
            stale.mapping |= change.mapping;
            stale.code |= change.code;
        }
    }

    fn touched(&mut self, range: std::ops::Range<usize>) -> &mut [u8] {
        for page in range.start / PAGE..range.end.div_ceil(PAGE) {
            if !std::mem::replace(&mut self.is_saved[page], true) {
                self.saved_pages.push((page, self.arena[page * PAGE..][..PAGE].into()));
            }
        }
        &mut self.arena[range]
    }

    pub(super) fn linear(&self, at: FarPtr) -> Option<u64> {
        let base = base(usize::from(at.selector >> 3), self.block(at.selector)?);
        Some((base + usize::from(at.offset)) as u64)
    }

    /// Each code segment's linear address and bytes.
    pub(super) fn code(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.mapping.blocks.iter().enumerate().filter_map(|(index, block)| {
            let block = block.filter(|it| it.is_code)?;
            Some((base(index, block) as u64, &self.arena[block.start..][..block.size]))
        })
    }

    /// The selector whose slot holds `linear`, and the offset there, which may be past its limit.
    pub(super) fn segmented(&self, linear: u64) -> Option<FarPtr> {
        let index = (linear as usize / SLOT_BYTES).checked_sub(1)?;
        let block = (*self.mapping.blocks.get(index)?)?;
        let offset = (linear as usize).checked_sub(base(index, block))?;
        Some(FarPtr::new((index << 3 | 7) as u16, offset.try_into().ok()?))
    }

    /// The arena's page for a linear one, and whether it holds code, if `access` is allowed there.
    pub(super) fn translate(&mut self, linear: u64, access: Access) -> Option<(usize, bool)> {
        let (slot, page) = (linear as usize / SLOT_BYTES, linear as usize % SLOT_BYTES / PAGE);
        if slot == SELECTORS + 1 {
            return (access == Access::Read && page < TABLE_PAGES).then_some((page * PAGE, false));
        }
        let block = (*self.mapping.blocks.get(slot.checked_sub(1)?)?)?;
        let start = block.pages().nth(page)? * PAGE;
        match (access, block.is_code) {
            (Access::Write, true) | (Access::Execute, false) => return None,
            (Access::Write, false) => _ = self.touched(start..start + PAGE),
            _ => {}
        }
        if access == Access::Write && block.holds_code {
            // The reset has to drop what was translated from the changed code, each time.
            self.note(Stale { mapping: true, code: true });
        }
        Some((start, if access == Access::Write { block.holds_code } else { block.is_code }))
    }

    pub(super) fn checkpoint(&mut self) {
        self.saved_mapping.clone_from(&self.mapping);
        self.saved_pages.clear();
        self.is_saved.fill(false);
        self.since_restore = Stale::default();
        // The TLB's right to write a page stands for its having been saved.
        self.stale.mapping = true;
    }

    pub(super) fn restore(&mut self) {
        for (page, bytes) in &self.saved_pages {
            self.arena[page * PAGE..][..PAGE].copy_from_slice(bytes);
        }
        let changed = self.since_restore;
        if changed.mapping {
            self.mapping.clone_from(&self.saved_mapping);
        }
        self.note(changed);
        self.since_restore = Stale::default();
    }
}

/// Slot 0 stays empty, because a null selector has the base 0.
fn base(index: usize, block: Block) -> usize {
    (index + 1) * SLOT_BYTES + block.start % PAGE
}

/// A 16-bit segment descriptor.
fn descriptor(base: usize, limit: usize, rights: u8) -> u64 {
    let (base, limit) = (base as u64, limit as u64);
    limit | (base & 0xff_ffff) << 16 | u64::from(rights) << 40 | (base >> 24) << 56
}
