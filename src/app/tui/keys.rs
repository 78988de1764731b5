//! The one table of keys. It drives the input, the footer and the help.

use serde::{Deserialize, Serialize};

use super::input::{Key, KeyPress};
use Binding::{Control, Letter, Plain};

/// What the user means by a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Next,
    Back,
    First,
    Last,
    Up,
    Down,
    PageUp,
    PageDown,
    Choose,
    /// Lets the program start or contact real servers.
    Agree,
    /// Refuses a call that a model wants to make.
    Decline,
    Jump,
    Raw,
    Unfold,
    Zoom,
    /// Shows what the host knows at this step.
    Knowledge,
    /// Shows all that the model is given at this step.
    ModelInput,
    Findings,
    Predict,
    Present,
    Autoplay,
    Faster,
    Slower,
    Revision,
    Compare,
    /// Lists what could happen instead at this step.
    WhatIf,
    /// Goes back to the flow with no changes.
    Original,
    /// Takes back the latest change.
    Undo,
    Timeline,
    Export,
    /// Gives the user their project as a file.
    Download,
    Reconnect,
    TabLeft,
    TabRight,
    /// Moves on to the next of several things: a button, a field, a server.
    Cycle,
    Mark,
    Submit,
    Hint,
    Solution,
    EarlierStage,
    LaterStage,
    CheckAgain,
    /// Opens the playground on the server at hand.
    Try,
    Diagram,
    Task,
    Evidence,
    NextLab,
    Review,
    /// Opens the viewer on the flow at hand.
    Watch,
    /// Edits the text in the user's own editor.
    Outside,
    Search,
    Glossary,
    Symptoms,
    Flowchart,
    Help,
    Leave,
    Quit,
    Copy,

    // These belong to a part of the screen, and have no key. Each has a position, counted from 0.
    /// Moves the pointer to this item of the list.
    Select(usize),
    /// Gives this option as the answer.
    Answer(usize),
    Tab(usize),
    Button(usize),
    /// Goes to this step of a flow, page of a lesson, or stage of the workshop.
    Step(usize),
    /// Gives this field of a form the focus.
    Focus(usize),
    /// Marks or clears one of the choices of a field.
    Toggle {
        field: usize,
        choice: usize,
    },
}

/// A key that an action is bound to.
#[derive(Clone, Copy)]
enum Binding {
    /// A key that types nothing, such as an arrow.
    Plain(Key),
    /// A key that types a character, so it is no command while the user is typing.
    Letter(char),
    /// A letter with Ctrl.
    Control(char),
}

impl Binding {
    fn name(self, ascii: bool) -> String {
        match self {
            Plain(Key::Right) if !ascii => "→".to_owned(),
            Plain(Key::Left) if !ascii => "←".to_owned(),
            Plain(Key::Up) if !ascii => "↑".to_owned(),
            Plain(Key::Down) if !ascii => "↓".to_owned(),
            Plain(Key::BackTab) => "Back Tab".to_owned(),
            Plain(Key::F(number)) => format!("F{number}"),
            Plain(key) => format!("{key:?}"),
            Letter(' ') => "Space".to_owned(),
            Letter(letter) => letter.to_string(),
            Control(letter) => format!("^{}", letter.to_ascii_uppercase()),
        }
    }
}

