//! Borland's `Random`: one linear congruential generator, and three ways to scale it to a range.

use crate::raw::Raw;
use crate::{Congruence, Real48};

/// How `Random(n)`, and `Random` under `{$N+}`, turn the new seed into a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RandomFormula {
    /// Pascal 7 and Delphi 1 scale the whole seed.
    #[default]
    Bp7,
    /// Turbo Pascal for Windows 1.5 scales its high word.
    Tpw,
    /// DOS versions before 7 take the high word modulo `n`.
    Tp5,
}

/// The generator. Every draw advances the seed once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Random {
    /// Pascal's `RandSeed`.
    pub seed: u32,
    formula: RandomFormula,
}

impl Random {
    /// The generator of Pascal 7 and Delphi 1.
    pub const fn new(seed: u32) -> Self {
        Self::with_formula(seed, RandomFormula::Bp7)
    }

    /// The generator of any version.
    pub const fn with_formula(seed: u32, formula: RandomFormula) -> Self {
        Self { seed, formula }
    }

    /// Pascal's `Random(n)`. For `n = 0` it draws and gives 0.
    #[cfg_attr(feature = "log", track_caller)]
    pub fn below(&mut self, n: u16) -> u16 {
        let (seed, n) = (u64::from(self.draw()), u64::from(n));
        let high_word = seed >> 16;
        let value = match self.formula {
            RandomFormula::Bp7 => (seed * n) >> 32,
            RandomFormula::Tpw => (high_word * n) >> 16,
            RandomFormula::Tp5 => high_word.checked_rem(n).unwrap_or(0),
        };
        logged!("random_int", n as i32, value as i32) as u16
    }

    /// Pascal's `Random` without an argument: the new seed over 2^32.
    /// The bytes are the same in every version; see [`Real::to_dialect`](crate::Real::to_dialect).
    #[cfg_attr(feature = "log", track_caller)]
    pub fn real(&mut self) -> Real48 {
        Real48::from_raw(logged!("random_real", (), Raw::from_fixed(false, self.draw(), u32::BITS)))
    }

    /// Pascal's `Random` without an argument under `{$N+}`, which leaves an `Extended` on the x87.
    /// It has at most 32 significant bits, so the `f64` is exact, and it is logged as a Real.
    ///
    /// Both forms read the new seed as a signed number. `Bp7` adds 2^31 and divides by 2^32. The
    /// older ones divide its absolute value by 2^31, so one seed gives 1.
    #[cfg_attr(feature = "log", track_caller)]
    pub fn x87(&mut self) -> f64 {
        let seed = self.draw().cast_signed();
        let (size, fraction_bits) = match self.formula {
            RandomFormula::Bp7 => (seed.abs_diff(i32::MIN), u32::BITS),
            RandomFormula::Tpw | RandomFormula::Tp5 => (seed.unsigned_abs(), u32::BITS - 1),
        };
        Real48::from_raw(logged!("random_x87", (), Raw::from_fixed(false, size, fraction_bits)))
            .to_f64()
    }

    fn draw(&mut self) -> u32 {
        self.seed = Congruence::PASCAL.apply(self.seed);
        self.seed
    }
}

/// [`Congruence::draws_between`] for Pascal's generator.
pub fn draws_between(from_seed: u32, to_seed: u32) -> i32 {
    Congruence::PASCAL.draws_between(from_seed, to_seed)
}
