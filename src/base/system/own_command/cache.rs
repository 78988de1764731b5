//! The caches from which launchers such as `uvx` and `npx` run a program, and the way out of them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::system::data_folder;

/// Whether the path is in a folder that its launcher may delete.
pub fn holds(path: &Path) -> bool {
    // These are the folders of `pnpm dlx`, `bunx` and `pipx run`.
    let is_of_another = has_folder(path, |name| name == "dlx" || name.starts_with("bunx-"))
        || path.ancestors().any(|it| it.ends_with(".cache/pipx") || it.ends_with("Caches/pipx"));
    is_of_uvx(path) || is_of_npx(path) || is_of_another
}

/// The user may move uv's cache, but the folders inside it keep names such as `archive-v0`.
pub fn is_of_uvx(path: &Path) -> bool {
    has_folder(path, |name| {
        name.split_once("-v").is_some_and(|(kind, version)| {
            matches!(kind, "archive" | "builds" | "environments") && version.parse::<u8>().is_ok()
        })
    })
}

pub fn is_of_npx(path: &Path) -> bool {
    has_folder(path, |name| name == "_npx")
}

fn has_folder(path: &Path, is_wanted: impl Fn(&str) -> bool) -> bool {
    path.iter().any(|name| name.to_str().is_some_and(&is_wanted))
}

/// A program in a cache is often a link, as uv's Python is. The file that it leads to lasts longer.
pub fn outside_cache(program: PathBuf) -> PathBuf {
    if holds(&program) { program.canonicalize().unwrap_or(program) } else { program }
}

/// Copies the program into the data folder, unless the copy there is the same, and gives its path.
pub fn keep_copy(program: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(data_folder()?)?.join("bin");
    let copy = folder.join(program.file_name().unwrap_or_default());
    match update(&copy, program, &folder) {
        // Windows cannot replace a copy that a host is running, and that copy still works.
        Err(error) if !copy.is_file() => Err(error),
        _ => Ok(copy),
    }
}

fn update(copy: &Path, program: &Path, folder: &Path) -> Result<()> {
    let original = program.metadata()?;
    let modified = original.modified()?;
    if let Ok(kept) = copy.metadata()
        && kept.len() == original.len()
        && kept.modified()? == modified
    {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    // The copy gets its name only when it is whole and closed, since a host may start it at any time.
    let unfinished = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(program, &unfinished)?;
    File::options().write(true).open(&unfinished)?.set_modified(modified)?;
    Ok(unfinished.persist(copy)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_told_from_a_lasting_install() {
        for (path, is_cache) in [
            ("/home/a/.cache/uv/archive-v0/90Fy8SkN/bin/mcplings", true),
            ("/tmp/.tmpQ1/environments-v2/1f/9c/bin", true),
            ("/home/a/.npm/_npx/b1bf/node_modules/mcplings-linux-x64/mcplings", true),
            ("/home/a/.cache/pnpm/dlx/7c/node_modules/.bin", true),
            ("/home/a/.cache/pipx/4be1/bin/mcplings", true),
            ("/home/a/.local/share/uv/tools/mcplings/bin/mcplings", false),
            ("/home/a/.local/share/pipx/venvs/mcplings/bin/mcplings", false),
            ("/usr/lib/node_modules/mcplings-linux-x64/mcplings", false),
            ("/home/a/archive-videos/target/release/mcplings", false),
        ] {
            assert_eq!(holds(Path::new(path)), is_cache, "{path}");
        }
    }

    #[test]
    fn a_newer_program_replaces_the_copy() {
        let folder = tempfile::tempdir().unwrap();
        let (program, copy) = (folder.path().join("program"), folder.path().join("copy"));
        for content in ["old", "newer"] {
            fs::write(&program, content).unwrap();
            update(&copy, &program, folder.path()).unwrap();
            assert_eq!(fs::read_to_string(&copy).unwrap(), content);
        }
    }
}
