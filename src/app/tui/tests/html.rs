//! The screens as HTML, driven by clicks alone.

use tempfile::TempDir;

use super::super::app::App;
use super::super::html::{Page, View};
use super::super::input::{Key, KeyPress};
use super::super::screen::Context;
use super::super::text::TextScreen;
use super::super::{Home, Tab};
use crate::course::Course;
use crate::course::progress::Store;
use crate::setup::find::Found;
use crate::view::look::Look;

pub struct Visitor {
    pub page: Page,
    view: View,
    /// What the page would keep for a reload.
    pub journal: String,
    _folder: TempDir,
}

impl Visitor {
    pub fn at(link: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().to_owned());
        let course = Course::load(None).unwrap();
        let context = Context::new(
            course,
            store,
            Look::default(),
            Found::default(),
            folder.path().to_owned(),
        );
        let page = Page::new(App::new(Box::new(Home::new(Tab::Route)), context));
        let mut visitor =
            Self { page, view: View::default(), journal: String::new(), _folder: folder };
        visitor.page.app.open_link(link);
        visitor.draw();
        visitor
    }

    fn reading(markdown: &str) -> Self {
        let mut visitor = Self::at("");
        visitor.page.app.follow(Ok(TextScreen::open_markdown("<Title>", markdown)));
        visitor.draw();
        visitor
    }

    pub fn reloaded(&self) -> Self {
        let mut visitor = Self::at("");
        visitor.page.restore(&self.journal);
        visitor.page.open_trail(&self.page.app.trail());
        visitor.draw();
        visitor
    }

    /// Every frame has one main heading, and ends each element that it starts.
    pub fn draw(&mut self) {
        self.view = self.page.draw();
        if let Some(journal) = self.view.journal.take() {
            self.journal = journal;
        }
        let html = &self.view.html;
        assert_eq!(html.matches("<h1").count(), 1, "{html}");
        let voids = html.matches("<input").count() + html.matches("<hr").count();
        assert_eq!(html.matches('<').count() - voids, 2 * html.matches("</").count(), "{html}");
    }

    /// The number in the last such attribute before these words.
    pub fn number(&self, attribute: &str, words: &str) -> usize {
        let html = &self.view.html;
        let (before, _) = html.split_once(words).unwrap_or_else(|| panic!("no {words} in {html}"));
        let (_, rest) = before.rsplit_once(&format!("{attribute}=\"")).unwrap();
        rest.split('"').next().unwrap().parse().unwrap()
    }

    pub fn click(&mut self, words: &str) -> &mut Self {
        self.page.click(self.number("data-act", words));
        self.draw();
        self
    }

    /// Types into the last field.
    pub fn type_in(&mut self, text: &str) -> &mut Self {
        self.page.edit(self.number("data-field", r#"class="dock""#), text.to_owned());
        self.draw();
        self
    }

    pub fn sees(&self, text: &str) -> bool {
        self.view.html.contains(text)
    }
}

#[test]
fn markdown_keeps_its_structure() {
    let visitor = Visitor::reading(
        "## Two\n\n### Three\n\n3. a\n   - b\n   - c\n4. d\n\n> e\n\nSee [the *page*](https://example.com/?a&b).",
    );
    for wanted in [
        "<h2>Two</h2><h3>Three</h3>",
        r#"<ol start="3"><li><p>a</p><ul><li><p>b</p></li><li><p>c</p></li></ul></li><li><p>d</p></li></ol>"#,
        "<blockquote><p>e</p></blockquote>",
        r#"<a href="https://example.com/?a&#38;b""#,
        ">the <em>page</em></a>.</p>",
    ] {
        assert!(visitor.sees(wanted), "no {wanted} in {}", visitor.view.html);
    }
}

#[test]
fn text_stays_text_and_only_web_addresses_become_links() {
    let visitor = Visitor::reading(
        "A <script>x</script> and [a](javascript:x) and [b](<https://example.com/\"onclick=\"x>).\n\n\
         ```text alt=\"a\" onclick=\"x\"\n<img>\n```",
    );
    for unwanted in ["<script", "<img", "<Title", "javascript:", "onclick=\""] {
        assert!(!visitor.sees(unwanted), "{unwanted} in {}", visitor.view.html);
    }
}

#[test]
fn a_lesson_stays_beside_the_flow_that_it_opens() {
    let mut visitor = Visitor::at("");
    visitor.click("Begin: ");
    let lesson = visitor.view.screen.clone();
    assert!(!visitor.sees(r#"class="beside""#));
    visitor.click(r#"<span class="remark">flow"#);
    assert!(visitor.sees(r#"class="beside""#) && visitor.sees("step 1 of"));
    assert!(visitor.click("main-action").sees("step 2 of"));
    assert!(visitor.click(r#"<span class="remark">flow"#).sees("step 1 of"));
    assert_eq!(visitor.click("Leave</button>").view.screen, lesson);
}

#[test]
fn every_lesson_and_exercise_has_a_main_action_or_choices() {
    let mut visitor = Visitor::at("");
    let course = Course::load(None).unwrap();
    let mut links =
        Vec::from_iter(course.exercises().iter().map(|it| format!("exercise/{}", it.id)));
    for lesson in &course.lessons {
        links.extend((1..=lesson.pages().len()).map(|page| format!("lesson/{}/{page}", lesson.id)));
    }
    for link in links {
        visitor.page.app.open_link(&link);
        visitor.draw();
        assert!(visitor.sees("main-action") || visitor.sees("choices"), "{link}");
    }
}

#[test]
fn every_step_of_every_flow_is_drawn_in_each_width() {
    let mut visitor = Visitor::at("");
    for scenario in Course::load(None).unwrap().scenarios() {
        visitor.page.app.open_link(&format!("play/{}", scenario.id));
        visitor.draw();
        while visitor.sees("step-data") && !visitor.sees(">Done<") {
            assert!(visitor.sees(r#"<g class="current" data-act="#), "{}", scenario.id);
            visitor.click("main-action");
        }
        assert!(visitor.sees(">Done<"), "{}", scenario.id);
    }
}

#[test]
fn no_option_is_picked_until_the_user_picks_one() {
    let mut visitor = Visitor::at("");
    visitor.click("Begin: ").click(r#"<span class="remark">flow"#).click(">Predict<");
    while !visitor.sees("choices options") {
        visitor.click("main-action");
    }
    assert!(!visitor.sees(" checked="));
    assert!(visitor.click("main-action").sees("choices options"));
    assert!(visitor.click(r#"<span class="words">"#).sees(" checked="));
    assert!(visitor.click("main-action").sees("note right"));
}

#[test]
fn a_comparison_steps_with_its_main_button() {
    let mut visitor = Visitor::at("play/lifecycle/1");
    visitor.page.press(KeyPress::plain(Key::Char('c')));
    visitor.draw();
    let before = visitor.view.html.clone();
    assert!(visitor.click("main-action").sees(r#"class="sides""#));
    assert_ne!(visitor.view.html, before);
}

#[test]
fn an_edit_reaches_the_search() {
    let mut visitor = Visitor::at("");
    visitor.click(">Search<");
    visitor.page.edit(visitor.number("data-field", " value="), "\"<stdio".to_owned());
    visitor.draw();
    assert!(visitor.sees(r#"value="&#34;&#60;stdio""#), "{}", visitor.view.html);
    visitor.page.edit(visitor.number("data-field", " value="), "stdio".to_owned());
    visitor.draw();
    assert!(visitor.sees("choices menu"));
}

#[test]
fn a_command_is_a_link_or_says_that_it_needs_the_program() {
    let visitor = Visitor::reading(
        "Try `mcplings lesson errors` or `mcplings doctor URL`.\n\n```sh\nls | mcplings diagram --probe\n```",
    );
    assert!(
        visitor.sees(r##"<a href="#lesson/errors"><code>mcplings lesson errors</code></a> or"##)
    );
    assert!(visitor.sees(r#"URL</code><span class="faint"> (needs the installed program)"#));
    assert!(visitor.sees("</pre><p class=\"needs-program\">"));
    let program = Visitor::reading("`mcplings`\n\n```python\nx = 1  # mcplings reads this\n```");
    assert!(!program.sees("installed program"));
}

#[test]
fn a_key_that_a_text_names_is_a_button_where_it_works() {
    let mut visitor = Visitor::reading("Press `g` now, or press `x` in a flow.");
    assert!(visitor.sees(r#"<kbd class="mention">x</kbd>"#));
    assert!(visitor.click("</button> now").sees("Glossary</span></h1>"));
}

#[test]
fn headings_and_cells_have_links() {
    let visitor =
        Visitor::reading("## [A](https://a.example)\n\n|x|y|\n|-|-|\n|z|[B](https://b.example)|");
    assert!(visitor.sees(r#"<h2><a href="https://a.example""#) && visitor.sees(">A</a></h2>"));
    assert!(visitor.sees(r#"<td>z</td><td><a href="https://b.example""#));
}

#[test]
fn the_timeline_marks_the_current_row() {
    assert!(Visitor::at("play/simple-request/3;timeline").sees(r#"<g class="current">"#));
}

#[test]
fn a_pasted_log_is_explained_and_kept_without_its_secret() {
    let mut visitor = Visitor::at("tools");
    visitor.click("Explain an error");
    let log = "\u{feff}API_TOKEN=hunter2hunter2\r\nError: spawn npx ENOENT hunter2hunter2\r\n";
    visitor.page.paste(log.to_owned());
    visitor.draw();
    assert!(visitor.sees("spawn npx ENOENT") && visitor.sees(">fix<"), "{}", visitor.view.html);
    assert!(!visitor.sees("hunter2") && !visitor.journal.contains("hunter2"));
    assert_eq!(visitor.reloaded().view.html, visitor.view.html);
    assert!(visitor.click(r#"<span class="remark">lesson"#).sees("page 1 of"));
    assert!(visitor.reloaded().click("Leave</button>").sees("spawn npx ENOENT"));
}

#[test]
fn a_playground_session_outlasts_reloads() {
    let mut visitor = Visitor::at("playground;1");
    visitor.type_in("Wh").type_in("What is there?");
    let mut visitor = visitor.reloaded();
    assert!(visitor.sees(r#"value="What is there?""#));
    visitor.click("main-action").click("read_file").click("main-action");
    visitor.type_in("README.md");
    assert!(visitor.reloaded().sees(r#"value="README.md""#));
    assert!(!visitor.journal.contains(r#""Wh""#));
}

#[test]
fn the_flowchart_keeps_its_answers_after_back_and_forward() {
    let mut visitor = Visitor::at("flowchart");
    visitor.click(r#"<span class="words">"#);
    let (html, trail) = (visitor.view.html.clone(), visitor.page.app.trail());
    for trail in [trail[..1].to_vec(), trail] {
        visitor.page.open_trail(&trail);
        visitor.draw();
    }
    assert_eq!(visitor.view.html, html);
}

#[test]
fn the_text_of_a_what_if_outlasts_a_reload_and_is_run_only_once() {
    let mut visitor = Visitor::at("play/simple-request/3;what-if");
    let menu = visitor.page.app.trail();
    visitor.click("passes other arguments");
    visitor.page.edit(visitor.number("data-editor", "<textarea"), r#"{"path":"src"}"#.to_owned());
    visitor.draw();
    let mut visitor = visitor.reloaded();
    assert!(visitor.sees("{&#34;path&#34;:&#34;src&#34;}</textarea>"));
    visitor.click("main-action").page.open_trail(&menu);
    visitor.draw();
    assert_eq!(visitor.page.app.trail(), menu);
    assert!(visitor.sees("passes other arguments"));
}

#[test]
fn a_notice_shows_code_as_code() {
    assert!(Visitor::at("lesson/json-rcp").sees("<code>json-rpc</code>"));
}

#[test]
fn a_server_asks_in_a_quote_and_its_form_outlasts_a_reload() {
    let mut visitor = Visitor::at("playground;1");
    visitor.type_in("hello").click("main-action").click("send_message").click("main-action");
    visitor.type_in("hi").click("main-action").click(">Allow<");
    visitor.page.app.finish_waiting();
    visitor.draw();
    assert!(visitor.type_in("#tea").sees("<blockquote><p>Which channel?</p></blockquote>"));
    assert!(visitor.reloaded().sees(r##"value="#tea""##));
}
