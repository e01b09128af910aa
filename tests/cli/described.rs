//! A trace that describes itself, read after its target has been edited.

use std::sync::Arc;

use parity16::engine::emulator::Emulator;
use parity16::engine::{Before, Engine, Request};
use parity16::spec::Target;
use parity16::trace::{RecordedCase, Role, TraceReader, save_described};

use crate::mini::Mini;
use crate::project::assert_has;

/// `f(high, low, self)`: adds the long `high:low` to the one at 0x10, increments the word at 0x14,
/// stores the clock at `self+2`, beeps with `low`, and gives the long in DX:AX. The clock is at 0x31,
/// and the beep at 0x32.
const CODE: &str = "55 89e5 8b460a 01061000 8b460c 11061200 ff061400 e81900 c45e06 26894702 \
                    ff760a e80d00 a11000 8b161200 5d ca0800 90 c3 c20200";
const TARGET: &str = "objects = { self.size = 8, node.size = 4 }
fields.low = 'i16@dgroup:10'
fields.high = 'i16@dgroup:12'
fields.table = 'i16[3]@dgroup:14'
fields.text = 'bytes[4]@dgroup:1a'
fields.idle = 'u16@dgroup:1e'
fields.time = 'u16@self+2'
fields.next = 'far@self+4'
entries.f.args = ['a: i16', 'b: i16', 'self: far = self']
entries.f.result = 'i16@ax, i16@dx'
functions.'seg1:31' = { args = [], result = 'u16', recorded = 'clock' }
functions.'seg1:32' = { args = ['pitch: i16'], event = 'beep' }";
const SCRIPT: &str = "case,step,entry,low,high,table[0],table[2],text,next,answers
a,0,,-2,1,128,16384,0x02686900,node+4,
a,1,f 0 -1,,,,,,,clock 65535
a,2,f 1 3,,,,,,,clock 7
b,0,,,,,,,,
b,1,f -1 -1,,,,,,,clock 9
";
const TRACE: &str = "traces/t.csv";

fn open(mini: &Mini) -> Arc<Target> {
    Arc::new(Target::open(&mini.project.path("parity.toml")).unwrap())
}

/// Records `script` as a trace that describes itself.
pub fn described_with(code: &str, declarations: &str, script: &str) -> Mini {
    let mini = Mini::new(code, declarations);
    mini.project.write("s.csv", script);
    let (target, mut cases) = (open(&mini), Vec::new());
    let mut emulator = Emulator::new(&target).unwrap();
    let start = emulator.start_state().clone();
    let mut reader =
        TraceReader::open(&mini.project.path("s.csv"), Role::Script, &target, &start).unwrap();
    while let Some(row) = reader.next_row().unwrap() {
        let Some(call) = row.call else {
            cases.push(RecordedCase {
                name: row.case.to_string(),
                start: row.state,
                steps: Vec::new(),
            });
            continue;
        };
        let before = if row.step == 1 { Before::Reset(&row.state) } else { Before::Nothing };
        let step = emulator.step(Request { before, call: &call }).unwrap().clone();
        cases.last_mut().unwrap().steps.push((call, step));
    }
    mini.project.write(TRACE, "");
    save_described(&mini.project.path(TRACE), &target, "emulator", "", cases).unwrap();
    mini
}

fn described() -> Mini {
    described_with(CODE, TARGET, SCRIPT)
}

/// Each pair is a text of the target and what takes its place.
fn edit(mini: &Mini, changes: &[(&str, &str)]) {
    mini.declare(TARGET);
    let mut text = mini.project.read("parity.toml");
    for (from, to) in changes {
        assert_has(&text, from);
        text = text.replace(from, to);
    }
    mini.project.write("parity.toml", text);
}

/// Step 1 of the first case, as the reader gives it.
fn first_step(mini: &Mini) -> String {
    let target = open(mini);
    let start = Emulator::new(&target).unwrap().start_state().clone();
    let mut reader =
        TraceReader::open(&mini.project.path(TRACE), Role::Recording, &target, &start).unwrap();
    reader.next_row().unwrap();
    let row = reader.next_row().unwrap().unwrap();
    let (call, fields) = (row.call.unwrap(), target.layout.fields().iter());
    let values: Vec<_> = fields.map(|it| format!("{}={}", it.name, row.state.get(it))).collect();
    let (result, event, answer) = (row.outcome.unwrap(), &row.events.unwrap()[0], &call.answers[0]);
    format!("{} -> {result} | {event} | {answer} | {} ", target.call_text(&call), values.join(" "))
}

