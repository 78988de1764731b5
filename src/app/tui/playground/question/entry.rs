//! One thing for the user to fill in: a text to type, or choices to mark.

use serde_json::Value;

use crate::app::tui::editor::Editor;
use crate::app::tui::input::Input;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::{Button, Field, Mark, Part};
use crate::base::redact::names_a_secret;
use crate::course::playground::answers::AskedField;
use crate::mcp::protocol::{as_text, items};
use crate::mcp::trace::Masker;
use crate::view::styled::{Line, Tone};

/// A server may describe a field at any length. About three lines of that are shown.
const MAX_LABEL: usize = 200;

pub struct QuestionEntry {
    pub title: String,
    about: String,
    /// The field of a form that it stands for, if it does.
    asked: Option<AskedField>,
    control: EntryControl,
}

enum EntryControl {
    Typed(Box<Editor>),
    Marked {
        /// The title of each choice, and whether it is marked.
        choices: Vec<(String, bool)>,
        cursor: usize,
    },
}

impl QuestionEntry {
    pub fn typed(title: &str, about: &str, text: &str) -> Self {
        let control = EntryControl::Typed(Box::new(Editor::field(text)));
        Self { title: title.to_owned(), about: about.to_owned(), asked: None, control }
    }

    /// It starts with the field's default.
    pub fn of_field(asked: AskedField, masker: &Masker) -> Self {
        let mut about =
            vec![if asked.field.is_required { "required" } else { "optional" }.to_owned()];
        let control = if asked.choices.is_empty() {
            about.push(asked.field.kind());
            about.extend(asked.field.limits());
            let mut text =
                if asked.default.is_null() { String::new() } else { as_text(&asked.default) };
            // A secret is not shown. The field is then left empty, which sends the default.
            if masker.text(&text) != text {
                text.clear();
            }
            EntryControl::Typed(Box::new(Editor::field(&text)))
        } else {
            about.extend(asked.field.limits());
            let mut choices = Vec::new();
            for choice in &asked.choices {
                let is_default =
                    choice.value == asked.default || items(&asked.default).contains(&choice.value);
                choices.push((masker.prose(&choice.title), is_default));
            }
            let cursor = choices.iter().position(|(_, is_marked)| *is_marked).unwrap_or(0);
            EntryControl::Marked { choices, cursor }
        };
        about.push(asked.field.description().replace('\n', " "));
        about.retain(|part| !part.is_empty());
        let (title, about) = (masker.prose(&asked.title), masker.prose(&about.join(" · ")));
        Self { title, about, asked: Some(asked), control }
    }

    pub fn is_typed(&self) -> bool {
        matches!(self.control, EntryControl::Typed(_))
    }

    pub fn is_required(&self) -> bool {
        self.asked.as_ref().is_some_and(|asked| asked.field.is_required)
    }

    fn is_secret(&self) -> bool {
        let Some(asked) = &self.asked else { return false };
        names_a_secret(&asked.field.name) || names_a_secret(&asked.title)
    }

    fn takes_several(&self) -> bool {
        self.asked.as_ref().is_some_and(|asked| asked.takes_several)
    }

    pub fn text(&self) -> String {
        match &self.control {
            EntryControl::Typed(editor) => editor.text(),
            EntryControl::Marked { .. } => String::new(),
        }
    }

    /// What it adds to the form. Left empty, that is its default, or else nothing.
    pub fn name_and_value(&self) -> Option<(String, Value)> {
        let asked = self.asked.as_ref()?;
        let value = match &self.control {
            EntryControl::Typed(editor) if editor.text().is_empty() => asked.default.clone(),
            EntryControl::Typed(editor) => asked.field.value(editor.text()),
            EntryControl::Marked { choices, .. } => {
                let mut marked = Vec::new();
                for (choice, (_, is_marked)) in asked.choices.iter().zip(choices) {
                    if *is_marked {
                        marked.push(choice.value.clone());
                    }
                }
                let is_left_out =
                    marked.is_empty() && asked.default.is_null() && !self.is_required();
                if asked.takes_several && !is_left_out {
                    Value::Array(marked)
                } else {
                    marked.pop().unwrap_or_default()
                }
            }
        };
        if value.is_null() { None } else { Some((asked.field.name.clone(), value)) }
    }

    pub fn add_actions(&self, actions: ActionList) -> ActionList {
        let EntryControl::Marked { choices, cursor } = &self.control else {
            return actions.add(Action::Cycle, "", "The field below");
        };
        actions
            .add(Action::Mark, "mark", "Mark this choice")
            .when(*cursor > 0, Action::TabLeft, "move", "The choice before")
            .when(cursor + 1 < choices.len(), Action::TabRight, "move", "The next choice")
    }

