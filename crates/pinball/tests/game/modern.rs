//! X1 to X11. Where the original rules can reach the same state, each is shown beside them.

use pinball::{
    Action, Autoplayer, Ball, Contact, Event, Game, Input, Key, Kind, Machine, Mode, ModernGame,
    Nudge, RecordId, Rules, Side, TABLE, Vector, WheelPanel,
};

const LOCK: RecordId = RecordId::LOCKS[0];

fn ball(x: i32, y: i32, velocity: (i32, i32)) -> Ball {
    let velocity = Vector::new(velocity.0, velocity.1);
    Ball { position: Vector::new(x * 1000, y * 1000), velocity, ..Ball::default() }
}

fn falling() -> Ball {
    ball(155, 300, (0, 0))
}

fn draining() -> Ball {
    ball(130, 451, (0, 3000))
}

fn waiting() -> Ball {
    Ball { waiting: true, ..ball(330, 429, (0, 0)) }
}

fn in_hole(id: RecordId, capture_age: i16) -> Ball {
    Ball { position: TABLE[id].origin.to_millipixels(), capture_age, ..Ball::default() }
}

fn playing<const N: usize>(mut game: Game<N>, balls: &[Ball]) -> Game<N> {
    game.new_game(1, &mut Vec::new());
    game.mode = Mode::Playing;
    game.balls.count = balls.len();
    game.balls.copy_from_slice(balls);
    game
}

fn modern(balls: &[Ball]) -> ModernGame {
    playing(Game::modern(1), balls)
}

fn original(balls: &[Ball]) -> Game {
    playing(Game::new(1), balls)
}

fn after<const N: usize>(callbacks: usize, mut game: Game<N>) -> Game<N> {
    (0..callbacks).for_each(|_| game.timer(&mut Vec::new()).unwrap());
    game
}

/// All the locks but [`LOCK`].
fn with_four_locks<const N: usize>(mut game: Game<N>) -> Game<N> {
    RecordId::LOCKS[1..].iter().for_each(|&id| game.records[id].contact = Contact::FILLED);
    game
}

fn with_panel(game: ModernGame) -> ModernGame {
    let mut game = with_four_locks(game);
    game.records[LOCK].contact = Contact::FILLED;
    game.wheel_panel.frame = 1;
    game
}

#[test]
fn x1_adds_ten_balls_up_to_64_and_only_in_a_game() {
    let (mut game, events) = (Game::modern(1), &mut Vec::new());
    game.go_crazy(events);
    assert_eq!((&game, events.len()), (&Game::modern(1), 0));

    game.new_game(1, events);
    let counts = [(); 8].map(|()| {
        game.go_crazy(events);
        game.balls.len()
    });
    assert_eq!(counts, [11, 21, 31, 41, 51, 61, 64, 64]);
    assert_eq!(game.random, Game::modern(1).random);

    let mut machine = Machine::Original(Box::new(original(&[falling()])));
    machine.apply(Action::Crazy, events).unwrap();
    assert_eq!(machine.view().balls.len(), 1);
}

#[test]
fn x1_spots_touch_no_record_and_span_the_table() {
    let mut game = modern(&[waiting()]);
    game.go_crazy(&mut Vec::new());
    let spots: Vec<_> = game.balls[1..].iter().map(|ball| ball.position).collect();
    assert!(spots.is_sorted_by_key(|spot| spot.y) && spots[0].y < 50_000 && spots[9].y > 340_000);
    for (spot, (id, record)) in spots.iter().flat_map(|spot| TABLE.iter().map(move |it| (spot, it)))
    {
        let (x, y) = (
            f64::from(spot.x / 1000 - i32::from(record.origin.x)),
            f64::from(spot.y / 1000 - i32::from(record.origin.y)),
        );
        let (dx, dy) = (f64::from(record.extent.x), f64::from(record.extent.y));
        let gap = match record.kind {
            Kind::Line => {
                let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
                (x - along * dx).hypot(y - along * dy)
            }
            Kind::Magnet => (x - x.clamp(0.0, dx)).hypot(y - y.clamp(0.0, dy)),
            _ => x.hypot(y) - f64::from(record.size),
        };
        assert!(gap > 5.0, "{spot:?} is {gap} from {id:?}");
    }
}

#[test]
fn x1_a_ball_moves_the_same_in_any_slot() {
    let shot = ball(200, 75, (900, 1500));
    let ends = [0, 1, 2, 30, 63].map(|index| {
        // Far from the shot, and they never move.
        let mut balls = [waiting(); 64];
        balls[index] = shot;
        let game = after(40, modern(&balls));
        (game.balls[index], game.random, game.player().score, game.last_hit)
    });
    assert!(ends[0].2 > 0 && ends.iter().all(|end| *end == ends[0]), "{ends:?}");
}

