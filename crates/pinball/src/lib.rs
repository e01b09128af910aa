//! The core of the pinball game: its table, physics and rules, with no I/O.
//!
//! It computes bit for bit what the reference program in `original-tools/` computes, from any
//! state. All state is plain public data, so that a harness can read and write each field.
//! Rule ids such as P1 are those of `docs/table.md`.
//!
//! ```
//! use pinball::{Game, Outcome};
//!
//! let mut game = Game::new(1);
//! let mut events = Vec::new();
//! assert_eq!(game.substep(1, &mut events), Ok(Outcome::Moved));
//! assert_eq!(game.balls[0].velocity.y, 15);
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs, clippy::float_arithmetic)]

mod game;
mod physics;
mod rules;
mod table;
mod vector;

pub use game::{Ball, Game, Player};
pub use physics::{GRAVITY, Outcome, SPEED_LIMIT};
pub use rules::{Event, Sound};
pub use table::{Bounds, Flags, Kind, Layers, Material, Record, RecordId, Table};
pub use vector::{Pixels, Vector};
