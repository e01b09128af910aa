//! R3: one sound at a time.

use std::sync::Arc;

/// In seconds. A wave that is cut off clicks, so the last sound fades this long before the next.
const FADE: f32 = 0.004;

/// An endless stream of samples.
pub struct Voice {
    samples: Arc<[f32]>,
    position: usize,
    /// While there is one, `samples` fades.
    next: Option<Arc<[f32]>>,
    gain: f32,
    fade_step: f32,
}

impl Voice {
    pub fn new(rate: u32) -> Self {
        let fade_step = 1.0 / (FADE * rate as f32);
        Self { samples: Arc::default(), position: 0, next: None, gain: 1.0, fade_step }
    }

    /// Plays these in place of what is playing. No samples stop it.
    pub fn play(&mut self, samples: Arc<[f32]>) {
        self.next = Some(samples);
    }

    pub fn sample(&mut self) -> f32 {
        if self.next.is_some() {
            self.gain -= self.fade_step;
        }
        let silent = self.gain <= 0.0 || self.position == 0 || self.position == self.samples.len();
        if let Some(next) = self.next.take_if(|_| silent) {
            (self.samples, self.position, self.gain) = (next, 0, 1.0);
        }
        let Some(sample) = self.samples.get(self.position) else { return 0.0 };
        self.position += 1;
        sample * self.gain
    }
}
