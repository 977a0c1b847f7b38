//! The ways in which a command fails, and their exit statuses.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use phalanx_engine::files::{FileError, Problem};
use phalanx_engine::{Refusal, StepError};
use phalanx_netplay::Failure;
use phalanx_netplay::transport::NetError;
use phalanx_text::LoadError;

/// Why a command has failed. It holds the message for the user, and decides the exit status.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Exit status 1: an unrepaired desync, a match that could not continue, or a failure that may
    /// be temporary, such as a busy port or a full disk.
    #[error("{0}")]
    Failed(String),
    /// Exit status 2: bad usage or bad input.
    #[error("{0}")]
    BadInput(String),
}

impl Error {
    /// Classifies an I/O error. It is bad input if the user must change a path, an address or a
    /// permission. Anything else may be temporary, so a service manager should try again.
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
            // The system never returns this kind, so it comes from one of this program's own
            // checks.
            | ErrorKind::Other => Self::BadInput(message),
            _ => Self::Failed(message),
        }
    }

    /// Classifies an I/O error as [`of_io`](Self::of_io) does, with a message that names the file
    /// and the cause.
    pub(crate) fn of_file(path: &Path, error: &io::Error) -> Self {
        Self::of_io(format!("{}: {error}", path.display()), error)
    }

    /// Creates an error for bad input, with a message that names the file and the `cause`.
    pub fn bad_file(path: &Path, cause: impl Display) -> Self {
        Self::BadInput(format!("{}: {cause}", path.display()))
    }

    /// Returns the message for the user.
    pub fn into_message(self) -> String {
        let (Self::Failed(message) | Self::BadInput(message)) = self;
        message
    }
}

macro_rules! bad_input {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::BadInput(error.to_string())
            }
        }
    )*};
}

bad_input!(LoadError, Refusal);

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        match &error.problem {
            Problem::Io(cause) => Self::of_file(&error.path, cause),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

impl From<NetError> for Error {
    fn from(error: NetError) -> Self {
        match &error {
            NetError::NoRelay { .. }
            | NetError::PortInUse(_)
            | NetError::TooManyAnnouncers
            | NetError::Start(_) => Self::Failed(error.to_string()),
            NetError::Socket { cause, .. } => Self::of_io(error.to_string(), cause),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

impl From<&StepError> for Error {
    fn from(error: &StepError) -> Self {
        match error {
            StepError::Corruption { .. } => Self::BadInput(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<StepError> for Error {
    fn from(error: StepError) -> Self {
        Self::from(&error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Step(error) => Self::from(&*error),
            _ => Self::Failed(failure.to_string()),
        }
    }
}
