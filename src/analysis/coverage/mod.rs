//! What the traces have proved: the code that the entries can reach, against the code that
//! matching steps have run.

mod audit;
mod comparisons;
mod drcov;
mod gaps;
mod recorder;
mod run;

pub(super) use audit::reachable;
pub use audit::{Audit, Function, Reason, ReasonStatus, Share, TraceTotals};
pub use comparisons::{BoundaryCounts, MissingBoundary};
pub use drcov::drcov;
pub use gaps::{Gap, Missing};
pub use run::{Auditor, Evidence};
