//! Integers in the bytes of a state.

/// How an integer is stored, lowest byte first.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Integer {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
}

impl Integer {
    /// The integer at the start of `bytes`.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> Option<i64> {
        Some(match self {
            Self::I8 => i8::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::U8 => u8::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::I16 => i16::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::U16 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::I32 => i32::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::U32 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::I64 => i64::from_le_bytes(*bytes.first_chunk()?),
        })
    }

    /// Writes at the start of `bytes`, if `number` fits.
    #[inline(always)]
    pub fn write(self, number: i64, bytes: &mut [u8]) -> Option<()> {
        match self {
            Self::I8 => *bytes.first_chunk_mut()? = i8::try_from(number).ok()?.to_le_bytes(),
            Self::U8 => *bytes.first_mut()? = u8::try_from(number).ok()?,
            Self::I16 => *bytes.first_chunk_mut()? = i16::try_from(number).ok()?.to_le_bytes(),
            Self::U16 => *bytes.first_chunk_mut()? = u16::try_from(number).ok()?.to_le_bytes(),
            Self::I32 => *bytes.first_chunk_mut()? = i32::try_from(number).ok()?.to_le_bytes(),
            Self::U32 => *bytes.first_chunk_mut()? = u32::try_from(number).ok()?.to_le_bytes(),
            Self::I64 => *bytes.first_chunk_mut()? = number.to_le_bytes(),
        }
        Some(())
    }
}
