//! The two runtimes whose `Real` routines differ, and everything that differs between them.

use std::fmt::Debug;
use std::hash::Hash;

/// A version of Borland's runtime: [`Bp7`] or [`Tpw`].
pub trait Dialect: Quirks + Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {}

/// Not exported, which keeps other crates from implementing [`Dialect`].
pub trait Quirks {
    /// The exponent gap from which addition ignores the smaller operand.
    const NEGLIGIBLE_GAP: u8;
    /// Whether multiplying by a number of 16 significant bits omits a partial product.
    const SHORT_MULTIPLY: bool;
    /// The least result of `Trunc` and `Round`.
    const LEAST_INTEGER: i32;
}

/// Turbo and Borland Pascal 7, and Delphi 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bp7;

/// Turbo Pascal for Windows 1.5, and Turbo Pascal 5.5 and 6 for DOS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tpw;

impl Dialect for Bp7 {}

impl Quirks for Bp7 {
    const NEGLIGIBLE_GAP: u8 = 41;
    const SHORT_MULTIPLY: bool = false;
    const LEAST_INTEGER: i32 = i32::MIN;
}

impl Dialect for Tpw {}

impl Quirks for Tpw {
    const NEGLIGIBLE_GAP: u8 = 40;
    const SHORT_MULTIPLY: bool = true;
    const LEAST_INTEGER: i32 = -i32::MAX;
}
