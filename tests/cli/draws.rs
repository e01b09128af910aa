//! Seeds that differ by a few draws of a C compiler's generator.

use borland::Rand;

use crate::ne_writer::NeWriter;
use crate::project::{Project, assert_has};

#[test]
fn draws_are_counted_by_the_generator_that_relates_the_seeds() {
    let project = Project::new();
    for (name, multiplier, increment) in [
        ("Borland C's", 0x015a_4e35_u32, 1_u32),
        ("Microsoft C's", 0x0003_43fd, 0x0026_9ec3),
        ("the C standard's sample", 0x41c6_4e6d, 0x3039),
    ] {
        // imul eax,[0x10],MULTIPLIER; add eax,INCREMENT; mov [0x10],eax; retf
        let [times, plus] = [multiplier, increment].map(|it| hex::encode(it.to_le_bytes()));
        let code = hex::decode(format!("6669061000{times}6605{plus}66a31000cb")).unwrap();
        let program = NeWriter::default().code(&code).dgroup(&[0; 0x20], 0x20);
        project.write("TINY.EXE", program.to_bytes());
        let target = "version = 1\nprogram = { file = 'TINY.EXE', sha256 = 'HASH' }
            fields.seed = 'u32@dgroup:10'\nentries.rand.at = 'seg1:0'\nruntime.seed = 'seed'";
        project.write("parity.toml", target.replace("HASH", &program.build().sha256()));
        let after = |draws| {
            let step = |seed: u32, _| seed.wrapping_mul(multiplier).wrapping_add(increment);
            format!("case,step,entry,seed\na,0,,1234\na,1,rand,{}\n", (0..draws).fold(1234, step))
        };
        project.replay(&after(1), 0);
        assert_has(&project.replay(&after(0), 1), &format!("1 draw ahead, as {name} rand counts"));
        assert_has(&project.replay(&after(2), 1), &format!("1 draw behind, as {name} rand counts"));
        assert_has(&project.replay(&after(501), 1), "500 draws behind");
        assert_has(&project.replay(&after(1_000_000), 1), "so probably unrelated");
    }
}

/// A near `rand` and `srand` with Microsoft's numbers and the seed at 0x10. At 0x28 is a function
/// that calls `srand(7)`, and then three times draws `x` and `y`.
const DEAL: &str = "6669061000fd430300 6605c39e2600 66a31000 66c1e810 80e47f c3 \
    89e3 36660fb74702 66a31000 c3  6a07 e8eeff 58 b90300 e8ccff a31400 e8c6ff a31600 e2f2 cb";

/// A project with the target that `init` writes, and a trace of one deal.
fn dealing() -> Project {
    let (project, code) = (Project::new(), hex::decode(DEAL.replace(' ', "")).unwrap());
    project.write("TINY.EXE", NeWriter::default().code(&code).dgroup(&[0; 0x20], 0x20).to_bytes());
    std::fs::remove_file(project.path("parity.toml")).unwrap();
    project.run("init TINY.EXE", 0);
    let target = (project.read("parity.toml"))
        .replace("\n[fields]\n", "\n[fields]\nx = 'i16@dgroup:14'\ny = 'i16@dgroup:16'\n")
        .replace("\n[entries]\n", "\n[entries]\ndeal = { at = 'seg1:28' }\n");
    project.write("parity.toml", target);
    project.write("deal.csv", "case,step,entry\na,0,\na,1,deal\n");
    project.run("record deal.csv --on emulator -o t.csv", 0);
    project
}

/// Runs the command on a port that calls `srand`, and then draws once at each letter of `lines`.
fn with_port(project: &Project, command: &str, mut rand: Rand, seed: u16, lines: &str) -> String {
    rand.srand(seed);
    let (mut log, mut values) = (format!("op srand {seed} -> @ seeding\n"), String::new());
    for line in lines.chars() {
        let value = rand.rand();
        log += &format!("op rand -> {value} @ line-{line}\n");
        values.extend("xy".find(line).map(|field| format!("set {field} {value}\n")));
    }
    let port = format!(
        "while read -r word rest; do case $word in
            parity16) echo parity16 1 log;;
            begin) printf 'has x\\nhas y\\nhas seed\\nready\\n';;
            log) log='{log}';;
            call) printf %s \"$log\"; log=; echo '{values}set 2 {}'; echo done;;
        esac; done",
        rand.seed
    );
    project.write("port.sh", port);
    project.run(&format!("{command} t.csv --port=sh\tport.sh"), 1)
}

#[test]
fn a_generator_that_the_target_names_is_the_only_one_that_counts() {
    let project = dealing();
    let replay = || with_port(&project, "replay", Rand::microsoft(0), 7, "xyxyxye");
    assert_has(&replay(), "1 draw ahead, as Microsoft C's rand counts");
    let target = project.read("parity.toml");
    project.write("parity.toml", target.replace("microsoft-c", "borland-c"));
    assert_has(&replay(), "so probably unrelated");
    project.write("parity.toml", target.replace("microsoft-c", "msvc"));
    assert_has(&project.run("replay t.csv", 2), "`microsoft-c`");
    project.write("parity.toml", target.replace("seed = \"seed\"", ""));
    assert_has(&project.run("replay t.csv", 2), "a `generator` needs a `seed`");
}

#[test]
fn inspect_blames_a_draw_of_rand_on_its_line() {
    let project = dealing();
    let inspect = |rand, seed, lines| with_port(&project, "inspect", rand, seed, lines);
    let extra = inspect(Rand::microsoft(0), 7, "xyexyxy");
    assert_has(
        &extra,
        "the original draws 6 times and the port 7; the first extra draw is at line-e",
    );
    assert!(!extra.contains("line-x") && !extra.contains("line-y"), "{extra}");
    let longer = inspect(Rand::microsoft(0), 7, "xyxyxyxy");
    assert_has(&longer, "a loop goes round another number of times");
    assert!(!longer.contains("the first extra draw"), "{longer}");
    let seeded = inspect(Rand::microsoft(0), 8, "xyxyxy");
    for part in ["srand(7)", "srand(8)", "seeding"] {
        assert_has(&seeded, part);
    }
    assert_has(
        &inspect(Rand::borland(0), 7, "xyxyxy"),
        "seed 7, the original's result is that of Microsoft C's rand, and the port's that of Borland C's",
    );
}
