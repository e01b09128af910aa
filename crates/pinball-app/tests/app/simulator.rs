use clap::ValueEnum;
use pinball::Rules;
use pinball_app::simulate::{Scenario, Simulation};
use serde_json::Value;
use tiny_skia::Pixmap;

fn state(scenario: Scenario, step: u32) -> Value {
    Simulation::run(scenario, Rules::Modern, 1, step).unwrap().json()
}

fn balls(state: &Value) -> &[Value] {
    state["balls"].as_array().unwrap()
}

#[test]
fn each_scenario_keeps_its_state_and_has_its_own_picture() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../../golden/simulator");
    settings.set_prepend_module_to_snapshot(false);
    let mut pictures = Vec::new();
    for &scenario in Scenario::value_variants() {
        let step = if scenario == Scenario::Autoplay { 7200 } else { 240 };
        let simulation = Simulation::run(scenario, Rules::Modern, 1, step).unwrap();
        let name = scenario.to_possible_value().unwrap().get_name().to_owned();
        settings.bind(|| insta::assert_snapshot!(name, format!("{:#}", simulation.json())));
        let picture = Pixmap::decode_png(&simulation.png().unwrap()).unwrap();
        assert_eq!((picture.width(), picture.height()), (640, 460));
        assert!(!pictures.contains(&picture));
        pictures.push(picture);
    }
}

#[test]
fn each_scenario_shows_what_it_is_named_for() {
    let charged = state(Scenario::Launcher, 120);
    assert!(charged["launcher_charge"] == 12 && balls(&charged)[0]["waiting"] == true);
    assert!(balls(&state(Scenario::Launcher, 130))[0]["vy"].as_i64().unwrap() < -3000);

    let attract = state(Scenario::Attract, 360);
    assert!(balls(&attract).is_empty() && attract["attract"]["tick"] == 100);

    let targets = state(Scenario::Targets, 48);
    assert!(targets["players"][0]["score"].as_i64().unwrap() >= 11_000);
    assert_eq!(targets["rotation_phase"], 1);

    assert_eq!([0, 40].map(|step| balls(&state(Scenario::Effect7, step)).len()), [1, 2]);
    assert_eq!(balls(&state(Scenario::Crazy, 0)).len(), 11);
    assert_eq!(state(Scenario::Crazy, 0)["players"][0]["crazy"], true);
    assert_eq!(state(Scenario::Autoplay, 72_000)["callbacks"], 20_000);
}

#[test]
fn only_crazy_mode_needs_the_modern_rules() {
    for &scenario in Scenario::value_variants() {
        let ran = Simulation::run(scenario, Rules::Original, 1, 600);
        assert_eq!(ran.is_ok(), scenario != Scenario::Crazy, "{scenario:?}");
    }
}
