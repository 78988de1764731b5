//! The HTML of one frame, and what its controls do.

use super::markup::Markup;
use crate::app::tui::app::ScreenId;
use crate::app::tui::keys::{Action, ActionHint};
use crate::view::passage::Container;
use crate::view::styled::Line;

#[derive(Default)]
pub struct Writer {
    pub html: Markup,
    pub targets: Vec<Target>,
    pub contents: Contents,
    pub is_slide: bool,
    /// The actions that work on the screen.
    pub hints: Vec<ActionHint>,
    /// The screen that is being written, if it is one that stands beside the top one.
    pub beside: Option<ScreenId>,
    /// The quotes and list items that have been started and not ended.
    pub containers: Vec<Container>,
}

/// What a control does.
#[derive(Clone)]
pub struct Target {
    pub actions: Vec<Action>,
    /// It belongs to this screen, which stands beside the top one, so those above it are left first.
    pub beside: Option<ScreenId>,
    /// It is a field that holds a secret.
    pub is_secret: bool,
}

/// What has been written of a screen, as far as the rest of the frame and the keys depend on it.
#[derive(Default)]
pub struct Contents {
    pub title: String,
    /// Names the page or step that the screen is at, if it has several.
    pub place: String,
    /// How many options a digit can give as the answer.
    pub options: usize,
    /// There are options, and none has been picked.
    pub awaits_pick: bool,
    /// The actions that a click on one of the parts stands in for.
    pub covered: Vec<Action>,
    /// Another part says all that the caption would say.
    pub hides_caption: bool,
    /// The item that the caption is about. A menu does not show its pointer, so the caption names it.
    pub caption_subject: Line,
    pub has_subheading: bool,
    /// The list below tabs that jump to its groups shows only the current group.
    pub has_bookmarks: bool,
}

impl Contents {
    pub fn needs_button(&self, action: Action) -> bool {
        use Action::{Down, PageDown, PageUp, Up};
        ![Up, Down, PageUp, PageDown].contains(&action) && !self.covered.contains(&action)
    }
}

impl Writer {
    pub fn new(is_slide: bool) -> Self {
        Self { is_slide, ..Self::default() }
    }

    /// Returns the number by which the page names a control with these actions.
    pub fn target(&mut self, actions: &[Action]) -> usize {
        self.targets.push(Target {
            actions: actions.to_vec(),
            beside: self.beside,
            is_secret: false,
        });
        self.targets.len() - 1
    }

    /// Starts a button.
    pub fn button(&mut self, class: &str, actions: &[Action]) -> &mut Markup {
        let target = self.target(actions);
        self.html.open("button", class).attribute("type", "button").attribute("data-act", target)
    }

    /// The tag of a heading below the screen's own. No level is skipped.
    pub fn heading_tag(&mut self, level: usize) -> &'static str {
        if self.beside.is_some() || level > 2 && self.contents.has_subheading {
            return "h3";
        }
        self.contents.has_subheading = true;
        "h2"
    }
}
