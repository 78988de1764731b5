//! An exercise or a scenario that is parsed when it is first needed, so that a launch is quick.

use std::sync::OnceLock;

use anyhow::Result;

use super::exercise::Exercise;
use crate::base::source::Source;
use crate::sim::demo::ServerCatalog;
use crate::sim::scenario::Scenario;

pub struct LazyFile<T> {
    pub id: String,
    source: Source,
    parsed: OnceLock<T>,
}

/// Something that is parsed from a file of the course, and may use the course's servers.
pub trait FromSource: Sized {
    fn from_source(source: Source, servers: &ServerCatalog) -> Result<Self>;
}

impl<T: FromSource> LazyFile<T> {
    /// Puts off the parsing. Use it only for a built-in file, since the tests prove that those are
    /// valid.
    pub fn unparsed(source: Source) -> Self {
        Self { id: source.id(), source, parsed: OnceLock::new() }
    }

    pub fn parsed(source: Source, servers: &ServerCatalog) -> Result<Self> {
        let parsed = T::from_source(source.clone(), servers)?;
        Ok(Self { id: source.id(), source, parsed: parsed.into() })
    }

    #[cfg(target_os = "wasi")]
    pub fn is_parsed(&self) -> bool {
        self.parsed.get().is_some()
    }

    pub fn get(&self, servers: &ServerCatalog) -> &T {
        self.parsed.get_or_init(|| {
            T::from_source(self.source.clone(), servers).expect("a built-in file is sound")
        })
    }
}

impl LazyFile<Exercise> {
    /// The id of the exercise's lesson. The first screen needs it in order to count the exercises.
    pub fn lesson(&self) -> &str {
        if let Some(exercise) = self.parsed.get() {
            return exercise.spec.lesson.get_ref();
        }
        let value = self.source.text.lines().find_map(|line| line.strip_prefix("lesson = "));
        value.unwrap_or_default().trim_matches('"')
    }

    /// Whether its lesson can be finished without it. The first screen needs this too.
    pub fn is_optional(&self) -> bool {
        match self.parsed.get() {
            Some(exercise) => exercise.spec.optional,
            None => self.source.text.lines().any(|line| line == "optional = true"),
        }
    }
}

impl FromSource for Exercise {
    fn from_source(source: Source, servers: &ServerCatalog) -> Result<Self> {
        let mut exercise = Self::parse(source)?;
        exercise.use_servers(servers);
        Ok(exercise)
    }
}

impl FromSource for Scenario {
    fn from_source(source: Source, servers: &ServerCatalog) -> Result<Self> {
        let mut scenario = Self::parse(source)?;
        scenario.catalog = servers.clone();
        Ok(scenario)
    }
}

#[cfg(test)]
mod tests {
    use crate::course::Course;
    use crate::course::progress::Progress;

    #[test]
    fn the_first_screen_parses_no_exercise_or_scenario_and_knows_each_lesson() {
        let course = Course::load(None).unwrap();
        let progress = Progress::default();
        assert_eq!((progress.percent(&course), progress.next_lesson(&course)), (0, Some(0)));
        assert!(progress.review(&course).is_empty());
        assert!(course.scenario_files.iter().all(|file| file.parsed.get().is_none()));
        for file in &course.exercise_files {
            assert!(file.parsed.get().is_none());
            let lesson = file.lesson().to_owned();
            let is_optional = file.is_optional();
            assert_eq!(is_optional, file.get(&course.servers).spec.optional, "{}", file.id);
            assert_eq!(&lesson, file.get(&course.servers).spec.lesson.get_ref(), "{}", file.id);
        }
    }
}
