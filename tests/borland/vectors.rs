//! Checks every result column of every vector in a folder; golden/borland/README.md gives the form.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use borland::long::{self, DivideError};
use borland::{Bp7, Calc, Dialect, Random, RandomFormula, Real, RuntimeError, Tpw};
use indexmap::IndexMap;

/// Cells by column name, all in lower case.
struct Row(IndexMap<String, String>);

impl Row {
    fn input<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        column: &str,
        prefix: &str,
    ) -> Result<T> {
        let cell = self.0.get(column).with_context(|| format!("no column {column}"))?;
        format!("{prefix}{cell}").parse().with_context(|| format!("input {column} is {cell:?}"))
    }

    fn real<D: Dialect>(&self, column: &str) -> Result<Real<D>> {
        self.input(column, "0x")
    }

    fn long(&self, column: &str) -> Result<i32> {
        self.input(column, "")
    }

    fn random(&self, formula: RandomFormula) -> Result<Random> {
        Ok(Random::with_formula(self.input("seed", "")?, formula))
    }
}

fn error_cell(error: RuntimeError) -> String {
    format!("e{}", error.code())
}

fn real_cell<D: Dialect>(calc: impl Into<Calc<D>>) -> String {
    calc.into().value().map_or_else(error_cell, |real| hex::encode(real.to_bytes()))
}

fn long_cell(result: Result<i32, RuntimeError>) -> String {
    result.map_or_else(error_cell, |value| value.to_string())
}

fn real_result<D: Dialect>(operation: &str, row: &Row) -> Result<String> {
    let (a, b) = (|| row.real::<D>("a"), || row.real::<D>("b"));
    Ok(match operation {
        "add" => real_cell(a()? + b()?),
        "sub" => real_cell(a()? - b()?),
        "mul" => real_cell(a()? * b()?),
        "div" => real_cell(a()? / b()?),
        "cmp" => match a()?.compare(b()?) {
            Ordering::Less => "lt".into(),
            Ordering::Equal => "eq".into(),
            Ordering::Greater => "gt".into(),
        },
        "float" => real_cell(Real::<D>::from(row.long("a")?)),
        "round" => long_cell(a()?.round()),
        "trunc" => long_cell(a()?.trunc()),
        "int" => real_cell(a()?.int()),
        "frac" => real_cell(a()?.frac()),
        "sqr" => real_cell(a()?.sqr()),
        "sqrt" => real_cell(a()?.sqrt()),
        "sin" => real_cell(a()?.sin()),
        "cos" => real_cell(a()?.cos()),
        "ln" => real_cell(a()?.ln()),
        "exp" => real_cell(a()?.exp()),
        "arctan" => real_cell(a()?.arctan()),
        _ => bail!("the file is not named after a known operation"),
    })
}

fn division_result(column: &str, row: &Row) -> Result<String> {
    let (a, b) = (row.long("a")?, row.long("b")?);
    let (path, part) = column.rsplit_once('_').context("unknown column")?;
    let result = match path {
        "bp7_8086" | "tpw" => long::div_rem(a, b).map_err(DivideError::Runtime),
        "bp7_386" => long::div_rem_386(a, b),
        _ => bail!("unknown column"),
    };
    Ok(match (part, result) {
        ("quot", Ok((value, _))) | ("rem", Ok((_, value))) => value.to_string(),
        ("quot" | "rem", Err(DivideError::Runtime(error))) => error_cell(error),
        ("quot" | "rem", Err(DivideError::Fault)) => "fault".into(),
        _ => bail!("unknown column"),
    })
}

fn random_result(operation: &str, column: &str, row: &Row) -> Result<String> {
    let mut random = row.random(match column {
        "bp7" | "next_seed" => RandomFormula::Bp7,
        "tpw" => RandomFormula::Tpw,
        "tp5" => RandomFormula::Tp5,
        _ => bail!("unknown column"),
    })?;
    let drawn = match operation {
        "random_int" => random.below(row.input("n", "")?).to_string(),
        _ => real_cell(random.real()),
    };
    Ok(if column == "next_seed" { random.seed.to_string() } else { drawn })
}

