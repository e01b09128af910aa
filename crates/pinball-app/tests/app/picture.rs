//! The renderer shows every state, scales, and keeps words inside their boxes.

use pinball::{
    Action, Autoplayer, Contact, Effect, Game, Input, Key, Kind, Lamps, Machine, RecordId, Rules,
    Side, TABLE, Vector, WheelPanel,
};
use pinball_app::frame::{Body, FooterButton, Frame, Overlay, ScoreRow};
use pinball_app::language::Language;
use pinball_app::picture::{Renderer, can_show};
use pinball_app::shell::Button;
use tiny_skia::Pixmap;

type Change = Box<dyn Fn(&mut Frame)>;
/// Left, top, right and bottom.
type Region = [i32; 4];

const PANEL: Region = [340, 0, 640, 460];

fn attract() -> Frame {
    Frame::still(&Machine::new(Rules::Modern, 1, 3))
}

fn after(inputs: &[Input]) -> Frame {
    let mut machine = Machine::new(Rules::Modern, 1, 3);
    for &input in [Input::Release(Key::Launcher)].iter().chain(inputs) {
        machine.apply(Action::Input(input), &mut Vec::new()).unwrap();
    }
    Frame::still(&machine)
}

fn near(id: RecordId, reach: i32) -> Region {
    let (x, y) = (i32::from(TABLE[id].origin.x), i32::from(TABLE[id].origin.y));
    [x - reach, y - reach, x + reach, y + reach]
}

/// The places where two pictures differ by more than `tolerance` in some channel.
fn differences(one: &Pixmap, other: &Pixmap, tolerance: u8) -> Vec<(i32, i32)> {
    let width = one.width() as i32;
    let pairs = (0..).zip(one.data().chunks(4).zip(other.data().chunks(4)));
    let differ = |a: &[u8], b: &[u8]| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    pairs.filter(|(_, (a, b))| differ(a, b)).map(|(at, _)| (at % width, at / width)).collect()
}

fn holds([left, top, right, bottom]: Region, &(x, y): &(i32, i32)) -> bool {
    (left..right).contains(&x) && (top..bottom).contains(&y)
}

/// Each change must be plain to see in its region, against the base and against the change before.
fn assert_shown(base: &Frame, cases: Vec<(String, Region, Change)>) {
    let mut renderer = Renderer::new(1.0);
    let plain = renderer.draw(base).clone();
    let mut last = plain.clone();
    for (name, region, change) in cases {
        let mut frame = base.clone();
        change(&mut frame);
        let picture = renderer.draw(&frame).clone();
        for other in [&plain, &last] {
            let seen = differences(other, &picture, 40);
            let count = seen.iter().filter(|place| holds(region, place)).count();
            assert!(count >= 12, "{name} changes only {count} pixels in {region:?}");
        }
        last = picture;
    }
}

macro_rules! case {
    ($region:expr, |$frame:ident| $change:expr) => {{
        let change: Change = Box::new(move |$frame| $change);
        (stringify!($change).to_owned(), $region, change)
    }};
}

#[test]
fn every_state_of_the_table_is_shown_in_its_place() {
    let mut cases = Vec::new();
    let lamps = Lamps::WORD.each().chain(Lamps::TOP_LANES.each());
    let places = RecordId::LETTERS.into_iter().chain(RecordId::TOP_LANES).map(|id| near(id, 7));
    let values = (0..5).map(|step| [278, 207 - 18 * step, 292, 217 - 18 * step]);
    let special = [(Lamps::SPECIAL, [9, 14, 25, 30])];
    for (lamp, at) in lamps.zip(places).chain(Lamps::BUMPER_VALUE.each().zip(values)).chain(special)
    {
        cases.push(case!(at, |f| f.game.player_mut().lit_items = lamp));
    }
    let triggers = TABLE.iter().filter(|(_, record)| record.kind == Kind::Trigger);
    for id in triggers.map(|(id, _)| id).chain([48, 49, 50].map(RecordId)) {
        cases.push(case!(near(id, 12), |f| f.game.records[id].countdown = 5));
    }
    for &id in RecordId::BUMPER_BANK.iter().chain(&RecordId::DIAMOND_BANK).step_by(3) {
        cases.push(case!(near(id, 16), |f| f.game.records[id].active = false));
    }
    for (phase, id) in RecordId::ROTATING_TARGETS.into_iter().enumerate().skip(1) {
        cases.push(case!(near(id, 7), |f| f.game.rotation.phase = phase));
    }
    for id in RecordId::MAGNETS {
        cases.push(case!(near(id, 14), |f| f.game.records[id].active = true));
    }
    for id in RecordId::LOCKS.into_iter().chain([RecordId::CLAW]) {
        for contact in [Contact(1), Contact::FILLED] {
            cases.push(case!(near(id, 10), |f| f.game.records[id].contact = contact));
        }
    }
    for frame in [10, 60, 140, 141 + 20, 270] {
        cases.push(case!(near(RecordId::HUB, 42), |f| f.game.wheel_panel = WheelPanel { frame }));
    }
    for charge in 1..=12 {
        cases.push(case!([312, 430, 340, 460], |f| f.game.launcher_charge = charge));
    }
    let shut = RecordId::SPECIAL_HOLE;
    cases.push(case!(near(shut, 8), |f| f.game.records[shut].active = false));
    cases.push(case!([0, 0, 340, 460], |f| f.game.tilt.tilted = true));
    assert_shown(&after(&[]), cases);
}

