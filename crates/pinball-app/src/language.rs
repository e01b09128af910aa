//! The languages that the game speaks. Each module keeps its own words.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Language {
    #[default]
    English,
    German,
}

impl TryFrom<String> for Language {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::named(&name).ok_or("expected the language `english` or `german`")
    }
}

impl Language {
    /// A region, as in de-AT or en_US, makes no difference.
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().to_lowercase().split(['-', '_']).next()? {
            "english" | "englisch" | "en" | "eng" => Some(Self::English),
            "german" | "deutsch" | "de" | "deu" | "ger" => Some(Self::German),
            _ => None,
        }
    }

    pub fn pick<T>(self, english: T, german: T) -> T {
        match self {
            Self::English => english,
            Self::German => german,
        }
    }
}
