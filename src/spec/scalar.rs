//! The types that have no parts, and their bytes in a [`State`](super::State).

use std::fmt;

use anyhow::{Result, bail, ensure};
use borland::Real48;
use parity16_port::harness::Integer;

use super::{Extended, Pointer, Value, address_in};
use crate::image::{Address, Hop, Objects, Root, SegmentNumber};

/// A state holds a pointer as segment, offset, hop count and this many hops. The count's high byte
/// has a bit for each hop that is near.
const POINTER_HOPS: usize = 8;
/// In an object the segment is 0, and the object's name follows here.
const POINTER_NAME: usize = 2 * (3 + POINTER_HOPS);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    /// One byte. Values other than 0 and 1 are kept.
    Bool,
    Real48,
    F32,
    F64,
    F80,
    /// The x87's integer of 64 bits.
    Comp,
    Far,
    Bytes(u16),
    /// A length byte and room for this many characters.
    PascalString(u8),
    /// This many bytes, of which those before the first zero count.
    CString(u16),
}

impl Scalar {
    pub const NAMED: [(&str, Self); 13] = [
        ("i8", Self::I8),
        ("u8", Self::U8),
        ("i16", Self::I16),
        ("u16", Self::U16),
        ("i32", Self::I32),
        ("u32", Self::U32),
        ("bool", Self::Bool),
        ("real48", Self::Real48),
        ("f32", Self::F32),
        ("f64", Self::F64),
        ("f80", Self::F80),
        ("comp", Self::Comp),
        ("far", Self::Far),
    ];

    /// The bytes that a value of this type takes in the program.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 | Self::Bool => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 | Self::Far => 4,
            Self::Real48 => 6,
            Self::F64 | Self::Comp => 8,
            Self::F80 => 10,
            Self::Bytes(length) | Self::CString(length) => length.into(),
            Self::PascalString(length) => usize::from(length) + 1,
        }
    }

    /// The bytes that a value of this type takes in a state.
    pub fn state_size(self) -> usize {
        if self == Self::Far { POINTER_NAME + Objects::MAX_NAME_BYTES } else { self.size() }
    }

    pub fn is_number(self) -> bool {
        !matches!(self, Self::Far | Self::Bytes(_) | Self::PascalString(_) | Self::CString(_))
    }

    /// Whether a state holds the program's bytes as they are.
    pub fn is_plain(self) -> bool {
        !matches!(self, Self::Far | Self::PascalString(_) | Self::CString(_))
    }

    /// The lowest and highest value of an integer type.
    pub fn integer_range(self) -> Option<(i64, i64)> {
        let bits = 8 * self.size();
        match self {
            Self::I8 | Self::I16 | Self::I32 => Some((-1 << (bits - 1), (1 << (bits - 1)) - 1)),
            Self::U8 | Self::U16 | Self::U32 | Self::Bool => Some((0, (1 << bits) - 1)),
            Self::Comp => Some((i64::MIN, i64::MAX)),
            _ => None,
        }
    }

    /// How it is stored, if this is an integer type.
    #[inline(always)]
    pub fn integer(self) -> Option<Integer> {
        Some(match self {
            Self::I8 => Integer::I8,
            Self::U8 | Self::Bool => Integer::U8,
            Self::I16 => Integer::I16,
            Self::U16 => Integer::U16,
            Self::I32 => Integer::I32,
            Self::U32 => Integer::U32,
            Self::Comp => Integer::I64,
            _ => return None,
        })
    }

    /// The integer at the start of `bytes`, if this is an integer type.
    #[inline(always)]
    pub fn read_integer(self, bytes: &[u8]) -> Option<i64> {
        self.integer()?.read(bytes)
    }

    /// Writes at the start of `bytes`, if this is an integer type that can hold `number`.
    #[inline(always)]
    pub fn write_integer(self, number: i64, bytes: &mut [u8]) -> Option<()> {
        self.integer()?.write(number, bytes)
    }

    /// Reads a state's bytes. For any type but `far` they may also be the program's.
    pub fn decode(self, bytes: &[u8]) -> Value {
        fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
            std::array::from_fn(|index| bytes[index])
        }
        match self {
            Self::I8
            | Self::U8
            | Self::Bool
            | Self::I16
            | Self::U16
            | Self::I32
            | Self::U32
            | Self::Comp => {
                Value::Int(self.read_integer(bytes).expect("a field has all its bytes"))
            }
            Self::Real48 => Real48::from_bytes(array(bytes)).into(),
            Self::F32 => Value::F32(f32::from_le_bytes(array(bytes))),
            Self::F64 => Value::F64(f64::from_le_bytes(array(bytes))),
            Self::F80 => Value::F80(Extended::from_bytes(array(bytes))),
            Self::Bytes(_) => Value::Bytes(bytes.to_vec()),
            Self::PascalString(_) => {
                Value::Text(bytes[1..].iter().take(bytes[0].into()).copied().collect())
            }
            Self::CString(_) => {
                Value::Text(bytes.iter().copied().take_while(|&byte| byte != 0).collect())
            }
            Self::Far => decode_address(bytes).map_or_else(Pointer::default, Pointer::to).into(),
        }
    }

    /// Fills all of a state's `bytes`, so that equal values have equal bytes.
    pub fn encode(self, value: &Value, bytes: &mut [u8]) -> Result<()> {
        let mut put = |source: &[u8]| {
            bytes.fill(0);
            bytes[..source.len()].copy_from_slice(source);
        };
        match (self, value, self.integer_range()) {
            (_, Value::Int(number), Some((lowest, highest))) => {
                let fits = (lowest..=highest).contains(number);
                ensure!(fits, "{number} is outside the range of {self}, {lowest} to {highest}");
                put(&number.to_le_bytes()[..self.size()]);
            }
            (Self::Real48, Value::Real48(real), _) => put(&real.to_bytes()),
            (Self::F32, Value::F32(float), _) => put(&float.to_le_bytes()),
            (Self::F64, Value::F64(float), _) => put(&float.to_le_bytes()),
            (Self::F80, Value::F80(float), _) => put(&float.to_bytes()),
            (Self::Bytes(_), Value::Bytes(raw), _) => {
                ensure!(raw.len() == self.size(), "{} bytes do not make a {self}", raw.len());
                put(raw);
            }
            (Self::PascalString(room), Value::Text(text), _) => {
                ensure!(text.len() <= room.into(), "{value} is too long for a {self}");
                put(&[&[text.len() as u8], &text[..]].concat());
            }
            (Self::CString(room), Value::Text(text), _) => {
                ensure!(text.len() <= room.into(), "{value} is too long for a {self}");
                ensure!(!text.contains(&0), "a {self} cannot hold a zero byte");
                put(text);
            }
            (Self::Far, Value::Pointer(pointer), _) if pointer.is_null() => put(&[]),
            (Self::Far, _, _) if let Some(address) = address_in(value) => {
                put(&encode_address(address)?)
            }
            _ => bail!("{value} is not a value of type {self}"),
        }
        Ok(())
    }

    pub fn to_bytes(self, value: &Value) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.state_size()];
        self.encode(value, &mut bytes)?;
        Ok(bytes)
    }
}

