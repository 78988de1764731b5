//! The course in plain text.

use super::User;
use super::mouse::{one_exercise_of_each_kind, prepared};
use crate::app::tui::LabScreen;
use crate::app::tui::app::App;
use crate::app::tui::plain::{Plain, PlainScreen};
use crate::app::tui::screen::Transition;
use crate::course::drawn_lab::DrawnLab;
use crate::course::prepared::Answer;

/// Someone who hears the screens, and types lines.
struct Listener {
    plain: Plain<Vec<u8>>,
    heard: String,
    _folder: std::rc::Rc<tempfile::TempDir>,
}

impl User {
    pub fn in_plain_text(&self) -> String {
        let app = &self.window.app;
        let Some((_, screen)) = app.top() else { return String::new() };
        PlainScreen::of(&screen.parts(&app.context), false).news_since(None).join("\n")
    }

    fn listening(self, link: &str) -> Listener {
        let mut app = self.window.app;
        app.context.is_plain = true;
        app.open_link(link);
        let mut listener = Listener {
            plain: Plain::new(app, Vec::new()),
            heard: String::new(),
            _folder: self.folder,
        };
        listener.listen();
        listener
    }
}

impl Listener {
    fn listen(&mut self) {
        self.plain.settle(None);
        self.plain.show().unwrap();
        self.heard = String::from_utf8(std::mem::take(&mut self.plain.output)).unwrap();
        let is_drawn = |c: char| matches!(c, '\x1b' | '\r' | '←'..='⇿' | '─'..='➿');
        assert!(!self.heard.contains(is_drawn), "{}", self.heard);
    }

    fn says(&mut self, lines: &str) -> &mut Self {
        for line in lines.split('\n') {
            self.plain.take_line(line).unwrap();
            self.listen();
        }
        self
    }

    #[track_caller]
    fn hears(&mut self, text: &str) -> &mut Self {
        assert!(self.heard.contains(text), "no {text:?} in:\n{}", self.heard);
        self
    }

    /// Types the number of the item that has this text.
    #[track_caller]
    fn picks(&mut self, text: &str) -> &mut Self {
        let line = self
            .heard
            .lines()
            .find(|line| line.starts_with(char::is_numeric) && line.contains(text));
        let number =
            line.unwrap_or_else(|| panic!("no {text:?} in:\n{}", self.heard)).split('.').next();
        self.says(&String::from(number.unwrap()))
    }

    fn app(&self) -> &App {
        &self.plain.app
    }
}

#[test]
fn every_lesson_is_read_with_empty_lines_and_each_picture_is_described() {
    let course = crate::course::Course::load(None).unwrap();
    for lesson in &course.lessons {
        let mut user = User::at_home().listening(&format!("lesson/{}", lesson.id));
        for page in 1..=lesson.pages().len() {
            user.hears(&format!("page {page} of")).says("");
        }
        assert!(user.app().context.store.get().lesson(&lesson.id).done);
    }
}

#[test]
fn a_flow_is_said_in_words() {
    let mut user = User::at_home().listening("play/simple-request");
    user.hears("Step 1 of 7, ask. The user asks the host.").says("\nnext");
    user.hears("Step 3 of 7, send. The client sends tools/call list_directory to filesystem.");
    user.says("raw")
        .hears(r#"{"jsonrpc":"2.0""#)
        .says("jump\n7")
        .hears("The host answers the user.");
    user.says("nonsense").hears("\"nonsense\" is not a number or a command here.");
    user.says("help").hears("back: Previous step.").says("q");
    assert!(!user.app().is_running());
}

#[test]
fn an_exercise_of_each_kind_is_passed() {
    for id in one_exercise_of_each_kind(&User::at_home()) {
        let at_home = User::at_home();
        let prepared = prepared(&at_home, &id);
        let mut user = at_home.listening(&format!("exercise/{id}"));
        while !user.app().context.store.get().has_passed(&id) {
            let progress = user.app().context.store.get();
            let position =
                prepared.part_to_ask(progress.exercise(&id).place, progress.knows_who_acts);
            match prepared.parts[position.unwrap()].solution() {
                Answer::Picked(picked) => {
                    let numbers: Vec<String> = picked.iter().map(|n| (n + 1).to_string()).collect();
                    if user.says(&numbers.join(" ")).heard.contains("(marked)") {
                        user.says("");
                    }
                }
                Answer::Written { text, .. } => {
                    user.says(&format!("{}\n", text.trim()));
                }
            }
            user.hears("Right. ").says("");
        }
    }
}

#[test]
fn an_empty_line_never_answers_a_question() {
    let mut user = User::at_home().listening("exercise/who-does-what");
    user.says("\n\n").hears("Type a number.");
    assert!(user.app().context.store.get().exercise("who-does-what").effort.is_empty());
}

#[test]
fn a_drawn_lab_is_solved() {
    let lab = DrawnLab::of(7);
    let mut user = User::at_home().listening("");
    let screen = LabScreen::drawn(&lab, &mut user.plain.app.context).unwrap();
    user.plain.app.follow(Ok(Transition::open(screen)));
    user.listen();
    user.hears("Wire:");
    for question in lab.investigation().unwrap().questions {
        user.says(&(question.answer.solution() + 1).to_string()).hears("Right. ");
    }
    user.hears("Solved unaided.");
}

#[test]
fn a_tool_is_called_in_the_playground() {
    let mut user = User::at_home().listening("playground");
    user.picks("Be the model").says("What does main.py do?").picks("read_file");
    user.hears("path: type it").says("main.py").picks("Allow").hears("What the model gets back");
    user.says("It starts the shop.").says("last").hears("It starts the shop.");
}

#[test]
fn the_mini_project_goes_from_a_paste_to_a_report_that_passes() {
    let mut user = User::at_home().listening("exercise/mini-project");
    user.picks("Paste")
        .says("notes: node n.js --token hunter2 - ✔ Connected\n\ndb: uvx db - ✔ Connected\n\n");
    user.hears("Client 2 talks to db.").hears("--token ***").says("").picks("Go on without");
    user.says("\n");
    for number in 1..=4 {
        user.hears(&format!("{number} of 4.")).says(&format!("My own answer, number {number}.\n"));
    }
    user.says("").hears("Every section is there");
}

#[test]
fn a_search_lists_what_it_finds_before_anything_opens() {
    let mut user = User::at_home().listening("");
    user.says("search").says("zzzz").hears("Nothing matches");
    user.says("which side is at fault").hears("1. Which side is at fault?");
    user.says(":1").hears("Lesson 14");
}

#[test]
fn a_pasted_error_is_heard_with_its_fix() {
    let mut listener = User::at_home().listening("explain");
    listener
        .says("Error: spawn npx ENOENT\n\n")
        .hears("npx was not found")
        .hears("fix: Install Node");
}
