//! How a generator moves its seed, and how many draws lie between two seeds.

/// The step of a linear congruential generator: `seed * multiplier + increment`, in 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Congruence {
    multiplier: u32,
    increment: u32,
}

impl Congruence {
    /// That of `Random`.
    pub const PASCAL: Self = Self::new(134_775_813, 1);
    /// That of Microsoft C's `rand`.
    pub const MICROSOFT_C: Self = Self::new(214_013, 2_531_011);
    /// That of Borland C's `rand`.
    pub const BORLAND_C: Self = Self::new(22_695_477, 1);

    /// # Panics
    /// Unless all 2^32 seeds lie on one cycle, which takes an odd increment and a multiplier that
    /// is 1 modulo 4.
    pub const fn new(multiplier: u32, increment: u32) -> Self {
        assert!(multiplier % 4 == 1 && increment % 2 == 1, "the generator misses some seeds");
        Self { multiplier, increment }
    }

    /// The number of draws from one seed to another by the shorter way round: negative if
    /// `to_seed` comes first. Unrelated seeds give a huge number.
    pub fn draws_between(self, from_seed: u32, to_seed: u32) -> i32 {
        // A jump of 2^k draws keeps the seed's bits below k and flips bit k.
        let (mut seed, mut jump, mut draws) = (from_seed, self, 0_u32);
        for bit in (0..u32::BITS).map(|k| 1 << k) {
            if (seed ^ to_seed) & bit != 0 {
                seed = jump.apply(seed);
                draws |= bit;
            }
            jump = jump.doubled();
        }
        draws.cast_signed()
    }

    /// The seed after one draw.
    pub fn apply(self, seed: u32) -> u32 {
        seed.wrapping_mul(self.multiplier).wrapping_add(self.increment)
    }

    fn doubled(self) -> Self {
        Self { multiplier: self.multiplier.wrapping_pow(2), increment: self.apply(self.increment) }
    }
}