#[test]
fn x2_only_the_last_ball_respawns_or_ends_the_turn() {
    let mut game = modern(&[draining(), draining(), falling()]);
    game.balls[1].position.x += 50_000;
    game.records[RecordId::SPECIAL_HOLE].contact = Contact(2);
    let mut game = after(1, game);
    assert_eq!(game.balls[..], after(1, modern(&[falling()])).balls[..]);
    assert_eq!(game.records[RecordId::SPECIAL_HOLE].contact, Contact(2));

    game.balls[0] = draining();
    let mut game = after(1, game);
    assert!(game.balls[0].position.y < 30_000 && game.player().markers == 3);

    game.balls[0] = draining();
    let game = after(1, game);
    assert_eq!((&game.balls[..], game.player().markers), (&[waiting()][..], 2));
}

#[test]
fn x2_owners_follow_their_balls() {
    let holes = [RecordId::CLAW, LOCK, RecordId::SPECIAL_HOLE];
    let mut game = modern(&[
        in_hole(holes[0], 1),
        falling(),
        in_hole(holes[1], 1),
        in_hole(holes[2], 1),
        falling(),
    ]);
    for (id, number) in holes.into_iter().zip([1, 3, 4]) {
        game.records[id].contact = Contact(number);
    }
    game.balls[1] = draining();
    let game = after(1, game);
    assert_eq!(holes.map(|id| game.records[id].contact.0), [1, 2, 3]);
    assert_eq!(game.balls[..3], holes.map(|id| in_hole(id, 2)));

    // A lock whose ball has left names no other ball.
    let balls = [falling(), in_hole(LOCK, 19)];
    assert_eq!(after(1, modern(&balls)).records[LOCK].contact, Contact::FILLED);
    assert_eq!(after(1, original(&balls)).records[LOCK].contact, Contact(2));
}

#[test]
fn x3_any_ball_can_become_the_waiting_ball() {
    let settling = ball(320, 430, (0, 50));
    let game = after(1, modern(&[falling(), settling]));
    assert_eq!(game.balls[1], waiting());
    assert_eq!(after(1, original(&[falling(), settling])).balls.len(), 1);

    let game = after(1, modern(&[ball(318, 430, (0, 50)), waiting()]));
    assert_eq!((&game.balls[..], game.player().markers), (&[waiting()][..], 3));
}

#[test]
fn x4_play_goes_on_while_a_ball_waits() {
    fn outcome<const N: usize>(mut game: Game<N>) -> (bool, u8, usize, i16) {
        game.records[RecordId(48)].countdown = 5;
        game.key_down(Key::Flipper(Side::Left), &mut Vec::new());
        game.key_up(Key::Nudge(Nudge::Left), &mut Vec::new());
        let game = after(1, game);
        let kicked = game.balls.iter().any(|ball| ball.velocity.y < -3000);
        (kicked, game.records[RecordId(48)].countdown, game.rotation.clock, game.tilt.meter)
    }
    let balls = [waiting(), ball(125, 392, (0, 0))];
    assert_eq!(outcome(modern(&balls)), (true, 4, 1, 39));
    assert_eq!(outcome(original(&balls)), (false, 5, 0, 0));
    assert_eq!(outcome(modern(&[waiting()])), (false, 5, 0, 0));
}

#[test]
fn x5_all_balls_collide_but_the_one_in_the_claw() {
    let (striker, struck) = (ball(140, 300, (3000, 0)), falling());
    let game = after(1, modern(&[waiting(), ball(60, 24, (0, 0)), striker, struck]));
    assert!(game.balls[3].velocity.x > 2000);
    assert_eq!(game.last_hit, RecordId::BALLS[1]);
    assert_eq!(after(1, original(&[waiting(), ball(12, 180, (-3000, 0))])).last_hit, RecordId(0));

    fn passes<const N: usize>(mut game: Game<N>) -> bool {
        game.records[RecordId::CLAW].contact = Contact(2);
        after(1, game).last_hit == RecordId(0)
    }
    // Between the claw's rim and the ball's.
    let balls = [ball(273, 92, (0, 2000)), in_hole(RecordId::CLAW, 1)];
    assert!(passes(modern(&balls)) && !passes(original(&balls)));
}

#[test]
fn x6_a_filled_rim_repels_only_a_ball_that_comes_closer() {
    let meets = |velocity| {
        let mut game = modern(&[ball(100, 204, velocity)]);
        game.balls[0].position.y -= 950;
        game.records[LOCK].contact = Contact::FILLED;
        after(1, game).last_hit == LOCK
    };
    assert!(meets((0, -500)) && !meets((0, 500)) && !meets((500, 0)));
}

