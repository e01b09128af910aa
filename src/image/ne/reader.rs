//! Checked reads. An error names the table, the field and the file offset.

use scroll::{LE, Pread};

use super::NeError;

/// A position inside one table of the file.
#[derive(Clone)]
pub(in crate::image) struct Reader<'a> {
    file: &'a [u8],
    table: String,
    position: usize,
    /// Where the table ends, which may be before or after the end of the file.
    limit: usize,
    field: &'static str,
    field_start: usize,
}

impl<'a> Reader<'a> {
    /// The format's 16-bit offsets and lengths keep most tables below this size.
    pub const MAX_TABLE: usize = 0x1_0000;

    pub fn new(file: &'a [u8], table: impl Into<String>, start: usize, length: usize) -> Self {
        let limit = start.saturating_add(length);
        Self { file, table: table.into(), position: start, limit, field: "", field_start: start }
    }

    /// A table that declares its length, and so must lie wholly inside the file.
    pub fn whole(
        file: &'a [u8],
        table: impl Into<String>,
        start: usize,
        length: usize,
    ) -> Result<Self, NeError> {
        let reader = Self::new(file, table, start, length);
        if length > 0 && reader.limit > file.len() {
            return Err(NeError::Truncated { field: reader.table, offset: start, end: file.len() });
        }
        Ok(reader)
    }

    /// A second reader of the same table, `distance` bytes further on.
    pub fn ahead(&self, distance: u16) -> Self {
        Self { position: self.position.saturating_add(distance.into()), ..self.clone() }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn at_end(&self) -> bool {
        self.position >= self.limit
    }

    pub fn bytes(&mut self, field: &'static str, count: usize) -> Result<&'a [u8], NeError> {
        (self.field, self.field_start) = (field, self.position);
        let end = self.position.saturating_add(count);
        if end > self.limit {
            return Err(self.invalid(format!("runs past the table's end at {:#x}", self.limit)));
        }
        let bytes = self.file.get(self.position..end).ok_or_else(|| self.truncated())?;
        self.position = end;
        Ok(bytes)
    }

    pub fn u8(&mut self, field: &'static str) -> Result<u8, NeError> {
        self.bytes(field, 1)?.pread_with(0, LE).map_err(|_| self.truncated())
    }

    pub fn u16(&mut self, field: &'static str) -> Result<u16, NeError> {
        self.bytes(field, 2)?.pread_with(0, LE).map_err(|_| self.truncated())
    }

    pub fn u32(&mut self, field: &'static str) -> Result<u32, NeError> {
        self.bytes(field, 4)?.pread_with(0, LE).map_err(|_| self.truncated())
    }

    /// A length byte and that many characters.
    pub fn string(&mut self, field: &'static str) -> Result<String, NeError> {
        let length = self.u8(field)?;
        // The file does not say which code page its names are in; Latin-1 at least loses nothing.
        Ok(encoding_rs::mem::decode_latin1(self.bytes(field, length.into())?).into_owned())
    }

    /// The exponent of the unit in which a table counts file offsets.
    pub fn alignment_shift(&mut self) -> Result<u16, NeError> {
        match self.u16("alignment shift")? {
            shift @ 0..=16 => Ok(shift),
            shift => Err(self.invalid(format!("is {shift}, more than 16"))),
        }
    }

    /// Blames the field that was read last.
    pub fn invalid(&self, problem: impl Into<String>) -> NeError {
        let (field, offset) = (self.full_field_name(), self.field_start);
        NeError::Invalid { field, offset, problem: problem.into() }
    }

    fn truncated(&self) -> NeError {
        let (field, offset) = (self.full_field_name(), self.field_start);
        NeError::Truncated { field, offset, end: self.file.len() }
    }

    fn full_field_name(&self) -> String {
        format!("{}: {}", self.table, self.field)
    }
}
