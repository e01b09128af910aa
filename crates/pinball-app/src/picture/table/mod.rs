//! The playfield: its backdrop, and which pieces a state of the game puts on it.

mod fixtures;
mod geometry;
mod inserts;
mod mechanisms;
mod painting;
mod piece;
mod targets;
mod wheel_panel;

use pinball::{Contact, Kind, Lamps, Mode, ModernGame, RecordId, Side, TABLE, WheelPanel};

use super::pen::Pen;
use crate::frame::Frame;
use piece::Level;
pub use piece::Piece;
use targets::{BUMPERS, GROUP_LINES};

/// How many callbacks each countdown starts from.
const BUMPER_FLASH: f32 = pinball::BUMPER_FLASH_CALLBACKS as f32;
const TRIGGER_FLASH: f32 = pinball::TRIGGER_FLASH_CALLBACKS as f32;
const CLAW_REST: f32 = pinball::CLAW_REST_CALLBACKS as f32;

fn records_of(kind: Kind) -> impl Iterator<Item = RecordId> {
    TABLE.iter().filter(move |(_, record)| record.kind == kind).map(|(id, _)| id)
}

pub fn paint_backdrop(pen: &mut Pen) {
    painting::paint(pen);
    records_of(Kind::Trigger).for_each(|id| inserts::trigger(pen, id, false));
    records_of(Kind::Magnet).for_each(|id| inserts::magnet(pen, id, false));
    records_of(Kind::Hole).for_each(|id| targets::hole(pen, id));
    for step in 0..Lamps::BUMPER_VALUE.each().count() {
        inserts::bumper_value(pen, step, false);
    }
    for index in 0..RecordId::BUMPER_BANK.len() / GROUP_LINES {
        targets::drop_target(pen, index, false);
    }
    for index in 0..RecordId::DIAMOND_BANK.len() / GROUP_LINES {
        targets::diamond(pen, index, false);
    }
    BUMPERS.into_iter().for_each(|id| targets::bumper(pen, id, 0.0));
    fixtures::paint(pen);
}

/// From the lowest up.
pub fn below_balls(frame: &Frame) -> Vec<Piece> {
    let game = &frame.game;
    let mut pieces = Vec::new();
    pieces.extend(standing(game, &RecordId::BUMPER_BANK).map(Piece::DropTarget));
    pieces.extend(standing(game, &RecordId::DIAMOND_BANK).map(Piece::Diamond));
    let magnets = RecordId::MAGNETS.into_iter().filter(|&id| game.records[id].active);
    pieces.extend(magnets.map(Piece::Magnet));
    if game.mode == Mode::Attract {
        attract_cycles(game, &mut pieces);
    } else {
        lamps(game, &mut pieces);
        flashes(frame, &mut pieces);
        pieces.extend(game.tilt.tilted.then_some(Piece::Tilt));
    }
    holes(game, &mut pieces);
    pieces.extend(wheel_panel::layers(frame).into_iter().map(Piece::WheelPanel));
    for side in Side::BOTH {
        let lift = Level::of(frame.blend(|game| game.is_raised(side).into()));
        pieces.push(Piece::Flipper { side: side as usize, lift });
    }
    let charge = frame.blend(|game| game.launcher_charge.into());
    pieces.push(Piece::Plunger(Level::of(charge / f32::from(mechanisms::FULL_CHARGE))));
    pieces
}

pub fn above_balls(frame: &Frame) -> [Piece; 1] {
    let closure =
        Level::of(frame.blend(|game| game.records[RecordId::CLAW].contact.is_set().into()));
    let resting = frame.game.records[RecordId::CLAW].contact == Contact::FILLED;
    [Piece::Claw { closure, resting }]
}

fn standing(game: &ModernGame, bank: &[RecordId]) -> impl Iterator<Item = usize> {
    let groups = bank.chunks(GROUP_LINES).enumerate();
    groups.filter(|(_, lines)| game.records[lines[0]].active).map(|(index, _)| index)
}

/// A1. The sixteen phases of the targets run on through the records after the rotating ones.
fn attract_cycles(game: &ModernGame, pieces: &mut Vec<Piece>) {
    let phase = |phase: i16, count: u16| u16::try_from(phase).ok().filter(|&phase| phase < count);
    if let Some(phase) = phase(game.attract.targets, 16) {
        let id = RecordId(RecordId::ROTATING_TARGETS[0].0 + phase);
        let is_hole = TABLE[id].kind == Kind::Hole;
        pieces.push(if is_hole { Piece::LitRim(id) } else { Piece::LitTrigger(id) });
    }
    let letter = phase(game.attract.word, 8).map(|phase| RecordId::LETTERS[usize::from(phase)]);
    pieces.extend(letter.map(Piece::LitTrigger));
    pieces.extend(phase(game.attract.chase, 4).map(|phase| Piece::DiamondSparkle(phase.into())));
}

fn lamps(game: &ModernGame, pieces: &mut Vec<Piece>) {
    let items = game.player().lit_items;
    let lit = |row: Lamps| {
        row.each().enumerate().filter(move |&(_, lamp)| items.contains(lamp)).map(|(at, _)| at)
    };
    pieces.extend(lit(Lamps::WORD).map(|at| Piece::LitTrigger(RecordId::LETTERS[at])));
    pieces.extend(lit(Lamps::TOP_LANES).map(|at| Piece::LitTrigger(RecordId::TOP_LANES[at])));
    pieces.extend(lit(Lamps::BUMPER_VALUE).map(Piece::BumperValue));
    pieces.extend(items.contains(Lamps::SPECIAL).then_some(Piece::SpecialLamp));
    pieces.push(Piece::LitTrigger(game.rotation.lit_target()));
}

fn flashes(frame: &Frame, pieces: &mut Vec<Piece>) {
    let countdown = |id: RecordId| f32::from(frame.game.records[id].countdown);
    for id in records_of(Kind::Trigger).filter(|&id| countdown(id) > 0.0) {
        // A letter or a top lane must not seem lit when its lamp is not.
        if !RecordId::LETTERS.contains(&id) && !RecordId::TOP_LANES.contains(&id) {
            pieces.push(Piece::LitTrigger(id));
        }
        pieces.push(Piece::TriggerFlash(id, Level::of(countdown(id) / TRIGGER_FLASH)));
    }
    for id in BUMPERS.into_iter().filter(|&id| countdown(id) > 0.0) {
        pieces.push(Piece::BumperFlash(id, Level::of(countdown(id) / BUMPER_FLASH)));
    }
}

fn holes(game: &ModernGame, pieces: &mut Vec<Piece>) {
    // The hatch opens on the new wheel, a moment before the rules empty the holes.
    let wheel_is_new = game.wheel_panel.frame > WheelPanel::FRAMES / 2;
    for id in RecordId::LOCKS.into_iter().filter(|_| !wheel_is_new) {
        match game.records[id].contact {
            Contact::FREE => {}
            Contact::FILLED => pieces.push(Piece::FilledLock(id)),
            _ => pieces.push(Piece::LitRim(id)),
        }
    }
    let special = game.records[RecordId::SPECIAL_HOLE];
    pieces.extend((!special.active).then_some(Piece::SpecialShutter));
    let has_lamp = pieces.contains(&Piece::SpecialLamp);
    pieces.extend(
        (special.contact.is_set() && !has_lamp).then_some(Piece::LitRim(RecordId::SPECIAL_HOLE)),
    );
    if game.records[RecordId::CLAW].contact == Contact::FILLED {
        pieces.push(Piece::ClawLid(Level::of(f32::from(game.claw.rest) / CLAW_REST)));
    }
}
