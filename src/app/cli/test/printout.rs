//! Prints the results of one run of the tests, in the format that was asked for.

use anyhow::{Result, bail};

use crate::app::cli::console::Console;
use crate::course::suite::{
    RunOptions, Suite, SuiteResult, TestResult, TestServer, gradescope, junit, view,
};
use crate::view::styled::{Line, Tone};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ResultFormat {
    Text,
    Json,
    Junit,
    Gradescope,
}

impl ResultFormat {
    /// The format that was asked for, or else the one that the extension of `-o` names.
    pub fn choose(asked: Option<Self>, console: &Console) -> Result<Self> {
        let (None, Some(path)) = (asked, console.file()) else {
            return Ok(asked.unwrap_or(Self::Text));
        };
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "txt" | "text" | "log" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            "xml" => Ok(Self::Junit),
            _ => bail!(
                "the name {} does not show which format you want; add --format \
                 text|json|junit|gradescope",
                path.display()
            ),
        }
    }
}

pub struct Printout<'a> {
    console: &'a Console,
    format: ResultFormat,
    suite_name: String,
    pub result: SuiteResult,
    /// How many of the tests have been printed already.
    printed: usize,
}

impl<'a> Printout<'a> {
    /// Says which server is about to be started, and which model is about to be asked.
    pub fn begin(
        suite: &Suite,
        server: &TestServer,
        options: &RunOptions,
        format: ResultFormat,
        console: &'a Console,
    ) -> Self {
        console.remark(&[Line::of("Testing ", Tone::Faint).with(server.shown(), Tone::Code)]);
        if let Some(line) = view::destination(suite, options) {
            console.remark(&line.wrap(console.columns()));
        }
        let result = SuiteResult::default();
        Self { console, format, suite_name: suite.source.id(), result, printed: 0 }
    }

    /// Text on stdout is printed at once. If that fails, `finish` tries again and reports the error.
    pub fn add(&mut self, test: TestResult) {
        let is_next = self.printed == self.result.tests.len();
        if self.format == ResultFormat::Text
            && self.console.file().is_none()
            && is_next
            && self.console.print_lines(&view::verdict(&test, self.console.columns())).is_ok()
        {
            self.printed += 1;
        }
        self.result.tests.push(test);
    }

    pub fn finish(self) -> Result<()> {
        let Self { console, format, suite_name, result, printed } = self;
        match format {
            ResultFormat::Text => {
                let mut lines = Vec::new();
                for test in &result.tests[printed..] {
                    lines.extend(view::verdict(test, console.columns()));
                }
                // A failure ends in an empty line already.
                if result.tests.last().is_some_and(|test| test.failure.is_none()) {
                    lines.push(Line::default());
                }
                lines.push(view::summary(&result));
                console.print_lines(&lines)?;
            }
            ResultFormat::Json => console.print_json(&result)?,
            ResultFormat::Junit => console.print(&junit::write(&suite_name, &result)?)?,
            ResultFormat::Gradescope => console.print_json(&gradescope::results(&result))?,
        }
        if console.file().is_some() {
            console.remark(&[view::summary(&result)]);
        }
        Ok(())
    }
}
