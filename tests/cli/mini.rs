//! A project for a few instructions, with a port that is a few words of shell.

use crate::ne_writer::NeWriter;
use crate::project::{Project, assert_has};

pub const X: &str = "fields.x = 'u16@dgroup:10'\n";
/// `Project::run` splits at spaces, and the shell at tabs too.
pub const PORT: &str = "--port sh\tport.sh";
pub const HUNT: &str = "hunt --cases 200 --threads 1";
/// The commands that judge each step of `traces/t.csv`.
pub const REPLAYS: [&str; 4] = ["replay", "replay --on port", "inspect traces/t.csv", "audit"];

pub struct Mini {
    pub project: Project,
    hash: String,
}

impl Mini {
    /// The entry `f` is at the start of the code.
    pub fn new(hex: &str, declarations: &str) -> Self {
        let code = hex::decode(hex.replace(' ', "")).unwrap();
        Self::of(NeWriter::default().code(&code), declarations)
    }

    pub fn of(code: NeWriter, declarations: &str) -> Self {
        Self::with_data(code, 32, declarations)
    }

    pub fn with_data(code: NeWriter, bytes: u16, declarations: &str) -> Self {
        let program = code.dgroup(&vec![0; bytes.into()], bytes.into());
        let mini = Self { project: Project::new(), hash: program.build().sha256() };
        mini.project.write("TINY.EXE", program.to_bytes());
        mini.declare(declarations);
        mini
    }

    pub fn declare(&self, declarations: &str) {
        let program = format!("program = {{ file = 'TINY.EXE', sha256 = '{}' }}", self.hash);
        let target = format!("version = 1\n{program}\nentries.f.at = 'seg1:0'\n{declarations}");
        self.project.write("parity.toml", target);
    }

    /// Records one case as `traces/t.csv`. It starts with `x` at 5.
    pub fn record(&self, calls: &[&str]) {
        let rows = calls.iter().zip(1..).map(|(call, step)| format!("a,{step},\"{call}\",\n"));
        let rows: String = rows.collect();
        self.project.write("s.csv", format!("case,step,entry,x\na,0,,5\n{rows}"));
        self.project.run("record s.csv --on emulator -o traces/t.csv", 0);
    }

    /// `action` answers a call. It has each field as a variable, the argument in `value`, and the
    /// number of the call in `count`. It may set `result`.
    pub fn port(&self, fields: &[&str], action: &str) {
        let each = |line: fn(usize, &str) -> String| -> String {
            fields.iter().enumerate().map(|(index, name)| line(index, name)).collect()
        };
        let has = each(|_, name| format!("echo has {name}; "));
        let take = each(|index, name| format!("set/{index}) {name}=$value ;; "));
        let give = each(|index, name| format!("echo set {index} $(({name} & 65535)); "));
        let script = format!(
            "while read -r word name value; do case $word/$name in
                parity16/*) echo parity16 1 ;;
                begin/) {has}echo ready ;;
                reset/) count=0 ;;
                {take}
                call/*) count=$((count + 1)); {action}; {give}echo done $result ;;
            esac; done"
        );
        self.project.write("port.sh", script);
    }

    #[track_caller]
    pub fn judge(&self, command: &str, status: i32) -> String {
        self.project.run(&format!("{command} {PORT}"), status)
    }

    #[track_caller]
    pub fn assert_replays(&self, status: i32, part: &str) {
        for command in REPLAYS {
            assert_has(&self.judge(command, status), part);
        }
    }

    /// `hunt` too.
    #[track_caller]
    pub fn assert_all(&self, status: i32, part: &str) {
        self.assert_replays(status, part);
        assert_has(&self.judge(HUNT, status), part);
    }
}
