//! The ways in which a command fails, and their exit statuses.

use std::process::ExitCode;

use phalanx_engine::files::FileError;
use phalanx_engine::{Refusal, StepError};
use phalanx_mods::LoadError;
use phalanx_netplay::Failure;
use phalanx_netplay::transport::NetError;

use crate::terminal;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// Status 1: a desync left standing, or a match that could not go on.
    #[error("{0}")]
    Finding(String),
    /// Status 2: bad usage or bad input.
    #[error("{0}")]
    BadInput(String),
}

impl Fault {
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

bad_input!(FileError, LoadError, Refusal);

impl From<NetError> for Fault {
    fn from(error: NetError) -> Self {
        match error {
            NetError::NoRelay { .. } => Self::Finding(error.to_string()),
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
