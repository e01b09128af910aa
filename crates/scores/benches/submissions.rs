//! Verified submissions a second, beside the same replays with no HTTP and no database.

#[path = "../tests/api/support.rs"]
mod support;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use pinball_scores::messages::Submission;
use pinball_scores::verify::Claim;
use support::{NO_RATES, Server, play};

const GAMES: u32 = 400;

fn per_second(games: &[Submission], threads: usize, work: impl Fn(&Submission) + Sync) -> f64 {
    let (next, start) = (AtomicUsize::new(0), Instant::now());
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(game) = games.get(next.fetch_add(1, Ordering::Relaxed)) {
                    work(game);
                }
            });
        }
    });
    games.len() as f64 / start.elapsed().as_secs_f64()
}

fn main() {
    let clients = 2 * std::thread::available_parallelism().unwrap().get();
    for (name, crazy) in [("ordinary", false), ("crazy mode used once", true)] {
        let games: Vec<_> = (1..=GAMES).map(|seed| play(seed, 1, crazy).remove(0)).collect();
        let folder = tempfile::TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let server = Server::start(folder.path(), &NO_RATES);
        let served = per_second(&games, clients, |game| assert_eq!(server.submit(game).0, 201));
        let bare = per_second(&games, clients, |game| {
            Claim::new(game.clone()).and_then(Claim::replay).unwrap();
        });
        let bytes = games.iter().map(|game| game.inputs.len()).sum::<usize>() / games.len();
        println!(
            "{name}: {served:.0} a second from {clients} clients, {:.2} of the bare replay's \
             {bare:.0}; inputs of {bytes} bytes",
            served / bare
        );
    }
}
