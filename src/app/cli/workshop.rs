//! `mcplings workshop`: write a real server or host stage by stage, or repair a broken one.

mod verdicts;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Console, Exit, TextOrJson};
use crate::app::tui::{self, WorkshopScreen};
use crate::base::system::own_command;
use crate::base::system::shell::shell_word;
use crate::base::system::signals;
use crate::base::system::threads::real_runtime;
use crate::course::progress::Progress;
use crate::course::workshop::check::{Checker, Consent, StageResult, StageVerdict};
use crate::course::workshop::{
    Ownership, Repair, Series, Track, WorkshopProject, WorkshopStage, view,
};
use crate::view::styled::{Line, Tone, paragraph};
use verdicts::{as_json, as_text, ending, steps_as_text};

const NOT_YOURS: &str = "This project was made by someone else, or on another computer. \
                         Its checks count for your progress once you change its code.";

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:
  mcplings workshop new notes             a starter in Python
  mcplings workshop new trains --own      a server on a subject of your own
  mcplings workshop new my-host --host    a host, with a scripted model
  mcplings workshop notes                 check your code at each save
  mcplings workshop check -- ./my-server  check a server in any language, once
  mcplings workshop new jotter --repair jotter")]
pub struct WorkshopArgs {
    #[command(subcommand)]
    action: Option<WorkshopAction>,
    #[command(flatten)]
    server: ServerArgs,
}

// The flags that choose another series than the notes server. A doc comment would go into the help.
#[derive(clap::Args)]
struct SeriesArgs {
    /// Build a server on your own subject, in place of the notes server
    #[arg(long)]
    own: bool,
    /// Write a host. mcplings is then its user, its servers and its model
    #[arg(long, conflicts_with = "own")]
    host: bool,
}

#[derive(clap::Args)]
struct ServerArgs {
    #[command(flatten)]
    series: SeriesArgs,
    /// The project's folder [default: the working folder]
    dir: Option<PathBuf>,
    /// The command that starts your server or host, in place of a folder
    #[arg(last = true, value_name = "CMD", conflicts_with = "dir")]
    command: Vec<String>,
}

#[derive(clap::Subcommand)]
enum WorkshopAction {
    /// Write a starter, or a broken project to repair. Nothing is overwritten
    #[command(after_help = "Examples:
  mcplings workshop new notes
  mcplings workshop new notes --language typescript
  mcplings workshop new trains --own
  mcplings workshop new my-host --host --language javascript
  mcplings workshop new jotter --repair jotter")]
    New {
        /// The folder to write to. It is made if it is not there
        dir: PathBuf,
        #[command(flatten)]
        series: SeriesArgs,
        /// python or javascript, with no library; python-sdk or typescript, on the official SDK.
        /// With --own: python or typescript, both on the SDK. With --host: python or javascript
        #[arg(long, value_name = "NAME", default_value = "python")]
        language: String,
        /// Write the starter with every stage up to this one solved
        #[arg(long, value_name = "STAGE")]
        solved: Option<WorkshopStage>,
        /// Write this broken project instead. `mcplings list` has the ids
        #[arg(long, value_name = "ID", conflicts_with_all = ["language", "solved", "own", "host"])]
        repair: Option<String>,
    },
    /// Check the stages in order, up to the first that fails
    #[command(after_help = "Examples:
  mcplings workshop check notes
  mcplings workshop check --stage hello -- ./my-server
  mcplings workshop check --host -- ./my-host

Exit status: 0 no stage fails, 1 one does, 2 wrong usage.")]
    Check {
        /// Check only this stage. The optional ones are stateless, http and connect
        #[arg(long, value_name = "ID")]
        stage: Option<WorkshopStage>,
        /// Run the package tools of the stage own-package without asking
        #[arg(long)]
        yes: bool,
        /// What to print [default: text]
        #[arg(long)]
        format: Option<TextOrJson>,
        #[command(flatten)]
        server: ServerArgs,
    },
    /// Print a config with which the host that you wrote starts your server
    #[command(after_help = "Examples:
  mcplings workshop mcp-config notes -o servers.json
  mcplings workshop mcp-config -- node server.js")]
    McpConfig {
        /// The folder of your server's project [default: the working folder]
        dir: Option<PathBuf>,
        /// The command that starts your server, in place of a folder
        #[arg(last = true, value_name = "CMD", conflicts_with = "dir")]
        command: Vec<String>,
    },
}

