//! Where results and remarks go, and how they look there.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use clap::{Args, ColorChoice};

use super::{TextOrJson, joined_course};
use crate::app::tui;
use crate::base::output::{self, FileAccess, FileKind, Ledger, OutputFile};
use crate::base::system::terminal::is_dumb;
use crate::base::system::{IS_WEB_PAGE, data_folder, own_command};
use crate::course::Course;
use crate::course::progress::{Progress, ProgressRecord, Store};
use crate::setup::find::Found;
use crate::view::format::{Exportable, Format};
use crate::view::look::Look;
use crate::view::styled::{Line, Tone};

#[derive(Args, Clone)]
#[command(next_help_heading = "Options for every command")]
pub struct Console {
    /// Draw with ASCII characters only
    #[arg(long, global = true)]
    ascii: bool,
    /// Show screens as lines of text, for a screen reader
    #[arg(long, global = true)]
    pub(super) plain: bool,
    /// Do not move messages along their arrows
    #[arg(long, global = true)]
    no_motion: bool,
    /// When to use colour; NO_COLOR is honoured too
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Save the result. The extension picks the format
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let -o replace a file that it would otherwise keep
    #[arg(long, global = true)]
    pub force: bool,
    /// Add the course in a folder. One with a course.toml is remembered
    #[arg(long, global = true, value_name = "DIR")]
    pub course: Option<PathBuf>,
    /// Forget the course that was remembered
    #[arg(long, global = true, conflicts_with = "course")]
    no_course: bool,
    #[arg(skip)]
    kind: FileKind,
    /// The result holds real traffic.
    #[arg(skip)]
    is_private: bool,
    /// `None` if there is no data folder.
    #[arg(skip)]
    ledger: OnceLock<Option<Ledger>>,
}

impl Console {
    /// The same console, for a result of this kind. Fails if that may not replace the file of `-o`.
    pub fn writing(&self, kind: FileKind) -> Result<Self> {
        let console = Self { kind, ..self.clone() };
        console.check_file(kind)?;
        Ok(console)
    }

    /// The same console, for a result that only its owner may read.
    pub fn private(&self) -> Self {
        Self { is_private: true, ..self.clone() }
    }

    /// A file that the user has named, to be written as the flags say.
    pub fn output_file<'a>(&'a self, path: &'a Path, kind: FileKind) -> OutputFile<'a> {
        let mut file = OutputFile::new(path, kind);
        file.forced = self.force;
        let open_ledger = || data_folder().ok().map(|folder| Ledger::in_folder(&folder));
        file.ledger = self.ledger.get_or_init(open_ledger).as_ref();
        if self.is_private {
            file.readers = FileAccess::Owner;
        }
        file
    }

    fn check_file(&self, kind: FileKind) -> Result<()> {
        match self.file() {
            Some(path) => self.output_file(path, kind).check(),
            None => Ok(()),
        }
    }

    /// The course to work in. One with a manifest need be named only once.
    pub fn course(&self) -> Result<Course> {
        let course = self.course_for_once()?;
        if self.no_course && joined_course::write(&data_folder()?, None)? {
            self.tell("The course is forgotten. Your progress in it is kept.");
        }
        if let (Some(folder), Some(manifest)) = (&self.course, &course.manifest) {
            match data_folder().and_then(|data| joined_course::write(&data, Some(folder))) {
                Ok(true) => {
                    let joined = format!(
                        "From now on mcplings opens \"{}\" by itself. To stop that:",
                        manifest.title
                    );
                    self.suggest(&joined, &own_command::with("--no-course"));
                }
                Ok(false) => {}
                Err(error) => self.warn(&format!("the course is not remembered: {error:#}")),
            }
        }
        Ok(course)
    }

    /// The same course, with nothing remembered or forgotten.
    pub fn course_for_once(&self) -> Result<Course> {
        if let Some(folder) = &self.course {
            let mut course = Course::load(Some(folder))?;
            course.folder_to_name = Some(folder.clone());
            return Ok(course);
        }
        let Some(folder) = self.joined_folder() else { return Course::load(None) };
        Course::load(Some(&folder)).or_else(|error| {
            self.warn(&format!(
                "your course is left out, until it is fixed or you add --no-course: {error:#}"
            ));
            Course::load(None)
        })
    }

    /// The folder of the course that is remembered.
    pub fn joined_folder(&self) -> Option<PathBuf> {
        if self.no_course {
            return None;
        }
        joined_course::read(&data_folder().ok()?).unwrap_or_else(|error| {
            self.warn(&format!("{error:#}"));
            None
        })
    }

    pub fn store(&self) -> Result<Store> {
        data_folder().map(Store::open)
    }

    /// Notes something about an exercise.
    pub fn record(&self, exercise: &str, change: impl Fn(&mut ProgressRecord)) {
        self.change_progress(|progress| {
            change(progress.exercises.entry(exercise.to_owned()).or_default());
        });
    }

    /// With no data folder the command still does its job.
    pub fn change_progress(&self, change: impl Fn(&mut Progress)) {
        match self.store() {
            Ok(mut store) => {
                store.change(change);
                self.pass_on_warnings(&mut store);
            }
            Err(error) => self.warn(&format!("progress is not saved: {error:#}")),
        }
    }

