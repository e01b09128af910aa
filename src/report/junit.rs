//! The verdict for CI servers: a suite for each trace, and a test for each engine.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::known::headlines;
use super::limits;
use super::text::{CheckText, remarks};
use crate::compare::{Check, Status, TraceVerdict, Unported, Verdict};
use crate::support::escape::{escaped, escaped_message};
use crate::support::text::counted;

pub(super) fn render(verdict: &Verdict) -> Result<String> {
    let mut report = Report::new("parity16");
    let scope = verdict.only.as_ref().map(limits::scope);
    for trace in &verdict.traces {
        let mut suite = TestSuite::new(escaped(&trace.trace));
        let unread = [Check::new("read")];
        let checks = if trace.checks.is_empty() { &unread[..] } else { &trace.checks };
        suite.add_test_cases(checks.iter().map(|check| test_case(trace, check, scope.as_deref())));
        let notes = remarks(trace).into_iter().chain(verdict.notes.iter().map(|it| escaped(it)));
        let notes = notes.chain(verdict.only.iter().flat_map(limits::lines));
        let notes = notes.collect::<Vec<_>>().join("\n");
        if !notes.is_empty() {
            suite.set_system_out(notes);
        }
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

fn test_case(trace: &TraceVerdict, check: &Check, scope: Option<&str>) -> TestCase {
    let mut findings = super::plain_text(&CheckText { trace, check, is_summed: false });
    let unported = escaped(&format!("not ported: {}", Unported::listed(&check.not_ported)));
    if !check.not_ported.is_empty() {
        findings += &format!("  {unported}\n");
    }
    let problem = |kind, message: String| {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(message).set_description(&findings);
        status
    };
    let status = match trace.status_of(check) {
        Status::Equal | Status::SelectionEqual => TestCaseStatus::success(),
        Status::KnownDivergence => {
            let mut status = TestCaseStatus::skipped();
            status.set_message(headlines(check)).set_description(&findings);
            status
        }
        Status::StaleMark => problem(NonSuccessKind::Failure, headlines(check)),
        Status::NotPorted => problem(NonSuccessKind::Error, unported),
        Status::Diverged => {
            problem(NonSuccessKind::Failure, counted(check.diverging_steps, "diverging step"))
        }
        Status::CouldNotJudge => {
            let spots = trace.blind_spots.as_ref().map(|spots| {
                spots.causes.iter().fold(spots.to_string(), |text, it| format!("{text}\n{it}"))
            });
            let cause = trace.error.clone().or(spots).or_else(|| check.error.clone());
            problem(NonSuccessKind::Error, escaped_message(&cause.unwrap_or_default()))
        }
    };
    // A test of a part must not pass under the name of the whole.
    let name = escaped(&check.against) + &scope.map_or_else(String::new, |it| format!(", {it}"));
    let mut case = TestCase::new(name, status);
    case.set_classname(escaped(&trace.trace)).set_assertions(check.values as usize);
    if !check.warnings.is_empty() {
        case.set_system_err(escaped_message(&check.warnings.join("\n")));
    }
    case
}
