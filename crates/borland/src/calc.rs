//! The operators and functions that a port writes its formulas in.
//!
//! Each is a thin wrapper over a pure function on bytes, which never calls back into this layer.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::raw::{Outcome, Raw};
use crate::{Dialect, Real, RuntimeError, arithmetic, functions};

/// A formula's value so far, or the first runtime error in it, from left to right.
///
/// End a formula with [`value`](Self::value), [`round`](Self::round), [`trunc`](Self::trunc) or
/// [`compare`](Self::compare).
#[derive(Clone, Copy, Debug)]
#[must_use = "a Calc may hold a runtime error"]
pub struct Calc<D: Dialect>(Result<Real<D>, RuntimeError>);

impl<D: Dialect> Calc<D> {
    /// The result.
    pub const fn value(self) -> Result<Real<D>, RuntimeError> {
        self.0
    }

    /// See [`Real::abs`].
    pub fn abs(self) -> Self {
        Self(self.0.map(Real::abs))
    }

    /// See [`Real::compare`].
    #[cfg_attr(feature = "log", track_caller)]
    pub fn compare(self, other: impl Into<Self>) -> Result<Ordering, RuntimeError> {
        Ok(self.0?.compare(other.into().0?))
    }

    #[cfg_attr(feature = "log", track_caller)]
    fn apply(self, name: &'static str, operation: impl FnOnce(Raw) -> Outcome) -> Self {
        let Ok(x) = self.0 else { return self };
        Self(logged!(name, x.raw, operation(x.raw)).map(Real::from_raw))
    }

    #[cfg_attr(feature = "log", track_caller)]
    fn round_by(
        self,
        name: &'static str,
        operation: impl FnOnce(Raw) -> Result<i32, RuntimeError>,
    ) -> Result<i32, RuntimeError> {
        let x = self.0?.raw;
        logged!(name, x, operation(x))
    }
}

impl<D: Dialect> From<Real<D>> for Calc<D> {
    fn from(value: Real<D>) -> Self {
        Self(Ok(value))
    }
}

impl<D: Dialect> From<i32> for Calc<D> {
    fn from(value: i32) -> Self {
        Real::from(value).into()
    }
}

impl<D: Dialect> Neg for Calc<D> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Real::neg))
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $operation:expr) => {
        impl<D: Dialect, Right: Into<Calc<D>>> $operator<Right> for Calc<D> {
            type Output = Self;

            #[cfg_attr(feature = "log", track_caller)]
            fn $method(self, right: Right) -> Self {
                let Ok(left) = self.0 else { return self };
                let right = right.into();
                let Ok(right) = right.0 else { return right };
                let (left, right) = (left.raw, right.raw);
                let result = logged!(stringify!($method), (left, right), $operation(left, right));
                Self(result.map(Real::from_raw))
            }
        }

        operator!(@promote $operator, $method, Real<D>, Right, Right: Into<Calc<D>>);
        operator!(@promote $operator, $method, i32, Real<D>,);
        operator!(@promote $operator, $method, i32, Calc<D>,);
    };
    (@promote $operator:ident, $method:ident, $left:ty, $right:ty, $($generics:tt)*) => {
        impl<D: Dialect, $($generics)*> $operator<$right> for $left {
            type Output = Calc<D>;

            #[cfg_attr(feature = "log", track_caller)]
            fn $method(self, right: $right) -> Calc<D> {
                Calc::<D>::from(self).$method(right)
            }
        }
    };
}

operator!(Add, add, arithmetic::add::<D>);
operator!(Sub, sub, arithmetic::sub::<D>);
operator!(Mul, mul, arithmetic::mul::<D>);
operator!(Div, div, arithmetic::div);

/// Defines each function on both `Calc` and `Real`.
macro_rules! functions {
    ($($(#[$doc:meta])* fn $name:ident($x:ident) -> $output:ty $body:block)*) => {
        impl<D: Dialect> Calc<D> {$(
            $(#[$doc])*
            #[cfg_attr(feature = "log", track_caller)]
            pub fn $name(self) -> $output {
                let $x = self;
                $body
            }
        )*}

        impl<D: Dialect> Real<D> {$(
            $(#[$doc])*
            #[cfg_attr(feature = "log", track_caller)]
            pub fn $name(self) -> $output {
                Calc::from(self).$name()
            }
        )*}
    };
}

functions! {
    /// Pascal's `Round`: halves go away from zero. Error 207 outside `LongInt`.
    fn round(x) -> Result<i32, RuntimeError> { x.round_by("round", arithmetic::round::<D>) }

    /// Pascal's `Trunc`: rounds toward zero. Error 207 outside `LongInt`.
    fn trunc(x) -> Result<i32, RuntimeError> { x.round_by("trunc", arithmetic::trunc::<D>) }

    /// Pascal's `Int`: the whole part, as a Real.
    fn int(x) -> Calc<D> { x.apply("int", |raw| Ok(arithmetic::int(raw))) }

    /// Pascal's `Frac`: what `Int` leaves over.
    fn frac(x) -> Calc<D> { x.apply("frac", arithmetic::frac::<D>) }

    /// Pascal's `Sqr`: the square.
    fn sqr(x) -> Calc<D> { x.apply("sqr", arithmetic::sqr::<D>) }

    /// Pascal's `Sqrt`, which is not always the nearest Real. Error 207 below zero.
    fn sqrt(x) -> Calc<D> { x.apply("sqrt", functions::sqrt::<D>) }

    /// Pascal's `Sin`, of an angle in radians.
    fn sin(x) -> Calc<D> { x.apply("sin", functions::sin::<D>) }

    /// Pascal's `Cos`, of an angle in radians.
    fn cos(x) -> Calc<D> { x.apply("cos", functions::cos::<D>) }

    /// Pascal's `Ln`. Error 207 at or below zero.
    fn ln(x) -> Calc<D> { x.apply("ln", functions::ln::<D>) }

    /// Pascal's `Exp`. Error 205 beyond about 88 in either direction.
    fn exp(x) -> Calc<D> { x.apply("exp", functions::exp::<D>) }

    /// Pascal's `ArcTan`, in radians.
    fn arctan(x) -> Calc<D> { x.apply("arctan", functions::arctan::<D>) }
}
