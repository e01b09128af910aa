//! settings.json and scores.json.

use std::fs;
use std::path::Path;

use pinball::Rules;
use pinball_app::language::Language;
use pinball_app::saves::{Folder, SIZE_LIMIT, Saves, Score, Settings};
use pinball_app::shell::{Button, Shell};
use tempfile::tempdir;

use crate::seat::{Seat, setup};

fn open(folder: &Path) -> Saves {
    let mut saves = Saves::new(Box::new(Folder::at(folder)));
    saves.load_scores();
    saves
}

fn score(score: i32) -> Score {
    Score { name: "Ada".into(), score, rules: Rules::Modern, crazy: false }
}

fn points(saves: &Saves) -> Vec<i32> {
    saves.table(Rules::Modern).map(|row| row.score).collect()
}

fn notices(saves: &mut Saves) -> String {
    saves.take_notices().iter().map(|notice| notice.text(Language::English)).collect()
}

#[test]
fn version_1_is_written_as_documented() {
    let folder = tempdir().unwrap();
    let mut saves = open(folder.path());
    saves.add_score(Score { crazy: true, ..score(9) });
    saves.save_settings(
        Settings::default(),
        Settings { language: Language::German, speed: 4, sound: false },
    );
    let read =
        |name| fs::read_to_string(folder.path().join(name)).unwrap().replace([' ', '\n'], "");
    assert_eq!(
        read("settings.json"),
        r#"{"version":1,"language":"german","speed":4,"sound":false}"#
    );
    assert_eq!(
        read("scores.json"),
        r#"{"version":1,"last_name":"Ada","scores":[{"name":"Ada","score":9,"rules":"modern","crazy":true}]}"#
    );
}

#[cfg(unix)]
#[test]
fn new_saves_are_private_and_old_ones_keep_their_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempdir().unwrap();
    let [scores, settings] = ["scores.json", "settings.json"].map(|it| folder.path().join(it));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let mut saves = open(folder.path());
    saves.add_score(score(1));
    saves.save_settings(Settings::default(), Settings { speed: 4, ..Settings::default() });
    assert_eq!([mode(&scores), mode(&settings)], [0o600; 2]);
    fs::set_permissions(&scores, fs::Permissions::from_mode(0o640)).unwrap();
    saves.add_score(score(2));
    assert_eq!((mode(&scores), points(&open(folder.path()))), (0o640, vec![2, 1]));
}

#[test]
fn a_save_opens_whole_in_utf8_and_in_marked_utf16() {
    let text = r#"{"version": 1, "scores": [{"name": "Jörg", "score": 5}]}"#;
    let marked = format!("\u{feff}{text}");
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("scores.json"), bytes).unwrap();
        let mut saves = open(folder.path());
        let names: Vec<_> = saves.table(Rules::Modern).map(|row| row.name.clone()).collect();
        assert_eq!((names, notices(&mut saves)), (vec!["Jörg".to_owned()], String::new()));
    }
}

#[test]
fn x11_scores_without_the_crazy_flag_load_as_normal() {
    let folder = tempdir().unwrap();
    let file = r#"{"version": 1, "scores": [
        {"name": "Old", "score": 5}, {"name": "A\tvery long name indeed", "score": 8, "crazy": true}]}"#;
    fs::write(folder.path().join("scores.json"), format!("\u{feff}{file}")).unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    shell.tap(&[Button::F9]);
    let rows: Vec<_> = shell.rows().into_iter().map(|row| (row.name, row.crazy)).collect();
    assert_eq!(rows, [("A?very long name".into(), true), ("Old".into(), false)]);
}

#[test]
fn each_rule_set_keeps_its_ten_best_and_a_tie_stays_behind() {
    let folder = tempdir().unwrap();
    let mut saves = open(folder.path());
    saves.add_score(Score { rules: Rules::Original, ..score(1) });
    (10..22).for_each(|points| saves.add_score(score(points)));
    saves.add_score(Score { name: "Tie".into(), ..score(21) });
    let saves = open(folder.path());
    assert_eq!(saves.table(Rules::Modern).position(|row| row.name == "Tie"), Some(1));
    assert_eq!(points(&saves), [21, 21, 20, 19, 18, 17, 16, 15, 14, 13]);
    assert_eq!(saves.table(Rules::Original).count(), 1);
    let asked = [(13, 0), (14, 0), (14, 1)];
    assert_eq!(
        asked.map(|(points, ahead)| saves.qualifies(&score(points), ahead)),
        [false, true, false]
    );
}

