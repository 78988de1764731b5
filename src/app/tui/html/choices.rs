//! Lists, tabs and buttons.

use super::writer::Writer;
use crate::app::tui::keys::Action;
use crate::app::tui::part::{Button, Item, ItemStyle, Link, List, ListKind, Mark, Tab};
use crate::view::styled::{Line, Tone};

impl Writer {
    pub fn tabs(&mut self, tabs: &[Tab]) {
        let is_minor = tabs.iter().any(|tab| tab.is_minor);
        let is_sequence = is_minor || tabs.iter().all(|tab| tab.action.is_none());
        if !is_sequence {
            self.contents.covered.extend([Action::TabLeft, Action::TabRight]);
        }
        self.html.open("ol", if is_sequence { "stages" } else { "tabs" });
        for tab in tabs {
            if tab.is_current && is_sequence && !is_minor {
                self.contents.place.clone_from(&tab.name);
            }
            self.html.open("li", "");
            match tab.action {
                Some(action) => self.button("", &[action]),
                None => self.html.open("span", ""),
            };
            self.html
                .attribute_if(tab.is_current, "aria-current", true)
                .text(&tab.name)
                .close()
                .close();
        }
        self.html.close();
    }

    pub fn list(&mut self, list: &List) {
        self.note_list(list);
        let current_group = list.selected.and_then(|at| list.items.get(at)).map(|item| &item.group);
        let mut first = 0;
        for group in list.items.chunk_by(|a, b| a.group == b.group) {
            let name = &group[0].group;
            if !self.contents.has_bookmarks || current_group.is_none_or(|current| current == name) {
                if !name.is_empty() && !self.contents.has_bookmarks {
                    let tag = self.heading_tag(2);
                    self.html.open(tag, "group").text(name).close();
                }
                self.html.open("ul", &format!("choices {}", list_class(list, &group[0])));
                for position in first..first + group.len() {
                    self.choice(list, position);
                }
                self.html.close();
            }
            first += group.len();
        }
        self.contents.has_bookmarks = false;
    }

    fn note_list(&mut self, list: &List) {
        let contents = &mut self.contents;
        contents.hides_caption |= list.items.iter().any(|item| !item.about.is_empty());
        match list.kind {
            ListKind::Menu => {
                contents.covered.push(Action::Choose);
                let selected = list.selected.and_then(|at| list.items.get(at));
                contents.caption_subject =
                    selected.map(|item| item.text.clone()).unwrap_or_default();
            }
            ListKind::CheckBoxes => contents.covered.push(Action::Mark),
            ListKind::Options => {
                contents.options = list.items.len();
                contents.awaits_pick = list.selected.is_some() && list.is_untouched;
            }
            ListKind::Browser | ListKind::Selection | ListKind::Closed => {}
        }
    }

    fn choice(&mut self, list: &List, position: usize) {
        let item = &list.items[position];
        let class = match item.mark {
            Mark::Right => "choice right",
            Mark::Wrong => "choice wrong",
            Mark::Done | Mark::FirstTry => "choice done",
            _ => "choice",
        };
        self.html.open("li", "");
        match list.kind {
            ListKind::Closed => {
                self.html.open("div", class);
            }
            // All of a line of data is shown, so there is no use in selecting it.
            ListKind::Selection if item.style == ItemStyle::Data => {
                self.html.open("div", class);
            }
            ListKind::CheckBoxes => {
                self.html.open("label", class);
                self.input(
                    "checkbox",
                    "item",
                    item.mark == Mark::CheckBox(true),
                    &list.actions(position),
                );
            }
            ListKind::Options | ListKind::Browser | ListKind::Selection
                if list.selected.is_some() =>
            {
                let is_checked = list.selected == Some(position) && !list.is_untouched;
                self.html.open("label", class);
                self.input("radio", "item", is_checked, &[Action::Select(position)]);
            }
            _ => {
                self.button(class, &list.actions(position));
                if list.kind == ListKind::Options {
                    self.html.open("kbd", "").text(position + 1).close();
                }
            }
        }
        if list.kind != ListKind::CheckBoxes {
            self.mark(item.mark);
        }
        self.item(item);
        self.html.close().close();
    }

