//! A TOML file that someone wrote, and errors that point into it.

mod forms;

use crate::base::system::own_command;
use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow, ensure};
use include_dir::Dir;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    /// The text of a built-in file is borrowed, so that it is not copied.
    pub text: Cow<'static, str>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u64>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: crate::base::input::with_line_feeds(text).into() }
    }

    /// The files with this extension in a folder that is built into the program.
    pub fn bundled(
        name: &'static str,
        folder: &'static Dir<'_>,
        extension: &'static str,
    ) -> impl Iterator<Item = Self> {
        let files = folder
            .files()
            .filter(move |file| file.path().extension().is_some_and(|found| found == extension));
        files.map(move |file| {
            let name = format!("{name}/{}", file.path().display());
            let text = file.contents_utf8().unwrap_or_default();
            // git may have checked it out with Windows' line ends.
            if text.contains('\r') {
                Self::new(&name, text)
            } else {
                Self { name, text: text.into() }
            }
        })
    }

    /// The file's name without its extension.
    pub fn id(&self) -> String {
        Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let message = forms::in_plain_words(&with_suggestion(error.message()));
            let report = self.error(span.clone(), &message);
            match forms::example(&self.text, &span, error.message()) {
                Some(example) => {
                    anyhow!(
                        "{report}\nhelp: write it like this\n{}",
                        textwrap::indent(example, "    ")
                    )
                }
                None => report,
            }
        })
    }

    /// The version is read first, so that a newer file is refused as such and not for its new keys.
    pub fn parse_versioned<T: DeserializeOwned>(&self, newest: u64) -> Result<T> {
        let version = self.parse::<Versioned>()?.version.unwrap_or(1);
        ensure!(
            version <= newest,
            "{} has version {version}; it needs a newer mcplings, as this one reads {newest}",
            self.name
        );
        self.parse()
    }

    /// An error with file, line and column, and the line itself.
    pub fn error(&self, span: Range<usize>, message: &str) -> Error {
        let start = self.text.floor_char_boundary(span.start);
        let line_end = self.text[start..].find('\n').map_or(self.text.len(), |at| start + at);
        let span = start..self.text.floor_char_boundary(span.end.clamp(start, line_end));
        let snippet = Snippet::source(&*self.text)
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(span));
        let report =
            Renderer::plain().render(&[Level::ERROR.primary_title(message).element(snippet)]);
        anyhow!("{}", report.trim_start_matches("error: "))
    }
}

/// serde's message for an unknown key or value quotes it and then every known one, as in
/// ``unknown field `titel`, expected `title` or `step` ``. If one is a typo away, names only that.
fn with_suggestion(message: &str) -> String {
    if !message.starts_with("unknown ") {
        return message.to_owned();
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let wrong = quoted.next().unwrap_or_default().to_lowercase();
    let Some(meant) = quoted.find(|known| strsim::damerau_levenshtein(&wrong, known) <= 1) else {
        return message.to_owned();
    };
    let complaint = message.split(", expected").next().unwrap_or(message);
    format!("{complaint}; did you mean `{meant}`?")
}

/// The known name that `wrong` was probably meant to be, if one is close enough.
pub fn near_miss<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong: String = wrong.to_lowercase().chars().take(100).collect();
    let best =
        known.into_iter().max_by(|a, b| similarity(&wrong, a).total_cmp(&similarity(&wrong, b)))?;
    if similarity(&wrong, best) > 0.8 { Some(best) } else { None }
}

/// From 0 for nothing in common to 1 for the same text, plus a bonus if `wrong` is part of `name`.
fn similarity(wrong: &str, name: &str) -> f64 {
    let bonus = if name.contains(wrong) { 0.5 } else { 0.0 };
    strsim::jaro_winkler(wrong, name) + bonus
}

/// Advice for a wrong name: the near miss if there is one, or else the known names if they are few.
pub fn expected<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(meant) = near_miss(wrong, known.iter().copied()) {
        return format!("did you mean `{meant}`?");
    }
    match known.len() {
        0 => "there is none to choose from".to_owned(),
        1..=8 => format!("expected one of {}", known.join(", ")),
        _ if super::system::IS_WEB_PAGE => "the first screen shows what there is".to_owned(),
        _ => own_command::in_prose("`mcplings list` shows what there is"),
    }
}
