//! Whether names belong to this build of the program, for the formats that hold no segment sizes.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use iced_x86::FlowControl::{Exception, IndirectBranch, Return, UnconditionalBranch};

use super::{Symbols, exports};
use crate::image::Location;
use crate::image::disasm::{instruction_in, near_target};
use crate::image::functions::far_targets;
use crate::image::ne::NeFile;

pub(super) const OTHER_BUILD: &str = "is it from another build?";

/// Fails if the program contradicts the names. Tells whether they include its start or an export.
pub(super) fn check(found: &Symbols, program: &NeFile) -> Result<bool> {
    let places: HashMap<_, _> = found.iter().map(|(name, at)| (undecorated(name), at)).collect();
    let mut is_confirmed = program.header.start.is_some_and(|at| found.names.contains_key(&at));
    for (name, at) in exports(program) {
        let Some(listed) = places.get(&undecorated(name)) else { continue };
        // A module may export one function under the name of another.
        ensure!(
            found.names.contains_key(&at),
            "it has {name} at {listed} but the program at {at}; {OTHER_BUILD}"
        );
        is_confirmed = true;
    }
    check_instructions(found, program)?;
    Ok(is_confirmed)
}

fn undecorated(name: &str) -> String {
    name.trim_start_matches('_').to_ascii_uppercase()
}

#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Unreached,
    First,
    Inner,
}

/// Where code has moved, more than half of the names and lines fall inside instructions. In the
/// right build only a few do: labels for code that changes itself, and data behind a call.
fn check_instructions(found: &Symbols, program: &NeFile) -> Result<()> {
    const IN_A_ROW: usize = 8;
    let bytes = reached_bytes(program);
    let mut places: Vec<_> = found.names.keys().chain(found.lines.keys()).collect();
    places.sort();
    places.dedup();
    let reached = places.into_iter().filter_map(|at| {
        let byte = *bytes.get(at.segment.index())?.get(usize::from(at.offset))?;
        (byte != Byte::Unreached).then_some((at, byte))
    });
    let reached: Vec<_> = reached.collect();
    // A change moves only the code behind it, so each stretch is judged by itself.
    for stretch in reached.windows(IN_A_ROW.min(reached.len()).max(1)) {
        let inner: Vec<_> = stretch.iter().filter(|it| it.1 == Byte::Inner).collect();
        ensure!(
            inner.len() < 2 || inner.len() * 2 <= stretch.len(),
            "from {} on, its addresses lie inside instructions; {OTHER_BUILD}",
            inner[0].0
        );
    }
    Ok(())
}

/// Follows the code from the places that the program itself gives, and so trusts no name.
fn reached_bytes(program: &NeFile) -> Vec<Vec<Byte>> {
    let segments = &program.segments;
    let sizes = segments.iter().map(|it| if it.is_data() { 0 } else { it.data.len() });
    let mut bytes: Vec<_> = sizes.map(|size| vec![Byte::Unreached; size]).collect();
    let mut waiting: Vec<_> = segments.iter().flat_map(far_targets).collect();
    waiting.extend(exports(program).map(|it| it.1).chain(program.header.start));
    while let Some(at) = waiting.pop() {
        let (segment, offset) = (&segments[at.segment.index()], usize::from(at.offset));
        let rest = bytes[at.segment.index()].get_mut(offset..).unwrap_or_default();
        if rest.first() != Some(&Byte::Unreached) || segment.data[offset..].starts_with(&[0, 0]) {
            continue;
        }
        let Some(it) = instruction_in(segment, at.offset) else { continue };
        let Some(own) = rest.get_mut(..it.len()) else { continue };
        if own.contains(&Byte::First) {
            continue;
        }
        own.fill(Byte::Inner);
        own[0] = Byte::First;
        let ends =
            matches!(it.flow_control(), Exception | IndirectBranch | Return | UnconditionalBranch);
        let next = (!ends).then(|| it.next_ip16());
        waiting.extend(
            next.into_iter().chain(near_target(&it)).map(|offset| Location { offset, ..at }),
        );
    }
    bytes
}
