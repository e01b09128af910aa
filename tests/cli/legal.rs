//! A target's conditions, and a port's answer that a state is not legal.

use std::collections::HashSet;
use std::process::Command;

use parity16::spec::{Target, Value};
use serde_json::json;

use crate::mini::{HUNT, Mini, X};
use crate::ne_writer::NeWriter;
use crate::project::assert_has;

/// `f` gives the first card.
fn cards(declarations: &str) -> Mini {
    let code = NeWriter::default().code(&hex::decode("a02000cb").unwrap());
    let declarations = format!(
        "entries.f.args = ['seat: i16@bx']\nentries.f.result = 'u8'\nfields.size = 'i16@dgroup:10'
        fields.hands = 'u8[4][13]@dgroup:20'\n{declarations}"
    );
    Mini::with_data(code, 0x80, &declarations)
}

fn legal(conditions: &[&str]) -> String {
    format!("entries.f.legal = {conditions:?}\n")
}

fn run_json(mini: &Mini, command: &str, status: i32) -> serde_json::Value {
    serde_json::from_str(&mini.judge(&format!("{command} --format json"), status)).unwrap()
}

/// Gives the hunt's report, and the seat, size and cards of each call that the port got.
fn hunt_cards(mini: &Mini, flag: &str, status: i32) -> (String, Vec<Vec<i64>>) {
    mini.project.write("port.py", include_str!("legal_port.py"));
    mini.project.write("parity16_port.py", include_str!("../../python/parity16_port/__init__.py"));
    mini.project.write("seen.txt", "");
    let command = format!("hunt --cases 1000 --threads 1 --port python3\tport.py\t{flag}");
    let report = mini.project.run(&command, status);
    let numbers = |line: &str| line.split(' ').map(|it| it.parse().unwrap()).collect();
    (report, mini.project.read("seen.txt").lines().map(numbers).collect())
}

#[test]
fn conditions_mean_what_they_say() {
    let more = "structs.p = { size = 2, fields = { x = 'u8@0', y = 'u8@1' } }
        fields.pegs = 'p[2]@dgroup:60'\nfields.'odd[1]' = 'u8@dgroup:70'
        fields.'odd[3]' = 'u8@dgroup:71'\nfields.'b[x]' = 'u8@dgroup:72'\n";
    let values = "size=2 hands[0][0]=7 hands[0][1]=20 hands[1][0]=33 hands[1][1]=52 \
        pegs[0].y=7 pegs[1].y=9 odd[1]=4 odd[3]=5 b[x]=6";
    let mini = cards("");
    let text = mini.project.read("parity.toml") + more;
    for (condition, holds) in [
        ("distinct(hands except 0)", true),
        ("distinct(hands)", false),
        ("distinct(hands[0..2][..size])", true),
        ("distinct(hands[0..2][..size + 1])", false),
        ("distinct(hands[1], pegs[*].y except 0)", true),
        ("distinct(hands[0], pegs[*].y except 0)", false),
        ("count(hands[*][*] > 0) == 2 * size and COUNT(Hands[*][0]) == 2", true),
        ("all(count(hands[i] > 0) == size for i in 0..2)", true),
        ("all(count(hands[i] > 0) == size for i in 0..3)", false),
        ("sum(sum(hands[i][j] * i for j in 0..size) for i in 0..4) == 85", true),
        ("hands[seat][size - 1] == 52 and f.seat == 1", true),
        ("min(hands except 0) == 7 and max(hands[0]) == 20", true),
        ("any(floor((hands[seat] - 1) / 13) == 3)", true),
        ("any(floor((hands[0] - 1) / 13) == 3)", false),
        ("all(hands[0] <= hands[1]) and all(hands[2..] == 0) and all(hands[3..1] == 5)", true),
        ("all(hands[0][..1] <= hands[1])", false),
        ("pegs[seat].y == 9 and odd[seat] == 4 and sum(odd) == 9 and b[x] == 6", true),
        // What is outside its array makes nothing true, but the other side of `or` can.
        ("hands[seat + 3][0] != 1", false),
        ("not odd[size] == 1", false),
        ("count(hands[0][..size * 7] == 99) == 0", false),
        ("seat == 1 or hands[seat - 2][0] > 0", true),
        ("all(all(1 for j in 0..1e9) for i in 0..1e9)", false),
        ("entry(f)", true),
    ] {
        let text = text.clone() + &legal(&[condition]);
        let target = Target::parse(&text, &mini.project.path("parity.toml")).unwrap();
        let mut state = target.layout.zeroed();
        for (name, value) in values.split(' ').filter_map(|it| it.split_once('=')) {
            let field = &target.layout.fields()[target.layout.index_of(name).unwrap()];
            state.set(field, &Value::Int(value.parse().unwrap())).unwrap();
        }
        assert_eq!(target.allows(&state, &target.parse_call("f 1").unwrap()), holds, "{condition}");
    }
}

