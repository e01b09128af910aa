//! The rules by which two accounts of one step are compared. `replay` holds a typed row against an
//! engine's step, and `diff` holds two rows of text against each other, but both come through here.

use super::{Difference, Inexactness};
use crate::trace::Digest;

const BEYOND_PRINTED_DIGITS: &str =
    "it differs only beyond the digits that were printed; --printed-precision compares just those";

/// Two accounts of one step, of which the first is expected.
///
/// Each `compare_` method tells `found` of every mismatch, and gives how many values it compared.
pub(super) trait StepPair {
    type Error;

    /// Whether either ends in a runtime error or a fault.
    fn ends_case(&self) -> bool;

    /// Whether both end in an error, and something besides it is stated all the same.
    fn states_more_than_error(&self) -> bool {
        false
    }

    /// Gives `false` if the step was cut short for lack of an answer, so that the rest means nothing.
    fn compare_answers(&mut self, found: &mut Comparison) -> Result<bool, Self::Error>;

    fn compare_results(&mut self, found: &mut Comparison) -> Result<u64, Self::Error>;

    /// Gives the digests of the two states, if both are known and cover the same fields.
    fn digests(&self) -> Result<Option<[Digest; 2]>, Self::Error>;

    fn compare_fields(
        &mut self,
        digests: Option<[Digest; 2]>,
        found: &mut Comparison,
    ) -> Result<u64, Self::Error>;

    fn compare_calls(&mut self, found: &mut Comparison) -> Result<u64, Self::Error>;

    /// Whether the digests are known to differ by more than the fields that were found to.
    fn digest_shows_more(&self, _expected: Digest) -> bool {
        false
    }

    fn describe_digests(&self, digests: [Digest; 2]) -> Difference;
}

/// What the comparison of one step has found.
#[derive(Default)]
pub struct Comparison {
    /// How many values were compared.
    pub values: u64,
    /// This is `None` unless reals need to agree only in the digits that were printed.
    pub inexactness: Option<Inexactness>,
    /// This is `None` where only the outcome matters, since describing a difference takes time.
    pub(super) differences: Option<Vec<Difference>>,
    mismatches: usize,
}

impl Comparison {
    pub(super) fn new(is_tolerant: bool, describes: bool) -> Self {
        let inexactness = is_tolerant.then(Inexactness::default);
        Self { inexactness, differences: describes.then(Vec::new), ..Self::default() }
    }

    pub fn agrees(&self) -> bool {
        self.mismatches == 0
    }

    /// The same outcome, with only this many of its values counted as evidence.
    pub(super) fn counting(&self, values: u64) -> Self {
        Self { values, differences: None, ..*self }
    }

    pub(super) fn add_step<P: StepPair>(&mut self, pair: &mut P) -> Result<(), P::Error> {
        if !pair.compare_answers(self)? {
            self.values += 1;
            return Ok(());
        }
        let results = pair.compare_results(self)?;
        // After an error the program would be gone, so the error is the step's one value.
        self.values += if pair.ends_case() { 1 } else { results };
        if pair.ends_case() && !pair.states_more_than_error() {
            return Ok(());
        }
        let (digests, before_fields) = (pair.digests()?, self.mismatches);
        self.values += pair.compare_fields(digests, self)?;
        let fields_differ = self.mismatches > before_fields;
        self.values += pair.compare_calls(self)?;
        // A field that differs changes the digest too, which is not worth a second difference.
        if let Some([expected, got]) = digests
            && expected != got
            && (!fields_differ || (self.differences.is_some() && pair.digest_shows_more(expected)))
        {
            self.mismatch(None, || pair.describe_digests([expected, got]));
        }
        Ok(())
    }

    /// `gap` is the distance between two reals, if one is what printing the other gives.
    pub(super) fn tolerates(&self, gap: Option<f64>) -> bool {
        gap.is_some() && self.inexactness.is_some()
    }

    /// Takes two values that are not the same. They are a difference unless `gap` is tolerated.
    pub(super) fn mismatch(&mut self, gap: Option<f64>, describe: impl FnOnce() -> Difference) {
        if let (Some(gap), Some(inexactness)) = (gap, &mut self.inexactness) {
            *inexactness = inexactness.sum(Inexactness { values: 1, largest_gap: gap });
            return;
        }
        self.mismatches += 1;
        if let Some(differences) = &mut self.differences {
            differences.push(match gap {
                Some(_) => describe().with_note(BEYOND_PRINTED_DIGITS),
                None => describe(),
            });
        }
    }
}
