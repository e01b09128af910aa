//! Finds Borland Pascal's runtime and C's `rand` in a program, by what the routines compute.
//!
//! Likely places are called in the emulator on probe inputs, and the results are compared with the
//! `borland` crate's. Nothing here knows what their code looks like.

mod c_library;
mod candidates;
mod errors;
mod model;
mod random;
mod recognise;
mod sandbox;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use borland::RandomFormula;

pub use self::model::read;
pub use self::random::drawn;
use self::recognise::{Match, Recogniser, only};
use crate::engine::operation::Operation;
use crate::image::{Location, Program, SegmentNumber};
use crate::spec::{ErrorHandler, Generator};

pub const FORMULAS: [(RandomFormula, &str); 3] =
    [(RandomFormula::Bp7, "bp7"), (RandomFormula::Tpw, "tpw"), (RandomFormula::Tp5, "tp5")];

/// What was found. A program without the runtime has the default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runtime {
    /// Routines are sorted by operation. One with several called entries is listed for each.
    pub routines: Vec<Routine>,
    /// The dialect is known only if the routines found tell the dialects apart, and agree.
    pub dialect: Option<RealDialect>,
    /// The formula is known only if the program has a `Random` that tells.
    pub random_formula: Option<RandomFormula>,
    /// Of several seeds, this is the first of those that the program draws from.
    pub seed: Option<Seed>,
    pub error_handlers: Vec<ErrorHandler>,
    /// The routine that each procedure calls first, under `{$S+}`.
    pub stack_check: Option<Location>,
}

/// Pascal's `RandSeed`, or the variable behind `rand`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seed {
    pub at: Location,
    pub generator: Generator,
}

impl Seed {
    fn is_pascals(&self) -> bool {
        self.generator == Generator::Pascal
    }
}

/// A routine's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Routine {
    pub operation: Operation,
    pub at: Location,
    /// Whether the program calls it or exports it. Otherwise it is only linked.
    pub called: bool,
    /// Only those of C can be near.
    pub near: bool,
    pub seed: Option<Seed>,
}

/// Which of the `borland` crate's dialects the Real routines follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealDialect {
    Bp7,
    Tpw,
}

impl RealDialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bp7 => "bp7",
            Self::Tpw => "tpw",
        }
    }
}

/// Fails only if the program cannot be loaded.
pub fn find(program: &Program) -> Result<Runtime> {
    search(program)
        .with_context(|| format!("cannot look for the runtime in {}", program.path.display()))
}

fn search(program: &Program) -> Result<Runtime> {
    let mut candidates = candidates::places(program);
    let of_c: Vec<_> = (candidates.iter())
        .filter_map(|(&at, &called)| c_library::Candidate::at(program, at, called))
        .collect();
    candidates.retain(|&at, _| candidates::can_return_alone(program, at));
    if candidates.is_empty() && of_c.is_empty() && !program.file.header.is_self_loading() {
        return Ok(Runtime::default());
    }
    let mut recogniser = Recogniser::new(program)?;
    let mut found = BTreeMap::new();
    for (&at, &called) in &candidates {
        match recogniser.routine_at(at)? {
            Some(it) => _ = found.insert(at, (it, called)),
            None => recogniser.try_checks(at)?,
        }
    }
    // Routines that nothing calls hide behind another's start, or behind its table of coefficients.
    let beside = |is_wanted: fn(Operation) -> bool| -> BTreeSet<_> {
        found
            .iter()
            .filter(|(_, (it, _))| is_wanted(it.operation))
            .map(|(at, _)| at.segment)
            .collect()
    };
    let (with_routines, with_functions) = (beside(|_| true), beside(|it| it == Operation::Frac));
    let neighbours = candidates.keys().filter(|at| with_routines.contains(&at.segment));
    let hidden: BTreeSet<_> = (neighbours
        .flat_map(|&at| candidates::fallen_into(program, at, found.contains_key(&at))))
    .chain(with_functions.iter().flat_map(|&it| candidates::behind_tables(program, it)))
    .filter(|at| !candidates.contains_key(at))
    .collect();
    for at in hidden {
        if let Some(it) = recogniser.routine_at(at)?
            && found.values().all(|(known, _)| known.operation != it.operation)
        {
            found.insert(at, (it, false));
        }
    }
    found.extend(c_library::find(&mut recogniser.sandbox, &of_c)?);
    Ok(Runtime::new(&found, recogniser))
}

impl Runtime {
    fn new(found: &BTreeMap<Location, (Match, bool)>, recogniser: Recogniser) -> Self {
        let mut routines: Vec<_> = (found.iter())
            .map(|(&at, &(Match { operation, near, seed, .. }, called))| Routine {
                operation,
                at,
                called,
                near,
                seed,
            })
            .collect();
        routines.sort_by_key(|it| (it.operation, !it.called, it.at));
        // A second place that nothing calls is the inside of the first, such as its 8086 path.
        routines.dedup_by(|later, first| later.operation == first.operation && !later.called);
        let matches = || routines.iter().map(|it| &found[&it.at].0);
        Self {
            dialect: only(&matches().filter_map(|it| it.dialect).collect::<Vec<_>>()),
            random_formula: only(&matches().filter_map(|it| it.formula).collect::<Vec<_>>()),
            seed: routines
                .iter()
                .filter(|it| it.operation.draws())
                .min_by_key(|it| !it.called)
                .and_then(|it| it.seed),
            routines,
            error_handlers: recogniser.handlers.into_list(),
            stack_check: recogniser.stack_check,
        }
    }

    /// Whether any of Borland Pascal's runtime was found.
    pub fn is_pascals(&self) -> bool {
        self.routines.iter().any(|it| !it.operation.is_of_c()) || !self.error_handlers.is_empty()
    }

    /// Pascal gives its runtime a segment of its own. C's library shares one with the program.
    pub fn segments(&self) -> BTreeSet<SegmentNumber> {
        let routines = self.routines.iter().filter(|it| !it.operation.is_of_c());
        routines.map(|it| it.at).chain(self.stack_check).map(|it| it.segment).collect()
    }

    /// What each place that was found does, in a programmer's words.
    pub fn names(&self) -> BTreeMap<Location, &'static str> {
        let handlers = self.error_handlers.iter().map(|it| (it.at, "runtime error"));
        let routines = self.routines.iter().map(|it| (it.at, it.operation.title()));
        handlers.chain(self.stack_check.map(|at| (at, "stack check"))).chain(routines).collect()
    }

    /// The name of [`random_formula`](Self::random_formula): `bp7`, `tpw` or `tp5`.
    pub fn random_formula_name(&self) -> Option<&'static str> {
        FORMULAS.iter().find(|it| Some(it.0) == self.random_formula).map(|it| it.1)
    }

    /// The `error_handlers` key of a target's `[runtime]` table with its newline, or nothing.
    /// The keys `seed` and `generator` are left to the caller, who names the field.
    pub fn toml(&self) -> String {
        if self.error_handlers.is_empty() {
            return String::new();
        }
        let lines: String =
            self.error_handlers.iter().map(|handler| format!("  {},\n", handler.toml())).collect();
        format!("error_handlers = [\n{lines}]\n")
    }
}
