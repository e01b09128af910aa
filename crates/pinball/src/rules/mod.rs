//! The rules, one mechanism to a module.

mod attract;
mod banks;
mod claw;
mod crazy;
mod early_end;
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
pub use claw::{CLAW_REST_CALLBACKS, Claw};
pub use flippers::{FlipperKey, Side};
pub use guards::GUARD_RADIUS;
pub use launcher::MAX_CHARGE;
pub(crate) use lives::Loss;
pub use nudge::{Nudge, Tilt};
pub use rotation::Rotation;
pub use scoring::BUMPER_FLASH_CALLBACKS;
pub use triggers::TRIGGER_FLASH_CALLBACKS;
pub use wheel::WheelPanel;
