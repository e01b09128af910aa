//! Targets: where a program keeps its state, and how its entry points are called.
//!
//! A loaded target is consistent: its program has the pinned hash, every address is in one of the
//! program's segments, and no two fields share a name.

mod answers;
mod calls;
pub mod condition;
mod data_files;
mod description;
mod entry;
mod error_handler;
mod exempt;
mod exit;
mod generator;
mod known_divergence;
mod layout;
mod left_out;
mod legal;
mod load;
mod load_code;
mod load_drawing;
mod load_import;
mod load_intercept;
mod load_reading;
mod objects;
mod place;
mod pointees;
mod program_folder;
mod ranges;
mod read_options;
mod scalar;
mod scene;
mod schema;
mod signature;
mod signature_limits;
mod source;
mod spelling;
mod start;
mod start_values;
mod step;
mod types;
mod value;

use std::path::PathBuf;

pub use answers::{ANSWERS_COLUMN, AnswerCursor, Asked, OutOfAnswers};
pub use data_files::{DataFiles, ListedFile, PROGRAM_FOLDER};
pub use description::UsedNames;
pub(crate) use entry::EventMeter;
pub use entry::{Answers, Call, Callee, Entry, Event, Exit, FragmentArguments, Intercept};
pub use error_handler::ErrorHandler;
pub use exempt::Exempt;
pub use generator::Generator;
pub use known_divergence::Mark;
pub use layout::{Field, Layout, State, Variable};
pub use left_out::LeftOut;
pub use legal::LegalCondition;
pub use place::{Place, parse_field};
pub use pointees::{Pointee, Pointees};
pub use ranges::{Bounds, Ranges, path_pattern};
pub use read_options::{DecimalMark, ReadOptions};
pub(crate) use read_options::{flags_to_ignore, same_name};
pub use scalar::Scalar;
pub use scene::{Backdrop, Scene};
pub use signature::{Output, OutputPlace, Parameter, Passing, Signature};
pub use spelling::{parse_integer, split_unquoted};
pub use start::{COLD_START, SNAPSHOT_START, StopAt};
pub use start_values::{Refused, StartValues, ValueTexts};
pub use step::{Outcome, Step};
pub use types::{Struct, Structs, Type};
pub use value::{Extended, Pointer, Value};
pub(crate) use value::{address_in, addresses_in, beyond_f64, x87_float};

use crate::image::Program;

/// The columns of a trace that are not fields.
pub const RESERVED_COLUMNS: [&str; 6] = ["case", "step", "entry", "result", "calls", "digest"];

const DEFAULT_BUDGET: u64 = 20_000_000;

#[derive(Clone, Debug)]
pub struct Target {
    /// The target file, or the program if there is none.
    pub path: PathBuf,
    pub program: Program,
    /// The name of a built-in port.
    pub port: Option<String>,
    /// The basic blocks that one call may run in the emulator.
    pub budget: u64,
    pub structs: Structs,
    pub layout: Layout,
    /// Memory that is written but holds no state.
    pub scratch: Exempt,
    /// Memory that is read but always has its start value.
    pub constants: Exempt,
    pub ranges: Ranges,
    pub entries: Vec<Entry>,
    pub intercepts: Vec<Intercept>,
    /// These calls run after a cold load, to reach the start state.
    pub start_calls: Vec<Call>,
    /// Where the program is stopped under Wine before calls are forced.
    pub stop_at: Option<StopAt>,
    /// The start state, in place of a cold load. The file need not exist yet.
    pub snapshot: Option<PathBuf>,
    pub(crate) loaded_snapshot: start::LoadedSnapshot,
    /// The start state, if the program is absent.
    pub(crate) kept_start: Option<start_values::KeptStart>,
    /// The program's own DLLs.
    pub libraries: Vec<PathBuf>,
    /// The data files that the program may read.
    pub files: DataFiles,
    pub error_handlers: Vec<ErrorHandler>,
    pub reading: ReadOptions,
    pub scene: Scene,
    pub left_out: Vec<LeftOut>,
    /// The known divergences.
    pub marks: Vec<Mark>,
}

impl Target {
    /// The target's own file and those that it names, but for the snapshot, which parity16 makes.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let lists = [&self.program.symbol_files, &self.libraries].into_iter().flatten();
        // A listed folder may also hold what parity16 writes.
        let files = self.files.iter().filter(|it| it.is_named).map(|it| &it.path);
        [&self.path, &self.program.path].into_iter().chain(lists).chain(files)
    }

    /// The files that are needed to run the target.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources().chain(&self.snapshot)
    }

    /// A target that knows nothing about its program yet.
    pub fn bare(program: Program) -> Self {
        Self {
            path: program.path.clone(),
            program,
            port: None,
            budget: DEFAULT_BUDGET,
            structs: Structs::default(),
            layout: Layout::default(),
            scratch: Exempt::default(),
            constants: Exempt::default(),
            ranges: Ranges::default(),
            entries: Vec::new(),
            intercepts: Vec::new(),
            start_calls: Vec::new(),
            stop_at: None,
            snapshot: None,
            loaded_snapshot: start::LoadedSnapshot::default(),
            kept_start: None,
            libraries: Vec::new(),
            files: DataFiles::default(),
            error_handlers: Vec::new(),
            reading: ReadOptions::default(),
            scene: Scene::default(),
            left_out: Vec::new(),
            marks: Vec::new(),
        }
    }
}
