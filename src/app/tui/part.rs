//! What a screen is made of. A part says what it holds and which actions it offers, and never how
//! wide or tall it is. A front end lays the parts out: `window` for a terminal, `html` for a web
//! page, and `plain` as text.

mod choice;
mod drawing;

use super::input::TextPosition;
use super::keys::Action;
use crate::course::checker::Verdict;
use crate::view::markdown;
use crate::view::passage::{Container, ContainerKind, Margin, Passage};
use crate::view::styled::{Line, Tone};
pub use choice::{Button, Item, ItemStyle, Link, List, ListKind, Mark, Tab};
pub use drawing::{Data, Drawing, FlowCursor, OVERVIEW_STEPS, StageText, StepView};

pub enum Part<'a> {
    Title(Title),
    Text(Passage),
    /// One line, whose end is cut off if there is no room for it.
    Summary(Line),
    /// Feedback, in one or more paragraphs.
    Note(NoteKind, Vec<Line>),
    Tabs(Vec<Tab>),
    /// Tabs that only jump to a place in the pane below them.
    Bookmarks(Vec<Tab>),
    List(List),
    /// A row of buttons, and whether the keys now move among them.
    Buttons {
        buttons: Vec<Button>,
        has_focus: bool,
    },
    /// A button on a line of its own, which opens something.
    Link(Link),
    /// A text of several lines, which the user is typing.
    Editor(EditedText<'a>),
    Field(Field<'a>),
    /// A place to paste a text that is never shown, since it may hold secrets.
    Paste,
    Data(Data<'a>),
    Drawing(Drawing<'a>),
    Pane(Pane<'a>),
    /// What is said about the selected item or the current step. It stays at the bottom.
    Caption(Vec<Part<'a>>),
    /// Parts that stand beside the others in a wide window.
    Aside(Vec<Part<'a>>),
    /// `roomy` if all of it can be seen at once, and otherwise `tight`.
    Either {
        roomy: Vec<Part<'a>>,
        tight: Vec<Part<'a>>,
    },
    /// An empty line, which is left out if room is short.
    Space,
}

#[derive(Default)]
pub struct Title {
    pub text: Line,
    /// A remark that is left out if room is short.
    pub remark: Line,
    /// Small marks that show progress, each with what a click on it does. `status` says it in words.
    pub marks: Vec<(Line, Option<Action>)>,
    pub status: Line,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoteKind {
    Right,
    Wrong,
    Hint,
    Warning,
    Waiting,
}

/// Parts that scroll together. A screen has at most one pane of each role.
pub struct Pane<'a> {
    pub role: Role,
    /// Names what the pane shows. When it changes, the pane is shown from its start again.
    pub subject: String,
    pub parts: Vec<Part<'a>>,
    pub start: PaneStart,
    /// In a web page, a pane with a name scrolls by itself, and so can take the focus.
    #[cfg_attr(not(any(target_os = "wasi", test)), expect(dead_code))]
    pub name: Option<&'static str>,
}

/// What a pane is for, which decides how much room it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// What the screen is about. It takes all the room that is left.
    Main,
    /// The same, for a long text that is easier to read in a narrow column.
    Article,
    /// The options of a question. It takes no more room than it needs.
    Answer,
    /// What was said of the answer. It has the first claim on room.
    Feedback,
    /// What the main pane is based on, such as a task. It gets what the others leave.
    Background,
    /// The same, but it is shown whole or not at all.
    Optional,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PaneStart {
    Top,
    /// It stays at its top, even if the pointer or the cursor is then out of sight.
    HeldAtTop,
    /// For a pane whose newest text is at its end.
    Bottom,
    /// The item with the pointer is at its top.
    Pointer,
}

#[derive(Clone, Copy)]
pub struct EditedText<'a> {
    pub lines: &'a [String],
    pub cursor: TextPosition,
    pub language: &'static str,
}

/// A short text to type.
pub struct Field<'a> {
    /// Stands before the text. A field with none is pointed at while it has the focus.
    pub label: Line,
    /// What it is called in plain text, if not by its label.
    pub name: &'a str,
    pub text: EditedText<'a>,
    pub has_focus: bool,
    /// The list below it shows what its text finds, so the text alone chooses nothing.
    pub is_search: bool,
    /// Its name says that it holds a secret, so a web page does not keep its text for a reload.
    #[cfg_attr(
        not(any(target_os = "wasi", test)),
        expect(dead_code, reason = "only a page reloads")
    )]
    pub is_secret: bool,
    /// Stands after the text, such as the extension of a file.
    pub suffix: Line,
    /// Gives it the focus.
    pub action: Option<Action>,
}

pub const GAP: Part<'static> = Part::Text(Passage::Gap);

impl<'a> Part<'a> {
    pub fn title(text: Line, status: Line) -> Self {
        Self::Title(Title { text, status, ..Title::default() })
    }

    pub fn heading(text: &str) -> Self {
        Self::title(Line::of(text, Tone::Heading), Line::default())
    }

    pub fn line(text: Line) -> Self {
        Self::Text(Passage::prose(text))
    }

    /// A paragraph for each line of `text`. Backticks mark code.
    pub fn prose(text: &str, tone: Tone) -> Vec<Self> {
        text.lines().map(|line| Self::line(Line::prose(line, tone))).collect()
    }

    pub fn markdown(text: &str) -> Vec<Self> {
        markdown::passages(text).into_iter().map(Self::Text).collect()
    }

    pub fn labelled(label: Line, text: Line) -> Self {
        Self::Text(Passage::behind(Margin::hanging(label), text))
    }

    pub fn code(lines: Vec<Line>) -> Self {
        Self::Text(Passage::Code { margin: Margin::default(), lines })
    }

    pub fn rule(caption: Line) -> Self {
        Self::Text(Passage::Rule(caption))
    }

    /// Each line of `text` is a paragraph. Backticks mark code.
    pub fn note(kind: NoteKind, text: &str) -> Self {
        Self::Note(kind, text.lines().map(|line| Line::prose(line, Tone::Plain)).collect())
    }

    /// A verdict, and the list below it.
    pub fn verdict(kind: NoteKind, verdict: &Verdict) -> Vec<Self> {
        let mut parts = vec![Self::note(kind, &verdict.text.prose)];
        for (id, item) in verdict.text.items.iter().enumerate() {
            for (n, text) in item.lines().enumerate() {
                let lead = Line::plain(if n == 0 { "  • " } else { "  " });
                let containers = vec![Container { kind: ContainerKind::Bulleted, id }];
                let margin = Margin { containers, ..Margin::hanging(lead) };
                parts.push(Self::Text(Passage::behind(margin, Line::prose(text, Tone::Plain))));
            }
        }
        parts
    }

    pub fn pane(role: Role, subject: impl ToString, parts: Vec<Self>) -> Self {
        Self::Pane(Pane {
            role,
            subject: subject.to_string(),
            parts,
            start: PaneStart::Top,
            name: None,
        })
    }

    #[must_use]
    pub fn named(self, name: &'static str) -> Self {
        match self {
            Self::Pane(pane) => Self::Pane(Pane { name: Some(name), ..pane }),
            other => other,
        }
    }

    #[must_use]
    pub fn starting_at_end(self) -> Self {
        self.starting_at(PaneStart::Bottom)
    }

    #[must_use]
    pub fn starting_at_pointer(self) -> Self {
        self.starting_at(PaneStart::Pointer)
    }

    #[must_use]
    pub fn held_at_top(self) -> Self {
        self.starting_at(PaneStart::HeldAtTop)
    }

    fn starting_at(self, start: PaneStart) -> Self {
        match self {
            Self::Pane(pane) => Self::Pane(Pane { start, ..pane }),
            other => other,
        }
    }

    /// The steps of a screen that leads through several. They show the way, and cannot be chosen.
    pub fn steps(names: &[&str], current: usize) -> Self {
        let mut tabs = Tab::row(names, current);
        for tab in &mut tabs {
            tab.action = None;
        }
        Self::Tabs(tabs)
    }
}

/// Every part that holds no others, in reading order.
pub fn leaves<'p, 'a>(parts: &'p [Part<'a>]) -> Vec<&'p Part<'a>> {
    let mut found = Vec::new();
    for part in parts {
        match part {
            Part::Pane(Pane { parts, .. })
            | Part::Caption(parts)
            | Part::Aside(parts)
            | Part::Either { roomy: parts, .. } => found.extend(leaves(parts)),
            leaf => found.push(leaf),
        }
    }
    found
}

impl EditedText<'_> {
    pub fn text(&self) -> String {
        self.lines.join("\n")
    }
}
