pub mod engine;
pub mod interrupt;
pub mod ne;
