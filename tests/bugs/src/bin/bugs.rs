//! The game with its bugs.

fn main() -> std::process::ExitCode {
    phalanx_bugs::main(false)
}
