//! Screens, driven through the app's own key handling.

mod assignments;
mod classroom;
mod course;
mod html;
mod journal;
mod lab;
mod links;
mod monkey;
mod motion;
mod mouse;
mod plain;
mod playground;
mod project;
mod reload;
mod slides;
mod time;
mod viewer;
mod what_if;
mod workshop;

use std::rc::Rc;
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;

use super::app::App;
use super::input::{Input, Key, KeyPress};
use super::screen::{Context, Screen};
use super::window::Window;
use super::{Home, Tab, Viewer};
use crate::course::Course;
use crate::course::progress::Store;
use crate::setup::find::Found;
use crate::setup::folders::UserFolders;
use crate::view::look::Look;

/// Someone at the app, with a folder of their own for progress and saved files.
struct User {
    window: Window,
    /// The time of the latest click. The next comes a second later, unless it is a double click.
    clock: Instant,
    columns: u16,
    rows: u16,
    folder: Rc<TempDir>,
}

impl User {
    fn on(screen: impl FnOnce(&Context) -> Box<dyn Screen>) -> Self {
        Self::in_folder(Rc::new(tempfile::tempdir().unwrap()), screen)
    }

    /// The same user, starting the program again.
    fn again(&self) -> Self {
        Self::in_folder(Rc::clone(&self.folder), |_| Box::new(Home::new(Tab::Route)))
    }

    fn in_folder(folder: Rc<TempDir>, screen: impl FnOnce(&Context) -> Box<dyn Screen>) -> Self {
        Self::with_course(Course::load(None).unwrap(), folder, screen)
    }

    fn with_course(
        course: Course,
        folder: Rc<TempDir>,
        screen: impl FnOnce(&Context) -> Box<dyn Screen>,
    ) -> Self {
        let context = Context::new(
            course,
            Store::open(folder.path().to_owned()),
            Look::default(),
            Found::search(folder.path(), UserFolders::default()),
            folder.path().to_owned(),
        );
        let window = Window::new(App::new(screen(&context), context));
        let mut user = Self { window, clock: Instant::now(), columns: 80, rows: 24, folder };
        user.screen();
        user
    }

    fn at_home() -> Self {
        Self::on(|_| Box::new(Home::new(Tab::Route)))
    }

    fn playing(id: &str) -> Self {
        Self::on(|context| {
            Box::new(Viewer::of_scenario(context.course.scenario(id).unwrap(), None).unwrap())
        })
    }

    fn sized(mut self, columns: u16, rows: u16) -> Self {
        self.columns = columns;
        self.rows = rows;
        self.screen();
        self
    }

    /// Presses keys, given by name with spaces between them. `C-s` is Ctrl and S.
    ///
    /// The screen is drawn after each key, as in the real loop.
    fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split_whitespace() {
            let key = match name {
                "Right" => Key::Right,
                "Left" => Key::Left,
                "Up" => Key::Up,
                "Down" => Key::Down,
                "Home" => Key::Home,
                "End" => Key::End,
                "PageUp" => Key::PageUp,
                "PageDown" => Key::PageDown,
                "Enter" => Key::Enter,
                "Esc" => Key::Esc,
                "Tab" => Key::Tab,
                "Backspace" => Key::Backspace,
                "Space" => Key::Char(' '),
                letter => Key::Char(letter.chars().last().unwrap()),
            };
            let control = name.starts_with("C-");
            self.window.handle(&Input::Key(KeyPress { key, control, alt: false }));
            self.screen();
        }
        self
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.window.handle(&Input::Paste(text.to_owned()));
        self.screen();
        self
    }

    fn screen(&mut self) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.columns, self.rows));
        self.window.draw(&mut buffer);
        let mut screen = String::new();
        for y in 0..self.rows {
            let row: String = (0..self.columns).map(|x| buffer[(x, y)].symbol()).collect();
            screen.push_str(row.trim_end());
            screen.push('\n');
        }
        screen
    }

    /// Lets time pass until the screen asks for no more ticks.
    fn settles(&mut self) -> &mut Self {
        while self.window.app.wake_in().is_some() {
            std::thread::yield_now();
            self.window.app.tick();
        }
        self.screen();
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} on:\n{screen}");
        self
    }

    #[track_caller]
    fn does_not_see(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} is on:\n{screen}");
        self
    }

    fn footer(&mut self) -> String {
        self.screen().lines().last().unwrap().to_owned()
    }
}
