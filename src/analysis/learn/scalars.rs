//! From guesses about bytes to one type for each.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{ANSWER_BYTES, Cell, Evidence, Space, SpaceId, Study, Tag, Weight};
use super::recording::Tape;
use crate::image::ne::RelocationTarget;
use crate::machine::FarPtr;
use crate::spec::Scalar;

/// A sign is passed along so many copies.
const SIGN_STEPS: usize = 2;

pub struct Scalars {
    /// By space and offset. No two overlap, and none overlaps `loaded`.
    all: BTreeMap<SpaceId, BTreeMap<u16, Scalar>>,
    /// Pointers and selectors that the loader fills in and that the calls only read, with their sizes.
    pub loaded: BTreeMap<Cell, usize>,
}

impl Scalars {
    pub fn new(study: &Study) -> Self {
        let (evidence, loaded) = (&study.evidence, loaded(study));
        let mut taken: FxHashSet<_> =
            loaded.iter().flat_map(|(&at, &size)| (0..size).map(move |it| at.plus(it))).collect();
        let mut guesses = guesses(study);
        // A seed is one long, even where the code moves it by words.
        let seeds = study.setting.runtime.routines.iter().filter_map(|it| {
            let at = it.seed?.at;
            Some(study.spaces.find(&Space::Static(at.segment))?.at(at.offset))
        });
        guesses.extend(seeds.map(|cell| (cell, Scalar::I32, Weight::Sure)));
        guesses.sort_by_key(|&(cell, scalar, weight)| {
            (std::cmp::Reverse((weight, scalar.size(), rank(scalar))), cell)
        });
        let (signs, mut all) = (signs(evidence), BTreeMap::<_, BTreeMap<_, _>>::new());
        for (cell, scalar, _) in guesses {
            let space = study.spaces.get(cell.space);
            let is_memory =
                matches!(space, Space::Static(_) | Space::Object { .. } | Space::Frame(_));
            let bytes = (0..scalar.size()).map(|it| cell.plus(it));
            let is_free =
                |it: Cell| !taken.contains(&it) && (!is_memory || evidence.of(it).is_touched());
            if usize::from(cell.offset) + scalar.size() <= 0x1_0000 && bytes.clone().all(is_free) {
                taken.extend(bytes);
                let sign = signs.get(&cell.plus(scalar.size() - 1)).copied();
                all.entry(cell.space).or_default().insert(cell.offset, with_sign(scalar, sign));
            }
        }
        for (cell, _) in evidence
            .uses
            .iter()
            .filter(|(cell, it)| (it.is_touched() || it.matters) && !taken.contains(cell))
        {
            all.entry(cell.space).or_default().insert(cell.offset, Scalar::Bytes(1));
        }
        Self { all, loaded }
    }

    pub fn of(&self, space: SpaceId) -> &BTreeMap<u16, Scalar> {
        const NONE: &BTreeMap<u16, Scalar> = &BTreeMap::new();
        self.all.get(&space).unwrap_or(NONE)
    }

    pub fn at(&self, cell: Cell) -> Option<Scalar> {
        self.of(cell.space).get(&cell.offset).copied()
    }

    /// Whether a word with this tag is a half of a pointer, and so differs between engines.
    pub fn is_address(&self, tag: Tag) -> bool {
        let Some(cell) = tag.cell() else { return matches!(tag, Tag::Stack | Tag::Selector) };
        [cell, cell.minus(2)]
            .iter()
            .any(|it| self.at(*it) == Some(Scalar::Far) || self.loaded.get(it) == Some(&4))
    }

    /// Where the last scalar of a space ends.
    pub fn extent(&self, space: SpaceId) -> usize {
        self.of(space).last_key_value().map_or(0, |(&offset, it)| usize::from(offset) + it.size())
    }
}

/// A pointer is often added to as a long, and a float copied as one.
fn rank(scalar: Scalar) -> u8 {
    match scalar {
        Scalar::Far => 3,
        Scalar::F32 | Scalar::F64 => 2,
        _ => 1,
    }
}

fn with_sign(scalar: Scalar, is_signed: Option<bool>) -> Scalar {
    match (scalar, is_signed) {
        (Scalar::U8, Some(true)) => Scalar::I8,
        (Scalar::I16, Some(false)) => Scalar::U16,
        (Scalar::I32, Some(false)) => Scalar::U32,
        _ => scalar,
    }
}

/// Signed use counts for more, since a range check compares even a signed number as unsigned.
fn signs(evidence: &Evidence) -> FxHashMap<Cell, bool> {
    let known = evidence.uses.iter().filter(|it| it.1.is_signed || it.1.is_unsigned);
    let mut signs: FxHashMap<_, _> = known.map(|(&cell, it)| (cell, it.is_signed)).collect();
    for _ in 0..SIGN_STEPS {
        let mut passed = FxHashMap::default();
        for (to, from) in evidence.copies.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
            if let Some(&sign) = signs.get(&from).filter(|_| !signs.contains_key(&to)) {
                *passed.entry(to).or_default() |= sign;
            }
        }
        signs.extend(passed);
    }
    signs
}

