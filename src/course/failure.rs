//! What a learner is told when their server fails a stage of the workshop, or a test.

use serde_json::{Deserializer, Map, Value};

use crate::base::redact::printable;
use crate::base::words::shorten;
use crate::diagnosis::{Finding, Rule, Severity, Traceback};
use crate::mcp::trace::{Event, EventKind, Masker};
use crate::view::code;
use crate::view::styled::{JSON_BREAKS, Line, Tone};

/// A report keeps this much of a message. The trace has all of it.
const MAX_MESSAGE_CHARS: usize = 2000;
/// At most this much of a text is masked. It is far more than is shown, so no half of a secret is
/// left where the text is cut.
const MAX_MASKED_BYTES: usize = 64 * 1024;
const MAX_LOG_LINES: usize = 20;
/// A message is cut after this many rows. The viewer has all of it.
const MESSAGE_ROWS: usize = 4;
const META_KEY: &str = "\"_meta\":";

/// What the learner is told of a failure. Every text in it is masked.
#[derive(Clone, Debug, Default)]
pub struct FailureReport {
    /// What is wrong, in a sentence or two. Backticks mark code.
    pub problem: String,
    /// The diagnosis rule whose advice ends `problem`.
    pub rule: Option<&'static Rule>,
    /// The exception behind the failure, if the server has printed one.
    pub traceback: Option<Traceback>,
    pub sent: Option<String>,
    pub got: Option<String>,
    pub expected: Option<String>,
    /// The last lines of the server's log.
    pub stderr: Vec<String>,
    /// What the diagnosis rules make of the run.
    pub cause: Option<Finding>,
    /// The likely cause in words, for a report that has come without its `cause`.
    pub advice: Option<String>,
}

