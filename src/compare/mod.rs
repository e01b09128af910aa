//! The comparator: traces against engines and against each other, and the verdict that results.

mod comparison;
mod diff;
mod difference;
mod draws;
mod engine_run;
mod judge;
mod known;
mod missing;
mod record;
mod replay;
mod run;
mod selection;
mod status;
mod summary;
mod verdict;
mod watch;

pub use comparison::Comparison;
pub use diff::{are_described_differently, diff_files, diff_with_target};
pub use difference::Difference;
pub use draws::Draws;
pub use engine_run::{Injection, RowStatus};
pub use judge::{Judge, Unstated};
pub use known::KnownDivergence;
pub use missing::MissingInputs;
pub use record::{Recording, record_file};
pub use replay::{Engines, Mode, Options, Replay, RowOnEngine, replay_alone, shortcoming};
pub use selection::{LeftOut, Limits, Selection};
pub use status::{Basis, Status};
pub use summary::{Differing, EntrySummary};
pub use verdict::{
    BlindSpots, Check, Divergence, Inexactness, NO_PORT_NOTE, TraceVerdict, Unported, Verdict,
    narrowing_notes, notes_on,
};
pub use watch::{WatchOptions, watch_to_file};
