//! Findings as text.

use super::styled::{Line, Tone};
use crate::base::system::own_command;
use crate::diagnosis::{Finding, Severity, Traceback};
use crate::mcp::trace::Phase;

pub fn sign(severity: Severity) -> Line {
    match severity {
        Severity::Error => Line::of("✘", Tone::Bad),
        Severity::Warning => Line::of("!", Tone::Warn),
        Severity::Note => Line::of("•", Tone::Warn),
    }
}

pub fn headline(finding: &Finding) -> Line {
    sign(finding.severity())
        .with(" ", Tone::Plain)
        .then(&Line::prose(finding.summary(), Tone::Strong))
}

/// A finding without its evidence, for screens that already show the evidence.
pub fn brief(finding: &Finding, columns: usize) -> Vec<Line> {
    let fix = Line::of(finding.rule.id, Tone::Code).then(&advice(&format!(": {}", finding.fix())));
    [headline(finding).wrap(columns), fix.hang(&Line::blank(2), columns)].concat()
}

pub fn card(finding: &Finding, columns: usize) -> Vec<Line> {
    let rule = finding.rule;
    // The stateless era has no `initialize`, so the phase is not called that here.
    let when = match finding.phase {
        Phase::Initialize => "while connecting".to_owned(),
        phase => format!("in the {} phase", phase.name()),
    };
    let mut lines = Line::prose(finding.summary(), Tone::Strong)
        .hang(&sign(finding.severity()).with(" ", Tone::Plain), columns);
    lines.extend(place(finding.traceback.as_ref(), columns));
    lines.extend(field("rule", &Line::of(rule.id, Tone::Code), columns));
    if let Some(cause) = &finding.cause {
        lines.extend(field("cause", &Line::of(cause.id, Tone::Code), columns));
    }
    lines.extend(field(
        "layer",
        &Line::plain(format!("{}, {when}", finding.layer().name())),
        columns,
    ));
    for (n, line) in finding.evidence.split('\n').enumerate() {
        lines.extend(field(if n == 0 { "evidence" } else { "" }, &Line::plain(line), columns));
    }
    lines.extend(field("fix", &advice(&finding.fix()), columns));
    let lesson = Line::of(own_command::with(&format!("lesson {}", finding.lesson())), Tone::Code);
    lines.extend(field("lesson", &lesson, columns));
    lines
}

/// The parts of a card that show where a traceback leads.
pub fn place(traceback: Option<&Traceback>, columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for (label, row) in traceback.map(Traceback::place).unwrap_or_default() {
        lines.extend(field(label, &Line::of(row, Tone::Code), columns));
    }
    lines
}

/// Our own advice, with its commands as they must be typed here.
pub fn advice(text: &str) -> Line {
    Line::prose(&own_command::in_prose(text), Tone::Plain)
}

/// One labelled part of a card.
pub fn field(label: &str, text: &Line, columns: usize) -> Vec<Line> {
    text.hang(&Line::of(format!("  {label:<10}"), Tone::Faint), columns)
}
