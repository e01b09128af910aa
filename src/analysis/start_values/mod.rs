//! Checks a port where the program is absent.
//!
//! While the program is at hand, `writing` has the emulator replay each trace, and keeps a checksum
//! of the trace, the target and the start. Later a trace is judged only if that checksum still fits,
//! so all that the emulator would have vouched for, it has.

mod writing;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use sha2::Digest;

pub use self::writing::{Renewal, Sources, keep_current, write};
use super::starts::start_named_by;
use crate::compare::{Options, TraceVerdict, replay_alone};
use crate::engine::Engine;
use crate::engine::checked::Scrutiny;
use crate::spec::{StartValues, State, Target, ValueTexts};
use crate::support::interrupt;
use crate::trace::{Digester, Role, TraceReader};

/// A target whose program is absent.
pub struct WithoutProgram {
    pub target: Arc<Target>,
    pub values: StartValues,
}

impl WithoutProgram {
    /// What every verdict has to say.
    pub fn note(&self) -> String {
        format!(
            "the emulator did not run, because {} does not exist: the port was compared only with \
             the traces, which the emulator had checked when {} was written",
            self.target.program.path.display(),
            StartValues::path_for(&self.target.path).display()
        )
    }

    pub fn replay(
        &self,
        port: &mut Box<dyn Engine>,
        path: &Path,
        options: Options,
        scrutiny: Scrutiny,
    ) -> TraceVerdict {
        match self.confirmed_start(path, scrutiny) {
            Ok((target, start)) => replay_alone((&target, &start), port, path, options),
            Err(error) => {
                TraceVerdict { without_emulator: true, ..TraceVerdict::failed(path, &error) }
            }
        }
    }

    fn confirmed_start(&self, path: &Path, scrutiny: Scrutiny) -> Result<(Target, State)> {
        let (values, file) = (&self.values, StartValues::path_for(&self.target.path));
        let (trace, file, renewal) = (path.display(), file.display(), StartValues::RENEWAL);
        let name = start_named_by(path, &self.target).or_else(|| values.start.clone());
        let name = name.unwrap_or_else(|| "the target's snapshot".to_owned());
        let texts = values.starts.get(&name).with_context(|| {
            format!("{trace}: {file} has no values for its start, {name}: {renewal}")
        })?;
        let target = Target::clone(&self.target).with_kept_start(&name, texts);
        let start = target.kept_state().with_context(|| format!("to renew {file}, {renewal}"))?;
        let (checksum, _) = checksum_of(path, values, &target, &start)?;
        let fits = |known: &String| known.eq_ignore_ascii_case(&checksum);
        match values.refused.values().find(|it| fits(&it.checksum)) {
            Some(refused) if refused.only_blind_spots && scrutiny == Scrutiny::None => {}
            Some(refused) => bail!(
                "{trace}: it cannot be judged without the program, because {}{}",
                refused.cause,
                if refused.only_blind_spots { "; --no-blind-spots does without" } else { "" }
            ),
            None => ensure!(
                values.traces.values().any(fits),
                "{trace}: nothing shows that this is what the original does, since the trace is \
                 newer than {file}, lies outside what that covers ({}), or one of the two was \
                 edited: {renewal}",
                values.covers.join(", ")
            ),
        }
        Ok((target, start))
    }
}

/// Covers all that the emulator's verdict on a trace depends on. Also gives the start values that
/// the trace needs for the fields that only its description has.
fn checksum_of(
    path: &Path,
    values: &StartValues,
    target: &Target,
    start: &State,
) -> Result<(String, ValueTexts)> {
    let is_file = fs_err::metadata(path)?.is_file();
    ensure!(
        is_file,
        "{}: without the program, a trace cannot be a pipe or a device",
        path.display()
    );
    let former = TraceReader::open(path, Role::Recording, target, start)?.former_start_values();
    let digest = Digester::new(&target.layout).of(start).to_string();
    let mut hasher = values.hasher()?;
    hasher.update(serde_json::to_vec(&(target.start_name(), digest, &former))?);
    // Git may change the line ends.
    let (mut file, mut has_return) = (BufReader::new(fs_err::File::open(path)?), false);
    while let bytes @ [.., last] = file.fill_buf()? {
        interrupt::check()?;
        let lone_return = has_return && bytes[0] != b'\n';
        hasher.update(if lone_return { "\r" } else { "" });
        for line in bytes.split_inclusive(|&it| it == b'\n') {
            match line {
                [text @ .., b'\r', b'\n'] => [text, b"\n"].iter().for_each(|it| hasher.update(it)),
                [text @ .., b'\r'] | text => hasher.update(text),
            }
        }
        has_return = *last == b'\r';
        let length = bytes.len();
        file.consume(length);
    }
    Ok((hex::encode(&hasher.finalize()[..12]), former))
}
