//! Puts a project's files into its folder, and never loses anything that the user wrote.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{File, Language};
use crate::image::Location;
use crate::support::whole_file;

const RECORD: &str = ".new-port.json";
const VERSION: u32 = 1;

/// What was written last time, which tells an edited file from an outdated one.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    language: Language,
    /// The SHA-256 of each generated file.
    generated: BTreeMap<String, String>,
    /// The file of each entry, with the entry's address.
    entries: BTreeMap<String, String>,
}

pub struct Folder<'a> {
    path: &'a Path,
    earlier: Option<Record>,
}

pub struct Written {
    /// The files for entries that had none.
    pub new_entries: Vec<PathBuf>,
    /// The files of entries that the target no longer has.
    pub left_over: Vec<PathBuf>,
}

impl<'a> Folder<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = path.join(RECORD);
        let read = |bytes: Vec<u8>| -> Result<Record> {
            let record: Record = serde_json::from_slice(&bytes)?;
            ensure!(record.version == VERSION, "a later parity16 wrote it");
            Ok(record)
        };
        let earlier = content(&file)?.map(read).transpose();
        Ok(Self { path, earlier: earlier.with_context(|| file.display().to_string())? })
    }

    /// The language of the project that is there.
    pub fn language(&self) -> Option<Language> {
        self.earlier.as_ref().map(|it| it.language)
    }

    pub(super) fn has(&self, file: &str) -> bool {
        self.path.join(file).exists()
    }

    /// The entries that still have their files, each as its path and address.
    fn entries(&self) -> impl Iterator<Item = (&String, &String)> {
        self.earlier.iter().flat_map(|it| &it.entries).filter(|it| self.has(it.0))
    }

    /// The identifiers of those at this address.
    pub(super) fn entries_at(&self, at: Location) -> impl Iterator<Item = String> {
        let paths = self.entries().filter(move |it| *it.1 == at.to_string());
        paths.filter_map(|it| Some(Path::new(it.0).file_stem()?.to_str()?.to_owned()))
    }

    /// Writes nothing if anything is in the way.
    pub fn write(&self, language: Language, files: &[File]) -> Result<Written> {
        let is_same = self.language().is_none_or(|it| it == language);
        ensure!(
            is_same,
            "{} has a port in another language; choose a folder with -o",
            self.path.display()
        );
        let mut due = Vec::new();
        for file in files {
            if self.is_due(file)? {
                due.push(file);
            }
        }
        for file in &due {
            let fill = |out: &mut dyn std::io::Write| Ok(out.write_all(file.text.as_bytes())?);
            whole_file::replace(&self.path.join(&file.path), fill)?;
        }
        let is_current = |path: &str| files.iter().any(|it| it.path == path);
        for (path, known) in self.earlier.iter().flat_map(|it| &it.generated) {
            let full = self.path.join(path);
            let is_inside = Path::new(path)
                .components()
                .all(|it| matches!(it, std::path::Component::Normal(_)));
            if is_inside
                && !is_current(path)
                && content(&full)?.is_some_and(|it| hash(&it) == *known)
            {
                fs_err::remove_file(full)?;
            }
        }
        let left_over = || self.entries().filter(|it| !is_current(it.0));
        let entries = files.iter().filter_map(|it| Some((&it.path, it.entry_at.as_ref()?)));
        let generated = files.iter().filter(|it| !it.is_users);
        let record = Record {
            version: VERSION,
            language,
            generated: generated.map(|it| (it.path.clone(), hash(it.text.as_bytes()))).collect(),
            entries: entries.chain(left_over()).map(|it| (it.0.clone(), it.1.clone())).collect(),
        };
        whole_file::replace(&self.path.join(RECORD), |out| {
            Ok(writeln!(out, "{}", serde_json::to_string_pretty(&record)?)?)
        })?;
        let begun = due.iter().filter(|it| it.entry_at.is_some());
        Ok(Written {
            new_entries: begun.map(|it| self.path.join(&it.path)).collect(),
            left_over: left_over().map(|it| self.path.join(it.0)).collect(),
        })
    }

    fn is_due(&self, file: &File) -> Result<bool> {
        let path = self.path.join(&file.path);
        let Some(found) = content(&path)? else { return Ok(true) };
        if found == file.text.as_bytes() {
            return Ok(false);
        }
        let Some(earlier) = &self.earlier else {
            anyhow::bail!(
                "{} exists, so nothing is written; choose a folder with -o",
                path.display()
            );
        };
        let known = earlier.generated.get(&file.path);
        // An edit stays for as long as there is nothing new to put in its place.
        if file.is_users || known == Some(&hash(file.text.as_bytes())) {
            return Ok(false);
        }
        ensure!(
            known == Some(&hash(&found)),
            "{} was edited and is now out of date, so nothing is written; move it away, and run this again",
            path.display()
        );
        Ok(true)
    }
}

fn content(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs_err::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}

fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
