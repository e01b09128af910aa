//! How a program names and calls what lies outside it.

use std::fmt;

use serde::Deserialize;

use super::Registers;

/// A function or constant of another module. Printed as `USER.10` or `CTL3D.Ctl3dRegister`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Import {
    /// The name is in upper case, since Windows ignores the case of a module's name.
    pub module: String,
    pub id: ImportId,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ImportId {
    Ordinal(u16),
    Name(String),
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.id {
            ImportId::Ordinal(ordinal) => write!(f, "{}.{ordinal}", self.module),
            ImportId::Name(name) => write!(f, "{}.{name}", self.module),
        }
    }
}

impl std::str::FromStr for Import {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let Some((module, name)) = text.split_once('.') else {
            anyhow::bail!("the import has no module");
        };
        let id = name.parse().map_or_else(|_| ImportId::Name(name.into()), ImportId::Ordinal);
        Ok(Self { module: module.into(), id })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    /// Pushed left to right; the callee removes them.
    #[default]
    #[serde(alias = "Pascal", alias = "PASCAL")]
    Pascal,
    /// Pushed right to left; the caller removes them.
    #[serde(alias = "C")]
    C,
}

/// The `int` instructions with one number, or only those that ask for one function in AH.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupt {
    pub vector: u8,
    pub function: Option<u8>,
}

impl Interrupt {
    /// The bytes of an `int` instruction.
    pub const LENGTH: u16 = 2;

    /// Whether `code` is such an instruction, when it runs with `registers`.
    pub fn is(self, code: [u8; 2], registers: &Registers) -> bool {
        let [function, _] = registers.ax.to_be_bytes();
        code == [0xcd, self.vector] && self.function.is_none_or(|it| it == function)
    }
}
