//! What `doctor` has tried, and what it has seen work, as text.

use super::styled::{Line, Tone, paragraph};
use crate::base::system::own_command;
use crate::base::system::shell::command_in;
use crate::live::doctor::{Cure, Try, TryOutcome};
use crate::setup::new_entry::EntryTarget;

/// The headline and the command. What is there to be copied is never wrapped.
pub fn command(cure: &Cure, columns: usize) -> Vec<Line> {
    let headline = Line::prose(&format!("{}:", cure.headline), Tone::Strong);
    let mut lines = headline.hang(&Line::of("✔ ", Tone::Good), columns);
    lines.extend([Line::default(), Line::command(for_shell(cure)), Line::default()]);
    lines
}

/// The server's own command, or that of `doctor` if the cure is in how the server is asked.
fn for_shell(cure: &Cure) -> String {
    let mut options = Vec::new();
    if let Some(timeout) = cure.timeout {
        options.extend(["--timeout".to_owned(), timeout.as_secs_f64().to_string()]);
    }
    if let Some(revision) = cure.revision {
        options.extend(["--protocol".to_owned(), revision.to_string()]);
    }
    let doctor = own_command::words(&["doctor"]);
    match &cure.target {
        EntryTarget::Command { words, folder, env } if options.is_empty() => {
            command_in(folder.as_deref(), env, words)
        }
        EntryTarget::Command { words, folder, env } => {
            let words = [&doctor[..], &options, &["--".to_owned()], words].concat();
            command_in(folder.as_deref(), env, &words)
        }
        EntryTarget::Url { url, headers } => {
            for (name, value) in headers {
                options.extend(["--header".to_owned(), format!("{name}: {value}")]);
            }
            options.push(url.clone());
            command_in(None, &Default::default(), &[doctor, options].concat())
        }
    }
}

pub fn entry(cure: &Cure, columns: usize) -> Vec<Line> {
    let Some(entry) = &cure.entry else { return Vec::new() };
    let mut sentences = vec![match entry.host {
        Some(host) => format!(
            "Here is its entry for {}. Keep any other keys that yours has.",
            host.profile().name
        ),
        None => "Here is its entry for a host's config.".to_owned(),
    }];
    sentences.extend(entry.remarks.iter().cloned());
    if entry.text.contains("***") {
        sentences.push("Put your own value in place of each `***`.".to_owned());
    }
    let mut lines = paragraph(&sentences.join(" "), Tone::Plain, columns);
    lines.push(Line::default());
    lines.extend(entry.text.lines().map(Line::command));
    lines.push(Line::default());
    lines
}

/// The tries that did not lead to the cure.
pub fn other_tries(tries: &[Try], has_cure: bool, columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for one in tries {
        let how = &one.description;
        let sentences = match one.outcome {
            TryOutcome::Works => continue,
            TryOutcome::OtherFailure | TryOutcome::MayNeedDownload if has_cure => continue,
            TryOutcome::SameFailure => format!(
                "It was tried {how}, and it failed in the same way. So that change alone does not \
                 cure it."
            ),
            TryOutcome::OtherFailure => {
                format!("It was tried {how}, and it failed in another way.")
            }
            TryOutcome::NoAnswer => format!("It was tried {how}, and no answer came in time."),
            TryOutcome::MayNeedDownload => format!(
                "It was tried {how}, but it may need a download, and a try never downloads. Try it \
                 yourself."
            ),
            TryOutcome::NotTried => format!(
                "It was not tried {how}, because that could install or build something. Try it \
                 yourself."
            ),
        };
        let text = Line::prose(&sentences, Tone::Plain);
        lines.extend(text.hang(&Line::of("○ ", Tone::Faint), columns));
    }
    if !lines.is_empty() {
        lines.push(Line::default());
    }
    lines
}