pub fn run(args: WorkshopArgs, console: &Console) -> Result<Exit> {
    if !matches!(args.action, Some(WorkshopAction::Check { .. } | WorkshopAction::McpConfig { .. }))
    {
        super::destination::expect_extension(console, super::destination::TEXT)?;
    }
    match args.action {
        Some(WorkshopAction::New { dir, repair: Some(id), .. }) => {
            announce(&WorkshopProject::create_repair(&dir, Repair::named(&id)?)?, &dir, console)
        }
        Some(WorkshopAction::New { dir, series, language, solved, .. }) => {
            let series = series.chosen(solved)?.unwrap_or_default();
            let project = WorkshopProject::create(&dir, Track::named(series, &language)?, solved)?;
            if let Some(last) = solved {
                note_solutions(last, console);
            }
            announce(&project, &dir, console)
        }
        Some(WorkshopAction::Check { stage, yes, format, server }) => {
            let format = console.format(format)?.unwrap_or_default();
            let project = server.project(stage)?;
            let stages = stage.map_or(project.stages(), |stage| vec![stage]);
            let asking = if yes {
                Asking::Agreed
            } else if console.shows_screens() {
                Asking::OnTerminal
            } else {
                Asking::Impossible
            };
            let results = check_in_order(&project, &stages, asking, console)?;
            match format {
                TextOrJson::Json => {
                    console.print_json(&as_json(&project, &stages, &results, console))?
                }
                TextOrJson::Text => {
                    console.print_lines(&as_text(&project, &results, console.columns()))?
                }
            }
            Ok(exit_for(&results))
        }
        Some(WorkshopAction::McpConfig { dir, command }) => {
            super::destination::expect_extension(console, super::destination::JSON)?;
            // A server that is given by its command is no notes server, and gets no `NOTES_DIR`.
            let series = SeriesArgs { own: !command.is_empty(), host: false };
            let server = ServerArgs { series, dir, command };
            console.print_json(&server.project(None)?.config_for_own_host()?)?;
            if let Some(file) = console.file() {
                console.tell(&format!(
                    "Wrote `{}`. Start your host with `MCP_CONFIG` set to that path.",
                    file.display()
                ));
            }
            Ok(Exit::Fine)
        }
        None if console.shows_screens() => {
            let project = args.server.project(None)?;
            let context = console.context(console.course()?)?;
            // Signal handlers are installed before the server starts, so that a signal ends it too.
            tui::prepare()?;
            let screen = WorkshopScreen::running(project, &context)?;
            tui::run(screen, context)?;
            Ok(Exit::Fine)
        }
        None => print_current_stage(&args.server.project(None)?, console),
    }
}

impl SeriesArgs {
    /// The series that the flags or a stage's id ask for, if they ask for one.
    fn chosen(&self, stage: Option<WorkshopStage>) -> Result<Option<Series>> {
        let flagged = if self.own {
            Some(Series::Own)
        } else if self.host {
            Some(Series::Host)
        } else {
            None
        };
        if let (Some(series), Some(stage)) = (flagged, stage) {
            ensure!(
                stage.series() == series,
                "`{}` is not a stage of {}",
                stage.id(),
                series.info().flag
            );
        }
        Ok(flagged.or(stage.map(WorkshopStage::series)))
    }
}

impl ServerArgs {
    fn project(self, stage: Option<WorkshopStage>) -> Result<WorkshopProject> {
        let series = self.series.chosen(stage)?;
        if !self.command.is_empty() {
            return WorkshopProject::of_command(series.unwrap_or_default(), self.command);
        }
        let project = WorkshopProject::open(self.dir.as_deref().unwrap_or(Path::new(".")))?;
        if let Some(series) = series {
            ensure!(
                series == project.series,
                "{} is a project with other stages; for these, start with `{}`",
                project.folder.display(),
                series.new_command()
            );
        }
        Ok(project)
    }
}

/// How a stage that asks first gets its answer.
#[derive(Clone, Copy)]
enum Asking {
    /// The command has `--yes`.
    Agreed,
    OnTerminal,
    Impossible,
}

impl Asking {
    /// Shows the commands that `result` is waiting to run, unless the answer can only be no.
    fn agrees(
        self,
        project: &WorkshopProject,
        result: &StageResult,
        console: &Console,
    ) -> Result<bool> {
        let question = view::verdict(project, result, console.columns());
        match self {
            Self::Agreed => {
                console.remark(&question);
                Ok(true)
            }
            Self::OnTerminal => super::inputs::agrees(&question, console),
            Self::Impossible => Ok(false),
        }
    }
}