    fn item(&mut self, item: &Item) {
        self.html.open("span", "words").open("span", "name");
        if item.lead.width() > 0 {
            // The leads of a list are padded to one width, so that its texts are in line.
            let width = format!("--width:{}ch", item.lead.width());
            self.html
                .open("span", "lead")
                .attribute("style", width)
                .spans(&item.lead)
                .close()
                .text(' ');
        }
        self.html.open("span", "text");
        if item.style == ItemStyle::Data {
            self.html.spans(&item.text);
        } else {
            self.html.prose(&item.text);
        }
        self.html.close().close();
        for line in &item.details {
            self.html.element("span", "about", line);
        }
        self.html.element(
            "span",
            "about",
            &Line::prose(&item.about.replace('\n', " "), Tone::Plain),
        );
        self.html.close().element("span", "remark", &item.remark);
    }

    fn mark(&mut self, mark: Mark) {
        let (sign, name) = match mark {
            Mark::None => return,
            Mark::NotBegun => ("○", "Not begun"),
            Mark::Begun => ("◐", "Begun"),
            Mark::Done => ("✔", "Done"),
            Mark::FirstTry => ("★", "Done at the first try"),
            Mark::ToReview => ("↻", "To review"),
            Mark::Right => ("✔", "Right"),
            Mark::Wrong => ("✘", "Wrong"),
            Mark::CheckBox(true) | Mark::Radio(true) => ("●", "Marked"),
            Mark::CheckBox(false) | Mark::Radio(false) => ("○", "Not marked"),
        };
        self.sign(sign, name);
    }

    fn input(&mut self, kind: &str, group: &str, is_checked: bool, actions: &[Action]) {
        let target = self.target(actions);
        self.html.void("input", "").attribute("type", kind).attribute("name", group);
        self.html.attribute("data-act", target).attribute_if(is_checked, "checked", "");
    }

    pub fn buttons(&mut self, buttons: &[Button]) {
        use Action::{Choose, Cycle, Mark as Toggle, Submit, TabLeft, TabRight};
        self.contents.covered.extend([Choose, Cycle, Toggle, Submit, TabLeft, TabRight]);
        let group = format!("group-{}", self.targets.len());
        self.html.open("div", "buttons");
        for button in buttons {
            if let Mark::CheckBox(is_checked) | Mark::Radio(is_checked) = button.mark {
                let kind = if matches!(button.mark, Mark::Radio(_)) { "radio" } else { "checkbox" };
                self.html.open("label", "choice");
                self.input(kind, &group, is_checked, &[button.action]);
            } else {
                self.button(if button.is_selected { "primary" } else { "" }, &[button.action]);
            }
            self.html.text(&button.label).close();
        }
        self.html.close();
    }

    pub fn link(&mut self, link: &Link) {
        self.contents.covered.extend([Action::Choose, Action::Cycle]);
        self.button(if link.is_passed { "link done" } else { "link" }, &[link.action]);
        if link.is_passed {
            self.sign("✔", "Passed");
        } else {
            self.html.open("span", "sign").attribute("aria-hidden", true).text("→").close();
        }
        self.html.element("span", "name", &Line::plain(&link.label)).text(' ');
        self.html.element("span", "remark", &Line::plain(&link.remark)).close();
    }
}

fn list_class(list: &List, first: &Item) -> &'static str {
    match list.kind {
        _ if first.style == ItemStyle::Data => "lines",
        ListKind::Options | ListKind::CheckBoxes | ListKind::Closed => "options",
        ListKind::Menu | ListKind::Browser | ListKind::Selection => "menu",
    }
}
