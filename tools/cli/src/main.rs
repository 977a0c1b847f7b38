//! The `phalanx` binary.

fn main() -> std::process::ExitCode {
    if let Some(commit) = option_env!("PHALANX_COMMIT") {
        phalanx_engine::files::Build::set_commit(commit);
    }
    phalanx_cli::main(phalanx_factions::base_game(), [])
}
