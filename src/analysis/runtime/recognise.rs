//! Decides which of Pascal's routines the code at one place is.

use anyhow::Result;
use borland::RandomFormula;

use super::errors::Handlers;
use super::model::{self, Input, first_input};
use super::sandbox::{End, Sandbox};
use super::{RealDialect, Seed, random};
use crate::engine::operation::Operation;
use crate::engine::port::Number;
use crate::image::{Location, Program};

/// A routine that gave the right result for every probe.
pub(super) struct Match {
    pub operation: Operation,
    /// The dialect is set only if the routine fits no other.
    pub dialect: Option<RealDialect>,
    pub formula: Option<RandomFormula>,
    pub seed: Option<Seed>,
    pub near: bool,
}

pub(super) struct Recogniser {
    pub sandbox: Sandbox,
    pub handlers: Handlers,
    pub stack_check: Option<Location>,
    /// What each operation makes of the first probe, in either dialect.
    first_results: Vec<(Operation, Vec<Number>)>,
}

impl Recogniser {
    pub fn new(program: &Program) -> Result<Self> {
        let sandbox = Sandbox::load(program)?;
        let mut first_results = Vec::new();
        for operation in Operation::all().filter(|it| !it.uses_seed()) {
            for dialect in RealDialect::ALL {
                let results = model::expected(operation, dialect, &first_input())?;
                first_results.push((operation, results));
            }
        }
        first_results.dedup();
        Ok(Self { sandbox, handlers: Handlers::default(), stack_check: None, first_results })
    }

    pub fn routine_at(&mut self, at: Location) -> Result<Option<Match>> {
        let (End::Returned(removed), registers) = self.sandbox.call(at, &first_input())? else {
            return Ok(None);
        };
        for seed in random::advanced_seeds(&mut self.sandbox)?.into_iter().filter(Seed::is_pascals)
        {
            if let Some(found) = random::draw_at(&mut self.sandbox, (at, false), seed)? {
                return Ok(Some(found));
            }
        }
        let likely: Vec<_> = (self.first_results.iter())
            .filter(|(it, results)| removed == 0 && model::observed(*it, &registers) == *results)
            .map(|&(operation, _)| operation)
            .collect();
        for operation in likely {
            let mut fitting = Vec::new();
            for dialect in RealDialect::ALL {
                if self.computes(at, operation, dialect)? {
                    fitting.push(dialect);
                }
            }
            if !fitting.is_empty() {
                let dialect = only(&fitting);
                return Ok(Some(Match {
                    operation,
                    dialect,
                    formula: None,
                    seed: None,
                    near: false,
                }));
            }
        }
        Ok(None)
    }

    /// Keeps the handler of the stack check or the range check, if `at` is one of them.
    pub fn try_checks(&mut self, at: Location) -> Result<()> {
        if self.handlers.try_stack_check(&mut self.sandbox, at)? {
            self.stack_check.get_or_insert(at);
        }
        self.handlers.try_range_check(&mut self.sandbox, at)
    }

    fn computes(
        &mut self,
        at: Location,
        operation: Operation,
        dialect: RealDialect,
    ) -> Result<bool> {
        let mut handlers = self.handlers.clone();
        for registers in model::probes() {
            let input = Input { registers, ..Input::default() };
            let expected = model::expected(operation, dialect, &input);
            let agrees = match (self.sandbox.call(at, &input)?, expected) {
                ((End::Returned(0), ended), Ok(results)) => {
                    model::observed(operation, &ended) == results
                }
                ((End::Paused | End::Failed, _), Err(error)) => {
                    handlers.follow(&mut self.sandbox, (at, &input), error.code())?
                }
                _ => false,
            };
            if !agrees {
                return Ok(false);
            }
        }
        self.handlers = handlers;
        Ok(true)
    }
}

/// The one value that all of `values` are, if there is one.
pub(super) fn only<T: Copy + PartialEq>(values: &[T]) -> Option<T> {
    values.first().copied().filter(|first| values.iter().all(|it| it == first))
}
