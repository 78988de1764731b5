//! One place in a program's source code.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::input::{self, MIB};
use crate::mcp::trace::Masker;

/// A server chooses the paths that it prints, so only a file of source code is ever opened.
const SOURCE_EXTENSIONS: [&str; 14] =
    ["py", "js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "go", "java", "kt", "cs", "fs"];
const MAX_SOURCE_BYTES: usize = MIB;
/// This many lines are masked together, because a secret may begin on an earlier line.
const MASKED_LINES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub file: String,
    /// The number of the line. The first is 1.
    pub number: usize,
    /// The line itself, if it is known.
    pub code: Option<String>,
    pub origin: Origin,
}

/// Whose code a frame is in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Own,
    Package,
    /// The language's standard library, or code that a tool has generated.
    Runtime,
}

impl Frame {
    pub(super) fn new(file: &str, number: usize, origin: Origin) -> Self {
        Self { file: file.to_owned(), number, code: None, origin }
    }

    pub fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub(super) fn masked_line_in_file(&self, masker: &Masker) -> Option<String> {
        let path = self.path_on_disk()?.canonicalize().ok()?;
        if !SOURCE_EXTENSIONS.contains(&path.extension()?.to_str()?) {
            return None;
        }
        let text = input::read_text(&path, MAX_SOURCE_BYTES).ok()?;
        let lines: Vec<&str> = text.lines().collect();
        let nearby = lines.get(self.number.saturating_sub(MASKED_LINES)..self.number)?;
        let masked = masker.text(&nearby.join("\n"));
        let line = masked.rsplit('\n').next()?.trim();
        if line.is_empty() { None } else { Some(line.to_owned()) }
    }

    /// Java names a file only by its package, so its usual places in the working folder are tried.
    fn path_on_disk(&self) -> Option<PathBuf> {
        let file = Path::new(&self.file);
        let mut paths = Vec::new();
        if file.is_absolute() {
            paths.push(file.to_owned());
        } else if self.file.ends_with(".java") {
            paths.extend([Path::new("src/main/java").join(file), file.to_owned()]);
            paths.push(self.file_name().into());
        }
        paths.into_iter().find(|path| path.is_file())
    }
}

/// Splits `file:12` into the file and the number.
pub(super) fn split_number(place: &str) -> Option<(&str, usize)> {
    let (file, number) = place.rsplit_once(':')?;
    Some((file, number.parse().ok()?))
}