fn result(operation: &str, column: &str, row: &Row) -> Result<String> {
    match (operation, column) {
        ("random_int" | "random_real", _) => random_result(operation, column, row),
        ("longdiv", _) => division_result(column, row),
        ("longmul", "bp7_8086" | "bp7_386" | "tpw") => {
            Ok(long::mul(row.long("a")?, row.long("b")?).to_string())
        }
        (_, "bp7") => real_result::<Bp7>(operation, row),
        (_, "tpw") => real_result::<Tpw>(operation, row),
        _ => bail!("unknown column"),
    }
}

#[derive(Debug, Default, PartialEq)]
struct Tally {
    files: usize,
    vectors: usize,
    results: usize,
}

fn check_file(path: &Path, operation: &str, tally: &mut Tally) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path)?;
    let columns: Vec<_> = reader.headers()?.iter().map(str::to_lowercase).collect();
    let results_before = tally.results;
    for record in reader.records() {
        let record = record?;
        let line = record.position().context("a record has no position")?.line();
        let row = Row(columns.iter().cloned().zip(record.iter().map(str::to_lowercase)).collect());
        ensure!(row.0.len() == columns.len(), "two columns have the same name");
        for (column, recorded) in &row.0 {
            if ["a", "b", "seed", "n", "kind"].contains(&column.as_str()) {
                continue;
            }
            let place = || format!("line {line}, column {column}");
            let computed = result(operation, column, &row).with_context(place)?;
            ensure!(computed == *recorded, "{}: recorded {recorded}, computed {computed}", place());
            tally.results += 1;
        }
        tally.vectors += 1;
    }
    ensure!(tally.results > results_before, "no results to check");
    tally.files += 1;
    Ok(())
}

fn check_folder(folder: &Path) -> Result<Tally> {
    let mut tally = Tally::default();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        match name.strip_suffix(".csv") {
            Some(operation) => check_file(&path, operation, &mut tally)
                .with_context(|| path.display().to_string())?,
            None => ensure!(name.starts_with("readme"), "{}: not a vector file", path.display()),
        }
    }
    ensure!(tally.files > 0, "{}: no vector files", folder.display());
    Ok(tally)
}

#[test]
fn every_vector_matches_in_every_column() -> Result<()> {
    if let Some(folder) = std::env::var_os("BORLAND_VECTORS").map(PathBuf::from) {
        println!("{}: {:?}", folder.display(), check_folder(&folder)?);
    } else {
        let tally = check_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/borland"))?;
        assert_eq!(tally, Tally { files: 21, vectors: 15_123, results: 35_080 });
    }
    Ok(())
}

fn check_single_file(name: &str, content: &str) -> Result<Tally> {
    let folder = tempfile::tempdir()?;
    fs_err::write(folder.path().join(name), content)?;
    check_folder(folder.path())
}

#[test]
fn a_file_saved_by_a_spreadsheet_is_read() -> Result<()> {
    let tally = check_single_file("Float.CSV", "\u{feff}A,BP7\r\n\r\n1000, 8A000000007A\r\n")?;
    assert_eq!(tally, Tally { files: 1, vectors: 1, results: 1 });
    Ok(())
}

#[test]
fn a_folder_that_is_wrong_or_proves_nothing_fails() {
    for (name, content, cause) in [
        ("README.md", "", "no vector files"),
        ("add.tsv", "", "add.tsv: not a vector file"),
        ("tan.csv", "a,bp7\n0,0\n", "not named after a known operation"),
        ("float.csv", "a,bp7\n", "no results to check"),
        ("float.csv", "a,kind\n1,edge\n", "no results to check"),
        ("float.csv", "a,tp4\n1,810000000000\n", "column tp4: unknown column"),
        ("float.csv", "a,bp7,bp7\n1,0,810000000000\n", "same name"),
        ("float.csv", "a,bp7\none,810000000000\n", "input a is \"one\""),
        (
            "float.csv",
            "a,bp7,tpw\n1,810000000000,810100000000\n",
            "float.csv: line 2, column tpw: recorded 810100000000, computed 810000000000",
        ),
    ] {
        let message = format!("{:#}", check_single_file(name, content).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
    let missing = tempfile::tempdir().unwrap().path().join("absent");
    assert!(check_folder(&missing).unwrap_err().to_string().contains("absent"));
}
