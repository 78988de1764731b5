//! The commands of mcplings that a text names.

use crate::app::tui::address::Address;
use crate::view::styled::Line;

const PROGRAM: &str = "mcplings";

/// What a piece of code means to somebody who has only the page.
pub enum Command {
    /// The page does the same at this address.
    InPage(Address),
    NeedsProgram,
}

impl Command {
    /// `None` if the code does not run mcplings.
    pub fn of(code: &str) -> Option<Self> {
        let words: Vec<&str> = code.split_whitespace().collect();
        let is_id = |word: &str| word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
        let link = match words[..] {
            [PROGRAM, screen @ ("lesson" | "play" | "exercise"), id] if is_id(id) => {
                format!("{screen}/{id}")
            }
            [PROGRAM, screen @ ("explain" | "playground")] => screen.to_owned(),
            [PROGRAM, "lab"] => "labs".to_owned(),
            [PROGRAM, "list"] => String::new(),
            [PROGRAM, "diagram" | "report"] => "exercise/mini-project".to_owned(),
            [.., _] if words[..words.len() - 1].contains(&PROGRAM) => {
                return Some(Self::NeedsProgram);
            }
            _ => return None,
        };
        Address::parse(&link).ok().map(Self::InPage)
    }
}

/// Whether this line of code runs mcplings. Its comments and strings may name it too, and do not count.
pub fn has_command(line: &Line) -> bool {
    Command::of(line.text().split(['#', '"', '/']).next().unwrap_or_default()).is_some()
}
