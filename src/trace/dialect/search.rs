//! Which of a file's first lines is the header. A row that is passed over or taken for the header
//! goes unread, and so could hide a difference.

use std::collections::HashSet;

use super::cells;
use crate::target::RESERVED_COLUMNS;
use crate::trace::{Origin, ReadOptions};

/// Its text and its number.
type Line<'a> = (&'a str, u64);

pub(super) struct Search<'a> {
    pub separators: &'a [char],
    pub options: &'a ReadOptions,
    pub is_field: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub line: u64,
    pub separator: char,
    pub rank: Rank,
    cells: usize,
    has_numbers: bool,
}

/// How much a line looks like the header, in falling order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub has_step_and_entry: bool,
    pub known_names: usize,
    is_as_wide_as_next: bool,
    /// The cells up to the last that is not empty. A spreadsheet pads a title.
    width: usize,
}

impl Search<'_> {
    /// `is_cut` says that the last line may go on.
    pub fn among(&self, lines: &[Line], is_cut: bool) -> Option<Candidate> {
        let (mut best, mut has_rows_begun) = (None::<Candidate>, false);
        let mut shapes_of_rows = HashSet::new();
        for (index, &line) in lines.iter().enumerate() {
            let next = lines.get(index + 1).map_or("", |(text, _)| text);
            let next = Some(next).filter(|_| !is_cut || index + 2 < lines.len());
            has_rows_begun |= best.is_some_and(|it| {
                it.rank.known_names > 0 && cells(line.0, it.separator).any(is_number)
            });
            let (rows, candidates): (Vec<_>, Vec<_>) = (self.candidates(line, next))
                .partition(|it| it.has_numbers && !it.rank.has_step_and_entry);
            shapes_of_rows.extend(rows.iter().map(|it| (it.separator, it.cells)));
            for candidate @ Candidate { separator, rank, cells, .. } in candidates {
                // Read with another separator, any row is a single name.
                let may_be_row = shapes_of_rows.contains(&(separator, cells))
                    || (cells == 1 && !shapes_of_rows.is_empty());
                let is_free = !has_rows_begun && (rank.known_names > 0 || !may_be_row);
                if best.is_none_or(|it| rank > it.rank) && (rank.has_step_and_entry || is_free) {
                    best = Some(candidate);
                }
            }
            if best.is_some_and(|it| it.rank.has_step_and_entry) {
                break;
            }
        }
        best
    }

    /// Only those above the first line with numbers. Of equals it takes the last.
    pub fn among_comments(&self, comments: &[Line], lines: &[Line]) -> Option<Candidate> {
        let first_row =
            lines.iter().find(|&&it| self.candidates(it, None).any(|it| it.has_numbers));
        let above = comments.iter().take_while(|it| first_row.is_none_or(|row| it.1 < row.1));
        let candidates = above.filter_map(|&(text, number)| {
            let (below, _) = lines.get(lines.partition_point(|it| it.1 < number))?;
            let widest = self.separators.iter().map(|&it| cells(below, it).count()).max()?;
            let names = text.replacen('#', "", 1);
            let mut candidates = self.candidates((&names, number), Some(below));
            let candidate =
                candidates.find(|it| it.rank.is_as_wide_as_next && it.cells == widest)?;
            (!candidate.has_numbers && !Origin::is_announced_by(text)).then_some(candidate)
        });
        candidates.max_by_key(|it| it.rank.known_names)
    }

    /// Such as `step,0,1,2`.
    pub fn among_numbers(&self, line: Line) -> Option<Candidate> {
        self.candidates(line, None).find(|it| it.rank.known_names > 0)
    }

    /// `next` is the line below, if it is known.
    fn candidates(
        &self,
        (text, line): Line,
        next: Option<&str>,
    ) -> impl Iterator<Item = Candidate> {
        self.separators.iter().map(move |&separator| {
            let all: Vec<_> = cells(text, separator).collect();
            let names = all.iter().filter(|cell| !cell.is_empty());
            let names: Vec<_> = names.map(|it| self.options.our_name(it).unwrap_or(it)).collect();
            let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
            let is_known = |name: &str| {
                RESERVED_COLUMNS.iter().any(|it| name.eq_ignore_ascii_case(it))
                    || (self.is_field)(name)
                    || self.options.our_name(name).is_some()
            };
            let rank = Rank {
                has_step_and_entry: has("step") && has("entry"),
                known_names: all.iter().filter(|name| is_known(name)).count(),
                is_as_wide_as_next: next.is_none_or(|it| all.len() == cells(it, separator).count()),
                width: all.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
            };
            let has_numbers = names.iter().any(|it| is_number(it));
            Candidate { line, separator, rank, cells: all.len(), has_numbers }
        })
    }
}

/// In any spelling, but not a name such as `1up`.
fn is_number(cell: &str) -> bool {
    let is_part = |it: char| !it.is_alphabetic() || it.is_ascii_hexdigit() || "xXhH".contains(it);
    cell.trim_start_matches(['-', '+', '$', '.']).starts_with(|first: char| first.is_ascii_digit())
        && cell.chars().all(is_part)
}
