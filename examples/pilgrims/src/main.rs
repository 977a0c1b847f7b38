//! Phalanx with pilgrims: the window and every subcommand.

fn main() -> std::process::ExitCode {
    let game = phalanx_factions::base_game().with_faction(pilgrims::Pilgrims);
    phalanx_cli::main(game, [pilgrims::pack()])
}
