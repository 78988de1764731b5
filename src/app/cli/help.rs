//! The main help, which lists the commands by job. clap can only list them all under one heading.

use clap::Command;

/// Each job, and the names of its commands. What a command does is said where it is defined.
const JOBS: [(&str, &[&str]); 4] = [
    (
        "Learn",
        &[
            "lesson",
            "play",
            "exercise",
            "check",
            "lab",
            "report",
            "list",
            "progress",
            "completions",
        ],
    ),
    ("Build", &["workshop", "playground", "test", "task", "serve"]),
    ("Debug", &["doctor", "explain", "record", "diagram"]),
    ("Teach", &["validate", "grade"]),
];

/// The same program, with a help that has a heading for each job.
pub fn grouped_by_job(program: Command) -> Command {
    let heading = program.get_styles().get_header();
    let literal = program.get_styles().get_literal();
    let names = JOBS.iter().flat_map(|(_, names)| *names);
    let width = names.map(|name| name.len()).max().unwrap_or_default();

    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    template += "With no command, it opens the course. `mcplings help COMMAND` explains one.\n";
    for (job, names) in JOBS {
        template += &format!("\n{heading}{job}:{heading:#}\n");
        for name in names {
            if let Some(about) = program.find_subcommand(name).and_then(Command::get_about) {
                template += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
            }
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::app::cli::Cli;

    #[test]
    fn every_command_belongs_to_one_job() {
        let program = Cli::command();
        let shown = program.get_subcommands().filter(|command| !command.is_hide_set());
        let mut commands: Vec<&str> = shown.map(Command::get_name).collect();
        let mut grouped: Vec<&str> = JOBS.iter().flat_map(|(_, names)| *names).copied().collect();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }

    #[test]
    fn the_help_ends_its_commands_with_the_teachers_and_fits_80_columns() {
        let help = grouped_by_job(Cli::command()).render_help().to_string();
        let unindented = help.lines().filter(|line| !line.starts_with(' '));
        let headings: Vec<&str> = unindented.filter_map(|line| line.strip_suffix(':')).collect();
        assert_eq!(headings, ["Learn", "Build", "Debug", "Teach", "Options", "Examples"]);
        for line in help.lines() {
            assert!(line.len() <= 80, "{line}");
        }
    }
}
