//! Calls a program's Borland routines in the emulator, and checks them against the recorded vectors.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parity16::Value;
use parity16::analysis::runtime::{Routine, Runtime};
use parity16::engine::emulator::Emulator;
use parity16::engine::operation::Operation::RandomX87;
use parity16::engine::operation::Slot;
use parity16::engine::{Before, Engine, Request};
use parity16::image::Program;
use parity16::spec::{Outcome, Target};

pub struct Routines<'a> {
    pub program: &'a Program,
    pub runtime: &'a Runtime,
    /// The result column: `bp7` or `tpw`.
    pub dialect: &'a str,
}

impl Routines<'_> {
    /// Panics at the first difference. Gives the number of vectors checked, and of errors among them.
    pub fn check(&self) -> (usize, usize) {
        let (mut checked, mut errors) = (0, 0);
        // No vectors were recorded on an x87.
        for routine in self.runtime.routines.iter().filter(|it| it.operation != RandomX87) {
            let target = Arc::new(self.target(routine));
            let mut emulator = Emulator::new(&target).unwrap();
            let (root, operation) =
                (Path::new(env!("CARGO_MANIFEST_DIR")), routine.operation.name());
            let file = root.join(format!("golden/borland/{operation}.csv"));
            for row in csv::Reader::from_path(file).unwrap().deserialize() {
                let row = row.unwrap();
                let got = call(&target, &mut emulator, operation, &row);
                assert_eq!(got, self.expected(operation, &row), "{operation} of {row:?}");
                checked += 1;
                errors += usize::from(got.starts_with('E'));
            }
        }
        (checked, errors)
    }

    fn target(&self, routine: &Routine) -> Target {
        let texts = |slots: &[Slot]| slots.iter().map(Slot::to_string).collect::<Vec<_>>();
        let (Program { path, sha256, .. }, operation) = (self.program, routine.operation);
        let (args, result) = (texts(operation.operands()), texts(operation.results()).join(", "));
        let seed = self.runtime.seed.map(|it| format!("fields.seed = 'u32@{}'", it.at));
        let text = format!(
            "version = 1\nprogram = {{ file = {path:?}, sha256 = {sha256:?} }}\n{}\n\
             entries.{} = {{ at = '{}', args = {args:?}, result = {result:?} }}\n[runtime]\n{}",
            seed.unwrap_or_default(),
            operation.name(),
            routine.at,
            self.runtime.toml(),
        );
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
    let (mut state, seed) = (emulator.start_state().clone(), || &target.layout.fields()[0]);
    if let Some(value) = row.get("seed") {
        state.set(seed(), &Value::Int(value.parse().unwrap())).unwrap();
    }
    let request =
        Request { before: Before::Reset(&state), call: &target.parse_call(&text).unwrap() };
    let step = emulator.step(request).unwrap();
    let Outcome::Returned(values) = &step.outcome else { return step.outcome.to_string() };
    let drawn = row.contains_key("seed").then(|| step.state.get(seed()));
    let cells = values.iter().chain(&drawn).map(|value| match (operation, value) {
        ("cmp", Value::Int(flags)) if flags & 0x40 != 0 => "eq".into(),
        ("cmp", Value::Int(flags)) => if flags & 1 != 0 { "lt" } else { "gt" }.into(),
        (_, Value::Real48(real)) => hex::encode(real.to_bytes()),
        _ => value.to_string(),
    });
    cells.collect::<Vec<String>>().join(" ")
}
