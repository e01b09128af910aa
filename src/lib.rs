pub mod engine;
pub mod ne;
