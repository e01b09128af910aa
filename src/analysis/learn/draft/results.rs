//! What an entry gives back, and where.

use std::sync::Arc;

use anyhow::Result;

use super::Drafter;
use super::entry::{register_text, registers_in};
use crate::analysis::learn::flow::{REGISTERS, SpaceId, Tag};
use crate::analysis::learn::liveness::{AL, AX, BX, Bytes, DX, SI_AND_DI};
use crate::spec::{Scalar, Struct, Type};

const MIN_FILLED_BYTES: usize = 5;

impl Drafter<'_> {
    /// The type of a result for which the caller gives room: a Pascal string, or else a record.
    pub(super) fn filled_result(&mut self, subject: usize, room: SpaceId) -> Result<String> {
        let (found, evidence) = (self.found, &self.found.study.evidence);
        let mut lengths = found.study.setting.tapes_of(subject).filter_map(|(index, _)| {
            let walked = &found.walks[index];
            walked.after.rest(*walked.whereabouts.bases.get(&room)?).first()
        });
        let is_text = found.scalars.at(room.at(0)).is_none_or(|it| it.size() == 1)
            && lengths.all(|&it| evidence.of(room.at(it.into())).is_written);
        let Some(kind) = self.lent.get(&room).filter(|_| !is_text).cloned() else {
            return Ok("string[255]".into());
        };
        // A target looks for a number or a small record in registers.
        if kind.size() > 4 && !matches!(kind, Type::Scalar(_)) {
            return self.spell(&kind);
        }
        let layout = Struct::new(
            "result",
            kind.size().max(MIN_FILLED_BYTES),
            vec![("value".into(), kind, 0)],
        )?;
        self.spell(&Type::Struct(Arc::new(layout)))
    }

    /// The registers that its callers read, or that it sets for nobody else.
    pub(super) fn result_registers(&self, subject: usize) -> Bytes {
        let tapes = self.found.study.setting.tapes_of(subject);
        let calls = tapes
            .map(|(index, tape)| (tape, &self.found.walks[index]))
            .filter(|it| it.1.problem.is_none());
        let used = calls.clone().fold(0, |all, it| all | it.1.used_result);
        let unread = calls.clone().map(|it| it.1.unread_result).reduce(|a, b| a & b).unwrap_or(0);
        let unread = unread & calls.clone().fold(0, |all, it| all | it.1.late_result);
        let is_kept = |index: usize| {
            calls.clone().all(|(tape, _)| {
                REGISTERS[index].get(tape.entry) == REGISTERS[index].get(tape.exit)
            })
        };
        let kept = registers_in(SI_AND_DI)
            .filter(|&it| is_kept(it))
            .fold(0, |all, it| all | AX << (2 * it));
        if self.found.study.setting.subjects[subject].is_fragment() {
            return used;
        }
        // Borland Pascal pushes a byte with whatever AH holds.
        let is_byte = self.found.study.setting.runtime.is_pascals()
            && calls.clone().all(|it| it.1.ends_with_byte);
        let unread = if unread & DX == 0 { unread & AX } else { unread };
        (used | unread) & !kept & !if is_byte { AX & !AL } else { 0 }
    }

    pub(super) fn result(&self, subject: usize) -> Vec<String> {
        let (found, mut mask) = (self.found, self.result_registers(subject));
        let calls = found.study.setting.tapes_of(subject);
        let types = |index: usize, bytes_in: usize| {
            calls.clone().filter_map(move |(call, _)| match found.walks[call].result_tags[index] {
                Tag::Copy(cell) | Tag::Derived(cell) => found.scalars.at(cell.minus(bytes_in)),
                Tag::Part(scalar, _) => Some(scalar),
                Tag::Selector => Some(Scalar::Far),
                _ => None,
            })
        };
        let mut results = Vec::new();
        if calls
            .clone()
            .all(|(_, it)| it.x87[1].in_use.count_ones() > it.x87[0].in_use.count_ones())
        {
            results.push(Scalar::F80.to_string());
        }
        let has = |mask: Bytes, registers: &[Bytes]| registers.iter().all(|it| mask & it != 0);
        if has(mask, &[AX, DX, BX]) {
            results.push(Scalar::Real48.to_string());
            mask &= !(AX | DX | BX);
        } else if has(mask, &[AX, DX]) {
            let known = [Scalar::Far, Scalar::U32]
                .into_iter()
                .find(|&it| types(1, 2).any(|other| other == it));
            results.push(known.unwrap_or(Scalar::I32).to_string());
            mask &= !(AX | DX);
        }
        let others = registers_in(mask)
            .map(|it| register_text(it, mask, (it < 6).then(|| types(it, 0).next()).flatten()));
        // These are where a result is by default.
        results
            .extend(others.map(|it| it.trim_end_matches("@ax").trim_end_matches("@al").to_owned()));
        results
    }
}
