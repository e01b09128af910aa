//! Random draws, which unlike other operations have to come in the same order.

use borland::RandomFormula;

use super::align::Split;
use super::kinds::{Hint, Kind};
use super::surplus::{self, Draw};
use crate::analysis::runtime::{FORMULAS, drawn};
use crate::engine::operation::Operation;
use crate::engine::port::{Logged, Number};
use crate::spec::Generator;

const NAMED_PLACES: usize = 4;

/// The first differing draw, and for each side the index up to which its draws are beyond doubt.
pub(super) fn split(
    original: &[Logged],
    port: &[Logged],
    seed: Option<u32>,
) -> Option<(Split, [usize; 2])> {
    let [ours, theirs] = [original, port].map(|log| -> Vec<Draw> {
        log.iter().enumerate().filter(|(_, it)| it.operation.draws()).collect()
    });
    let agrees =
        |(a, b): &(&Draw, &Draw)| a.1.operands == b.1.operands && a.1.results == b.1.results;
    let shared = ours.iter().zip(&theirs).take_while(agrees).count();
    let (a, b) = (ours.get(shared), theirs.get(shared));
    let mut split = Split {
        original: a.map(|it| it.0),
        port: b.map(|it| it.0),
        is_traced: true,
        ..Split::default()
    };
    if let (Some(a), Some(b)) = (a, b) {
        split.hint = wrong_generator(&original[..a.0], a.1, b.1, seed);
    }
    let seedings = [seeding(original, &ours, shared), seeding(port, &theirs, shared)];
    // A port may set its seed with no call, so a lone `srand` counts only if the next draws differ.
    let is_seeded_otherwise = match seedings {
        [Some(ours), Some(theirs)] => ours.1.operands != theirs.1.operands,
        [None, None] => false,
        _ => a.and(b).is_some() && split.hint.is_none(),
    };
    if is_seeded_otherwise {
        [split.original, split.port] = seedings.map(|it| it.map(|it| it.0));
        split.hint = None;
    } else if a.or(b).is_none() {
        return None;
    } else if ours.len() != theirs.len() && split.hint.is_none() {
        blame_surplus(&mut split, &ours, &theirs);
    }
    let end = |at: Option<usize>, draws: &[Draw], log: &[Logged]| {
        at.or(draws.last().map(|it| it.0)).unwrap_or(log.len())
    };
    let ends = [end(split.original, &ours, original), end(split.port, &theirs, port)];
    Some((split, ends))
}

/// The last `srand` between the `shared` draws and the next.
fn seeding<'a>(log: &'a [Logged], draws: &[Draw], shared: usize) -> Option<Draw<'a>> {
    let end = draws.get(shared).map_or(log.len(), |it| it.0);
    let mut since = log[..end].iter().enumerate().rev().take_while(|it| !it.1.operation.draws());
    since.find(|it| it.1.operation == Operation::Srand)
}

fn blame_surplus(split: &mut Split, ours: &[Draw], theirs: &[Draw]) {
    let mut is_extra = theirs.len() > ours.len();
    let times = if ours.len() == 1 { "time" } else { "times" };
    let mut text =
        format!("the original draws {} {times} and the port {}", ours.len(), theirs.len());
    match &surplus::candidates(ours, theirs)[..] {
        [] => {}
        [only] => {
            let index = Some(only.draw.0);
            (split.original, split.port) =
                if only.is_ports { (None, index) } else { (index, None) };
            is_extra = only.is_ports;
            let (index, Logged { places, .. }) = only.draw;
            let mut side = if only.is_ports { theirs } else { ours }.iter();
            if !places.is_empty() && side.any(|it| it.0 < index && it.1.places == *places) {
                text += "; a loop goes round another number of times, so the mistake may lie in \
                         what is done with the numbers, and not in the draw";
            } else if let Some(place) = places.first().filter(|_| is_extra) {
                text += &format!("; the first extra draw is at {place}");
            }
        }
        several if several.len() <= NAMED_PLACES => {
            let places: Vec<_> = several.iter().map(|it| it.draw.1.places.join(" ")).collect();
            text += &format!("; the surplus fits any one of {}", places.join(", "));
        }
        several => text += &format!("; the surplus fits any one of {} places", several.len()),
    }
    split.hint = Some(Hint::new(if is_extra { Kind::DrawTooMany } else { Kind::DrawTooFew }, text));
}

/// Names the two generators or formulas, if each side's result is that of one from the same seed.
/// `seed` is the one in front of the step, and `earlier` is what the original has done since.
fn wrong_generator(
    earlier: &[Logged],
    original: &Logged,
    port: &Logged,
    seed: Option<u32>,
) -> Option<Hint> {
    let seed_under = |generator: Generator| {
        earlier.iter().fold(seed, |seed, it| match (it.operation, &it.operands[..]) {
            (Operation::Srand, &[Number::Whole(new)]) => Some(new.cast_unsigned()),
            (operation, _) if operation.draws() => seed.map(|it| generator.step().apply(it)),
            _ => seed,
        })
    };
    let range = match original.operands[..] {
        [Number::Whole(range)] => range as u16,
        _ => 0,
    };
    let gives = |logged: &Logged, generator, formula| {
        let result = |seed| drawn(logged.operation, (generator, formula), seed, range);
        seed_under(generator).is_some_and(|seed| logged.results == [result(seed)])
    };
    let source = |logged: &Logged| {
        if logged.operation == Operation::Rand {
            let mut of_c = Generator::ALL.into_iter().filter(|&it| it != Generator::Pascal);
            let generator = of_c.find(|&it| gives(logged, it, RandomFormula::default()))?;
            return Some((generator, generator.title().to_owned()));
        }
        let fitting = FORMULAS.iter().filter(|it| gives(logged, Generator::Pascal, it.0));
        let names: Vec<_> = fitting.map(|it| it.1).collect();
        let text = format!("{} in {}", logged.operation.title(), names.join(" or "));
        (!names.is_empty()).then_some((Generator::Pascal, text))
    };
    let ((generator, expected), (_, got)) = (source(original)?, source(port)?);
    let seed = seed_under(generator).filter(|_| original.operands == port.operands)?;
    let text = format!(
        "from the seed {seed}, the original's result is that of {expected}, and the port's that of {got}"
    );
    Some(Hint::new(Kind::Dialect, text))
}
