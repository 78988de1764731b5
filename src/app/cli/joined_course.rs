//! The course that a student has named once, which every later command then uses.
//!
//! It is kept in the data folder, as `{"version": 1, "course": FOLDER}`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::input::{self, MIB};
use crate::base::output::{FileKind, OutputFile};

const FILE: &str = "course.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct JoinedCourse {
    version: u64,
    course: Option<PathBuf>,
}

/// The folder that was named last, if one was.
pub fn read(data_folder: &Path) -> Result<Option<PathBuf>> {
    let path = data_folder.join(FILE);
    if !path.exists() {
        return Ok(None);
    }
    let joined: JoinedCourse = serde_json::from_str(&input::read_text(&path, MIB)?)
        .with_context(|| format!("{} is damaged; delete it", path.display()))?;
    ensure!(joined.version <= VERSION, "{} needs a newer mcplings", path.display());
    Ok(joined.course)
}

/// Remembers `course`, or with `None` forgets. Says whether that is a change.
pub fn write(data_folder: &Path, course: Option<&Path>) -> Result<bool> {
    let course = course.map(std::path::absolute).transpose()?;
    if read(data_folder)? == course {
        return Ok(false);
    }
    std::fs::create_dir_all(data_folder)?;
    let json = serde_json::to_vec(&JoinedCourse { version: VERSION, course })?;
    OutputFile::new(&data_folder.join(FILE), FileKind::Stored).write(&json)?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_file_of_version_1_names_its_course() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/class-v1");
        assert_eq!(read(&folder).unwrap(), Some(PathBuf::from("/courses/tea")));
    }
}
