//! Finds causes in an error that someone has pasted, or in a host's log.

use std::sync::LazyLock;

use regex::Regex;

use super::{KnownCause, Observed, find, without_colour};
use crate::base::redact::LogMasker;
use crate::diagnosis::{Traceback, error_lines, excerpt, main_error};
use crate::mcp::trace::Masker;

/// Only this much of the end of a log is read, because the latest failure is there.
const MAX_BYTES: usize = 256 * 1024;
/// The most causes that are reported. There may be several, since a log may cover several servers.
const MAX_CAUSES: usize = 3;

/// What hosts put before each line of a server's output: a time, and tags in brackets.
static LOG_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?m)^\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]?(?: +\[[^\]\n]{1,40}\])* ?",
        r"(?:(?:MCP server .{1,60}?: )?Server stderr: )?",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// Only a line that matches this pattern can name a secret.
static HINT_OF_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)pass|pwd|token|secret|key|auth|credential|bearer|cookie|@|mysql";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What a pasted text shows. Its secrets are masked.
pub struct Explanation {
    /// A log may cover several failures, so its traceback stands apart from the known causes.
    pub error: Option<LoggedError>,
    pub causes: Vec<KnownCause>,
    /// The lines that say the most, for when no cause is known.
    pub error_lines: Vec<String>,
}

pub struct LoggedError {
    pub headline: String,
    /// Where its traceback leads, as labelled rows.
    pub place: Vec<(&'static str, String)>,
    pub fix: Option<String>,
}

impl Explanation {
    pub const NO_KNOWN_CAUSE: &str = "No known cause fits this text. These lines are the most \
                                      useful:";

    pub fn of(text: &str) -> Self {
        let output = server_output(&masked_end(text));
        let log: Vec<&str> = output.lines().collect();
        let causes = in_pasted_text(&output);
        let masker = Masker::default();
        let error = match Traceback::read(&log).map(|traceback| traceback.masked(&masker)) {
            Some(traceback) if causes.is_empty() || !traceback.place().is_empty() => {
                Some(LoggedError {
                    headline: traceback.headline(),
                    place: traceback.place(),
                    fix: traceback.advice().filter(|_| causes.is_empty()),
                })
            }
            _ if causes.is_empty() => main_error(&log).map(|error| LoggedError {
                headline: excerpt(&error, &masker),
                place: Vec::new(),
                fix: None,
            }),
            _ => None,
        };
        Self { error, causes, error_lines: error_lines(&log) }
    }
}

/// The end of `text`, without colours or secrets. Any earlier line may have named a secret.
pub fn masked_end(text: &str) -> String {
    let cut = text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES));
    let line_start = text[..cut].rfind('\n').map_or(0, |at| at + 1);
    let mut log = LogMasker::default();
    let cut_line = text[line_start..].lines().next();
    for line in cut_line.into_iter().chain(text[..line_start].lines().rev()) {
        if HINT_OF_SECRET.is_match(line) {
            log.learn_from(line);
        }
    }
    // A line that is cut in two may begin in the middle of a secret.
    let start = if cut - line_start <= MAX_BYTES { line_start } else { cut };
    log.mask(&without_colour(&text[start..]))
}

/// The lines of a host's log as its servers have printed them.
fn server_output(log: &str) -> String {
    // A log in JSON has a server's lines inside one string.
    LOG_PREFIX.replace_all(log, "").replace("\\n    at ", "\n    at ")
}

/// The causes that a masked [`server_output`] shows, the closest fit first.
pub fn in_pasted_text(output: &str) -> Vec<KnownCause> {
    let mut lines: Vec<String> = output.lines().map(str::to_owned).collect();
    let mut found: Vec<KnownCause> = Vec::new();
    for _ in 0..MAX_CAUSES {
        let Some(cause) = find(&Observed { text: lines.join("\n"), ..Observed::default() }) else {
            break;
        };
        // A general entry is reported only when no other entry matches.
        if cause.is_general && !found.is_empty()
            || found.iter().any(|earlier| earlier.id == cause.id)
        {
            break;
        }
        lines.retain(|line| Some(line) != cause.line.as_ref());
        found.push(cause);
    }
    found
}
