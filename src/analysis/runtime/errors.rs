//! Finds the code that runtime errors reach, by following a call that has to raise one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::Result;

use super::model::Input;
use super::sandbox::{BUDGET, End, Sandbox};
use crate::image::Location;
use crate::machine::Registers;
use crate::spec::ErrorHandler;

const RANGE_ERROR: u16 = 201;
const STACK_OVERFLOW: u16 = 202;
/// Borland's fatal errors. The first index that gives another number is past its table.
const FATAL: RangeInclusive<u16> = 200..=255;
/// The basic blocks within which a routine gives up.
const MAX_PATH: u64 = 2_000;
/// The basic blocks that turning an index into a number may take.
const MAX_LOOKUP: u64 = 8;

/// The handlers, each under the place where its errors have their number in AX.
#[derive(Clone, Default)]
pub(super) struct Handlers(BTreeMap<Location, ErrorHandler>);

/// A call that does not return.
#[derive(Clone, Copy)]
struct FailingCall<'a> {
    at: Location,
    input: &'a Input,
}

impl Handlers {
    pub fn into_list(self) -> Vec<ErrorHandler> {
        let mut list: Vec<_> = self.0.into_values().collect();
        list.sort_by_key(|handler| handler.at);
        list.dedup();
        list
    }

    /// Whether a call that does not return raises the error `number`. Its handler is then kept.
    pub fn follow(
        &mut self,
        sandbox: &mut Sandbox,
        (at, input): (Location, &Input),
        number: u16,
    ) -> Result<bool> {
        let mut registers = sandbox.prepare(at, input)?;
        let mut blocks = 0;
        while registers.ax != number {
            if blocks == MAX_PATH || sandbox.run(&mut registers, 1) != End::Paused {
                return Ok(false);
            }
            blocks += 1;
        }
        let Some(end) = sandbox.place(&registers) else { return Ok(false) };
        if self.0.contains_key(&end) {
            return Ok(true);
        }
        // AX might hold the number by chance, on the way to an error that other values avoid.
        let call = FailingCall { at, input };
        for other in [1, 0x81] {
            let mut registers = Registers { ax: other, ..call.after(sandbox, blocks)? };
            if let End::Returned(_) = sandbox.run(&mut registers, BUDGET) {
                return Ok(false);
            }
        }
        let indexed = call.indexed_handler(sandbox, blocks, end)?;
        self.0.insert(end, indexed.unwrap_or_else(|| ErrorHandler::plain(end)));
        Ok(true)
    }

    /// Whether `at` is the stack check, which is given a frame's size in AX. If so, it is followed.
    pub fn try_stack_check(&mut self, sandbox: &mut Sandbox, at: Location) -> Result<bool> {
        let frame = |ax| Registers { ax, ..Registers::default() };
        let too_large = sandbox.stack_pointer().min(0xf000);
        self.try_check(sandbox, at, [frame(2), frame(too_large)], STACK_OVERFLOW)
    }

    /// Follows `at` if it is the range check, which is given DX:AX, and in DI the offset of two
    /// bounds in its caller's code.
    pub fn try_range_check(&mut self, sandbox: &mut Sandbox, at: Location) -> Result<()> {
        let mut least = [0; 4];
        sandbox.callers_code(&mut least)?;
        let least = u32::from_le_bytes(least);
        let values = [least, least.wrapping_sub(1)].map(|value| Registers {
            ax: value as u16,
            dx: (value >> 16) as u16,
            ..Registers::default()
        });
        self.try_check(sandbox, at, values, RANGE_ERROR).map(drop)
    }

    fn try_check(
        &mut self,
        sandbox: &mut Sandbox,
        at: Location,
        values: [Registers; 2],
        number: u16,
    ) -> Result<bool> {
        let [good, bad] = values.map(|registers| Input { registers, ..Input::default() });
        Ok(sandbox.call(at, &good)?.0 == End::Returned(0)
            && !matches!(sandbox.call(at, &bad)?.0, End::Returned(_))
            && self.follow(sandbox, (at, &bad), number)?)
    }
}

impl FailingCall<'_> {
    fn after(self, sandbox: &mut Sandbox, blocks: u64) -> Result<Registers> {
        let mut registers = sandbox.prepare(self.at, self.input)?;
        sandbox.run(&mut registers, blocks);
        Ok(registers)
    }

    /// The earliest block on the way to `end` where AX chooses the error. Delphi's errors go
    /// there, and get no further once the program has installed its exceptions.
    fn indexed_handler(
        self,
        sandbox: &mut Sandbox,
        blocks: u64,
        end: Location,
    ) -> Result<Option<ErrorHandler>> {
        for start in blocks.saturating_sub(MAX_LOOKUP)..blocks {
            let mut numbers = BTreeMap::new();
            for index in 1..=u8::MAX.into() {
                let mut registers = Registers { ax: index, ..self.after(sandbox, start)? };
                let arrives = (0..MAX_LOOKUP).any(|_| {
                    sandbox.run(&mut registers, 1) == End::Paused
                        && sandbox.place(&registers) == Some(end)
                });
                // A block that ignores AX gives the same number for ever.
                let repeats = numbers.len() == 1 && numbers.get(&1) == Some(&registers.ax);
                if !arrives || !FATAL.contains(&registers.ax) || repeats {
                    break;
                }
                numbers.insert(index, registers.ax);
            }
            let registers = self.after(sandbox, start)?;
            if numbers.len() > 1 && numbers.contains_key(&registers.ax) {
                let numbers = Some(numbers);
                return Ok(sandbox.place(&registers).map(|at| ErrorHandler { at, numbers }));
            }
        }
        Ok(None)
    }
}
