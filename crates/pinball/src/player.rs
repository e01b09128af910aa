//! S5: what each player keeps from turn to turn.

/// H6: what an effect trigger does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Pays 5,000.
    SmallAward = 1,
    /// Adds 10,000 to the secondary score.
    SecondaryAward,
    /// Turns on the magnets in the outlanes.
    OutlaneMagnets,
    /// Lights the first dark letter.
    SpotLetter,
    /// Pays 15,000.
    LargeAward,
    /// Turns on the magnet between the flippers.
    MiddleMagnet,
    /// Spawns ball two. Only the word and the special hole arm it.
    Multiball,
}

impl Effect {
    /// In the order of their numbers.
    pub const ALL: [Self; 7] = [
        Self::SmallAward,
        Self::SecondaryAward,
        Self::OutlaneMagnets,
        Self::SpotLetter,
        Self::LargeAward,
        Self::MiddleMagnet,
        Self::Multiball,
    ];

    /// From 1 to 7.
    pub const fn number(self) -> i16 {
        self as i16
    }

    pub(crate) fn next(self) -> Self {
        match self {
            Self::SmallAward => Self::SecondaryAward,
            Self::SecondaryAward => Self::OutlaneMagnets,
            Self::OutlaneMagnets => Self::SpotLetter,
            Self::SpotLetter => Self::LargeAward,
            Self::LargeAward => Self::MiddleMagnet,
            Self::MiddleMagnet | Self::Multiball => Self::SmallAward,
        }
    }
}

/// A set of lit items, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lamps(pub u32);

impl Lamps {
    /// The eight letters.
    pub const WORD: Self = Self(0xff);
    /// The three top lanes.
    pub const TOP_LANES: Self = Self(0b111 << 8);
    /// The five steps of the bumper value.
    pub const BUMPER_VALUE: Self = Self(0b1_1111 << 11);
    /// Item 20, at the special hole.
    pub const SPECIAL: Self = Self(1 << 20);
    /// X11: the mark of a player who has used crazy mode.
    pub const CRAZY: Self = Self(1 << 31);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Each lamp of the set, from the lowest item up.
    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..u32::BITS).map(|item| Self(1 << item)).filter(move |&lamp| self.contains(lamp))
    }

    pub(crate) fn light(&mut self, lamps: Self) {
        self.0 |= lamps.0;
    }

    pub(crate) fn darken(&mut self, lamps: Self) {
        self.0 &= !lamps.0;
    }

    /// Lights one lamp of a row. If that completes the row, darkens it and returns true.
    pub(crate) fn advance(&mut self, row: Self, index: usize) -> bool {
        self.light(row.each().nth(index).unwrap_or_default());
        let complete = self.contains(row);
        if complete {
            self.darken(row);
        }
        complete
    }
}

/// One player. The default is the blank from before the first game. Its numbers wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// What counts in the end.
    pub score: i32,
    /// Paid out by the fifth lock.
    pub secondary_score: i32,
    /// The lamps on the table.
    pub lit_items: Lamps,
    /// Of the secondary score.
    pub multiplier: i16,
    /// The balls left, with the one in play.
    pub markers: i16,
    /// How many extra balls the score has earned.
    pub thresholds_passed: usize,
    /// What a bumper pays when it kicks. Never negative.
    pub bumper_value: i16,
    /// How often the diamond bank was completed.
    pub diamond_banks: u16,
    /// What the next effect trigger runs.
    pub effect: Option<Effect>,
}

impl Player {
    /// X11: whether this player has used crazy mode in this game.
    pub const fn is_crazy(&self) -> bool {
        self.lit_items.contains(Lamps::CRAZY)
    }

    pub(crate) fn with_markers(markers: i16) -> Self {
        let effect = Some(Effect::SmallAward);
        Self { multiplier: 1, markers, bumper_value: 1000, effect, ..Self::default() }
    }

    pub(crate) fn add_secondary(&mut self, points: i32) {
        self.secondary_score = self.secondary_score.wrapping_add(points);
    }

    pub(crate) fn add_marker(&mut self) {
        self.markers = self.markers.wrapping_add(1);
    }

    pub(crate) fn raise_multiplier(&mut self) {
        const MAX_MULTIPLIER: i16 = 9;
        if self.multiplier < MAX_MULTIPLIER {
            self.multiplier += 1;
        }
    }
}
