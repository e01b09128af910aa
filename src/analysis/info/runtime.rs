//! The part of the report on Borland Pascal's runtime and C's `rand`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::runtime::{self, RealDialect};
use crate::engine::operation::Slot;
use crate::image::Program;
use crate::spec::Generator;

#[derive(Clone, Debug, Serialize)]
pub struct RuntimeInfo {
    /// Why the program could not be searched.
    pub problem: Option<String>,
    pub dialect: Option<&'static str>,
    pub random_formula: Option<&'static str>,
    pub seed: Option<String>,
    pub generator: Option<Generator>,
    pub routines: Vec<Routine>,
    pub error_handlers: Vec<ErrorHandler>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Routine {
    pub operation: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub address: String,
    pub symbol: Option<String>,
    pub called: bool,
    /// The seed that it uses, with its generator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Seed>,
    /// Arguments and results are spelled as in a target.
    pub args: Vec<String>,
    pub results: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Seed {
    pub address: String,
    pub generator: Generator,
}

#[derive(Clone, Debug, Serialize)]
pub struct ErrorHandler {
    pub address: String,
    /// The error for each index, if it is given an index.
    pub numbers: Option<BTreeMap<u16, u16>>,
}

impl RuntimeInfo {
    pub fn of(program: &Program) -> Self {
        let found = runtime::find(program);
        let problem = found.as_ref().err().map(|error| error.root_cause().to_string());
        let found = found.unwrap_or_default();
        let texts = |slots: &[Slot]| slots.iter().map(Slot::to_string).collect();
        let routines = found.routines.iter().map(|it| Routine {
            operation: it.operation.name(),
            title: it.operation.title(),
            address: it.at.to_string(),
            symbol: program.symbols.name_at(it.at).map(str::to_owned),
            called: it.called,
            seed: it.seed.map(|it| Seed { address: it.at.to_string(), generator: it.generator }),
            args: texts(it.operation.operands()),
            results: texts(it.operation.results()),
        });
        let handlers = (found.error_handlers.iter())
            .map(|it| ErrorHandler { address: it.at.to_string(), numbers: it.numbers.clone() });
        Self {
            problem,
            dialect: found.dialect.map(RealDialect::name),
            random_formula: found.random_formula_name(),
            seed: found.seed.map(|it| it.at.to_string()),
            generator: found.seed.map(|it| it.generator),
            routines: routines.collect(),
            error_handlers: handlers.collect(),
        }
    }
}
