//! Unicorn as a processor in 16-bit protected mode, in any [`Environment`](crate::machine::Environment).

mod cpu;
mod feedback;
mod follower;
mod garbage;
mod listener;
mod machine;
mod memory;
mod observer;
mod untranslatable;
mod x87;

pub use feedback::{Comparison, Edges};
pub use follower::{Follower, Reached};
pub use garbage::{Garbage, Pattern};
pub use listener::{Listener, Operands};
pub use machine::UnicornMachine;
pub use memory::{EmulatedMemory, WrongByte};