/// One piece of the evidence of a failure.
pub enum Evidence<'a> {
    /// A place in the server's code, or the line that stands there.
    Code(String),
    Message(&'a str),
    Log(&'a [String]),
    /// Backticks mark code.
    Advice(String),
    Rule(&'static str),
}

impl FailureReport {
    /// What follows the problem, each piece with its name: the place in the code, the messages, the
    /// log and the cause.
    pub fn pieces(&self) -> Vec<(&'static str, Evidence<'_>)> {
        let mut pieces = Vec::new();
        for (name, row) in self.traceback.iter().flat_map(Traceback::place) {
            pieces.push((name, Evidence::Code(row)));
        }
        for (name, text) in [("sent", &self.sent), ("got", &self.got), ("expected", &self.expected)]
        {
            if let Some(text) = text {
                pieces.push((name, Evidence::Message(text)));
            }
        }
        if !self.stderr.is_empty() {
            pieces.push(("stderr", Evidence::Log(&self.stderr)));
        }
        if let Some(text) = self.likely() {
            pieces.push(("likely", Evidence::Advice(text)));
        } else if let Some(rule) = self.rule {
            pieces.push(("rule", Evidence::Rule(rule.id)));
        }
        pieces
    }

    /// The likely cause and its fix, if they say more than the problem does.
    pub fn likely(&self) -> Option<String> {
        // The advice of the failure's own rule is in its headline already.
        let says_more = |cause: &&Finding| Some(cause.rule) != self.rule || cause.cause.is_some();
        let Some(finding) = self.cause.as_ref().filter(says_more) else {
            return self.advice.clone();
        };
        // The problem has quoted the error that ended the server already.
        let is_quoted = finding.cause.is_none() && finding.rule.severity == Severity::Error;
        let summary = if is_quoted { finding.rule.summary } else { finding.summary() };
        Some(format!("{summary} (`{}`). {}", finding.rule.id, finding.fix()))
    }

    /// For a project whose packages are pinned. A name that a package lacks is then a mistake in
    /// the code, so no other version is advised.
    pub fn assume_pinned_versions(&mut self) {
        if let Some(finding) = &mut self.cause
            && let Some(cause) = &mut finding.cause
            && let Some(fix) = cause.pinned_fix.take()
        {
            cause.summary = "Your code uses a name that the package does not have".to_owned();
            cause.fix = fix;
        }
    }

    /// The pieces as rows, below an empty one.
    pub fn evidence(&self, columns: usize) -> Vec<Line> {
        let room = columns.saturating_sub(label("").width()).max(20);
        let mut lines = Vec::new();
        for (name, piece) in self.pieces() {
            for (n, row) in piece.rows(room).iter().enumerate() {
                lines.push(label(if n == 0 { name } else { "" }).then(row));
            }
        }
        if !lines.is_empty() {
            lines.insert(0, Line::default());
        }
        lines
    }

    /// Leaves out of the messages what the protocol puts into every `_meta`, unless the problem
    /// is about that.
    pub fn fold_meta(&mut self) {
        if self.problem.contains("_meta") {
            return;
        }
        for message in self.sent.iter_mut().chain(&mut self.got) {
            *message = with_folded_meta(message);
        }
    }

    /// The whole report as plain text, which has no control character but the line feed.
    pub fn text(&self) -> String {
        let mut lines = vec![self.problem.clone()];
        for (name, piece) in self.pieces() {
            match piece {
                Evidence::Message(text) | Evidence::Rule(text) => {
                    lines.push(format!("{name}: {text}"));
                }
                Evidence::Advice(text) | Evidence::Code(text) => {
                    lines.push(format!("{name}: {text}"))
                }
                Evidence::Log(log) => {
                    lines.extend(log.iter().map(|line| format!("{name}: {line}")))
                }
            }
        }
        lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

impl Evidence<'_> {
    /// Its lines, not yet cut or wrapped.
    pub fn lines(&self) -> Vec<Line> {
        match self {
            Self::Message(text) if is_json(text) => vec![code::highlight("json", text)],
            Self::Message(text) => vec![Line::plain(text)],
            Self::Log(log) => log.iter().map(Line::plain).collect(),
            Self::Advice(text) => vec![Line::prose(text, Tone::Plain)],
            Self::Code(text) => vec![Line::of(text, Tone::Code)],
            Self::Rule(id) => vec![Line::of(id, Tone::Code)],
        }
    }

    fn rows(&self, columns: usize) -> Vec<Line> {
        let most = columns.saturating_mul(MESSAGE_ROWS);
        let wrap = |line: Line| match self {
            Self::Message(text) if is_json(text) => line.clip(most).wrap_code(JSON_BREAKS, columns),
            Self::Message(_) => line.clip(most).wrap(columns),
            Self::Log(_) => line.wrap_code(&[' '], columns),
            Self::Advice(_) | Self::Code(_) | Self::Rule(_) => line.wrap(columns),
        };
        let mut lines = self.lines();
        if matches!(self, Self::Log(_)) {
            lines = without_stray_marks(&lines, columns);
        }
        lines.into_iter().flat_map(wrap).collect()
    }
}

/// A traceback's `^^^` point at the line above them, so they are left out if that line is wrapped.
fn without_stray_marks(log: &[Line], columns: usize) -> Vec<Line> {
    let mut kept = Vec::new();
    let mut is_below_wrapped = false;
    for line in log {
        let text = line.text();
        let is_marks = text.contains('^') && text.chars().all(|sign| "^~ |".contains(sign));
        if !(is_marks && is_below_wrapped) {
            kept.push(line.clone());
        }
        is_below_wrapped = line.width() > columns;
    }
    kept
}

/// The name of a piece of evidence, as it stands in the margin.
pub fn label(name: &str) -> Line {
    Line::of(format!("  {name:<10}"), Tone::Faint)
}

fn is_json(text: &str) -> bool {
    text.starts_with(['{', '"'])
}

/// The message as it was written, but for each `_meta` that has only the protocol's own keys.
fn with_folded_meta(message: &str) -> String {
    let mut folded = String::new();
    let mut rest = message;
    while let Some((before, after)) = rest.split_once(META_KEY) {
        folded += before;
        folded += META_KEY;
        rest = after;
        let mut values = Deserializer::from_str(after).into_iter::<Map<String, Value>>();
        if let Some(Ok(meta)) = values.next()
            && !meta.is_empty()
            && meta.keys().all(|key| key.starts_with("io.modelcontextprotocol/"))
        {
            folded += "{…}";
            rest = &after[values.byte_offset()..];
        }
    }
    folded + rest
}

/// A line from the wire, masked and shortened for a report.
pub fn shown_message(text: &str, masker: &Masker) -> String {
    shorten(&masker.line(part_to_mask(text)), MAX_MESSAGE_CHARS)
}

/// The start of a text of any size. Masking all of a huge one would take seconds.
pub fn part_to_mask(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_MASKED_BYTES)]
}

/// Every line that the server wrote to stderr in these events.
pub fn log_lines<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<&'a str> {
    let mut lines = Vec::new();
    for event in events {
        if let EventKind::Stderr { text } = &event.kind {
            lines.extend(text.lines());
        }
    }
    lines
}

/// The end of a log, masked and shortened for a report.
pub fn shown_log(log: &[&str], masker: &Masker) -> Vec<String> {
    let tail = &log[log.len().saturating_sub(MAX_LOG_LINES)..];
    masker.text(&tail.join("\n")).lines().map(|line| shorten(line, MAX_MESSAGE_CHARS)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnosis::causes;

    #[test]
    fn the_marks_of_a_traceback_are_shown_only_below_a_line_that_is_whole() {
        let log = ["x = one(two, three)", "    ~~~^^^^^^^^^^^^"].map(String::from);
        let has_marks =
            |columns| Evidence::Log(&log).rows(columns).iter().any(|row| row.text().contains('^'));
        assert_eq!([has_marks(19), has_marks(18)], [true, false]);
    }

    #[test]
    fn a_wrong_import_is_not_blamed_on_a_version_that_is_pinned() {
        for (error, advice) in [
            ("ImportError: cannot import name 'ToolEror' from 'mcp.types'", "import of `ToolEror`"),
            ("ModuleNotFoundError: No module named 'mcp.server.fastmcp'", "is `MCPServer`"),
        ] {
            let mut finding = Finding::of_failed_step(&[], 0, error, &Masker::default());
            finding.cause = causes::in_pasted_text(error).into_iter().next();
            let mut report = FailureReport { cause: Some(finding), ..FailureReport::default() };
            assert!(report.text().contains("--with"), "{}", report.text());
            report.assume_pinned_versions();
            let text = report.text();
            assert!(text.contains(advice) && !text.contains("install"), "{text}");
        }
    }
}
