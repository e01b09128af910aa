//! The end of a replay, which makes a trace's verdict of what each engine has done.

use anyhow::Result;

use super::{Engines, Replay};
use crate::compare::engine_run::EngineRun;
use crate::compare::{BlindSpots, TraceVerdict};

impl Replay<'_> {
    /// `ended` says whether the trace was read to its end.
    pub fn finish(mut self, engines: &mut Engines, ended: Result<bool>) -> TraceVerdict {
        let (causes, spots) = (engines.original.take_blind_spots(), &mut self.verdict.blind_spots);
        *spots = spots.take().map(|it| BlindSpots { causes, ..it });
        self.conclude(engines.judges_original, ended)
    }

    pub(super) fn conclude(mut self, judges_original: bool, ended: Result<bool>) -> TraceVerdict {
        let has_others = self.runs.len() > 1;
        let (header, verdict) = (&self.reader.header, &mut self.verdict);
        let is_whole = matches!(ended, Ok(true)) && self.only.is_none();
        verdict.error = match ended {
            Ok(_) => self.unmatched.first().filter(|_| is_whole).map(|mark| {
                let (place, trace, scope) = (&mark.place, mark.trace.display(), mark.scope());
                format!("{place}: the known divergence fits nothing: {trace} has no {scope}")
            }),
            Err(error) => Some(format!("{error:#}")),
        };
        let layout = &self.judge.target.layout;
        let mut names: Vec<_> =
            layout.names().map(|it| self.unstated.fields.then_some(it)).collect();
        header.fields.iter().for_each(|&index| names[index] = None);
        names.extend([
            (!header.has_result).then_some("result"),
            (!header.has_calls).then_some("calls"),
        ]);
        let unstated: Vec<_> = names.into_iter().flatten().map(str::to_owned).collect();

        let runs = self.runs.into_iter().enumerate().skip(usize::from(!judges_original));
        for (index, EngineRun { mut check, tallies, .. }) in runs {
            let lacks = |name: &String| {
                (index == 0 && unstated.contains(name))
                    || (self.unstated.fields && name == "digest")
            };
            tallies.finish(&mut check, is_whole && verdict.error.is_none(), lacks);
            check.active_steps = Some(self.active_steps);
            if verdict.error.is_none() && verdict.blind_spots.is_none() {
                check.require_evidence(&verdict.trace);
            }
            verdict.checks.push(check);
        }
        *(if has_others { &mut verdict.from_emulator } else { &mut verdict.not_compared }) =
            unstated;
        if header.has_foreign_digest {
            verdict.notes.push(
                "its digests cover other fields than the target has, and are not used".into(),
            );
        }
        for (column, hint) in &header.ignored {
            verdict
                .notes
                .extend((!hint.is_empty()).then(|| format!("`{column}` is no field{hint}")));
            verdict.ignored_columns.push(column.clone());
        }
        verdict.origin.clone_from(&header.origin);
        verdict.notes.extend(self.reader.assumptions());
        verdict.notes.extend(self.rounded_start.map(|place| {
            format!(
                "{place}: reals are injected as printed; if rounded, they can cause a divergence"
            )
        }));
        self.verdict
    }
}
