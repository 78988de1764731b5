//! Tells how to put `mcplings record` before one of the learner's servers, and waits for a request.

use std::path::PathBuf;

use super::flows::{Recording, Recordings};
use crate::app::tui::part::{GAP, Part};
use crate::app::tui::screen::Context;
use crate::base::system::own_command;
use crate::base::system::shell::{self, shell_word};
use crate::setup::{HostApp, Launch, Setup, SetupServer};
use crate::view::styled::{Line, Tone};

/// A command is broken into lines of this length, which fit the smallest window and can still be copied.
const COMMAND_COLUMNS: usize = 58;

pub struct RecordingGuide {
    server: SetupServer,
    host: Option<HostApp>,
    /// The size of each recording when it was last looked at.
    seen: Vec<(PathBuf, u64)>,
    /// The latest recording with a request that has come since the guide was opened.
    pub arrived: Option<Recording>,
}

/// The recorder stands in for a program, so it cannot record a server at a URL.
pub fn recordable(setup: &Setup) -> Vec<&SetupServer> {
    let is_program = |server: &&SetupServer| matches!(server.launch, Ok(Launch::Command { .. }));
    setup.servers.iter().filter(is_program).collect()
}

impl RecordingGuide {
    pub fn new(server: &SetupServer, setup: &Setup, context: &Context) -> Self {
        let named = HostApp::ALL.into_iter().find(|host| Some(host.profile().name) == setup.host);
        Self {
            server: server.clone(),
            host: server.origin.host.or(named),
            seen: Recordings::sizes(context),
            arrived: None,
        }
    }

    pub fn poll(&mut self, context: &Context) {
        let sizes = Recordings::sizes(context);
        let mut grown = sizes.clone();
        grown.retain(|file| !self.seen.contains(file));
        self.seen = sizes;
        if let Some(recording) = Recordings::read(grown, context).with_requests().next() {
            self.arrived = Some(recording.clone());
        }
    }

    pub fn status(&self) -> Line {
        match &self.arrived {
            Some(recording) => {
                Line::of("✔ Recorded ", Tone::Good).with(recording.title(), Tone::Plain)
            }
            None => Line::of("○ Waiting for a request. It will show here.", Tone::Faint),
        }
    }

    pub fn parts(&self) -> Vec<Part<'static>> {
        let Ok(Launch::Command { words, env, .. }) = &self.server.launch else { return Vec::new() };
        let name = &self.server.name;
        let prose = |text: &str| Part::prose(text, Tone::Plain);
        let is_recorded = words.get(1).is_some_and(|word| word == "record")
            && words.iter().any(|word| word == "--");
        if is_recorded {
            return prose(&format!(
                "`{name}` has the recorder already. Ask your host something that needs it."
            ));
        }
        // Only the masked target may be shown, though it has lost its quoting.
        let has_secret = self.server.target.contains("***");
        let mut command = recorder(name);
        if has_secret {
            command.extend(self.server.target.split(' ').map(str::to_owned));
        } else {
            command.extend(words.iter().cloned());
        }

        let file = self.server.origin.host.and(self.server.origin.file.as_ref());
        let (mut parts, undo);
        if self.host == Some(HostApp::ClaudeCode) && (env.is_empty() || file.is_none()) {
            let twin =
                format!("{}-recorded", name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
            let add = ["claude", "mcp", "add", &twin, "--"].map(str::to_owned);
            parts = prose("1. In another terminal, in this folder, add a recorded copy of it:");
            parts.extend(set_off(shell_lines(&[&add[..], &command].concat(), COMMAND_COLUMNS)));
            if file.is_none() {
                let hint = "If it needs variables, add `-e NAME=VALUE` before the first `--`.";
                parts.extend(prose(hint));
            }
            parts.extend(prose(&format!(
                "2. Start `claude`, and ask for something \"with {twin}\"."
            )));
            undo = format!("3. Afterwards: `claude mcp remove {twin}`");
        } else {
            let place = file.map_or("your host's config", |_| &self.server.origin.source);
            parts = prose(&format!("1. In {place}, change only this in the entry of `{name}`:"));
            parts.extend(set_off(config_lines(&command, self.host, COMMAND_COLUMNS)));
            parts.extend(prose(
                "2. Restart your host, and ask it something that needs this server.",
            ));
            undo = "3. Afterwards, change the entry back.".to_owned();
        }
        parts.extend(prose(&undo));
        if has_secret {
            let warning = "Replace *** with your own secret, and keep any quotes that it had.";
            parts.extend(Part::prose(warning, Tone::Warn));
        }
        parts
    }
}