/// A value that is copied or compared whole has one type at both ends.
fn guesses(study: &Study) -> Vec<(Cell, Scalar, Weight)> {
    let (evidence, mut neighbours) = (&study.evidence, FxHashMap::<_, Vec<_>>::default());
    // Every answer of one import has the same type.
    let folded = |cell: Cell| match study.spaces.get(cell.space) {
        Space::Answers(_) => cell.space.at(cell.offset % ANSWER_BYTES),
        _ => cell,
    };
    let copies =
        evidence.copies.iter().chain(&evidence.compared).map(|&(a, b)| (folded(a), folded(b)));
    let copies: FxHashSet<_> = copies.flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    copies.iter().for_each(|&(a, b)| neighbours.entry(a).or_default().push(b));
    let is_copy = |a, b| copies.contains(&(a, b));
    let mut all: FxHashSet<_> =
        evidence.guesses.iter().map(|it| (folded(it.0), it.1, it.2)).collect();
    let mut waiting = Vec::from_iter(all.iter().copied());
    while let Some((cell, scalar, weight)) = waiting.pop() {
        for &other in neighbours.get(&cell).into_iter().flatten() {
            let guess =
                (other, scalar, if weight == Weight::Sure { weight } else { Weight::Moved });
            if (1..scalar.size()).all(|it| is_copy(cell.plus(it), other.plus(it)))
                && all.insert(guess)
            {
                waiting.push(guess);
            }
        }
    }
    all.retain(|it| it.1 != Scalar::Far || !is_mostly_number(study, it.0));
    all.into_iter().chain(pointer_arguments(study)).collect()
}

/// An argument may be a pointer in some calls only. A trace can hold those calls or the others.
fn is_mostly_number(study: &Study, cell: Cell) -> bool {
    let Space::Arguments(subject) = *study.spaces.get(cell.space) else { return false };
    let tapes = study.setting.tapes_of(subject).map(|it| it.1);
    let numbers = tapes.clone().filter(|tape| {
        let value = argument(study, tape, cell.offset).unwrap_or_default();
        value != FarPtr::NULL
            && tape.before.rest(value).is_empty()
            && study.setting.segments.location_of(value).is_none()
    });
    2 * numbers.count() > tapes.count()
}

fn argument(study: &Study, tape: &Tape, offset: u16) -> Option<FarPtr> {
    tape.before.far(tape.entry.stack_top().plus(study.setting.return_size(tape) + offset))
}

/// Arguments that always point to data, though the calls may only pass them on.
fn pointer_arguments(study: &Study) -> Vec<(Cell, Scalar, Weight)> {
    let (setting, mut found) = (study.setting, Vec::new());
    for (id, space) in study.spaces.iter() {
        let Space::Arguments(subject) = *space else { continue };
        let tapes = setting.tapes_of(subject).map(|it| it.1);
        let size = tapes.clone().next().map_or(0, |it| super::draft::argument_bytes(study, it));
        for offset in (0..size.saturating_sub(3)).step_by(2) {
            let mut values = tapes.clone().map(|tape| {
                argument(study, tape, offset)
                    .filter(|&it| it.selector.0 & 7 == 7 && !tape.before.rest(it).is_empty())
            });
            found.extend(values.all(|it| it.is_some()).then_some((
                id.at(offset),
                Scalar::Far,
                Weight::Paired,
            )));
        }
    }
    found
}

fn loaded(study: &Study) -> BTreeMap<Cell, usize> {
    let (setting, mut found) = (study.setting, BTreeMap::new());
    let recording = setting.recording;
    for (id, space) in study.spaces.iter() {
        let Space::Static(number) = *space else { continue };
        let relocations = &setting.program.file.segments[number.index()].relocations;
        let relocations =
            relocations.iter().filter(|it| !matches!(it.target, RelocationTarget::OsFixup(_)));
        let sites: BTreeSet<_> = relocations
            .flat_map(|it| it.sites.iter().map(|&site| (site, it.kind.width())))
            .collect();
        for (site, size) in sites {
            let (cell, at) = (id.at(site), FarPtr::new(setting.segments.selector(number), site));
            if study.evidence.any(cell, size, |it| it.is_touched())
                && !study.evidence.any(cell, size, |it| it.is_written)
                && recording
                    .tapes
                    .iter()
                    .all(|it| it.before.bytes(at, size) == recording.start.bytes(at, size))
            {
                found.insert(cell, size);
            }
        }
    }
    found
}
