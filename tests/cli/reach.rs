//! `hunt` keeps to what can happen, says how far each finding is from real play, and is not used up
//! by runaways.

use serde_json::{Value, json};

use crate::mini::Mini;
use crate::project::assert_has;

/// Records the rows of a script, and makes them pass for a trace that was learned from a run.
fn play(mini: &Mini, header: &str, rows: &str) {
    script(mini, header, rows);
    let trace = mini.project.read("traces/t.csv");
    let learned = trace.replace("engine emulator", "engine emulator-replaying-run-of-wine-8.0");
    mini.project.write("traces/t.csv", learned);
}

fn script(mini: &Mini, header: &str, rows: &str) {
    mini.project.write("s.csv", format!("case,step,entry,{header}\n{rows}"));
    mini.project.run("record s.csv --on emulator -o traces/t.csv", 0);
}

/// One case of these calls, in a target whose script has one column.
fn calls(calls: impl IntoIterator<Item = String>) -> String {
    let rows = calls.into_iter().zip(1..).map(|(call, step)| format!("a,{step},{call},\n"));
    "a,0,,0\n".to_owned() + &rows.collect::<String>()
}

#[track_caller]
fn hunt(mini: &Mini, arguments: &str, status: i32) -> Value {
    serde_json::from_str(&mini.judge(&format!("hunt --format json {arguments}"), status)).unwrap()
}

/// `action` is Python, which has the fields in the list `v`.
fn python_port(mini: &Mini, names: &str, action: &str) {
    let text = format!(
        "import sys
names = '{names}'.split()
v = [0] * len(names)
for words in map(str.split, sys.stdin):
    if words[0] == 'parity16': print('parity16 1', flush=True)
    if words[0] == 'begin': print(*('has ' + it for it in names), 'ready', sep='\\n', flush=True)
    if words[0] == 'set': v[int(words[1])] = int(words[2])
    if words[0] == 'call':
        {action}
        print(*(f'set {{n}} {{it}}' for n, it in enumerate(v)), 'done', sep='\\n', flush=True)"
    );
    mini.project.write("port.py", text);
    mini.project.write("port.sh", "exec python3 port.py");
}

#[test]
fn a_finding_shrinks_towards_its_real_state_and_stays_in_range() {
    // mov ax, [played+6]; mov [out], ax; retf
    let mini = Mini::new(
        "a11600 a31800 cb",
        "fields = { played = 'i16[4]@dgroup:10', out = 'i16@dgroup:18' }
        ranges = { 'played[*]' = [1, 52] }",
    );
    let names = "played[0] played[1] played[2] played[3] out";
    let legal = "assert all(1 <= it <= 52 for it in v[:4])";
    python_port(&mini, names, &format!("{legal}; v[4] = v[3]"));
    // The program starts with zeros, which no case may have.
    hunt(&mini, "--cases 500", 0);
    python_port(&mini, names, &format!("{legal}; v[4] = min(v[3], 40)"));
    let cards = |cards: [&str; 4]| json!({ "played[0]": cards[0], "played[1]": cards[1], "played[2]": cards[2], "played[3]": cards[3] });
    let cold = hunt(&mini, "--cases 500", 1);
    assert_eq!(cold["findings"][0]["injected"], cards(["1", "1", "1", "50"]));
    assert_eq!(cold["findings"].as_array().map(Vec::len), Some(1));

    play(&mini, "played[0],played[1],played[2],played[3]", "a,0,,15,29,20,38\na,1,f,,,,\n");
    let finding = &hunt(&mini, "--cases 500", 1)["findings"][0];
    assert_eq!(finding["injected"], cards(["15", "29", "20", "41"]));
    let change = json!([{ "name": "played[3]", "from": "38", "to": "41", "by": 3.0 }]);
    assert_eq!((&finding["reachable"], &finding["changed"]), (&json!(false), &change));
    let text = mini.judge("hunt --cases 500", 1);
    assert_has(&text, "the nearest real state is at traces/t.csv, case `a`, step 1");
    assert_has(&text, "changed played[3] from 38 to 41 (+3)");
    assert_has(&text, "diverged: 1 finding, none shown to be reachable");
}

