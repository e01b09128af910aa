//! The start state in the terms that a trace was written in.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::fields::Edit;
use super::recast::{Recast, Source, Space};
use crate::engine::emulator::Emulator;
use crate::image::Address;
use crate::machine::Machine;
use crate::spec::{Place, Scalar, State, Type, Value, ValueTexts};

pub(super) struct OldStart {
    pub state: State,
    /// The values in it that the target's own start state does not give.
    pub own_values: ValueTexts,
}

impl OldStart {
    /// A field that is gone, or has another type, is read from the emulator's memory, or else
    /// from the start values that were kept of that.
    pub fn new(recast: &Recast, edit: &Edit, start: &State) -> Result<Self> {
        let (mut state, back) = (edit.old.layout.zeroed(), edit.objects.reversed());
        let mut is_known = vec![false; recast.old.len()];
        for (part, source) in recast.new.iter().zip(&recast.sources) {
            let &Source::Same(old) = source else { continue };
            let to = &mut state.bytes_mut()[recast.old[old].bytes.clone()];
            is_known[old] = back.copy(part.scalar, &start.bytes()[part.bytes.clone()], to).is_ok();
        }
        let runs = is_known.contains(&false) && !edit.new.program.is_absent();
        let mut emulator = runs.then(|| Emulator::new(&Arc::new(edit.new.clone()))).transpose()?;
        let mut own_values = ValueTexts::new();
        for (part, _) in recast.old.iter().zip(is_known).filter(|it| !it.1) {
            let Space::Memory(origin) = &part.space else { continue };
            let Some(address) = origin.plus(part.offsets[0] as u32) else { continue };
            let key = edit.new.declaration(&part.scalar, &Place::Memory(address.clone()));
            let value = match &mut emulator {
                Some(emulator) => read(emulator, &address, part.scalar),
                None => edit.new.kept_value(&key, part.scalar),
            };
            let copied = value.and_then(|value| {
                let Some(value) = value else { return Ok(()) };
                let bytes = part.scalar.to_bytes(&value)?;
                if bytes.iter().any(|&it| it != 0) {
                    own_values.insert(key, value.to_string());
                }
                back.copy(part.scalar, &bytes, &mut state.bytes_mut()[part.bytes.clone()])
            });
            copied.with_context(|| format!("the start value of the trace's `{}`", part.name))?;
        }
        Ok(Self { state, own_values })
    }
}

/// Gives `None` behind a pointer that is still null, where the room that was made held zeros.
fn read(emulator: &mut Emulator, address: &Address, scalar: Scalar) -> Result<Option<Value>> {
    let (guest, mut raw) = (emulator.guest(), vec![0; scalar.size()]);
    let is_read = guest.resolve(address).is_ok_and(|at| guest.machine.read(at, &mut raw).is_ok());
    is_read.then(|| guest.decode(&Type::Scalar(scalar), &raw)).transpose()
}
