//! Checks the built-in material, or a teacher's folder.

use std::path::Path;

use anyhow::{Context, Error, Result, ensure};

use crate::render::flow::counted;
use crate::scenario::{self, Scenario};
use crate::source::Source;

pub struct Report {
    scenarios: usize,
    pub problems: Vec<Error>,
}

impl Report {
    pub fn summary(&self) -> String {
        format!(
            "{} checked, {}",
            counted(self.scenarios, "scenario"),
            counted(self.problems.len(), "problem")
        )
    }
}

pub fn validate(dir: Option<&Path>) -> Result<Report> {
    let mut sources: Vec<Source> = Vec::new();
    match dir {
        None => sources.extend(scenario::built_in()),
        Some(dir) => {
            for entry in dir.read_dir().with_context(|| format!("cannot read {}", dir.display()))? {
                let path = entry?.path();
                if path.extension().is_some_and(|extension| extension == "toml") {
                    sources.push(Source::new(
                        &path.display().to_string(),
                        &crate::input::read_text(&path, scenario::MAX_BYTES)?,
                    ));
                }
            }
            ensure!(!sources.is_empty(), "{} has no scenario", dir.display());
        }
    }
    let check = |source: Source| {
        Scenario::parse(source).map_or_else(|error| vec![error], |scenario| scenario.problems())
    };
    Ok(Report { scenarios: sources.len(), problems: sources.into_iter().flat_map(check).collect() })
}