#[test]
fn every_damaged_file_is_kept_under_a_fresh_name_with_a_card() {
    let damaged: [(&[u8], &str); 6] = [
        (b"", "EOF"),
        (b"{\"version\": 1,\n\"scores\": [", "line 2"),
        (br#"{"scores": []}"#, "missing field `version`"),
        (br#"{"version": 0, "scores": []}"#, "version 0"),
        (br#"{"version": 1, "scores": [{"name": "A", "score": 1, "Crazy": true}]}"#, "`Crazy`"),
        (b"{\"version\": 1, \"last_name\": \"J\xf6rg\", \"scores\": []}", "not UTF-8"),
    ];
    let folder = tempdir().unwrap();
    for (number, (bytes, cause)) in (1..).zip(damaged) {
        fs::write(folder.path().join("scores.json"), bytes).unwrap();
        let card = Shell::new(setup(folder.path(), Rules::Modern)).text();
        assert!(card.contains(cause) && card.ends_with(&format!("damaged-{number}")), "{card}");
    }
    open(folder.path()).add_score(score(1));
    for (number, (bytes, _)) in (1..).zip(damaged) {
        assert_eq!(
            fs::read(folder.path().join(format!("scores.json.damaged-{number}"))).unwrap(),
            bytes
        );
    }
}

#[test]
fn a_file_that_is_damaged_while_the_program_runs_is_kept_too() {
    let folder = tempdir().unwrap();
    let mut saves = open(folder.path());
    saves.add_score(score(1));
    fs::write(folder.path().join("scores.json"), "oops").unwrap();
    saves.add_score(score(2));
    assert_eq!(fs::read(folder.path().join("scores.json.damaged-1")).unwrap(), b"oops");
    assert_eq!(points(&open(folder.path())), [2, 1]);
}

#[test]
fn a_newer_or_oversized_file_is_left_alone() {
    let oversized = " ".repeat(SIZE_LIMIT + 1);
    for (text, cause) in [(r#"{"version": 2, "new": 0}"#, "version 2"), (&oversized, "1048576")] {
        let folder = tempdir().unwrap();
        let paths = ["settings.json", "scores.json"].map(|name| folder.path().join(name));
        paths.iter().for_each(|path| fs::write(path, text).unwrap());
        let mut saves = open(folder.path());
        assert!(notices(&mut saves).contains(cause));
        saves.load_scores();
        assert_eq!(notices(&mut saves), "");
        assert_eq!(saves.settings(), None);
        saves.save_settings(Settings::default(), Settings::default());
        saves.add_score(score(3));
        assert_eq!(notices(&mut saves).matches("was not saved").count(), 2);
        assert_eq!(points(&saves), [3]);
        assert!(paths.iter().all(|path| fs::read_to_string(path).unwrap() == text));
    }
}

#[test]
fn a_score_that_cannot_be_written_stays_in_memory_and_is_saved_later() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("saves");
    let mut saves = open(&folder);
    fs::write(&folder, "a file where the folder should be").unwrap();
    saves.add_score(score(3));
    assert_eq!(points(&saves), [3]);
    assert!(notices(&mut saves).starts_with("scores.json was not saved"));
    fs::remove_file(&folder).unwrap();
    open(&folder).add_score(score(5));
    saves.load_scores();
    saves.catch_up();
    saves.catch_up();
    assert_eq!(points(&open(&folder)), [5, 3]);
}

#[test]
fn programs_that_save_at_once_lose_no_score() {
    let folder = tempdir().unwrap();
    let (path, all_loaded) = (folder.path(), &std::sync::Barrier::new(10));
    std::thread::scope(|scope| {
        for points in 1..=10 {
            scope.spawn(move || {
                let mut saves = open(path);
                all_loaded.wait();
                saves.add_score(score(points));
            });
        }
    });
    assert_eq!(points(&open(path)), [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
}

#[test]
fn settings_may_be_spelled_as_in_the_ini() {
    let folder = tempdir().unwrap();
    let text = r#"{"version": 1, "language": "Deutsch", "speed": 40000}"#;
    fs::write(folder.path().join("settings.json"), text).unwrap();
    let expected = Settings { language: Language::German, speed: 5, sound: true };
    assert_eq!(open(folder.path()).settings(), Some(expected));
}

#[test]
fn two_running_games_keep_each_others_settings() {
    let folder = tempdir().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Shell::new(setup(folder.path(), Rules::Modern)));
    first.tap(&[Button::Escape, Button::Down, Button::Right]);
    second.tap(&[Button::Escape, Button::Down, Button::Down, Button::Right]);
    let expected = Settings { language: Language::German, speed: 4, sound: true };
    assert_eq!(open(folder.path()).settings(), Some(expected));
}
