//! Any keys, pastes and resizes on any screen.

use proptest::prelude::*;

use super::User;

const KEYS: &str = "Right Right Right Left Up Down Down Home End PageUp PageDown Enter Enter Enter Esc Tab Backspace Space \
    C-s C-g C-t C-z C-k a c d e f g h i m n o p P r s t v w x z + - ? 1 3 0 日";
const PASTES: [&str; 5] = [
    "",
    "{\"a\": [",
    "a: npx x - ✔ Connected\rb: y - ✘ Failed to connect",
    "👩‍💻\u{1b}[2J\t\u{301}日本語",
    "word ",
];
/// The keys that lead from the home screen to each kind of screen.
const WAYS: [&str; 14] = [
    "",
    "Enter",
    "Right Down Down Enter",
    "Right End Enter P",
    "Right Down Enter c",
    "Right Right Enter",
    "Right Right Down Down Down Down Enter",
    "Right Right PageDown Enter",
    "Left Left Enter e",
    "Left Enter",
    "Left Enter Enter h i Enter",
    "Left Enter Down Enter",
    "Left Down Enter Down Down Enter Enter",
    "f",
];

#[derive(Clone, Debug)]
enum Deed {
    Key(&'static str),
    Paste(String),
    Resize(u16, u16),
}

fn deeds() -> impl Strategy<Value = Vec<Deed>> {
    let deed = prop_oneof![
        12 => prop::sample::select(KEYS.split_whitespace().collect::<Vec<_>>()).prop_map(Deed::Key),
        1 => (prop::sample::select(&PASTES[..]), 1..40_usize).prop_map(|(text, times)| Deed::Paste(text.repeat(times))),
        1 => prop_oneof![Just((1, 1)), Just((60, 18)), (1..200_u16, 1..60_u16), (60..90_u16, 18..26_u16)].prop_map(|(columns, rows)| Deed::Resize(columns, rows)),
    ];
    prop::collection::vec(deed, 60)
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn nothing_that_a_user_does_panics_or_puts_an_escape_on_the_screen(way in prop::sample::select(&WAYS[..]), deeds in deeds()) {
        let mut user = User::at_home();
        way.split_whitespace().for_each(|key| { user.press(key).settles(); });
        for deed in deeds {
            match deed {
                Deed::Key(key) => { user.press(key); }
                Deed::Paste(text) => { user.paste(&text); }
                Deed::Resize(columns, rows) => user = user.sized(columns, rows),
            }
            if user.app.wake_in().is_some() {
                user.app.tick();
            }
            prop_assert!(!user.screen().contains(|c: char| c != '\n' && c.is_control()), "an escape is on the screen");
        }
    }
}
