//! The rules, one mechanism to a module.

mod attract;
mod banks;
mod claw;
mod crazy;
mod effects;
mod flippers;
mod guards;
mod holes;
mod launcher;
mod lives;
mod magnets;
mod nudge;
mod owners;
mod rotation;
mod scoring;
mod triggers;
mod turns;
mod wheel;

pub use attract::Attract;
pub use claw::Claw;
pub use flippers::{FlipperKey, Side};
pub(crate) use lives::Loss;
pub use nudge::{Nudge, Tilt};
pub use rotation::Rotation;
pub use wheel::WheelPanel;
