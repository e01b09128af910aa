//! The generators of random numbers that a seed can belong to.

use borland::Congruence;
use serde::{Deserialize, Serialize};

/// It is spelled as the value of a target's `runtime.generator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Generator {
    Pascal,
    BorlandC,
    MicrosoftC,
    /// The example in the C standard, which other libraries have copied.
    StandardC,
}

impl Generator {
    pub const ALL: [Self; 4] = [Self::Pascal, Self::BorlandC, Self::MicrosoftC, Self::StandardC];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pascal => "pascal",
            Self::BorlandC => "borland-c",
            Self::MicrosoftC => "microsoft-c",
            Self::StandardC => "standard-c",
        }
    }

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Pascal => "Pascal's Random",
            Self::BorlandC => "Borland C's rand",
            Self::MicrosoftC => "Microsoft C's rand",
            Self::StandardC => "the C standard's sample rand",
        }
    }

    /// What one draw does to the seed.
    pub fn step(self) -> Congruence {
        match self {
            Self::Pascal => Congruence::PASCAL,
            Self::BorlandC => Congruence::BORLAND_C,
            Self::MicrosoftC => Congruence::MICROSOFT_C,
            Self::StandardC => Congruence::new(1_103_515_245, 12_345),
        }
    }
}
