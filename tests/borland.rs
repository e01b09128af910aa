//! The `borland` crate against recorded results of Borland's machine code, and against
//! independent methods for what that code does not do.

#[path = "borland/decimal.rs"]
mod decimal;
#[path = "borland/formulas.rs"]
mod formulas;
#[path = "borland/generators.rs"]
mod generators;
#[path = "borland/vectors.rs"]
mod vectors;
