//! The aligner on made-up logs.

use borland::{Bp7, Dialect, Random, RandomFormula, Real, Real48, Tpw, long, real};

use super::Kind::{self, *};
use super::align::align;
use super::values::{self, Changed};
use crate::engine::port::{Logged, Number};
use crate::spec::{Event, Value};

/// The original's index, the port's, and the kinds.
type Found = Option<(Option<usize>, Option<usize>, Vec<Kind>)>;

fn log(lines: &str) -> Vec<Logged> {
    lines.split(';').map(|line| Logged::parse(line).unwrap()).collect()
}

fn field(name: &str, before: i32, expected: i32, got: i32) -> Changed {
    let [before, expected, got] = [before, expected, got].map(Number::Whole);
    Changed { name: name.into(), before: Some(before), expected, got }
}

/// With one field that was 1000 and now differs.
fn found(original: &str, port: &str, expected: i32, got: i32) -> Found {
    let split = align(&log(original), &log(port), &[field("x", 1000, expected, got)], Some(7))?;
    Some((split.original, split.port, split.hint.iter().map(|it| it.kind).collect()))
}

const SUM: &str = "mul 2 3 -> 6; mul 5 7 -> 35; add 6 35 -> 41; round 41 -> 41";

#[test]
fn harmless_differences_are_no_parting() {
    for (original, port) in [
        (SUM, "mul 5 7 -> 35; mul 2 3 -> 6; add 6 35 -> 41; round 41 -> 41"),
        (SUM, "mul 3 2 -> 6; mul 7 5 -> 35; add 35 6 -> 41; round 41 -> 41"),
        (SUM, "mul 2 3 -> 6; mul -5 7 -> -35; sub 6 -35 -> 41; round 41 -> 41"),
        (SUM, "float 5 -> 5; mul 5 7 -> 35; add 6 35 -> 41; round 41 -> 41"),
        (&format!("longmul 9 9 -> 81; longdiv 9 2 -> 4 1; {SUM}"), SUM),
        (SUM, &format!("sqr 9 -> 81; cmp 81 100 -> -1; {SUM}; {SUM}")),
        ("sqr 9 -> 81; round 81 -> 81", "mul 9 9 -> 81; round 81 -> 81"),
        ("div 13 4 -> 3.25; round 3.25 -> 3", "div 12.5 4 -> 3.125; round 3.125 -> 3"),
    ] {
        assert_eq!(found(original, port, 500, 600), None, "{port}");
    }
}

#[test]
fn the_ancestor_of_the_field_is_preferred_to_an_earlier_difference() {
    let port = "div 9 2 -> 4.5; trunc 4.5 -> 4; mul 5 7 -> 35; mul 2 3 -> 6; sub 6 35 -> -29; round -29 -> -29";
    assert_eq!(found(SUM, port, 1041, 971), Some((Some(2), Some(4), vec![Sign])));
}

#[test]
fn descent_is_followed_through_plain_integer_arithmetic() {
    let original = "round 2.5 -> 3; mul 103 2 -> 206; round 206 -> 206";
    let port = "trunc 2.5 -> 2; mul 102 2 -> 204; round 204 -> 204";
    assert_eq!(found(original, port, 206, 204), Some((Some(0), Some(0), vec![Rounding])));
}

#[test]
fn swapped_components_are_found_though_both_sides_have_those_products() {
    let cross = "mul 2 7 -> 14; mul 5 3 -> 15; sub 15 14 -> 1";
    let port = format!("mul 2 7 -> 14; mul 5 3 -> 15; add 14 15 -> 29; round 29 -> 29; {cross}");
    assert_eq!(
        found(&format!("{SUM}; {cross}"), &port, 41, 29),
        Some((Some(0), Some(0), vec![Swapped]))
    );
}

#[test]
fn a_mistake_that_repeats_another_formula_is_followed_back() {
    let other = "mul 5 3 -> 15; div 15 2 -> 7.5; round 7.5 -> 8";
    let original =
        format!("mul 5 7 -> 35; div 35 2 -> 17.5; round 17.5 -> 18; {other}; mul 18 11 -> 198");
    let port = format!("{other}; {other}; mul 8 11 -> 88");
    assert_eq!(found(&original, &port, 198, 88), Some((Some(0), Some(0), vec![])));
}

/// The place of the port's operation, and whether it is said to be the wrong line.
fn blamed(original: &str, port: &str, expected: i32, got: i32) -> (String, bool) {
    let port = log(port);
    let split = align(&log(original), &port, &[field("x", 1000, expected, got)], None).unwrap();
    (port[split.port.unwrap()].places.concat(), split.is_located)
}

