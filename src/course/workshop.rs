//! The workshop: the learner writes a real server or host, or repairs one, and we are the other side.
//!
//! A [`WorkshopProject`] is the learner's folder. It starts from a [`Track`] or a [`Repair`], whose
//! files are built in from `workshop/`. [`check`] runs the server through one [`WorkshopStage`] of
//! a [`Series`], and [`view`] puts the result into words.

pub mod check;
mod copies;
mod files;
mod host_config;
mod names;
mod ownership;
mod page;
mod project;
mod repair;
mod runtime;
mod stage;
mod track;
pub mod view;
mod watch;

use include_dir::{Dir, include_dir};

pub use host_config::NOTES_DIR;
pub use ownership::Ownership;
pub use page::PageProject;
pub use project::{MANIFEST, ProjectKind, WorkshopProject};
pub use repair::Repair;
pub use stage::{HostStage, NotesStage, OwnStage, Series, WorkshopStage};
pub use track::Track;
pub use watch::{FolderWatch, Save};

static CONTENT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/workshop");

/// The text of a built-in file, or "" if there is none.
fn content(path: &str) -> &'static str {
    CONTENT.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_default()
}

/// A file to write into a new project.
#[derive(PartialEq)]
pub struct ProjectFile {
    /// The path is relative to the project's folder.
    pub name: String,
    pub text: String,
}

/// Every built-in file below `folder`, named from there.
fn files_below(folder: &str) -> Vec<ProjectFile> {
    let mut files = Vec::new();
    let mut folders = Vec::from_iter(CONTENT.get_dir(folder));
    while let Some(inner) = folders.pop() {
        folders.extend(inner.dirs());
        for file in inner.files() {
            let name = file.path().strip_prefix(folder).unwrap_or(file.path());
            let text =
                crate::base::input::with_line_feeds(file.contents_utf8().unwrap_or_default());
            files.push(ProjectFile { name: name.to_string_lossy().into_owned(), text });
        }
    }
    files
}

/// The targets of every link by which a lesson can lead here, such as `workshop:hello`.
pub fn links() -> Vec<String> {
    let mut links = Vec::new();
    for stage in WorkshopStage::all() {
        links.push(format!("workshop:{}", stage.id()));
    }
    for repair in Repair::all() {
        links.push(format!("repair:{}", repair.id));
    }
    links
}

/// The ids under which the stages and the repairs are saved.
pub fn progress_ids() -> Vec<String> {
    let mut ids: Vec<String> =
        WorkshopStage::all().iter().map(|stage| stage.id().to_owned()).collect();
    ids.extend(Repair::all().iter().map(Repair::progress_id));
    ids
}
