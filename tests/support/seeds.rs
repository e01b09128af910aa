//! Inputs that each function of `parsers` accepts, made from this repository's own files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parity16::machine::X87;
use parity16::machine::snapshot::{SavedSegment, Snapshot};
use parity16::machine::{FarPtr, Import, ImportId, Registers, Selector};
use parity16::spec::Target;

use crate::made_run;
use crate::ne_writer::sample;
use crate::symbol_writer::{Debug, Sym};

pub const TINY_TRACE: &str = "examples/tiny/traces/walk.csv";
pub static PINBALL: LazyLock<Target> = LazyLock::new(|| Target::open(&own("parity.toml")).unwrap());
pub static TINY: LazyLock<Target> =
    LazyLock::new(|| Target::open(&own("examples/tiny/parity.toml")).unwrap());

/// The package that includes this file is the repository's root, or fuzz/ in it.
pub fn own(path: &str) -> PathBuf {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.find(|it| it.join("golden").is_dir()).unwrap().join(path)
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(own(path)).unwrap()
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|&text| text.into()).collect()
}

pub fn ne() -> Vec<Vec<u8>> {
    vec![sample().to_bytes(), read("examples/tiny/TINY.EXE")]
}

pub fn program() -> Vec<Vec<u8>> {
    vec![read("examples/tiny/TINY.EXE"), read("golden/reference/PINREF.EXE")]
}

pub fn run() -> Vec<Vec<u8>> {
    vec![made_run::unpack(&made_run::written(&made_run::header(), &made_run::crossings()))]
}

pub fn snapshot() -> Vec<Vec<u8>> {
    let segment = |selector, is_code, alias_of, bytes| SavedSegment {
        selector,
        is_code,
        alias_of,
        bytes,
        ..SavedSegment::default()
    };
    let import =
        |id, offset| (Import { module: "OWN".into(), id }, FarPtr::new(Selector(0x127), offset));
    let snapshot = Snapshot {
        program_sha256: TINY.program.sha256.clone(),
        engine: "seed".into(),
        registers: Registers {
            cs: Selector(0x107),
            ss: Selector(0x10f),
            sp: 0x60,
            ..Registers::default()
        },
        x87: X87 { control: 0x037f, status: 0, in_use: 0, stack: [[0; 10]; 8] },
        selectors: vec![Selector(0x107), Selector(0x10f)],
        imports: vec![import(ImportId::Ordinal(3), 0), import(ImportId::Name("F".into()), 1)],
        segments: vec![
            segment(Selector(0x107), true, None, TINY.program.file.segments[0].data.clone()),
            segment(Selector(0x10f), false, None, vec![0; 0x60]),
            segment(Selector(0x117), false, None, vec![41, 0]),
            segment(Selector(0x11f), false, Some(Selector(0x117)), vec![41, 0]),
            segment(Selector(0x127), true, None, vec![0xcb; 2]),
        ],
    };
    let file = snapshot.to_bytes().unwrap();
    vec![file[..file.len() - snapshot.checksum().len() / 2].to_vec()]
}

/// The reference program's MAP, with only the first rows of each part.
pub fn map() -> Vec<Vec<u8>> {
    let text = String::from_utf8(read("golden/reference/PINREF.MAP")).unwrap().replace('\r', "");
    let parts = text.split("\n\n").map(|part| part.lines().take(4).collect::<Vec<_>>().join("\n"));
    let parts: Vec<_> = parts.collect();
    vec![[&parts[..10], &parts[parts.len() - 1..]].concat().join("\n\n").into()]
}

pub fn ghidra() -> Vec<Vec<u8>> {
    let rows = PINBALL.program.symbols.iter().take(4);
    let rows = rows.map(|(name, at)| format!("\"{name}\",\"{at}\",\"Function\",\"Global\"\n"));
    let others =
        "\"LAB_1\",1000:0008,Label,\n\"a\\,b\",1008:0010,Function,T\nx,Stack[0x4],Parameter,T\n";
    vec![format!("Name,Location,Type,Namespace\n{}{others}", rows.collect::<String>()).into()]
}

pub fn sym() -> Vec<Vec<u8>> {
    (0..3).map(|line_form| Sym { line_form, ..Sym::default() }.to_bytes()).collect()
}

pub fn debug_data() -> Vec<Vec<u8>> {
    [0x310, 0x402].map(|version| Debug { version, ..Debug::default() }.to_bytes()).into()
}

pub fn address() -> Vec<Vec<u8>> {
    texts(&["1018:087c", "seg4:$87c+16", "draw_line+0x10", "[[dgroup:0120]+0x0bdc] + 4"])
}

pub fn field() -> Vec<Vec<u8>> {
    texts(&[
        "real48@dgroup:07e3=-5.28",
        "u16[2][2]@[dgroup:0120]+4=1,2,0xffff,4",
        "ball[2]@dgroup:0010",
        "string[20]@bp-6=\"a\\x5c b\"",
        "cstring[4][2]@bp+6=a",
        "bytes[3]@seg1:0=0x010203",
        "far@dx:ax=[dgroup:0120]+2",
        "f32@dx:ax=1.5e-3",
        "f80@dgroup:0=-3.14159265358979323851e-4000",
        "comp@dgroup:0=-9223372036854775808",
        "f64@dgroup:0=0x000000000000f87f",
    ])
}

pub fn condition() -> Vec<Vec<u8>> {
    texts(&[
        "x < prev(x) or not changed(name) for 2 steps",
        "abs(speed * -2.5) >= (seed & 0xff) % 3 && step <> 1",
        "called(beep -1) and entry(tick) || speed == 1.5",
        "distinct(x, limit except 0) and all(sum(x * i, 2) > floor(speed) for i in 0..x)",
    ])
}

pub fn real48() -> Vec<Vec<u8>> {
    texts(&["-5.280000000006", "0x7fcdcccccccc", "1.7014118346031e38", "+.294E-38", "0"])
}

pub fn protocol() -> Vec<Vec<u8>> {
    texts(&["parity16 1 restore log\nhas x\nhas speed\nhas name\nready\n\
             set 0 -1\nset 1 0x810000000040\nset 2 \"a\\x20b\"\nevent beep -1\n\
             op mul 1.5 0x820000000000 -> 3 @ port.c:7\nop random_int 52 -> 17\ndone -1\n\
             done EDIVIDE\n"])
}

/// The second is small enough for a change to hit what matters.
pub fn target() -> Vec<Vec<u8>> {
    let tiny = String::from_utf8(read("examples/tiny/parity.toml")).unwrap();
    let tiny = tiny.replace("\"TINY.EXE", "\"examples/tiny/TINY.EXE");
    vec![read("parity.toml"), format!("{tiny}[ranges]\nx = [-9, 9]\n").into()]
}

pub fn start_values() -> Vec<Vec<u8>> {
    vec![read("golden/start-values/parity.start.toml")]
}

pub fn trace() -> Vec<Vec<u8>> {
    let sheet = "\u{feff}Title\r\nCase;Step;Entry;speed;x\r\na;0;;1,5;$10\r\n;1;share 2;;\r\n";
    let described = "#: description 1 | columns 1\n#: object o 0x8\n\
                     #: struct s | size 2 | field a i16@0\n#: field was s[1]@dgroup:0010\n\
                     #: entry count | at 1000:0000 | result u8@al | result u8@ah\n\
                     #: event sound | function 1000:000f | arg note: u16\n\
                     step,entry,was[0].a,result,calls\n0,,4,,\n1,count,5,5 0,sound 5\n";
    vec![read(TINY_TRACE), sheet.into(), described.into()]
}
