//! The pinball game as a port of the target in parity.toml.

use pinball::{Event, Game};

use crate::{Fields, Port, PortCall, PortError};

#[derive(Clone)]
pub struct PinballPort(Game);

impl Default for PinballPort {
    fn default() -> Self {
        Self(Game::new(0))
    }
}

impl Port for PinballPort {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        let game = &mut self.0;
        fields.each("ball", &mut game.balls, |fields, ball| {
            fields.field("x", &mut ball.position.x);
            fields.field("y", &mut ball.position.y);
            fields.field("vx", &mut ball.velocity.x);
            fields.field("vy", &mut ball.velocity.y);
            fields.field("spin", &mut ball.spin);
            fields.field("in_play", &mut ball.in_play);
        });
        fields.field("score", &mut game.player.score);
        fields.field("bumper_value", &mut game.player.bumper_value);
        fields.field("last_hit", &mut game.last_hit.0);
        fields.field("tilted", &mut game.tilted);
        fields.field("rand_seed", &mut game.random.seed);
        fields.each("records", &mut game.table.records, |fields, record| {
            fields.field("active", &mut record.active);
            fields.field("countdown", &mut record.countdown);
            fields.field("contact", &mut record.contact);
        });
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        let mut events = Vec::new();
        match call.entry() {
            "initialize" => self.0 = Game::new(self.0.random.seed),
            "substep" => {
                let outcome = self.0.substep(call.arg(0)?, &mut events)?;
                call.result(outcome.code());
            }
            _ => return Err(PortError::UnknownEntry),
        }
        for Event::Sound(sound) in events {
            call.event("sound", [sound.id().into()]);
        }
        Ok(())
    }
}
