//! A later build of the game, in which every bug is gone.

fn main() -> std::process::ExitCode {
    phalanx_bugs::main(true)
}
