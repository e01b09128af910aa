//! One value that a hunt may vary. Every number is written through here, and so stays legal.

use std::ops::Range;

use borland::Real48;

use crate::spec::{Bounds, Extended, Scalar, Value};

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub scalar: Scalar,
    /// A value that is not a number has no bounds.
    pub bounds: Option<Bounds>,
}

impl Slot {
    pub fn is_integer(self) -> bool {
        self.scalar.integer_range().is_some()
    }

    pub fn is_pinned(self) -> bool {
        self.bounds.is_some_and(|it| it.low == it.high)
    }

    /// A pointer has no other value that is known to be legal.
    pub fn can_vary(self) -> bool {
        !self.is_pinned() && self.scalar != Scalar::Far
    }

    pub fn number(self, bytes: &[u8]) -> Option<f64> {
        self.bounds?;
        match self.scalar.decode(bytes) {
            Value::Int(number) => Some(number as f64),
            Value::F80(float) => Some(float.to_f64().clamp(f64::MIN, f64::MAX)),
            value => value.real(),
        }
    }

    #[inline]
    pub fn holds(self, bytes: &[u8]) -> bool {
        match self.scalar.read_integer(bytes).zip(self.bounds) {
            Some((number, bounds)) => bounds.contains(number as f64),
            None => self.number(bytes).is_none_or(|it| self.holds_number(it)),
        }
    }

    /// A real with one legal value holds the nearest that its type has.
    pub fn holds_number(self, number: f64) -> bool {
        let is_nearest = || {
            let bytes = &mut [0; 10][..self.scalar.state_size()];
            self.set(bytes, 0.0);
            self.number(bytes) == Some(number)
        };
        self.bounds.is_none_or(|it| it.contains(number)) || (self.is_pinned() && is_nearest())
    }

    #[inline]
    pub fn confine(self, bytes: &mut [u8]) {
        let Some(Bounds { low, high }) = self.bounds.filter(|_| !self.holds(bytes)) else { return };
        self.set(bytes, self.number(bytes).unwrap_or(low));
        // It was no number, or its type does not have the end.
        if !self.holds(bytes) {
            self.set(bytes, low / 2.0 + high / 2.0);
        }
    }

    /// Writes the legal value that is nearest to `number`.
    pub fn set(self, bytes: &mut [u8], number: f64) {
        let Some(bounds) = self.bounds.filter(|_| !number.is_nan()) else { return };
        let number = number.clamp(bounds.low, bounds.high);
        // A real's end may lie between two values of its type.
        let is_legal = |rounded| bounds.contains(rounded) || self.is_pinned();
        match self.scalar {
            Scalar::Real48 => {
                let real = nearest_real48(number);
                if is_legal(real.to_f64()) {
                    bytes.copy_from_slice(&real.to_bytes());
                }
            }
            Scalar::F32 if is_legal((number as f32).into()) => {
                bytes.copy_from_slice(&(number as f32).to_le_bytes());
            }
            Scalar::F32 => {}
            Scalar::F64 => bytes.copy_from_slice(&number.to_le_bytes()),
            // By way of the decimal, 0.1 stays plain and any other number uses all 64 bits.
            Scalar::F80 => {
                let float = Extended::from_decimal(&format!("{number:e}"));
                bytes.copy_from_slice(&float.unwrap_or(number.into()).to_bytes());
            }
            _ => bytes.copy_from_slice(&(number.round() as i64).to_le_bytes()[..bytes.len()]),
        }
    }

    /// Takes the bytes of a value of the same type, or the nearest that is legal here.
    pub fn copy(self, bytes: &mut [u8], source: &[u8]) {
        let is_wide = matches!(self.scalar, Scalar::F80 | Scalar::Comp);
        let is_inside = |number| self.bounds.is_some_and(|it| it.low < number && number < it.high);
        // An `f64` would drop the low bits of these.
        match self.number(source).filter(|&number| !(is_wide && is_inside(number))) {
            Some(number) => self.set(bytes, number),
            None => bytes.copy_from_slice(source),
        }
    }

    /// Lets `change` work on the bytes of an argument's scalar.
    pub fn edit(self, value: &mut Value, change: impl FnOnce(&mut [u8])) {
        let (mut small, mut large) = ([0; 10], Vec::new());
        let size = self.scalar.state_size();
        let bytes = small.get_mut(..size).unwrap_or_else(|| {
            large.resize(size, 0);
            &mut large
        });
        if self.scalar.encode(value, bytes).is_ok() {
            change(bytes);
            *value = self.scalar.decode(bytes);
        }
    }
}

/// A field's slot, with the related fields as indexes into the layout.
#[derive(Clone, Debug)]
pub struct FieldSlot {
    pub slot: Slot,
    pub bytes: Range<usize>,
    /// Its path without indexes, and its place among the fields that have that path.
    pub pattern: usize,
    pub position: usize,
    /// The fields of the same struct.
    pub element: Range<usize>,
}

fn nearest_real48(number: f64) -> Real48 {
    const DROPPED_BITS: u32 = 52 - 39;
    const BIAS_DIFFERENCE: u64 = 1023 - 129;
    let rounded = (number.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    let exponent = (rounded >> 39).saturating_sub(BIAS_DIFFERENCE);
    if exponent == 0 {
        return Real48::ZERO;
    }
    let bits = exponent | (rounded & ((1 << 39) - 1)) << 8 | u64::from(number < 0.0) << 47;
    Real48::from_bytes(std::array::from_fn(|index| bits.to_le_bytes()[index]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real48_survives_the_way_through_a_double() {
        for bytes in [[0; 6], [0x81, 0, 0, 0, 0, 0], [1, 1, 2, 3, 4, 0x85], [255; 6]] {
            assert_eq!(nearest_real48(Real48::from_bytes(bytes).to_f64()).to_bytes(), bytes);
        }
    }
}
