//! Real programs with their symbols.
//!
//! The folder `symbols` of the corpus has CAISCORE.EXE from github.com/chuacw/CASE, and the other
//! files that are named here from github.com/joncampbell123/win31igdrv.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use libtest_mimic::Trial;
use parity16::image::disasm::{Extent, Listing};
use parity16::image::functions::{Functions, has_prolog};
use parity16::image::{Location, Program};

use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("symbols::a_delphi_listing_has_names_and_lines", delphi_listing),
        trial("symbols::a_sym_file_has_the_names_of_its_map", sym_files),
        trial("symbols::a_sym_file_of_another_build_is_refused", other_builds),
        trial("symbols::links_maps_give_exports_and_lines", link_maps),
        trial("symbols::debug_data_names_functions_and_lines", debug_data),
    ]
}

fn open(folder: &Path, program: &str, symbols: &str) -> Result<Program> {
    let folder = folder.join("symbols");
    Program::open(&folder.join(program), &[folder.join(symbols)])
}

fn sym_files(folder: &Path) -> Result<()> {
    for (stem, count) in [("VGA", 1365), ("COMM", 242)] {
        let names = |ending| -> Result<BTreeSet<_>> {
            let program = open(folder, &format!("{stem}.DRV"), &format!("{stem}.{ending}"))?;
            assert_eq!(program.symbols.warnings(), [""; 0]);
            Ok(program.symbols.iter().map(|(name, at)| (name.to_uppercase(), at)).collect())
        };
        assert_eq!(names("SYM")?, names("MAP")?);
        assert_eq!(names("SYM")?.len(), count);
    }
    Ok(())
}

fn other_builds(folder: &Path) -> Result<()> {
    for (program, symbols) in [("VGA.DRV", "SUPERVGA.SYM"), ("COMPOBJ.DLL", "COMPOBJ.SYM")] {
        let error = format!("{:#}", open(folder, program, symbols).map(drop).unwrap_err());
        assert!(error.contains("from another build"), "{error}");
    }
    Ok(())
}

fn link_maps(folder: &Path) -> Result<()> {
    let exports_only = open(folder, "POSTAPP.EXE", "POSTAPP.MAP")?;
    assert_eq!(exports_only.symbols.name_at(Location::new(1, 0)), Some("WndProc"));
    let symbols = open(folder, "IBMJOY.DRV", "IBMJOY.MAP")?.symbols;
    let lines = [0x45, 0x49].map(|it| symbols.line(Location::new(2, it)));
    assert_eq!(lines, [Some(("ibmjoy.c", 76)), None]);
    Ok(())
}

fn debug_data(folder: &Path) -> Result<()> {
    for (file, name, at) in [
        ("TDODEMO.EXE", "ScribbleWindow::WMLButtonUp", Location::new(1, 0x276)),
        ("symbols/VBPLAY.VBX", "_InitAnimPopups", Location::new(1, 0x1272)),
        ("symbols/WS96S.DLL", "_GetWindowSize", Location::new(2, 0x3aaa)),
        ("symbols/CAISCORE.EXE", "TSplashForm.FormCreate", Location::new(1, 0x254)),
    ] {
        let program = Program::open(&folder.join(file), &[])?;
        assert_eq!(program.symbols.warnings(), [""; 0]);
        assert_eq!(program.symbols.lookup(name)?, at);
        assert!(has_prolog(&program, at), "{name}");
        assert!(program.symbols.lookup("TStream.Seek").is_err(), "it is abstract");
        let line_before = program.symbols.line(Location { offset: at.offset - 1, ..at });
        assert!(program.symbols.line(at).is_some_and(|it| Some(it) != line_before), "{name}");

        // The functions that are found without the names are evidence for them.
        let mut bare = program.clone();
        bare.symbols = Default::default();
        let functions = Functions::of(&bare);
        let with_lines = functions.iter().filter(|it| program.symbols.line(it.start).is_some());
        let starts = with_lines.filter(|it| it.has_prolog).map(|it| it.start);
        let (named, unnamed): (Vec<_>, Vec<_>) =
            starts.partition(|&it| program.symbols.name_at(it).is_some());
        assert!(unnamed.len() * 20 < named.len(), "{file}: {} and {unnamed:?}", named.len());
    }
    Ok(())
}

fn delphi_listing(folder: &Path) -> Result<()> {
    let program = Program::open(&folder.join("SOR.EXE"), &[folder.join("SOR.MAP")])?;
    let start = program.file.header.start.unwrap();
    let listing = Listing::new(&program, start, &Extent::Function)?.to_string();
    for part in ["call far KERNEL.InitTask", "; SOR.DPR:10", "; Application"] {
        assert!(listing.contains(part), "`{part}` is not in:\n{listing}");
    }
    let last = listing.lines().rfind(|line| !line.starts_with("note")).unwrap();
    assert!(last.starts_with("  1000:0064"), "data follows the call of Halt:\n{listing}");
    Ok(())
}