#[test]
fn x7_the_panel_starts_at_once_and_stops_no_ball() {
    let balls = [falling(), in_hole(LOCK, 19)];
    assert_eq!(after(1, with_four_locks(original(&balls))).wheel_panel.frame, 0);
    let game = after(1, with_four_locks(modern(&balls)));
    assert_eq!((game.wheel_panel.frame, game.player().markers), (1, 4));
    let later = after(3, game.clone());
    assert!(later.wheel_panel.frame == 4 && later.balls[0].position.y > game.balls[0].position.y);

    let mut running = with_four_locks(modern(&balls));
    running.wheel_panel.frame = 50;
    assert_eq!(after(1, running).wheel_panel.frame, 51);

    let frozen = after(WheelPanel::FRAMES as usize, with_panel(modern(&[waiting()])));
    assert_eq!((frozen.rotation.clock, frozen.locks(), frozen.balls[0]), (0, 0, waiting()));
}

#[test]
fn x8_during_the_panel_the_wheel_is_guarded_and_nothing_is_captured() {
    let rising = ball(100, 216, (0, -2000));
    let game = after(1, with_panel(modern(&[rising])));
    assert_eq!(game.last_hit, RecordId::HUB);
    // Rubber turns 0.6 of the 1,970 that are left at 48 pixels back, and 0.02 aside.
    assert_eq!(game.balls[0].velocity, Vector::new(39, 1182));
    assert_ne!(after(1, modern(&[rising])).last_hit, RecordId::HUB);
    let leaving = ball(100, 208, (0, 500));
    assert_eq!(after(1, with_panel(modern(&[leaving]))).last_hit, RecordId(0));

    for hole in [RecordId::CLAW, RecordId::SPECIAL_HOLE] {
        let balls = [in_hole(hole, 0)];
        assert_eq!(after(1, modern(&balls)).balls[0].capture_age, 1);
        assert!(after(1, with_panel(modern(&balls))).balls[0].capture_age <= 0);
    }
}

#[test]
fn x9_a_filled_hole_kicks_out_a_ball_that_is_deep_inside() {
    fn stepped<const N: usize>(mut game: Game<N>) -> Ball {
        game.records[LOCK].contact = Contact::FILLED;
        game.substep(crate::slot(1), &mut Vec::new()).unwrap();
        game.balls[0]
    }
    // The hole is at (100, 195), straight below the hub, and its rim is 8 pixels out.
    let (deep, shallow) = ([ball(103, 195, (0, 0))], [ball(104, 195, (0, 0))]);
    let kicked = stepped(modern(&deep));
    assert_eq!(
        (kicked.position, kicked.velocity),
        (Vector::new(100_000, 198_000), Vector::new(0, 3000))
    );
    assert_eq!(stepped(modern(&shallow)).velocity, Vector::new(0, 15));
    assert_eq!(stepped(original(&deep)).velocity, Vector::new(0, 15));
}

#[test]
fn x10_the_last_ball_of_a_callback_is_captured_as_a_single_ball() {
    let balls = [draining(), in_hole(LOCK, 19)];
    let (modern, original) = (after(1, modern(&balls)), after(1, original(&balls)));
    assert_eq!((&modern.balls[..], modern.player().markers), (&[waiting()][..], 3));
    assert_eq!(original.player().markers, 2);
}

#[test]
fn x11_crazy_mode_marks_its_player_for_that_game() {
    let (mut game, events) = (Game::modern(1), &mut Vec::new());
    game.new_game(2, events);
    game.current_player = 1;
    game.go_crazy(events);
    let mut game = after(300, game);
    assert_eq!(game.players.map(|player| player.is_crazy()), [false, true, false, false]);
    assert!(game.players[1].score > 0);
    game.new_game(2, events);
    assert!(!game.players[1].is_crazy());
}

#[test]
fn x11_a_score_stops_at_the_top() {
    fn score<const N: usize>(mut game: Game<N>) -> i32 {
        game.player_mut().score = i32::MAX - 10;
        after(1, game).player().score
    }
    let on_a_trigger = [ball(22, 160, (0, 0))];
    assert_eq!(score(modern(&on_a_trigger)), i32::MAX);
    assert_eq!(score(original(&on_a_trigger)), i32::MIN + 489);
}

#[test]
fn with_one_ball_the_rule_sets_agree_until_the_panel() {
    let mut compared = 0;
    for seed in 1..=10 {
        let mut machines =
            [Rules::Original, Rules::Modern].map(|rules| Machine::new(rules, seed, 3));
        let mut player = Autoplayer::new(seed, 2);
        for _ in 0..20_000 {
            let action = machines[0].ask(&mut player);
            let [expected, got] = machines.each_mut().map(|machine| {
                let mut events: Vec<Event> = Vec::new();
                machine.apply(action, &mut events).unwrap();
                (machine.view(), events)
            });
            if expected.0.balls.len() > 1 || expected.0.wheel_panel.is_running() {
                break;
            }
            assert_eq!(expected, got, "seed {seed}");
            compared += usize::from(action == Action::Input(Input::Timer));
        }
    }
    assert!(compared > 5000, "{compared}");
}
