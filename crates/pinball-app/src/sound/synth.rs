//! Turns notes into samples.

use std::f32::consts::{PI, TAU};

/// In seconds: sharp enough for a knock, and too slow to click.
const ATTACK: f32 = 0.002;

#[derive(Clone, Copy)]
pub enum Timbre {
    /// Round, like a drum's body.
    Thump,
    Bell,
    /// A square wave without its harshest overtones.
    Chip,
    Brass,
    /// Two tones that beat against each other.
    Hum,
    /// Noise in a band around the pitch.
    Air,
}

impl Timbre {
    /// Each one's multiple of the pitch, and its strength.
    fn partials(self) -> &'static [(f32, f32)] {
        match self {
            Self::Thump => &[(1.0, 1.0), (2.0, 0.3), (3.0, 0.1)],
            Self::Bell => &[(1.0, 1.0), (2.0, 0.3), (2.76, 0.2), (5.4, 0.05)],
            Self::Chip => &[(1.0, 1.0), (3.0, 0.3), (5.0, 0.14), (7.0, 0.06)],
            Self::Brass => &[(1.0, 0.8), (2.0, 0.5), (3.0, 0.3), (4.0, 0.18), (5.0, 0.1)],
            Self::Hum => &[(1.0, 0.7), (1.06, 0.6), (2.0, 0.25), (3.18, 0.15)],
            Self::Air => &[],
        }
    }

    /// How often a note falls by a factor of e in its length.
    fn damping(self) -> f32 {
        match self {
            Self::Thump | Self::Bell => 3.0,
            Self::Air => 1.5,
            Self::Chip | Self::Brass | Self::Hum => 0.6,
        }
    }
}

/// Times are in seconds and pitches in hertz.
#[derive(Clone, Copy)]
pub struct Note {
    timbre: Timbre,
    start: f32,
    length: f32,
    pitch: f32,
    last_pitch: f32,
    gain: f32,
}

impl Note {
    pub fn new(timbre: Timbre, pitch: f32, length: f32) -> Self {
        Self { timbre, start: 0.0, length, pitch, last_pitch: pitch, gain: 1.0 }
    }

    pub fn at(self, start: f32) -> Self {
        Self { start, ..self }
    }

    pub fn glide(self, last_pitch: f32) -> Self {
        Self { last_pitch, ..self }
    }

    pub fn gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    fn add_to(&self, mix: &mut Vec<f32>, rate: f32) {
        let (first, count) = ((self.start * rate) as usize, (self.length * rate) as usize);
        mix.resize(mix.len().max(first + count + 1), 0.0);
        let mut noise = BandNoise::default();
        let mut cycles = 0.0_f64;
        for (index, sample) in mix[first..first + count].iter_mut().enumerate() {
            let progress = index as f32 / count as f32;
            let step = self.pitch * (self.last_pitch / self.pitch).powf(progress) / rate;
            cycles += f64::from(step);
            let wave = match self.timbre {
                Timbre::Air => noise.next(step),
                timbre => tone(timbre.partials(), cycles, step),
            };
            let attack = (index as f32 / (ATTACK * rate)).min(1.0);
            let decay = (-self.timbre.damping() * progress).exp() * (1.0 - progress.powi(3));
            *sample += wave * attack * decay * self.gain;
        }
    }
}

/// Partials above half the sample rate would come back as false notes, so they are left out.
fn tone(partials: &[(f32, f32)], cycles: f64, step: f32) -> f32 {
    let partial = |&(multiple, strength): &(f32, f32)| {
        strength * (TAU * (cycles * f64::from(multiple)).fract() as f32).sin()
    };
    partials.iter().filter(|(multiple, _)| multiple * step < 0.5).map(partial).sum()
}

/// The same noise every time, through a state-variable filter.
#[derive(Default)]
struct BandNoise {
    seed: u32,
    low: f32,
    band: f32,
}

impl BandNoise {
    /// `step` is the band's centre in cycles a sample.
    fn next(&mut self, step: f32) -> f32 {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let white = self.seed.cast_signed() as f32 / i32::MAX as f32;
        // The filter is stable only well below half the sample rate.
        let tuning = 2.0 * (PI * step.min(0.15)).sin();
        self.low += tuning * self.band;
        self.band += tuning * (white - self.low - 0.6 * self.band);
        self.band / tuning.sqrt()
    }
}

/// The notes together, scaled so that the largest sample is `peak`.
pub fn render(notes: &[Note], peak: f32, rate: u32) -> Vec<f32> {
    let mut mix = Vec::new();
    for note in notes {
        note.add_to(&mut mix, rate as f32);
    }
    let largest = mix.iter().fold(f32::EPSILON, |largest, sample| sample.abs().max(largest));
    mix.iter().map(|sample| sample * peak / largest).collect()
}
