//! The game's sounds, made by code, and a way to hear them.

#[cfg(not(target_arch = "wasm32"))]
mod device;
mod score;
mod synth;
mod voice;

#[cfg(not(target_arch = "wasm32"))]
pub use device::Device;
use pinball::Sound;
pub use voice::Voice;

/// In the order of their ids.
pub const ALL: [Sound; 20] = [
    Sound::Launch,
    Sound::Rail,
    Sound::Join,
    Sound::Trigger,
    Sound::Magnet,
    Sound::Bumper,
    Sound::ExtraBall,
    Sound::BallEnd,
    Sound::GameOver,
    Sound::Capture,
    Sound::Spawn,
    Sound::BankTarget,
    Sound::Claw,
    Sound::Nudge,
    Sound::Tilt,
    Sound::FifthLock,
    Sound::BankComplete,
    Sound::LampsComplete,
    Sound::FlipperUp,
    Sound::FlipperDown,
];

/// One channel, between -1 and 1, with `rate` samples a second.
pub fn samples(sound: Sound, rate: u32) -> Vec<f32> {
    let (peak, notes) = score::of(sound);
    synth::render(&notes, peak, rate)
}

/// Where sounds go. It never fails and never makes the game wait.
pub trait Speaker {
    /// Plays it in place of the last.
    fn play(&mut self, sound: Sound);
    fn stop(&mut self);
}
