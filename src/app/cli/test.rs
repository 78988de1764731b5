//! `mcplings test`: runs a file of tests on any server.

mod printout;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::doctor::seconds;
use super::login::{LoginArgs, print_address};
use super::model::ModelArgs;
use super::{Console, Exit, destination, is_closed_pipe};
use crate::app::tui::{self, SuiteScreen};
use crate::base::output::FileKind;
use crate::base::system::data_folder;
use crate::base::system::signals;
use crate::base::system::threads::{real_runtime, sleep};
use crate::course::suite::{self, ChoiceOptions, RunOptions, SuiteResult, TestServer};
use crate::course::testing::{SaveWatch, ServerSource, TestSetup};
use crate::course::workshop::MANIFEST;
use crate::live::{Target, configured};
use crate::mcp::protocol::Revision;
use crate::view::styled::{Line, Tone, paragraph};
use printout::Printout;
pub use printout::ResultFormat;

const POLL_EVERY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings test -- python3 server.py       run mcp-tests.toml on this server
  mcplings test --watch                    run them again at each save
  mcplings test api.toml --url http://127.0.0.1:8000/mcp
  mcplings test --format junit -o report.xml -- node server.js
  mcplings test --model NAME --model-url URL --repeat 5    run its choices too
  mcplings test --from recording.jsonl     add its calls to mcp-tests.toml

Exit status: 0 no test failed, 1 one did, 2 wrong usage, or a file that is wrong or has no test.")]
#[command(
    override_usage = "mcplings test [OPTIONS] [FILE] [--url URL | --server NAME | -- CMD...]"
)]
#[command(group = clap::ArgGroup::new("server").args(["url", "command", "name"]))]
pub struct TestArgs {
    /// The file of tests, or its folder [default: mcp-tests.toml]
    file: Option<PathBuf>,
    /// The command that starts a stdio server [default: the one in workshop.toml]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
    /// The server's Streamable HTTP endpoint
    #[arg(long)]
    url: Option<String>,
    /// Start this configured server as its host would. With --from, take only its calls
    #[arg(long = "server", value_name = "NAME")]
    name: Option<String>,
    /// The config file that has --server [default: those of every host]
    #[arg(long, value_name = "FILE", requires = "name", conflicts_with_all = ["url", "command"])]
    config: Option<PathBuf>,
    /// Run nothing, and add the calls in these recordings or traces to the file, as tests
    #[arg(long, value_name = "TRACE", num_args = 1..)]
    #[arg(conflicts_with_all = ["url", "command", "config", "watch", "format", "protocol"])]
    from: Vec<PathBuf>,
    /// Run again whenever the tests or the server's files are saved
    #[arg(long)]
    watch: bool,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Offer this revision, and do not ask which the server speaks
    #[arg(long, value_name = "REV")]
    protocol: Option<Revision>,
    /// An HTTP header to send, as "Name: value"
    #[arg(long, value_name = "H", requires = "url", conflicts_with_all = ["name", "command"])]
    header: Vec<String>,
    #[command(flatten)]
    login: LoginArgs,
    /// What to print [default: a screen in a terminal, and otherwise text]
    #[arg(long)]
    format: Option<ResultFormat>,
    #[command(flatten)]
    model: ModelArgs,
    /// Ask the question of each [[choice]] so many times, and give a rate [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    repeat: Option<u8>,
}

pub fn run(args: TestArgs, console: &Console) -> Result<Exit> {
    if !args.from.is_empty() {
        return super::tests_from::run(&args.from, &args.file(), args.name.as_deref(), console);
    }
    let console = &console.writing(FileKind::Printout)?;
    let format = ResultFormat::choose(args.format, console)?;
    // A sign-in prints the address to open, which a screen would cover.
    let shows_screen = args.format.is_none()
        && console.is_terminal()
        && io::stdin().is_terminal()
        && !args.login.is_wanted();
    let watches = args.watch;
    let mut setup = args.into_setup(console)?;
    destination::expect_no_input(console, std::slice::from_ref(&setup.file))?;
    let is_stdin = setup.file == Path::new("-");
    ensure!(!(watches && is_stdin), "--watch needs a file, and cannot watch standard input");

    if shows_screen && !is_stdin {
        return show_screen(setup, watches, console);
    }
    // Only the viewer needs the traces.
    setup.options.trace_bytes = 0;
    signals::on_termination(|| {})?;
    if watches {
        print_at_each_save(&setup, format, console)
    } else {
        print(&setup, format, console, |_| {})
    }
}

impl TestArgs {
    fn file(&self) -> PathBuf {
        let mut file = self.file.clone().unwrap_or(suite::FILE.into());
        if file.is_dir() {
            file.push(suite::FILE);
        }
        file
    }

