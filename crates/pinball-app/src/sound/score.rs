//! The notes of each sound. All are our own. The tunes are in C major, so that they suit each other.

use pinball::Sound;

use super::synth::Timbre::{Air, Bell, Brass, Chip, Hum, Thump};
use super::synth::{Note, Timbre};

const C4: f32 = 261.63;
const E4: f32 = 329.63;
const F4: f32 = 349.23;
const G4: f32 = 392.0;
const A4: f32 = 440.0;
const C5: f32 = 2.0 * C4;
const D5: f32 = 587.33;
const E5: f32 = 2.0 * E4;
const G5: f32 = 2.0 * G4;
const A5: f32 = 2.0 * A4;
const C6: f32 = 2.0 * C5;
const D6: f32 = 2.0 * D5;
const E6: f32 = 2.0 * E5;
const G6: f32 = 2.0 * G5;
const A6: f32 = 2.0 * A5;

// Peaks. What is heard most often is the quietest.
const QUIET: f32 = 0.22;
const MIDDLE: f32 = 0.4;
const LOUD: f32 = 0.55;

/// A sound's peak and its notes.
pub fn of(sound: Sound) -> (f32, Vec<Note>) {
    let note = Note::new;
    let knock = |pitch| note(Air, pitch, 0.02).gain(0.6);
    match sound {
        Sound::Launch => (
            LOUD,
            vec![
                note(Thump, 120.0, 0.12).glide(60.0).gain(0.6),
                note(Air, 400.0, 0.5).glide(4000.0).gain(0.8),
                note(Brass, 180.0, 0.45).glide(900.0).gain(0.3),
            ],
        ),
        Sound::Rail => (MIDDLE, vec![knock(2500.0), note(Chip, 900.0, 0.1).glide(220.0)]),
        Sound::Join => (MIDDLE, tune(Chip, &[G4, C5, G5], 0.08, 0.3)),
        Sound::Trigger => (QUIET, tune(Bell, &[E6, A6], 0.045, 0.16)),
        Sound::Magnet => (MIDDLE, vec![note(Hum, 130.0, 0.35).glide(520.0)]),
        Sound::Bumper => {
            (LOUD, vec![note(Thump, 240.0, 0.09).glide(90.0), note(Bell, G5, 0.26).gain(0.7)])
        }
        Sound::ExtraBall => (MIDDLE, tune(Chip, &[E5, G5, E6, C6, D6, G6], 0.085, 0.45)),
        Sound::BallEnd => (
            MIDDLE,
            vec![note(Brass, G4, 0.7).glide(98.0), note(Thump, 110.0, 0.25).glide(55.0).at(0.55)],
        ),
        Sound::GameOver => {
            (LOUD, with_chord(tune(Brass, &[E5, C5, A4, F4, G4], 0.2, 0.2), &[C4, E4, G4], 1.0))
        }
        Sound::Capture => (
            LOUD,
            vec![note(Thump, 620.0, 0.14).glide(160.0), note(Bell, E4, 0.3).at(0.11).gain(0.7)],
        ),
        Sound::Spawn => (
            MIDDLE,
            [C4, G4, D5]
                .into_iter()
                .zip([0.0, 0.14, 0.28])
                .map(|(pitch, start)| note(Chip, pitch, 0.17).glide(3.0 * pitch).at(start))
                .collect(),
        ),
        Sound::BankTarget => (MIDDLE, vec![knock(1800.0), note(Bell, D5, 0.13)]),
        Sound::Claw => (
            MIDDLE,
            vec![
                knock(3000.0),
                knock(2400.0).at(0.05),
                knock(1900.0).at(0.1),
                note(Hum, 1100.0, 0.22).glide(600.0).at(0.13).gain(0.7),
            ],
        ),
        Sound::Nudge => {
            (LOUD, vec![note(Thump, 95.0, 0.2).glide(55.0), note(Air, 260.0, 0.1).gain(0.4)])
        }
        Sound::Tilt => (MIDDLE, [0.0, 0.26, 0.52].map(|at| note(Hum, 147.0, 0.22).at(at)).into()),
        Sound::FifthLock => {
            let call = tune(Brass, &[G4, G4, G4, C5, E5, D5, G5], 0.11, 0.15);
            (LOUD, with_chord(call, &[C5, G5, C6], 0.8))
        }
        Sound::BankComplete => (LOUD, tune(Bell, &[C5, E5, G5, C6], 0.07, 0.5)),
        Sound::LampsComplete => (MIDDLE, tune(Bell, &[A5, D6, C6, E6, D6, G6, A6], 0.055, 0.4)),
        Sound::FlipperUp => (MIDDLE, vec![knock(1500.0), note(Thump, 170.0, 0.07).glide(330.0)]),
        Sound::FlipperDown => (QUIET, vec![knock(700.0), note(Thump, 160.0, 0.05).glide(110.0)]),
        // `Sound` may grow. A new one is a plain chime until it has notes here.
        _ => (QUIET, vec![note(Bell, A4, 0.1)]),
    }
}

/// One pitch every `beat` seconds. Bells ring on for `last` seconds; otherwise only the last does.
fn tune(timbre: Timbre, pitches: &[f32], beat: f32, last: f32) -> Vec<Note> {
    let note = |(index, &pitch): (usize, &f32)| {
        let rings = matches!(timbre, Bell) || index + 1 == pitches.len();
        Note::new(timbre, pitch, if rings { last } else { beat }).at(index as f32 * beat)
    };
    pitches.iter().enumerate().map(note).collect()
}

fn with_chord(mut notes: Vec<Note>, pitches: &[f32], start: f32) -> Vec<Note> {
    notes.extend(pitches.iter().map(|&pitch| Note::new(Brass, pitch, 0.8).at(start).gain(0.5)));
    notes
}