    pub fn act(&mut self, action: Action) {
        let takes_several = self.takes_several();
        // One choice with a default always has a value, so its mark can only be moved.
        let can_be_empty = self.asked.as_ref().is_some_and(|asked| asked.default.is_null());
        let EntryControl::Marked { choices, cursor } = &mut self.control else { return };
        let mut action = action;
        if let Action::Toggle { choice, .. } = action {
            (*cursor, action) = (choice, Action::Mark);
        }
        match action {
            Action::TabLeft => *cursor -= 1,
            Action::TabRight => *cursor += 1,
            Action::Mark if takes_several => choices[*cursor].1 ^= true,
            Action::Mark => {
                for (n, (_, is_marked)) in choices.iter_mut().enumerate() {
                    *is_marked = n == *cursor && !(*is_marked && can_be_empty);
                }
            }
            _ => {}
        }
    }

    pub fn input(&mut self, input: &Input) {
        if let EntryControl::Typed(editor) = &mut self.control {
            editor.input(input);
        }
    }

    /// Its label and its control. `field` is its position in the form.
    pub fn parts(&self, field: usize, has_focus: bool) -> [Part<'_>; 2] {
        let label =
            Line::of(&self.title, Tone::Strong).with(format!("  {}", self.about), Tone::Faint);
        let control = match &self.control {
            EntryControl::Typed(editor) => {
                let (name, action) = (self.title.as_str(), Some(Action::Focus(field)));
                let is_secret = self.is_secret();
                Part::Field(Field { name, action, is_secret, ..editor.as_field("", has_focus) })
            }
            EntryControl::Marked { choices, cursor } => {
                let mark = if self.takes_several() { Mark::CheckBox } else { Mark::Radio };
                let mut buttons = Vec::new();
                for (choice, (title, is_marked)) in choices.iter().enumerate() {
                    buttons.push(Button {
                        mark: mark(*is_marked),
                        label: title.clone(),
                        is_selected: choice == *cursor,
                        action: Action::Toggle { field, choice },
                    });
                }
                Part::Buttons { buttons, has_focus }
            }
        };
        [Part::labelled(Line::blank(2), label.clip(MAX_LABEL)), control]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::course::playground::answers::asked_fields;

    #[test]
    fn a_field_is_secret_by_its_name_or_by_its_title() {
        for (name, title, is_secret) in [
            ("password", "Sign in", true),
            ("dbPwd", "Database", true),
            ("api_key", "From the dashboard", true),
            ("answer", "Password for the server", true),
            ("key", "Key of the row", false),
            ("max_tokens", "Length", false),
            ("channel", "Which channel?", false),
        ] {
            let schema = json!({ "properties": { name: { "type": "string", "title": title } } });
            let entry =
                QuestionEntry::of_field(asked_fields(&schema).remove(0), &Masker::default());
            let [_, Part::Field(field)] = entry.parts(0, true) else {
                panic!("{name} has no field")
            };
            assert_eq!(field.is_secret, is_secret, "{name}");
        }
    }

    #[test]
    fn a_field_starts_at_its_default_and_gives_the_value_behind_a_title() {
        use crate::app::tui::part::Mark::{CheckBox, Radio};
        use Action::{Mark, TabRight};
        let titled =
            json!([{ "const": "a", "title": "First" }, { "const": "b", "title": "Second" }]);
        let several = json!({ "type": "array", "items": { "anyOf": titled }, "default": ["a"] });
        let cases: [(Value, &[Action], &str, Value); 8] = [
            (json!({ "type": "integer", "default": 4 }), &[], "4", json!(4)),
            (json!({ "type": "string", "default": "4" }), &[], "4", json!("4")),
            (json!({ "type": "boolean" }), &[TabRight, Mark], "( ) yes  (•) no", json!(false)),
            (json!({ "type": "boolean" }), &[Mark, Mark], "( ) yes  ( ) no", Value::Null),
            (
                json!({ "oneOf": titled, "default": "b" }),
                &[Mark],
                "( ) First  (•) Second",
                json!("b"),
            ),
            (json!({ "enum": ["a"], "enumNames": ["Old"] }), &[Mark], "(•) Old", json!("a")),
            (several.clone(), &[TabRight, Mark], "[x] First  [x] Second", json!(["a", "b"])),
            (several, &[Mark], "[ ] First  [ ] Second", json!([])),
        ];
        for (schema, actions, shown, value) in cases {
            let asked = asked_fields(&json!({ "properties": { "x": schema } })).remove(0);
            let mut entry = QuestionEntry::of_field(asked, &Masker::default());
            for action in actions {
                entry.act(*action);
            }
            let text = match &entry.parts(0, false)[1] {
                Part::Buttons { buttons, .. } => {
                    let signs =
                        [(Radio(true), "(•)"), (Radio(false), "( )"), (CheckBox(true), "[x]")];
                    let sign = |mark| signs.iter().find(|it| it.0 == mark).map_or("[ ]", |it| it.1);
                    Vec::from_iter(
                        buttons.iter().map(|it| format!("{} {}", sign(it.mark), it.label)),
                    )
                    .join("  ")
                }
                _ => entry.text(),
            };
            assert_eq!(text, shown);
            assert_eq!(entry.name_and_value().unwrap_or_default().1, value);
        }
    }
}