    fn into_setup(self, console: &Console) -> Result<TestSetup> {
        let file = self.file();
        ensure!(
            !file.to_string_lossy().contains("://"),
            "FILE is the file of tests; put --url before the server's address"
        );
        ensure!(
            self.file.is_some() || file.exists(),
            "this folder has no {}. Name a file of tests, or write one like this\n{}",
            suite::FILE,
            suite::EXAMPLE
        );
        let model = self.model.model()?;
        ensure!(model.is_some() || self.repeat.is_none(), "--repeat needs a model: see --model");
        let repeat = self.repeat.unwrap_or(1).into();
        let options = RunOptions {
            protocol: self.protocol,
            timeout: self.timeout,
            choices: model.map(|model| ChoiceOptions { model, repeat }),
            ..RunOptions::default()
        };
        let server = match self.named_server(console)? {
            Some(server) => ServerSource::Named(Box::new(server)),
            None => ServerSource::Project(project_folder(&file)?),
        };
        Ok(TestSetup { file, server, options })
    }

    fn named_server(self, console: &Console) -> Result<Option<TestServer>> {
        if let Some(name) = &self.name {
            let server = configured::find(name, self.config.as_deref(), &std::env::current_dir()?)?;
            let mistake = server.mistake.map(|mistake| mistake.advice());
            for remark in server.remarks.iter().chain(&mistake) {
                console.remark(&paragraph(remark, Tone::Faint, console.columns()));
            }
            let target = self.login.apply(server.target, self.timeout, print_address)?;
            return Ok(Some(TestServer::real(name, target).with_secrets(&server.masker)));
        }
        let target = match &self.url {
            Some(url) => Target::url(url, &self.header)?,
            None if self.command.is_empty() => return Ok(None),
            None => Target::command(&self.command),
        };
        let target = self.login.apply(target, self.timeout, print_address)?;
        Ok(Some(TestServer::real(&target.name(), target)))
    }
}

/// The working folder if it is a project, or else the file's folder below it. A file from anywhere
/// else, such as a teacher's, never chooses the program that is run.
fn project_folder(file: &Path) -> Result<PathBuf> {
    let here = std::env::current_dir()?.canonicalize()?;
    let beside_file = std::path::absolute(file)?.parent().and_then(|it| it.canonicalize().ok());
    let beside_file = beside_file.filter(|folder| folder.starts_with(&here));
    for folder in [Some(here), beside_file].into_iter().flatten() {
        if folder.join(MANIFEST).is_file() {
            return Ok(folder);
        }
    }
    bail!(
        "this folder has no {MANIFEST}, so name the server: with `-- CMD`, `--url URL` or \
         `--server NAME`"
    )
}

fn show_screen(setup: TestSetup, watches: bool, console: &Console) -> Result<Exit> {
    let context = console.context(console.course()?)?;
    // Signal handlers are installed before the server starts, so that a signal ends it too.
    tui::prepare()?;
    let (sender, last_results) = std::sync::mpsc::channel();
    let mut screen =
        SuiteScreen::new(setup, watches).on_close(move |result| drop(sender.send(result)));
    screen.start()?;
    tui::run(screen, context)?;
    // A run that was left before its end has not passed.
    let Ok(result) = last_results.try_recv() else { return Ok(Exit::AtFault) };
    console.print_lines(&[suite::view::summary(&result)])?;
    Ok(exit_for(&result))
}

/// Runs the tests once. `on_result` is called before the sum is printed.
pub fn print(
    setup: &TestSetup,
    format: ResultFormat,
    console: &Console,
    on_result: impl FnOnce(&SuiteResult),
) -> Result<Exit> {
    let (suite, server) = setup.load()?;
    let mut printout = Printout::begin(&suite, &server, &setup.options, format, console);
    let running =
        suite::run_each(&suite, &server, setup.options.clone(), |test| printout.add(test));
    real_runtime()?.block_on(running);
    on_result(&printout.result);
    let exit = exit_for(&printout.result);
    match printout.finish() {
        // A reader that stops early, such as `head`, must not turn a failure into a success.
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(exit),
    }
}

/// Goes on until the user stops it. A save in the middle of a run starts that run again.
fn print_at_each_save(setup: &TestSetup, format: ResultFormat, console: &Console) -> Result<Exit> {
    let start = || -> Result<_> {
        let (suite, server) = setup.load()?;
        let printout = Printout::begin(&suite, &server, &setup.options, format, console);
        Ok((suite::start(suite, server, setup.options.clone())?, printout))
    };
    setup.load()?;
    let mut watch = SaveWatch::new(setup)?;
    if let Some(file) = console.file() {
        watch.ignore(file);
    }
    let mut running = Some(start()?);
    let data_folder = data_folder().unwrap_or_default();
    loop {
        sleep(POLL_EVERY);
        if let Some((run, mut printout)) = running.take() {
            let news = run.news();
            for test in news.results {
                printout.add(test);
            }
            if news.has_ended {
                printout.finish()?;
                console.remark(&[Line::of("Waiting for a save. Ctrl-C stops.", Tone::Faint)]);
            } else {
                running = Some((run, printout));
            }
        }
        if watch.has_save(running.is_some(), &data_folder) {
            drop(running.take());
            console.remark(&[Line::default()]);
            running = start().inspect_err(|error| console.fail(error)).ok();
        }
    }
}

fn exit_for(result: &SuiteResult) -> Exit {
    if result.passed() { Exit::Fine } else { Exit::AtFault }
}
