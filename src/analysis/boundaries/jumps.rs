//! The conditional jumps that act on a comparison's flags.

use std::cmp::Ordering;

use iced_x86::{ConditionCode, FlowControl, Instruction};

use super::forms::Signedness;
use crate::image::disasm::{instruction_at, instructions_from, near_target};
use crate::image::{Location, Program};

/// This many instructions that leave the flags alone may stand in front of the jump.
const MAX_BETWEEN: usize = 4;
/// More jumps in a row than this are taken for an endless loop.
const MAX_JUMPS: usize = 6;

/// A conditional jump, with the jumps that it leads straight to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jumps {
    pub at: Location,
    /// Where control comes out if the flags say less, equal and greater.
    ends: [Location; 3],
    pub signedness: Signedness,
}

impl Jumps {
    /// The jumps that act on the flags as they are at `start`.
    pub fn from(program: &Program, start: Location) -> Option<Self> {
        let is_between =
            |it: &Instruction| it.flow_control() == FlowControl::Next && it.rflags_modified() == 0;
        let mut code = instructions_from(program, start).take(1 + MAX_BETWEEN);
        let (at, first) = code.find(|it| !is_between(&it.1))?;
        is_taken(&first, Ordering::Equal)?;
        let mut signedness = Signedness::Wrapping;
        let ends = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|ordering| {
            let mut end = at;
            for _ in 0..MAX_JUMPS {
                let Some(it) = instruction_at(program, end) else { break };
                end.offset = match (near_target(&it), is_taken(&it, ordering)) {
                    (_, Some(false)) => it.next_ip16(),
                    (Some(to), taken) if taken.is_some() || it.is_jmp_short_or_near() => to,
                    _ => break,
                };
                if signedness == Signedness::Wrapping {
                    signedness = signedness_of(&it);
                }
            }
            end
        });
        Some(Self { at, ends, signedness })
    }

    pub fn end(&self, ordering: Ordering) -> Location {
        self.ends[(ordering as i8 + 1) as usize]
    }

    pub fn goes_three_ways(&self) -> bool {
        let [less, equal, greater] = self.ends;
        less != equal && equal != greater && less != greater
    }

    pub fn asks_only_if_equal(&self) -> bool {
        self.ends[0] == self.ends[2]
    }
}

/// Gives `None` unless it is a jump that an ordering decides.
fn is_taken(it: &Instruction, ordering: Ordering) -> Option<bool> {
    use ConditionCode::{a, ae, b, be, e, g, ge, l, le, ne, ns, s};
    Some(match it.is_jcc_short_or_near().then(|| it.condition_code())? {
        e => ordering.is_eq(),
        ne => ordering.is_ne(),
        l | b | s => ordering.is_lt(),
        ge | ae | ns => ordering.is_ge(),
        le | be => ordering.is_le(),
        g | a => ordering.is_gt(),
        _ => return None,
    })
}

fn signedness_of(it: &Instruction) -> Signedness {
    use ConditionCode::{a, ae, b, be, g, ge, l, le};
    match it.condition_code() {
        l | ge | le | g => Signedness::Signed,
        b | ae | be | a => Signedness::Unsigned,
        _ => Signedness::Wrapping,
    }
}
