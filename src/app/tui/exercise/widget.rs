//! Where the learner gives the answer: a list to pick from, or an editor.

use anyhow::Result;

use crate::app::tui::editor::Editor;
use crate::app::tui::keys::Action;
use crate::app::tui::picker::Picker;
use crate::app::tui::screen::Context;
use crate::course::prepared::{Answer, AnswerForm, ExercisePart};

pub enum AnswerWidget {
    Picker(Picker),
    Editor(Box<Editor>),
}

impl AnswerWidget {
    pub fn new(part: &ExercisePart, draft: Option<&String>) -> Self {
        match &part.form {
            AnswerForm::Choose { at_least, .. } => Self::Picker(Picker::new(at_least.is_some())),
            AnswerForm::Write { starter, .. } => {
                Self::Editor(Box::new(Editor::new(draft.unwrap_or(starter), part.language())))
            }
        }
    }

    pub fn answer(&self) -> Answer {
        match self {
            Self::Picker(picker) => Answer::Picked(picker.picked()),
            Self::Editor(editor) => Answer::written(editor.text()),
        }
    }

    /// Returns whether the editor's text may have changed.
    pub fn act(&mut self, action: Action, context: &mut Context) -> Result<bool> {
        match self {
            Self::Editor(editor) if action == Action::Outside => {
                editor.edit_outside(context)?;
                return Ok(true);
            }
            Self::Picker(picker) => picker.act(action),
            Self::Editor(_) => {}
        }
        Ok(false)
    }
}
