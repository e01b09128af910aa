//! `parity16 inspect --when` and `--save`. Conditions here have no spaces, which `run` splits at.

use crate::project::{Project, assert_has, assert_snapshot, with_cell};

/// `x` counts from -2 to 1, stands still for four steps, and goes on to 3.
fn project() -> Project {
    let project = Project::new();
    let entries = [["tick"; 3].as_slice(), &["share 5"; 4], &["tick"; 2]].concat();
    let rows: String =
        entries.iter().zip(1..).map(|(it, step)| format!("c,{step},{it},,\n")).collect();
    project.write("s.csv", format!("case,step,entry,x,speed\nc,0,,-2,0.4\n{rows}"));
    project.run("record s.csv --on emulator -o t.csv", 0);
    project
}

fn when(project: &Project, condition: &str, status: i32) -> String {
    project.run(&format!("inspect t.csv --when={}", condition.replace(' ', "\t")), status)
}

#[test]
fn conditions_find_their_first_step() {
    let project = project();
    for (condition, step) in [
        ("x = 0", 2),
        ("X >= 1 AND NOT entry(tick)", 4),
        ("not changed(x) for 3 steps", 6),
        ("x > prev(x) && prev(x) == prev(prev(x)) && step > 1", 8),
        ("abs(x) * 2 + 1 == 3", 1),
        ("-x == 1 and speed == 0.4", 1),
        ("x & 0x3 == 3 and x > 0", 9),
        ("called(beep -1)", 1),
        ("share.parts == 5", 4),
        ("count(x > 0, prev(x) > 0) == 2", 4),
        ("called(beep 2) or x % 7 == 6", 8),
    ] {
        assert_has(&when(&project, condition, 0), &format!("in case `c` at step {step},"));
    }
}

#[test]
fn the_changes_that_led_there_are_listed() {
    let report = when(&project(), "not changed(x) for 4", 0);
    assert_snapshot("when", report.split("\n\n").nth(1).unwrap());
}

#[test]
fn a_condition_that_cannot_be_answered_says_why() {
    let project = project();
    for (condition, cause) in [
        ("not changed(x) for 5", "never holds"),
        ("sped > 1", "did you mean `speed`?"),
        ("0 < x < 2", "join two comparisons"),
        ("(x > 1", "a `)` is missing"),
        ("x >", "it ends too early"),
        ("x 1", "`1` is not expected"),
        ("name == 1", "only changed(name)"),
        (&"(".repeat(5000), "longer than the limit"),
    ] {
        assert_has(&when(&project, condition, 2), cause);
    }
    project.write("t.csv", "case,step,entry,x\nc,0,,1\nc,1,tick,2\n");
    assert_has(&when(&project, "limit == 100 and step > 0", 2), "does not say what `limit` is");
}

#[test]
fn a_saved_step_keeps_its_divergence_and_is_no_capture() {
    let project = project();
    project.write("t.csv", with_cell(&project.read("t.csv"), 6, "calls", "beep 9"));
    project.run("inspect t.csv --save cut.csv", 1);
    let cut = project.read("cut.csv");
    assert_eq!(cut.lines().count(), 4, "{cut}");
    assert_has(&cut, "engine excerpt-of-emulator;");
    assert_has(&project.run("replay cut.csv", 1), "beep 9");
    assert_has(&project.run("inspect t.csv --save ./t.csv", 2), "would replace t.csv");
}

#[test]
fn a_saved_step_keeps_a_divergence_that_only_its_digest_shows() {
    let project = project();
    project.write("t.csv", with_cell(&project.read("t.csv"), 6, "digest", "0x0123456789abcdef"));
    project.run("inspect t.csv --save cut.csv", 1);
    assert_has(&project.run("replay cut.csv", 1), "0x0123456789abcdef");
}

#[test]
fn a_saved_step_says_what_the_emulator_has_added() {
    let project = project();
    project.write("t.csv", "step,entry,x\n0,,1\n1,tick,2\n");
    project.run("inspect t.csv --step 1 --save cut.csv", 0);
    assert_has(&project.run("replay cut.csv", 0), "excerpt-of-unknown-completed-by-emulator");
}

#[test]
fn a_saved_step_keeps_the_earlier_ones_that_it_needs() {
    let project = project();
    let target = project.read("parity.toml").replace("x = \"i16@dgroup:0010\"\n", "");
    let target =
        target + "[scratch]\n'i16@dgroup:0010' = 'It does hold state, which a cut must keep.'";
    project.write("parity.toml", target);
    project.write("s.csv", "case,step,entry\nc,0,\nc,1,share 1\nc,2,tick\nc,3,tick\n");
    project.run("record s.csv --on emulator -o t.csv", 0);
    assert_has(&project.run("inspect t.csv --step 3 --save cut.csv", 0), "saved 2 steps");
    project.run("replay cut.csv", 0);
}
