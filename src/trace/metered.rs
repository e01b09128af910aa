//! What the CSV reader reads from: it limits what one row may take, and notices the end of the file.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytes;

const MAX_ROW_BYTES: usize = 16 << 20;

pub(super) struct Metered {
    pub file: io::Chain<io::Cursor<Vec<u8>>, DecodeReaderBytes<fs_err::File, Vec<u8>>>,
    pub lines_end_in_cr: bool,
    pub row_bytes: usize,
    pub at_end: bool,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(io::Error::other(format!("a row passes the limit of {limit} MB")));
        }
        let count = self.file.read(buffer)?;
        if self.lines_end_in_cr {
            buffer[..count].iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
        }
        self.row_bytes += count;
        self.at_end = count == 0;
        Ok(count)
    }
}