const LOW: &str = "fields.low = 'i16@dgroup:10'\n";
const HIGH: &str = "fields.high = 'i16@dgroup:12'\n";
const TABLE: &str = "fields.table = 'i16[3]@dgroup:14'\n";
const TEXT: &str = "fields.text = 'bytes[4]@dgroup:1a'\n";

#[test]
fn the_description_is_comments_above_an_ordinary_trace() {
    let mini = described();
    mini.project.run("record s.csv --on emulator -o plain.csv", 0);
    let trace = mini.project.read(TRACE);
    let (description, rest): (Vec<_>, Vec<_>) = trace.lines().partition(|it| it.starts_with("#:"));
    assert_eq!(rest, mini.project.read("plain.csv").lines().collect::<Vec<_>>());
    let expected = [
        "#: description 1 | columns 7",
        "#: object self 0x8",
        "#: object node 0x4",
        "#: field low i16@dgroup:0010",
        "#: field high i16@dgroup:0012",
        "#: field table i16[3]@dgroup:0014",
        "#: field text bytes[4]@dgroup:001a",
        "#: field idle u16@dgroup:001e",
        "#: field time u16@self+0x0002",
        "#: field next far@self+0x0004",
        "#: entry f | at 1000:0000 | arg a: i16 | arg b: i16 | arg self: far = self | result i16@ax | result i16@dx",
        "#: answer clock | function 1000:0031 | result u16@ax",
        "#: event beep | function 1000:0032 | arg pitch: i16",
    ];
    assert_eq!(description, expected);
    assert!(!mini.project.run("replay", 0).contains("carried over"));
}

#[test]
fn values_follow_their_bytes() {
    let mini = described();
    let pair = "structs.pair = { size = 4, fields = { a = 'u16@0', b = 'u8[2]@2' } }\nfields.p = 'pair@dgroup:10'\n";
    let edits: &[(&[_], &str)] = &[
        (&[("fields.low", "fields.sum")], " sum=-3 high=2 "),
        (
            &[
                ("fields.low", "fields.t"),
                ("fields.high", "fields.low"),
                ("fields.t ", "fields.high "),
            ],
            " high=-3 low=2 ",
        ),
        (&[("i16@dgroup:10", "u16@dgroup:10")], " low=65533 "),
        (&[(HIGH, ""), ("i16@dgroup:10", "i32@dgroup:10")], " low=196605 "),
        (&[("i16[3]", "real48")], " table=1.5 "),
        (
            &[("i16[3]", "u8[3][2]")],
            " table[0][0]=129 table[0][1]=0 table[1][0]=0 table[1][1]=0 table[2][0]=0 table[2][1]=64 ",
        ),
        (
            &[(TABLE, "fields.u = 'i16@dgroup:14'\nfields.v = 'i16[2]@dgroup:16'\n")],
            " u=129 v[0]=0 v[1]=16384 ",
        ),
        (
            &[(LOW, ""), (HIGH, ""), ("i16[3]@dgroup:14", "i16[5]@dgroup:10")],
            " table[0]=-3 table[1]=2 table[2]=129 ",
        ),
        (&[(HIGH, ""), (LOW, pair)], " p.a=65533 p.b[0]=2 p.b[1]=0 "),
        (&[("bytes[4]", "string[3]")], " text=\"hi\" "),
        (&[("bytes[4]", "cstring[4]")], " text=\"\\x02hi\" "),
        (&[("u16@dgroup:1e", "u32@dgroup:1e")], " idle=0 "),
        (&[("self", "game"), ("node", "card")], " next=card+0x0004 "),
        (
            &[
                ("self", "t_"),
                ("node", "self"),
                ("t_", "node"),
                ("node.size = 8, self.size = 4", "self.size = 4, node.size = 8"),
            ],
            " next=self+0x0004 ",
        ),
        (
            &[("entries.f", "entries.add"), ("beep", "sound"), ("clock", "ticks")],
            "add 0 -1 -> -3 2 | sound -1 | ticks 65535 |",
        ),
        (
            &[("'a: i16', 'b: i16'", "'amount: i32'"), ("i16@ax, i16@dx", "i32")],
            "f 65535 -> 196605 |",
        ),
        (
            &[("pitch: i16", "note: u16"), ("result = 'u16'", "result = 'i16'")],
            "| beep 65535 | clock -1 |",
        ),
        (&[("self: far = self", "self: far")], "f 0 -1 self ->"),
        (&[("pitch", "_pitch")], "| beep |"),
    ];
    for (changes, expected) in edits {
        edit(&mini, changes);
        assert_has(&first_step(&mini), expected);
        let said = mini.project.run("replay", 0);
        assert_has(&said, "carried over by their bytes");
        assert!(!said.contains("not compared:"), "{said}");
    }
}

