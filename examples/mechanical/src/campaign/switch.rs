//! What the rewritten game asks at each place where a mistake can be made.
//!
//! A thread has one mistake for its whole life, because it works out each constant only once.

use std::cell::Cell;
use std::sync::OnceLock;
use std::thread;

use crate::copy::MISTAKES;

/// A step that asks this often is taken not to end. It is far more than laying out the table needs.
const MOST_QUESTIONS: u32 = 300_000_000;
const NONE: usize = usize::MAX;

/// The mistake of the threads that parity16's own commands start.
pub static EVERYWHERE: OnceLock<usize> = OnceLock::new();

thread_local! {
    static MISTAKE: Cell<usize> = Cell::new(EVERYWHERE.get().copied().unwrap_or(NONE));
    static QUESTIONS: Cell<u32> = const { Cell::new(0) };
    static REACHED: [Cell<bool>; MISTAKES.len()] = const { [const { Cell::new(false) }; _] };
}

/// The body of what was a constant.
macro_rules! per_thread {
    ($kind:ty, $value:expr) => {{
        use std::cell::OnceCell;
        thread_local!(static VALUE: OnceCell<&'static $kind> = const { OnceCell::new() });
        VALUE.with(|it| *it.get_or_init(|| Box::leak(Box::<$kind>::new($value))))
    }};
}

pub fn is_on(mistake: usize) -> bool {
    REACHED.with(|it| it[mistake].set(true));
    QUESTIONS.set(QUESTIONS.get().wrapping_add(1));
    assert!(
        QUESTIONS.get() < MOST_QUESTIONS || EVERYWHERE.get().is_some(),
        "the step does not end"
    );
    MISTAKE.get() == mistake
}

pub fn begin_step() {
    QUESTIONS.set(0);
}

/// For each mistake, whether this thread has come to its place.
pub fn reached() -> Vec<bool> {
    REACHED.with(|all| all.iter().map(Cell::get).collect())
}

/// Does some work on a new thread, whose game has this mistake or none.
pub fn with<T: Send>(mistake: Option<usize>, work: impl FnOnce() -> T + Send) -> thread::Result<T> {
    let work = || {
        MISTAKE.set(mistake.unwrap_or(NONE));
        work()
    };
    thread::scope(|scope| scope.spawn(work).join())
}
