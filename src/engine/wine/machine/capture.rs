//! Copies the stopped program into a snapshot.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::WineMachine;
use crate::engine::wine::context::{FloatState, narrow};
use crate::ne::FarPtr;
use crate::win16::snapshot::{SavedSegment, Snapshot};

impl WineMachine {
    /// Wine has selectors for memory that is not there. Those are left out, so that using one is
    /// a fault in the emulator too.
    pub(in crate::engine::wine) fn snapshot(&self, sha256: &str, engine: &str) -> Result<Snapshot> {
        self.ensure_stopped()?;
        let (memory, mut segments) = (&self.process.memory, Vec::new());
        let mut owners = HashMap::new();
        for live in memory.ldt.segments() {
            let mut bytes = vec![0; memory.segment_size(live.selector).unwrap_or(0) as usize];
            let (selector, is_code) = (live.selector, live.is_code);
            if memory.read(FarPtr::new(selector, 0), &mut bytes).is_ok() {
                let first = *owners.entry((live.base, bytes.len())).or_insert(selector);
                let alias_of = (first != selector).then_some(first);
                segments.push(SavedSegment { selector, is_code, alias_of, bytes });
            }
        }
        for (index, &selector) in self.selectors.iter().enumerate() {
            let is_saved = segments.iter().any(|segment| segment.selector == selector);
            ensure!(is_saved, "segment {} of the program is no longer in memory", index + 1);
        }
        let mut imports: Vec<_> = self.imports.clone().into_iter().collect();
        imports.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Snapshot {
            program_sha256: sha256.to_owned(),
            engine: engine.to_owned(),
            registers: narrow(&self.current),
            x87: FloatState::of(self.thread)?.x87(),
            selectors: self.selectors.clone(),
            imports,
            segments,
        })
    }
}