/// The words before the server's own. A host may have neither this shell's PATH nor its variables.
fn recorder(name: &str) -> Vec<String> {
    let mut words = vec![own_command::path(), "record".to_owned(), format!("--name={name}")];
    if let Some(data) = std::env::var_os("MCPLINGS_HOME")
        && let Ok(data) = std::path::absolute(data)
    {
        words.push(format!("--dir={}", crate::live::recordings::folder(&data).display()));
    }
    words.push("--".to_owned());
    words
}

fn set_off(code: Vec<String>) -> [Part<'static>; 3] {
    [GAP, Part::code(code.iter().map(|line| Line::of(line, Tone::Code)).collect()), GAP]
}

/// Broken only between words, so that it can be copied.
fn shell_lines(words: &[String], columns: usize) -> Vec<String> {
    let quoted = words.iter().map(|word| match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => {
            format!("{}={}", shell_word(flag), shell_word(value))
        }
        _ => shell_word(word),
    });
    fill(quoted, &format!(" {}", shell::CONTINUATION), columns)
}

/// The keys of a config entry that start `command`, in this host's syntax.
fn config_lines(command: &[String], host: Option<HostApp>, columns: usize) -> Vec<String> {
    let mut quoted: Vec<String> =
        command.iter().map(|word| serde_json::Value::from(word.as_str()).to_string()).collect();
    let (mut lines, opening) = match host {
        Some(HostApp::OpenCode) => (Vec::new(), "\"command\": "),
        Some(HostApp::Codex) => (vec![format!("command = {}", quoted.remove(0))], "args = "),
        _ => (vec![format!("\"command\": {},", quoted.remove(0))], "\"args\": "),
    };
    let last = quoted.len() - 1;
    quoted[0].insert_str(0, &format!("{opening}["));
    for (n, word) in quoted.iter_mut().enumerate() {
        word.push(if n == last { ']' } else { ',' });
    }
    lines.extend(fill(quoted.into_iter(), "", columns));
    lines
}

/// Puts as many words on a line as fit. Each line but the last ends in `continuation`.
fn fill(words: impl Iterator<Item = String>, continuation: &str, columns: usize) -> Vec<String> {
    let room = columns.saturating_sub(2 + continuation.len());
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < room => *line += &format!(" {word}"),
            Some(line) => {
                *line += continuation;
                lines.push(format!("  {word}"));
            }
            None => lines.push(word),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words() -> Vec<String> {
        let words = ["/bin/mcplings", "record", "--name=my notes", "--", "node", "it's \"$X\".js"];
        words.map(str::to_owned).to_vec()
    }

    #[cfg(unix)]
    #[test]
    fn a_command_survives_being_broken_into_lines() {
        let lines = shell_lines(&words(), 30);
        assert!(lines.len() > 1);
        assert_eq!(shlex::split(&lines.join("\n").replace("\\\n", "")).unwrap(), words());
    }

    #[test]
    fn an_entry_is_in_the_syntax_of_its_host() {
        let entry = |host| config_lines(&words(), Some(host), 30).join("\n");
        let json =
            |host| serde_json::from_str::<serde_json::Value>(&format!("{{{}}}", entry(host)));
        let expected = serde_json::json!({ "command": words()[0], "args": words()[1..] });
        assert_eq!(json(HostApp::Cursor).unwrap(), expected);
        assert_eq!(toml::from_str::<serde_json::Value>(&entry(HostApp::Codex)).unwrap(), expected);
        assert_eq!(json(HostApp::OpenCode).unwrap()["command"], serde_json::json!(words()));
    }
}
