//! The values by which the end of a game is recognised, under their names in a trace.
//!
//! Recordings store their checksum, so in version 1 neither the values nor their order may change.

use pinball::{Effect, Machine, Mode, ModernGame};

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Together the two lists hold the whole state.
pub(super) struct Summary {
    pub named: Vec<(String, i64)>,
    rest: Vec<i64>,
}

impl Summary {
    pub fn of(machine: &Machine) -> Self {
        let (game, mut values) = (machine.view(), Vec::new());
        let mut add = |group: &str, members: &[(&str, i64)]| {
            values.extend(members.iter().map(|(name, value)| (format!("{group}{name}"), *value)));
        };
        let mode = match game.mode {
            Mode::Attract => 0,
            Mode::Joining => 1,
            Mode::Playing => 2,
        };
        let whole_game = [
            ("rand_seed", game.random.seed.into()),
            ("mode", mode),
            ("speed", game.speed.into()),
            ("ball_count", game.balls.len() as i64),
            ("player_count", game.player_count as i64),
            ("current_player", game.current_player as i64),
            ("last_hit", game.last_hit.0.into()),
            ("launcher_charge", game.launcher_charge.into()),
            ("tilt_meter", game.tilt.meter.into()),
            ("attract.tick", game.attract.tick.into()),
        ];
        add("", &whole_game);
        for (index, ball) in game.balls.iter().enumerate() {
            let (at, by, group) = (ball.position, ball.velocity, format!("ball[{index}]."));
            add(&group, &[("x", at.x.into()), ("y", at.y.into())]);
            add(&group, &[("vx", by.x.into()), ("vy", by.y.into())]);
        }
        for (index, player) in game.players.iter().enumerate() {
            let members = [
                ("score", player.score.into()),
                ("secondary_score", player.secondary_score.into()),
                ("lit_items", player.lit_items.0.into()),
                ("multiplier", player.multiplier.into()),
                ("markers", player.markers.into()),
            ];
            add(&format!("player[{index}]."), &members);
        }
        for (index, record) in game.records.0.iter().enumerate() {
            add(&format!("records[{index}]."), &[("active", record.active.into())]);
        }
        Self { named: values, rest: rest_of(&game) }
    }

    /// FNV-1a over eight bytes for each value, low byte first.
    pub fn checksum(&self) -> u64 {
        let bytes = (self.named.iter().map(|(_, value)| value).chain(&self.rest))
            .flat_map(|value| value.to_le_bytes());
        bytes.fold(FNV_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME))
    }
}

fn rest_of(game: &ModernGame) -> Vec<i64> {
    let ModernGame { attract, rotation, .. } = game;
    let mut values = vec![rotation.phase as i64, rotation.clock as i64];
    values.extend([game.tilt.tilted, game.double_scoring].map(i64::from));
    values.extend([game.wheel_panel.frame, game.claw.rest].map(i64::from));
    values.extend(
        [attract.targets, attract.word, attract.strip, attract.chase, attract.panel].map(i64::from),
    );
    values.extend(game.flipper_keys.iter().flat_map(|key| [key.held, key.flag].map(i64::from)));
    for ball in game.balls.iter() {
        values.extend(ball.spin.to_bytes().map(i64::from));
        values.extend([ball.capture_age, ball.waiting.into()].map(i64::from));
    }
    for player in &game.players {
        values.extend([player.thresholds_passed as i64, player.diamond_banks.into()]);
        values
            .extend([player.bumper_value, player.effect.map_or(0, Effect::number)].map(i64::from));
    }
    for record in &game.records.0 {
        values.extend([record.countdown.into(), record.contact.0].map(i64::from));
    }
    values
}