/// Keeps in the progress that the stages up to `last` came solved.
fn note_solutions(last: WorkshopStage, console: &Console) {
    let Ok(mut store) = console.store() else { return };
    store.change(|progress| {
        for stage in &last.series().stages()[..last.number()] {
            progress.note_workshop_solution(stage.id());
        }
    });
    console.pass_on_warnings(&mut store);
}

/// Notes that the project is the learner's, and says what has been written, and what to do next.
fn announce(project: &WorkshopProject, dir: &Path, console: &Console) -> Result<Exit> {
    if let Ok(store) = console.store() {
        Ownership::new(store.folder()).note_made(project);
    }
    let columns = console.columns();
    let mut lines = Vec::new();
    if let Some(track) = project.track() {
        let wrote = format!("Wrote `{}`: {}.", dir.join(&track.main).display(), track.title);
        lines.extend(paragraph(&wrote, Tone::Plain, columns));
        if track.runtime.path().is_none() {
            lines.extend(paragraph(track.runtime.how_to_install(), Tone::Warn, columns));
        }
        if !track.setup().is_empty() {
            lines.push(Line::plain(format!("In {}, install the SDK:", dir.display())));
            lines.extend(track.setup().iter().map(Line::command));
        }
        let main = dir.join(&track.main);
        lines.push(Line::plain(format!(
            "Open {} in your editor, and beside it run:",
            main.display()
        )));
    } else {
        lines.extend(paragraph(
            &format!("Wrote a broken project to `{}`.", dir.display()),
            Tone::Plain,
            columns,
        ));
        lines.push(Line::default());
        lines.extend(view::task(project, project.series.first(), columns));
        lines.push(Line::plain("For hints, and a check at each save:"));
    }
    lines.push(Line::command(own_command::with(&format!("workshop {}", shell_word(dir)))));
    console.print_lines(&lines)?;
    Ok(Exit::Fine)
}

/// Checks up to the first failure, and keeps each result in the progress if the project is the
/// learner's own.
fn check_in_order(
    project: &WorkshopProject,
    stages: &[WorkshopStage],
    asking: Asking,
    console: &Console,
) -> Result<Vec<StageResult>> {
    signals::on_termination(|| {})?;
    console.remark(&[
        Line::of("Checking ", Tone::Faint).with(project.shown_command(stages[0]), Tone::Code)
    ]);
    let mut store = console.store().ok();
    let ownership = store.as_ref().map(|store| Ownership::new(store.folder()));
    let counts = ownership.as_ref().is_some_and(|ownership| ownership.counts(project));
    let runtime = real_runtime()?;
    let checker = Checker::new(project);
    let mut results = Vec::new();
    for stage in stages {
        let mut result = runtime.block_on(checker.stage(*stage, Consent::NotGiven))?;
        if matches!(result.verdict, StageVerdict::NeedsConsent(_))
            && asking.agrees(project, &result, console)?
        {
            result = runtime.block_on(checker.stage(*stage, Consent::Given))?;
        }
        let passed = result.passed();
        results.push(result);
        if !passed {
            break;
        }
    }

    if let (Some(store), Some(ownership)) = (&mut store, ownership) {
        if counts {
            store.change(|progress| note_results(progress, project, &results));
        } else {
            ownership.note_checked(project);
            console.remark(&paragraph(NOT_YOURS, Tone::Faint, console.columns()));
        }
        console.pass_on_warnings(store);
    }
    Ok(results)
}

fn note_results(progress: &mut Progress, project: &WorkshopProject, results: &[StageResult]) {
    let mut passed = Vec::new();
    for result in results {
        let id = project.progress_id(result.stage);
        if result.failed() {
            progress.note_workshop_check(&id, false);
        }
        if !result.passed() {
            continue;
        }
        passed.push(result.stage);
        if project.is_done(result.stage, &passed) {
            progress.note_workshop_check(&id, true);
        }
    }
}

fn exit_for(results: &[StageResult]) -> Exit {
    if results.iter().any(StageResult::failed) { Exit::AtFault } else { Exit::Fine }
}

/// What the screen would show, for a pipe: the first step that fails, with its text.
fn print_current_stage(project: &WorkshopProject, console: &Console) -> Result<Exit> {
    let columns = console.columns();
    let steps = project.steps();
    let stages = project.stages_of_required_steps();
    let results = check_in_order(project, &stages, Asking::Impossible, console)?;
    let mut lines = steps_as_text(project, &steps, &results, columns);
    lines.extend(ending(project, &results, columns));
    if let Some(failed) = results.iter().find(|result| !result.passed()) {
        lines.push(Line::default());
        lines.extend(view::task(project, failed.stage, columns));
    }
    console.print_lines(&lines)?;
    Ok(exit_for(&results))
}