#[test]
fn the_panel_shows_every_figure() {
    let best = |crazy| Some(ScoreRow { name: "Ada".into(), score: 5, crazy });
    let mut cases = Vec::new();
    for seat in 0..4 {
        cases.push(case!(PANEL, |f| f.game.players[seat].score = 70));
        cases.push(case!(PANEL, |f| f.game.players[seat].markers = 1));
        cases.push(case!(PANEL, |f| f.game.players[seat].lit_items = Lamps::CRAZY));
    }
    for effect in Effect::ALL.into_iter().skip(1) {
        cases.push(case!(PANEL, |f| f.game.player_mut().effect = Some(effect)));
    }
    cases.extend([
        case!(PANEL, |f| f.game.current_player = 2),
        case!(PANEL, |f| f.game.player_count = 3),
        case!(PANEL, |f| f.game.player_mut().secondary_score = 10_000),
        case!(PANEL, |f| f.game.player_mut().multiplier = 4),
        case!(PANEL, |f| f.game.player_mut().bumper_value = 6000),
        case!(PANEL, |f| f.game.double_scoring = true),
        case!(PANEL, |f| f.game.balls.count = 2),
        case!(PANEL, |f| f.game.balls[0].waiting = false),
        case!(PANEL, |f| f.best = best(false)),
        case!(PANEL, |f| f.best = best(true)),
        case!(PANEL, |f| f.sound_on = false),
        case!(PANEL, |f| f.rules = Rules::Original),
        case!(PANEL, |f| f.status = Some("12 equal".into())),
        case!(PANEL, |f| f.language = Language::German),
    ]);
    assert_shown(&after(&[Input::Release(Key::AddPlayer); Game::MAX_PLAYERS - 1]), cases);
}

#[test]
fn every_phase_of_every_attract_cycle_is_shown() {
    let mut cases = Vec::new();
    for phase in 0..16 {
        let target = near(RecordId(135 + phase as u16), 10);
        cases.push(case!(target, |f| f.game.attract.targets = phase));
    }
    for (phase, id) in (0..).zip(RecordId::LETTERS) {
        cases.push(case!(near(id, 7), |f| f.game.attract.word = phase));
    }
    for (phase, &id) in (0..).zip(RecordId::DIAMOND_BANK.iter().step_by(3)) {
        cases.push(case!(near(id, 16), |f| f.game.attract.chase = phase));
    }
    cases.extend((0..10).map(|phase| case!(PANEL, |f| f.game.attract.strip = phase)));
    cases.extend((1..=9).map(|phase| case!(PANEL, |f| f.game.attract.panel = phase)));
    assert_shown(&attract(), cases);
}

#[test]
fn a_ball_is_drawn_where_it_is_at_that_moment() {
    let mut frame = Frame { progress: 0.25, ..after(&[]) };
    frame.game.balls[0].position = Vector::new(40_000, 180_000);
    frame.before.balls[0].position = Vector::new(40_000, 164_000);
    let mut renderer = Renderer::new(1.0);
    let with_ball = renderer.draw(&frame).clone();
    frame.game.balls[0].position = Vector::new(-50_000, 900_000);
    let ball = differences(&with_ball, renderer.draw(&frame), 90);
    assert!(ball.len() > 50 && ball.iter().all(|at| holds([34, 162, 47, 175], at)), "{ball:?}");
}

#[test]
fn a_flipper_swings_through_the_callback() {
    for (side, pivot) in Side::BOTH.into_iter().zip([60, 79].map(RecordId)) {
        let raised = after(&[Input::Press(Key::Flipper(side)), Input::Timer]);
        let base = Frame { before: after(&[]).game, progress: 0.0, ..raised };
        let swing = [0.3, 0.6, 1.0].map(|share| case!(near(pivot, 40), |f| f.progress = share));
        assert_shown(&base, swing.into());
    }
}

fn cards(words: &str, count: usize) -> [Overlay; 5] {
    let text = || words.to_owned();
    let row = ScoreRow { name: text(), score: i32::MIN, crazy: true };
    let bodies = [
        Body::Text(vec![text(); count]),
        Body::Help { keys: vec![(text(), text()); count], notes: vec![text(); count] },
        Body::Menu { items: vec![(text(), text()); count], selected: usize::MAX },
        Body::NameEntry { prompt: text(), name: text(), selected: true },
        Body::Scores { rows: vec![row; count], highlighted: vec![1], note: Some(text()) },
    ];
    let button = FooterButton { button: Button::Enter, label: text() };
    bodies.map(|body| Overlay { title: text(), body, footer: vec![button.clone(); 2] })
}