fn decode_address(bytes: &[u8]) -> Option<Address> {
    let word = |index: usize| u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]);
    let name = bytes[POINTER_NAME..].iter().take_while(|&&byte| byte != 0);
    let root = match (word(0), bytes[POINTER_NAME]) {
        (0, 0) => return None,
        (0, _) => Root::Object(name.map(|&byte| char::from(byte)).collect::<String>().into()),
        (segment, _) => Root::Segment(SegmentNumber(segment)),
    };
    let [count, near] = word(2).to_le_bytes();
    let hop = |index: usize| Hop { is_near: near >> index & 1 == 1, offset: word(3 + index) };
    let hops = (0..POINTER_HOPS).take(count.into()).map(hop).collect();
    Some(Address { root, offset: word(1), hops })
}

fn encode_address(address @ Address { root, offset, hops }: &Address) -> Result<Vec<u8>> {
    ensure!(hops.len() <= POINTER_HOPS, "{address} follows too many pointers");
    let (segment, name) = match root {
        Root::Segment(segment) => (segment.0, ""),
        Root::Object(name) => (0, &**name),
    };
    ensure!(name.len() <= Objects::MAX_NAME_BYTES, "the name `{name}` is too long");
    let near = hops.iter().rev().fold(0, |bits, hop| bits << 1 | u8::from(hop.is_near));
    let head = [segment, *offset, u16::from_le_bytes([hops.len() as u8, near])];
    let words = head.into_iter().chain(hops.iter().map(|hop| hop.offset));
    let mut bytes: Vec<_> = words.flat_map(u16::to_le_bytes).collect();
    bytes.resize(POINTER_NAME, 0);
    bytes.extend(name.bytes());
    Ok(bytes)
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(length) => write!(f, "bytes[{length}]"),
            Self::PascalString(length) => write!(f, "string[{length}]"),
            Self::CString(length) => write!(f, "cstring[{length}]"),
            _ => {
                let named = Self::NAMED.iter().find(|(_, scalar)| scalar == self);
                f.write_str(named.ok_or(fmt::Error)?.0)
            }
        }
    }
}