#[test]
fn a_line_that_only_uses_a_wrong_value_is_not_blamed() {
    let original = "mul 5 7 -> 35; round 35 -> 35; mul 3 7 -> 21; round 21 -> 21; mul 35 11 -> 385";
    let port = |twin: &str| {
        format!(
            "mul 3 7 -> 21 @ wrong; round 21 -> 21 @ wrong; mul 3 7 -> 21 @ {twin}; \
             round 21 -> 21 @ {twin}; mul 21 11 -> 231 @ user; cmp 5 0 -> 1"
        )
    };
    assert_eq!(blamed(original, &port("wrong"), 385, 231), ("wrong".into(), true));
    // Only their order tells two lines apart that compute the same.
    assert_eq!(blamed(original, &port("right"), 385, 231), ("wrong".into(), false));
}

#[test]
fn a_value_from_code_that_no_log_shows_blames_no_line() {
    for (port, got, is_located) in [
        ("mul 9 2 -> 18 @ a", 18, false),
        ("mul -8 2 -> -16 @ a", -16, false),
        ("add 8 2 -> 10 @ a", 10, true),
    ] {
        assert_eq!(blamed("mul 8 2 -> 16", port, 16, got).1, is_located, "{port}");
    }
}

#[test]
fn a_missing_term_is_placed_only_where_the_original_uses_it() {
    assert!(blamed(SUM, "mul 5 7 -> 35 @ a; round 35 -> 35 @ a", 41, 35).1);
    assert!(!blamed(SUM, "mul 5 5 -> 25 @ a; round 25 -> 25 @ a", 41, 25).1);
}

#[test]
fn single_operations_are_given_their_kind() {
    for (original, port, expected, got, kinds) in [
        ("div 8 2 -> 4", "div 2 8 -> 0.25", 4, 9, vec![]),
        ("sub 8 2 -> 6", "sub 2 8 -> -6", 6, -6, vec![Swapped]),
        ("mul 8 2 -> 16", "mul -8 2 -> -16", 16, -16, vec![Sign]),
        ("mul 70000 2 -> 140000", "mul 4464 2 -> 8928", 140_000, 8928, vec![Wrap16]),
        ("mul 8 2 -> 16", "mul 9 2 -> 18", 16, 18, vec![]),
    ] {
        assert_eq!(found(original, port, expected, got).unwrap().2, kinds, "{port}");
    }
}

#[test]
fn a_missing_term_is_named() {
    let port = "mul 5 7 -> 35; round 35 -> 35";
    assert_eq!(found(SUM, port, 41, 35), Some((Some(0), Some(1), vec![LeftOut])));
}

#[test]
fn the_wrong_result_of_a_division_points_at_that_division() {
    let original = "longdiv 75 32 -> 2 11; longdiv 11 2 -> 5 1";
    let port = "longdiv 75 32 -> 2 11; longdiv 2 2 -> 1 0";
    assert_eq!(found(original, port, 5, 1), Some((Some(0), Some(0), vec![QuotientForRemainder])));
    assert_eq!(
        found(original, original, 5, 1),
        Some((Some(1), Some(1), vec![RemainderForQuotient]))
    );
}

#[test]
fn a_dialect_is_named_only_if_it_gives_the_result() {
    const FACTOR: Real48 = Real48::from_bytes([0x81, 0xff, 0x35, 0x71, 0x9c, 0x22]);
    fn product<D: Dialect>() -> Real48 {
        let factor: Real<D> = FACTOR.to_dialect();
        (factor * 65535).value().unwrap().to_dialect()
    }
    let kinds = |got: Real48| {
        let [original, port] =
            [product::<Bp7>(), got].map(|it| log(&format!("mul {FACTOR} 65535 -> {it}")));
        let (expected, got) = (original[0].results[0], port[0].results[0]);
        let changed = Changed { name: "x".into(), before: None, expected, got };
        align(&original, &port, &[changed], None)
            .unwrap()
            .hint
            .iter()
            .map(|it| it.kind)
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds(product::<Tpw>()), [Kind::Dialect]);
    assert_eq!(kinds(real!(12.5)), []);
}

#[test]
fn draws_are_ordered_and_counted() {
    let two = "random_int 9 -> 1 @ a; random_int 9 -> 5 @ a";
    let three = "random_int 9 -> 1 @ b; random_int 9 -> 5 @ a; random_int 9 -> 2 @ a";
    assert_eq!(found(two, three, 5, 2), Some((None, Some(0), vec![DrawTooMany])));
    assert_eq!(found(three, two, 2, 5), Some((Some(0), None, vec![DrawTooFew])));
    let (one, other) = ("random_int 9 -> 0", "random_int 4 -> 0");
    assert_eq!(
        found(&format!("{one};{other}"), &format!("{other};{one}"), 5, 2),
        Some((Some(0), Some(0), vec![]))
    );
}

