//! States that play would seldom or never reach, with every count and index in range.

use borland::{Random, Real48};
use pinball::{
    Ball, Contact, Effect, Flags, Game, Kind, Lamps, Mode, Player, RecordId, TABLE, Vector,
};

pub struct Dice(pub Random);

impl Dice {
    pub fn below(&mut self, limit: u16) -> u16 {
        self.0.below(limit)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.below(choices.len() as u16))]
    }

    fn one_in(&mut self, chances: u16) -> bool {
        self.below(chances) == 0
    }

    fn bits(&mut self) -> i32 {
        i32::from(self.below(u16::MAX)) << 16 | i32::from(self.below(u16::MAX))
    }

    /// Mostly one of the `usual` values, where rules change; otherwise an extreme, or any.
    pub fn long(&mut self, usual: &[i32]) -> i32 {
        match self.below(16) {
            0 => self.bits(),
            1 => self.pick(&[i32::MIN, -1, 0x7fff, 0x8000, i32::MAX - 100, i32::MAX]),
            _ => self.pick(usual),
        }
    }

    pub fn word(&mut self, usual: &[i32]) -> i16 {
        self.long(usual) as i16
    }

    fn vector_within(&mut self, reach: u16) -> Vector {
        let mut component = || i32::from(self.below(2 * reach + 1)) - i32::from(reach);
        Vector::new(component(), component())
    }

    fn ball_near(&mut self, place: Vector) -> Ball {
        let reach = self.pick(&[6000, 14_000]);
        let position = place + self.vector_within(reach);
        let reach = self.pick(&[60, 1000, 4000]);
        let velocity = self.vector_within(reach);
        let spin = if self.one_in(30) {
            Real48::from_bytes([(); 6].map(|()| self.below(256) as u8))
        } else {
            Real48::from(i32::from(self.below(400)) - 200)
        };
        Ball {
            position: Vector::new(self.long(&[position.x]), self.long(&[position.y])),
            velocity: Vector::new(self.long(&[velocity.x]), self.long(&[velocity.y])),
            spin,
            capture_age: self.word(&[0, 0, 0, 0, -1, -30, 1, 18, 19, 19, 39]),
            waiting: self.one_in(12),
        }
    }

    /// A point of any record, but most often of one that has rules.
    fn place(&mut self) -> Vector {
        loop {
            let record = &TABLE[RecordId(1 + self.below(173))];
            let odds = match record.kind {
                Kind::Hole | Kind::Magnet => 1,
                _ if record.flags.contains(Flags::DRAIN) => 1,
                _ if record.flags.contains(Flags::SHOOTER_STOP) => 1,
                _ if record.flags.contains(Flags::EFFECT) => 1,
                _ => 6,
            };
            if self.one_in(odds) {
                let (along, extent) = (i32::from(self.below(1000)), record.extent);
                let offset = Vector::new(i32::from(extent.x) * along, i32::from(extent.y) * along);
                return record.origin.to_millipixels() + offset;
            }
        }
    }

    fn player(&mut self) -> Player {
        Player {
            score: self.long(&[0, 499_000, 499_990, 1_999_000, 4_999_900]),
            secondary_score: self.long(&[0, 150_000]),
            lit_items: Lamps((self.bits() | self.bits() | self.bits()).cast_unsigned()),
            multiplier: self.word(&[1, 2, 8, 9]),
            markers: self.word(&[0, 1, 1, 2, 3]),
            thresholds_passed: self.below(5).into(),
            bumper_value: self.word(&[0, 1000, 3000, 5000, 5999, 6000]) & i16::MAX,
            diamond_banks: self.word(&[0, 6, 7, 8, 9, 10]).cast_unsigned(),
            effect: Effect::ALL.get(usize::from(self.below(8))).copied(),
        }
    }

    pub fn game(&mut self) -> Game {
        let mut game = Game::new(self.bits().cast_unsigned());
        game.mode =
            if self.one_in(4) { self.pick(&[Mode::Attract, Mode::Joining]) } else { Mode::Playing };
        game.speed = self.pick(&[i16::MIN, -3, 0, 1, 2, 3, 4, 5, 20, i16::MAX]);
        let place = self.place();
        let other_place = if self.one_in(2) { place } else { self.place() };
        game.balls.places = [self.ball_near(place), self.ball_near(other_place)];
        game.balls.count = self.pick(&[0, 1, 1, 1, 1, 2, 2, 2]);
        game.players = game.players.map(|_| self.player());
        game.player_count = self.pick(&[1, 2, 3, 4]);
        game.current_player = self.below(4).into();
        game.last_hit.0 = self.word(&[0]).cast_unsigned();
        game.launcher_charge = self.word(&[0, 1, 11, 12]);
        for key in &mut game.flipper_keys {
            (key.held, key.flag) = (self.one_in(2), self.one_in(2));
        }
        game.tilt.meter = self.word(&[0, 1, 60, 61]);
        game.tilt.tilted = self.one_in(6);
        game.double_scoring = self.one_in(2);
        game.wheel_panel.frame = if self.one_in(6) { self.word(&[1, 280, 281]) } else { 0 };
        game.rotation.phase = self.below(6).into();
        game.rotation.clock = self.below(12).into();
        game.claw.rest = self.word(&[0, 1, 2, 100]);
        game.attract.tick = self.long(&[0, 2, 31, 70, 79, 143, 65_535, -100]);
        game.attract.word = self.word(&[-1, 0]);
        self.disturb_records(&mut game);
        game
    }

    fn disturb_records(&mut self, game: &mut Game) {
        let contacts = self.pick(&[&[0, 0, 0, 0, 1, 2, 99][..], &[1, 2, 99]]);
        for record in &mut game.records.0 {
            record.active ^= self.one_in(8);
            record.countdown = self.pick(&[0, 0, 1, 5, 128, 255]);
            record.contact = Contact(self.word(contacts).cast_unsigned());
        }
        for id in RecordId::MAGNETS {
            game.records[id].active = self.one_in(2);
        }
        for bank in [&RecordId::BUMPER_BANK[..], &RecordId::DIAMOND_BANK] {
            let standing = self.pick(bank).0;
            for &id in bank {
                game.records[id].active = (id.0 - bank[0].0) / 3 == (standing - bank[0].0) / 3;
            }
        }
    }
}