#[test]
fn real_play_runs_outside_the_ranges_and_a_script_does_not() {
    let mini = Mini::new("cb", "fields.x = 'u16@dgroup:10'\nranges.x = [0, 9]");
    mini.port(&["x"], "[ $x -gt 9 ] && x=0");
    script(&mini, "x", "a,0,,20\na,1,f,\n");
    hunt(&mini, "--cases 200", 0);
    std::fs::remove_file(mini.project.path("traces/t.csv")).unwrap();
    play(&mini, "x", "a,0,,20\na,1,f,\n");
    let finding = &hunt(&mini, "--cases 200", 1)["findings"][0];
    assert_eq!((&finding["reachable"], &finding["count"]), (&json!(true), &json!(1)));
}

#[test]
fn another_seed_is_reachable_and_replaces_a_changed_field() {
    // inc word [seed]; mov ax, [seed]; add ax, [x]; and ax, 63; mov [out], ax; retf
    let mini = Mini::new(
        "ff061400 a11400 03061000 83e03f a31200 cb",
        "fields = { x = 'u16@dgroup:10', out = 'u16@dgroup:12', seed = 'u32@dgroup:14' }
        runtime.seed = 'seed'",
    );
    let step = "v[2] = v[2] & ~65535 | v[2] + 1 & 65535; v[1] = (v[2] + v[0]) % 64";
    python_port(&mini, "x out seed", &format!("{step} % 63"));
    play(&mini, "x,seed", "a,0,,7,100\na,1,f,,\nb,0,,7,200\nb,1,f,,\n");
    let first = &hunt(&mini, "--cases 2000 --first", 1)["findings"][0];
    assert_eq!(
        (&first["reachable"], &first["varied"]),
        (&json!(true), &json!(["the random seed"]))
    );
    assert_eq!((&first["injected"]["x"], &first["assumed"]), (&json!("7"), &json!([])));

    // The script's step differs before any seed is tried.
    mini.project.write("traces/u.csv", "case,step,entry,x\na,0,,62\na,1,f,\n");
    let report = hunt(&mini, "--cases 2000 --out both", 1);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!(finding["reachable"], true);
    assert_eq!(mini.project.path("both").read_dir().unwrap().count(), 1);
}

#[test]
fn an_argument_is_free_only_if_nothing_foretells_it() {
    // g: inc word [x]; retf
    let declarations = "fields.x = 'u16@dgroup:10'
        entries.g = { at = 'seg1:0', args = ['n: u16@bx'] }";
    let finding = |arguments: [u8; 12]| {
        let mini = Mini::new("ff061000 cb", declarations);
        play(&mini, "x", &calls(arguments.map(|it| format!("g {it}"))));
        mini.port(&["x"], "x=$((x + 1 + (x == 4 && value == 3)))");
        hunt(&mini, "--cases 3000 --entry g --first", 1)["findings"][0].take()
    };
    let key = finding([1, 3, 3, 2, 1, 1, 2, 2, 3, 1, 2, 1]);
    assert_eq!((&key["reachable"], &key["changed"]), (&json!(true), &json!([])));
    assert_has(&key["assumed"].to_string(), "`g.n` comes from outside");
    let seat = finding([1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3]);
    assert_eq!((&seat["reachable"], &seat["changed"][0]["by"]), (&json!(false), &json!(1.0)));
}

