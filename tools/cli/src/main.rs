//! The `phalanx` binary.

fn main() -> std::process::ExitCode {
    phalanx_cli::main(phalanx_factions::base_game(), [])
}