#[test]
fn an_error_in_a_condition_has_its_line() {
    for (line, cause) in [
        (legal(&["distinct(hand)"]), "no field or argument `hand`; did you mean `hands`?"),
        (legal(&["hands[0] > 0"]), "put all(...) or any(...) around it"),
        (legal(&["hands[4][0] > 0"]), "4 is no index of `hands[*][*]`, which has 0 to 3"),
        (legal(&["distinct(hands[0][0..14])"]), "14 is no index"),
        (legal(&["hands[hands[0]][0]"]), "an index has to be one number"),
        (legal(&["size > prev(size)"]), "`prev` asks about a trace"),
        (legal(&["size > 0 for i in 0..2"]), "belongs inside a function"),
        (legal(&["unique(hands)"]), "`unique` is not one of the functions"),
        ("legal = ['seat > 0']".to_owned(), "there is no field `seat`"),
        ("ranges.legal = ['size > 0']".to_owned(), "`legal` belongs under an entry"),
    ] {
        let report = cards(&line).judge(HUNT, 2);
        assert_has(&report, "parity.toml:8:");
        assert_has(&report, cause);
    }
}

#[test]
fn a_hunt_deals_whole_decks_in_many_orders() {
    // The ranges are left out, so that the repair has to find 1 to 52 itself.
    let mini = cards(&legal(&["distinct(hands)", "all(hands >= 1 and hands <= 52)"]));
    let (_, seen) = hunt_cards(&mini, "", 0);
    for call in &seen {
        let mut deck = call[2..].to_vec();
        deck.sort_unstable();
        assert_eq!(deck, (1..=52).collect::<Vec<_>>());
    }
    let decks: HashSet<_> = seen.iter().map(|it| &it[2..]).collect();
    let firsts: HashSet<_> = seen.iter().map(|it| it[2]).collect();
    assert!(decks.len() > 600 && firsts.len() > 40, "{} {}", decks.len(), firsts.len());
}

#[test]
fn a_hunt_deals_hands_of_equal_size() {
    let conditions = legal(&[
        "all(count(hands[i] > 0) == size for i in 0..4)",
        "distinct(hands except 0)",
        "hands[seat - 1][0] > 0",
    ]);
    let (_, seen) = hunt_cards(&cards(&(conditions + "ranges.'hands[*][*]' = [0, 52]")), "", 0);
    for call in &seen {
        let held = |hand: &[i64]| hand.iter().filter(|&&it| it > 0).count() as i64;
        assert!(call[2..].chunks(13).all(|it| held(it) == call[1]), "{call:?}");
        let different: HashSet<_> = call[2..].iter().filter(|&&it| it > 0).collect();
        assert_eq!(different.len() as i64, 4 * call[1], "{call:?}");
        assert!((1..=4).contains(&call[0]) && call[13 * call[0] as usize - 11] > 0, "{call:?}");
    }
    let sizes: HashSet<_> = seen.iter().map(|it| it[1]).collect();
    assert!(seen.len() > 900 && sizes.len() >= 12, "{} {sizes:?}", seen.len());
}

/// `f` adds 1 to `x`, on a way of its own if `x` is 7. The trace calls it on 5 and on 6.
fn counter(declarations: &str) -> Mini {
    let mini = Mini::new("833e100007 7501 90 ff061000 cb", &format!("{X}{declarations}"));
    mini.record(&["f", "f"]);
    mini
}

fn refusing(mini: &Mini, test: &str) {
    let action = format!("if [ {test} ]; then echo illegal too odd; continue; fi; x=$((x + 1))");
    mini.port(&["x"], &action);
}

#[test]
fn a_case_ends_in_front_of_a_call_that_is_not_legal() {
    let mini = counter("legal = ['x >= 5 and x <= 8']");
    mini.port(&["x"], "x=$((x < 5 || x > 8 ? 0 : x + 1))");
    mini.judge(HUNT, 0);
    mini.declare(X);
    mini.judge(HUNT, 1);
}

