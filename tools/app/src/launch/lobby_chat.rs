//! Keeping what is said to everyone in the first lobby, until there is a recording to hold it.

use phalanx_engine::Game;
use phalanx_netplay::Event;
use phalanx_qa::archive::BlackBox;

const MAX_LINES: usize = 200;

/// Each line is a name and a text.
#[derive(Default)]
pub(super) struct LobbyChat(Vec<(String, String)>);

impl LobbyChat {
    /// Once there is a black box, it takes the chat from the events by itself.
    pub(super) fn observe<G: Game>(
        &mut self,
        event: &Event<G>,
        black_box: Option<&mut BlackBox<G>>,
    ) {
        match (black_box, event) {
            (Some(black_box), _) => {
                self.0.drain(..).for_each(|(name, text)| black_box.chat(name, text));
            }
            (None, Event::Chat { name, text, to_team: false, .. }) if self.0.len() < MAX_LINES => {
                self.0.push((name.clone(), text.clone()));
            }
            _ => {}
        }
    }
}
