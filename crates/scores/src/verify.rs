//! Whether a submitted game really gives the submitted score.

use pinball::{Action, Input, Machine, Mode, ModernGame, Rules};

use crate::inputs;
use crate::messages::{LONGEST_NAME, Submission, VERSION, is_blank, suits_a_name};

/// Three hours.
pub const MOST_TICKS: u64 = 360_000;
/// The balls in play, summed over all ticks. It bounds the time that a replay takes.
pub const MOST_BALL_TICKS: usize = 2_000_000;

/// A submission whose form is right, and whose game has yet to be played.
pub struct Claim {
    submission: Submission,
    runs: Vec<(Action, u32)>,
}

/// Only [`Claim::replay`] makes one.
pub struct Verified(Submission);

macro_rules! require {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err(format!($($cause)+));
        }
    };
}

impl Claim {
    /// Makes the checks that are quick.
    pub fn new(submission: Submission) -> Result<Self, String> {
        let Submission { version, name, score, speed, .. } = &submission;
        require!(*version == VERSION, "this server knows version {VERSION}, not {version}");
        check_name(name)?;
        require!(*score > 0, "only a score above 0 is listed");
        let (slowest, fastest) = Machine::SPEEDS.into_inner();
        require!(Machine::SPEEDS.contains(speed), "the speed must be from {slowest} to {fastest}");
        let runs = inputs::decode(&submission.inputs)
            .map_err(|character| format!("{character:?} in the inputs stands for no action"))?;
        let ticks = runs.iter().filter(|(action, _)| *action == Action::Input(Input::Timer));
        let ticks: u64 = ticks.map(|&(_, times)| u64::from(times)).sum();
        require!(ticks <= MOST_TICKS, "the game passes the limit of {MOST_TICKS} ticks");
        Ok(Self { submission, runs })
    }

    pub fn submission(&self) -> &Submission {
        &self.submission
    }

    pub fn replay(self) -> Result<Verified, String> {
        let game = self.play()?;
        let Submission { player, score, crazy, .. } = self.submission;
        let state = (1..).zip(&game.players[..game.player_count]).find(|&(it, _)| it == player);
        let (_, state) = state.ok_or(format!("the game has no player {player}"))?;
        require!(state.score == score, "the game gives a score of {}, not {score}", state.score);
        require!(state.is_crazy() == crazy, "the game's crazy flag is {}", state.is_crazy());
        Ok(Verified(self.submission))
    }

    fn play(&self) -> Result<Box<ModernGame>, String> {
        let mut machine = Machine::new(Rules::Modern, self.submission.seed, self.submission.speed);
        let (mut events, mut ball_ticks) = (Vec::new(), 0);
        let mut actions = (self.runs.iter())
            .flat_map(|&(action, times)| std::iter::repeat_n(action, times as usize))
            .enumerate();
        while let Some((index, action)) = actions.next() {
            events.clear();
            machine.apply(action, &mut events).map_err(|it| format!("the game fails: {it}"))?;
            let Machine::Modern(game) = &machine else { unreachable!("it was made modern") };
            if game.mode == Mode::Attract {
                require!(index > 0, "the first input must start the game");
                require!(actions.next().is_none(), "the inputs go on after the game has ended");
                return Ok(game.clone());
            }
            if action == Action::Input(Input::Timer) {
                ball_ticks += game.balls.len();
            }
            require!(
                ball_ticks <= MOST_BALL_TICKS,
                "the game passes the limit of {MOST_BALL_TICKS} ticks, counted for each ball"
            );
        }
        Err("the game has not ended".into())
    }
}

impl Verified {
    pub fn submission(&self) -> &Submission {
        &self.0
    }
}

fn check_name(name: &str) -> Result<(), String> {
    require!(
        name.chars().count() <= LONGEST_NAME && !name.chars().all(is_blank),
        "a name has from 1 to {LONGEST_NAME} characters, and not only spaces"
    );
    require!(name.chars().all(suits_a_name), "a name must not hold control characters");
    Ok(())
}
