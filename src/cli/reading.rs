//! The options for files that parity16 did not write.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::spec::{DecimalMark, ReadOptions, Target, same_name};

#[derive(clap::Args)]
#[command(next_help_heading = "Files from other tools")]
pub(super) struct ReadArgs {
    /// Read the column THEIRS as OURS; with nothing after `=`, ignore it
    #[arg(long, value_name = "THEIRS=OURS", value_parser = pair)]
    column: Vec<(String, String)>,
    /// What each step calls, with its arguments, in a file with no `entry` column
    #[arg(long, value_name = "CALL")]
    entry: Option<String>,
    /// Read this column as hex, even without 0x
    #[arg(long, value_name = "COLUMN")]
    hex: Vec<String>,
    /// Decide numbers such as 1,234 and 1.234
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
}

#[derive(clap::Args)]
pub(super) struct CompareArgs {
    #[command(flatten)]
    reading: ReadArgs,
    /// Compare reals only to the digits that the trace prints, which is not exact
    #[arg(long)]
    printed_precision: bool,
}

fn pair(text: &str) -> Result<(String, String)> {
    let (theirs, ours) =
        text.rsplit_once('=').context("expected THEIRS=OURS, such as PosX=ball.x")?;
    Ok((theirs.trim().to_owned(), ours.trim().to_owned()))
}

impl ReadArgs {
    /// A flag takes the place of what the target says.
    fn add_to(&self, options: &mut ReadOptions) -> Result<()> {
        let is_replaced = |name: &str| self.column.iter().any(|(it, _)| same_name(it, name));
        options.columns.retain(|(theirs, _)| !is_replaced(theirs));
        for (theirs, ours) in &self.column {
            options.rename(theirs, ours).context("--column")?;
        }
        options.entry = self.entry.clone().or(options.entry.take());
        options.hex.extend_from_slice(&self.hex);
        options.decimal_mark = self.decimal_mark.or(options.decimal_mark);
        Ok(())
    }

    pub fn apply(&self, mut shared: Arc<Target>) -> Result<Arc<Target>> {
        let target = Arc::make_mut(&mut shared);
        self.add_to(&mut target.reading)?;
        self.column
            .iter()
            .try_for_each(|(_, ours)| target.check_column(ours))
            .context("--column")?;
        self.hex.iter().try_for_each(|name| target.check_hex_column(name)).context("--hex")?;
        self.entry.as_ref().map(|text| target.parse_call(text)).transpose().context("--entry")?;
        Ok(shared)
    }
}

impl CompareArgs {
    /// The words that make another command read a trace in the same way.
    pub fn flags(&self) -> Vec<String> {
        let ReadArgs { column, entry, hex, decimal_mark } = &self.reading;
        let columns = column.iter().map(|(theirs, ours)| ("--column", format!("{theirs}={ours}")));
        let mark = decimal_mark.and_then(|it| clap::ValueEnum::to_possible_value(&it));
        let flags = columns
            .chain(entry.iter().map(|it| ("--entry", it.clone())))
            .chain(hex.iter().map(|it| ("--hex", it.clone())))
            .chain(mark.map(|it| ("--decimal-mark", it.get_name().to_owned())));
        let flags = flags.flat_map(|(flag, value)| [flag.to_owned(), value]);
        flags.chain(self.printed_precision.then(|| "--printed-precision".into())).collect()
    }

    pub fn options(&self) -> Result<ReadOptions> {
        let mut options =
            ReadOptions { printed_precision: self.printed_precision, ..ReadOptions::default() };
        self.reading.add_to(&mut options)?;
        Ok(options)
    }

    pub fn apply(&self, mut target: Arc<Target>) -> Result<Arc<Target>> {
        Arc::make_mut(&mut target).reading.printed_precision |= self.printed_precision;
        self.reading.apply(target)
    }
}
