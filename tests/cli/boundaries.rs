//! Mistakes that show only when a computed value is exactly at a threshold.

use serde_json::{Value, json};

use crate::mini::Mini;
use crate::project::assert_has;

const FIELDS: [&str; 3] = ["x", "y", "z"];
const TARGET: &str = "entries.f.result = 'u16'
    fields = { x = 'u16@dgroup:10', y = 'u16@dgroup:12', z = 'u16@dgroup:14' }
    ranges = { x = [0, 3000], y = [0, 3000], z = [0, 1] }\n";
const HUNT: &str = "hunt --cases 1500 --threads 1";

/// `7 * x + 13 * y` in AX.
const SUM: &str = "a11000 6bc007 6b1e12000d 01d8";
/// `x * y` in DX:AX. The threshold 0x1ed6a3 is 1009 times 2003, which are prime.
const PRODUCT: &str = "a11000 f7261200";
/// Returns 1 unless the flags say above.
const NOT_ABOVE: &str = "b80000 7701 40 cb";
/// The comparison of original-tools/runtime/real.s.
const REAL_COMPARE: &str = "85d2 7807 85ff 790c 39d7 cb 85ff 79f9 91 87de 87d7 \
    38c8 750e 84c0 740a 39fa 7506 39f3 7502 38ec cb";

/// A program that returns whether a value is at most a threshold.
struct Threshold {
    mini: Mini,
    value: &'static str,
    limit: u32,
}

impl Threshold {
    /// `end` follows `cmp ax, 41234`.
    fn of_sum(end: &str) -> Self {
        let mini = Mini::new(&format!("{SUM} 3d12a1 {end}"), TARGET);
        Self { mini, value: "7 * x + 13 * y", limit: 41_234 }
    }

    fn of_product(code: &str) -> Self {
        Self { mini: Mini::new(code, TARGET), value: "x * y", limit: 0x1e_d6a3 }
    }

    fn port(&self, operator: &str) {
        self.mini.port(&FIELDS, &format!("result=$(({} {operator} {}))", self.value, self.limit));
    }

    /// The port has `<` for `<=`.
    #[track_caller]
    fn assert_found_only_by_steering(&self) {
        self.port("<");
        self.mini.judge(&format!("{HUNT} --steer 0"), 0);
        self.mini.judge(&format!("{HUNT} --first"), 1);
        self.port("<=");
        // The right port passes, and the program has just this one comparison.
        let audit = json_of(&self.mini.judge("audit findings --format json", 0));
        assert_eq!(
            audit["total"]["boundaries"],
            json!({ "comparisons": 1, "equal": 1, "seen": 0 })
        );
    }

    /// One case for each pair of `x` and `y`.
    fn record(&self, pairs: &[[u16; 2]]) {
        let cases = pairs.iter().map(|[x, y]| format!("c{x}-{y},0,,{x},{y}\nc{x}-{y},1,f,,\n"));
        self.mini
            .project
            .write("s.csv", format!("case,step,entry,x,y\n{}", String::from_iter(cases)));
        self.mini.project.run("record s.csv --on emulator -o traces/t.csv --force", 0);
    }
}

fn json_of(text: &str) -> Value {
    serde_json::Deserializer::from_str(text).into_iter().next().unwrap().unwrap()
}

#[test]
fn a_threshold_on_a_word_is_found() {
    Threshold::of_sum(NOT_ABOVE).assert_found_only_by_steering();
}

#[test]
fn a_threshold_on_two_halves_is_found() {
    // cmp dx, 0x1e; jg no; jl yes; cmp ax, 0xd6a3; ja no
    let code = format!("{PRODUCT} 83fa1e 7f0b 7c05 3da3d6 7704 b80100cb 31c0cb");
    Threshold::of_product(&code).assert_found_only_by_steering();
}

#[test]
fn a_threshold_on_a_subtraction_with_borrow_is_found() {
    // stc; sbb ax, 0xd6a3; sbb dx, 0x1e; mov ax, 0; jge no
    let code = format!("{PRODUCT} f9 1da3d6 83da1e b80000 7d01 40 cb");
    Threshold::of_product(&code).assert_found_only_by_steering();
}

/// cmp dx, bx; jne done; cmp ax, cx; done: ret
const LONG_COMPARE: &str = "39da 7502 39c8 c3";

#[test]
fn a_threshold_in_a_helper_is_found() {
    let code = format!("{PRODUCT} b9a3d6 bb1e00 e80700 {NOT_ABOVE} {LONG_COMPARE}");
    Threshold::of_product(&code).assert_found_only_by_steering();
}

#[test]
fn a_threshold_on_a_real48_is_found() {
    // The product and the threshold become the significands of two Reals with one exponent.
    let reals = "89c3 b89000 89c1 bea3d6 bf1e00";
    let code = format!("{PRODUCT} {reals} 0e e80700 {NOT_ABOVE} {REAL_COMPARE}");
    Threshold::of_product(&code).assert_found_only_by_steering();
}