#[test]
fn a_wrong_cell_diverges_after_an_edit_too() {
    let mini = described();
    edit(&mini, &[(HIGH, ""), ("low = 'i16", "sum = 'i32"), ("fields.time", "fields.when")]);
    let trace = mini.project.read(TRACE);
    let digest = trace.trim_end().rsplit_once(',').unwrap().1;
    for (from, to, part) in [
        ("f 0 -1,-3,2,", "f 0 -1,-3,3,", "sum"),
        ("a,0,,-2,1,128,16384", "a,0,,-2,1,128,16385", "step 0"),
        ("-3 2,", "-3 1,", "result"),
        ("beep 3", "beep 4", "beep 4"),
        (digest, "0x0123456789abcdef", "digest"),
    ] {
        assert_has(&trace, from);
        assert_has(&mini.project.replay(&trace.replace(from, to), 1), part);
    }
}

#[test]
fn no_stated_byte_is_dropped_unless_the_target_says_so() {
    let mini = described();
    let edits: &[(&[_], i32, &str)] = &[
        (&[(TEXT, "")], 2, "add to [fields]: text = \"bytes[4]@dgroup:001a\""),
        (&[("i16[3]", "i16[2]")], 2, "table_as_recorded = \"i16[3]@dgroup:0014\""),
        (&[("i16@dgroup:12", "u8@dgroup:12")], 2, "no longer names in full"),
        (&[(TEXT, "scratch.'u8[4]@dgroup:1a' = 'a buffer'\n")], 0, "`text`: it is scratch now"),
        (&[(TEXT, "scratch.'u8[3]@dgroup:1a' = 'a buffer'\n")], 2, "`text`"),
        (&[(TEXT, "constants.'u8[4]@dgroup:1a' = 'a text'\n")], 2, "does not have its start value"),
        (
            &[("bytes[4]@dgroup:1a'", "bytes[3]@dgroup:1a'\nconstants.'u8@dgroup:1d' = 'its end'")],
            0,
            "carried over",
        ),
        (&[("fields.idle = 'u16@dgroup:1e'", "")], 0, "`idle`: it is no field any more"),
        (&[(TEXT, "columns.text = ''\n")], 0, "text"),
        (
            &[("bytes[4]@dgroup:1a'", "string[1]@dgroup:1a'\nfields.rest = 'u16@dgroup:1c'")],
            2,
            "too long for a string[1]",
        ),
        (&[("next = 'far", "next = 'u32")], 2, "keep it a `far`"),
        (&[("bytes[4]", "far")], 2, "does not say what a `far` points to"),
        (&[(", node.size = 4", "")], 2, "it points into `node`"),
        (&[("i16@ax, i16@dx", "i16")], 2, "result = \"i16@ax, i16@dx\""),
        (&[("'a: i16'", "'a: i16 = 0'")], 2, "`a` is 1 here, but the target now fixes it to 0"),
        (&[("'a: i16'", "'c: i16@cx', 'a: i16'")], 2, "does not state all bytes of `c`"),
        (&[("pitch: i16", "pitch: u8")], 2, "args = [\"pitch: i16\"]"),
        (&[("event = 'beep'", "stub = true")], 2, "[functions.\"1000:0032\"]\nevent = \"beep\""),
        (&[("result = 'u16'", "result = 'u32'")], 2, "the answer `clock` has changed"),
        (&[("f.at = 'seg1:0'", "f.at = 'seg1:1'")], 2, "at = \"1000:0000\""),
    ];
    for (changes, status, part) in edits {
        edit(&mini, changes);
        let said = mini.project.run("replay", *status);
        let lines: Vec<_> = said.lines().map(str::trim).collect();
        assert_has(&lines.join("\n"), part);
    }
}