#[test]
fn any_text_stays_inside_its_card() {
    let mut renderer = Renderer::new(1.0);
    let mut draw = |card| renderer.draw(&Frame { overlay: Some(card), ..attract() }).clone();
    let short = draw(cards("", 0)[0].clone());
    for words in ["W".repeat(900), "Ägy wort ".repeat(400), "\0\n月\u{202e}\t".repeat(200)] {
        for card in cards(&words, 40) {
            // The card's own colours are darker than this, apart from its edge.
            let marks = differences(&short, &draw(card), 110);
            assert!(marks.len() > 500);
            let in_margin = |at| !holds([108, 0, 532, 460], at) && holds([101, 0, 539, 460], at);
            let in_margin_rows = marks.iter().filter(|at| in_margin(at)).map(|&(_, y)| y);
            let rows: std::collections::BTreeSet<_> = in_margin_rows.collect();
            assert!(rows.len() <= 8, "more than the edges cross the margin: {rows:?}");
            assert!(marks.iter().all(|at| holds([84, 6, 556, 454], at)));
        }
    }
}

#[test]
fn the_crazy_tag_has_a_column_of_its_own() {
    let mut renderer = Renderer::new(1.0);
    let mut draw = |name: &str, score, crazy| {
        let rows = vec![ScoreRow { name: name.into(), score, crazy }];
        let body = Body::Scores { rows, highlighted: Vec::new(), note: None };
        let overlay = Some(Overlay { title: String::new(), body, footer: Vec::new() });
        renderer.draw(&Frame { overlay, ..attract() }).clone()
    };
    let (plain, tagged) = (draw("", 0, false), draw("", 0, true));
    let tag = differences(&plain, &tagged, 0);
    let words = differences(&plain, &draw(&"W".repeat(16), i32::MIN, false), 0);
    assert!(words.iter().map(|at| at.0).max() < tag.iter().map(|at| at.0).min());
    let colours = tag.iter().filter_map(|&(x, y)| tagged.pixel(x as u32, y as u32));
    assert!(colours.filter(|colour| colour.red() > 200 && colour.green() < 70).count() > 200);
}

#[test]
fn a_picture_does_not_depend_on_those_before_it() {
    let (mut machine, mut player) = (Machine::new(Rules::Modern, 3, 3), Autoplayer::new(3, 2));
    let mut renderer = Renderer::new(0.77);
    for step in 0..1300 {
        let before = machine.view();
        let action = if step == 600 { Action::Crazy } else { machine.ask(&mut player) };
        machine.apply(action, &mut Vec::new()).unwrap();
        let frame = Frame {
            before,
            progress: 0.4,
            language: if step % 500 < 290 { Language::English } else { Language::German },
            status: (step % 70 < 30).then(|| step.to_string()),
            overlay: (step % 290 > 280).then(|| cards("Moon", 2)[step / 3 % 5].clone()),
            ..Frame::still(&machine)
        };
        let cached = renderer.draw(&frame);
        if step % 97 == 0 || step == 289 {
            assert!(cached == Renderer::new(0.77).draw(&frame), "step {step}");
            assert!(cached.pixels().iter().all(|pixel| pixel.is_opaque()), "step {step}");
        }
    }
}

#[test]
fn the_scale_is_clamped_and_sets_the_size() {
    for (scale, size) in [(0.0, (160, 115)), (f32::NAN, (640, 460)), (1.234, (790, 568))] {
        let picture = Renderer::new(scale).draw(&after(&[])).clone();
        assert_eq!((picture.width(), picture.height()), size);
        assert!(picture.pixels().iter().all(|pixel| pixel.is_opaque()));
    }
}

#[test]
fn a_larger_picture_is_the_same_picture() {
    let frame = after(&[]);
    let small = Renderer::new(1.0).draw(&frame).clone();
    let (large, mut shrunk) = (Renderer::new(2.0).draw(&frame).clone(), small.clone());
    for (at, byte) in shrunk.data_mut().iter_mut().enumerate() {
        let corner = at / 2560 * 2 * 5120 + at % 2560 / 4 * 8 + at % 4;
        let four = [0, 4, 5120, 5124].map(|offset| u16::from(large.data()[corner + offset]));
        *byte = (four.iter().sum::<u16>() / 4) as u8;
    }
    let apart = differences(&small, &shrunk, 60).len();
    assert!(apart < 100, "{apart} pixels differ");
}

#[test]
fn the_font_has_ascii_and_european_letters() {
    assert!("ĄĆĘŁŃŚŹŻąćęłńśźż ČĎĚŇŘŠŤŮŽčďěňřšťůž ŐŰőű ĞİŞğış ĂȘȚășț Đđ".chars().all(can_show));
    let letters = ('ª'..='ÿ').filter(|letter| letter.is_alphabetic());
    assert!((' '..='~').chain(letters).all(can_show));
    assert!(!['\0', '\n', '\u{7f}', '×', 'Ω', '月'].into_iter().any(can_show));
}
