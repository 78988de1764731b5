//! The command line. Each command is one file that parses, calls and prints.

mod check;
mod completions;
mod console;
mod destination;
mod diagram;
mod doctor;
mod exercise;
mod explain;
mod grade;
mod help;
mod inputs;
mod joined_course;
mod lab;
mod lesson;
mod list;
mod login;
mod model;
mod play;
mod playground;
mod progress;
mod record;
mod report;
mod serve;
mod task;
mod test;
mod tests_from;
mod validate;
mod workshop;
mod workshop_server;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::app::tui::{self, Home, Tab};
use crate::course::workshop::check::relay;
use console::Console;

/// Learn the Model Context Protocol by running it.
#[derive(Parser)]
#[command(name = "mcplings", version, max_term_width = 80)]
#[command(after_help = "Examples:
  Learn  mcplings                            the course, where you left off
         mcplings play simple-request        one request, message by message
  Build  mcplings workshop new notes         write a server of your own
         mcplings test -- node server.js     run your tests on it
  Debug  mcplings doctor -- node server.js   what is wrong with your server
         claude mcp list | mcplings diagram  your own setup
  Teach  mcplings play lifecycle --present   one step a screen, for a projector
         mcplings grade handed-in            the results of a whole class")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    console: Console,
}

// Only the chosen command's arguments are built, which makes a launch quicker.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// List lessons, exercises and scenarios, with your progress
    List(list::ListArgs),
    /// Open a lesson, or print it
    Lesson(lesson::LessonArgs),
    /// Step through a scenario or a trace, or print it
    Play(play::PlayArgs),
    /// Print an exercise's task, starter file, hints or solution
    Exercise(exercise::ExerciseArgs),
    /// Check your answer to an exercise
    Check(check::CheckArgs),
    /// Investigate a fault that is drawn at random
    Lab(lab::LabArgs),
    /// Show, move or clear your progress
    Progress(progress::ProgressArgs),
    /// Write a real server or host in stages, or repair a broken one
    Workshop(workshop::WorkshopArgs),
    /// The server that a host starts while the workshop checks it
    #[command(name = relay::SUBCOMMAND, hide = true)]
    WorkshopServer(workshop_server::WorkshopServerArgs),
    /// Be the model or the client yourself, or let a real model decide
    Playground(playground::PlaygroundArgs),
    /// Offer a teaching server to any host
    Serve(serve::ServeArgs),
    /// Name what is wrong with a real server
    Doctor(doctor::DoctorArgs),
    /// Run a file of tests on any server
    Test(test::TestArgs),
    /// Show a task that your teacher set, and test your server on it
    Task(task::TaskArgs),
    /// Explain a finding, or name the cause in a pasted error or log
    Explain(explain::ExplainArgs),
    /// Save the messages between a real host and a stdio server
    Record(record::RecordArgs),
    /// Draw your own MCP setup, from `claude mcp list` or a config
    Diagram(diagram::DiagramArgs),
    /// Write the mini-project's report on your own setup
    Report(report::ReportArgs),
    /// Check a course or scenario folder, or the built-in course
    Validate(validate::ValidateArgs),
    /// Grade a whole class, from the files that it has handed in
    Grade(grade::GradeArgs),
    /// Print completions for a shell
    Completions(completions::CompletionsArgs),
}

/// The formats of a command that draws nothing.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}

/// How a command that ran to its end came out. Wrong usage and unreadable input are errors instead.
#[must_use]
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine,
    /// The thing examined is at fault: a wrong answer, a broken server.
    AtFault,
    /// The command ran a server for a host, and passes on that server's exit status.
    Status(u8),
}

/// Runs the command given by the program's arguments, and returns its exit status.
pub fn run() -> ExitCode {
    let matches = help::grouped_by_job(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match dispatch(cli.command, &cli.console) {
        Ok(Exit::Fine) => ExitCode::SUCCESS,
        Ok(Exit::AtFault) => ExitCode::from(1),
        Ok(Exit::Status(status)) => ExitCode::from(status),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            cli.console.fail(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Option<Command>, console: &Console) -> Result<Exit> {
    match &command {
        Some(Command::Validate(_) | Command::Explain(_) | Command::Lesson(_)) => {
            destination::expect_extension(console, destination::TEXT)?;
        }
        Some(Command::Completions(_)) => {
            destination::expect_extension(console, destination::SCRIPT)?;
        }
        _ => {}
    }
    match command {
        None if let Some(port) = relay::port_in_environment() => {
            workshop_server::without_args(port)
        }
        None if console.shows_screens() => {
            tui::run(Home::new(Tab::Route), console.context(console.course()?)?)?;
            Ok(Exit::Fine)
        }
        None => list::run(list::ListArgs::default(), console),
        Some(Command::Diagram(args)) => diagram::run(args, console),
        Some(Command::Report(args)) => report::run(args, console),
        Some(Command::Validate(args)) => validate::run(args, console),
        Some(Command::Exercise(args)) => exercise::run(args, console),
        Some(Command::Workshop(args)) => workshop::run(args, console),
        Some(Command::WorkshopServer(args)) => workshop_server::run(args),
        Some(Command::Lab(args)) => lab::run(args, console),
        Some(Command::Lesson(args)) => lesson::run(args, console),
        Some(Command::Check(args)) => check::run(args, console),
        Some(Command::Progress(args)) => progress::run(args, console),
        Some(Command::Doctor(args)) => doctor::run(args, &console.private()),
        Some(Command::Task(args)) => task::run(args, console),
        Some(Command::Test(args)) => test::run(args, console),
        Some(Command::Explain(args)) => explain::run(args, console),
        Some(Command::Record(args)) => record::run(args),
        Some(Command::Serve(args)) => serve::run(args, console),
        Some(Command::Playground(args)) => playground::run(args, console),
        Some(Command::Completions(args)) => completions::run(args, console),
        Some(Command::Grade(args)) => grade::run(args, console),
        Some(Command::List(args)) => list::run(args, console),
        Some(Command::Play(args)) => play::run(args, console),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_and_describes_each_argument() {
        let mut program = Cli::command();
        program.build();
        let mut commands = vec![program];
        while let Some(command) = commands.pop() {
            let name = command.get_name();
            let after = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(after.contains("Example"), "{name}");
            // clap would break a longer example, which then cannot be copied.
            for example in after.lines().filter(|line| line.starts_with(' ')) {
                assert!(example.len() <= 80, "{example}");
            }
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{name}: {}", argument.get_id());
            }
            commands
                .extend(command.get_subcommands().filter(|it| it.get_name() != "help").cloned());
        }
    }

    /// The doc comment of a flattened struct would replace it when the command is built.
    #[test]
    fn a_command_has_the_same_description_in_its_own_help_as_in_the_list() {
        let mut built = Cli::command();
        built.build();
        for listed in Cli::command().get_subcommands() {
            let own = built.find_subcommand(listed.get_name()).unwrap();
            assert_eq!(own.get_about(), listed.get_about());
            assert_eq!(own.get_long_about(), listed.get_long_about());
        }
    }
}
