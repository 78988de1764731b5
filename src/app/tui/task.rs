//! A programming task of the course: its text, and the question which server to test.

use std::path::Path;

use anyhow::{Result, ensure};

use super::address::Address;
use super::code::CodeEditor;
use super::editor::Editor;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::{GAP, Part, Role};
use super::screen::{Context, Screen, Transition};
use super::suite::SuiteScreen;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::own_command;
use crate::base::system::shell::words_of_setting;
use crate::course::suite::TestServer;
use crate::course::task::{self, Task};
use crate::course::testing::ServerSource;
use crate::course::workshop::{MANIFEST, PageProject, WorkshopProject};
use crate::live::Target;
use crate::view::styled::{Line, Tone};

const WHICH_SERVER: &str = "Type its command, such as `python3 server.py`, or its project's folder. \
    To start a project, run `mcplings workshop new DIR --own`.";

pub struct TaskScreen {
    task: Task,
    /// The folder, the command or the URL of the student's server.
    server: Editor,
}

pub fn open(task: &Task, context: &Context) -> Result<Transition> {
    if !IS_WEB_PAGE {
        return Ok(Transition::open(TaskScreen::new(task, context)));
    }
    let code = CodeEditor::new(PageProject::of_task(&task.id, &task.tests_file())?, context);
    let server = ServerSource::Project(code.project().folder.clone());
    Ok(Transition::open(tests_screen(task, server).with_code(code, Address::Task(task.id.clone()))))
}

/// The screen that runs the task's tests on `server` at each save, and keeps the score.
pub fn tests_screen(task: &Task, server: ServerSource) -> SuiteScreen {
    let id = task.id.clone();
    let screen = SuiteScreen::new(task.tests_on(server), true).with_task(&task.title, &task.text);
    screen.on_result(move |result, context| {
        let score = task::score(result);
        context.store.change(|progress| progress.note_task_score(&id, score));
    })
}

impl TaskScreen {
    /// If the working folder is a project, it is the suggested answer.
    pub fn new(task: &Task, context: &Context) -> Self {
        let suggestion = if context.folder.join(MANIFEST).is_file() { "." } else { "" };
        Self { task: task.clone(), server: Editor::field(suggestion) }
    }
}

fn server_named(text: &str, working_folder: &Path) -> Result<ServerSource> {
    ensure!(!text.is_empty(), "type your server's command or folder first");
    let folder = working_folder.join(text);
    if folder.is_dir() {
        ensure!(
            folder.join(MANIFEST).is_file(),
            "that folder has no {MANIFEST}, so type the command that starts your server"
        );
        return Ok(ServerSource::Project(WorkshopProject::open(&folder)?.folder));
    }
    let target = if text.starts_with("http://") || text.starts_with("https://") {
        Target::url(text, &[])?
    } else {
        Target::command(&words_of_setting(text))
    };
    Ok(ServerSource::Named(Box::new(TestServer::real(&target.name(), target))))
}

impl Screen for TaskScreen {
    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let title = Line::of("Task  ", Tone::Faint).with(&self.task.title, Tone::Strong);
        let score = match context.store.get().tasks.get(&self.task.id) {
            Some(score) => Line::of(format!("your best: {score} points"), Tone::Faint),
            None => Line::default(),
        };
        let mut parts = vec![
            Part::title(title, score),
            GAP,
            Part::pane(Role::Main, "task", Part::markdown(&self.task.text)),
            Part::rule(Line::of("Which server is yours?", Tone::Strong)),
        ];
        parts.extend(Part::prose(&own_command::in_prose(WHICH_SERVER), Tone::Plain));
        parts.push(Part::Field(self.server.as_field("server  ", true)));
        parts
    }

    fn actions(&self, _: &Context) -> ActionList {
        ActionList::default().add(Action::Choose, "test it", "Run the task's tests on this server")
    }

    fn act(&mut self, _: Action, context: &mut Context) -> Result<Transition> {
        let server = server_named(self.server.text().trim(), &context.folder)?;
        // A project's command comes from a file, so the next screen shows it before it is run.
        let is_typed = matches!(server, ServerSource::Named(_));
        let mut screen = tests_screen(&self.task, server);
        if is_typed {
            screen.start()?;
        }
        Ok(Transition::open(screen))
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        self.server.input(input);
        Ok(())
    }
}
