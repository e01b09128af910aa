//! The steps, logs and errors of both forms of the port.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use parity16::engine::port::{InProcess, ProcessPort};
use parity16::engine::{Before, Engine, NotPorted, Request};
use parity16::spec::{State, Target};

use crate::port::Sample;
use crate::project::{ECHO, Project, serving};

const TIME_LIMIT: Duration = Duration::from_secs(60);

fn engines(target: &Arc<Target>, mistake: &str, command: &str) -> [Box<dyn Engine>; 2] {
    [
        Box::new(InProcess::new(target, Sample::new(mistake)).unwrap()),
        Box::new(ProcessPort::start(target, command, TIME_LIMIT).unwrap()),
    ]
}

fn with_x(target: &Target, x: u16) -> State {
    let mut state = target.layout.zeroed();
    state.set(&target.layout.fields()[0], &x.into()).unwrap();
    state
}

fn errors(mistake: &str, call: &str) -> [String; 2] {
    let target = Project::new().target();
    let (start, call) = (target.layout.zeroed(), target.parse_answered_call(call).unwrap());
    engines(&target, mistake, &serving(mistake)).map(|mut engine| {
        let step = engine.step(Request { before: Before::Reset(&start), call: &call });
        format!("{:#}", step.expect_err(mistake))
    })
}

pub fn any_mix_of_injections_gives_the_same_steps() {
    let target = Project::new().target();
    let states = [0, 1, 500].map(|x| with_x(&target, x));
    let calls =
        ["keep", "tick|ticks 3", "share 2", ECHO].map(|it| target.parse_answered_call(it).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let request = |index| {
        let state = &states[random.usize(..3)];
        let before = match if index == 0 { 0 } else { random.u8(..6) } {
            0 => Before::Reset(state),
            1 | 2 => Before::Inject(state),
            3 => Before::InjectSome(state, &[0]),
            _ => Before::Nothing,
        };
        Request { before, call: &calls[random.usize(..4)] }
    };
    let requests: Vec<_> = (0..1000).map(request).collect();
    let [inside, served] = engines(&target, "counts", &serving("counts")).map(|mut engine| {
        let mut steps = Vec::new();
        engine.steps(&requests, &mut |_, step| {
            steps.push(step.unwrap().clone());
            ControlFlow::Continue(())
        });
        steps
    });
    assert!(inside.len() == 1000 && inside == served);
}

pub fn both_log_the_same_operations_with_their_lines() {
    let target = Project::new().target();
    for (mistake, call, names) in
        [("real", "keep", "mul random_int add"), ("error", "share 0", "div")]
    {
        let (start, call) = (target.layout.zeroed(), target.parse_call(call).unwrap());
        let request = Request { before: Before::Reset(&start), call: &call };
        let [inside, served] = engines(&target, mistake, &serving(mistake)).map(|mut engine| {
            let log = engine.step_logged(request).unwrap().1.unwrap();
            // Only the one call is logged.
            engine.step(request).unwrap();
            log
        });
        assert_eq!(inside, served);
        assert_eq!(
            served.iter().map(|it| it.operation.name()).collect::<Vec<_>>().join(" "),
            names
        );
        assert!(
            served.iter().all(|it| it.places[0].starts_with("tests/kit/port.rs:")),
            "{served:?}"
        );
    }
}

pub fn both_refuse_what_does_not_fit_the_target() {
    for (mistake, call, cause) in [
        // The protocol would read the spellings of these two as an integer and as a null pointer.
        ("float", "share 1", "the port's result of `share`: 0.0 is not a value of type u16"),
        ("kind", "keep", "the port's `pointer`: 0 is not a value of type far"),
        ("holder", "keep", "the port keeps `pointer` in a f32, which cannot hold 0"),
        ("long", "keep", "is too long for a string[9]"),
        ("event", "keep", "the target has no event `beep 1`"),
        ("short", ECHO, "a mixed[2] takes a list of 8 values"),
        ("argument", ECHO, "`echo` has no argument 0 that fits [u8; 5]"),
        ("clock", "tick|ticks 1", "the target has no `recorded` answer `clock`"),
    ] {
        for error in errors(mistake, call) {
            assert!(error.contains(cause), "{mistake}: {error}");
        }
    }
}

pub fn a_panic_is_reported_with_its_line() {
    let [inside, served] = errors("panic", "keep");
    let line = inside.strip_prefix("the port panicked: line ").unwrap().lines().next().unwrap();
    let failure = format!("`fail panicked at tests/kit/port.rs:{line}: line {line} done`");
    assert!(served.contains(&failure), "{served}");
}

pub fn an_entry_that_is_not_ported_needs_no_restart() {
    let project = Project::new();
    let (target, starts) = (project.target(), project.folder().join("starts"));
    let command = format!("echo >>'{}'; {}", starts.display(), serving("none"));
    let (start, calls) =
        (with_x(&target, 40), ["later", "share 4"].map(|it| target.parse_call(it).unwrap()));
    let [later, share] =
        [0, 1].map(|it| Request { before: Before::Reset(&start), call: &calls[it] });
    for mut engine in engines(&target, "none", &command) {
        // The calls behind the first are sent ahead, and their answers are dropped.
        let mut failures = Vec::new();
        engine.steps(&[later, later, share], &mut |_, step| {
            failures.push(step.unwrap_err().is::<NotPorted>());
            ControlFlow::Continue(())
        });
        assert_eq!(failures, [true]);
        assert_eq!(engine.step(share).unwrap().outcome.to_string(), "10");
        assert!(engine.step_logged(later).unwrap_err().is::<NotPorted>());
        // What the port did before it gave up does not count.
        let step = engine.step(Request { before: Before::Inject(&start), ..share }).unwrap();
        assert!(step.outcome.to_string() == "10" && step.state == start && step.events.is_empty());
    }
    assert_eq!(std::fs::read_to_string(starts).unwrap(), "\n");
}

pub fn a_misspelled_field_gets_a_suggestion() {
    let target = Project::new().target();
    let inside = InProcess::new(&target, Sample::new("spelling")).err();
    for error in [inside, ProcessPort::start(&target, &serving("spelling"), TIME_LIMIT).err()] {
        let error = format!("{:#}", error.unwrap());
        assert!(error.contains("did you mean `double`?"), "{error}");
    }
}