#[test]
fn a_threshold_on_the_x87_is_found() {
    // fild x; fimul y; fcomp dword [cs:0x17]; fnstsw ax; sahf
    let code = format!("df061000 de0e1200 2ed81e1700 dfe0 9e {NOT_ABOVE} 18b5f649");
    Threshold::of_product(&code).assert_found_only_by_steering();
}

#[test]
fn saved_cases_are_small_and_keep_what_lets_the_mistake_show() {
    // The result is 0 unless `z` is 1.
    let Threshold { mini, value, limit } = Threshold::of_sum("b80000 7701 40 23061400 cb");
    let port =
        |test: &str| mini.port(&FIELDS, &format!("result=$((z & ({value} {test} {limit})))"));
    port("<=");
    let reports = [1, 3].map(|threads| {
        let arguments = format!("--threads {threads} --out {threads} --format json");
        json_of(&mini.judge(&format!("hunt --cases 3000 --save-passing {arguments}"), 0))
    });
    let [one, three] =
        reports.each_ref().map(|it| mini.project.read(it["passing"]["file"].as_str().unwrap()));
    assert_eq!((&one, &reports[0]["boundaries"]), (&three, &reports[1]["boundaries"]));
    for side in ["below", "equal", "above"] {
        assert_eq!(
            one.lines().filter(|it| it.starts_with(&format!("{side}-1000:000d,"))).count(),
            2,
            "{one}"
        );
    }
    assert_has(&mini.judge("audit 1", 0), "boundaries: 1/1 comparisons");
    for mistake in ["<", "- 1 <="] {
        port(mistake);
        mini.judge("replay 1", 1);
    }
}

/// The values of `x` and `y` for a sum that is one below the threshold, at it, and 1 and 6 above.
const BELOW: [u16; 2] = [1008, 2629];
const EQUAL: [u16; 2] = [1010, 2628];
const ABOVE: [u16; 2] = [1012, 2627];
const FURTHER: [u16; 2] = [1009, 2629];

#[test]
fn an_audit_says_what_a_boundary_lacks_and_stays_complete() {
    let sum = Threshold::of_sum(NOT_ABOVE);
    let audit = |arguments: &str| sum.mini.project.run(&format!("audit {arguments}"), 0);
    sum.record(&[BELOW, FURTHER]);
    let text = audit("--require-complete");
    assert_has(&text, "never equal or one above; nearest -1, +6");
    assert_has(&text, "but a mistake at the boundary of 1 comparison can pass");
    // Below the threshold the branch goes as it does at it, so that side is no help.
    sum.record(&[BELOW, EQUAL, FURTHER]);
    let missing = json!([{
        "address": "1000:000d", "text": "cmp ax, 0xa112", "source": null, "lacks_equal": false,
        "lacks_beside": ["above"], "nearest_below": -1.0, "nearest_above": 6.0,
    }]);
    assert_eq!(json_of(&audit("--format json"))["functions"][0]["missing_boundaries"], missing);
    sum.record(&[EQUAL, ABOVE]);
    assert!(
        audit("traces").ends_with("complete: all that the entries reach has run or has a reason\n")
    );
}

#[test]
fn a_step_that_diverges_and_code_that_is_left_out_do_not_count() {
    let sum = Threshold::of_sum(NOT_ABOVE);
    sum.record(&[EQUAL, ABOVE]);
    sum.port("<");
    assert_has(
        &sum.mini.judge("audit", 1),
        "0/1 comparisons seen equal and one beside, 0 only equal",
    );
    sum.mini.declare(&format!("{TARGET}left_out = [{{ at = ['seg1:0'], reason = 'Why.' }}]"));
    assert_has(&sum.mini.judge("audit", 1), "0/0 comparisons");
}

#[test]
fn a_helper_s_comparison_belongs_to_each_call() {
    // It compares the product with 6 and, unless that is less, with 0x1ed6a3.
    let first = "b90600 bb0000 e81200 7209";
    let code = format!("{PRODUCT} {first} b9a3d6 bb1e00 e80700 {NOT_ABOVE} {LONG_COMPARE}");
    let product = Threshold::of_product(&code);
    product.record(&[[2, 3], [1, 5]]);
    let audit = json_of(&product.mini.project.run("audit --format json", 0));
    assert_eq!(audit["total"]["boundaries"], json!({ "comparisons": 2, "equal": 1, "seen": 1 }));
    let missing = &audit["functions"][0]["missing_boundaries"][0];
    assert_eq!(
        (&missing["address"], &missing["nearest_below"]),
        (&json!("1000:0018"), &json!(-2_021_021.0))
    );
}
