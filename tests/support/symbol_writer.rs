//! Writes .SYM files and Borland's debug data, and has a program for them to describe.

#![allow(dead_code)]

use parity16::image::Location;

use crate::ne_writer::NeWriter;

/// Each of its ten functions has eight bytes, and calls the next.
pub fn program() -> NeWriter {
    let function = [0x55, 0x8b, 0xec, 0xe8, 0x02, 0x00, 0x5d, 0xc3];
    let code =
        [&function.repeat(9)[..], &[0x55, 0x8b, 0xec, 0xb8, 0x01, 0x00, 0x5d, 0xc3]].concat();
    let mut writer = NeWriter::default().code(&code).dgroup(&[0; 0x20], 0x20);
    writer.start = Some(Location::new(1, 0));
    writer.export("WNDPROC", Location::new(1, 8))
}

fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&it| (it as u16).to_le_bytes()).collect()
}

fn number(value: usize, size: usize) -> Vec<u8> {
    value.to_le_bytes()[..size].to_vec()
}

fn counted(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

#[derive(Clone)]
pub struct Sym {
    pub module: &'static str,
    pub start_segment: usize,
    /// The names and offsets in each segment, from the first on.
    pub segments: Vec<Vec<(&'static str, usize)>>,
    /// The lines and offsets of GAME.C, which is in the first segment.
    pub lines: Vec<(usize, usize)>,
    pub line_form: usize,
    pub segment_flags: usize,
    /// Links count units of `16 << alignment` bytes.
    pub alignment: usize,
}

impl Default for Sym {
    fn default() -> Self {
        let code = vec![("_main", 0), ("WndProc", 8), ("_tick", 0x10), ("_strlen", 0x20)];
        Self {
            module: "TINY",
            start_segment: 1,
            segments: vec![code, vec![("_score", 0x10)], vec![("__$dummy$", 0)]],
            lines: vec![(3, 0), (4, 3), (7, 8), (9, 0x10)],
            line_form: 0,
            segment_flags: 0,
            alignment: 0,
        }
    }
}

impl Sym {
    pub fn to_bytes(&self) -> Vec<u8> {
        let unit = 16 << self.alignment;
        // Pads the file, and makes the word at `from` lead to its new end.
        let link = |file: &mut Vec<u8>, from: usize| {
            file.resize(file.len().next_multiple_of(unit), 0);
            let target = words(&[file.len() / unit]);
            file[from..from + 2].copy_from_slice(&target);
        };
        let constant = 16 + self.module.len();
        let (flags, count) = (self.alignment << 4, self.segments.len());
        let mut file = words(&[0, flags, self.start_segment, 1, constant + 8, count, 0]);
        file.extend([vec![9], counted(self.module)].concat());
        file.extend([words(&[0x9876]), counted("LIMIT"), words(&[constant])].concat());
        let mut from = 12;
        for (symbols, segment) in self.segments.iter().zip(1..) {
            link(&mut file, from);
            from = file.len();
            let (mut body, mut index) = (counted("_TEXT"), Vec::new());
            for &(name, offset) in symbols {
                index.push(20 + body.len());
                body.extend(number(offset, 2 << (self.segment_flags & 1)));
                body.extend(counted(name));
            }
            file.extend(words(&[0, symbols.len(), 20 + body.len(), segment, 0, 0, 0]));
            file.extend([words(&[self.segment_flags, 0, 0xff00]), body, words(&index)].concat());
            if segment == 1 && !self.lines.is_empty() {
                link(&mut file, from + 16);
                let rows = self.line_rows();
                file.extend(words(&[0, 0, 17, self.line_form, rows.len()]));
                file.extend([counted("GAME.C"), rows.concat()].concat());
            }
        }
        link(&mut file, 0);
        [file, vec![0, 0, 10, 3]].concat()
    }

    fn line_rows(&self) -> Vec<Vec<u8>> {
        let mut rows = Vec::new();
        for &(line, offset) in &self.lines {
            match self.line_form {
                0 => rows.resize(line, words(&[offset, 0xffff, 0xffff])),
                1 => rows.push(words(&[offset, line])),
                _ => rows.push(words(&[offset, 0, line])),
            }
        }
        rows
    }
}

/// Numbers of the types that [`Debug`] writes.
pub const METHOD_OF_TBALL: usize = 2;
pub const LABEL: usize = 4;

#[derive(Clone)]
pub struct Debug {
    pub version: usize,
    /// Each has a name, a type, a segment, an offset and flags.
    pub symbols: Vec<(&'static str, usize, usize, usize, u8)>,
    /// The lines and offsets of GAME.PAS, which has the first 0x20 bytes of the first segment.
    pub lines: Vec<(usize, usize)>,
}

impl Default for Debug {
    fn default() -> Self {
        let symbols = vec![
            ("WndProc", 0, 1, 8, 0x18),
            ("Move", METHOD_OF_TBALL, 1, 0x10, 0x18),
            ("Abstract", METHOD_OF_TBALL, 1, 0x18, 0),
            ("Again", LABEL, 1, 0x13, 0),
            ("Tick", 0, 1, 0x18, 0x18),
            ("@Bat@$bctr$qv", 0, 1, 0x28, 0),
            ("@Bat@$bdtr$qv", 0, 1, 0x30, 0),
            ("@Bat@hit$qi", 0, 1, 0x38, 0),
            ("@Bat@hit$ql", 0, 1, 0x40, 0),
            ("@Bat@$beql$qv", 0, 1, 0x48, 0),
            ("_score", 0, 2, 0x10, 0),
            ("Local", 0, 1, 4, 2),
            ("Bios", 0, 0x40, 0x6c, 1),
            ("SETTIMER", 0, 0xc00a, 1, 0),
        ];
        Self { version: 0x310, symbols, lines: vec![(7, 8), (9, 0x10), (10, 0x13), (14, 0x18)] }
    }
}

impl Debug {
    /// What follows the program in its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let size = if self.version >= 0x400 { 4 } else { 2 };
        let index = |value| number(value, size);
        let names = ["GAME.PAS", "TBall"].into_iter().chain(self.symbols.iter().map(|it| it.0));
        let pool: Vec<_> = names.flat_map(|it| it.bytes().chain([0])).collect();
        let (symbols, lines) = (self.symbols.len(), self.lines.len());
        let mut data = [&b"NB02"[..], &[0xff; 12], &words(&[0x52fb, self.version])].concat();
        data.extend(number(pool.len(), 4));
        data.extend([symbols + 2, 4, 0, symbols, 0, 1, 0, 1, lines, 1, 1, 1].map(index).concat());
        data.extend([vec![0; 14], words(&[16]), vec![0; 16]].concat());
        for (&(_, kind, segment, offset, flags), name) in self.symbols.iter().zip(3..) {
            data.extend([index(name), index(kind), words(&[offset, segment])].concat());
            data.extend(number(flags.into(), size / 2));
        }
        let (module, source, scope) = (vec![0; 12 + 2 * size], index(1), vec![0; 8 + 2 * size]);
        data.extend([module, source, vec![0; 4]].concat());
        data.extend(self.lines.iter().flat_map(|&(line, offset)| words(&[line, offset])));
        data.extend([scope, words(&[1, 1, 0, 0x20, 1, 1, 1, 1])].concat());
        data.extend([words(&[1, 1]), index(1), words(&[lines])].concat());
        let class = [vec![0x2e], index(2)].concat();
        let method = [vec![0x2d], index(0), vec![4, 0, 5], index(0), index(1)].concat();
        for (mut kind, records) in [(class, 1), (method, 2), (vec![0x24], 1)] {
            kind.resize(records * (4 + 2 * size), 0);
            data.extend(kind);
        }
        data.extend(pool);
        let length = number(data.len() + 8, 4);
        [data, b"NB02".to_vec(), length].concat()
    }

    pub fn behind(&self, program: &NeWriter) -> Vec<u8> {
        [program.to_bytes(), self.to_bytes()].concat()
    }
}
