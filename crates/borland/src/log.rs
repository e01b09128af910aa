//! The operations of this thread with the lines that asked for them, for `parity16 inspect`.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::panic::Location;

use crate::raw::Raw;
use crate::{Real48, RuntimeError};

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static ENTRIES: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

/// An operand or a result. A comparison gives -1, 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Real(Real48),
    Whole(i32),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// As the line protocol spells it.
    pub name: &'static str,
    pub operands: Vec<Number>,
    /// Empty after a runtime error.
    pub results: Vec<Number>,
    pub place: &'static Location<'static>,
}

pub fn start() {
    ENTRIES.take();
    IS_ON.set(true);
}

pub fn finish() -> Vec<Entry> {
    IS_ON.set(false);
    ENTRIES.take()
}

#[inline]
#[track_caller]
pub(crate) fn record(name: &'static str, operands: impl Numbers, results: impl Numbers) {
    if IS_ON.get() {
        push(name, operands, results, Location::caller());
    }
}

#[cold]
#[inline(never)]
fn push(
    name: &'static str,
    operands: impl Numbers,
    results: impl Numbers,
    place: &'static Location<'static>,
) {
    let entry = Entry { name, operands: operands.numbers(), results: results.numbers(), place };
    ENTRIES.with_borrow_mut(|entries| entries.push(entry));
}

pub(crate) trait Numbers {
    fn numbers(self) -> Vec<Number>;
}

macro_rules! numbers {
    ($($kind:ty: $it:pat => $numbers:expr;)*) => {$(
        impl Numbers for $kind {
            fn numbers(self) -> Vec<Number> {
                let $it = self;
                $numbers
            }
        }
    )*};
}

numbers! {
    (): () => Vec::new();
    Raw: raw => vec![Number::Real(Real48::from_raw(raw))];
    i32: whole => vec![Number::Whole(whole)];
    Ordering: order => vec![Number::Whole(order as i32)];
}

impl<T: Numbers> Numbers for (T, T) {
    fn numbers(self) -> Vec<Number> {
        [self.0.numbers(), self.1.numbers()].concat()
    }
}

impl<T: Numbers> Numbers for Result<T, RuntimeError> {
    fn numbers(self) -> Vec<Number> {
        self.map_or(Vec::new(), T::numbers)
    }
}
