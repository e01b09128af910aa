//! What a hunt has left out of one entry because it is not legal.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

#[derive(Clone, Debug, Default, Serialize)]
pub struct LegalTally {
    /// The cases that were not run, because they could not be made to obey the target's conditions.
    pub unrepaired: u64,
    /// The steps that the port called not legal.
    pub not_legal: u64,
    /// The edges of the original in those steps. A finished hunt keeps only those that no compared
    /// step took.
    #[serde(serialize_with = "length")]
    pub uncompared_edges: BTreeSet<usize>,
}

impl LegalTally {
    pub fn add_declined(&mut self, edges: &[(u16, u8)]) {
        self.not_legal += 1;
        self.uncompared_edges.extend(edges.iter().map(|&(edge, _)| usize::from(edge)));
    }

    pub fn merge(&mut self, other: Self) {
        self.unrepaired += other.unrepaired;
        self.not_legal += other.not_legal;
        self.uncompared_edges.extend(other.uncompared_edges);
    }
}

fn length<S: Serializer>(edges: &BTreeSet<usize>, serializer: S) -> Result<S::Ok, S::Error> {
    edges.len().serialize(serializer)
}
