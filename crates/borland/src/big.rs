//! Just enough of a wide unsigned integer for exact decimal conversion.
//!
//! It has a fixed size so that `real!` can use it at compile time. Callers keep within that size.

#[derive(Clone, Copy)]
pub struct Big<const LIMBS: usize>([u64; LIMBS]);

impl<const LIMBS: usize> Big<LIMBS> {
    pub const fn new(value: u64) -> Self {
        let mut limbs = [0; LIMBS];
        limbs[0] = value;
        Self(limbs)
    }

    pub const fn mul_add(&mut self, factor: u64, addend: u64) {
        let mut carry = addend as u128;
        let mut i = 0;
        while i < LIMBS {
            carry += self.0[i] as u128 * factor as u128;
            self.0[i] = carry as u64;
            carry >>= u64::BITS;
            i += 1;
        }
        assert!(carry == 0, "the product has too many bits");
    }

    pub const fn mul(&mut self, factor: u64) {
        self.mul_add(factor, 0);
    }

    /// Multiplies by `base^power`. Does nothing for a negative power, so that a fraction is scaled
    /// by passing `power` to its numerator and `-power` to its denominator.
    pub const fn mul_power(&mut self, base: u64, mut power: i32) {
        let most_at_once = u64::MAX.ilog(base) as i32;
        while power > 0 {
            let step = if power < most_at_once { power } else { most_at_once };
            self.mul(base.pow(step as u32));
            power -= step;
        }
    }

    /// Subtracts `other` if that leaves no negative number, and says whether it did.
    pub const fn try_sub(&mut self, other: &Self) -> bool {
        if self.is_below(other) {
            return false;
        }
        let mut borrow = 0;
        let mut i = 0;
        while i < LIMBS {
            let difference = self.0[i] as i128 - other.0[i] as i128 + borrow;
            self.0[i] = difference as u64;
            borrow = difference >> u64::BITS;
            i += 1;
        }
        true
    }

    pub const fn is_below(&self, other: &Self) -> bool {
        let mut i = LIMBS - 1;
        while i > 0 && self.0[i] == other.0[i] {
            i -= 1;
        }
        self.0[i] < other.0[i]
    }

    /// The number of significant bits.
    pub const fn width(&self) -> i32 {
        let mut i = LIMBS - 1;
        while i > 0 && self.0[i] == 0 {
            i -= 1;
        }
        ((i as u32 + 1) * u64::BITS - self.0[i].leading_zeros()) as i32
    }
}
