//! Sentences for a server that ended, or never started.

use std::path::Path;

use super::{LastExchange, Problem, sample};
use crate::base::system::process::CommandLine;
use crate::diagnosis::catalog::{
    CRASH_ON_NOTIFICATION, MISSING_DEPENDENCY, MISSING_ENV_VAR, OVERSIZED_MESSAGE,
    WRONG_WORKING_DIRECTORY,
};
use crate::diagnosis::{Finding, main_error};
use crate::mcp::trace::{Event, EventKind, Side, UnreachableReason};

/// `host_entry` is the server's entry in `.mcp.json`, if it was started through that.
pub fn sentence<'a>(
    last: &LastExchange,
    events: impl Iterator<Item = &'a Event>,
    stderr: &[&str],
    cause: Option<&Finding>,
    host_entry: Option<&CommandLine>,
) -> Problem {
    let mut status = None;
    let mut has_replied = false;
    for event in events {
        match &event.kind {
            EventKind::Unreachable { reason } => return not_started(reason, host_entry).into(),
            EventKind::Launch { .. } => has_replied = false,
            EventKind::Message(wire) if wire.truncated => {
                return Problem::of(&OVERSIZED_MESSAGE);
            }
            EventKind::Message(wire) if wire.from == Side::Server => has_replied = true,
            EventKind::Exit { code, .. } => status = *code,
            _ => {}
        }
    }
    if let Some(entry) = host_entry
        && !has_replied
        && let Some(sentence) = fails_in_a_host(entry, cause)
    {
        return sentence;
    }

    let sent = last.described();
    let sentence = match main_error(stderr).as_deref() {
        _ if status == Some(0) && has_replied => "Your server ended by itself after a reply. It \
            must go on reading lines until stdin is closed."
            .to_owned(),
        _ if status == Some(0) => format!(
            "Your server ended without answering {sent}. Check that it calls the function that \
             reads stdin and answers."
        ),
        Some("KeyError: 'id'") => {
            return Problem::under(
                &CRASH_ON_NOTIFICATION,
                "Your server crashed on a notification.",
            );
        }
        Some("KeyError: 'params'") => "Your server crashed on a message with no `params`. They \
            are optional, so read them with a default."
            .to_owned(),
        Some(error) if !has_replied => {
            format!("Your server crashed before its first reply: {}", sample(error))
        }
        Some(error) => format!("Your server crashed on {sent}: {}", sample(error)),
        None => match status {
            Some(status) => {
                format!("Your server ended with exit status {status}, and did not answer {sent}.")
            }
            None => format!("Your server was ended by a signal, and did not answer {sent}."),
        },
    };
    sentence.into()
}

fn not_started(reason: &UnreachableReason, host_entry: Option<&CommandLine>) -> String {
    let UnreachableReason::CommandNotFound { program } = reason else {
        return format!("Your server could not be reached: {}.", sample(&reason.to_string()));
    };
    if host_entry.is_none() {
        return format!(
            "`{program}` is not installed, or not on your PATH. Install it, or correct the command."
        );
    }
    if program.starts_with('~') {
        return format!(
            "There is no program `{program}`. No shell reads the entry, so in most hosts `~` does \
             not mean your home folder: write the path in full."
        );
    }
    if let Some((first, _)) = program.split_once(' ')
        && CommandLine::new(&[first.to_owned()]).find_program().is_some()
    {
        return format!(
            "There is no program `{program}`. `command` is the program alone, and each word after \
             it is an item of `args`."
        );
    }
    match CommandLine::new(std::slice::from_ref(program)).find_program() {
        Some(path) => format!(
            "A host does not find `{program}`, since it has neither your shell's PATH nor your \
             folder. Give the absolute path: `{}`.",
            path.display()
        ),
        None => format!("A host does not find `{program}`. Give the program's absolute path."),
    }
}

/// Why a server that works in the learner's terminal does not start from its entry.
fn fails_in_a_host(entry: &CommandLine, cause: Option<&Finding>) -> Option<Problem> {
    let mut files = entry
        .words
        .iter()
        .skip(1)
        .filter(|word| !word.starts_with('-') && Path::new(word).extension().is_some());
    let rule = cause?.rule;
    if let Some(file) = files.find(|file| !Path::new(file).is_absolute())
        && (*rule == WRONG_WORKING_DIRECTORY || file.starts_with('~'))
    {
        let seen = format!(
            "`{file}` in `args` is not an absolute path. A host starts the server from another \
             folder, and most hosts do not expand `~`."
        );
        return Some(Problem::under(&WRONG_WORKING_DIRECTORY, seen));
    }
    if *rule == MISSING_DEPENDENCY {
        let seen = format!(
            "`{}` cannot find a package that your server needs. A host does not activate a virtual \
             environment, so name the `python` inside `.venv` if you have one.",
            entry.program()
        );
        return Some(Problem::under(rule, seen));
    }
    if *rule == MISSING_ENV_VAR {
        return Some(Problem::of(rule));
    }
    None
}
