//! C1: TDKPIN.INI.

use pinball::Rules;
use pinball_app::ini;
use pinball_app::language::Language;
use pinball_app::saves::Settings;
use pinball_app::shell::{Button, Setup, Shell};
use tempfile::tempdir;

use crate::seat::{Seat, setup};

const CLEAN: &str = "[Settings]\nLanguage=German\nSpeed=4\nSound=off\n";
const MEANT: Settings = Settings { language: Language::German, speed: 4, sound: false };

fn read(bytes: &[u8]) -> (Settings, String) {
    let mut notices = Vec::new();
    let settings = ini::read(Some(bytes), &mut notices);
    (settings, notices.iter().map(|notice| notice.text(Language::English)).collect())
}

#[test]
fn c1_without_a_file_the_built_in_one_gives_the_defaults() {
    let mut notices = Vec::new();
    let defaults = Settings { language: Language::English, speed: 3, sound: true };
    assert_eq!((ini::read(None, &mut notices), notices), (defaults, vec![]));
    assert_eq!(read(b""), (defaults, String::new()));
}

#[test]
fn c1_files_as_people_save_them_give_the_clean_result() {
    let utf16: Vec<_> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [&[u8]; 9] = [
        CLEAN.as_bytes(),
        &utf16,
        b"\xef\xbb\xbfLANGUAGE=DE\r\nspeed=4.0\r\nsOuNd=0\x1a",
        b"[a]\r  Language = \"Deutsch\" ; note\r[b]\r\tSpeed\t=\t'4'\rSound=No;quiet",
        b"; gr\xf6\xdfer\nLanguage: de-AT\n# Speed=1\n;Speed=2\nSpeed=+4\nSound=aus # leise",
        b"Path=C:\\new\\x\\\nLanguage=German\nTitle=\"open\nSpeed=4,0\nSound=false\n",
        b"My settings\nLanguage=German\n[open\nSpeed=04\n=\nSound=off\nthe end",
        b"[a]\nLanguage=de\nSpeed=4\n[b]\nLanguage=Deutsch\nSound=0\n",
        b"Language=German\nSpeed=4\nSound=off\nSoundCard=1\nBallSpeed=9\n",
    ];
    for file in files {
        assert_eq!(read(file), (MEANT, String::new()), "{}", file.escape_ascii());
    }
}

#[test]
fn c1_speed_is_clamped() {
    let speed = |value| read(format!("Speed={value}").as_bytes()).0.speed;
    assert_eq!(["-7", "0", "1", "5", "6", "99999999999"].map(speed), [1, 1, 1, 5, 5, 5]);
}

#[test]
fn c1_a_bad_value_takes_the_default_with_a_notice() {
    for line in ["Speed=fast", "Speed=4.5", "Speed=", "Speed=NaN", "Speed=inf", "Speed 4"] {
        let (settings, notice) = read(CLEAN.replace("Speed=4", line).as_bytes());
        assert_eq!(settings, Settings { speed: 3, ..MEANT });
        assert!(notice.starts_with(&format!("TDKPIN.INI, line 3: \"{line}\" cannot")), "{notice}");
    }
    let (settings, notice) = read(format!("{CLEAN}[More]\nSound=yes").as_bytes());
    assert_eq!(settings, Settings { sound: true, ..MEANT });
    assert!(
        notice.contains(r#"line 6: "Sound=yes" contradicts "Sound=off" in line 4"#),
        "{notice}"
    );
    assert!(read(b"S\0p\0e\0e\0d\0").1.contains("not a text file"));
}

#[test]
fn c1_the_file_counts_only_until_settings_are_saved() {
    let folder = tempdir().unwrap();
    let start = |ini: &str| {
        Shell::new(Setup { ini: Some(ini.into()), ..setup(folder.path(), Rules::Modern) })
    };
    assert!(start("Language=de\nSound=laut").text().starts_with("TDKPIN.INI, Zeile 2"));
    let mut shell = start(CLEAN);
    shell.tap(&[Button::Escape, Button::Down, Button::Enter]);
    let frame = start("Language=de\nSpeed=1\nSound=laut").frame();
    assert_eq!((frame.language, frame.game.speed, frame.sound_on), (Language::English, 4, false));
    assert_eq!(frame.overlay, None);
}
