//! Texts are written for the terminal, so they name commands and keys. Here those get their meaning in a page.

use super::writer::Writer;
use crate::app::tui::keys::Action;

/// The actions whose keys a text may tell the reader to press.
const NAMED_BY_KEY: [Action; 9] = [
    Action::Findings,
    Action::Knowledge,
    Action::ModelInput,
    Action::Raw,
    Action::Unfold,
    Action::WhatIf,
    Action::Review,
    Action::Glossary,
    Action::Symptoms,
];

impl Writer {
    /// A key that the reader is told to press. It is a button if it works on this screen.
    pub fn key_to_press(&mut self, key: &str) {
        let has_key = |action: Action| action.key_names(false, false).iter().any(|it| it == key);
        let mut named = self.hints.iter().filter(|hint| NAMED_BY_KEY.contains(&hint.action));
        match named.find(|hint| has_key(hint.action)).copied() {
            Some(hint) => self.named_button("mention", &hint),
            None => {
                self.html.open("kbd", "mention").text(key).close();
            }
        }
    }

    /// Stands below a block or a drawing that has a command in it.
    pub fn remark_on_commands(&mut self) {
        let remark = "The mcplings command needs the installed program. See Install, under Menu.";
        self.html.open("p", "needs-program").text(remark).close();
    }
}