/// One draw of `rand` at each letter.
fn rands(places: &str) -> String {
    let draws = places.chars().zip(0..).map(|(place, value)| format!("rand -> {value} @ {place}"));
    draws.collect::<Vec<_>>().join(";")
}

#[test]
fn draws_without_a_range_are_told_apart_by_their_turns() {
    let blamed = |original, port| found(&rands(original), &rands(port), 5, 2).unwrap();
    assert_eq!(blamed("ABAB", "epqpq"), (None, Some(0), vec![DrawTooMany]));
    assert_eq!(blamed("CABAB", "pqpq"), (Some(0), None, vec![DrawTooFew]));
    // The loop runs once more, so the line that draws only once is not to blame.
    assert_eq!(blamed("ABBB", "pqqqq"), (None, Some(4), vec![DrawTooMany]));
    // After the extra draw, the loop tries again more often or less.
    assert_eq!(blamed("ABAB", "epqpqpq"), (None, Some(0), vec![DrawTooMany]));
    assert_eq!(blamed("ABABABAB", "epqpq"), (None, Some(0), vec![DrawTooMany]));
}

#[test]
fn a_surplus_that_fits_several_lines_names_them_all() {
    for port in ["epqepq", "epqepqepq"] {
        let split = align(&log(&rands("ABAB")), &log(&rands(port)), &[], None).unwrap();
        assert!(split.hint.unwrap().evidence.ends_with("fits any one of e, p, q"), "{port}");
    }
}

#[test]
fn srand_is_blamed_only_if_it_matters() {
    let original = "srand 1 ->; rand -> 41";
    assert_eq!(found(original, "rand -> 41", 5, 2), None);
    assert_eq!(found(original, "rand -> 9", 5, 2), Some((Some(0), None, vec![])));
    assert_eq!(found(original, "srand 2 ->; rand -> 45", 5, 2), Some((Some(0), Some(0), vec![])));
}

#[test]
fn the_reals_random_is_told_from_the_x87s() {
    let original = format!("random_x87 -> {}", Random::new(7).x87());
    let port = format!("random_real -> {}", Random::new(7).real());
    assert_eq!(found(&original, &port, 1, 2), Some((Some(0), Some(0), vec![Kind::Dialect])));
}

#[test]
fn a_random_formula_is_recognised_from_the_seed() {
    let [original, port] = [RandomFormula::Bp7, RandomFormula::Tp5]
        .map(|it| format!("random_int 52 -> {}", Random::with_formula(7, it).below(52)));
    assert_eq!(found(&original, &port, 1, 2), Some((Some(0), Some(0), vec![Kind::Dialect])));
}

#[test]
fn fields_and_events_need_no_log() {
    let kind = |changed: &[Changed]| values::of_values(changed).map(|it| it.kind);
    assert_eq!(kind(&[field("x", 0, 3, 4), field("y", 0, 4, 3)]), Some(Swapped));
    assert_eq!(kind(&[field("x", 10, 13, 7)]), Some(Sign));
    assert_eq!(kind(&[field("x", 0, 40_000, -25_536)]), Some(Wrap16));
    assert_eq!(kind(&[field("x", 0, 3, 4)]), None);
    assert_eq!(values::of_seeds(0, 1, None).map(|it| it.kind), Some(DrawTooMany));
    assert_eq!(values::of_seeds(1, 0, None).map(|it| it.kind), Some(DrawTooFew));
    assert_eq!(values::of_seeds(0, 0x1234_5678, None), None);
    let sounds = |numbers: [i64; 2]| {
        numbers.map(|it| Event { name: "sound".into(), args: vec![Value::Int(it)] })
    };
    assert_eq!(
        values::of_events(&sounds([1, 2]), &sounds([2, 1])).map(|it| it.kind),
        Some(EventOrder)
    );
    assert_eq!(values::of_events(&sounds([1, 2]), &sounds([2, 3])), None);
}

#[test]
fn the_borland_types_log_their_caller_and_only_when_asked() {
    let work = || (2 * Real48::ONE + 7).sqrt().round().and_then(|it| long::div_rem(it, 2));
    let line = line!() - 1;
    borland::log::start();
    assert_eq!(work(), Ok((1, 1)));
    let entries: Vec<_> = borland::log::finish()
        .iter()
        .map(|it| (it.name, it.place.file(), it.place.line()))
        .collect();
    assert_eq!(entries, ["mul", "add", "sqrt", "round", "longdiv"].map(|it| (it, file!(), line)));
    assert_eq!(work(), Ok((1, 1)));
    assert!(borland::log::finish().is_empty());
}

#[test]
fn a_malformed_op_line_is_refused() {
    for line in ["mul 1 2", "mull 1 2 -> 2", "mul 1 -> 2", "longdiv 1 2 -> 0", "random_int -1 -> 0"]
    {
        assert!(Logged::parse(line).is_err(), "{line}");
    }
}
