//! The flags by which `diagram` and `report` are given a setup.

use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Console, destination};
use crate::base::input;
use crate::base::redact::HomeFolder;
use crate::base::system::own_command;
use crate::base::system::threads::real_runtime;
use crate::base::system::{signals, terminal};
use crate::live::probe::ProbePlan;
use crate::setup::find::Found;
use crate::setup::{Reader, Setup, SetupServer, TEXT_LIMIT};
use crate::view::probe;
use crate::view::styled::{Line, Tone};

#[derive(clap::Args)]
pub struct Inputs {
    /// Output of `claude mcp list` or `get`, the /mcp screen, or a host's config [default: standard
    /// input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Add the config files of this folder and this user
    #[arg(long)]
    find_config: bool,
    /// The project whose servers count [default: this folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Connect to each server and list what it offers. It asks first
    #[arg(long)]
    pub probe: bool,
    /// Probe without asking. A server that its host may not start is left out
    #[arg(long, requires = "probe")]
    yes: bool,
    /// How long the probe waits for each reply
    #[arg(long, value_name = "SECONDS", default_value = "30", requires = "probe")]
    #[arg(value_parser = super::doctor::seconds)]
    timeout: Duration,
}

impl Inputs {
    /// Reads the setup. `command` is the subcommand that was run, for the hints.
    pub fn setup(&self, command: &str, console: &Console) -> Result<Setup> {
        let project = match &self.project {
            Some(folder) => folder.clone(),
            None => std::env::current_dir().context("cannot tell which folder this is")?,
        };
        let mut reader = Reader::for_project(project.clone(), self.project.is_some());
        destination::expect_no_input(console, &self.files)?;
        let no_input = self.lacks_input();
        let mut files = self.files.clone();
        if files.is_empty() && !no_input {
            files.push(PathBuf::from("-"));
        }
        for file in &files {
            if file == Path::new("-") && io::stdin().is_terminal() {
                let end = terminal::END_OF_INPUT_KEYS;
                console.tell(&format!("Paste the output of `claude mcp list`, then press {end}."));
            }
            let text = input::read_text(file, TEXT_LIMIT)?;
            // With --find-config, an empty pipe is no mistake: the configs are the input.
            let is_empty_pipe = self.files.is_empty() && text.trim().is_empty();
            if !(self.find_config && is_empty_pipe) {
                reader.read(file, &text)?;
            }
        }
        if self.finds_config() {
            read_configs(&mut reader, &project, console);
        }
        if self.probe {
            reader.read_refusals();
        }
        if no_input {
            console.suggest(
                "A config does not say whether a server is connected. To see that, run:",
                &format!("claude mcp list | {} --find-config", own_command::with(command)),
            );
        }
        let mut setup = reader.finish();
        if self.probe {
            self.ask_servers(&mut setup, &project, console)?;
        }
        setup.shorten_home(&HomeFolder::of_user());
        Ok(setup)
    }

    fn lacks_input(&self) -> bool {
        self.files.is_empty() && io::stdin().is_terminal()
    }

    fn finds_config(&self) -> bool {
        self.find_config || self.lacks_input()
    }

    fn ask_servers(&self, setup: &mut Setup, project: &Path, console: &Console) -> Result<()> {
        let plan = if self.yes {
            ProbePlan::unasked(setup, project, self.finds_config())
        } else {
            ProbePlan::new(setup, project, self.finds_config())
        };
        console.remark(&probe::skipped(&plan));
        let total = plan.positions().len();
        if total == 0 {
            return Ok(());
        }
        let lines = [vec![Line::plain(probe::heading(&plan))], probe::planned(&plan)].concat();
        if self.yes {
            console.remark(&lines);
        } else if !agrees(&lines, console)? {
            console.tell("Nothing was started.");
            return Ok(());
        }
        signals::on_termination(|| {})?;
        let finished = std::cell::Cell::new(0);
        let on_finished = |_, server: &SetupServer| {
            finished.set(finished.get() + 1);
            let count = Line::of(format!("{}/{total} ", finished.get()), Tone::Faint);
            console.remark(&[count.then(&probe::outcome_line(server))]);
        };
        real_runtime()?.block_on(plan.run(setup, self.timeout, &on_finished));
        Ok(())
    }
}

fn read_configs(reader: &mut Reader, project: &Path, console: &Console) {
    let found = Found::around(project);
    let used = reader.read_found(&found);
    if used.is_empty() {
        console.tell("Found no config file to read.");
    } else {
        console.tell(&format!("Read {}", path_list(&used)));
    }
    let mut others = found.other_hosts.clone();
    // Either all of them were read or none was. A broken one has its own warning.
    if used.is_empty() || others.iter().any(|path| used.contains(path)) {
        others.clear();
    }
    if !others.is_empty() {
        let others = path_list(&others);
        console
            .tell(&format!("Configs of other hosts are left out; name one to draw it: {others}"));
    }
}

fn path_list(paths: &[PathBuf]) -> String {
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    names.join(", ")
}

/// Standard input may be the pipe, and stderr a file, so the plan and the question go to the
/// terminal itself.
pub fn agrees(plan: &[Line], console: &Console) -> Result<bool> {
    let (Ok(keyboard), Ok(mut screen)) = (terminal::open_keyboard(), terminal::open_screen())
    else {
        console.remark(plan);
        anyhow::bail!(
            "there is no terminal to ask on, so nothing was started; add --yes to go ahead"
        );
    };
    write!(screen, "{}Go ahead? [y/N] ", console.look_on(true).page(plan))?;
    let mut answer = String::new();
    ensure!(
        BufReader::new(keyboard).read_line(&mut answer).is_ok(),
        "cannot read your answer, so nothing was started"
    );
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
