//! A pass over the trace that finds the steps worth explaining.

use std::collections::BTreeMap;

use anyhow::Result;

use super::describe::lacks_fields;
use super::{Inspector, StepId, engines};
use crate::compare::{Inexactness, Judge, Listener, Mode, Next, Window};
use crate::engine::Step;
use crate::trace::{Role, Row, TraceReader};

#[derive(Debug, Default)]
pub struct Survey {
    /// In the order of the trace.
    pub divergences: Vec<StepId>,
    /// The last step that was compared, if any.
    pub last: Option<StepId>,
    /// Whether some step was compared without the fields that have no column.
    pub is_partial: bool,
    /// The values that agreed only at the printed precision, counted for each engine.
    pub inexactness: Inexactness,
}

struct Finder<'a> {
    judge: &'a Judge<'a>,
    case: Option<&'a str>,
    mode: Mode,
    /// By line.
    found: BTreeMap<u64, StepId>,
    last: Option<StepId>,
    is_partial: bool,
    inexactness: Inexactness,
}

impl Inspector {
    /// Looks through one case, or all, until it has `limit` divergences.
    pub fn survey(&mut self, case: Option<&str>, limit: usize) -> Result<Survey> {
        let mut reader =
            TraceReader::open(&self.trace, Role::Recording, &self.target, &self.start)?;
        let columns = reader.reading.fields.clone();
        let (judge, mode) = (&Judge::new(&self.target, &columns), self.mode);
        let mut finder = Finder {
            judge,
            case,
            mode,
            found: BTreeMap::new(),
            last: None,
            is_partial: false,
            inexactness: Inexactness::default(),
        };
        let (mut window, mut nexts) = (Window::default(), [Next::Step; 2]);
        while finder.found.len() < limit && window.refill(&mut reader)? {
            for (engine, next) in engines(&mut self.emulator, &mut self.port).zip(&mut nexts) {
                *next =
                    window.run(engine, mode.injection(&self.target, &columns), &mut finder, *next);
            }
        }
        let divergences = finder.found.into_values().take(limit).collect();
        Ok(Survey {
            divergences,
            last: finder.last,
            is_partial: finder.is_partial,
            inexactness: finder.inexactness,
        })
    }
}

impl Finder<'_> {
    fn wants(&self, row: &Row) -> bool {
        self.case.is_none_or(|case| *case == *row.case)
    }
}

impl Listener for Finder<'_> {
    fn begin_case(&mut self, row: &Row) {
        if self.wants(row) && !self.judge.start_agrees(row) {
            self.found.insert(row.line, StepId::of(row));
        }
    }

    fn step(&mut self, row: &Row, step: Result<&Step>) -> Next {
        if !self.wants(row) {
            return Next::Case;
        }
        self.last = Some(StepId::of(row));
        self.is_partial |= lacks_fields(row);
        if let Some(step) = step.ok().filter(|step| self.judge.agrees(row, step)) {
            let gaps = self.judge.tolerated_gaps(row, step);
            gaps.into_iter().for_each(|gap| self.inexactness.add(gap));
            return Next::Step;
        }
        self.found.insert(row.line, StepId::of(row));
        if self.mode == Mode::FreeRun { Next::Case } else { Next::Step }
    }

    fn skip(&mut self, _: &Row) {}
}
