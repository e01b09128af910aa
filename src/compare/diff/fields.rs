//! The fields and the digests of one row of each trace.

use anyhow::Result;

use super::Diff;
use crate::compare::Difference;
use crate::compare::meaning::{self, Likeness};
use crate::compare::pair::{BATCH, Pair};

impl Diff {
    pub(super) fn compare_fields(&mut self, is_first: bool) -> Result<u64> {
        let [a, b] = &self.sides;
        let (mut values, mut unlike, mut placeholders) = (0, Vec::new(), Vec::new());
        if is_first {
            for pair in &mut self.pairs {
                pair.held[0].clear();
                (pair.alike, pair.is_lost) = (true, false);
            }
        }
        for (batch, [ours, theirs]) in self.pairs.chunks_mut(BATCH).zip(&self.batch_spans) {
            if !(a.is_blank(ours) && b.is_blank(theirs)) {
                for pair in batch {
                    if pair.take([a.cell(pair.columns[0]), b.cell(pair.columns[1])]) {
                        placeholders.push((pair.columns[0], pair.held[0].clone()));
                    }
                }
            }
        }
        for (index, pair) in self.pairs.iter().enumerate() {
            values += u64::from(!pair.held[0].is_empty() && !pair.is_lost);
            if !pair.alike {
                unlike.push(index);
            }
        }
        let digests = if self.digests_compare { a.digest()?.zip(b.digest()?) } else { None };
        self.lacks_digest |= digests.is_none() && !is_first;
        for (column, cell) in placeholders {
            self.note_placeholder(column, &cell, digests.is_some());
        }
        let (known, mut suspects) = (self.differences.len(), Vec::new());
        for index in unlike {
            let Pair { columns, held: [first, second], .. } = &self.pairs[index];
            let (columns, texts) = (*columns, self.plain_texts([first, second], *columns)?);
            let has_start_value = texts.iter().any(String::is_empty);
            let likeness = if has_start_value {
                Likeness::DependsOnType
            } else {
                meaning::of_values(&texts[0], &texts[1])
            };
            // `record` writes a cell only for a change, so equal digests would mean an edited one.
            let deciding = digests.filter(|(a, b)| a != b || !has_start_value);
            match (likeness, deciding) {
                (Likeness::SameReal48 | Likeness::DependsOnType, Some(_)) => {
                    suspects.push(columns[0])
                }
                _ => self.note(columns.map(Some), texts, likeness),
            }
        }
        self.trusts_digests |=
            digests.is_some() && !(suspects.is_empty() && self.unpaired.is_empty());
        if let Some((expected, got)) = digests.filter(|(expected, got)| expected != got)
            && self.differences.len() == known
        {
            let difference = Difference::new("digest", expected, got);
            self.differences.push(difference.with_note(self.suspicion(&suspects)));
        }
        Ok(values + u64::from(digests.is_some()))
    }

    fn suspicion(&self, columns: &[usize]) -> String {
        const SHOWN: usize = 8;
        let names = columns.iter().map(|&column| &self.sides[0].columns.names[column]);
        let names: Vec<_> = names.chain(&self.unpaired).take(SHOWN).map(String::as_str).collect();
        if names.is_empty() {
            return "a cell is damaged, or fields without a column differ".to_owned();
        }
        format!("the cause may be in {}; `replay` can tell", names.join(", "))
    }
}
