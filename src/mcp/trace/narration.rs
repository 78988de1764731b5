//! What a scenario's author says about one step.

use serde::{Deserialize, Serialize};

use crate::base::shared_text::SharedText;

/// In a scenario or a trace file, a sentence that begins with one of these is a hint. A hint tells the
/// reader to press a key or to scroll, which makes sense only in the viewer.
const HINT_OPENINGS: [&str; 2] = ["Press `", "Scroll down"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Narration(SharedText);

impl Narration {
    pub fn with_hints(&self) -> &str {
        &self.0
    }

    pub fn without_hints(&self) -> String {
        let mut text = String::new();
        for sentence in self.0.split_inclusive(". ") {
            if !HINT_OPENINGS.iter().any(|opening| sentence.starts_with(opening)) {
                text += sentence;
            }
        }
        text.trim_end().to_owned()
    }
}

impl From<String> for Narration {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_documented_openings_make_a_hint() {
        let narration = Narration::from("Press on. Press `d` now. Done. Scroll down.".to_owned());
        assert_eq!(narration.without_hints(), "Press on. Done.");
    }
}
