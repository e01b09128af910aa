//! The synthesiser and the single voice.

use std::f32::consts::TAU;

use pinball::Sound;
use pinball_app::sound::{ALL, Voice, samples};

const RATE: u32 = 44_100;

fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().map(f32::abs).fold(0.0, f32::max)
}

fn largest_step(wave: &[f32]) -> f32 {
    largest(wave.windows(2).map(|pair| pair[1] - pair[0]))
}

fn take(voice: &mut Voice, count: usize) -> Vec<f32> {
    (0..count).map(|_| voice.sample()).collect()
}

#[test]
fn every_sound_of_the_core_is_listed() {
    let source = include_str!("../../../pinball/src/event.rs");
    let ids = source.lines().filter_map(|line| line.split_once(" = ")?.1.strip_suffix(','));
    assert_eq!(ids.collect::<Vec<_>>(), ALL.map(|sound| sound.id().to_string()));
}

#[test]
fn every_sound_is_audible_unclipped_and_between_silences_at_any_rate() {
    for rate in [8_000, RATE, 96_000] {
        for sound in ALL {
            let wave = samples(sound, rate);
            let (count, name) = (wave.len() as f32, format!("{sound:?} at {rate} Hz"));
            assert!((0.04..2.0).contains(&(count / rate as f32)), "length of {name}");
            assert!(wave.iter().all(|sample| sample.abs() < 0.9), "{name} clips");
            let loudness = (wave.iter().map(|sample| sample * sample).sum::<f32>() / count).sqrt();
            assert!(loudness > 0.03, "{name} is as quiet as {loudness}");
            assert!((wave.iter().sum::<f32>() / count).abs() < 0.01, "{name} is off centre");
            assert_eq!(wave[0], 0.0, "start of {name}");
            let last_millisecond = &wave[wave.len() - rate as usize / 1000..];
            assert!(largest(last_millisecond.iter().copied()) < 0.01, "end of {name}");
        }
    }
}

/// The energy in each third of an octave and 50 ms, as a unit vector: loudness does not count.
fn spectrogram(wave: &[f32]) -> Vec<f32> {
    let energy = |slice: &[f32], semitone: usize| {
        let turn = TAU * 55.0 * (semitone as f32 / 12.0).exp2() / RATE as f32;
        let (mut last, mut before) = (0.0, 0.0);
        let factor = 2.0 * turn.cos();
        for sample in slice {
            (last, before) = (sample + factor * last - before, last);
        }
        (last * last + before * before - factor * last * before).max(0.0)
    };
    let mut cells = Vec::new();
    for slice in wave.chunks(RATE as usize / 20) {
        let band = |band: usize| (0..4).map(|step| energy(slice, 4 * band + step)).sum::<f32>();
        cells.extend((0..20).map(band));
    }
    let total: f32 = cells.iter().sum();
    cells.iter().map(|cell| (cell / total).sqrt()).collect()
}

fn likeness(first: &[f32], second: &[f32]) -> f32 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

#[test]
fn any_two_sounds_differ_in_pitch_or_rhythm() {
    const LIMIT: f32 = 0.75;
    let pictures = ALL.map(|sound| (sound, spectrogram(&samples(sound, RATE))));
    for (index, (sound, picture)) in pictures.iter().enumerate() {
        let softer_and_later: Vec<_> =
            [0.0; 100].into_iter().chain(samples(*sound, RATE)).map(|value| value / 2.0).collect();
        assert!(likeness(picture, &spectrogram(&softer_and_later)) > LIMIT, "{sound:?}");
        for (other, other_picture) in &pictures[..index] {
            let likeness = likeness(picture, other_picture);
            assert!(likeness < LIMIT, "{sound:?} is like {other:?}: {likeness}");
        }
    }
}

#[test]
fn a_lone_sound_plays_whole_and_at_once() {
    let (mut voice, wave) = (Voice::new(RATE), samples(Sound::Bumper, RATE));
    for _ in 0..2 {
        assert_eq!(take(&mut voice, 10), [0.0; 10]);
        voice.play(wave.clone().into());
        assert_eq!(take(&mut voice, wave.len()), wave);
    }
}

#[test]
fn a_new_sound_replaces_the_last_without_a_click() {
    let (old, new) = (samples(Sound::Tilt, RATE), samples(Sound::Magnet, RATE));
    let smooth = 1.2 * largest_step(&old).max(largest_step(&new));
    let loudest = (1..old.len()).max_by(|&a, &b| old[a].total_cmp(&old[b])).unwrap();
    assert!(old[loudest] > 5.0 * smooth, "a plain cut here would click");
    for next in [new, Vec::new()] {
        let mut voice = Voice::new(RATE);
        voice.play(old.clone().into());
        let mut heard = take(&mut voice, loudest);
        // One that is replaced during the fade is never heard.
        voice.play(samples(Sound::Join, RATE).into());
        heard.extend(take(&mut voice, 50));
        voice.play(next.clone().into());
        heard.extend(take(&mut voice, old.len()));
        assert!(largest_step(&heard) < smooth);
        let only_next = |delay: usize| {
            let (start, rest) = heard[loudest + delay..].split_at(next.len());
            start == next && rest.iter().all(|&sample| sample == 0.0)
        };
        assert!((0..RATE as usize / 200).any(only_next), "the old sound lasts over 5 ms");
    }
}
