//! Addresses as users write them: `1018:087c`, `seg4:087c`, `dgroup:11ea`, `Name+0x10`, an object's
//! `self+0x137`, and `[dgroup:0120]+0x0bdc` or `[near dgroup:0120]+4` for a pointer followed.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::ne::NeFile;
use super::{Location, Objects, SegmentNumber, Symbols};
use crate::support::text::{hex_digits, hex_integer_digits, is_padded_decimal};

const MAX_HOPS: usize = 8;

/// Finds the place of a symbol.
type Lookup<'a> = &'a dyn Fn(&str) -> Result<Location>;

/// A place that may depend on pointers in the running program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub root: Root,
    pub offset: u16,
    pub hops: Vec<Hop>,
}

/// What an address counts from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    Segment(SegmentNumber),
    /// One of the target's [`Objects`].
    Object(Arc<str>),
}

/// Read the pointer at the place so far, and add `offset` to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hop {
    /// A near pointer is an offset in DGROUP.
    pub is_near: bool,
    pub offset: u16,
}

impl Hop {
    pub fn pointer_size(self) -> usize {
        if self.is_near { 2 } else { 4 }
    }
}

impl Address {
    pub fn parse(text: &str, program: &NeFile, symbols: &Symbols) -> Result<Self> {
        Self::parse_among(text, program, &|name| symbols.lookup(name), &Objects::default())
    }

    pub(super) fn parse_among(
        text: &str,
        program: &NeFile,
        lookup: Lookup,
        objects: &Objects,
    ) -> Result<Self> {
        let place = |text: &str| match objects.find(text) {
            Some((name, _)) => Ok(Self::of_object(name)),
            None => parse_place(text, program, lookup)
                .map(Self::from)
                .map_err(|error| objects.add_hint(text, error)),
        };
        let address = parse_nested(text, &place, 0).and_then(|address| {
            let has_home = program.header.dgroup.is_some() || !address.has_near_hop();
            ensure!(has_home, "a near pointer leads into DGROUP, and the program has none");
            Ok(address)
        });
        address.with_context(|| format!("bad address `{text}`"))
    }

    pub fn of_object(name: &Arc<str>) -> Self {
        Self { root: Root::Object(Arc::clone(name)), offset: 0, hops: Vec::new() }
    }

    /// The address `bytes` further on, unless that leaves a 64K segment.
    pub fn plus(&self, bytes: u32) -> Option<Self> {
        let mut moved = self.clone();
        let offset = moved.last_offset_mut();
        *offset = offset.checked_add(bytes.try_into().ok()?)?;
        Some(moved)
    }

    /// The place that the pointer at this address points to.
    #[must_use]
    pub fn followed(&self, is_near: bool) -> Self {
        let mut followed = self.clone();
        followed.hops.push(Hop { is_near, offset: 0 });
        followed
    }

    /// The start of the segment, object or pointed-to place that this lies in, and the way from there.
    pub fn split(&self) -> (Self, u16) {
        let mut origin = self.clone();
        let offset = std::mem::take(origin.last_offset_mut());
        (origin, offset)
    }

    /// Where the last pointer that it follows is kept, and how it is followed.
    pub fn last_pointer(&self) -> Option<(Self, Hop)> {
        let mut pointer = self.clone();
        let hop = pointer.hops.pop()?;
        Some((pointer, hop))
    }

    fn last_offset_mut(&mut self) -> &mut u16 {
        self.hops.last_mut().map_or(&mut self.offset, |hop| &mut hop.offset)
    }

    pub fn has_near_hop(&self) -> bool {
        self.hops.iter().any(|hop| hop.is_near)
    }

    /// The location, if it is in one of the program's segments and no pointer has to be followed.
    pub fn direct(&self) -> Option<Location> {
        match self.root {
            Root::Segment(segment) if self.hops.is_empty() => {
                Some(Location { segment, offset: self.offset })
            }
            _ => None,
        }
    }

    /// As a target spells it, with `dgroup:` for that segment.
    pub fn spelled(&self, program: &NeFile) -> String {
        match self.root {
            Root::Segment(segment) if program.header.dgroup == Some(segment) => {
                self.to_string().replacen(&format!("{:04x}:", segment.to_ghidra()), "dgroup:", 1)
            }
            _ => self.to_string(),
        }
    }
}

impl From<Location> for Address {
    fn from(Location { segment, offset }: Location) -> Self {
        Self { root: Root::Segment(segment), offset, hops: Vec::new() }
    }
}

