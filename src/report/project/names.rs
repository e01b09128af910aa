//! The target's names as identifiers of a language.

use std::collections::HashSet;

use super::Language;

/// Keywords, and what the generated code and the kits have taken.
const RUST: &str = "_ abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self static struct super trait true try type typeof unsafe unsized use virtual where while \
    yield Self state call result borland parity16_port std real \
    State Real Result Ok Err Some None Option Default Clone Debug Vec String Box Sized \
    Port PortCall PortError Fields Shown AnswerValue Value Text Bytes Pointer Extended From Into";
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise return \
    try while with yield";
const PYTHON: &str = "state call serve borland int float bytes list tuple NotImplementedError \
    Any State Call Real48 Pointer";
/// C++'s keywords are among them, and the macros of the headers that the kit includes.
const C: &str = "alignas alignof and asm auto bool break case catch char class const constexpr continue \
    default delete do double else enum explicit export extern false float for friend goto if inline \
    int long namespace new not nullptr operator or private protected public register restrict return \
    short signed sizeof static struct switch template this throw true try typedef typeof union \
    unsigned using virtual void volatile while xor state result entry State COMPILER \
    NULL EOF FILE BUFSIZ RAND_MAX errno stdin stdout stderr linux unix i386 size_t \
    int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t";

/// The identifiers of one scope.
pub(super) struct Names {
    reserved: &'static [&'static str],
    /// They are in lower case, since files are named after some.
    taken: HashSet<String>,
}

impl Names {
    pub fn new(language: Language) -> Self {
        let reserved: &[_] = match language {
            Language::Rust => &[RUST],
            Language::Python => &[PYTHON_KEYWORDS, PYTHON],
            Language::C => &[C],
        };
        Self { reserved, taken: HashSet::new() }
    }

    /// A new identifier that is as near to `name` as it can be.
    pub fn add(&mut self, name: &str) -> String {
        let words = name.split(|it: char| !it.is_ascii_alphanumeric());
        let mut wanted = words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("_");
        if !wanted.starts_with(|it: char| it.is_ascii_alphabetic()) {
            wanted.insert(0, 'a');
        }
        if self.reserved.iter().any(|words| is_among(words, &wanted)) {
            wanted.push('_');
        }
        let (mut found, mut number) = (wanted.clone(), 1);
        while !self.taken.insert(found.to_ascii_lowercase()) {
            number += 1;
            found = format!("{wanted}_{number}");
        }
        found
    }

    /// The same for a type: `flipper_key` gives `FlipperKey`.
    pub fn add_type(&mut self, name: &str) -> String {
        let capitalised = |word: &str| {
            let (first, rest) = word.split_at(word.len().min(1));
            first.to_ascii_uppercase() + rest
        };
        let words = name.split(|it: char| !it.is_ascii_alphanumeric());
        self.add(&words.map(capitalised).collect::<String>())
    }
}

fn is_among(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|it| it == name)
}

/// The attribute under which Python's kit puts a field, and whether that holds nothing else. The
/// kit nests a name such as `seats[2].bid`.
pub(super) fn python_attribute(name: &str) -> (Option<String>, bool) {
    let first = name.split(['.', '[', ']']).next().unwrap_or_default();
    // Python would rename these, by its rule for private names or by normalising them.
    let is_kept = first.is_ascii() && !first.starts_with("__");
    let suffix = if is_among(PYTHON_KEYWORDS, first) { "_" } else { "" };
    (is_kept.then(|| format!("{first}{suffix}")), is_kept && first == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_an_identifier_of_its_own() {
        let mut names = Names::new(Language::Rust);
        let given = ["type", "ball[0].x", "ball_0_x", "Ball_0_X", "1", "größe", "分", "_", "__x"];
        let wanted =
            ["type_", "ball_0_x", "ball_0_x_2", "Ball_0_X_3", "a1", "gr_e", "a", "a_2", "x"];
        assert_eq!(given.map(|it| names.add(it)), wanted);
        assert_eq!(["flipper_key", "state"].map(|it| names.add_type(it)), ["FlipperKey", "State_"]);
    }
}
