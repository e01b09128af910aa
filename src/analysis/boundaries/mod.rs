//! The original's comparisons, and how near to equal each comes. A mistake such as `<` for `<=`
//! shows only there, so `hunt` steers towards those values and `audit` says which were seen.

mod forms;
mod jumps;
mod meter;
mod patterns;
mod sites;

use std::cmp::Ordering;

pub use self::forms::Reading;
pub use self::meter::{Meter, Seen};
pub use self::sites::{Site, Sites};

/// Where the left operand lies, seen from the right one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Below,
    Equal,
    Above,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Below, Self::Equal, Self::Above];

    pub fn of(difference: f64) -> Self {
        match difference.partial_cmp(&0.0) {
            Some(Ordering::Less) => Self::Below,
            Some(Ordering::Greater) => Self::Above,
            _ => Self::Equal,
        }
    }

    pub fn sign(self) -> i8 {
        self as i8 - 1
    }

    pub fn opposite(self) -> Self {
        Self::ALL[2 - self as usize]
    }
}
