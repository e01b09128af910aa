//! What must hold after every timer callback.

use pinball::{Contact, Game, Input, Key, Kind, Mode, ModernGame, RecordId, Side, TABLE};

/// Five minutes.
const LONGEST_DRAIN: usize = 10_000;

pub fn check_state(game: &ModernGame) -> Result<(), String> {
    let balls = &game.balls[..];
    if balls.is_empty() != (game.mode == Mode::Attract) {
        return Err(format!("{} balls in {:?}", balls.len(), game.mode));
    }
    if balls.iter().filter(|ball| ball.waiting).count() > 1 {
        return Err("two balls wait".into());
    }
    for (id, record) in TABLE.iter() {
        let contact = game.records[id].contact;
        let centre = record.origin.to_millipixels();
        let held: Vec<u16> = (1..)
            .zip(balls)
            .filter(|(_, ball)| ball.capture_age > 0 && ball.position == centre)
            .map(|(number, _)| number)
            .collect();
        let is_valid = match (record.kind, &held[..]) {
            (Kind::Hole, [number]) => contact == Contact(*number),
            (Kind::Hole, []) if id == RecordId::SPECIAL_HOLE => matches!(contact.0, 0 | 2),
            (Kind::Hole, []) => matches!(contact, Contact::FREE | Contact::FILLED),
            (Kind::Trigger, []) => usize::from(contact.0) <= balls.len(),
            (_, held) => held.is_empty() && !contact.is_set(),
        };
        if !is_valid {
            return Err(format!("{id:?} has {contact:?} and holds balls {held:?}"));
        }
    }
    let is_hole =
        |at| TABLE.iter().any(|(_, it)| it.kind == Kind::Hole && it.origin.to_millipixels() == at);
    match balls.iter().find(|ball| ball.capture_age > 0 && !is_hole(ball.position)) {
        Some(ball) => Err(format!("no hole holds {ball:?}")),
        None => Ok(()),
    }
}

/// With no flipper and no nudge to free them, all balls must reach the drain or the launcher.
/// Gives the callbacks that this took.
pub fn check_drains(mut game: ModernGame) -> Result<usize, String> {
    let events = &mut Vec::new();
    Side::BOTH.into_iter().for_each(|side| game.key_up(Key::Flipper(side), events));
    for callback in 0..LONGEST_DRAIN {
        if game.balls.iter().all(|ball| ball.waiting) {
            return Ok(callback);
        }
        game.handle(Input::Timer, events).map_err(|it| it.to_string())?;
        check_state(&game)?;
    }
    Err(format!("trapped: {:?}", &game.balls[..]))
}

#[test]
fn the_checks_notice_a_wrong_owner_and_a_ball_that_stays() {
    let mut game = Game::modern(1);
    game.new_game(1, &mut Vec::new());
    game.go_crazy(&mut Vec::new());
    assert_eq!(check_state(&game), Ok(()));

    let mut wrong = game.clone();
    wrong.records[RecordId::CLAW].contact = Contact(3);
    assert!(check_state(&wrong).is_err());

    // With no substeps, nothing ever falls.
    game.speed = -3;
    assert!(check_drains(game).is_err_and(|it| it.starts_with("trapped")));
}
