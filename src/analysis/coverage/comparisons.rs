//! Which comparisons the matching steps have seen at their boundary.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::boundaries::{Meter, Seen, Side, Sites};
use crate::engine::emulator::Emulator;
use crate::image::{Location, Program, disasm};
use crate::spec::Target;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BoundaryCounts {
    pub comparisons: u64,
    /// Those whose operands were seen equal.
    pub equal: u64,
    /// Those that were also seen one beside, on a side where the program goes another way.
    pub seen: u64,
}

impl BoundaryCounts {
    pub(super) fn add(&mut self, other: Self) {
        self.comparisons += other.comparisons;
        self.equal += other.equal;
        self.seen += other.seen;
    }
}

/// A comparison that was not seen both equal and one beside.
#[derive(Clone, Debug, Serialize)]
pub struct MissingBoundary {
    pub address: String,
    pub text: String,
    /// The source line, as `FILE:LINE`.
    pub source: Option<String>,
    pub lacks_equal: bool,
    /// The sides of which one is needed: `below`, `above`, both, or none if one was seen.
    pub lacks_beside: Vec<&'static str>,
    /// The left operand less the right one, where that came nearest to 0 from each side.
    pub nearest_below: Option<f64>,
    pub nearest_above: Option<f64>,
}

pub(super) struct Comparisons {
    sites: Arc<Sites>,
    meter: Meter,
    /// What the matching steps have seen of each site.
    seen: Vec<Seen>,
}

impl Comparisons {
    pub fn new(target: &Target, emulator: &mut Emulator) -> Result<Self> {
        let sites = Arc::new(Sites::of(target)?);
        let meter = Meter::new(&sites);
        meter.watch_all(emulator)?;
        Ok(Self { meter, seen: vec![Seen::default(); sites.0.len()], sites })
    }

    pub fn end_step(&mut self, matches: bool) {
        let reached = if matches { self.meter.reached() } else { Vec::new() };
        for (site, seen) in reached {
            seen.readings().for_each(|it| self.seen[site].add(it));
            if self.sites.0[site].is_covered_by(&self.seen[site]) {
                self.meter.stop_watching(site);
            }
        }
        self.meter.clear();
    }

    /// The comparisons among the instructions of `body`.
    pub fn of(
        &self,
        program: &Program,
        body: &[Location],
    ) -> (BoundaryCounts, Vec<MissingBoundary>) {
        let (mut counts, mut missing) = (BoundaryCounts::default(), Vec::new());
        for &at in body {
            let Ok(index) = self.sites.0.binary_search_by_key(&at, |it| it.at) else { continue };
            let (site, seen) = (&self.sites.0[index], &self.seen[index]);
            let (equal, is_seen) = (seen.meets(Side::Equal), site.is_covered_by(seen));
            counts.add(BoundaryCounts {
                comparisons: 1,
                equal: equal.into(),
                seen: is_seen.into(),
            });
            if is_seen {
                continue;
            }
            let sides = [(Side::Below, "below"), (Side::Above, "above")].into_iter();
            let lacking = sides.filter(|it| site.turns(it.0) && !site.is_beside_in(seen));
            let instruction = disasm::instruction_at(program, at);
            missing.push(MissingBoundary {
                address: at.to_string(),
                text: instruction.map(|it| disasm::text(program, at, &it)).unwrap_or_default(),
                source: program.symbols.line(at).map(|(file, line)| format!("{file}:{line}")),
                lacks_equal: !equal,
                lacks_beside: lacking.map(|it| it.1).collect(),
                nearest_below: seen.nearest(Side::Below).map(|it| it.difference),
                nearest_above: seen.nearest(Side::Above).map(|it| it.difference),
            });
        }
        (counts, missing)
    }
}