    pub fn pass_on_warnings(&self, store: &mut Store) {
        for warning in store.take_warnings() {
            self.warn(&warning);
        }
    }

    /// What the full-screen app needs.
    pub fn context(&self, course: Course) -> Result<tui::Context> {
        let folder = std::env::current_dir().unwrap_or_default();
        let configs = Found::around(&folder);
        let mut context = tui::Context::new(course, self.store()?, self.look(), configs, folder);
        context.is_plain = self.plain || is_dumb();
        context.has_motion = !self.no_motion && !context.is_plain && !IS_WEB_PAGE;
        Ok(context)
    }

    /// The file that the result goes to, if not stdout.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Whether a person is watching the result appear, on a terminal that can be drawn on.
    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal() && !is_dumb()
    }

    /// Whether a command that can also print its result should show its screens instead.
    pub fn shows_screens(&self) -> bool {
        self.is_terminal() || self.plain && self.file().is_none()
    }

    /// Whether a command that has nothing but screens can run. A dumb terminal gets them as plain text.
    pub fn can_show_screens(&self) -> bool {
        self.shows_screens() || is_dumb() && self.file().is_none()
    }

    pub fn look(&self) -> Look {
        self.look_on(self.is_terminal())
    }

    pub fn look_on(&self, terminal: bool) -> Look {
        let no_color = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let color = match self.color {
            ColorChoice::Auto => terminal && !no_color && !is_dumb() && !self.plain,
            choice => choice == ColorChoice::Always,
        };
        Look { color, ascii: self.ascii }
    }

    /// The width to print at: the terminal's, or 80.
    pub fn columns(&self) -> usize {
        if self.is_terminal()
            && let Some(columns) = crate::base::system::terminal::columns()
            && columns > 0
        {
            return usize::from(columns).clamp(40, 120);
        }
        80
    }

    /// The format to export in: the one given with `--format`, or else by the extension of `-o`.
    pub fn export_format(
        &self,
        exportable: Exportable,
        asked: Option<Format>,
    ) -> Result<Option<Format>> {
        let Some(path) = self.file() else { return Ok(asked) };
        let named = format_of(path);
        let Some(format) = asked.or(named.and_then(|format| exportable.resolve(format))) else {
            return Err(unknown_format(path, &exportable.formats()));
        };
        self.check_file(self.kind)?;
        Ok(Some(format))
    }

    /// The same for a command that exports nothing, and prints its result as text or JSON.
    pub(super) fn format(&self, asked: Option<TextOrJson>) -> Result<Option<TextOrJson>> {
        self.check_file(self.kind)?;
        let (None, Some(path)) = (asked, self.file()) else { return Ok(asked) };
        match format_of(path) {
            Some(Format::Text) => Ok(Some(TextOrJson::Text)),
            Some(Format::Json) => Ok(Some(TextOrJson::Json)),
            _ => Err(unknown_format(path, &[Format::Text, Format::Json])),
        }
    }

    /// Runs `write` on the file of `-o`, or on stdout.
    pub fn stream(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.file() {
            Some(path) => self.output_file(path, self.kind).write_with(write),
            None => output::write_buffered(io::stdout().lock(), write)
                .context("cannot write the result"),
        }
    }

    pub fn print(&self, text: &str) -> Result<()> {
        self.stream(|out| out.write_all(text.as_bytes()))
    }

    pub fn print_lines(&self, lines: &[Line]) -> Result<()> {
        self.print(&self.look().page(lines))
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> Result<()> {
        let json = serde_json::to_string_pretty(value)?;
        self.print(&format!("{}\n", crate::base::redact::inert_json(&json)))
    }

    /// Tells the user something that is not the result.
    pub fn remark(&self, lines: &[Line]) {
        let page = self.look_on(io::stderr().is_terminal()).page(lines);
        // With stderr gone there is nowhere left to complain.
        let _ = io::stderr().write_all(page.as_bytes());
    }

    /// A remark of one line, in which backticks mark code.
    pub fn tell(&self, text: &str) {
        self.remark(&[Line::prose(text, Tone::Plain)]);
    }

    /// A remark that ends in a command, on a line of its own so that it can be copied.
    pub fn suggest(&self, text: &str, command: &str) {
        self.remark(&[Line::plain(text), Line::command(command)]);
    }

    pub fn warn(&self, text: &str) {
        self.remark(&labelled("warning: ", Tone::Warn, text));
    }

    pub fn fail(&self, error: &anyhow::Error) {
        self.remark(&labelled("error: ", Tone::Bad, &format!("{error:#}")));
    }
}

fn format_of(path: &Path) -> Option<Format> {
    Format::from_extension(&path.extension().unwrap_or_default().to_string_lossy())
}

fn unknown_format(path: &Path, known: &[Format]) -> anyhow::Error {
    let names: Vec<&str> = known.iter().map(|format| format.name()).collect();
    anyhow!(
        "the name {} does not show which format you want; add --format {}",
        path.display(),
        names.join("|")
    )
}

/// The lines of `text`, with `label` before the first.
pub fn labelled(label: &str, tone: Tone, text: &str) -> Vec<Line> {
    let mut rest = text.lines();
    let mut lines = vec![Line::of(label, tone).with(rest.next().unwrap_or_default(), Tone::Plain)];
    lines.extend(rest.map(Line::plain));
    lines
}
