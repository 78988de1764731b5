//! `mcplings grade`: a class's results, from the files that it has handed in.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::{Console, Exit, destination};
use crate::base::output::FileKind;
use crate::course::grade::{ClassReport, ResultsOfTask, json, page, spreadsheet, text};
use crate::course::workshop::Series;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings grade handed-in --course my-course
  mcplings grade submissions.zip --course my-course -o gradebook.csv
  mcplings grade handed-in --course my-course -o class.html
  mcplings grade handed-in --course my-course --results temperature=results

Students make their file with: mcplings progress export --name NAME -o FILE.json")]
pub struct GradeArgs {
    /// The students' files, or a folder or a zip archive of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Results of your own runs of `test --format json`, each named after a student or their folder
    #[arg(long, value_name = "[TASK=]DIR")]
    results: Vec<String>,
    /// What to print [default: text]
    #[arg(long)]
    format: Option<GradeFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum GradeFormat {
    #[value(alias = "txt")]
    Text,
    Json,
    Csv,
    #[value(alias = "htm")]
    Html,
}

pub fn run(args: GradeArgs, console: &Console) -> Result<Exit> {
    let format = match (args.format, console.file().and_then(|file| file.extension())) {
        (Some(format), _) => format,
        (None, None) => GradeFormat::Text,
        (None, Some(extension)) => {
            GradeFormat::from_str(&extension.to_string_lossy(), true).ok().context(
                "the name after -o does not show which format you want; add --format \
                 text|json|csv|html",
            )?
        }
    };
    destination::expect_no_input(console, &args.files)?;
    let console = &console.writing(FileKind::Printout)?;
    let stages: Vec<&str> = Series::Notes.required().iter().map(|stage| stage.id()).collect();
    let course = console.course_for_once()?;
    let mut results = Vec::new();
    for argument in &args.results {
        results.push(ResultsOfTask::parse(argument, &course)?);
    }
    let report = ClassReport::of(&args.files, &results, &course, &stages)?;
    // Text on the screen has them in it. A file may never be read to its end.
    if format != GradeFormat::Text || console.file().is_some() {
        for note in &report.file_notes {
            console.warn(&format!("{} {}", note.file.display(), note.text));
        }
    }
    match format {
        GradeFormat::Text => console.print_lines(&text::lines(&report, console.columns()))?,
        GradeFormat::Json => console.print_json(&json::json(&report))?,
        GradeFormat::Csv => console.print(&spreadsheet::csv(&report)?)?,
        GradeFormat::Html => console.print(&page::html(&report)?)?,
    }
    Ok(Exit::Fine)
}
