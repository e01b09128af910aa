//! The records that the rules know by number.

/// A record's number, from 1 to [`Table::RECORD_COUNT`](crate::Table::RECORD_COUNT).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(pub u16);

impl RecordId {
    /// In the left outlane.
    pub const LEFT_MAGNET: Self = Self(6);
    /// In the right outlane.
    pub const RIGHT_MAGNET: Self = Self(153);
    /// Between the flippers.
    pub const MIDDLE_MAGNET: Self = Self(154);
    /// All three.
    pub const MAGNETS: [Self; 3] = [Self::RIGHT_MAGNET, Self::LEFT_MAGNET, Self::MIDDLE_MAGNET];
    /// The claw's hole.
    pub const CLAW: Self = Self(108);
    /// The hole that arms multiball and the special respawn.
    pub const SPECIAL_HOLE: Self = Self(148);
    /// The wheel's holes.
    pub const LOCKS: [Self; 5] = Self::run(129);
    /// The circle in the middle of the wheel.
    pub const HUB: Self = Self(134);
    /// The triggers above the bumpers.
    pub const TOP_LANES: [Self; 3] = Self::run(87);
    /// The triggers that are lit in turn.
    pub const ROTATING_TARGETS: [Self; 6] = Self::run(135);
    /// The triggers that spell the word.
    pub const LETTERS: [Self; 8] = Self::run(166);
    /// Five groups of three lines.
    pub const BUMPER_BANK: [Self; 15] = Self::run(90);
    /// Four groups of three lines.
    pub const DIAMOND_BANK: [Self; 12] = Self::run(109);
    /// They stand for the first ball and the second.
    pub const BALLS: [Self; 2] = Self::run(174);

    pub(crate) const fn run<const N: usize>(first: u16) -> [Self; N] {
        let mut ids = [Self(first); N];
        let mut index = 0;
        while index < N {
            ids[index].0 += index as u16;
            index += 1;
        }
        ids
    }

    pub(crate) fn position_in(self, ids: &[Self]) -> Option<usize> {
        ids.iter().position(|&id| id == self)
    }
}
