//! The simulator's JSON. docs/simulator.md describes it.

use pinball::{Ball, Effect, Kind, Mode, Player, RecordId, Side, TABLE};
use serde_json::{Value, json};

use super::{Simulation, callbacks_within};

const VERSION: u32 = 1;

impl Simulation {
    pub fn json(&self) -> Value {
        let game = self.machine.view();
        let holes = TABLE.iter().filter(|(_, record)| record.kind == Kind::Hole);
        let contact = |id: RecordId| json!({ "id": id.0, "contact": game.records[id].contact.0 });
        json!({
            "version": VERSION,
            "scenario": self.scenario,
            "rules": self.machine.rules().name(),
            "seed": self.seed,
            "step": self.step,
            "callbacks": callbacks_within(self.step),
            "mode": match game.mode {
                Mode::Attract => "attract",
                Mode::Joining => "joining",
                Mode::Playing => "playing",
            },
            "rand_seed": game.random.seed,
            "balls": game.balls.iter().map(ball).collect::<Value>(),
            "players": game.players[..game.player_count].iter().map(player).collect::<Value>(),
            "current_player": game.current_player,
            "flippers_raised": Side::BOTH.map(|side| game.is_raised(side)),
            "launcher_charge": game.launcher_charge,
            "tilted": game.tilt.tilted,
            "double_scoring": game.double_scoring,
            "last_hit": game.last_hit.0,
            "holes": holes.map(|(id, _)| contact(id)).collect::<Value>(),
            "wheel_panel_frame": game.wheel_panel.frame,
            "rotation_phase": game.rotation.phase,
            "attract": {
                "tick": game.attract.tick,
                "targets": game.attract.targets,
                "word": game.attract.word,
                "strip": game.attract.strip,
                "chase": game.attract.chase,
                "panel": game.attract.panel,
            },
        })
    }
}

fn ball(ball: &Ball) -> Value {
    json!({
        "x": ball.position.x,
        "y": ball.position.y,
        "vx": ball.velocity.x,
        "vy": ball.velocity.y,
        "spin": ball.spin.to_string(),
        "capture_age": ball.capture_age,
        "waiting": ball.waiting,
    })
}

fn player(player: &Player) -> Value {
    json!({
        "score": player.score,
        "secondary_score": player.secondary_score,
        "multiplier": player.multiplier,
        "markers": player.markers,
        "bumper_value": player.bumper_value,
        "lit_items": player.lit_items.0,
        "effect": player.effect.map(Effect::number),
        "crazy": player.is_crazy(),
    })
}
