//! What goes into a step: the inputs that `inspect` shows, and those that the target lacks.

use serde_json::{Value, json};

use crate::mini::{Mini, X};
use crate::ne_writer::NeWriter;
use crate::project::assert_has;

/// `x += [0x12]`
const ADDS: &str = "a11200 01061000 cb";
/// In the real program, the word at 0x12 was 7.
const WATCHED: &str = "case,step,entry,x\na,0,,5\na,1,f,12\n";
const LINE: &str = "add to [fields]: at_0012 = \"i16@dgroup:0012\"";

fn inspected(mini: &Mini, call: &str) -> (String, Value) {
    mini.record(&[call]);
    let json = mini.project.run("inspect traces/t.csv --format json", 0);
    let json: Value = serde_json::from_str(&json).unwrap();
    (mini.project.run("inspect traces/t.csv", 0), json["inputs"].clone())
}

#[test]
fn a_field_is_an_input_only_if_it_is_read_before_it_is_written() {
    // y = x; x += y; then the elements 0, 1 and 3 of `list` are read.
    let code = "a11000 a31200 a11200 01061000 a01400 a01500 a01700 cb";
    let fields = "fields.y = 'u16@dgroup:12'\nfields.list = 'u8[6]@dgroup:14'";
    let (text, inputs) = inspected(&Mini::new(code, &format!("{X}{fields}")), "f");
    assert_has(&text, "\nfields read: x = 5; list[0..1] = 0, 0; list[3] = 0\n");
    let names: Vec<_> = inputs["fields"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["x", "list[0]", "list[1]", "list[3]"]);
    assert_eq!(inputs["fields"][0], json!({ "name": "x", "value": "5" }));
}

#[test]
fn arguments_are_named_with_what_they_point_to() {
    let args = "entries.f.args = ['by: i16', 'u16', 'const pair: i16[2]', 'to: far = dgroup:10']";
    let mini = Mini::new("ff061000 ca0c00", &format!("{X}{args}"));
    let (text, inputs) = inspected(&mini, "f -3 9 4,6");
    assert_has(&text, "\narguments: by = -3; #2 = 9; pair[0..1] = 4, 6; to = ");
    assert_has(&text, ":0010 (at x)\n");
    assert_eq!(inputs["arguments"][4]["points_to"], "x");
}

#[test]
fn a_table_gives_way_to_the_other_fields_and_is_whole_in_json() {
    // It reads 600 bytes from 0x20, and adds 1 to x.
    let code = hex::decode("be2000b95802f3acff061000cb").unwrap();
    let data: Vec<_> = (0..0x300_u16).map(|it| it as u8).collect();
    let program = NeWriter::default().code(&code).dgroup(&data, 0x300);
    let mini = Mini::new("cb", "");
    mini.project.write("TABLE.EXE", program.to_bytes());
    let target = format!(
        "version = 1\nprogram = {{ file = 'TABLE.EXE', sha256 = '{}' }}\nentries.f.at = 'seg1:0'\n\
         fields.table = 'u8[600]@dgroup:20'\n{X}",
        program.build().sha256()
    );
    mini.project.write("parity.toml", target);
    let (text, inputs) = inspected(&mini, "f");
    assert_has(&text, "fields read: x = 5\n  and 600 more values in --format json, of table\n");
    assert_eq!(inputs["fields"][599], json!({ "name": "table[599]", "value": "119" }));
}

fn diverged(mini: &Mini, trace: &str) -> [String; 2] {
    mini.project.write("t.csv", trace);
    ["replay t.csv", "inspect t.csv"].map(|it| mini.project.run(it, 1))
}

#[test]
fn a_missing_field_is_named_with_its_read_and_its_line() {
    // The word at 0x14 is read too, and makes no difference.
    let mini = Mini::new(&format!("8b3e1400 {ADDS}"), X);
    for text in diverged(&mini, WATCHED) {
        assert_has(&text, "t.csv:3: case `a`, step 1: a field is probably missing from the target");
        assert_has(&text, "at 1000:0004: mov ax, [0x12]\n      with another value there, the emu");
        assert_has(&text, LINE);
        assert!(!text.contains("dgroup:0014"), "{text}");
    }
    let json = mini.project.run("replay t.csv --format json", 1);
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["traces"][0]["missing_inputs"]["candidates"][0]["evidence"], "reproduces");

    mini.declare(&format!("{X}fields.at_0012 = 'i16@dgroup:0012'"));
    mini.project.replay("case,step,entry,x,at_0012\na,0,,5,7\na,1,f,12,\n", 0);
}

#[test]
fn without_a_value_that_fits_it_is_only_a_possibility() {
    for text in diverged(&Mini::new(ADDS, X), &WATCHED.replace("12", "9000")) {
        assert_has(&text, "a field may be missing");
        assert_has(&text, &format!("another value there changes the step\n      {LINE}"));
    }
}

#[test]
fn scratch_that_is_read_and_a_constant_that_is_none_are_found() {
    for table in ["scratch", "constants"] {
        let mini = Mini::new(ADDS, &format!("{X}{table}.'i16@dgroup:12' = 'A guess.'"));
        for text in diverged(&mini, WATCHED) {
            assert_has(&text, &format!("{LINE}\n      and take it out of [{table}]"));
        }
    }
}

#[test]
fn a_division_by_a_missing_field_is_explained() {
    // x /= [0x12]
    let mini = Mini::new("a11000 31d2 f7361200 a31000 cb", X);
    for text in diverged(&mini, &WATCHED.replace("12", "2")) {
        assert_has(&text, "is probably missing");
    }
}

#[test]
fn a_failure_is_not_put_down_to_a_field_without_proof() {
    // It reads the word at 0x12, and then has an invalid instruction.
    let text = Mini::new("a11200 0f0b", X).project.replay(WATCHED, 2);
    assert!(!text.contains("missing"), "{text}");
}

#[test]
fn no_field_is_suspected_without_a_reason() {
    let constant = format!("{X}constants.'i16@dgroup:12' = 'It is.'");
    let emulated = format!("# parity16 trace 1; engine emulator\n{WATCHED}");
    for (mini, trace) in [
        (Mini::new("ff061000 cb", X), WATCHED),
        (
            Mini::new(
                &format!("c70612000100 {ADDS}"),
                &format!("{X}scratch.'i16@dgroup:12' = 'It is.'"),
            ),
            WATCHED,
        ),
        (Mini::new(ADDS, &constant), &WATCHED.replace("12", "9000")),
        (Mini::new(ADDS, X), &emulated),
    ] {
        diverged(&mini, trace).iter().for_each(|it| assert!(!it.contains("missing"), "{it}"));
    }
}
