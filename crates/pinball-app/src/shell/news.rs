//! What has just happened, for the few seconds that the panel tells of it.

use pinball::{Contact, Mode, ModernGame, RecordId};

use crate::frame::News;

/// In timer periods: about three seconds.
const SHOWN_FOR: u8 = 100;

#[derive(Default)]
pub struct Bulletin(Option<(News, u8)>);

impl Bulletin {
    pub fn current(&self) -> Option<News> {
        self.0.map(|(news, _)| news)
    }

    /// For the states on both sides of a tick.
    pub fn follow(&mut self, before: &ModernGame, game: &ModernGame) {
        let older = self.0.and_then(|(news, left)| Some((news, left.checked_sub(1)?)));
        let latest = news_of(before, game).map(|news| (news, SHOWN_FOR)).or(older);
        self.0 = latest.filter(|_| game.mode == Mode::Playing);
    }
}

fn news_of(before: &ModernGame, game: &ModernGame) -> Option<News> {
    let markers = |it: &ModernGame| it.players[before.current_player].markers;
    let flags = |it: &ModernGame| {
        RecordId::LOCKS.iter().filter(|&&id| it.records[id].contact == Contact::FILLED).count()
    };
    if game.current_player != before.current_player {
        Some(News::Turn(game.current_player + 1))
    } else if markers(game) < markers(before) {
        Some(News::BallsLeft(markers(game)))
    } else if markers(game) > markers(before) {
        Some(News::ExtraBall)
    } else {
        (flags(game) > flags(before)).then(|| News::Flags(flags(game)))
    }
}