/// `inc word [0x10]; inc word [0x12]`
const COUNT: &str = "ff061000 ff061200 cb";
const COUNTED: &str = "fields.at_10 = 'i16@dgroup:10'\nscratch.'i16@dgroup:12' = 'unknown'";
const STEPS: &str = "case,step,entry,at_10\na,0,,-2\na,1,f,\na,2,f,\n";

#[test]
fn every_command_reads_it_and_the_emulator_supplies_an_added_field() {
    let mini = described_with(COUNT, COUNTED, STEPS);
    mini.declare("fields.x = 'u16@dgroup:10'\nfields.y = 'u16@dgroup:12'");
    mini.port(&["x", "y"], "x=$((x + 1)); y=$((y + 1))");
    mini.assert_all(0, "");
    assert_has(
        &mini.project.run("replay --format json", 0).replace([' ', '\n'], ""),
        "\"not_compared\":[\"y\"]",
    );
    assert_has(&mini.project.run("inspect traces/t.csv --when x==65535", 0), "step 1");
    mini.project.run("record traces/t.csv --on emulator -o again.csv", 0);
    mini.project.run("record traces/t.csv --on emulator -o again.csv", 0);
    let again = mini.project.read("again.csv");
    assert_has(&again, "#: field y u16@dgroup:0012\n");
    assert_has(&again, "\na,1,f,65535,1,");
    for action in ["x=$((x + 2)); y=$((y + 1))", "x=$((x + 1)); y=0"] {
        mini.port(&["x", "y"], action);
        mini.assert_all(1, "");
    }
}

#[test]
fn diff_reads_both_traces_with_the_target() {
    let mini = described();
    edit(
        &mini,
        &[("low = 'i16", "low = 'u16"), ("entries.f", "entries.add"), ("i16[3]", "real48")],
    );
    mini.project.run("record traces/t.csv --on emulator -o new.csv", 0);
    let new = mini.project.read("new.csv");
    let plain: String =
        new.lines().filter(|it| !it.starts_with("#:")).flat_map(|it| [it, "\n"]).collect();
    for (text, status, part) in [
        (new.clone(), 0, "both are read with parity.toml"),
        (plain, 0, "both are read with parity.toml"),
        (new.replace(",65533,", ",65532,"), 1, "65532"),
        (new.replace("add 1 3", "add 1 4"), 1, "add 1 4"),
        (new.replace("clock 9", "clock 8"), 1, "clock 8"),
        (new.replace("beep 3", "beep 4"), 1, "beep 4"),
        (new.replace("\nb,", "\nc,"), 1, "the rows part here"),
    ] {
        mini.project.write("b.csv", text);
        assert_has(&mini.project.run("diff traces/t.csv b.csv", status), part);
    }
    edit(&mini, &[("fields.time", "fields.more = 'u16@self'\nfields.time")]);
    mini.project.run("record traces/t.csv --on emulator -o more.csv", 0);
    assert_has(
        &mini.project.run("diff traces/t.csv more.csv", 2),
        "states fields that the other does not",
    );
    std::fs::rename(mini.project.path("parity.toml"), mini.project.path("other.toml")).unwrap();
    assert_has(&mini.project.run("diff traces/t.csv new.csv", 2), "give --target");
    mini.project.run("diff traces/t.csv new.csv --target other.toml", 0);
    mini.project.run("diff traces/t.csv traces/t.csv", 0);
}

#[test]
fn a_field_without_a_column_is_carried_from_its_start_value() {
    let start = "start.calls = ['f']\nentries.g = { at = 'seg1:4' }\n";
    let fields = "fields.a = 'i16@dgroup:10'\nfields.b = 'i16@dgroup:12'";
    let mini = described_with(COUNT, &format!("{start}{fields}"), "step,entry\n0,\n1,g\n");
    mini.declare(&format!("{start}fields.both = 'i32@dgroup:10'"));
    mini.project.run("replay", 0);
    assert_has(&mini.project.run("inspect traces/t.csv --when both==131073", 0), "step 1");
}

