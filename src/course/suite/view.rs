//! The results of tests as lines, for the screen and for the printout alike.

use super::file::Suite;
use super::result::{SuiteResult, TestResult, TestStatus};
use super::runner::RunOptions;
use crate::base::system::IS_WEB_PAGE;
use crate::view::styled::{Line, Tone};

/// Where the choices are going, if they are going to a model.
pub fn destination(suite: &Suite, options: &RunOptions) -> Option<Line> {
    let model = &options.choices.as_ref().filter(|_| !suite.choices().is_empty())?.model;
    Some(
        Line::of("The questions and the tools go to ", Tone::Faint).with(model.shown(), Tone::Code),
    )
}

/// A test's name with its sign, and why it failed or what there is to remark on it.
pub fn verdict(test: &TestResult, columns: usize) -> Vec<Line> {
    let sign = match test.status {
        TestStatus::Passed => Line::of("✔ ", Tone::Good),
        TestStatus::Failed => Line::of("✘ ", Tone::Bad),
        TestStatus::Skipped => Line::of("○ ", Tone::Faint),
    };
    let name = Line::plain(&test.name).with(format!("  {}", score(test)), Tone::Faint);
    let mut lines = name.hang(&sign, columns);
    if let Some(failure) = &test.failure {
        lines.push(Line::default());
        lines.extend(Line::prose(&failure.problem, Tone::Strong).hang(&Line::blank(2), columns));
        lines.extend(failure.evidence(columns));
        lines.push(Line::default());
    }
    if let Some(remark) = test.remark() {
        lines.extend(Line::prose(remark, Tone::Plain).hang(&Line::of("  ! ", Tone::Warn), columns));
    }
    lines
}

/// A test's points, as in `0/2`.
pub fn score(test: &TestResult) -> String {
    match test.status {
        TestStatus::Skipped if IS_WEB_PAGE => "skipped: needs a model".to_owned(),
        TestStatus::Skipped => "skipped: needs --model".to_owned(),
        _ if let Some(rate) = test.rate.as_ref().filter(|rate| rate.asked > 1) => {
            format!("right {} of {} times  {}/{}", rate.right, rate.asked, test.points, test.out_of)
        }
        _ => format!("{}/{}", test.points, test.out_of),
    }
}

/// The counts and the points, as in `3 passed, 1 failed. 4 of 5 points.`
pub fn summary(result: &SuiteResult) -> Line {
    let mut text = format!("{} passed", result.count(TestStatus::Passed));
    for (status, word) in [(TestStatus::Failed, "failed"), (TestStatus::Skipped, "skipped")] {
        let count = result.count(status);
        if count > 0 {
            text += &format!(", {count} {word}");
        }
    }
    let unit = if result.out_of() == 1.0 { "point" } else { "points" };
    let points = format!(" {} of {} {unit}.", result.points(), result.out_of());
    let tone = if result.passed() { Tone::Good } else { Tone::Bad };
    Line::of(text + ".", tone).with(points, Tone::Plain)
}
