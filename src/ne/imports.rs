//! The module reference table, and the imported names that it and relocations point into.

use std::fmt;

use super::NeError;
use super::header::Layout;
use super::reader::Reader;

/// A function or constant of another module. Printed as `USER.10` or `CTL3D.Ctl3dRegister`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Import {
    /// In upper case, since Windows ignores the case of a module's name.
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

pub(super) fn parse_modules(file: &[u8], layout: &Layout) -> Result<Vec<String>, NeError> {
    let length = usize::from(layout.module_count) * 2;
    let mut table = Reader::whole(file, "module table", layout.modules, length)?;
    (0..layout.module_count)
        .map(|_| Ok(name_at(file, layout, table.u16("name offset")?)?.to_ascii_uppercase()))
        .collect()
}

pub(super) fn name_at(file: &[u8], layout: &Layout, offset: u16) -> Result<String, NeError> {
    Reader::new(file, "imported names", layout.imported_names, Reader::MAX_TABLE)
        .ahead(offset)
        .string("name")
}
