//! The traces that a course folder holds, as `recordings/ID.jsonl`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::trace_file::TraceFile;
use crate::base::input;
use crate::base::source::expected;
use crate::base::system::IS_WEB_PAGE;
use crate::mcp::trace::Trace;

const FOLDER: &str = "recordings";
const EXTENSION: &str = "jsonl";

/// The recordings of a course. A trace can be large, so none is read until it is asked for.
#[derive(Clone, Default)]
pub struct Recordings {
    course: PathBuf,
}

impl Recordings {
    pub(super) fn of(course: &Path) -> Self {
        Self { course: course.to_owned() }
    }

    /// An id is looked up among the files that are there, and never made into a path.
    pub fn open(&self, id: &str) -> Result<Trace> {
        let files = self.files();
        let Some(path) = files.get(&id.to_lowercase()) else {
            let advice = expected(id, files.keys().map(String::as_str));
            bail!("there is no recording `{id}` in the course's `{FOLDER}` folder; {advice}");
        };
        let name = input::name(path);
        let is_inside = self.holds(path).with_context(|| format!("cannot read {name}"))?;
        ensure!(
            is_inside,
            "{name} is not a file inside the course folder; copy the recording there"
        );
        TraceFile::open(path)?.read_trace()
    }

    /// Whether `path` is a file in the course's folder, wherever its links lead.
    fn holds(&self, path: &Path) -> io::Result<bool> {
        // A web page has no links, and no way to ask about them.
        if IS_WEB_PAGE {
            return Ok(path.is_file());
        }
        let real_path = path.canonicalize()?;
        Ok(real_path.starts_with(self.course.canonicalize()?) && real_path.is_file())
    }

    /// The path of each recording, by its id in lower case.
    fn files(&self) -> BTreeMap<String, PathBuf> {
        let mut files = BTreeMap::new();
        for folder in children(&self.course) {
            if !folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FOLDER)) {
                continue;
            }
            for path in children(&folder) {
                if path.extension().is_some_and(|found| found.eq_ignore_ascii_case(EXTENSION)) {
                    let id = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
                    files.insert(id, path);
                }
            }
        }
        files
    }
}

/// The entries of a folder, or none if it does not exist. The built-in course has an empty path, so
/// it has none.
pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
