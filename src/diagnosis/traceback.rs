//! Reads the traceback in a log: the exception, and the place in the user's own code that led to it.
//!
//! Each file under `traceback/` reads one layout, and [`Traceback::read`] takes the latest that any
//! of them finds. Of a chain of exceptions it keeps the root cause.

mod frame;
mod go;
mod python;
mod stack;

use serde::{Deserialize, Serialize};

use crate::base::redact::one_line;
use crate::base::words::shorten;
use crate::diagnosis::causes::without_colour;
use crate::mcp::trace::Masker;
use frame::{Frame, Origin};

/// Only this many lines at the end of a log are read. Java prints up to 1,024 frames.
const LOOK_BACK: usize = 2000;
/// Only this much of a line is read. It is far more than is shown, so no half of a secret is left
/// where the line is cut.
const MAX_LINE_BYTES: usize = 64 * 1024;
const MAX_SHOWN_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Traceback {
    /// The exception's type, and the first line of its message.
    pub exception: String,
    /// The deepest frame in the user's own code, or else the deepest in an installed package.
    frame: Option<Frame>,
}

/// A traceback, and the position of its last line in the log.
struct Found {
    traceback: Traceback,
    end: usize,
}

impl Traceback {
    /// The last traceback in a log, unless the program went on and then gave up for another reason.
    /// It is not masked yet.
    pub fn read(log: &[&str]) -> Option<Self> {
        let mut plain = Vec::new();
        for line in &log[log.len().saturating_sub(LOOK_BACK)..] {
            plain.push(without_colour(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]));
        }
        let mut lines: Vec<&str> = plain.iter().map(|line| line.trim_end()).collect();
        lines.retain(|line| !line.is_empty());

        let found = [python::read(&lines), stack::read(&lines), go::read(&lines)];
        let latest = found.into_iter().flatten().max_by_key(|found| found.end)?;
        if lines[latest.end + 1..].iter().any(|line| is_new_error(line)) {
            return None;
        }
        Some(latest.traceback)
    }

    /// The masked traceback of a program that has just run on this machine, with its line of code.
    pub fn of_run(log: &[&str], masker: &Masker) -> Option<Self> {
        let mut traceback = Self::read(log)?.masked(masker);
        traceback.read_code(masker);
        Some(traceback)
    }

    /// `frames` come with the deepest first.
    fn new(exception: &str, frames: Vec<Frame>) -> Self {
        let deepest = |origin| frames.iter().find(|frame| frame.origin == origin);
        let frame = deepest(Origin::Own).or(deepest(Origin::Package)).cloned();
        Self { exception: exception.trim().to_owned(), frame }
    }

    /// Joins a cause and the exception that was raised because of it. The outer one only adds its
    /// frame, and only if the cause has no better one.
    fn inside(self, outer: Self) -> Self {
        if self.own_frame().is_none() && (outer.own_frame().is_some() || self.frame.is_none()) {
            return Self { frame: outer.frame, ..self };
        }
        self
    }

    fn own_frame(&self) -> Option<&Frame> {
        self.frame.as_ref().filter(|frame| frame.origin == Origin::Own)
    }

    /// The same traceback, masked and shortened for display.
    pub fn masked(mut self, masker: &Masker) -> Self {
        self.exception = excerpt(&self.exception, masker);
        if let Some(frame) = &mut self.frame {
            frame.file = one_line(&masker.text(&frame.file));
            frame.code = frame.code.as_deref().map(|code| excerpt(code, masker));
        }
        self
    }

    /// Adds the line of code from its file, if the runtime has not printed it. This is only for a
    /// program that has just run on this machine.
    pub fn read_code(&mut self, masker: &Masker) {
        if let Some(frame) = &mut self.frame
            && frame.origin == Origin::Own
            && frame.code.is_none()
        {
            frame.code = frame.masked_line_in_file(masker).map(|code| excerpt(&code, masker));
        }
    }

    /// The exception, with its place if that is in the user's own code.
    pub fn headline(&self) -> String {
        match self.own_place() {
            Some(place) => format!("{} ({place})", self.exception),
            None => self.exception.clone(),
        }
    }

    /// The file's name and the line's number, if the place is in the user's own code.
    pub fn own_place(&self) -> Option<String> {
        self.own_frame().map(|frame| format!("{}, line {}", frame.file_name(), frame.number))
    }

    /// The place and its line of code, each with the label that it is shown under.
    pub fn place(&self) -> Vec<(&'static str, String)> {
        let Some(frame) = &self.frame else { return Vec::new() };
        let mut place = format!("{}, line {}", frame.file, frame.number);
        if frame.origin == Origin::Package {
            place += ", in an installed package";
        }
        let mut rows = vec![("where", place)];
        if let Some(code) = &frame.code {
            rows.push(("code", code.clone()));
        }
        rows
    }

    pub fn is_from_python(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| frame.file.ends_with(".py"))
    }

    /// What to do about an exception whose cause is not known. It is `None` without a frame.
    pub fn advice(&self) -> Option<String> {
        let frame = self.frame.as_ref()?;
        if frame.origin == Origin::Own {
            return Some(format!(
                "Start at line {} of `{}`, where the error arises in the server's own code. \
                 Correct it, or handle the error there.",
                frame.number,
                frame.file_name()
            ));
        }
        let advice = "The error comes from an installed package. Check the arguments and settings \
            that it asks for, or try its previous version.";
        Some(advice.to_owned())
    }
}

/// The start of a server's text, masked and on one line.
pub fn excerpt(text: &str, masker: &Masker) -> String {
    let masked = masker.text(&text[..text.floor_char_boundary(MAX_LINE_BYTES)]);
    shorten(&one_line(&masked), MAX_SHOWN_CHARS)
}

/// Whether a line after a traceback reports another failure, and not only that the program ends.
fn is_new_error(line: &str) -> bool {
    let line = line.to_lowercase();
    (line.starts_with("fatal") || line.starts_with("error:")) && !line.contains("exit")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests;
