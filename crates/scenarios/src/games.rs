//! Whole games from the first key to game over, found by letting the autoplayer try seeds.

use std::ops::Range;

use anyhow::{Context, Result};
use pinball::{Autoplayer, Event, Game, Input, Mode, RecordId, Sound};

use crate::case::{Action, Term};
use crate::{Case, Script};

const STEPS: Range<usize> = 7000..9000;
const SEEDS: Range<u32> = 1..10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Multiball,
    /// With one ball, so that the panel starts.
    FifthLock,
    Claw,
    Respawn,
    Tilt,
    GameOver,
}

/// A name, the number of players, and what the game must reach.
const GAMES: [(&str, usize, &[Feature]); 5] = [
    ("game-1p-wheel", 1, &[Feature::FifthLock, Feature::Claw]),
    ("game-1p-multiball", 1, &[Feature::Multiball, Feature::Respawn]),
    ("game-1p-tilt", 1, &[Feature::Tilt]),
    ("game-2p-wheel", 2, &[Feature::FifthLock, Feature::Multiball]),
    ("game-2p-tilt", 2, &[Feature::Tilt, Feature::Claw, Feature::Respawn]),
];

impl Feature {
    /// Whether the step that led to `game` was this one.
    fn happened(self, game: &Game, events: &[Event]) -> bool {
        let played = |sound| events.contains(&Event::Sound(sound));
        let only = |sound| events == [Event::Sound(sound)];
        match self {
            Self::Multiball => played(Sound::Spawn) && game.balls.len() == 2,
            Self::FifthLock => only(Sound::FifthLock) && game.wheel_panel.frame == 1,
            Self::Claw => only(Sound::Claw),
            Self::Respawn => only(Sound::Spawn) && game.balls.len() == 1,
            Self::Tilt => played(Sound::Tilt),
            // Not by its sound, since a tilted game ends in silence.
            Self::GameOver => game.mode == Mode::Attract && game.last_hit != RecordId(0),
        }
    }

    /// What the recording must show at that step.
    fn expectations(self) -> Vec<Term> {
        let pairs: &[(&str, &str)] = match self {
            Self::Multiball => &[("ball_count", "2")],
            Self::FifthLock => &[("calls", "2016"), ("wheel_panel_frame", "1")],
            Self::Claw => &[("calls", "2013")],
            Self::Respawn => &[("calls", "2011"), ("ball_count", "1")],
            Self::Tilt => &[("tilted", "1")],
            Self::GameOver => &[("mode", "0"), ("ball_count", "0")],
        };
        let term = |&(subject, value): &(&str, &str)| Term {
            subject: subject.to_owned(),
            relation: "=",
            value: value.to_owned(),
        };
        pairs.iter().map(term).collect()
    }
}

/// One script for each game.
pub fn games() -> Result<Vec<Script>> {
    let script = |(name, players, features): (&str, usize, &[Feature])| {
        let (seed, steps) = SEEDS
            .into_iter()
            .find_map(|seed| Some((seed, play(seed, players, features)?)))
            .with_context(|| format!("no seed gives {name}"))?;
        let case = Case {
            name: format!("seed-{seed}"),
            settings: vec![("rand_seed".to_owned(), seed.to_string())],
            actions: steps.into_iter().map(action).collect(),
        };
        Ok(Script { name: name.to_owned(), cases: vec![case] })
    };
    GAMES.into_iter().map(script).collect()
}

/// An input, and the feature that it is the first to bring about.
type Step = (Input, Option<Feature>);

/// `None` unless the game has a fitting length and all the features.
fn play(seed: u32, players: usize, features: &[Feature]) -> Option<Vec<Step>> {
    let mut game = Game::new(seed);
    let mut autoplayer = Autoplayer::new(seed, players).reckless(features.contains(&Feature::Tilt));
    let (mut missing, mut steps) = (features.to_vec(), Vec::new());
    while steps.len() < STEPS.end {
        let (input, mut events) = (autoplayer.next_input(&game), Vec::new());
        game.handle(input, &mut events).ok()?;
        if Feature::GameOver.happened(&game, &events) {
            steps.push((input, Some(Feature::GameOver)));
            return (missing.is_empty() && STEPS.contains(&steps.len())).then_some(steps);
        }
        let reached = missing.iter().position(|feature| feature.happened(&game, &events));
        steps.push((input, reached.map(|index| missing.remove(index))));
    }
    None
}

fn action((input, feature): Step) -> Action {
    let call = match input {
        Input::Press(key) => format!("key_down {}", key.scan_code()),
        Input::Release(key) => format!("key_up {}", key.scan_code()),
        Input::Timer => "timer".to_owned(),
    };
    Action {
        call,
        repeats: 1,
        expectations: feature.map(Feature::expectations).unwrap_or_default(),
    }
}
