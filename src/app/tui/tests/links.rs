//! Links, which only the web page follows.

use super::User;
use crate::app::tui::address::Address;

impl User {
    fn follow(&mut self, link: &str) -> &mut Self {
        self.window.app.open_link(link);
        self
    }

    fn link(&self) -> Option<String> {
        self.window.app.address().map(|address| address.to_string())
    }
}

#[test]
fn a_link_opens_its_page_or_step_above_the_first_screen() {
    let mut user = User::at_home();
    user.follow("lesson/json-rpc/2").sees("A response answers");
    assert_eq!(user.link().unwrap(), "lesson/json-rpc/2");
    user.follow("play/lifecycle/2?protocol=2026-07-28&present");
    assert_eq!(user.link().unwrap(), "play/lifecycle/2?protocol=2026-07-28&present");
    user.follow("play/simple-request/5").sees("step 5 of 7");
    user.follow("play/simple-request/999999999").sees("step 7 of 7");
    user.press("Esc").sees("[Route]");
    assert_eq!(user.link().unwrap(), "");
}

#[test]
fn a_wrong_link_says_what_is_wrong() {
    let mut user = User::at_home();
    user.follow("lesson/json-rcp").sees("json-rpc").sees("[Route]");
    user.follow("play/lifecycle/x").sees("`x` is not a number");
    user.follow("play/lifecycle?fast").sees("`fast`");
    user.follow("elsewhere").sees("leads to no page");
}

#[test]
fn an_address_is_written_as_it_is_read() {
    for link in [
        "lesson/a",
        "lesson/a/2",
        "play/a/3",
        "play/a/1?protocol=2026-07-28&all&present",
        "playground",
        "playground;2",
        "labs",
        "lab/7/2?aided&test=101&then=3&then=4",
        "lab/7/1?aided&hints=2",
        "own-lab/2",
        "task/convert",
        "search?for=a%3B1+%26+%C3%BC",
        "exercise/mini-project/question-2",
        "play/a/3?predict&what-if=3%3Acrash;timeline",
    ] {
        assert_eq!(Address::parse(link).unwrap().to_string(), link);
    }
}

#[test]
fn a_screen_opens_again_from_its_link() {
    for (start, keys) in [
        ("play/simple-request/3", "t"),
        ("play/simple-request/3", "x"),
        ("tools", "End Enter"),
        ("flows", "g"),
        ("flows", "/ r p c"),
        ("lab/7", "h"),
    ] {
        let mut user = User::at_home();
        let link = user.follow(start).press(keys).link().unwrap();
        assert_ne!(link, start);
        let mut other = User::at_home();
        assert_eq!(other.follow(&link).link().unwrap(), link);
    }
    assert_eq!(User::at_home().follow("playground;2").link().unwrap(), "playground;2");
}

#[test]
fn a_test_of_ten_labs_opens_again_from_its_link() {
    let link = User::at_home().follow("labs").press("Down Enter").link().unwrap();
    let mut user = User::at_home();
    assert_eq!(user.follow(&link).sees("lab 1 of 10").link().unwrap(), link);
    user.follow("lab/7/1?test=1").sees("incomplete");
}

#[test]
fn going_back_finds_the_screen_below_as_it_was() {
    let mut user = User::at_home();
    user.follow("lab/7").press("h").sees("Hint 1");
    let (trail, entry) = (user.window.app.trail(), user.window.app.history_entry());
    user.press("g").sees("Glossary");
    assert_ne!(user.window.app.history_entry(), entry);
    user.window.app.open_trail(&trail);
    user.sees("Hint 1");
}

#[test]
fn a_link_cannot_answer_an_exercise() {
    User::at_home().follow("exercise/who-does-what;1").sees("has no menu");
}

#[test]
fn a_lab_opens_again_with_its_hints() {
    for start in ["lab/7", "exercise/lab-failed"] {
        let mut user = User::at_home();
        let link = user.follow(start).press("h").link().unwrap();
        user.follow("").follow(&link).sees("Hint 1").press("h").sees("Hint 2");
    }
}

#[test]
fn a_link_opens_a_mode_of_the_playground_whatever_is_selected() {
    let mut user = User::at_home();
    user.follow("playground").window.app.finish_waiting();
    user.press("End").follow("playground;2").sees("The handshake");
}
