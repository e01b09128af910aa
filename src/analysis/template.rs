//! A first target for a program: valid as it is, with what was found filled in and the rest shown
//! in comments.

use std::fmt::{self, Display, Formatter};

use crate::analysis::runtime::{Routine, Runtime};
use crate::engine::operation::Operation;
use crate::image::{Program, catalog};
use crate::os::win16::Windows;
use crate::support::escape::quoted;

/// Paths are relative to the target's folder.
pub struct Template<'a> {
    pub program: &'a Program,
    pub runtime: &'a Runtime,
    pub file: String,
    pub symbols: Vec<String>,
    /// The DLLs beside the program that it imports from.
    pub libraries: Vec<String>,
}

impl Display for Template<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (file, sha256) = (quoted(&self.file), &self.program.sha256);
        let symbols = list(&self.symbols);
        writeln!(
            f,
            "# A parity16 target: where a program keeps its state, and how it is called.
# Addresses are Ghidra's (1018:087c), dgroup:11ea, Name+0x10, or [dgroup:0120]+8 to follow a pointer.
version = 1

[program]
file = {file}
sha256 = \"{sha256}\"
# Linker MAP files and Ghidra symbol CSVs.
symbols = {symbols}

# The start state is the file as loaded, or a snapshot from `parity16 snapshot`, and then these calls.
[start]
# calls = [\"initialize\"]
# snapshot = \"start.snapshot\"
# files = [\"LEVELS.DAT\"]"
        )?;
        if !self.libraries.is_empty() {
            writeln!(f, "libraries = {}", list(&self.libraries))?;
        }
        self.write_state(f)?;
        self.write_entries(f)?;
        self.write_imports(f)
    }
}

fn list(paths: &[String]) -> String {
    format!("[{}]", paths.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", "))
}

impl Template<'_> {
    fn write_state(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "\n[runtime]")?;
        if let Some(dialect) = self.runtime.dialect {
            writeln!(f, "# Its Real arithmetic is of the dialect {}.", dialect.name())?;
        }
        if let Some(formula) = self.runtime.random_formula_name() {
            writeln!(f, "# Its Random(n) has the formula {formula}.")?;
        }
        if !self.runtime.is_pascals() {
            writeln!(f, "# No Borland Pascal runtime was found.")?;
        }
        if let Some(seed) = self.runtime.seed {
            writeln!(f, "seed = \"seed\"\ngenerator = \"{}\"", seed.generator.name())?;
        }
        writeln!(
            f,
            "{}
# What is compared after each step. `parity16 replay` names the writes that these do not cover.
# Types: i8 u8 i16 u16 i32 u32 bool real48 f32 f64 f80 comp far bytes[n] string[n] cstring[n], and T[n].
[fields]
# scores = \"i32[4]@dgroup:0100\"",
            self.runtime.toml()
        )?;
        self.runtime.seed.map_or(Ok(()), |seed| writeln!(f, "seed = \"u32@{}\"", seed.at))
    }

    fn write_entries(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "
# What a trace can call. Try a function first with `parity16 disasm` and `parity16 call`.
[entries]
# update = {{ at = \"1000:0000\", args = [\"turn: i16\", \"self: far = 0\"], result = \"bool\" }}"
        )?;
        let mut routines: Vec<&Routine> = self.runtime.routines.iter().collect();
        // A comparison leaves flags that no port could be asked to match.
        routines.retain(|routine| routine.operation != Operation::Compare);
        // The draws of a second generator would change a seed that is no field.
        routines.retain(|routine| routine.seed.is_none() || routine.seed == self.runtime.seed);
        routines.dedup_by_key(|routine| routine.operation);
        if !routines.is_empty() {
            writeln!(f, "# The runtime's routines. Delete those that your port need not offer.")?;
        }
        routines.iter().try_for_each(|Routine { operation, at, .. }| {
            let args: Vec<_> = operation.operands().iter().map(ToString::to_string).collect();
            let results: Vec<_> = operation.results().iter().map(ToString::to_string).collect();
            let last = match operation {
                Operation::Srand => "convention = \"c\"".to_owned(),
                _ => format!("result = {:?}", results.join(", ")),
            };
            writeln!(f, "{} = {{ at = \"{at}\", args = {args:?}, {last} }}", operation.name())
        })
    }

    fn write_imports(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "
# The emulator has no answer for these imports. If an entry calls one, say what it `returns`, and
# give it an `event` name if its calls are to be compared.
[imports]"
        )?;
        let is_loaded = |module: &str| {
            let stem = |path: &String| Some(std::path::Path::new(path).file_stem()?.to_owned());
            self.libraries.iter().filter_map(stem).any(|stem| stem.eq_ignore_ascii_case(module))
        };
        for import in self.program.file.imports() {
            let function = catalog::find(&import);
            let is_constant = function.is_some_and(|it| it.is_constant);
            if is_constant || Windows::serves(&import) || is_loaded(&import.module) {
                continue;
            }
            let body = match function.and_then(|it| it.prototype.as_ref()) {
                Some(prototype) if prototype.result.is_some() => "{ returns = 0 }",
                Some(_) => "{}",
                None => "{ args = [] }",
            };
            writeln!(f, "# {} = {body}", quoted(&catalog::display(&import)))?;
        }
        Ok(())
    }
}
