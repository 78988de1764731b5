//! What a web page keeps for a reload.

use anyhow::Result;

use super::html::Visitor;
use crate::app::tui::editor::Editor;
use crate::app::tui::input::Input;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::{Field, Part};
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::view::styled::Line;

/// No teaching server asks for a password.
struct PasswordForm(Editor);

impl Screen for PasswordForm {
    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        let field = Field { is_secret: true, ..self.0.as_field("password", true) };
        vec![Part::title(Line::plain("Sign in"), Line::default()), Part::Field(field)]
    }

    fn actions(&self, _: &Context) -> ActionList {
        ActionList::default()
    }

    fn act(&mut self, _: Action, _: &mut Context) -> Result<Transition> {
        Ok(Transition::Stay)
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        self.0.input(input);
        Ok(())
    }

    fn is_replayable(&self) -> bool {
        true
    }
}

#[test]
fn a_password_reaches_its_field_and_is_not_kept() {
    let mut visitor = Visitor::at("");
    visitor.page.app.follow(Ok(Transition::open(PasswordForm(Editor::field("")))));
    visitor.draw();
    assert!(visitor.type_in("open sesame").sees(r#"value="open sesame""#));
    assert!(visitor.journal.contains("***") && !visitor.journal.contains("sesame"));
}

#[test]
fn a_password_in_a_message_is_not_kept_however_far_it_is_typed() {
    let mut visitor = Visitor::at("playground;2");
    visitor.click(">initialize");
    for text in [
        r#"{"params":{"arguments":{"password":"open sesame"}}}"#,
        r#"{"params":{"arguments":{"password":"open sesame"#,
        "{\n  \"password\": \"sesame\",\n  \"user\":",
        "{\n  \"password\": \"open sesame\n}",
        "{\n  \"password\":\n    \"sesame\"\n",
        "{password: sesame}",
        "{'password': 'sesame'}",
        r#"{"pwd":"a\"sesame"}"#,
    ] {
        visitor.page.edit(visitor.number("data-editor", "<textarea"), text.to_owned());
        visitor.draw();
        assert!(visitor.sees("sesame"));
        assert!(!visitor.journal.contains("sesame"), "{text}");
    }
}

#[test]
fn the_name_of_an_export_outlasts_a_reload_and_the_file_is_written_once() {
    for link in ["play/simple-request/3;export", "playground;export"] {
        let mut visitor = Visitor::at(link.trim_end_matches(";export"));
        visitor.page.app.finish_waiting();
        visitor.page.app.open_link(link);
        visitor.draw();
        let mut visitor = visitor.type_in("mine.txt").reloaded();
        assert!(visitor.sees(r#"value="mine.txt""#), "{link}");
        let is_saved =
            |visitor: &Visitor| visitor.page.app.context.folder.join("mine.txt").exists();
        assert!(is_saved(visitor.click("main-action")));
        assert!(!is_saved(&visitor.reloaded()));
    }
}

#[test]
fn a_flow_to_break_still_gives_its_answer_after_a_reload() {
    let mut visitor = Visitor::at("exercise/done-but-failed");
    let mut trail = visitor.click(">Open flow").page.app.trail();
    let flow = trail.pop().flatten().unwrap();
    trail.push(Some(format!("{flow}?what-if=8:late")));
    let mut visitor = Visitor::at("");
    visitor.page.open_trail(&trail);
    visitor.draw();
    assert!(visitor.click("Leave</button>").sees("Your change is in the answer"));
}
