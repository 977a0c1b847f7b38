//! Entry points for fuzzing all that a peer decodes from the network.
//!
//! A real host and a real client play through a [relay](relay::Relay) that has completed a
//! handshake with each. The input is a script for that relay, and any bytes are a valid script. So
//! a fuzzer gets past the packet checksum and the handshake, and starts from messages that make
//! sense.

mod relay;
#[cfg(test)]
mod tests;

use phalanx_engine::{Frame, Game, GameCommand, Speed};
use relay::{Change, Relay, Side};

use crate::Control;

/// Runs a script against the host of a match that starts from `start`.
///
/// # Panics
/// If it has found a fault.
pub fn host<G: Game>(game: G, start: Frame<G>, data: &[u8]) {
    run(Relay::new(game, start, Side::Host), data);
}

/// Runs a script against a client of such a match.
///
/// # Panics
/// If it has found a fault.
pub fn client<G: Game>(game: G, start: Frame<G>, data: &[u8]) {
    run(Relay::new(game, start, Side::Client), data);
}

fn run<G: Game>(mut relay: Relay<G>, data: &[u8]) -> Relay<G> {
    let mut script = Script(data);
    while !script.0.is_empty() && relay.is_running() {
        match script.byte() % 16 {
            0 => relay.send_datagram(script.bytes().to_vec()),
            1 => relay.send_datagram(crate::connection::channel::seal(script.bytes())),
            2 => relay.send_message(script.bytes()),
            3 => relay.send_blob(script.bytes().to_vec()),
            4 => relay.repeat_packet(script.change()),
            5..=7 => relay.repeat_message(script.byte().into(), script.change()),
            8 | 9 => relay.tamper(script.byte() % 8, script.change()),
            10 | 11 => script.act(&mut relay),
            12 => relay.hang_up(),
            _ => relay.wait(script.byte().into()),
        }
        relay.wait(2);
    }
    relay.wait(50);
    relay
}

/// What is left of the input. Past its end, it reads as zeros.
struct Script<'a>(&'a [u8]);

impl<'a> Script<'a> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// Reads a byte string. Most are short, so that they do not use up the script.
    fn bytes(&mut self) -> &'a [u8] {
        let wanted = match self.byte() {
            u8::MAX => usize::from(u16::from_le_bytes([self.byte(), self.byte()])),
            short => usize::from(short % 32),
        };
        self.0.split_off(..wanted.min(self.0.len())).unwrap_or_default()
    }

    fn change(&mut self) -> Change {
        let (kind, place) = (self.byte(), u16::from_le_bytes([self.byte(), self.byte()]).into());
        match kind % 8 {
            0 => Change::Splice(place, self.bytes().to_vec()),
            // The largest number that the codec can hold, in place of a small one.
            1 => Change::Splice(place, [&[253][..], &[u8::MAX; 8]].concat()),
            2 => Change::None,
            _ => Change::Flip(place, 1 << (self.byte() % 8)),
        }
    }

    /// Does something that a user might, so that there are more kinds of message to change.
    fn act<G: Game>(&mut self, relay: &mut Relay<G>) {
        let side = if self.byte().is_multiple_of(2) { Side::Host } else { Side::Client };
        let (seat, name) = (u16::from(self.byte() % 4), relay::CLIENT.to_owned());
        let speed = Speed::from_percent(10 << (3 * seat)).unwrap_or(Speed::NORMAL);
        let (peer, now) = relay.peer(side);
        let control = match self.byte() % 16 {
            0 => return peer.handle_stop(now),
            1 => return peer.handle_command(now, GameCommand::Pause),
            2 => return peer.handle_command(now, GameCommand::Resume),
            3 => return peer.handle_command(now, GameCommand::Speed(speed)),
            4..=6 => return peer.handle_command(now, GameCommand::Play(self.bytes().to_vec())),
            7 => Control::Chat(name),
            8 => Control::TeamChat(name),
            9 => Control::Sit(seat.checked_sub(1)),
            10 => Control::Place(name, seat.checked_sub(1)),
            11 => Control::Lend(seat, name),
            12 => Control::Set(name, None),
            13 => Control::Kick(name),
            14 => Control::GoOnAlone,
            _ => Control::End,
        };
        peer.handle_control(now, control);
    }
}