#[test]
fn a_real_step_that_breaks_a_condition_is_run_and_named() {
    let mini = counter(&legal(&["x != 6"]));
    mini.port(&["x"], "x=$((x == 6 ? 0 : x + 1))");
    let report = mini.judge(HUNT, 1);
    assert_has(&report, "parity.toml:5:20: the condition `x != 6` is wrong");
    assert_has(&report, "before 1 step of the traces, first at traces/t.csv:5");
}

#[test]
fn conditions_that_cannot_hold_give_no_pass() {
    let mini = counter(&legal(&["x > 9", "x < 3"]));
    mini.port(&["x"], "x=$((x + 1))");
    assert_has(&mini.judge(HUNT, 2), "of `f` could not be made legal");
    let report = run_json(&mini, HUNT, 2);
    let unrepaired = report["entries"][0]["unrepaired"].as_u64().unwrap();
    assert!(unrepaired > 150 && report["cases"] == 200 - unrepaired, "{report}");
}

#[test]
fn conditions_change_neither_a_trace_nor_the_start_values() {
    let mini = counter("");
    mini.project.run("start-values", 0);
    let files = || ["traces/t.csv", "parity.start.toml"].map(|it| mini.project.read(it));
    let before = files();
    mini.declare(&format!("{X}legal = ['x > 0']\n{}", legal(&["x < 9"])));
    mini.record(&["f", "f"]);
    mini.project.run("start-values", 0);
    assert_eq!(files(), before);
    std::fs::remove_file(mini.project.path("TINY.EXE")).unwrap();
    mini.port(&["x"], "x=$((x + 1))");
    mini.judge("replay", 0);
}

#[test]
fn a_port_that_calls_a_real_state_not_legal_diverges() {
    let mini = counter("");
    refusing(&mini, "$x = 6");
    for command in ["replay", "replay --on port", "replay --only x", "inspect traces/t.csv", HUNT] {
        let report = mini.judge(command, 1);
        assert_has(&report, "got not legal (too odd)");
        assert_has(&report, "the port calls the state before this step not legal");
    }
    mini.judge("audit", 1);
    let report = run_json(&mini, "replay", 1);
    assert_eq!(report["summary"][0]["differs"][0]["what"], "called not legal");
    assert_has(&mini.judge("record s.csv --on port -o p.csv", 2), "not legal (too odd)");
    assert!(!mini.project.path("p.csv").exists());
}

#[test]
fn a_hunt_counts_what_the_port_calls_not_legal() {
    let mini = counter("ranges.x = [0, 19]");
    refusing(&mini, "$x -gt 17");
    assert_has(&mini.judge(HUNT, 0), "that the port called not legal");
    let report = run_json(&mini, HUNT, 0);
    assert!(report["entries"][0]["not_legal"].as_u64().unwrap() > 0, "{report}");
    assert_eq!(report["findings"], json!([]));
}

#[test]
fn a_port_cannot_pass_by_calling_its_hard_cases_not_legal() {
    let mini = counter("ranges.x = [0, 19]");
    refusing(&mini, "$x = 7");
    assert_has(&mini.judge(HUNT, 2), "edges only in the");
    mini.declare(X);
    refusing(&mini, "$x -lt 5 -o $x -gt 7");
    assert_has(&mini.judge(HUNT, 2), "of `f` not legal; state its conditions");
    let (report, _) = hunt_cards(&cards(""), "refuse", 2);
    assert_has(&report, "f: 0 steps compared");
}

#[test]
fn a_port_in_c_can_call_a_state_not_legal() {
    let mini = counter("");
    let source = r#"#include "parity16_port.h"
        static uint16_t x;
        static int call(const char *entry) { return x++ == 6 ? P16_NOT_LEGAL : P16_RETURNED; }
        int main(void) { P16_UNSIGNED(x, "x"); return p16_serve(NULL, call); }"#;
    mini.project.write("port.c", source);
    let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/crates/borland-c/include");
    let mut compiler = Command::new("cc");
    compiler.args([include, "port.c", "-o", "port"]).current_dir(mini.project.path(""));
    assert!(compiler.status().unwrap().success());
    assert_has(&mini.project.run("replay --port ./port", 1), "expected nothing, got not legal\n");
}
