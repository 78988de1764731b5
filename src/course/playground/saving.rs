//! Saves the latest call of a session as a test.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{PlaygroundServer, PlaygroundSession};
use crate::base::redact::mask_words;
use crate::base::system::own_command;
use crate::base::system::shell::shell_word;
use crate::course::suite::save::{self, Addition, NewTest};
use crate::course::workshop::MANIFEST;
use crate::course::{Course, suite};
use crate::live::Target;

pub struct SavedTest {
    pub file: PathBuf,
    pub addition: Addition,
    /// Whether the test repeats earlier calls before the latest one.
    pub has_earlier_calls: bool,
    /// The command that runs the file's tests on this server, in the file's folder.
    pub command: String,
}

impl PlaygroundSession {
    /// Whether anything has happened since the servers were started.
    pub fn has_been_used(&self) -> bool {
        self.started.is_some_and(|started| self.mark() > started)
    }

    /// The file is in the folder of the server's project, or else in `folder`.
    pub fn save_last_call(&self, folder: &Path, course: &Course) -> Result<SavedTest> {
        let mut calls = save::calls_in(&self.whole().events);
        let last = calls.last().map(|call| (call.server.clone(), call.launch));
        let (name, launch) = last.unwrap_or_default();
        // A teaching server keeps its data through a restart.
        calls.retain(|call| call.server == name && (self.is_teaching() || call.launch == launch));
        let test = NewTest::of_last(&calls)?;

        let folder = self.project_folder.as_deref().unwrap_or(folder);
        let server = self.servers.iter().find(|server| server.name() == name);
        let arguments = match server.unwrap_or(&self.servers[0]) {
            // A project's own file says how its server is started.
            _ if self.project_folder.is_some() && folder.join(MANIFEST).is_file() => String::new(),
            PlaygroundServer::Teaching(config) => {
                ensure!(
                    config.guarded && config.faults.is_empty(),
                    "a test starts {name} with its guards on and no fault; restart it like that first"
                );
                format!(" -- {}", course.command(&format!("serve {}", shell_word(&name))))
            }
            PlaygroundServer::Real { target: Target::Command(command), .. } => {
                let words: Vec<String> = command.words.iter().map(shell_word).collect();
                // A secret is found in the words as they are, and quotes could hide it.
                let shown = mask_words(&command.words);
                let has_secret = shown != command.words.join(" ");
                format!(" -- {}", if has_secret { shown } else { words.join(" ") })
            }
            PlaygroundServer::Real { target, .. } => {
                format!(" --url {}", shell_word(target.shown()))
            }
        };
        let file = folder.join(suite::FILE);
        let has_earlier_calls = test.has_several_steps();
        let addition = save::add_to_file(&file, &[test])?;
        Ok(SavedTest {
            file,
            addition,
            has_earlier_calls,
            command: own_command::with(&format!("test{arguments}")),
        })
    }
}
