//! A program with a field and an argument of every type, a clock, an event and a division.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parity16::image::ne::RelocationKind::FarPointer;
use parity16::spec::Target;
use tempfile::TempDir;

use crate::ne_writer::{NeWriter, import};

/// Each starts at a multiple of 20h.
const FUNCTIONS: [&str; 5] = [
    // keep: retf
    "cb",
    // echo leaves its six `var` parameters alone.
    "ca1800",
    // tick: call GetTickCount; add [x], ax; push [x]; call beep; retf
    "9affff0000 01061000 ff361000 0e e80f00 cb",
    // beep
    "ca0200",
    // share: mov ax, [x]; xor dx, dx; div bx; retf
    "a11000 31d2 f7f3 cb",
];

const DECLARATIONS: &str = "
structs.mixed = { size = 20, fields = { real = 'real48@0', raw = 'bytes[6]@6', next = 'far@12', count = 'i32@16' } }
imports.GetTickCount.recorded = 'ticks'
functions.'seg1:60' = { args = ['pitch: u16'], event = 'beep' }

[fields]
x = 'u16@dgroup:10'
small = 'i8[2]@dgroup:12'
flag = 'bool@dgroup:14'
real = 'real48@dgroup:16'
single = 'f32@dgroup:1c'
double = 'f64@dgroup:20'
extended = 'f80@dgroup:28'
whole = 'comp@dgroup:32'
name = 'string[9]@dgroup:3a'
path = 'cstring[6]@dgroup:44'
raw = 'bytes[2]@dgroup:4a'
pointer = 'far@dgroup:4c'
other = 'u8@dgroup:50'

[entries]
keep.at = 'seg1:0'
later.at = 'seg1:0'
tick.at = 'seg1:40'
share = { at = 'seg1:80', args = ['parts: u16@bx'], result = 'u16' }

[entries.echo]
at = 'seg1:20'
args = [
    'var grid: u8[2][3]', 'var names: string[2][5]', 'var pair: mixed[2]', 'var one: i16[1]',
    'var wide: f80', 'var single: f32',
]
";

pub const ECHO: &str = "echo 1,2,3,4,5,255 \"a,\\x20b\",\"\" \
    1.5,0x010203040506,0,0,0x000102030480,0x810000000000,dgroup:0012,-7 -3 0.1 0x0100807f";

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let code = FUNCTIONS.map(|it| format!("{:0<64}", it.replace(' ', ""))).concat();
        let program = (NeWriter::default().code(&hex::decode(code).unwrap()))
            .relocate(FarPointer, import("USER", 13), &[0x41])
            .dgroup(&[0; 0x60], 0x100);
        let project = Self(TempDir::new().unwrap());
        project.write("KIT.EXE", program.to_bytes());
        let sha256 = program.build().sha256();
        let head = format!("version = 1\nprogram = {{ file = 'KIT.EXE', sha256 = '{sha256}' }}");
        project.write("parity.toml", head + DECLARATIONS);
        project
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder().join(name), contents).unwrap();
    }

    pub fn target(&self) -> Arc<Target> {
        Arc::new(Target::open(&self.folder().join("parity.toml")).unwrap())
    }
}

pub fn this_program() -> PathBuf {
    std::env::current_exe().unwrap()
}

/// The command that serves the port with this mistake.
pub fn serving(mistake: &str) -> String {
    format!("'{}' serve {mistake}", this_program().display())
}
