//! Tells the binary which commit it is built from, for its reports.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A copy of the sources that lies inside some other repository must not take its commit.
    if git(&["ls-files", "build.rs"]).is_some_and(|tracked| !tracked.is_empty())
        && let Some(commit) = git(&["rev-parse", "--short=12", "HEAD"])
        && let Some(log) = git(&["rev-parse", "--git-path", "logs/HEAD"])
    {
        println!("cargo::rustc-env=PHALANX_COMMIT={commit}");
        // Cargo would build again on every run if it were told to watch a missing file.
        if std::fs::exists(&log).unwrap_or(false) {
            println!("cargo::rerun-if-changed={log}");
        }
    }
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
