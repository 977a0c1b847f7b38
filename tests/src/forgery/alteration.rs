//! Random changes to a draft, most of which leave it well formed.

use phalanx_engine::state::Value;
use phalanx_engine::{
    Checksum, Frame, GameCommand, HostRng, Issuer, State, Turn, TurnCommand, codec,
};
use phalanx_sim::{Command, SpaceWar};

use super::Draft;
use super::draft::{KEYFRAME, STEP};
use super::values::{self, place};

impl Draft {
    /// Changes one thing: a value, a byte, or the order of the chunks.
    pub fn alter(&mut self, rng: &mut HostRng) {
        let chunks = &mut self.chunks;
        if chunks.is_empty() {
            return;
        }
        let (here, there) = (place(chunks, rng), place(chunks, rng));
        match rng.below(40) {
            0 => drop(chunks.remove(here)),
            1 => chunks.insert(there, chunks[here].clone()),
            2 => chunks.swap(here, there),
            3 => chunks[here].kind = chunks[there].kind,
            _ => {
                let payload = &chunks[here].payload;
                let altered = match chunks[here].kind {
                    _ if rng.chance(1, 10) => None,
                    KEYFRAME => altered::<Frame<SpaceWar>>(payload, rng),
                    STEP => altered_step(payload, rng),
                    _ => None,
                };
                chunks[here].payload = altered.unwrap_or_else(|| with_a_wrong_byte(payload, rng));
            }
        }
    }
}

fn with_a_wrong_byte(bytes: &[u8], rng: &mut HostRng) -> Vec<u8> {
    let (mut bytes, at) = (bytes.to_vec(), place(bytes, rng));
    if let Some(byte) = bytes.get_mut(at) {
        *byte = values::number((*byte).into(), 1, rng) as u8;
    }
    bytes
}

fn altered<T: State>(bytes: &[u8], rng: &mut HostRng) -> Option<Vec<u8>> {
    let schema = T::schema();
    let mut value = Value::from_bytes(bytes, &schema).ok()?;
    values::alter(&mut value, &schema, rng);
    value.to_bytes(&schema).ok()
}

fn altered_step(bytes: &[u8], rng: &mut HostRng) -> Option<Vec<u8>> {
    let (mut turn, checksum): (Turn, Checksum) = codec::decode(bytes).ok()?;
    let at = place(&turn.commands, rng);
    if turn.commands.is_empty() || rng.chance(1, 6) {
        let schema = Command::schema();
        let command = GameCommand::Play(values::invent(&schema, rng).to_bytes(&schema).ok()?);
        // Last in the turn and far ahead in number, or else it would count as a repeat.
        let seq = turn.step.wrapping_mul(1000).wrapping_add(turn.commands.len() as u64);
        let mut stamped =
            TurnCommand { issuer: Issuer::Host, seq, keys: Default::default(), command };
        (stamped.keys.first, stamped.keys.count) = (seq as u32, rng.below(2) * 50);
        turn.commands.push(stamped);
    } else {
        let TurnCommand { seq, keys, command, .. } = &mut turn.commands[at];
        match (rng.below(12), command) {
            (0, _) => *seq = values::number((*seq).into(), 8, rng) as u64,
            (1, _) => keys.first = values::number(keys.first.into(), 4, rng) as u32,
            (2, _) => keys.count = values::number(keys.count.into(), 4, rng) as u32,
            (_, GameCommand::Play(bytes)) => *bytes = altered::<Command>(bytes, rng)?,
            _ => return None,
        }
    }
    Some(codec::encode(&(turn, checksum)))
}
