//! The comparator: traces against engines and against each other, and the verdict that results.

mod diff;
mod difference;
mod judge;
mod known;
mod meaning;
mod pair;
mod record;
mod replay;
mod run;
mod verdict;
mod watch;

pub use diff::{diff_files, diff_files_with};
pub use difference::Difference;
pub use judge::Judge;
pub use known::KnownDivergence;
pub use record::{Recording, record_file};
pub(crate) use replay::replay_noting;
pub use replay::{Mode, replay_file};
pub(crate) use run::{Listener, Next, Window, place};
pub use verdict::{Check, Divergence, Inexactness, Status, TraceVerdict, Verdict};
pub use watch::{WatchOptions, watch_to_file};