#[test]
fn an_entry_is_called_only_on_states_that_it_can_meet() {
    // f: mov word [phase], 1; retf; g: mov word [phase], 2; retf
    let mini = Mini::new(
        "c70610000100 cb c70610000200 cb",
        "fields = { x = 'u16@dgroup:10', tag = 'u16@dgroup:12' }\nentries.g.at = 'seg1:7'",
    );
    play(&mini, "x", "a,0,,5\na,1,f,\nb,0,,6\nb,1,g,\n");
    // Real play never makes two calls in a row.
    mini.port(&["x", "tag"], "x=$count; [ $name = g ] && x=$((count + 1))");
    hunt(&mini, "--cases 2000", 0);
    hunt(&mini, "--cases 2000 --no-traces", 1);
}

#[test]
fn calls_that_follow_freely_in_real_play_reach_further() {
    let mini = Mini::new("ff061000 cb", "fields.x = 'u16@dgroup:10'");
    play(&mini, "x", &calls((0..10).map(|_| "f".to_owned())));
    mini.port(&["x"], "x=$((x + 1 + (x == 14)))");
    let finding = &hunt(&mini, "--cases 2000 --first", 1)["findings"][0];
    assert_eq!((&finding["reachable"], &finding["steps"]), (&json!(true), &json!(6)));
    assert_has(&finding["assumed"].to_string(), "`f` can always follow `f`");
}

#[test]
fn garbage_is_no_blind_spot_on_a_state_that_is_unlike_real_play() {
    // cmp word [x], 9; jne end; mov bx, sp; mov ax, ss:[bx-8]; mov [x], ax; end: retf
    let mini = Mini::new(
        "833e100009 7509 89e3 368b47f8 a31000 cb",
        "fields.x = 'u16@dgroup:10'\nranges.x = [0, 30]",
    );
    mini.port(&["x"], ":");
    play(&mini, "x", "a,0,,1\na,1,f,\nb,0,,8\nb,1,f,\n");
    assert_has(
        &mini.judge("hunt --cases 600", 0),
        "uninitialised memory, on a state that is unlike",
    );
    mini.project.write("traces/u.csv", mini.project.read("traces/t.csv"));
    std::fs::remove_file(mini.project.path("traces/t.csv")).unwrap();
    play(&mini, "x", "a,0,,10\na,1,f,\n");
    assert_has(&mini.judge("hunt --cases 600", 2), "blind spot");
}

/// cmp word [x], 9; ja $; cmp word [x], 7; jne end; mov ecx, 300000; loopd $; inc word [x]; end: retf
const LOOPS: &str = "833e100009 77fe 833e100007 750d 66b9e0930400 67e2fd ff061000 cb";

#[test]
fn runaways_are_stopped_early_and_a_long_call_is_still_compared() {
    let mini = Mini::new(LOOPS, "fields.x = 'u16@dgroup:10'\nranges.x = [0, 10]");
    mini.port(&["x"], "x=$((x + (x == 7)))");
    let tally = &hunt(&mini, "--cases 600", 0)["entries"][0];
    let [stopped, faults] = ["stopped", "faults"].map(|it| tally[it].as_u64().unwrap());
    assert!(stopped > 10 && faults - stopped <= 3, "{tally}");
    mini.port(&["x"], ":");
    assert_eq!(hunt(&mini, "--cases 600", 1)["findings"][0]["injected"], json!({ "x": "7" }));
    let [one, three] = [1, 3].map(|it| hunt(&mini, &format!("--cases 600 --threads {it}"), 1));
    assert_eq!(one["entries"], three["entries"]);
}

#[test]
fn a_hunt_of_seconds_ends_whatever_the_budget() {
    let mini = Mini::new(LOOPS, "fields.x = 'u16@dgroup:10'\nranges.x = [0, 10]");
    let target = mini.project.read("parity.toml");
    // One call with this budget would take days.
    mini.project.write("parity.toml", target.replace("file =", "budget = 100000000000000, file ="));
    mini.port(&["x"], "x=$((x + (x == 7)))");
    assert_has(&mini.judge("hunt --seconds 8 --threads 1", 0), "stopped for running far longer");
}
