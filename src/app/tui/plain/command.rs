//! What a line that the user has typed means.

use super::text::{PlainScreen, Typing};
use crate::app::tui::app::{ActiveActions, App};
use crate::app::tui::input::{Key, KeyPress};
use crate::app::tui::keys::{Action, ActionHint};
use crate::view::styled::Line;

/// These only change how a screen looks, or move a pointer that plain text does not have.
const NOT_IN_PLAIN: [Action; 8] = [
    Action::Zoom,
    Action::Present,
    Action::Autoplay,
    Action::Outside,
    Action::TabLeft,
    Action::TabRight,
    Action::Mark,
    Action::Task,
];

pub enum Command {
    Perform(Vec<Action>),
    /// It is text for the field or the editor.
    Text(String),
    /// Prints the whole screen again.
    Again,
    /// Nothing is done, and the user is told this.
    Say(String),
}

/// All that can be typed at one moment.
pub struct Commands<'a> {
    screen: &'a PlainScreen,
    /// Each action with the name that is shown for it.
    named: Vec<(&'static str, ActionHint)>,
}

impl<'a> Commands<'a> {
    pub fn of(app: &App, screen: &'a PlainScreen) -> Self {
        let ActiveActions { own, common } = app.actions();
        let mut hints = [own, common].concat();
        let has_marks = screen.choices.iter().any(|choice| choice.is_mark);
        // Outside a list with marks, that key is a switch, such as the one for a server's guards.
        let is_switch = |action| action == Action::Mark && !has_marks;
        hints.retain(|hint| !NOT_IN_PLAIN.contains(&hint.action) || is_switch(hint.action));
        let mut named = Vec::new();
        for hint in &hints {
            let is_shared = hints.iter().filter(|other| other.label == hint.label).count() > 1;
            named.push((
                if hint.label.is_empty() || is_shared { hint.action.word() } else { hint.label },
                *hint,
            ));
        }
        Self { screen, named }
    }

    /// One line that names the main commands.
    pub fn summary(&self) -> String {
        let colon = if self.screen.typing == Typing::Nothing { "" } else { ":" };
        let go_on = self.go_on();
        let mut text = String::new();
        if self.screen.choices.iter().any(|choice| choice.is_mark) {
            text += &format!("Type {colon}1 and so on to mark or clear choices. ");
        } else if !self.screen.choices.is_empty() {
            text += &if colon.is_empty() {
                "Type a number. ".to_owned()
            } else {
                "To choose, type :1 and so on. ".to_owned()
            };
        }
        let mut names = Vec::new();
        for (name, hint) in &self.named {
            if Some(hint.action) == go_on {
                text += &format!("Empty line: {name}. ");
            } else if !hint.label.is_empty() && hint.action != Action::Choose {
                names.push(format!("{colon}{name}"));
            }
        }
        format!("{text}Commands: {}.", names.join(", "))
    }

    pub fn parse(&self, line: &str) -> Command {
        let is_typing = self.screen.typing != Typing::Nothing;
        if line.trim().is_empty() {
            return match self.go_on() {
                Some(action) => Command::Perform(vec![action]),
                None => Command::Say(self.summary()),
            };
        }
        if is_typing && !line.starts_with(':') {
            return Command::Text(line.to_owned());
        }
        let typed = line.trim().trim_start_matches(':');
        let words = typed.to_lowercase();
        let actions = self.by_numbers(&words).or_else(|| Some(vec![self.by_name(&words, typed)?]));
        match actions {
            _ if words == "again" => Command::Again,
            Some(actions) if actions == [Action::Help] => Command::Say(self.help()),
            Some(actions) => Command::Perform(actions),
            None => {
                let shown = Line::plain(typed).clip(40).text();
                Command::Say(format!(
                    "\"{shown}\" is not a number or a command here. {}",
                    self.summary()
                ))
            }
        }
    }

    /// What an empty line does. It never answers a question in the user's place.
    fn go_on(&self) -> Option<Action> {
        let works = |action: &Action| self.named.iter().any(|(_, hint)| hint.action == *action);
        if self.screen.is_asking {
            return Some(Action::Next).filter(works);
        }
        let action = [Action::Next, Action::Choose, Action::Submit].into_iter().find(works);
        // A screen that only shows something is left.
        let is_read = self.screen.choices.is_empty()
            && !self.screen.is_busy
            && self.screen.typing == Typing::Nothing;
        let is_decision =
            works(&Action::Agree) || works(&Action::NextLab) || works(&Action::Solution);
        action.or(Some(Action::Leave).filter(|leave| is_read && !is_decision && works(leave)))
    }

    /// A number, several marks such as "1 3", or "look 2", which selects without choosing.
    fn by_numbers(&self, words: &str) -> Option<Vec<Action>> {
        let numbers = words.strip_prefix("look ").unwrap_or(words);
        let mut choices = Vec::new();
        for number in numbers.split([' ', ',']).filter(|number| !number.is_empty()) {
            let number: usize = number.trim_end_matches('.').parse().ok()?;
            choices.push(self.screen.choices.get(number.checked_sub(1)?)?);
        }
        if choices.len() != 1 && !choices.iter().all(|choice| choice.is_mark) {
            return None;
        }
        let mut actions: Vec<Action> = choices.iter().flat_map(|it| it.actions.clone()).collect();
        if numbers != words {
            actions.retain(|action| matches!(action, Action::Select(_)));
        }
        Some(actions).filter(|actions| !actions.is_empty())
    }

    /// A command or a tab by its name, by the letter of its key, or by a start that no other name has.
    fn by_name(&self, words: &str, typed: &str) -> Option<Action> {
        let mut names: Vec<(&str, Action)> = Vec::new();
        names.extend(self.named.iter().map(|(name, hint)| (*name, hint.action)));
        names.extend(self.screen.tabs.iter().map(|(name, action)| (name.as_str(), *action)));
        names.extend(self.named.iter().map(|(_, hint)| (hint.action.word(), hint.action)));
        if let Some((_, action)) = names.iter().find(|(name, _)| name.eq_ignore_ascii_case(words)) {
            return Some(*action);
        }
        if let [letter] = Vec::from_iter(typed.chars())[..] {
            let key = KeyPress::plain(Key::Char(letter));
            let mut actions = self.named.iter().map(|(_, hint)| hint.action);
            return actions.find(|action| action.is_bound_to(key, false));
        }
        let mut begun = names.iter().filter(|(name, _)| name.starts_with(words));
        let (_, first) = begun.next()?;
        begun.all(|(_, action)| action == first).then_some(*first)
    }

    fn help(&self) -> String {
        let mut lines = Vec::new();
        for (name, hint) in &self.named {
            // What follows a semicolon is about keys.
            lines.push(format!("{name}: {}.", hint.help.split(';').next().unwrap_or_default()));
        }
        lines.push(
            "again: Hear the whole screen again. Otherwise you hear only what is new.".to_owned(),
        );
        lines.push(
            "look, with a number: Select that item and hear about it, without opening it."
                .to_owned(),
        );
        lines.push(
            "While a text is asked for, put a colon before a command, as in :quit.".to_owned(),
        );
        lines.join("\n")
    }
}
