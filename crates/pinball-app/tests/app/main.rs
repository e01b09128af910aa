//! The parts of the program `pinball`, from outside.

mod sound;
