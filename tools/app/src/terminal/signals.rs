//! Requests to stop: Ctrl-C, SIGTERM, and a terminal or a console that is closed.

use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

/// A second Ctrl-C or SIGTERM counts only after this long. People press twice, and programs such as
/// `timeout` signal both a process and its group.
const REPEAT_AFTER: Duration = Duration::from_secs(2);

static FIRST_REQUEST: OnceLock<Instant> = OnceLock::new();

/// Installs the signal handlers. From now on a request to stop only sets [`is_interrupted`], so
/// that a match can end cleanly and write its files. A Ctrl-C or SIGTERM that comes two seconds or
/// more after the first request ends the process.
pub fn catch_interrupts() {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        if let Err(error) = system::install() {
            tracing::warn!("Ctrl-C will end the match without saving: {error}");
        }
    });
}

/// Whether the process has been asked to stop since [`catch_interrupts`] was called.
pub fn is_interrupted() -> bool {
    FIRST_REQUEST.get().is_some()
}

/// Returns how long ago the first request came.
fn request_stop() -> Duration {
    FIRST_REQUEST.get_or_init(Instant::now).elapsed()
}

fn request_stop_or_exit() {
    if request_stop() >= REPEAT_AFTER {
        std::process::exit(130);
    }
}

#[cfg(unix)]
mod system {
    use std::io;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    pub(super) fn install() -> io::Result<()> {
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
        if !is_hangup_ignored() {
            signals.add_signal(SIGHUP)?;
        }
        let handle_all = move || {
            for signal in &mut signals {
                match signal {
                    // A closed terminal sends it once from the shell, and once from the system.
                    SIGHUP => _ = super::request_stop(),
                    // A write past the limit on file size then fails, as one to a full disk does.
                    SIGXFSZ => {}
                    _ => super::request_stop_or_exit(),
                }
            }
        };
        std::thread::Builder::new().name("signals".into()).spawn(handle_all).map(drop)
    }

    /// `nohup` starts a process with SIGHUP ignored, and a handler would undo that.
    #[expect(unsafe_code, reason = "only sigaction can tell whether a signal is ignored")]
    fn is_hangup_ignored() -> bool {
        // SAFETY: All zeros is a valid `sigaction`. With no new action, the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGHUP, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the handler must run on the thread that Windows calls it on")]
mod system {
    use std::io;

    use windows_sys::Win32::System::Console::{
        CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler,
    };
    use windows_sys::core::BOOL;

    pub(super) fn install() -> io::Result<()> {
        // SAFETY: The handler is a plain function, which lives as long as the process.
        match unsafe { SetConsoleCtrlHandler(Some(handle), 1) } {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }

    extern "system" fn handle(event: u32) -> BOOL {
        if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
            super::request_stop_or_exit();
            return 1;
        }
        // The console is closing, and Windows ends the process as soon as this handler returns. So
        // the handler never returns, and the process ends when the main thread has written its
        // files.
        super::request_stop();
        loop {
            std::thread::park();
        }
    }
}
