//! What the game tells the program around it.

/// Something that the game asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Play this sound in place of the last.
    Sound(Sound),
    /// Open the help.
    Help,
    /// Turn sound on or off.
    ToggleSound,
}

/// The game's sounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sound {
    /// The launcher fires.
    Launch = 2001,
    /// A kicking rail kicks.
    Rail = 2002,
    /// A game starts, or a player joins it.
    Join = 2003,
    /// A ball rolls over a trigger.
    Trigger = 2004,
    /// A magnet lets go.
    Magnet = 2005,
    /// A bumper kicks.
    Bumper = 2006,
    /// The score passes a threshold.
    ExtraBall = 2007,
    /// A turn ends.
    BallEnd = 2008,
    /// The last turn has ended.
    GameOver = 2009,
    /// A hole takes a ball.
    Capture = 2010,
    /// A ball comes out of the special hole.
    Spawn = 2011,
    /// A group of a bank drops.
    BankTarget = 2012,
    /// The claw lets go.
    Claw = 2013,
    /// The table is nudged.
    Nudge = 2014,
    /// It was nudged too often.
    Tilt = 2015,
    /// The wheel is full.
    FifthLock = 2016,
    /// A bank's last group drops.
    BankComplete = 2017,
    /// The word or the top lanes are all lit.
    LampsComplete = 2018,
    /// A flipper rises.
    FlipperUp = 2020,
    /// A flipper falls.
    FlipperDown = 2021,
}

impl Sound {
    /// The number that the reference program passes to Windows.
    pub const fn id(self) -> u16 {
        self as u16
    }
}