/// The alternate form has no space, so that it is one word among a call's arguments.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let near = if f.alternate() { "[near:" } else { "[near " };
        let plus = |offset| if offset == 0 { String::new() } else { format!("+{offset:#06x}") };
        for hop in self.hops.iter().rev() {
            f.write_str(if hop.is_near { near } else { "[" })?;
        }
        match &self.root {
            &Root::Segment(segment) => write!(f, "{}", Location { segment, offset: self.offset }),
            Root::Object(name) => write!(f, "{name}{}", plus(self.offset)),
        }?;
        self.hops.iter().try_for_each(|hop| write!(f, "]{}", plus(hop.offset)))
    }
}

fn parse_nested(
    text: &str,
    place: &dyn Fn(&str) -> Result<Address>,
    depth: usize,
) -> Result<Address> {
    let text = text.trim();
    let (mut address, additions) = if let Some(rest) = text.strip_prefix('[') {
        ensure!(depth < MAX_HOPS, "it follows more than {MAX_HOPS} pointers");
        let (inner, after) = rest.rsplit_once(']').context("a `[` has no `]`")?;
        let near = after_near(inner.trim());
        (parse_nested(near.unwrap_or(inner), place, depth + 1)?.followed(near.is_some()), after)
    } else {
        let (name, after) = text.split_at(text.find('+').unwrap_or(text.len()));
        (place(name.trim())?, after)
    };
    let mut terms = additions.split('+').map(str::trim);
    let stray = terms.next().unwrap_or_default();
    ensure!(stray.is_empty(), "expected `+` before `{stray}`");
    for term in terms {
        address = address.plus(parse_distance(term)?).context("the offset passes 0xffff")?;
    }
    Ok(address)
}

/// What follows the word `near`, unless that is a symbol or a C++ namespace.
fn after_near(text: &str) -> Option<&str> {
    let (word, rest) = text.split_once(|it: char| it == ':' || it.is_whitespace())?;
    (word.eq_ignore_ascii_case("near") && !rest.trim_start().starts_with([':', '+']))
        .then_some(rest)
}

fn parse_place(text: &str, program: &NeFile, lookup: Lookup) -> Result<Location> {
    ensure!(!text.is_empty(), "expected SEGMENT:OFFSET or a symbol");
    // A C++ name has two colons in a row.
    let Some((segment, offset)) = text.split_once(':').filter(|_| !text.contains("::")) else {
        return lookup(text).map_err(|error| match parse_hex(text) {
            Some(offset) if !text.starts_with(char::is_alphabetic) => {
                anyhow!("it has no segment: write it like dgroup:{offset:04x} or seg1:{offset:04x}")
            }
            _ => error,
        });
    };
    let segment = parse_segment(&segment.trim().to_ascii_lowercase(), program)?;
    let offset = offset.trim();
    let offset = parse_hex(offset)
        .with_context(|| format!("the offset `{offset}` is not a hex number from 0 to ffff"))?;
    Ok(Location { segment, offset })
}

/// `text` is in lower case.
pub(super) fn parse_segment(text: &str, program: &NeFile) -> Result<SegmentNumber> {
    if text == "dgroup" {
        return program.header.dgroup.context("the program has no DGROUP");
    }
    let number = match text.strip_prefix("seg") {
        // A MAP file has four hex digits, whereas IDA's `seg010` is decimal.
        Some(number) if number.len() == 4 && is_padded_decimal(number) => {
            let (decimal, hex) = (number.parse::<u16>()?, u16::from_str_radix(number, 16)?);
            bail!("`{text}` is ambiguous: write seg{decimal}, or if it is hex seg{hex}")
        }
        Some(number) => number.parse().ok().map(SegmentNumber),
        None => parse_hex(text).and_then(SegmentNumber::from_ghidra),
    };
    match (number, program.segments.len() as u16) {
        (Some(number), _) if program.segment(number).is_some() => Ok(number),
        (_, 0) => bail!("the program has no segments"),
        (_, count) if let Some(number) = parse_hex(text).filter(|it| (1..=count).contains(it)) => {
            bail!(
                "the program has no segment `{text}`; if it is from a MAP file, write seg{number}"
            )
        }
        (_, count) => bail!(
            "the program has no segment `{text}`; it has seg1 to seg{count}, \
             also written 1000 to {:04x} in steps of 8",
            SegmentNumber(count).to_ghidra()
        ),
    }
}

/// Either side of the colon is hex, marked as such or not.
pub(super) fn parse_hex(text: &str) -> Option<u16> {
    let digits = hex_digits(text).or_else(|| text.strip_suffix(['h', 'H']));
    u16::from_str_radix(digits.unwrap_or(text), 16).ok()
}

fn parse_distance(text: &str) -> Result<u32> {
    let distance = match hex_integer_digits(text) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        // `+0120` is probably hex copied from a listing, and reading it as 120 would go unnoticed.
        None if text.len() > 1 && text.starts_with('0') => None,
        None => text.parse().ok(),
    };
    distance.with_context(|| {
        format!("`+{text}` is not a distance: write hex as +0x10, or decimal as +16")
    })
}
