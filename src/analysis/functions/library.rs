//! What is known of the code that the compiler has linked in.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::runtime::{self, Runtime};
use crate::engine::operation::{Operation, Slot};
use crate::image::functions::Functions;
use crate::image::{Location, Program, SegmentNumber};

pub(super) struct Library {
    pub names: BTreeMap<Location, &'static str>,
    /// The segments that hold nothing else.
    pub segments: BTreeSet<SegmentNumber>,
    pub real48: BTreeSet<Location>,
    /// The multiplication and division of 32-bit numbers.
    pub long: BTreeSet<Location>,
    pub random: BTreeSet<Location>,
}

impl Library {
    pub fn find(program: &Program, functions: &Functions) -> Self {
        // A program that cannot be loaded can still be listed.
        let runtime = runtime::find(program).unwrap_or_default();
        let names = runtime.names();
        // A small C program has one segment for everything.
        let procedures = functions.iter().filter(|it| it.procedure.is_some()).map(|it| it.start);
        let own: BTreeSet<_> =
            procedures.chain(program.file.header.start).map(|it| it.segment).collect();
        let handlers = runtime.error_handlers.iter().map(|it| it.at.segment);
        let segments =
            runtime.segments().into_iter().chain(handlers).filter(|it| !own.contains(it)).collect();
        let random = routines(&runtime, Operation::draws);
        let has_real = |it: Operation| {
            it.operands().iter().chain(it.results()).any(|it| matches!(it, Slot::Real(_)))
        };
        let long = routines(&runtime, |it| matches!(it, Operation::LongMul | Operation::LongDiv));
        Self { names, segments, real48: routines(&runtime, has_real), long, random }
    }

    pub fn has(&self, function: Location) -> bool {
        self.segments.contains(&function.segment) || self.names.contains_key(&function)
    }
}

fn routines(runtime: &Runtime, is_wanted: impl Fn(Operation) -> bool) -> BTreeSet<Location> {
    runtime.routines.iter().filter(|it| is_wanted(it.operation)).map(|it| it.at).collect()
}
