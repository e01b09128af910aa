//! C's `rand` and `srand`, as the 16-bit libraries of Microsoft and Borland have them.

use crate::Congruence;

/// The generator behind `rand`. A program that has not called `srand` has the seed 1.
///
/// ```
/// let mut generator = borland::Rand::microsoft(1);
/// assert_eq!([generator.rand(), generator.rand()], [41, 18467]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rand {
    /// The library's hidden `long`.
    pub seed: u32,
    step: Congruence,
}

impl Rand {
    /// The generator of Microsoft C.
    pub const fn microsoft(seed: u32) -> Self {
        Self::with_step(seed, Congruence::MICROSOFT_C)
    }

    /// The generator of Borland C++.
    pub const fn borland(seed: u32) -> Self {
        Self::with_step(seed, Congruence::BORLAND_C)
    }

    /// The generator of any library that takes the same bits of its seed.
    pub const fn with_step(seed: u32, step: Congruence) -> Self {
        Self { seed, step }
    }

    /// Advances the seed, and gives its bits 16 to 30: a number from 0 to 32767.
    #[cfg_attr(feature = "log", track_caller)]
    pub fn rand(&mut self) -> i16 {
        self.seed = self.step.apply(self.seed);
        logged!("rand", (), (self.seed >> 16 & 0x7fff) as i32) as i16
    }

    /// Sets the seed's low word, and clears its high word.
    #[cfg_attr(feature = "log", track_caller)]
    pub fn srand(&mut self, seed: u16) {
        self.seed = seed.into();
        logged!("srand", i32::from(seed), ());
    }
}
