//! Buffering the public chat of the first lobby, until there is a recording to hold it.

use phalanx_engine::Game;
use phalanx_netplay::Event;
use phalanx_qa::archive::BlackBox;

const MAX_LINES: usize = 200;

/// The buffered lines, each with the name of its sender.
#[derive(Default)]
pub(super) struct LobbyChat(Vec<(String, String)>);

impl LobbyChat {
    /// Buffers a chat event, or passes the buffer to the black box once there is one. From then on
    /// the black box records chat itself.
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
