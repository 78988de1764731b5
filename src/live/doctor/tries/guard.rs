//! Keeps a try from installing, downloading or building anything.
//!
//! A launcher that can be told not to is told so. A command with any other launcher is not tried.

use super::change::Variant;
use super::words::option_and_value;
use crate::base::system::process::CommandLine;
use crate::live::Target;
use crate::live::doctor::layout::{own_file, script_text};
use crate::mcp::trace::program_stem;

/// What every try has in its environment. Its children inherit these too.
const NO_INSTALL: [(&str, &str); 11] = [
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("PIP_NO_INDEX", "1"),
    ("UV_OFFLINE", "1"),
    ("UV_NO_SYNC", "1"),
    ("UV_PYTHON_DOWNLOADS", "never"),
    ("npm_config_offline", "true"),
    ("npm_config_dry_run", "true"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("GOPROXY", "off"),
    ("GOTOOLCHAIN", "local"),
    ("MISE_NOT_FOUND_AUTO_INSTALL", "false"),
];
/// Words of a command that may install or build, whatever its environment says.
const MAY_INSTALL: [&str; 35] = [
    "install",
    "sync",
    "dlx",
    "pip",
    "pip3",
    "pipx",
    "poetry",
    "pdm",
    "hatch",
    "pixi",
    "pipenv",
    "pnpx",
    "bunx",
    "deno",
    "tsc",
    "cargo",
    "make",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "jbang",
    "dnx",
    "nix",
    "docker",
    "podman",
    "ssh",
    "wsl",
    "venv",
    "virtualenv",
    "add",
    "clone",
    "pull",
    "curl",
    "wget",
];

/// `variant` as it may be tried, or `None` if it may not.
pub fn without_installing(variant: &Variant) -> Option<Variant> {
    let Target::Command(command) = &variant.target else { return Some(variant.clone()) };
    let names = names_in(command);
    let has = |name: &str| names.iter().any(|word| word == name);
    let builds_to_run = has("dotnet") && has("run") && !has("--no-build");
    let builds = has("build") && ["run", "go", "dotnet", "yarn", "pnpm"].into_iter().any(has);
    let makes_environment = has("uv") && has("run") && lacks_environment(command);
    if MAY_INSTALL.into_iter().any(has) || builds_to_run || builds || makes_environment {
        return None;
    }
    let mut command = command.clone();
    if program_stem(command.program()) == "bun" && !has("x") {
        command.words.insert(1, "--no-install".to_owned());
    } else if has("bun") {
        return None;
    }
    command.env.extend(NO_INSTALL.map(|(name, value)| (name.to_owned(), value.to_owned())));
    Some(Variant { target: Target::Command(command), ..variant.clone() })
}

/// Whether a try may have failed only because its launcher could not download.
pub fn may_have_caused(variant: &Variant, output: &str) -> bool {
    let Target::Command(command) = &variant.target else { return false };
    let output = output.to_lowercase();
    let is_offline = [
        "enotcached",
        "offline",
        "network was disabled",
        "network connectivity is disabled",
        "goproxy=off",
    ];
    // If npx may not install a package, it goes on to look for the package's program.
    let is_not_installed = names_in(command).iter().any(|name| name == "npx")
        && (output.contains("not found")
            || output.contains("not recognized")
            || output.contains("enoent"));
    is_not_installed || is_offline.iter().any(|words| output.contains(words))
}

/// The words of the command, of a shell script that it runs and of its npm scripts, each without
/// its folder.
fn names_in(command: &CommandLine) -> Vec<String> {
    let folder = command.start_folder();
    let mut lines = command.words.clone();
    let mut files = Vec::from_iter(own_file(command, &folder).map(|(_, file)| file));
    files.extend(command.find_program());
    for file in files {
        let text = script_text(&file);
        let first_line = text.lines().next().unwrap_or_default();
        let ending = file.extension().unwrap_or_default();
        let is_shell_script = first_line.starts_with("#!")
            && first_line.split_whitespace().any(|word| word.ends_with("sh"))
            || ["sh", "bat", "cmd", "ps1"].iter().any(|known| ending.eq_ignore_ascii_case(known));
        if is_shell_script {
            let is_inert = |line: &&str| {
                ["#", "echo", "printf", "rem "].iter().any(|start| line.starts_with(start))
            };
            lines.extend(
                text.lines().map(str::trim).filter(|line| !is_inert(line)).map(str::to_owned),
            );
        }
    }
    if ["npm", "pnpm", "yarn", "bun"].contains(&program_stem(command.program()).as_str()) {
        let package: serde_json::Value =
            serde_json::from_str(&script_text(&folder.join("package.json"))).unwrap_or_default();
        for word in &command.words {
            for name in [word.clone(), format!("pre{word}")] {
                lines.extend(package["scripts"][name].as_str().map(str::to_owned));
            }
        }
    }
    let words =
        lines.iter().flat_map(|line| line.split([' ', '\t', '\n', ';', '&', '|', '(', '"', '\'']));
    words.map(program_stem).collect()
}

/// Whether `uv run` would find a project with no virtual environment, and so make one.
fn lacks_environment(command: &CommandLine) -> bool {
    let mut folders = vec![command.start_folder()];
    for word in &command.words {
        let path = folders[0].join(option_and_value(word).1);
        if path.exists() {
            folders.push(path);
        }
    }
    folders.iter().any(|folder| {
        let project = folder.ancestors().find(|folder| folder.join("pyproject.toml").is_file());
        project.is_some_and(|project| !project.join(".venv").is_dir())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::protocol::Revision;

    fn guarded(words: &[&str]) -> Option<CommandLine> {
        let words: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
        let timeout = std::time::Duration::ZERO;
        let variant =
            Variant { target: Target::command(&words), revision: Revision::NEWEST, timeout };
        without_installing(&variant)?.target.process().cloned()
    }

    #[test]
    fn a_command_that_may_install_or_build_is_not_tried() {
        for words in [
            &["docker", "run", "-i", "acme/notes"][..],
            &[r"C:\Program Files\dotnet\dotnet.exe", "run"],
            &["sh", "-c", "npm install&&node a.js"],
            &["sh", "-c", "python3 -m venv .venv; .venv/bin/python a.py"],
            &["sh", "-c", "go build && ./notes"],
            &["pnpm", "dlx", "notes"],
            &["./gradlew", "run"],
        ] {
            assert_eq!(guarded(words), None, "{words:?}");
        }
        assert_eq!(guarded(&["bun", "a.ts"]).unwrap().words, ["bun", "--no-install", "a.ts"]);
        assert_eq!(guarded(&["dotnet", "notes.dll"]).unwrap().env["UV_OFFLINE"], "1");
    }
}
