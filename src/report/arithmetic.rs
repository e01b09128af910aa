//! The compared arithmetic of one step, as text.

use std::fmt;

use crate::analysis::explain::arithmetic::{Aligned, Arithmetic, Kind, Side};

impl Kind {
    fn title(self) -> &'static str {
        match self {
            Self::Sign => "a wrong sign",
            Self::Swapped => "swapped values",
            Self::Rounding => "rounding",
            Self::Dialect => "the wrong dialect",
            Self::QuotientForRemainder => "quotient for remainder",
            Self::RemainderForQuotient => "remainder for quotient",
            Self::Wrap16 => "a 16-bit wrap",
            Self::LeftOut => "a term left out",
            Self::DrawTooMany => "a Random draw too many",
            Self::DrawTooFew => "a Random draw too few",
            Self::EventOrder => "events out of order",
        }
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.finding {
            Aligned::NoRuntime => writeln!(
                f,
                "Arithmetic: no routine of Borland's runtime was found in the original."
            )?,
            Aligned::NoPortLog => {
                writeln!(f, "Arithmetic: the port gives no log, so there is nothing to align.")?
            }
            Aligned::Agrees { original: 0, port: 0 } => {
                writeln!(f, "Arithmetic: neither side logs any in this step.")?
            }
            Aligned::Agrees { original, port } => {
                writeln!(
                    f,
                    "Arithmetic: no logged operation explains it ({original} in the original, {port} in the port)."
                )?;
                writeln!(f, "  Look at what no log shows: plain integers, conditions and stores.")?;
            }
            Aligned::Parts { original, port, is_traced, is_located } => {
                if *is_located {
                    writeln!(f, "Arithmetic: the two part here.")?;
                } else {
                    writeln!(f, "Arithmetic: cannot tell which line of the port is wrong.")?;
                    writeln!(
                        f,
                        "  The two differ here, but an earlier value or condition may be the cause."
                    )?;
                }
                write_side(f, "original", original.as_ref())?;
                write_side(f, "port", port.as_ref())?;
                if !is_traced {
                    writeln!(
                        f,
                        "  No differing value could be traced to this, so it may be harmless."
                    )?;
                }
            }
        }
        self.hints
            .iter()
            .try_for_each(|it| writeln!(f, "Likely {}: {}.", it.kind.title(), it.evidence))
    }
}

fn write_side(f: &mut fmt::Formatter<'_>, name: &str, side: Option<&Side>) -> fmt::Result {
    let Some(Side { number, of, formula, places }) = side else {
        return writeln!(f, "  {name:8}  has no such operation");
    };
    writeln!(f, "  {name:8}  {formula}   (operation {number} of {of})")?;
    places.iter().enumerate().try_for_each(|(depth, place)| {
        writeln!(f, "  {:8}  {} {place}", "", if depth == 0 { "  at" } else { "from" })
    })
}
