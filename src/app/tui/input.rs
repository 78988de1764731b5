//! What the user can do to the app, whichever terminal it runs in.
//!
//! A front end turns its own events into an [`Input`], so no screen depends on a terminal library.

use serde::{Deserialize, Serialize};

/// One thing that the user typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    Key(KeyPress),
    /// Text that was pasted in one piece.
    Paste(String),
    /// Text that takes the place of all that is being edited.
    Replace(String),
    /// Puts the cursor of what is being edited here.
    Cursor(TextPosition),
}

/// What the mouse did, and in which cell of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mouse {
    pub kind: MouseKind,
    pub column: u16,
    pub row: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MouseKind {
    Click,
    WheelUp,
    WheelDown,
}

/// A key, and the modifiers that were held with it.
///
/// Shift is part of the key: it gives a capital letter, or [`Key::BackTab`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyPress {
    pub key: Key,
    pub control: bool,
    pub alt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    Char(char),
    /// A function key, such as F1.
    F(u8),
    Enter,
    Esc,
    Tab,
    /// Shift and Tab.
    BackTab,
    Backspace,
    Delete,
    Left,
    Right,
    Up,
    Down,
    Home,
    End,
    PageUp,
    PageDown,
    /// A key that nothing is bound to, such as Insert. Like any key, it dismisses a notice.
    Other,
}

/// A place in a text. Both are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextPosition {
    pub line: usize,
    pub character: usize,
}

impl Input {
    /// The value of the digit that was typed, if this is one.
    pub fn digit(&self) -> Option<usize> {
        match self {
            Self::Key(KeyPress { key: Key::Char(c), .. }) => Some(c.to_digit(10)? as usize),
            _ => None,
        }
    }
}

impl KeyPress {
    /// A key with no modifier.
    pub fn plain(key: Key) -> Self {
        Self { key, control: false, alt: false }
    }
}
