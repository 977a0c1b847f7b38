use phalanx_sim::{Command, Faction, Stage};

fn stage<F: Faction>(cx: &mut Stage<'_, F>, command: Command) {
    cx.issue(&command);
}

fn main() {}
