//! Calls a program's Borland routines in the emulator, and checks them against the recorded vectors.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use parity16::Value;
use parity16::engine::emulator::Emulator;
use parity16::engine::{Before, Engine, Outcome, Request};
use parity16::target::{Program, Target};

const REAL: &str = "real48@dx:bx:ax";
const TWO_REALS: &[&str] = &[REAL, "real48@di:si:cx"];
const TWO_LONGS: &[&str] = &["i32@dx:ax", "i32@bx:cx"];

/// A vector file's name, with the arguments and the result of its routine.
const SIGNATURES: [(&str, &[&str], &str); 21] = [
    ("add", TWO_REALS, REAL),
    ("sub", TWO_REALS, REAL),
    ("mul", TWO_REALS, REAL),
    ("div", TWO_REALS, REAL),
    ("cmp", TWO_REALS, "u16@flags"),
    ("sqr", &[REAL], REAL),
    ("sqrt", &[REAL], REAL),
    ("int", &[REAL], REAL),
    ("frac", &[REAL], REAL),
    ("sin", &[REAL], REAL),
    ("cos", &[REAL], REAL),
    ("ln", &[REAL], REAL),
    ("exp", &[REAL], REAL),
    ("arctan", &[REAL], REAL),
    ("trunc", &[REAL], "i32"),
    ("round", &[REAL], "i32"),
    ("float", &["i32@dx:ax"], REAL),
    ("longmul", TWO_LONGS, "i32"),
    ("longdiv", TWO_LONGS, "i32, i32@bx:cx"),
    ("random_int", &["u16"], "u16"),
    ("random_real", &[], REAL),
];

pub struct Routines<'a> {
    pub program: &'a Path,
    /// Each vector file's name, with the address of its routine.
    pub addresses: Vec<(&'a str, String)>,
    pub seed: String,
    pub error_handlers: Vec<String>,
    /// The result column: `bp7` or `tpw`.
    pub dialect: &'a str,
}

impl Routines<'_> {
    /// Panics at the first difference, and gives the number of vectors checked.
    pub fn check(&self) -> usize {
        let target = Arc::new(self.target());
        let mut emulator = Emulator::new(&target).unwrap();
        let mut checked = 0;
        for (operation, _) in &self.addresses {
            let root = Path::new(env!("CARGO_MANIFEST_DIR"));
            let file = root.join(format!("golden/borland/{operation}.csv"));
            for row in csv::Reader::from_path(file).unwrap().deserialize() {
                let row = row.unwrap();
                let got = call(&target, &mut emulator, operation, &row);
                assert_eq!(got, self.expected(operation, &row), "{operation} of {row:?}");
                checked += 1;
            }
        }
        checked
    }

    fn target(&self) -> Target {
        let (program, seed, handlers) = (self.program, &self.seed, &self.error_handlers);
        let sha256 = Program::open(program, &[]).unwrap().sha256;
        let mut text = format!(
            "version = 1\nprogram = {{ file = {program:?}, sha256 = {sha256:?} }}\n\
             fields.seed = 'u32@{seed}'\nruntime.error_handlers = {handlers:?}\n"
        );
        for (name, at) in &self.addresses {
            let (_, args, result) = SIGNATURES.iter().find(|(known, ..)| known == name).unwrap();
            writeln!(
                text,
                "entries.{name} = {{ at = {at:?}, args = {args:?}, result = {result:?} }}"
            )
            .unwrap();
        }
        Target::parse(&text, Path::new("routines.toml")).unwrap()
    }

    fn expected(&self, operation: &str, row: &HashMap<String, String>) -> String {
        let dialect = self.dialect;
        let long = if dialect == "bp7" { "bp7_8086" } else { dialect };
        match operation {
            "longmul" => row[long].clone(),
            "longdiv" if row[&format!("{long}_quot")] == "E200" => "E200".into(),
            "longdiv" => {
                format!("{} {}", row[&format!("{long}_quot")], row[&format!("{long}_rem")])
            }
            "random_int" | "random_real" => format!("{} {}", row[dialect], row["next_seed"]),
            _ => row[dialect].clone(),
        }
    }
}

fn call(
    target: &Target,
    emulator: &mut Emulator,
    operation: &str,
    row: &HashMap<String, String>,
) -> String {
    let is_whole = operation.starts_with("long") || ["float", "random_int"].contains(&operation);
    let prefix = if is_whole { "" } else { "0x" };
    let inputs = ["a", "b", "n"].iter().filter_map(|&column| row.get(column));
    let text = inputs.fold(operation.to_owned(), |text, input| format!("{text} {prefix}{input}"));
    let (mut state, seed) = (emulator.start_state().clone(), &target.layout.fields()[0]);
    if let Some(value) = row.get("seed") {
        state.set(seed, &Value::Int(value.parse().unwrap())).unwrap();
    }
    let request =
        Request { before: Before::Reset(&state), call: &target.parse_call(&text).unwrap() };
    let step = emulator.step(request).unwrap();
    let Outcome::Returned(values) = &step.outcome else { return step.outcome.to_string() };
    let drawn = row.contains_key("seed").then(|| step.state.get(seed));
    let cells = values.iter().chain(&drawn).map(|value| match (operation, value) {
        ("cmp", Value::Int(flags)) if flags & 0x40 != 0 => "eq".into(),
        ("cmp", Value::Int(flags)) => if flags & 1 != 0 { "lt" } else { "gt" }.into(),
        (_, Value::Real48(real)) => hex::encode(real.to_bytes()),
        _ => value.to_string(),
    });
    cells.collect::<Vec<String>>().join(" ")
}
