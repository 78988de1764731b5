//! The front end for a screen reader or a pipe: the screens as lines that scroll by.
//!
//! It prints what is new on the top screen, reads one line, and carries that out. `text` turns parts
//! into lines, and `command` works out what a line means.

mod command;
mod text;

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::app::{App, ScreenId};
use super::input::Input;
use super::keys::Action;
use crate::base::system::signals;
use crate::base::system::threads::{Thread, sleep};
use command::{Command, Commands};
pub use text::PlainScreen;
use text::Typing;

/// At a terminal, a screen that is still busy after this time is shown, so that it can be stopped.
const PATIENT_WAIT: Duration = Duration::from_secs(2);

const HOW_TO_ANSWER: &str = "Type a number or a command, and press Enter. An empty line goes on. \
                             Type help to hear what each command does.";

pub struct Plain<Output> {
    pub app: App,
    pub output: Output,
    /// The screen that was printed last, and what it held.
    shown: Option<(ScreenId, PlainScreen)>,
    shown_commands: String,
    /// The lines of a longer text that has not been ended yet.
    typed: Vec<String>,
}

pub fn run(app: App) -> Result<()> {
    signals::on_termination(|| {})?;
    let lines = read_lines()?;
    super::reload::watch(&app.context, || {});
    let mut plain = Plain::new(app, io::stdout());
    let outcome = plain.converse(&lines, io::stdin().is_terminal());
    plain.app.quit();
    Ok(outcome?)
}

/// Reads on a thread of its own, so that a screen can change while nothing is typed.
fn read_lines() -> io::Result<Receiver<String>> {
    let (sender, lines) = channel();
    Thread::spawn(move || {
        for bytes in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
            if sender.send(line.to_owned()).is_err() {
                break;
            }
        }
    })?;
    Ok(lines)
}

impl<Output: Write> Plain<Output> {
    pub fn new(app: App, output: Output) -> Self {
        Self { app, output, shown: None, shown_commands: String::new(), typed: Vec::new() }
    }

    /// Goes on until the user quits, or the input ends.
    fn converse(&mut self, lines: &Receiver<String>, is_interactive: bool) -> io::Result<()> {
        writeln!(self.output, "{HOW_TO_ANSWER}")?;
        while self.app.is_running() {
            self.settle(is_interactive.then_some(PATIENT_WAIT));
            self.show()?;
            let line = match self.app.wake_in() {
                Some(wait) => lines.recv_timeout(wait),
                None => lines.recv().map_err(|_| RecvTimeoutError::Disconnected),
            };
            match line {
                Ok(line) => self.take_line(&line)?,
                Err(RecvTimeoutError::Timeout) => self.app.tick(),
                // The end of the input ends a text too, so that its last lines are not lost.
                Err(RecvTimeoutError::Disconnected) if !self.typed.is_empty() => {
                    self.take_line("")?
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(())
    }

    /// Waits until the top screen has its result, so that the next line is meant for what it shows then.
    pub fn settle(&mut self, limit: Option<Duration>) {
        let start = Instant::now();
        let was_shown = self.shown.as_ref().is_some_and(|(_, shown)| shown.is_busy);
        while self.app.top().is_some_and(|(_, screen)| screen.is_busy())
            && let Some(wait) = self.app.wake_in()
            && limit.is_none_or(|limit| !was_shown && start.elapsed() < limit)
        {
            sleep(wait);
            self.app.tick();
        }
    }

    /// Prints the top screen. Of a screen that was printed before, it prints only what is new.
    pub fn show(&mut self) -> io::Result<()> {
        self.app.refresh();
        self.app.note_fit(true);
        let Some((id, screen)) = self.app.top() else { return Ok(()) };
        let now = PlainScreen::of(&screen.parts(&self.app.context), screen.is_busy());
        let before = self.shown.take().filter(|(shown, _)| *shown == id).map(|(_, screen)| screen);
        if now.is_busy && before.as_ref().is_some_and(|before| before.is_busy) {
            self.shown = before.map(|before| (id, before));
            return Ok(());
        }
        let mut lines = now.news_since(before.as_ref());
        if let Some(notice) = self.app.context.notice.take() {
            lines.push(text::in_words(&notice));
        }
        let commands = Commands::of(&self.app, &now).summary();
        if !lines.is_empty() || commands != self.shown_commands {
            lines.push(commands.clone());
            writeln!(self.output, "\n{}", lines.join("\n"))?;
        }
        self.shown_commands = commands;
        self.shown = Some((id, now));
        self.output.flush()
    }

    pub fn take_line(&mut self, line: &str) -> io::Result<()> {
        let Some((_, screen)) = &self.shown else { return Ok(()) };
        let commands = Commands::of(&self.app, screen);
        if !self.typed.is_empty() && !line.starts_with(':') {
            let may_end = screen.typing != Typing::Paste
                || self.typed.last().is_some_and(|last| last.trim().is_empty());
            if line.trim().is_empty() && may_end {
                let text = std::mem::take(&mut self.typed).join("\n");
                self.enter(text, Action::Submit);
            } else {
                self.typed.push(line.to_owned());
            }
            return Ok(());
        }
        let typing = screen.typing;
        match commands.parse(line) {
            Command::Perform(actions) => {
                // A command in the middle of a text keeps what has been typed so far.
                if !self.typed.is_empty() {
                    let text = std::mem::take(&mut self.typed).join("\n");
                    self.app.input(&Input::Replace(text));
                }
                actions.into_iter().for_each(|action| self.app.perform(action));
            }
            Command::Text(text) if matches!(typing, Typing::Lines | Typing::Paste) => {
                self.typed.push(text)
            }
            Command::Text(text) if typing == Typing::Search => {
                self.app.input(&Input::Replace(text))
            }
            Command::Text(text) => self.enter(text, Action::Choose),
            Command::Again => self.shown = None,
            Command::Say(text) => writeln!(self.output, "{text}")?,
        }
        Ok(())
    }

    /// Puts `text` in place of what is being edited, and goes on.
    fn enter(&mut self, text: String, action: Action) {
        self.app.input(&Input::Replace(text));
        // What the user has just typed is not read back to them, but a repeated verdict is. A paste is never shown.
        if let Some((_, screen)) = self.app.top()
            && let Some((_, shown)) = &mut self.shown
            && shown.typing != Typing::Paste
        {
            *shown = PlainScreen::of(&screen.parts(&self.app.context), false).without_notes();
        }
        self.app.perform(action);
    }
}