#[test]
fn what_is_added_to_an_argument_by_reference_is_zero() {
    // les bx, [message]; mov ax, es:[bx]; add ax, es:[bx+4]
    let code = "55 89e5 c45e06 268b07 26034704 5d ca0400";
    let entry =
        |kind| format!("entries.f.result = 'i16'\nentries.f.args = ['const message: {kind}']\n");
    let before = entry("message") + "structs.message = { size = 6, fields.id = 'i16@4' }";
    let mini = described_with(code, &before, "step,entry\n0,\n1,f -7\n");
    mini.declare(&entry("u16[3]"));
    mini.project.run("replay", 0);
    mini.project.run("record traces/t.csv --on emulator -o again.csv", 0);
    assert_has(&mini.project.read("again.csv"), "\"f 0,0,65529\",-7,");
    mini.declare(&entry("u16[2]"));
    assert_has(&mini.project.run("replay", 2), "states bytes of `message.id`");
}

#[test]
fn locals_and_registers_are_carried_too() {
    // inc word [bp-2]; inc dx; inc ax; retf
    let entry = |fields| format!("entries.f.until = ['seg1:5']\nentries.f.fields = {{ {fields} }}");
    let before = entry("i = 'i16@bp-2', a = 'i16@ax', d = 'i16@dx'");
    let mini = described_with("ff46fe 42 40 cb", &before, "step,entry,i,a,d\n0,,-3,1,2\n1,f,,,\n");
    mini.declare(&entry("count = 'u16@bp-2', long = 'i32@dx:ax'"));
    mini.project.run("replay", 0);
    assert_has(&mini.project.run("inspect traces/t.csv --when long==196610", 0), "step 1");
    mini.declare(&entry("long = 'i32@dx:ax'"));
    assert_has(&mini.project.run("replay", 2), "add to the `fields` of `f`: i = \"i16@bp-2\"");
}

#[test]
fn it_survives_a_spreadsheet_and_a_renamed_column() {
    let mini = described();
    edit(&mini, &[("low = 'i16", "sum = 'i16"), ("i16[3]", "real48")]);
    let trace = mini.project.read(TRACE);
    let width = trace.lines().last().unwrap().split(',').count();
    let saved = |separator: &str, quote: &str| -> String {
        let row = |line: &str| {
            let cells = line.split(',').chain(std::iter::repeat("")).take(width);
            let quoted = |it: &str| {
                if it.contains(separator) {
                    format!("\"{it}\"")
                } else {
                    format!("{quote}{it}{quote}")
                }
            };
            cells.map(quoted).collect::<Vec<_>>().join(separator) + "\r\n"
        };
        trace.lines().map(row).collect()
    };
    for text in
        [saved(",", ""), saved(";", ""), saved("\t", "\""), trace.replace("entry,low", "entry,sum")]
    {
        assert_has(&mini.project.replay(&text, 0), "carried over");
    }
    for (from, to, part) in [
        ("#: field high i16@dgroup:0012\n", "", "were changed or lost"),
        ("description 1", "description 2", "descriptions of version 1"),
        ("| arg pitch", "| ark pitch", "t.csv:14: the trace's description is damaged"),
        ("entry,low", "entry,table", "has nothing that `table` can be"),
        ("entry,low", "entry,other", "columns for 7 fields and has 6, and `other`"),
    ] {
        assert_has(&mini.project.replay(&trace.replace(from, to), 2), part);
    }
}

#[test]
fn a_description_may_be_longer_than_a_title() {
    let fields = |name: &str| -> String {
        (0..3000).map(|it| format!("fields.{name}_{it} = 'u8@o+{it}'\n")).collect()
    };
    let target = |name| format!("{COUNTED}\nobjects.o.size = 3000\n{}", fields(name));
    let mini = described_with(COUNT, &target("a_long_name"), STEPS);
    assert!(mini.project.read(TRACE).len() > 100_000);
    mini.declare(&target("other"));
    assert_has(&mini.project.run("replay", 0), "carried over");
}
