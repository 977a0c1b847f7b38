//! The ways in which a command fails, and their exit statuses.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;

use phalanx_engine::files::{FileError, Problem};
use phalanx_engine::{Refusal, StepError};
use phalanx_mods::LoadError;
use phalanx_netplay::Failure;
use phalanx_netplay::transport::NetError;

use crate::terminal;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// Status 1: a desync left standing, a match that could not go on, or a fault that may pass,
    /// such as a busy port or a full disk.
    #[error("{0}")]
    Finding(String),
    /// Status 2: bad usage or bad input.
    #[error("{0}")]
    BadInput(String),
}

impl Fault {
    /// A fault that the system reported. It is bad input if the user must change a path, an address
    /// or a permission. Anything else may pass, so a service manager should try again.
    pub fn of_io(message: String, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound
            | ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::AlreadyExists
            | ErrorKind::IsADirectory
            | ErrorKind::NotADirectory
            | ErrorKind::InvalidFilename
            | ErrorKind::InvalidInput
            | ErrorKind::InvalidData
            | ErrorKind::UnexpectedEof
            | ErrorKind::Unsupported
            // The system never gives this kind. It marks a refusal of our own.
            | ErrorKind::Other => Self::BadInput(message),
            _ => Self::Finding(message),
        }
    }

    /// The same, with a message that names the file and the cause.
    pub fn of_file(path: &Path, error: &io::Error) -> Self {
        Self::of_io(format!("{}: {error}", path.display()), error)
    }

    pub fn into_message(self) -> String {
        let (Self::Finding(message) | Self::BadInput(message)) = self;
        message
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Finding(message) => (1, message),
            Self::BadInput(message) => (2, message),
        };
        terminal::note_at(tracing::Level::ERROR, format_args!("error: {message}"));
        ExitCode::from(status)
    }
}

macro_rules! bad_input {
    ($($error:ty),*) => {$(
        impl From<$error> for Fault {
            fn from(error: $error) -> Self {
                Self::BadInput(error.to_string())
            }
        }
    )*};
}

bad_input!(LoadError, Refusal);

impl From<FileError> for Fault {
    fn from(error: FileError) -> Self {
        match &error.problem {
            Problem::Io(cause) => Self::of_file(&error.path, cause),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

impl From<NetError> for Fault {
    fn from(error: NetError) -> Self {
        match &error {
            NetError::NoRelay { .. }
            | NetError::PortInUse(_)
            | NetError::TooManyAnnouncers
            | NetError::Start(_) => Self::Finding(error.to_string()),
            NetError::Socket { cause, .. } => Self::of_io(error.to_string(), cause),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

impl From<&StepError> for Fault {
    fn from(error: &StepError) -> Self {
        match error {
            StepError::Corruption { .. } => Self::BadInput(error.to_string()),
            _ => Self::Finding(error.to_string()),
        }
    }
}

impl From<StepError> for Fault {
    fn from(error: StepError) -> Self {
        Self::from(&error)
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Step(error) => Self::from(&*error),
            _ => Self::Finding(failure.to_string()),
        }
    }
}
