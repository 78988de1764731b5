//! Findings as text.

use super::ink::{Line, Tone};
use crate::diagnosis::{Finding, Severity};

pub fn sign(severity: Severity) -> Line {
    match severity {
        Severity::Error => Line::of("✘", Tone::Bad),
        Severity::Warning => Line::of("!", Tone::Warn),
        Severity::Note => Line::of("•", Tone::Warn),
    }
}

pub fn headline(finding: &Finding) -> Line {
    sign(finding.rule.severity).with(" ", Tone::Plain).then(&Line::prose(finding.rule.summary, Tone::Strong))
}

pub fn card(finding: &Finding, columns: usize) -> Vec<Line> {
    let rule = finding.rule;
    let fields = [
        ("rule", Line::of(rule.id, Tone::Code)),
        ("layer", Line::plain(format!("{}, in the {} phase", rule.layer.name(), finding.phase.name()))),
        ("evidence", Line::plain(&finding.evidence)),
        ("fix", Line::prose(rule.fix, Tone::Plain)),
        ("lesson", Line::plain(rule.lesson)),
    ];
    let rows = fields
        .into_iter()
        .flat_map(|(label, text)| text.hang(&Line::of(format!("  {label:<10}"), Tone::Faint), columns));
    headline(finding).wrap(columns).into_iter().chain(rows).collect()
}
