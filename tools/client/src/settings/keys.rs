//! Key bindings.

use std::collections::BTreeMap;

use egui::Key;
use serde::{Deserialize, Serialize};

macro_rules! hotkeys {
    ($($name:ident, $key:ident, $label:literal;)*) => {
        /// Something that a key can be bound to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Hotkey { $($name),* }

        impl Hotkey {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn label(self) -> &'static str {
                match self { $(Self::$name => tr!($label)),* }
            }

            fn default_key(self) -> Key {
                match self { $(Self::$name => Key::$key),* }
            }
        }
    };
}

hotkeys! {
    AttackMove, A, "Attack-move";
    March, M, "March";
    Patrol, P, "Patrol";
    Stop, S, "Stop";
    Hold, H, "Hold";
    Sweep, W, "Sweep";
    Sleep, Quote, "Sleep";
    Rally, R, "Rally";
    AttackArea, K, "Attack area";
    Guard, Y, "Guard";
    Gather, J, "Gather";
    Board, O, "Board";
    Unload, U, "Unload";
    Repeat, L, "Repeat";
    Insert, I, "Insert";
    RemoveFirst, N, "Remove the first order";
    RemoveLast, Backspace, "Remove the last order";
    FireStance, V, "Fire stance";
    MoveStance, C, "Move stance";
    Scrap, Delete, "Scrap";
    FirstAbility, Q, "First ability";
    SecondAbility, E, "Second ability";
    ThirdAbility, D, "Third ability";
    SelectAll, Z, "Select all warships";
    NextFleet, F, "Next fleet";
    NextIdleFleet, Backtick, "Next idle fleet";
    SelectIdle, Slash, "Select idle ships";
    SelectDamaged, Semicolon, "Select damaged ships";
    Build, B, "Build menu";
    Research, T, "Research menu";
    PanLeft, ArrowLeft, "Pan left";
    PanRight, ArrowRight, "Pan right";
    PanUp, ArrowUp, "Pan up";
    PanDown, ArrowDown, "Pan down";
    Galaxy, Tab, "Galaxy map";
    Home, Home, "Go home";
    FirstBookmark, F6, "First bookmark";
    SecondBookmark, F7, "Second bookmark";
    ThirdBookmark, F8, "Third bookmark";
    FourthBookmark, F9, "Fourth bookmark";
    Pause, Space, "Pause";
    Faster, Equals, "Faster";
    Slower, Minus, "Slower";
    Chat, Enter, "Chat";
    Ping, G, "Ping";
    QuickSave, F5, "Quick save";
    LatestEvent, End, "Jump to the latest";
    Log, F2, "Event log";
    Encyclopedia, F1, "Encyclopedia";
    Overlay, F3, "Developer overlay";
    Inspect, F4, "Inspect";
}

/// The keys of the control groups, in order.
pub(crate) const GROUP_KEYS: [Key; 10] = {
    use Key::*;
    [Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9, Num0]
};

/// The keys of a replay's timeline: far back, one step back, one step on, and far on.
pub(crate) const SEEK_KEYS: [Key; 4] = [Key::PageUp, Key::Comma, Key::Period, Key::PageDown];

/// The key bindings. Every hotkey has a key, and no two share one. The settings file stores only
/// the bindings that differ from the defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<Hotkey, String>", into = "BTreeMap<Hotkey, String>")]
pub(crate) struct Keys(BTreeMap<Hotkey, Key>);

impl Keys {
    pub(crate) fn of(&self, hotkey: Hotkey) -> Key {
        self.0.get(&hotkey).copied().unwrap_or(hotkey.default_key())
    }

    pub(crate) fn name(&self, hotkey: Hotkey) -> &'static str {
        self.of(hotkey).name()
    }

    pub(crate) fn meaning(&self, key: Key) -> Option<Hotkey> {
        Hotkey::ALL.iter().copied().find(|&hotkey| self.of(hotkey) == key)
    }

    /// Binds `key` to `hotkey`. If another hotkey used that key, the two swap keys, so that no
    /// hotkey is left unbound.
    pub(crate) fn bind(&mut self, hotkey: Hotkey, key: Key) -> Result<(), String> {
        let name = key.name();
        let is_modifier =
            ["Shift", "Control", "Alt", "Super"].iter().any(|it| name.starts_with(it));
        let is_taken = key == Key::Escape || GROUP_KEYS.contains(&key) || SEEK_KEYS.contains(&key);
        if is_modifier || is_taken {
            return Err(tr!(
                "{name} has a meaning that cannot be changed; choose another key",
                name
            ));
        }
        if let Some(other) = self.meaning(key) {
            self.0.insert(other, self.of(hotkey));
        }
        self.0.insert(hotkey, key);
        self.0.retain(|hotkey, key| *key != hotkey.default_key());
        Ok(())
    }
}

impl TryFrom<BTreeMap<Hotkey, String>> for Keys {
    type Error = String;

    fn try_from(names: BTreeMap<Hotkey, String>) -> Result<Self, String> {
        let mut keys = Self::default();
        for (hotkey, name) in names {
            let named = Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(&name));
            let key = named.or_else(|| Key::from_name(&name));
            keys.bind(hotkey, key.ok_or_else(|| format!("no key is called {name:?}"))?)?;
        }
        Ok(keys)
    }
}

impl From<Keys> for BTreeMap<Hotkey, String> {
    fn from(keys: Keys) -> Self {
        keys.0.into_iter().map(|(hotkey, key)| (hotkey, key.name().to_owned())).collect()
    }
}
