//! settings.json.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::document::{Document, VERSION};
use crate::language::Language;

pub const SPEEDS: RangeInclusive<i16> = pinball::Machine::SPEEDS;

pub fn nearest_speed(speed: i64) -> i16 {
    speed.clamp((*SPEEDS.start()).into(), (*SPEEDS.end()).into()) as i16
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub language: Language,
    pub speed: i16,
    pub sound: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { language: Language::English, speed: 3, sound: true }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsFile {
    version: u64,
    language: Language,
    speed: i64,
    sound: bool,
}

impl Document for SettingsFile {
    const NAME: &str = "settings.json";
}

impl Default for SettingsFile {
    fn default() -> Self {
        Settings::default().into()
    }
}

impl From<Settings> for SettingsFile {
    fn from(Settings { language, speed, sound }: Settings) -> Self {
        Self { version: VERSION, language, speed: speed.into(), sound }
    }
}

impl From<SettingsFile> for Settings {
    fn from(SettingsFile { language, speed, sound, .. }: SettingsFile) -> Self {
        Self { language, speed: nearest_speed(speed), sound }
    }
}
