//! The parts that can be chosen: lists, tabs and buttons.

use crate::app::tui::keys::Action;
use crate::view::styled::{Line, Tone};

pub struct List {
    pub kind: ListKind,
    pub items: Vec<Item>,
    /// The item with the pointer. Without one, the arrows do not move in this list.
    pub selected: Option<usize>,
    /// The pointer is only where it starts. A web page then shows no option as picked.
    #[cfg_attr(
        not(any(target_os = "wasi", test)),
        expect(dead_code, reason = "only a page reads it")
    )]
    pub is_untouched: bool,
}

/// What choosing an item does. To move the pointer to it is always [`Action::Select`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    /// It selects the item, and opens it with [`Action::Choose`].
    Menu,
    /// The same, but selecting an item shows more of it. So a first click only selects.
    Browser,
    /// It only selects the item.
    Selection,
    /// It gives the item as the answer, with [`Action::Answer`]. The items have numbers.
    Options,
    /// It selects the item, and ticks or clears it with [`Action::Mark`].
    CheckBoxes,
    /// Nothing: the question has been answered.
    Closed,
}

#[derive(Clone, Default)]
pub struct Item {
    /// The heading above it, which neighbours share. Empty if it has none.
    pub group: String,
    pub mark: Mark,
    /// Stands before the text, such as its number or who said it.
    pub lead: Line,
    pub text: Line,
    /// Stands at the far end of its line.
    pub remark: Line,
    /// Lines below it that say more.
    pub details: Vec<Line>,
    /// What the caption says while it is selected. A web page shows that with each item instead.
    #[cfg_attr(
        not(any(target_os = "wasi", test)),
        expect(dead_code, reason = "only a page reads it")
    )]
    pub about: String,
    pub style: ItemStyle,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ItemStyle {
    /// One line, which may be cut.
    #[default]
    Name,
    Prose,
    /// Data in which every character counts. A long one may be cut until it is selected.
    Data,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    None,
    NotBegun,
    Begun,
    Done,
    FirstTry,
    ToReview,
    Right,
    Wrong,
    CheckBox(bool),
    Radio(bool),
}

pub struct Tab {
    pub name: String,
    pub is_current: bool,
    /// Other tabs are fainter than the current one, and shorter where room is short.
    pub is_minor: bool,
    pub action: Option<Action>,
}

pub struct Button {
    pub mark: Mark,
    pub label: String,
    pub is_selected: bool,
    pub action: Action,
}

pub struct Link {
    pub label: String,
    /// What kind of thing it opens, such as "exercise", or how long that takes. It may be empty.
    pub remark: String,
    pub is_passed: bool,
    /// Enter opens it.
    pub is_selected: bool,
    /// The key that selects it while it is not selected, if there is one.
    pub other_key: Option<&'static str>,
    pub action: Action,
}

impl List {
    /// A pointer past the last item is on the last.
    pub fn new(kind: ListKind, items: Vec<Item>, selected: usize) -> Self {
        let selected = Some(selected.min(items.len().saturating_sub(1)));
        Self { selected, ..Self::without_pointer(kind, items) }
    }

    pub fn without_pointer(kind: ListKind, items: Vec<Item>) -> Self {
        Self { kind, items, selected: None, is_untouched: false }
    }

    /// What choosing the item at this position does, in order.
    pub fn actions(&self, position: usize) -> Vec<Action> {
        let select = Action::Select(position);
        match self.kind {
            ListKind::Menu | ListKind::Browser => vec![select, Action::Choose],
            ListKind::Selection => vec![select],
            ListKind::Options => vec![Action::Answer(position)],
            ListKind::CheckBoxes => vec![select, Action::Mark],
            ListKind::Closed => Vec::new(),
        }
    }
}

impl Item {
    pub fn named(name: &str) -> Self {
        Self { text: Line::plain(name), ..Self::default() }
    }

    /// Backticks mark code.
    pub fn prose(text: &str) -> Self {
        Self { text: Line::prose(text, Tone::Plain), style: ItemStyle::Prose, ..Self::default() }
    }

    #[must_use]
    pub fn in_group(self, group: &str) -> Self {
        Self { group: group.to_owned(), ..self }
    }

    #[must_use]
    pub fn marked(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    #[must_use]
    pub fn with_about(self, about: &str) -> Self {
        Self { about: about.to_owned(), ..self }
    }

    #[must_use]
    pub fn with_remark(self, remark: impl AsRef<str>) -> Self {
        Self { remark: Line::of(remark, Tone::Faint), ..self }
    }
}

impl Mark {
    /// For something of which `done` parts of `all` are done.
    pub fn of_count(done: usize, all: usize) -> Self {
        match done {
            0 => Self::NotBegun,
            _ if done < all => Self::Begun,
            _ => Self::Done,
        }
    }

    pub fn done_if(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::NotBegun }
    }
}

impl Tab {
    /// Tabs that are chosen with [`Action::Tab`].
    pub fn row(names: &[&str], current: usize) -> Vec<Self> {
        let mut tabs = Vec::new();
        for (n, name) in names.iter().enumerate() {
            let action = Some(Action::Tab(n));
            tabs.push(Self {
                name: (*name).to_owned(),
                is_current: n == current,
                is_minor: false,
                action,
            });
        }
        tabs
    }
}
