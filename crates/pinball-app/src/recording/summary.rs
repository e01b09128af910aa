//! The values by which the end of a game is recognised, under their names in a trace.
//!
//! Recordings store their checksum, so in version 1 neither the values nor their order may change.

use pinball::{Machine, Mode};

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

pub(super) struct Summary(pub Vec<(String, i64)>);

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
        Self(values)
    }

    /// FNV-1a over eight bytes for each value, low byte first.
    pub fn checksum(&self) -> u64 {
        let bytes = self.0.iter().flat_map(|(_, value)| value.to_le_bytes());
        bytes.fold(FNV_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME))
    }
}
