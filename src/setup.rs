//! The user's servers, as read from their text. Secrets are masked on the way in.

mod json_lines;
mod list;
mod paste;
mod server;
mod terminal;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

pub use server::{Scope, Server, Status, Transport};

use crate::input::MIB;

pub const TEXT_LIMIT: usize = 64 * MIB;
const SERVER_LIMIT: usize = 1000;
const WARNING_LIMIT: usize = 20;

#[derive(Debug, Default, Serialize)]
pub struct Setup {
    servers: Vec<Server>,
    warnings: Vec<String>,
    #[serde(skip)]
    positions: BTreeMap<String, usize>,
    #[serde(skip)]
    unlisted_warnings: usize,
}

/// What a reader makes of the text at one line. A doubt never quotes the text, which may be half a secret.
enum Finding {
    Server(Server),
    Doubt(&'static str),
    /// The text says that there are no servers.
    NoServers,
}

/// Takes each finding with its line number. An error ends the reading.
type Report<'a> = dyn FnMut(usize, Finding) -> Result<()> + 'a;

impl Setup {
    /// In the order of the input.
    pub fn servers(&self) -> &[Server] {
        &self.servers
    }

    /// Whatever was left out or guessed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds the servers in `text`, which messages call `source`.
    pub fn read(&mut self, source: &str, text: &str) -> Result<()> {
        ensure!(
            !text.trim().is_empty(),
            "{source} is empty; expected the output of `claude mcp list`\n\
             With no servers, that command prints nothing if given --json: run it without."
        );
        let (mut is_understood, mut first_doubt) = (false, None);
        list::read(&terminal::replay(source, text)?, &mut |line, finding| {
            match finding {
                Finding::Server(server) => {
                    is_understood = true;
                    self.add(server, source, line)?;
                }
                Finding::Doubt(doubt) => {
                    first_doubt.get_or_insert((line, doubt));
                    self.warn(source, line, doubt);
                }
                Finding::NoServers => is_understood = true,
            }
            Ok(())
        })?;
        if !is_understood {
            let doubt = first_doubt.map(|(line, doubt)| format!("\nLine {line} {doubt}."));
            bail!(
                "found no server list in {source}\n\
                 Expected the output of `claude mcp list`, with rows such as\n  \
                 files: npx -y @acme/files-mcp - ✔ Connected{}",
                doubt.unwrap_or_default()
            );
        }
        Ok(())
    }

    fn add(&mut self, server: Server, source: &str, line: usize) -> Result<()> {
        match self.positions.get(&server.name) {
            Some(&position) if self.servers[position] == server => {}
            Some(&position) => {
                self.warn(
                    source,
                    line,
                    &format!("lists \"{}\" again, and replaces the earlier row", server.name),
                );
                self.servers[position] = server;
            }
            None => {
                ensure!(self.servers.len() < SERVER_LIMIT, "{source} goes past the limit of 1,000 servers");
                self.positions.insert(server.name.clone(), self.servers.len());
                self.servers.push(server);
            }
        }
        Ok(())
    }

    fn warn(&mut self, source: &str, line: usize, doubt: &str) {
        if self.warnings.len() < WARNING_LIMIT {
            self.warnings.push(format!("line {line} of {source} {doubt}"));
        } else {
            self.unlisted_warnings += 1;
            self.warnings.truncate(WARNING_LIMIT);
            self.warnings.push(format!("and {} more", self.unlisted_warnings));
        }
    }
}

#[cfg(test)]
mod tests;
