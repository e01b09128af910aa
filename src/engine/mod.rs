//! Engines take a state, call an entry point, and give back a state, a result and the calls made.

pub mod machine;
pub mod wine;
