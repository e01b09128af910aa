//! The pinball target and the files that it names, built in so that they work from any folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::whole_file;

const TARGET: &str = "parity.toml";

const FILES: [(&str, &[u8]); 4] = [
    (TARGET, include_bytes!("../../parity.toml")),
    ("golden/reference/PINREF.EXE", include_bytes!("../../golden/reference/PINREF.EXE")),
    ("golden/reference/PINREF.MAP", include_bytes!("../../golden/reference/PINREF.MAP")),
    ("golden/table.svg", include_bytes!("../../golden/table.svg")),
];

/// Gives the path of the target file. It fails rather than replace a file.
pub fn unpack(folder: &Path) -> Result<PathBuf> {
    for (name, bytes) in FILES {
        whole_file::create(&folder.join(name), |file| Ok(file.write_all(bytes)?))?;
    }
    Ok(folder.join(TARGET))
}