impl Action {
    /// Its keys. The footer shows the first.
    fn keys(self) -> &'static [Binding] {
        match self {
            Self::Next => &[Plain(Key::Right), Letter(' '), Plain(Key::PageDown), Letter('l')],
            Self::Back => &[Plain(Key::Left), Plain(Key::PageUp), Letter('h')],
            Self::First => &[Plain(Key::Home)],
            Self::Last => &[Plain(Key::End)],
            Self::Up => &[Plain(Key::Up), Letter('k')],
            Self::Down => &[Plain(Key::Down), Letter('j')],
            Self::PageUp => &[Plain(Key::PageUp)],
            Self::PageDown => &[Plain(Key::PageDown)],
            Self::Choose => &[Plain(Key::Enter)],
            Self::Agree => &[Letter('y')],
            Self::Decline => &[Letter('n')],
            Self::Jump => &[Letter('o')],
            Self::Raw => &[Letter('r')],
            Self::Unfold => &[Letter('s')],
            Self::Zoom => &[Letter('z')],
            Self::Knowledge => &[Letter('i')],
            Self::ModelInput => &[Letter('w')],
            Self::Findings => &[Letter('d')],
            Self::Predict => &[Letter('p')],
            Self::Present => &[Letter('P'), Plain(Key::F(5))],
            Self::Autoplay => &[Letter('a')],
            Self::Faster => &[Letter('+'), Letter('=')],
            Self::Slower => &[Letter('-')],
            Self::Revision => &[Letter('v')],
            Self::Compare => &[Letter('c')],
            Self::WhatIf => &[Letter('x')],
            Self::Original => &[Letter('u')],
            Self::Undo => &[Plain(Key::Backspace)],
            Self::Timeline => &[Letter('t')],
            Self::Export => &[Letter('e')],
            Self::Download => &[Letter('D')],
            Self::Reconnect => &[Letter('n')],
            Self::TabLeft => &[Plain(Key::Left), Plain(Key::BackTab), Letter('h')],
            Self::TabRight => &[Plain(Key::Right), Plain(Key::Tab), Letter('l')],
            Self::Cycle => &[Plain(Key::Tab)],
            Self::Mark => &[Letter(' '), Letter('x')],
            Self::Submit => &[Control('s')],
            Self::Hint => &[Letter('h'), Control('g')],
            Self::Solution => &[Letter('s')],
            Self::EarlierStage => &[Plain(Key::Left)],
            Self::LaterStage => &[Plain(Key::Right)],
            Self::CheckAgain => &[Letter('r')],
            Self::Try => &[Letter('p')],
            Self::Diagram => &[Letter('d')],
            Self::Task => &[Letter('t'), Control('t')],
            Self::Evidence => &[Letter('e')],
            Self::NextLab => &[Letter('n')],
            Self::Review => &[Letter('r')],
            Self::Watch => &[Letter('w')],
            Self::Outside => &[Control('o')],
            Self::Search => &[Letter('/')],
            Self::Glossary => &[Letter('g'), Plain(Key::F(2))],
            Self::Symptoms => &[Letter('m'), Plain(Key::F(3))],
            Self::Flowchart => &[Letter('f'), Plain(Key::F(4))],
            Self::Help => &[Letter('?'), Plain(Key::F(1))],
            Self::Leave => &[Plain(Key::Esc)],
            Self::Quit => &[Letter('q'), Control('c')],
            Self::Copy => &[Letter('C'), Control('y')],
            Self::Select(_)
            | Self::Answer(_)
            | Self::Tab(_)
            | Self::Button(_)
            | Self::Step(_)
            | Self::Focus(_)
            | Self::Toggle { .. } => &[],
        }
    }

    /// Whether it belongs to a part of the screen, and so has no key.
    pub fn is_on_a_part(self) -> bool {
        self.keys().is_empty()
    }

    /// What it is called in plain text, where its label is missing or shared.
    pub fn word(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Back => "back",
            Self::First => "first",
            Self::Last => "last",
            Self::Up => "up",
            Self::Down | Self::Cycle => "down",
            Self::Choose | Self::Submit => "go on",
            Self::Agree => "yes",
            Self::Decline => "no",
            Self::ModelInput => "model's input",
            Self::Undo => "undo",
            Self::EarlierStage => "earlier stage",
            Self::LaterStage => "later stage",
            Self::CheckAgain => "check again",
            Self::Hint => "hint",
            Self::Search => "search",
            Self::Glossary => "glossary",
            Self::Symptoms => "symptoms",
            Self::Flowchart => "flowchart",
            Self::Help => "help",
            Self::Leave => "leave",
            Self::Quit => "quit",
            // Every other action always has a label of its own.
            _ => "",
        }
    }

    /// The tab that is current after this action. The row wraps around at both ends.
    pub fn tab_after(self, current: usize, count: usize) -> usize {
        match self {
            Self::TabRight => (current + 1) % count,
            Self::TabLeft => (current + count - 1) % count,
            Self::Tab(chosen) => chosen,
            _ => current,
        }
    }

    /// While the user is typing, letters are text and not commands.
    fn usable_keys(self, typing: bool) -> impl Iterator<Item = Binding> {
        self.keys().iter().copied().filter(move |key| !(typing && matches!(key, Letter(_))))
    }

    pub fn is_bound_to(self, press: KeyPress, typing: bool) -> bool {
        self.usable_keys(typing).any(|key| match key {
            Plain(code) => press.key == code,
            Letter(letter) => !press.control && press.key == Key::Char(letter),
            Control(letter) => press.control && press.key == Key::Char(letter),
        })
    }

    pub fn key_names(self, typing: bool, ascii: bool) -> Vec<String> {
        self.usable_keys(typing).map(|key| key.name(ascii)).collect()
    }
}

/// An action that works on this screen at this moment.
#[derive(Clone, Copy)]
pub struct ActionHint {
    pub action: Action,
    /// For the footer; empty if the action is only in the help.
    pub label: &'static str,
    pub help: &'static str,
}

/// A list of offers, most important first.
#[derive(Default)]
pub struct ActionList(pub Vec<ActionHint>);

impl ActionList {
    /// A list that starts with Enter, for a screen that leads through several steps.
    pub fn go_on(label: &'static str) -> Self {
        Self::default().add(Action::Choose, label, "Go on")
    }

    pub fn add(self, action: Action, label: &'static str, help: &'static str) -> Self {
        self.when(true, action, label, help)
    }

    /// Adds the offer only if it `works` at this moment.
    pub fn when(
        mut self,
        works: bool,
        action: Action,
        label: &'static str,
        help: &'static str,
    ) -> Self {
        if works {
            self.0.push(ActionHint { action, label, help });
        }
        self
    }
}
