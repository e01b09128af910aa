//! How each scenario starts, and who works the keys.

use anyhow::{Result, ensure};
use pinball::{Action, Autoplayer, Ball, Effect, Game, Input, Key, Machine, Mode, Rules, Vector};

use crate::saves::Settings;

/// The launcher is drawn back for a second.
const RELEASE_CALLBACK: u32 = 33;
const ABOVE_TARGETS: Vector = Vector::new(98_000, 18_000);
const ABOVE_EFFECT_TRIGGER: Vector = Vector::new(158_000, 132_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scenario {
    /// The launcher is drawn back for a second and let go; nobody flips
    Launcher,
    /// The lamp cycles between games
    Attract,
    /// A ball falls into the rotating targets
    Targets,
    /// A ball falls on an effect trigger while effect seven is armed
    #[value(name = "effect-7")]
    #[serde(rename = "effect-7")]
    Effect7,
    /// Crazy mode, with the launcher's ball and ten more
    Crazy,
    /// One game after another
    Autoplay,
}

impl Scenario {
    pub(super) fn play(self, rules: Rules, seed: u32, callbacks: u32) -> Result<Machine> {
        ensure!(self != Self::Crazy || rules == Rules::Modern, "crazy mode needs --rules modern");
        let mut machine = Machine::new(rules, seed, Settings::default().speed);
        match &mut machine {
            Machine::Original(game) => self.stage(game),
            Machine::Modern(game) => self.stage(game),
        }
        if self == Self::Crazy {
            machine.apply(Action::Crazy, &mut Vec::new())?;
        }
        let (mut player, mut callback) = (Autoplayer::new(seed, 1), 0);
        while callback < callbacks {
            let action = match self {
                Self::Attract => Action::Input(Input::Timer),
                Self::Launcher => {
                    if let Some(input) = launcher_key(callback) {
                        machine.apply(Action::Input(input), &mut Vec::new())?;
                    }
                    Action::Input(Input::Timer)
                }
                _ => machine.ask(&mut player),
            };
            machine.apply(action, &mut Vec::new())?;
            callback += u32::from(action == Action::Input(Input::Timer));
        }
        Ok(machine)
    }

    fn stage<const BALLS: usize>(self, game: &mut Game<BALLS>) {
        if self != Self::Attract {
            game.new_game(1, &mut Vec::new());
        }
        let position = match self {
            Self::Targets => ABOVE_TARGETS,
            Self::Effect7 => {
                game.player_mut().effect = Some(Effect::Multiball);
                ABOVE_EFFECT_TRIGGER
            }
            Self::Launcher | Self::Attract | Self::Crazy | Self::Autoplay => return,
        };
        game.mode = Mode::Playing;
        game.balls[0] = Ball { position, ..Ball::default() };
    }
}

fn launcher_key(callback: u32) -> Option<Input> {
    match callback {
        RELEASE_CALLBACK => Some(Input::Release(Key::Launcher)),
        ..RELEASE_CALLBACK if callback.is_multiple_of(2) => Some(Input::Press(Key::Launcher)),
        _ => None,
    }
}
